"""Files on the local disk, gs:// or s3://: finding, reading and writing them."""

import glob
import io
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from functools import cache
from typing import IO, Any, NamedTuple

from morph.errors import MorphError
from morph.pipelines.storage.stores import PARTIAL_PREFIX as PARTIAL_PREFIX
from morph.pipelines.storage.stores import Entry, store_for

STAGED_FOLDER = "_staged"
MAGIC_NUMBERS = {
    ".gz": re.compile(rb"\x1f\x8b\x08"),
    ".bz2": re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P\x90)"),
    ".xz": re.compile(rb"\xfd7zXZ\x00"),
    ".zst": re.compile(rb"\x28\xb5\x2f\xfd"),
}


class File(NamedTuple):
    path: str  # absolute, so that it means the same to every worker
    name: str  # as the user would call it
    size: int
    modified: str  # changes when the content does

    @property
    def compression(self) -> str | None:
        return _compression(self.path)

    @property
    def plain_name(self) -> str:
        return os.path.splitext(self.name)[0] if self.compression else self.name


def is_remote(path: str) -> bool:
    return "://" in path


def absolute(path: str) -> str:
    return path if is_remote(path) else os.path.abspath(path)


def join(folder: str, *names: str) -> str:
    return "/".join((folder.rstrip("/"), *names))


def expand(patterns: Iterable[str]) -> list[File]:
    """The files named by paths, folders and globs, each once, in the order they were named."""
    files: dict[str, File] = {}
    for pattern in patterns:
        with _explained(pattern):
            entries = sorted(_at(pattern) or _glob(pattern))
        if not entries:
            raise MorphError(f"{pattern}: {_why_nothing(pattern)}")
        for name, size, modified in entries:
            identity = name if is_remote(name) else os.path.realpath(name)
            files.setdefault(identity, File(absolute(name), name, size, modified))
    return list(files.values())


def _at(path: str) -> list[Entry]:
    """The file at a path, or the visible files in the folder there."""
    store, folder = store_for(path), join(path, "")
    if not path.endswith("/") and (entry := store.stat(path)):
        return [entry]
    entries = store.walk(folder) if path else ()
    return [entry for entry in entries if _is_visible(entry.path[len(folder) :].split("/"))]


def _is_visible(names: list[str]) -> bool:
    # An empty name is the marker that a cloud console leaves for a folder.
    return all(name and name[0] not in "._" for name in names)


def _glob(pattern: str) -> list[Entry]:
    wildcard = re.search(r"[*?[]", pattern)
    if not wildcard:
        return []
    if not is_remote(pattern):
        return [entry for path in glob.iglob(pattern, recursive=True) for entry in _at(path)]
    folder = pattern[: pattern.rindex("/", 0, wildcard.start()) + 1]
    parts = pattern[len(folder) :].rstrip("/").split("/")
    entries = store_for(pattern).walk(folder)
    return [entry for entry in entries if _matches(parts, entry.path[len(folder) :].split("/"))]


def _matches(parts: list[str], names: list[str]) -> bool:
    """Whether a glob takes an object, or a folder above it, as it would on a disk."""
    if not parts:
        return _is_visible(names)
    if not names or not names[0] or (names[0][0] == "." and not parts[0].startswith(".")):
        return False
    if parts[0] == "**":
        return _matches(parts[1:], names) or _matches(parts, names[1:])
    return fnmatchcase(names[0], parts[0]) and _matches(parts[1:], names[1:])


def _why_nothing(pattern: str) -> str:
    if os.path.isdir(pattern):
        return "the folder holds no files, apart from names that start with . or _"
    if pattern == "-" or os.path.exists(pattern):
        return "not a regular file; save a pipe's content to a file first"
    return "no file matches"


def list_folder(folder: str) -> list[File]:
    """Everything below a folder, named relative to it."""
    prefix = join(absolute(folder), "")
    with _explained(folder):
        entries = sorted(store_for(prefix).walk(prefix))
    return [
        File(path, path[len(prefix) :], size, modified)
        for path, size, modified in entries
        if not path.endswith("/")
    ]


def exists(path: str) -> bool:
    with _explained(path):
        return store_for(path).stat(path) is not None


def open_raw(path: str) -> IO[bytes]:
    """A seekable file of the bytes as they are stored."""
    with _explained(path):
        file = store_for(path).open(path)
    return io.BufferedReader(_ExplainedReader(path, file)) if is_remote(path) else file


def open_stream(path: str) -> IO[bytes]:
    """The file's content, decompressed as it is read if its name says that it is compressed."""
    suffix, file = _compression(path), open_raw(path)
    start = file.read(10)
    file.seek(0)
    actual = next((kind for kind, magic in MAGIC_NUMBERS.items() if magic.match(start)), None)
    if actual and actual != suffix:
        file.close()
        raise MorphError(f"{path}: the file is compressed; give it a name that ends in {actual}")
    if not suffix:
        return file
    if not start:
        file.close()
        raise MorphError(f"{path}: the {suffix} archive is truncated: it is empty")
    from smart_open.compression import compression_wrapper

    content = compression_wrapper(file, "rb", suffix)
    cause = f"the {suffix} archive is truncated or damaged: "
    return io.BufferedReader(_ExplainedReader(path, content, cause, file))


def read_bytes(path: str) -> bytes:
    with open_raw(path) as file:
        return file.read()


@contextmanager
def create(path: str) -> Iterator[IO[bytes]]:
    """A file that appears whole when the block ends, or not at all."""
    own_error = None
    try:
        with store_for(path).create(path) as sink:
            try:
                yield sink
            except Exception as error:
                own_error = error
                raise
    except Exception as error:
        # The block's own failure stays as it is, unless it is a failure to write.
        if isinstance(error, MorphError) or (error is own_error and not isinstance(error, OSError)):
            raise
        raise MorphError(f"{path}: cannot write: {_cause(error)}") from error


@contextmanager
def create_stream(path: str) -> Iterator[IO[bytes]]:
    """Like `create`, but compresses if the name asks for it."""
    from smart_open.compression import NO_COMPRESSION, compression_wrapper

    suffix = _compression(path) or NO_COMPRESSION
    with create(path) as sink, compression_wrapper(sink, "wb", suffix) as stream:
        yield stream


def write_bytes(path: str, data: bytes) -> None:
    with create(path) as sink:
        sink.write(data)


def copy(source: str, target: str) -> None:
    with open_raw(source) as file, create(target) as sink:
        shutil.copyfileobj(file, sink, 1 << 20)


def delete(paths: Iterable[str]) -> None:
    for path in paths:
        with _explained(path):
            store_for(path).delete(path)


@cache
def fetch(path: str, version: str | None = None) -> str:
    """A local copy of a remote file or folder, made once a process for each `version`."""
    if not is_remote(path):
        return path
    local = join(tempfile.mkdtemp(dir=_downloads().name), path.rstrip("/").rpartition("/")[2])
    if not path.endswith("/") and exists(path):
        copy(path, local)
        return local
    files = list_folder(path)
    if not files:
        raise MorphError(f"{path}: no such file or folder")
    for file in files:
        if ".." in file.name.split("/"):
            raise MorphError(f"{file.path}: an object's name must not lead out of its folder")
        copy(file.path, join(local, file.name))
    return local


@cache
def _downloads() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="morph-")


def _compression(path: str) -> str | None:
    suffix = os.path.splitext(path)[1].lower()
    return suffix if suffix in MAGIC_NUMBERS else None


def _cause(error: Exception) -> str:
    text = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return " ".join(text.split())


@contextmanager
def _explained(path: str, cause: str = "") -> Iterator[None]:
    """Names the file in whatever a cloud client or a decompressor raises; they share no base."""
    try:
        yield
    except MorphError:
        raise
    except Exception as error:
        raise MorphError(f"{path}: {cause}{_cause(error)}") from error


class _ExplainedReader(io.RawIOBase):
    def __init__(
        self, path: str, file: IO[bytes], cause: str = "", beneath: IO[bytes] | None = None
    ) -> None:
        self._path, self._file, self._cause, self._beneath = path, file, cause, beneath

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._beneath is None

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        with _explained(self._path, self._cause):
            return self._file.seek(offset, whence)

    def tell(self) -> int:
        return self._file.tell()

    def readall(self) -> bytes:
        with _explained(self._path, self._cause):
            return self._file.read()

    def readinto(self, buffer: Any) -> int:
        with _explained(self._path, self._cause):
            data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def close(self) -> None:
        self._file.close()
        if self._beneath:
            self._beneath.close()
        super().close()
