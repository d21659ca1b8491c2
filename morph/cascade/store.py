"""Gathers ranked chunks as the columns that Arrow and the pipelines read."""

import operator
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from morph._native.loader import inlined, kernel
from morph.analysis import AnalysisBatch
from morph.arrays.ragged import Table
from morph.cascade.ranking import LemmaOut, Out, Results, WordOut
from morph.cascade.workspace import CERTAIN
from morph.lexicon.tables import PART_END
from morph.lexicon.tagset import Strings

if TYPE_CHECKING:
    import pyarrow as pa

LONGEST = 4  # bytes, of a letter
SPARE_ROWS = 16  # for the last offset, and for kernels that read bytes eight at a time


class Sizes(NamedTuple):
    words: int = 0
    readings: int = 0
    lemmas: int = 0
    lemma_bytes: int = 0
    compounds: int = 1  # the first is the empty list of all other lemmas
    parts: int = 0
    part_bytes: int = 0


class Columns(NamedTuple):
    offsets: Table
    tail_ids: Table
    lemma_ids: Table
    tag_ids: Table
    scores: Table
    origins: Table
    lemma_offsets: Table
    compound_ids: Table
    lemma_text: Table
    compound_offsets: Table
    part_offsets: Table
    part_text: Table


# Each column's type, and the size that it follows.
LAYOUT = (
    *[(np.int32, "words")] * 2,
    *[(dtype, "readings") for dtype in (np.int32, np.int32, np.float32, np.uint8)],
    *[(np.int32, "lemmas")] * 2,
    (np.uint8, "lemma_bytes"),
    (np.int32, "compounds"),
    (np.int32, "parts"),
    (np.uint8, "part_bytes"),
)


class Store:
    """Rows past `sizes` are room to grow in."""

    def __init__(self, chunks: Iterable[Results] = ()) -> None:
        self.sizes = self._room = Sizes()
        self.columns = Columns(*(np.zeros(SPARE_ROWS, dtype) for dtype, _ in LAYOUT))
        for results in chunks:
            self.add(results)

    def add(self, results: Results) -> None:
        # Letters bound the numbers of bytes and of parts.
        words, readings, lemmas, letters, parts = map(len, results)
        added = words, readings, lemmas, LONGEST * letters, lemmas, parts, LONGEST * parts
        needed = list(map(operator.add, self.sizes, added, strict=True))
        if any(map(operator.gt, needed, self._room, strict=True)):
            self._grow(needed)
        self.sizes = Sizes(*_append(results, self.sizes, self.columns))

    def compounds(self) -> pa.ListArray:
        """The lists of parts that `compound_ids` point to."""
        import pyarrow as pa

        columns, sizes = self.columns, self.sizes
        parts = Strings(columns.part_offsets[: sizes.parts + 1], columns.part_text).to_arrow()
        buffers = [None, pa.py_buffer(columns.compound_offsets)]
        return pa.ListArray.from_buffers(
            pa.list_(pa.string()), sizes.compounds, buffers, children=[parts]
        )

    def to_batch(self) -> AnalysisBatch:
        from morph.arrays.buffers import integer_array

        columns, (words, readings, lemmas, *_) = self.columns, self.sizes
        return AnalysisBatch(
            offsets=columns.offsets[: words + 1],
            lemma_ids=columns.lemma_ids[:readings],
            tag_ids=columns.tag_ids[:readings],
            scores=columns.scores[:readings],
            origins=columns.origins[:readings],
            lemmas=Strings(columns.lemma_offsets[: lemmas + 1], columns.lemma_text).to_arrow(),
            parts=self.compounds().take(integer_array(columns.compound_ids[:lemmas])),
            tail_ids=columns.tail_ids[:words],
        )

    def _grow(self, needed: list[int]) -> None:
        pairs = zip(needed, self._room, strict=True)
        self._room = Sizes(*(2 * size if size > room else room for size, room in pairs))
        grown = []
        for column, (dtype, name) in zip(self.columns, LAYOUT, strict=True):
            size, kept = getattr(self._room, name) + SPARE_ROWS, getattr(self.sizes, name) + 1
            grown.append(np.empty(size, dtype) if size > len(column) else column)
            grown[-1][:kept] = column[:kept]
        self.columns = Columns(*grown)


@inlined
def _put_letter(letter: int, text: Table, at: int) -> int:
    """In UTF-8. Returns where it ends."""
    if letter < 0x80:
        text[at] = letter
        return at + 1
    rest = 1 + (letter >= 0x800) + (letter >= 0x10000)
    text[at] = 0xFF80 >> rest | letter >> 6 * rest
    for byte in range(1, rest + 1):
        text[at + byte] = 0x80 | letter >> 6 * (rest - byte) & 0x3F
    return at + rest + 1


@kernel
def _append(results: Results, sizes: Sizes, out: Columns) -> tuple[int, ...]:
    """Returns the new sizes."""
    words, readings, lemmas, lemma_bytes, compounds, parts, part_bytes = sizes
    for row in range(len(results.words)):
        out.offsets[words + row + 1] = readings + results.words[row, WordOut.readings_end]
        out.tail_ids[words + row] = results.words[row, WordOut.tail]
    for row in range(len(results.readings)):
        out.lemma_ids[readings + row] = lemmas + results.readings[row, Out.lemma]
        out.tag_ids[readings + row] = results.readings[row, Out.tag]
        out.scores[readings + row] = results.readings[row, Out.score] / CERTAIN
        out.origins[readings + row] = results.readings[row, Out.origin]
    start = parts_start = 0
    for row in range(len(results.lemmas)):
        end, parts_end = (
            results.lemmas[row, LemmaOut.text_end],
            results.lemmas[row, LemmaOut.parts_end],
        )
        for place in range(start, end):
            lemma_bytes = _put_letter(results.lemma_text[place], out.lemma_text, lemma_bytes)
        out.lemma_offsets[lemmas + row + 1] = lemma_bytes
        for place in range(parts_start, parts_end):
            if results.parts_text[place] == PART_END:
                parts += 1
                out.part_offsets[parts] = part_bytes
            else:
                part_bytes = _put_letter(results.parts_text[place], out.part_text, part_bytes)
        out.compound_ids[lemmas + row] = compounds if parts_end > parts_start else 0
        if parts_end > parts_start:
            compounds += 1
            out.compound_offsets[compounds] = parts
        start, parts_start = end, parts_end
    words, readings = words + len(results.words), readings + len(results.readings)
    return words, readings, lemmas + len(results.lemmas), lemma_bytes, compounds, parts, part_bytes
