"""A file as UTF-8, cut into parts where its format allows; and the shape of every format."""

import codecs
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import IO, NamedTuple

import numpy as np

from morph.errors import MorphError
from morph.pipelines.readers.options import InputOptions, means_utf8
from morph.text.batch import Read, Reject
from morph.text.documents import Document
from morph.text.utf8 import bad_bytes, is_utf8
from morph.tokenizer import Tokenizer

BOM = codecs.BOM_UTF8
HEAD_BYTES = 1 << 16
PART_BYTES = 1 << 21
SEARCH_BYTES = 1 << 16  # enough to hold a cut in ordinary input
MARGIN = 1 << 13  # the most that a format may look at on either side of a cut
CONTINUATIONS = bytes(range(0x80, 0xC0))
MOST_STRAY_LINES = 3  # with bad bytes, in text that has no sign of being in its encoding
OTHER_KINDS = {  # by where their magic numbers stand
    (0, b"%PDF-"): "a PDF file",
    (0, b"PK\x03\x04"): "a zip archive or an office document, such as docx or xlsx",
    (0, b"\xd0\xcf\x11\xe0"): "an office document, such as doc or xls",
    (0, b"{\\rtf"): "an RTF document",
    (0, b"7z\xbc\xaf"): "a 7z archive",
    (0, b"Rar!\x1a"): "a rar archive",
    (0, b"\x89PNG"): "a PNG image",
    (0, b"\xff\xd8\xff"): "a JPEG image",
    (0, b"SQLite format 3"): "an SQLite database",
    (0, b"ARROW1\0"): "an Arrow file",
    (0, b"WARC/1."): "a web archive",
    (257, b"ustar\0"): "a tar archive",
    (257, b"ustar  \0"): "a tar archive",
}
MAGIC_NUMBERS = re.compile(
    b"|".join(b"(.{%d}%b)" % (place, re.escape(magic)) for place, magic in OTHER_KINDS), re.DOTALL
)
DECLARED_ENCODING = re.compile(
    rb"""\s*<(?:\?xml[^>]*?encoding|(?:!|html|head|meta)(?s:.{0,4000}?)\bcharset)\s*=\s*["']?([\w-]+)""",
    re.IGNORECASE,
)

# The first place in `data[begin:stop]` from which the file can be read alone, or -1.
type FindCut = Callable[[bytes, int, int], int]
type Parse = Callable[[Tokenizer], Iterable[Read]]
type Block = Parse | Document | Read  # each must be used before the next is asked for


class Span(NamedTuple):
    """Bytes of one file. With no end, the rest of it."""

    path: str
    source: str  # its name in the output
    version: tuple[int, str] | None = None  # as it was planned
    start: int = 0
    end: int | None = None
    is_spool: bool = False


class Format(NamedTuple):
    name: str
    extensions: tuple[str, ...]
    recognises: Callable[[bytes], object]  # by the beginning of a file of no such extension
    blocks: Callable[[Source], Iterator[Block]]  # those that belong to the source's span
    options: set[str]  # that apply to it
    has_cuts: bool = True  # whether it can be read from its middle


class Source:
    def __init__(self, span: Span, file: IO[bytes], options: InputOptions) -> None:
        self.span, self.name, self.file, self.options = span, span.source, file, options
        stored = file.read(HEAD_BYTES)
        self.is_all_head = self._at_end = len(stored) < HEAD_BYTES
        self._encoding = _encoding(stored, options.encoding)
        self._decoder = None
        if not means_utf8(self._encoding) and not is_parquet(stored):
            self._decoder = codecs.getincrementaldecoder(self._encoding)("surrogateescape")
        self.is_utf8 = self._decoder is None
        if magic := MAGIC_NUMBERS.match(stored):
            kind = list(OTHER_KINDS.values())[(magic.lastindex or 0) - 1]
            raise self.error(f"this is {kind}; unpack it, or save its text as a plain file")
        self.head = self._as_utf8(stored)
        self._is_encoding_sure = False
        # The buffer holds the file from `_origin` on; all before `_offset` has been handed out.
        self._buffer = self.head
        self._origin = self._offset = 0

    def error(self, cause: str) -> MorphError:
        return MorphError(f"{self.name}: {cause}")

    def reject(self, offset: int, place: str, cause: str, text: str, words: int) -> Reject:
        return Reject(self.name, offset, place, cause, text, words)

    def check_is_text(self) -> None:
        # A stray zero is dirt in text; UTF-16 and binary files are full of them.
        if self.head.count(0) > len(self.head) // 16:
            raise self.error(
                f"not {self._encoding} text: it is full of zero bytes; "
                "if it is UTF-16, give --encoding utf-16"
            )
        self._check_encoding(self.head if self.is_all_head else _whole_letters(self.head), 0)

    def whole(self) -> Iterator[bytes]:
        """For a format with no cuts: the span that begins the file reads all of it."""
        if not self.span.start:
            yield from self._checked(self._until_cut(1 << 62, lambda *_: -1), 0)

    def parts(self, find_cut: FindCut) -> Iterator[tuple[int, Iterator[bytes]]]:
        """The offset and content of each part, from the first cut at or after the span's start to
        the first at or after its end. A part with no cut in it may be of any length, so it streams.
        """
        start, limit = self.span.start, 1 << 62 if self.span.end is None else self.span.end
        if start:
            if start - MARGIN > len(self._buffer) and self.is_utf8 and self.file.seekable():
                self._origin = self._offset = self.file.seek(start - MARGIN)
                self._buffer = b""
            for _ in self._until_cut(start, find_cut):
                if self._offset >= limit:
                    return
        while self._offset < limit and self._fill(self._offset + 1) > self._offset:
            offset = self._offset
            content = self._until_cut(min(offset + PART_BYTES, limit), find_cut)
            yield offset, self._checked(content, offset)
            deque(content, maxlen=0)

    def before(self, offset: int, size: int) -> bytes:
        """What precedes the first part of a span in the middle of a file."""
        if not offset or not self.file.seekable():
            return b""
        position = self.file.tell()
        data = self.file.read(offset - self.file.seek(max(0, offset - size)))
        self.file.seek(position)
        return data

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
            stored = self.file.read(max(missing, SEARCH_BYTES))
            self._at_end = not stored
            dropped = max(0, self._offset - MARGIN - self._origin)
            self._buffer = self._buffer[dropped:] + self._as_utf8(stored)
            self._origin += dropped
        return self._origin + len(self._buffer)

    def _as_utf8(self, stored: bytes) -> bytes:
        """A byte that the encoding lacks stays as it is, and so is not UTF-8 either."""
        if self._decoder is None:
            return stored
        try:
            return self._decoder.decode(stored, self._at_end).encode(errors="surrogateescape")
        except UnicodeError as error:
            raise self._wrong_encoding("") from error

    def _checked(self, content: Iterator[bytes], offset: int) -> Iterator[bytes]:
        for piece in content:
            if not self._is_encoding_sure:
                self._check_encoding(_whole_letters(piece), offset)
            offset += len(piece)
            yield piece

    def _check_encoding(self, data: bytes, offset: int) -> None:
        """Tells a file in another encoding from one with stray bytes, which readers reject."""
        if data.isascii():
            return
        if is_utf8(data):
            self._is_encoding_sure = True
            return
        bad, octets = bad_bytes(data), np.frombuffer(data, np.uint8)
        sound_letters = np.count_nonzero(octets >= 0xC0) - np.count_nonzero(octets[bad] >= 0xC0)
        self._is_encoding_sure = bool(sound_letters >= len(bad))
        if not self._is_encoding_sure:
            ends = np.flatnonzero((octets == ord("\n")) | (octets == ord("\r")))
            bad_lines = len(np.unique(np.searchsorted(ends, bad)))
            lines = sum(map(bool, data.splitlines()))
            if bad_lines > MOST_STRAY_LINES or 2 * bad_lines >= lines:
                raise self._wrong_encoding(f"byte {offset + bad[0]}: ")

    def _wrong_encoding(self, place: str) -> MorphError:
        return self.error(
            f"{place}not {self._encoding} text; name the file's encoding "
            "with --encoding, such as cp1252, cp1250 or utf-16"
        )


def lines_of(content: Iterable[bytes], longest: int) -> Iterator[bytes]:
    """The same bytes in pieces that end with a line, unless it is longer than `longest`."""
    rest = b""
    for piece in content:
        data = rest + piece
        end = max(data.rfind(b"\n"), data.rfind(b"\r", 0, -1)) + 1
        if len(data) - end > longest:
            end = max(data.rfind(b" ", -longest) + 1, 0) or len(data.rstrip(CONTINUATIONS)) - 1
            end = end if end > len(data) - longest else len(data)
        rest = data[end:]
        if end:
            yield data[:end]
    if rest:
        yield rest


def is_parquet(head: bytes) -> bool:
    return head.startswith(b"PAR1") and b"\0" in head


def _whole_letters(data: bytes) -> bytes:
    """Without a letter that may have been cut at either end."""
    return data.strip(bytes(range(0x80, 0x100)))


def _encoding(stored: bytes, given: str) -> str:
    """What a file says of itself beats --encoding, and XML and HTML may name theirs."""
    if stored.startswith(BOM):
        return "utf-8"
    if means_utf8(given) and (declared := DECLARED_ENCODING.match(stored)):
        name = declared[1].decode()
        with suppress(LookupError):
            # A file that was converted often keeps its old declaration.
            if stored.isascii() or len(bad_bytes(_whole_letters(stored))):
                return name if "<".encode(name) == b"<" else given
    return given
