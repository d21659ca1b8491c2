"""Many texts tokenized as one stream, so that a short one costs little."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from morph.arrays.buffers import integer_array, strings_of
from morph.text.batch import Read, Reject, WordBatch, excerpt
from morph.text.fields import fields_table
from morph.tokenizer import Passage, Tokenizer
from morph.tokenizer.scanner import MAX_WORD_BYTES
from morph.tokenizer.tokenizer import BLOCK_BYTES, slices

SEPARATOR = b"\n\n"  # no sentence crosses a blank line
ROW_SHIFT = 32
BYTES_A_DOCUMENT = 64  # counted besides its text, so that a group of empty ones is bounded too


class Document(NamedTuple):
    """A text, or some whole paragraphs of a long one."""

    source: str
    key: int  # a sentence's key is this plus its offset in the text
    place: str  # for messages; empty if the text is the file
    id: str | None
    text: bytes
    fields: dict[str, Any] | None = None  # None if it gets no row of its own among the documents
    start: int = 0  # of these paragraphs in the text
    is_cell: bool = False  # the user has the very text, so offsets in characters are of use
    is_untyped: bool = False  # its fields are strings that may stand for numbers or dates
    extra_bytes: int = 0  # of the fields


def overlong_word(source: str, offset: int, place: str, beginning: bytes) -> Reject:
    cause = f"a word of over {MAX_WORD_BYTES} bytes; only its beginning is kept here"
    return Reject(source, offset, place, cause, excerpt(beginning), words=1)


def passage_columns(passage: Passage, shifts: Any = 0) -> dict[str, pa.Array]:
    return {
        "start_byte": integer_array(passage.starts - shifts),
        "end_byte": integer_array(passage.ends - shifts),
        "token": passage.tokens,
        "space_after": pa.array(passage.spaces),
    }


def read_documents(
    items: Iterable[Document | Read], line_breaks: str, tokenizer: Tokenizer
) -> Iterator[Read]:
    """Turns documents into words and rows of fields. Other items pass through."""
    group: list[Document] = []
    size = 0
    for item in items:
        if not isinstance(item, Document):
            yield item
            continue
        group.append(item)
        size += len(item.text) + item.extra_bytes + BYTES_A_DOCUMENT
        if size >= BLOCK_BYTES:
            yield from _read_group(group, size, line_breaks, tokenizer)
            group, size = [], 0
    if group:
        yield from _read_group(group, size, line_breaks, tokenizer)


def _read_group(
    group: list[Document], size: int, line_breaks: str, tokenizer: Tokenizer
) -> Iterator[Read]:
    described = (document for document in group if document.fields is not None)
    for is_untyped, alike in groupby(described, lambda document: document.is_untyped):
        yield fields_table([(d.source, d.id, d.key, d.fields or {}) for d in alike], is_untyped)
    data = SEPARATOR.join([*(document.text for document in group), b""])
    bounds = np.cumsum([0, *(len(document.text) + len(SEPARATOR) for document in group)])
    origins = bounds[:-1] - [document.start for document in group]
    keys = np.array([document.key for document in group], np.int64)
    is_cell = np.array([document.is_cell for document in group])
    ids = strings_of(document.id for document in group)
    characters = _Characters(data) if is_cell.any() else None
    for passage in tokenizer.stream(slices(data), line_breaks):
        for at, word in passage.overlong:
            owner = int(np.searchsorted(bounds, at, side="right")) - 1
            document, inside = group[owner], at - int(origins[owner])
            place = (
                f"{document.place}, byte {inside} of its text"
                if document.place
                else f"byte {inside}"
            )
            yield overlong_word(document.source, document.key + inside, place, word)
        firsts, lengths = (
            passage.starts[passage.sentence_offsets[:-1]],
            np.diff(passage.sentence_offsets),
        )
        owners = np.searchsorted(bounds, firsts, side="right") - 1
        to_key = keys[owners] - origins[owners]
        columns = passage_columns(passage, np.repeat(origins[owners], lengths))
        ending = passage.ends == np.repeat(bounds[owners + 1] - len(SEPARATOR), lengths)
        columns["space_after"] = pa.array(passage.spaces & ~ending)
        if characters:
            zero = np.repeat(characters.before(bounds[owners]), lengths)
            missing = None if is_cell.all() else np.repeat(~is_cell[owners], lengths)
            for name, offsets in (("start_char", passage.starts), ("end_char", passage.ends)):
                columns[name] = pa.array(characters.before(offsets) - zero, mask=missing)
        used, counts = np.unique(owners, return_counts=True)
        runs = groupby(
            zip(used.tolist(), counts.tolist(), strict=True), lambda run: group[run[0]].source
        )
        yield WordBatch(
            word_ids=passage.word_ids,
            sentence_offsets=passage.sentence_offsets,
            sentence_keys=firsts + to_key,
            sources=[(source, sum(count for _, count in run)) for source, run in runs],
            size=int(np.ptp(passage.ends) * size // len(data)) if len(firsts) else 0,
            sentence_columns={
                "document": ids.take(integer_array(owners)),
                "paragraph": integer_array(passage.paragraphs + to_key),
            },
            word_columns=columns,
        )


class _Characters:
    def __init__(self, data: bytes) -> None:
        self._counts = np.zeros(len(data) + 1, np.int32)
        np.cumsum(np.frombuffer(data, np.int8) >= -0x40, dtype=np.int32, out=self._counts[1:])

    def before(self, offsets: np.ndarray) -> np.ndarray:
        """Offsets in bytes as offsets in characters."""
        return self._counts.take(offsets).astype(np.int64)
