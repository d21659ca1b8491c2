"""Writes a page of repeated lists straight in Snappy's format.

A compressor spends most of a job's writing time on finding what is known here beforehand: that a
word's ids are those at its last occurrence. Snappy's elements are described in its
format_description.txt.
"""

import numpy as np
import pyarrow as pa

from morph._native.loader import kernel
from morph.arrays.buffers import Octets, octets, padded
from morph.arrays.ragged import Ids, columns
from morph.pipelines.parquet.thrift import varint

CODEC = pa.Codec("snappy")
LONGEST_COPY, LONGEST_SHORT_LITERAL, NEAR = 64, 60, 1 << 16
NEAR_COPY, LONG_LITERAL = 2, 63 << 2  # a far copy's tag is one more than a near one's
List = columns("start size last_use")


def compress_lists(
    before: bytes, table: Ids, offsets: Ids, index: Ids, slots: int, width: int
) -> tuple[int, bytes]:
    """The size and compressed form of `before` and `bit_packed_lists`. Ids take whole bytes."""
    size, groups = width // 8, (slots + 7) // 8
    before += varint(groups << 1 | 1)
    padding = bytes((8 * groups - slots) * size)
    lists = padded(table.view(np.uint8).reshape(-1, 4)[:, :size].tobytes())
    rows = np.full((len(offsets) - 1, len(List)), -1, np.int32)
    rows[:, List.start], rows[:, List.size] = offsets[:-1] * size, np.diff(offsets) * size
    out = np.empty(slots * size + 5 * len(index) + 16, np.uint8)
    end = _write_elements(octets(lists), rows, index, octets(out))
    total = len(before) + groups * width
    return total, b"".join((varint(total), _elements(before), out[:end].data, _elements(padding)))


def compress(data: bytes) -> tuple[int, pa.Buffer]:
    return len(data), CODEC.compress(data)


def _elements(data: bytes) -> bytes:
    return CODEC.compress(data, asbytes=True)[len(varint(len(data))) :]


@kernel
def _write_elements(lists: Octets, rows: Ids, index: Ids, out: Octets) -> int:
    """A row has a list's start and size in bytes, and the position where it last stood."""
    at = position = 0
    for signed in index:
        row = np.uint32(signed)
        start, size, last = rows[row, List.start], rows[row, List.size], rows[row, List.last_use]
        rows[row, List.last_use] = position
        if last >= 0 and size <= LONGEST_COPY:
            is_far = position - last >= NEAR
            out[np.uint64(at)] = position - last << 8 | size - 1 << 2 | NEAR_COPY + is_far
            at += 3 + 2 * is_far
        else:
            is_long = size > LONGEST_SHORT_LITERAL
            out[at] = size - 1 << 8 | LONG_LITERAL if is_long else size - 1 << 2
            at += 1 + 4 * is_long
            for step in range(0, size, 8):
                out[at + step] = lists[start + step]
            at += size
        position += size
    return at
