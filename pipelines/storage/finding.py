"""From paths, folders and globs to files."""

import os
import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from morph.archives import compression_of
from morph.errors import MorphError
from morph.pipelines.storage.base import Entry
from morph.pipelines.storage.paths import absolute, explained, is_remote, join
from morph.pipelines.storage.stores import store_for

HADOOP_MARKER = "_$folder$"


class File(NamedTuple):
    path: str  # absolute, so that it means the same to every worker
    name: str  # as the user would call it
    size: int
    modified: str  # changes when the content does

    @property
    def compression(self) -> str | None:
        return compression_of(self.path)

    @property
    def version(self) -> tuple[int, str]:
        return self.size, self.modified


def expand(patterns: Iterable[str | File]) -> list[File]:
    """The files named by paths, folders and globs, each once, in the order they were named."""
    files: dict[str, File] = {}

    @cache
    def places_of(folder: str) -> tuple[str, str]:
        return join(absolute(folder), ""), join(os.path.realpath(folder), "")

    def path_and_identity(entry: Entry) -> tuple[str, str]:
        if is_remote(entry.path):
            return entry.path, entry.path
        start = entry.path.rfind("/") + 1
        (folder, real), last = places_of(entry.path[:start]), entry.path[start:]
        return folder + last, os.path.realpath(entry.path) if entry.is_link else real + last

    for pattern in patterns:
        if isinstance(pattern, File):
            files.setdefault(pattern.path, pattern)
            continue
        with explained(pattern):
            entries = sorted(_at(pattern) or _glob(pattern))
        if not entries:
            raise MorphError(f"{pattern}: {_why_nothing(pattern)}")
        for entry in entries:
            path, identity = path_and_identity(entry)
            files.setdefault(identity, File(path, _printable(entry.path), *entry[1:3]))
    return list(files.values())


def _printable(name: str) -> str:
    """A file's name need not be valid UTF-8, but a Parquet string must."""
    return name.encode(errors="backslashreplace").decode()


def _at(path: str) -> list[Entry]:
    """The file at a path, or the visible files in the folder there."""
    store, folder = store_for(path), join(path, "")
    if not path.endswith("/") and (entry := store.stat(path)) and not _is_marker(entry):
        return [entry]
    return _matching([], folder) if path else []


def _is_marker(entry: Entry) -> bool:
    """Consoles and file systems over a bucket leave an empty object for a folder."""
    if entry.size or not is_remote(entry.path):
        return False
    return entry.path.endswith(HADOOP_MARKER) or "." not in entry.path.rpartition("/")[2]


def _glob(pattern: str) -> list[Entry]:
    wildcard = re.search(r"[*?[]", pattern)
    if not wildcard:
        return []
    folder = pattern[: pattern.rfind("/", 0, wildcard.start()) + 1]
    parts = list(filter(None, pattern[len(folder) :].split("/")))
    return _matching(parts, folder) if is_remote(pattern) else list(_on_disk(parts, folder))


def _on_disk(parts: list[str], folder: str) -> Iterator[Entry]:
    """Enters only the folders that match."""
    if parts[0] == "**":
        yield from _matching(parts, folder)
    elif os.path.isdir(folder or "."):
        for name in (".", "..", *os.listdir(folder or ".")):
            if name == parts[0] or (name.strip(".") and _takes(parts[0], name)):
                path = folder + name
                yield from _on_disk(parts[1:], f"{path}/") if parts[1:] else _at(path)


def _matching(parts: list[str], folder: str) -> list[Entry]:
    entries = (each for each in store_for(folder).walk(folder) if not _is_marker(each))
    return [each for each in entries if _matches(parts, each.path[len(folder) :].split("/"))]


def _takes(part: str, name: str) -> bool:
    """Wildcards skip a name that starts with . or _, unless the pattern starts so too."""
    return bool(name) and (name[0] not in "._" or name[0] == part[0]) and fnmatchcase(name, part)


def _matches(parts: list[str], names: list[str]) -> bool:
    """Whether a glob takes a file, or a folder above it."""
    if not parts:
        return all(name and name[0] not in "._" for name in names)
    if not names:
        return False
    if parts[0] == "**":
        deeper = _takes("*", names[0]) and _matches(parts, names[1:])
        return deeper or _matches(parts[1:], names)
    return _takes(parts[0], names[0]) and _matches(parts[1:], names[1:])


def _why_nothing(pattern: str) -> str:
    if os.path.isdir(pattern):
        return "the folder holds no files, apart from names that start with . or _"
    if pattern == "-" or os.path.exists(pattern):
        return "not a regular file; save a pipe's content to a file first"
    return "no file matches"


def list_folder(folder: str) -> list[File]:
    """Everything below a folder, named relative to it."""
    prefix = join(absolute(folder), "")
    with explained(folder):
        entries = sorted(store_for(prefix).walk(prefix))
    return [
        File(path, path[len(prefix) :], size, modified)
        for path, size, modified, _ in entries
        if not path.endswith("/")
    ]


def names_in(folder: str) -> Iterator[str]:
    """The same names in any order, for a folder too large to hold."""
    prefix = join(absolute(folder), "")
    with explained(folder):
        names = (entry.path[len(prefix) :] for entry in store_for(prefix).walk(prefix))
        yield from (name for name in names if name and not name.endswith("/"))
