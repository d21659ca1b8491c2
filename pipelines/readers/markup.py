"""What XML, HTML and subtitles share: text that arrives in bits, and becomes paragraphs."""

import re
from collections.abc import Iterator
from typing import Any

from morph.pipelines.readers.source import Block, Source, lines_of
from morph.text.batch import count_words, excerpt
from morph.text.documents import ROW_SHIFT, Document
from morph.text.utf8 import ESCAPED, is_utf8

BAD_BYTE = "\ufdd0"  # no character, but one that parsers let through
JOIN = "\ufdd1"  # takes with it the white space on either side
JOINED = re.compile(f"[-\xad]? ?{JOIN} ?")
PART_BYTES = 1 << 18
FEED_BYTES = 1 << 16


def pieces(source: Source) -> Iterator[bytes]:
    """The file as valid UTF-8, in small pieces."""
    for piece in lines_of(source.whole(), FEED_BYTES):
        if not is_utf8(piece):
            piece = ESCAPED.sub(BAD_BYTE, piece.decode(errors="surrogateescape")).encode()
        yield piece


def tidy(text: str) -> str:
    # Ten times as quick as a regular expression, which would stop at every space.
    text = text.replace("\n", " ").replace("\t", " ").replace("\r", " ")
    while "  " in text:
        text = text.replace("  ", " ")
    return (JOINED.sub("", text) if JOIN in text else text).strip(" ")


class Paragraphs:
    """Collects a file's documents, and hands out a long one a part at a time."""

    def __init__(self, source: Source) -> None:
        self.bits: list[str] = []  # of the paragraph in hand
        self.id: str | None = None
        self.fields: dict[str, Any] = {}
        self._source, self._number = source, 0
        self._held: list[bytes] = []
        self._start = self._size = 0
        self._ready: list[Block] = []

    @property
    def has_text(self) -> bool:
        return bool(self._start or self._held)

    def end_paragraph(self) -> None:
        text = tidy("".join(self.bits))
        self.bits.clear()
        if BAD_BYTE in text:
            data, cause = (
                text.replace(BAD_BYTE, "\ufffd").encode(),
                "it has a byte that is not text in this encoding; see --encoding",
            )
            offset = (self._number << ROW_SHIFT) + self._start + self._size
            place = f"a paragraph of document {self._number}"
            self._ready.append(
                self._source.reject(offset, place, cause, excerpt(data), count_words(data))
            )
        elif text:
            self._held.append(data := text.encode() + b"\n\n")
            self._size += len(data)
            if self._size >= PART_BYTES:
                self._hand_out()

    def end_document(self) -> None:
        """One with no text, id or fields is none."""
        self.end_paragraph()
        if self.has_text or self.id or self.fields:
            self._hand_out()
            self._number += 1
        self._start, self.id, self.fields = 0, None, {}

    def take(self) -> list[Block]:
        ready, self._ready = self._ready, []
        return ready

    def _hand_out(self) -> None:
        key, place = self._number << ROW_SHIFT, f"document {self._number}"
        fields = (
            None
            if self._start
            else {n: v.replace(BAD_BYTE, "\ufffd") for n, v in self.fields.items()}
        )
        id, text = self.id or str(self._number), b"".join(self._held)
        self._ready.append(Document(self._source.name, key, place, id, text, fields, self._start))
        self._held, self._start, self._size = [], self._start + self._size, 0
