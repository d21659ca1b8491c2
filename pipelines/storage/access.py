"""Reads, writes and deletes files, with errors that name them."""

import io
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import IO, Any

from morph.archives import compression_of, decompressed
from morph.errors import MorphError
from morph.pipelines.storage.base import Version
from morph.pipelines.storage.finding import list_folder
from morph.pipelines.storage.paths import cause_of, explained, is_remote, join
from morph.pipelines.storage.stores import store_for

THREADS = 32
MAGIC_NUMBER = re.compile(
    rb"(?P<gz>\x1f\x8b\x08)"
    rb"|(?P<bz2>BZh[1-9](?:1AY&SY|\x17rE8P\x90))"
    rb"|(?P<xz>\xfd7zXZ\x00)"
    rb"|(?P<zst>\x28\xb5\x2f\xfd)"
)


def exists(path: str) -> bool:
    with explained(path):
        return store_for(path).stat(path) is not None


def open_raw(path: str, version: Version | None = None) -> IO[bytes]:
    """A seekable file of the bytes as they are stored. A read fails if it is not that version."""
    return _open(path, version)[0]


def open_decoded(path: str, version: Version | None = None) -> IO[bytes]:
    """The bytes as they were uploaded: a bucket may keep them with gzip content encoding."""
    file, is_gzipped = _open(path, version)
    return _unpacking(path, file, ".gz") if is_gzipped else file


def open_stream(path: str, version: Version | None = None) -> IO[bytes]:
    """The file's content, decompressed as it is read if its name says that it is compressed."""
    suffix, (file, is_gzipped) = compression_of(path), _open(path, version)
    try:
        if is_gzipped:
            file = _unpacking(path, file, ".gz")
        start = _start(file)
        actual = _compression_in(start)
        if actual and actual != suffix:
            raise MorphError(
                f"{path}: the file is compressed; give it a name that ends in {actual}"
            )
        if not suffix or (is_gzipped and suffix == ".gz" and not actual):
            return file
        if not start:
            raise MorphError(f"{path}: the {suffix} archive is truncated: it is empty")
        return _unpacking(path, file, suffix)
    except BaseException:
        file.close()
        raise


def unpacked(name: str, stream: IO[bytes]) -> IO[bytes]:
    """The content of a stream that has no name to tell its compression."""
    suffix = _compression_in(_start(stream))
    return _unpacking(name, stream, suffix) if suffix else stream


def _open(path: str, version: Version | None) -> tuple[IO[bytes], bool]:
    with explained(path):
        file, is_gzipped = store_for(path).open(path, version)
    return io.BufferedReader(_ExplainedReader(path, file)) if is_remote(path) else file, is_gzipped


def _start(file: Any) -> bytes:
    return file.peek(10)[:10]


def _compression_in(start: bytes) -> str | None:
    magic = MAGIC_NUMBER.match(start)
    return magic and f".{magic.lastgroup}"


def _unpacking(path: str, file: IO[bytes], suffix: str) -> IO[bytes]:
    cause = f"the {suffix} archive is truncated or damaged: "
    return io.BufferedReader(_ExplainedReader(path, decompressed(file, suffix), cause))


def in_parallel[Item, Result](
    work: Callable[[Item], Result], items: Iterable[Item]
) -> list[Result]:
    """For many small requests, each of which mostly waits for a bucket."""
    with ThreadPoolExecutor(THREADS) as pool:
        return list(pool.map(work, items, buffersize=4 * THREADS))


def delete(paths: Iterable[str]) -> None:
    """In any order."""

    def delete_one(path: str) -> None:
        with explained(path):
            store_for(path).delete(path)

    in_parallel(delete_one, paths)


def read_bytes(path: str) -> bytes:
    with open_decoded(path) as file:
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
        raise MorphError(f"{path}: cannot write: {cause_of(error)}") from error


@contextmanager
def create_stream(path: str) -> Iterator[IO[bytes]]:
    """Like `create`, but compresses if the name asks for it."""
    from smart_open.compression import NO_COMPRESSION, compression_wrapper

    suffix = compression_of(path) or NO_COMPRESSION
    with create(path) as sink, compression_wrapper(sink, "wb", suffix) as stream:
        yield stream


def write_bytes(path: str, data: bytes) -> None:
    with create(path) as sink:
        sink.write(data)


def copy(source: str, target: str) -> None:
    with open_decoded(source) as file, create(target) as sink:
        shutil.copyfileobj(file, sink, 1 << 20)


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


class _ExplainedReader(io.RawIOBase):
    def __init__(self, path: str, file: IO[bytes], cause: str = "") -> None:
        self._path, self._file, self._cause = path, file, cause

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return self._file.seekable()

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        with explained(self._path, self._cause):
            return self._file.seek(offset, whence)

    def tell(self) -> int:
        return self._file.tell()

    def readall(self) -> bytes:
        with explained(self._path, self._cause):
            return self._file.read()

    def readinto(self, buffer: Any) -> int:
        with explained(self._path, self._cause):
            data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def close(self) -> None:
        self._file.close()
        super().close()
