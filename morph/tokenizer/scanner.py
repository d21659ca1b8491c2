"""Finds the spans of tokens. Plain words need only a kernel; the rest is split once and kept."""

import numpy as np
from numpy.typing import NDArray

from morph._native.loader import inlined, kernel
from morph.arrays.buffers import PADDING, Bytes, Ints, Ragged, splice
from morph.arrays.vocabulary import Vocabulary
from morph.tokenizer.characters import (
    DIGIT,
    LINE_END,
    LOWER,
    MARK,
    OPENING,
    QUOTE,
    UPPER,
    kind_at,
    start_of_previous,
)
from morph.tokenizer.chunks import ChunkSplitter
from morph.tokenizer.rules import Rules

MAX_WORD_BYTES = 4096
KEPT_CHUNKS = 200_000


@inlined
def _skip(data: Bytes, position: int, lowest: int, highest: int) -> tuple[int, int]:
    """Passes over characters of these kinds, and counts them. The padding is white space."""
    count = 0
    while True:
        kind, length = kind_at(data, position)
        if not lowest <= kind <= highest:
            return position, count
        position += length
        count += 1


def _start_of_chunk(data: Bytes, position: int) -> int:
    """Of an overlong one, a place from which it is still overlong."""
    limit = max(0, position - MAX_WORD_BYTES - 1)
    while position > limit and kind_at(data, start_of_previous(data, position))[0] > LINE_END:
        position = start_of_previous(data, position)
    return position


@kernel
def _find_spans(
    data: Bytes, position: int, is_wary: bool, starts: Ints, ends: Ints, unusual: NDArray[np.intp]
) -> tuple[int, int]:
    """Splits at white space, and round the word or number in a chunk such as `(word),`.

    If wary, it leaves every word with punctuation to the closer look.
    """
    size = len(data) - PADDING
    count = unusual_count = 0
    position = _start_of_chunk(data, position)
    while position < size:
        kind, length = kind_at(data, position)
        if kind <= LINE_END or kind == MARK:
            position += length
            continue
        start = body = position
        if kind in (OPENING, QUOTE):
            body += length
            kind = kind_at(data, body)[0]
        tail = body
        if kind in (LOWER, UPPER):
            tail = _skip(data, body, LOWER, MARK)[0]
        elif kind == DIGIT:
            tail = _skip(data, body, DIGIT, DIGIT)[0]
        position, marks = _skip(data, tail, QUOTE, 255)
        position, others = _skip(data, position, LOWER, 255)
        overlong = position - start > MAX_WORD_BYTES
        if tail > body and not others and not overlong and not (is_wary and marks):
            if body > start:
                starts[count], ends[count] = start, body
                count += 1
            starts[count], ends[count] = body, tail
            count += 1
            if not marks:
                continue
            start = tail
            lone = marks == 1
        else:
            lone = position == start + length
        if not lone and not overlong:
            unusual[unusual_count] = count
            unusual_count += 1
        starts[count], ends[count] = start, position
        count += 1
    return count, unusual_count


class Scanner:
    def __init__(self, rules: Rules) -> None:
        self._split = ChunkSplitter(rules)
        self._is_wary = any(word[:-1].isalnum() for word in rules.words)  # Yahoo!
        self._chunks = Vocabulary(KEPT_CHUNKS)
        self._bounds = Ragged()  # for each chunk, the start and end of each of its tokens

    def __call__(self, data: Bytes, begin: int) -> tuple[Ints, Ints]:
        """The tokens of padded data. A chunk of over `MAX_WORD_BYTES` is left as one span."""
        starts, ends = self._from_chunk(data, begin)  # as a sentence may start inside one
        first = starts.searchsorted(np.int32(begin)) if begin else 0
        return starts[first:], ends[first:]

    def _from_chunk(self, data: Bytes, begin: int) -> tuple[Ints, Ints]:
        starts, ends = np.empty((2, len(data)), np.int32)
        unusual = np.empty(len(data) // 2, np.intp)
        count, unusual_count = _find_spans(data, begin, self._is_wary, starts, ends, unusual)
        starts, ends, unusual = starts[:count], ends[:count], unusual[:unusual_count]
        if not unusual_count:
            return starts, ends
        counts, bounds = self._bounds_of(data, starts[unusual], ends[unusual])
        counts //= 2
        origins = np.repeat(starts[unusual], counts)
        return (
            splice(starts, unusual, counts, origins + bounds[::2]),
            splice(ends, unusual, counts, origins + bounds[1::2]),
        )

    def _bounds_of(self, data: Bytes, starts: Ints, ends: Ints) -> tuple[Ints, Ints]:
        self._chunks.make_room()
        if not self._chunks:
            self._bounds = Ragged()
        ids = self._chunks.intern_spans(data, starts, ends)
        for chunk in self._chunks.strings(len(self._bounds)).to_pylist():
            self._bounds.append(self._split(chunk))
        return self._bounds.take(ids)
