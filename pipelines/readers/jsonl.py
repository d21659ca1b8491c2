"""JSON Lines: an object a line, with a document's text in one of its fields."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from morph.arrays.buffers import to_utf8
from morph.errors import MorphError
from morph.pipelines.readers.documents import Document, read_documents
from morph.pipelines.readers.options import InputOptions
from morph.pipelines.readers.source import BOM, Source
from morph.text.batch import Reject, WordBatch, excerpt
from morph.tokenizer import Tokenizer

MAX_LINE_BYTES = 1 << 25
WHOLE_JSON = re.compile(rb"\s*(\[|\{\s*?\n)")
# Tabs and other control characters are often left unescaped, and do no harm.
decode = json.JSONDecoder(strict=False).decode


def _count_words(data: bytes, before: bytes = b" ") -> int:
    """Runs between spaces, which is as near as a line that cannot be read allows."""
    solid = np.frombuffer(before + data, np.uint8) > ord(" ")
    return int(np.count_nonzero(solid[1:] > solid[:-1]))


def _lines(
    content: Iterable[bytes], offset: int, end: bytes
) -> Iterator[tuple[int, bytes] | Reject]:
    """Each line with its offset, holding no more of a line than the limit."""
    kept: list[bytes] = []
    size = words_dropped = 0
    last = b""
    for piece in chain(content, [end]):
        *whole, rest = piece.split(end)
        for part, ends_line in (*((line, True) for line in whole), (rest, False)):
            if size <= MAX_LINE_BYTES:
                kept.append(part)
            else:
                words_dropped += _count_words(part, last)
            size, last = size + len(part), part[-1:] or last
            if not ends_line:
                continue
            line = b"".join(kept)
            if size <= MAX_LINE_BYTES:
                yield offset, line
            else:
                cause = f"a line of over {MAX_LINE_BYTES >> 20} MB; save it as a text file"
                words = _count_words(line) + words_dropped
                yield Reject(offset, f"byte {offset}", cause, excerpt(line), words)
            offset += size + 1
            kept, size, words_dropped = [], 0, 0


class Reader:
    def __init__(self, source: Source, options: InputOptions) -> None:
        self._path = source.path
        self._options = options
        head = source.head.removeprefix(BOM)
        if WHOLE_JSON.match(head):
            raise MorphError(
                f"{self._path}: this is one JSON value, not JSON Lines; "
                "write one object a line, for example with jq -c"
            )
        self._first_line = len(source.head) - len(head.lstrip())
        self._line_end = b"\r" if b"\r" in head.rstrip() and b"\n" not in head else b"\n"

    def find_cut(self, data: bytes, begin: int, stop: int) -> int:
        return data.find(self._line_end, max(begin - 1, 0), stop - 1) + 1 or -1

    def parse(
        self, content: Iterable[bytes], offset: int, tokenizer: Tokenizer
    ) -> Iterator[WordBatch]:
        return read_documents(self._documents(content, offset), self._options, tokenizer)

    def _documents(self, content: Iterable[bytes], offset: int) -> Iterator[Document | Reject]:
        for item in _lines(content, offset, self._line_end):
            if isinstance(item, Reject):
                yield item
                continue
            start, line = item
            text = line.decode().lstrip("\ufeff").strip(" \t\r\n\x1a")
            if not text:
                continue
            try:
                yield self._document(start, decode(text))
            except (ValueError, RecursionError) as error:
                cause = str(error)
                if isinstance(error, json.JSONDecodeError):
                    cause = f"not JSON: {error.msg.removesuffix(' at')} at character {error.pos}"
                yield Reject(start, f"byte {start}", cause, excerpt(line), _count_words(line))

    def _document(self, offset: int, record: object) -> Document:
        if not isinstance(record, dict):
            raise ValueError("not a JSON object")
        text_column, id_column = self._options.text_column, self._options.id_column
        for name, flag in ((text_column, "--text-column"), (id_column, "--id-column")):
            if name is None or name in record:
                continue
            cause = f"no field {name!r} among {', '.join(map(repr, record))[:500]}"
            # In a file's first record this is a wrong setting rather than a stray fault.
            if offset <= self._first_line:
                raise MorphError(f"{self._path}: byte {offset}: {cause}; name one with {flag}")
            raise ValueError(cause)
        text = record[text_column]
        if not isinstance(text, str | None):
            raise ValueError(f"the field {text_column!r} is not a string")
        given = offset if id_column is None else record[id_column]
        name = given if isinstance(given, str | None) else json.dumps(given)
        return Document(offset, f"the line at byte {offset}", name, to_utf8(text or ""))
