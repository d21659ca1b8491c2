"""Writes a page of repeated lists straight in Snappy's format.

A compressor spends most of a job's writing time on finding what is known here beforehand: that a
word's ids are those at its last occurrence. Snappy's elements are described in its
format_description.txt.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from morph._native.loader import kernel
from morph.arrays.buffers import Bytes, Octets, octets
from morph.arrays.ragged import Ids, columns
from morph.pipelines.parquet.thrift import varint

CODEC = pa.Codec("snappy")
LONGEST_COPY, LONGEST_SHORT_LITERAL, NEAR = 64, 60, 1 << 16
NEAR_COPY, LONG_LITERAL = 2, 63 << 2  # a far copy's tag is one more than a near one's
List = columns("size last_use")
Literal = columns("row place")

type Piece = bytes | memoryview | pa.Buffer


class Elements(NamedTuple):
    """Part of a stream. No copy reaches outside its own part, so parts can be joined freely."""

    size: int  # of what they stand for
    data: Piece


def compress(data: Piece) -> Elements:
    return Elements(len(data), CODEC.compress(data)[len(varint(len(data))) :])


def stream(parts: Sequence[Elements]) -> tuple[int, list[Piece]]:
    """The size of their content, and the pieces of the whole stream."""
    size = sum(part.size for part in parts)
    return size, [varint(size), *(part.data for part in parts)]


class RepeatedLists:
    """The lists `offsets[i]:offsets[i + 1]` for each i in `index`, in ids of `size` bytes.

    The fields of a list of structs repeat alike, so they differ only in their literals.
    """

    def __init__(self, offsets: Ids, index: Ids, slots: int, size: int) -> None:
        self._offsets, self._slots, self._size = offsets, slots, size
        rows = np.full((len(offsets) - 1, len(List)), -1, np.int32)
        rows[:, List.size] = np.diff(offsets) * size
        out = np.empty(slots * size + 5 * len(index) + 16, np.uint8)
        literals = np.empty((len(index), len(Literal)), np.int32)
        end, count = _write_copies(rows, index, octets(out), literals)
        self._out, self._literals = out[:end], literals[:count]

    def __call__(self, table: Ids) -> list[Elements]:
        """What `bit_packed_lists` would give for these ids. Valid until the next call."""
        _write_literals(table, self._offsets, self._size, self._literals, self._out)
        groups = (self._slots + 7) // 8
        return [
            compress(varint(groups << 1 | 1)),
            Elements(self._slots * self._size, self._out.data),
            compress(bytes((8 * groups - self._slots) * self._size)),
        ]


@kernel
def _write_copies(rows: Ids, index: Ids, out: Octets, literals: Ids) -> tuple[int, int]:
    """Leaves room for the literals, and lists them. Returns the bytes and the literals used."""
    at = position = count = 0
    for row in index:
        size, last = rows[row, List.size], rows[row, List.last_use]
        rows[row, List.last_use] = position
        if last >= 0 and size <= LONGEST_COPY:
            is_far = position - last >= NEAR
            out[at] = position - last << 8 | size - 1 << 2 | NEAR_COPY + is_far
            at += 3 + 2 * is_far
        else:
            is_long = size > LONGEST_SHORT_LITERAL
            out[at] = size - 1 << 8 | LONG_LITERAL if is_long else size - 1 << 2
            at += 1 + 4 * is_long
            literals[count, Literal.row], literals[count, Literal.place] = row, at
            at, count = at + size, count + 1
        position += size
    return at, count


@kernel
def _write_literals(table: Ids, offsets: Ids, size: int, literals: Ids, out: Bytes) -> None:
    for literal in range(len(literals)):
        row, at = literals[literal, Literal.row], literals[literal, Literal.place]
        for slot in range(offsets[row], offsets[row + 1]):
            out[at], out[at + 1] = table[slot], table[slot] >> 8
            for byte in range(2, size):
                out[at + byte] = table[slot] >> 8 * byte
            at += size
