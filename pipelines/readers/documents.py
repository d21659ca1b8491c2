"""Many texts tokenized as one stream, for the formats that hold documents."""

from collections.abc import Iterable, Iterator
from itertools import count
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from morph.arrays.buffers import integer_array, strings_of, to_utf8
from morph.pipelines.readers.options import InputOptions
from morph.pipelines.readers.text import overlong_word
from morph.text.batch import Reject, WordBatch
from morph.tokenizer import Tokenizer
from morph.tokenizer.tokenizer import BLOCK_BYTES, slices

SEPARATOR = b"\n\n"  # no sentence crosses a blank line
ROW_SHIFT = 32
BYTES_A_DOCUMENT = 64  # counted besides its text, so that a group of empty ones is bounded too


class Document(NamedTuple):
    key: int  # a sentence's key is this plus its offset in the text
    place: str
    id: str | None
    text: bytes


def rows(texts: pa.Array, ids: pa.Array | None, first_row: int) -> Iterator[Document]:
    """A table's documents. Without ids, each is known by its row number."""
    names = map(str, count(first_row)) if ids is None else ids.to_pylist()
    for row, name, text in zip(count(first_row), names, texts.to_pylist()):
        yield Document(row << ROW_SHIFT, f"row {row}", name, to_utf8(text or ""))


def read_documents(
    documents: Iterable[Document | Reject], options: InputOptions, tokenizer: Tokenizer
) -> Iterator[WordBatch]:
    group: list[Document] = []
    rejects: list[Reject] = []
    size = 0
    for item in documents:
        if isinstance(item, Reject):
            rejects.append(item)
        else:
            group.append(item)
        size += len(item.text) + BYTES_A_DOCUMENT
        if size >= BLOCK_BYTES:
            yield from _read_group(group, rejects, options, tokenizer)
            group, rejects, size = [], [], 0
    if group or rejects:
        yield from _read_group(group, rejects, options, tokenizer)


def _read_group(
    group: list[Document], rejects: list[Reject], options: InputOptions, tokenizer: Tokenizer
) -> Iterator[WordBatch]:
    data = SEPARATOR.join([*(document.text for document in group), b""]) or SEPARATOR
    origins = np.cumsum([0, *(len(document.text) + len(SEPARATOR) for document in group)])
    keys = np.array([document.key for document in group], np.int64)
    ids = strings_of(document.id for document in group)
    for passage in tokenizer.stream(slices(data), options.line_breaks):
        firsts = passage.starts[passage.sentence_offsets[:-1]]
        owners = np.searchsorted(origins, firsts, side="right") - 1
        shifts = np.repeat(origins[owners], np.diff(passage.sentence_offsets))
        for at, word in passage.overlong:
            owner = int(np.searchsorted(origins, at, side="right")) - 1
            document, inside = group[owner], at - int(origins[owner])
            place = f"{document.place}, byte {inside} of its text"
            rejects.append(overlong_word(document.key + inside, place, word))
        yield WordBatch(
            word_ids=passage.word_ids,
            sentence_offsets=passage.sentence_offsets,
            sentence_keys=keys[owners] + firsts - origins[owners],
            sentence_columns={"document": ids.take(integer_array(owners))},
            word_columns={
                "start": integer_array(passage.starts - shifts),
                "end": integer_array(passage.ends - shifts),
                "token": passage.tokens,
            },
            rejects=sorted(rejects),
        )
        rejects = []
