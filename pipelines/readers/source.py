"""A file as UTF-8, cut into parts where its format allows."""

import codecs
from array import array
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import IO, TYPE_CHECKING, Protocol

import pyarrow as pa

from morph.errors import MorphError
from morph.pipelines.readers.options import InputOptions
from morph.text.batch import WordBatch

if TYPE_CHECKING:
    from morph.tokenizer import Tokenizer

BOM = codecs.BOM_UTF8
HEAD_BYTES = 1 << 16
PART_BYTES = 1 << 21
SEARCH_BYTES = 1 << 16  # enough to hold a cut in ordinary input
MARGIN = 1 << 13  # the most that a format may look at on either side of a cut
DOCUMENT_KINDS = {  # by where their magic numbers stand
    (0, b"%PDF-"): "a PDF file",
    (0, b"PK\x03\x04"): "a zip archive or an office document",
    (257, b"ustar\0"): "a tar archive",
    (257, b"ustar  \0"): "a tar archive",
}

FindCut = Callable[[bytes, int, int], int]


class StreamReader(Protocol):
    """The `Reader` of a format that is stored as text."""

    def find_cut(self, data: bytes, begin: int, stop: int) -> int:
        """The first place in `begin:stop` from which the file can be read alone, or -1."""

    def parse(
        self, content: Iterable[bytes], offset: int, tokenizer: Tokenizer
    ) -> Iterator[WordBatch]:
        """The sentences between two cuts, the first of which is at `offset`."""


def _is_utf8(data: bytes) -> bool:
    """Arrow tells this sooner than Python's decoder, but not where the fault is."""
    offsets = pa.py_buffer(array("i", [0, len(data)]))
    try:
        pa.Array.from_buffers(pa.string(), 1, [None, offsets, pa.py_buffer(data)]).validate(
            full=True
        )
    except pa.ArrowInvalid:
        return False
    return True


class Source:
    def __init__(self, path: str, file: IO[bytes], options: InputOptions) -> None:
        self.path = path
        self._file = file
        self._encoding = options.encoding
        self._decoder = None if options.is_utf8 else codecs.getincrementaldecoder(self._encoding)()
        self._bytes_decoded = 0
        stored = file.read(HEAD_BYTES)
        self._at_end = len(stored) < HEAD_BYTES
        self.is_parquet = stored.startswith(b"PAR1") and b"\0" in stored
        self.head = stored if self.is_parquet else self._as_utf8(stored)
        # The buffer holds the file from `_origin` on; all before `_offset` has been handed out.
        self._buffer = self.head
        self._origin = self._offset = 0

    def refuse_binary(self) -> None:
        for (place, magic), kind in DOCUMENT_KINDS.items():
            if self.head.startswith(magic, place):
                raise MorphError(
                    f"{self.path}: this is {kind}; unpack it, or save its text as a plain file"
                )
        # A stray zero is dirt in text; UTF-16 and binary files are full of them.
        if self.head.count(0) > len(self.head) // 16:
            raise MorphError(
                f"{self.path}: not {self._encoding} text: it is full of zero bytes; "
                "if it is UTF-16, give --encoding utf-16"
            )

    def parts(
        self, start: int, end: int | None, find_cut: FindCut
    ) -> Iterator[tuple[int, Iterator[bytes]]]:
        """The offset and content of each part, from the first cut at or after `start` to the
        first at or after `end`. A part with no cut in it may be of any length, so it streams.
        """
        limit = 1 << 62 if end is None else end
        if start:
            if start - MARGIN > len(self._buffer) and not self._decoder and self._file.seekable():
                self._origin = self._offset = self._file.seek(start - MARGIN)
                self._buffer = b""
            for _ in self._until_cut(start, find_cut):
                if self._offset >= limit:
                    return
        while self._offset < limit and self._fill(self._offset + 1) > self._offset:
            offset = self._offset
            content = self._until_cut(min(offset + PART_BYTES, limit), find_cut)
            yield offset, self._checked(content, offset)
            deque(content, maxlen=0)

    def _until_cut(self, position: int, find_cut: FindCut) -> Iterator[bytes]:
        """Hands out the file up to the first cut at or after `position`."""
        reach = SEARCH_BYTES
        while True:
            begin = max(position, self._offset)
            wanted = min(begin, self._offset + PART_BYTES) + reach
            filled = self._fill(wanted + MARGIN)
            stop = min(wanted, filled)
            cut = -1
            if begin < stop:
                left = max(begin - MARGIN, self._origin)
                window = self._buffer[left - self._origin : stop + MARGIN - self._origin]
                cut = find_cut(window, begin - left, stop - left)
                stop = stop if cut < 0 else left + cut
            piece = self._buffer[self._offset - self._origin : stop - self._origin]
            self._offset = stop
            yield piece
            if cut >= 0 or stop == filled:
                return
            reach = PART_BYTES

    def _fill(self, position: int) -> int:
        """Reads on to `position` or the end of the file, and returns how far the buffer goes."""
        while (missing := position - self._origin - len(self._buffer)) > 0 and not self._at_end:
            stored = self._file.read(max(missing, SEARCH_BYTES))
            self._at_end = not stored
            dropped = max(0, self._offset - MARGIN - self._origin)
            self._buffer = self._buffer[dropped:] + self._as_utf8(stored)
            self._origin += dropped
        return self._origin + len(self._buffer)

    def _as_utf8(self, stored: bytes) -> bytes:
        if self._decoder is None:
            return stored
        self._bytes_decoded += len(stored)
        try:
            return self._decoder.decode(stored, self._at_end).encode()
        except UnicodeError as error:
            raise self._undecodable(error, self._bytes_decoded) from error

    def _checked(self, content: Iterator[bytes], offset: int) -> Iterator[bytes]:
        decoder = codecs.getincrementaldecoder("utf-8")()
        try:
            for piece in content:
                offset += len(piece)
                if decoder.getstate()[0] or not _is_utf8(piece):
                    decoder.decode(piece)
                yield piece
            decoder.decode(b"", True)
        except UnicodeDecodeError as error:
            raise self._undecodable(error, offset) from error

    def _undecodable(self, error: UnicodeError, end: int) -> MorphError:
        """`end` is the offset just after the bytes that were being decoded."""
        place, cause = "", str(error)
        if isinstance(error, UnicodeDecodeError):
            place = f" byte {end - len(error.object) + error.start}:"
            cause = f"0x{error.object[error.start]:02x}, {error.reason}"
        return MorphError(
            f"{self.path}:{place} not {self._encoding} text ({cause}); name the file's encoding "
            "with --encoding, such as cp1252, cp1250 or utf-16"
        )
