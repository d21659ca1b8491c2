"""The local disk."""

import io
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from morph.pipelines.storage.base import Entry, Version, changed
from morph.pipelines.storage.paths import partial_name

SMALL_BYTES = 1 << 16  # such a file is read at once, and checked once
EAGER_BYTES = 1 << 20


class _PinnedFile(io.FileIO):
    """Checks after each read that the file is still as it was planned."""

    def __init__(self, path: str, version: Version) -> None:
        super().__init__(path)
        self._version = version

    def readinto(self, buffer: Any) -> int | None:
        return self._checked(super().readinto(buffer))

    def readall(self) -> bytes:
        return self._checked(super().readall())

    def _checked[Read](self, read: Read) -> Read:
        _check_version(self.fileno(), str(self.name), self._version)
        return read


class _EagerFile(io.FileIO):
    """Has the disk start on what is written, or the closing `fsync` would wait for all of it."""

    _started = _written = 0

    def write(self, data: Any) -> int:
        self._written += (size := super().write(data))
        if self._written - self._started >= EAGER_BYTES and hasattr(os, "posix_fadvise"):
            pending = self._written - self._started
            os.posix_fadvise(self.fileno(), self._started, pending, os.POSIX_FADV_DONTNEED)
            self._started = self._written
        return size


def _check_version(descriptor: int, path: str, version: Version) -> None:
    status = os.fstat(descriptor)
    if (status.st_size, str(status.st_mtime_ns)) != version:
        raise changed(path)


def _read_small(path: str, version: Version) -> bytes:
    descriptor, content = os.open(path, os.O_RDONLY), b""
    try:
        # To its end, since a file of the kernel's, or of some mounts, claims a size of 0.
        while more := os.read(descriptor, SMALL_BYTES):
            content += more
            if len(content) >= version[0] > 0:
                break
        _check_version(descriptor, path, version)
    finally:
        os.close(descriptor)
    return content


class Disk:
    def stat(self, path: str) -> Entry | None:
        try:
            status = os.lstat(path)
            if is_link := stat.S_ISLNK(status.st_mode):
                status = os.stat(path)
        except PermissionError:
            raise
        except OSError:  # a broken link must fail when it is read, not vanish
            return Entry(path, 0, "", True) if os.path.islink(path) else None
        is_file = stat.S_ISREG(status.st_mode)
        return Entry(path, status.st_size, str(status.st_mtime_ns), is_link) if is_file else None

    def walk(self, folder: str, ancestors: frozenset[str] = frozenset()) -> Iterator[Entry]:
        real = os.path.realpath(folder)
        if real in ancestors or not os.path.isdir(real):  # a link may lead back up the tree
            return
        for child in list(os.scandir(real)):
            if child.is_dir():
                yield from self.walk(f"{folder}{child.name}/", ancestors | {real})
            elif entry := self.stat(folder + child.name):
                yield entry

    def open(self, path: str, version: Version | None) -> tuple[IO[bytes], bool]:
        if version and version[0] < SMALL_BYTES:
            content = _read_small(path, version)
            return io.BufferedReader(io.BytesIO(content), len(content) + 1), False
        return io.BufferedReader(_PinnedFile(path, version) if version else io.FileIO(path)), False

    @contextmanager
    def create(self, path: str) -> Iterator[IO[bytes]]:
        if os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device must stay one
            with open(path, "wb") as sink:
                yield sink
            return
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(partial_name())
        try:
            with open(partial, "wb") as sink:
                with suppress(FileNotFoundError):  # a private file must stay private
                    shutil.copymode(target, partial)
                # A duplicate, because writers close the file that they are given.
                with io.BufferedWriter(_EagerFile(os.dup(sink.fileno()), "wb")) as duplicate:
                    yield duplicate
                os.fsync(sink)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)

    def delete(self, path: str) -> None:
        Path(path).unlink(missing_ok=True)
