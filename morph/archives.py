"""Reads gz, bz2, xz and zst files to their very end, or raises."""

import bz2
import gzip
import io
import lzma
import os
from collections.abc import Callable
from compression import zstd
from functools import partial
from typing import IO, Any

BLOCK_BYTES = 1 << 17
LONGEST_WINDOW = {int(zstd.DecompressionParameter.window_log_max): 31}  # as in `zstd --long=31`
DECOMPRESSORS: dict[str, Callable[[], Any]] = {
    ".bz2": bz2.BZ2Decompressor,
    ".xz": lzma.LZMADecompressor,
    ".zst": partial(zstd.ZstdDecompressor, options=LONGEST_WINDOW),
}
SUFFIXES = (".gz", *DECOMPRESSORS)


def compression_of(name: str) -> str | None:
    if not name[-4:].lower().endswith(SUFFIXES):
        return None
    return os.path.splitext(name)[1].lower() or None


def decompressed(file: IO[bytes], suffix: str | None) -> IO[bytes]:
    """The content of a file of this compression. Closing it closes the file."""
    return io.BufferedReader(_Archive(file, suffix), BLOCK_BYTES) if suffix else file


class _Archive(io.RawIOBase):
    """`bz2.open` and `lzma.open` take a later stream that they cannot read for the file's end."""

    def __init__(self, file: IO[bytes], suffix: str) -> None:
        self._file = file
        self._gzip = gzip.GzipFile(fileobj=file) if suffix == ".gz" else None
        if not self._gzip:
            self._new_stream = DECOMPRESSORS[suffix]
            self._stream = self._new_stream()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self._gzip:
            return self._gzip.readinto(buffer)
        data = b""
        while not data and (packed := self._next_input()) is not None:
            data = self._stream.decompress(packed, len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def _next_input(self) -> bytes | None:
        if self._stream.eof:
            packed = self._stream.unused_data
            while not (packed := packed.lstrip(b"\0")):  # padding between streams
                if not (packed := self._file.read(BLOCK_BYTES)):
                    return None
            self._stream = self._new_stream()
            return packed
        if not self._stream.needs_input:
            return b""
        if packed := self._file.read(BLOCK_BYTES):
            return packed
        raise EOFError("it ends in the middle of a stream")

    def close(self) -> None:
        self._file.close()
        super().close()
