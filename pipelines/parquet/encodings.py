"""Parquet's encodings of values, and the loops over ids that feed them."""

from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from morph._native.loader import inlined, kernel
from morph.arrays.buffers import Bytes, Octets, octets
from morph.arrays.ragged import Ids, offsets_of
from morph.pipelines.parquet.thrift import i64, varint

Numbers = NDArray[np.int64]

DELTA_BLOCK = 128
BITS_AT_ONCE = 56  # what 64 bits have room for, from any bit of a byte on


def plain(values: pa.Array) -> bytes:
    if values.type == pa.bool_():
        return np.packbits(values.to_numpy(zero_copy_only=False), bitorder="little").tobytes()
    if values.type != pa.string():
        return values.to_numpy().tobytes()
    _, offsets, text = values.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(values) + 1, 4 * values.offset)
    out = np.empty(bounds[-1] - bounds[0] + 4 * len(values), np.uint8)
    _with_lengths(bounds, np.frombuffer(text, np.uint8), out)
    return out.tobytes()


def bit_packed(table: Ids, index: Ids, width: int) -> bytes:
    """`table[index]`, less its negative entries, in the hybrid of bit-packing and run lengths."""
    packed = _room(len(index), width)
    return _packed_run(packed, _pack(table, index, width, octets(packed)), width)


def bit_packed_lists(table: Ids, offsets: Ids, index: Ids, slots: int, width: int) -> bytes:
    """The same for the lists `table[offsets[i]:offsets[i + 1]]`, each of which is packed once."""
    lists, packed = _room(len(table), width), _room(slots, width)
    if _pack(table, np.arange(len(table), dtype=np.int32), width, octets(lists)) < len(table):
        offsets = offsets_of(table >= 0).take(offsets)
    heads = np.empty(len(offsets) - 1, np.int64)
    count = _join_bits(octets(lists), offsets, index, width, heads, octets(packed))
    return _packed_run(packed, count, width)


def _room(count: int, width: int) -> Bytes:
    return np.empty((count // 8 + 1) * width + 16, np.uint8)


def _packed_run(packed: Bytes, count: int, width: int) -> bytes:
    groups = (count + 7) // 8
    packed[(count * width + 7) // 8 : groups * width] = 0
    return b"".join((varint(groups << 1 | 1), packed[: groups * width].data))


def repeated(value: int, count: int, width: int) -> bytes:
    """One value many times, in the same hybrid."""
    return varint(count << 1) + value.to_bytes((width + 7) // 8, "little")


def delta_packed(numbers: NDArray[np.signedinteger]) -> tuple[bytes, int]:
    """DELTA_BINARY_PACKED, with one miniblock a block; and the bits of its widest delta.

    It is of no use if those are over BITS_AT_ONCE.
    """
    blocks = np.empty((len(numbers) // DELTA_BLOCK + 2) * (DELTA_BLOCK * 8 + 11), np.uint8)
    first = i64(int(numbers[0]) if len(numbers) else 0).data
    header = varint(DELTA_BLOCK) + varint(1) + varint(len(numbers)) + first
    size, widest = _pack_deltas(numbers, np.empty(DELTA_BLOCK, np.int64), octets(blocks))
    return b"".join((header, blocks[:size].data)), widest


@kernel
def _with_lengths(bounds: Ids, text: Bytes, out: Bytes) -> None:
    at = 0
    for i in range(len(bounds) - 1):
        size = bounds[i + 1] - bounds[i]
        for byte in range(4):
            out[at + byte] = size >> 8 * byte
        for byte in range(size):
            out[at + 4 + byte] = text[bounds[i] + byte]
        at += 4 + size


@inlined
def _put(out: Octets, at: int, pending: int, bits: Any, width: int) -> tuple[int, int]:
    """Writes at bit `at`. `pending` holds the bits before it in the same byte."""
    pending |= bits << (at & 7)
    out[at >> 3] = pending
    return at + width, pending >> ((at & 7) + width & 56)


@kernel
def _pack(table: Ids, index: Ids, width: int, out: Octets) -> int:
    at = pending = 0
    for position in index:
        value = table[position]
        if value >= 0:
            at, pending = _put(out, at, pending, np.int64(value), width)
    return at // width


@kernel
def _join_bits(
    lists: Octets, offsets: Ids, index: Ids, width: int, heads: Numbers, out: Octets
) -> int:
    """`heads` gets the first bits of each list and their number, so that most take one read."""
    for row in range(len(heads)):
        size = min((offsets[row + 1] - offsets[row]) * width, BITS_AT_ONCE)
        heads[row] = _bits(lists, offsets[row] * width, size) << 6 | size
    at = pending = 0
    for row in index:
        size = heads[row] & 63
        at, pending = _put(out, at, pending, heads[row] >> 6, size)
        if size == BITS_AT_ONCE:
            end = offsets[row + 1] * width
            for start in range(offsets[row] * width + size, end, BITS_AT_ONCE):
                size = min(end - start, BITS_AT_ONCE)
                at, pending = _put(out, at, pending, _bits(lists, start, size), size)
    return at // width


@inlined
def _bits(data: Octets, start: int, size: int) -> Any:
    return np.int64(data[start >> 3]) >> (start & 7) & (1 << size) - 1


@kernel
def _pack_deltas(numbers: np.ndarray, deltas: Numbers, out: Octets) -> tuple[int, int]:
    at = widest = 0
    for start in range(1, len(numbers), DELTA_BLOCK):
        size = min(DELTA_BLOCK, len(numbers) - start)
        block = numbers[start - 1 : start + size]
        least = most = np.int64(block[1]) - block[0]
        for i in range(size):
            deltas[i] = np.int64(block[i + 1]) - block[i]
            least, most = min(least, deltas[i]), max(most, deltas[i])
        for i in range(size, DELTA_BLOCK):
            deltas[i] = least
        zigzag = least << 1 ^ least >> 63
        while zigzag > 0x7F:
            out[at] = zigzag & 0x7F | 0x80
            zigzag >>= 7
            at += 1
        width = 0
        while most - least >> width:
            width += 1
        out[at] = zigzag | width << 8
        at, widest = at + 2, max(widest, width)
        bit, pending = 8 * at, 0
        if 0 < width <= BITS_AT_ONCE // 4:
            for i in range(0, DELTA_BLOCK, 4):
                four = 0
                for step in range(4):
                    four |= deltas[i + step] - least << step * width
                bit, pending = _put(out, bit, pending, four, 4 * width)
        elif 0 < width <= BITS_AT_ONCE:
            for i in range(DELTA_BLOCK):
                bit, pending = _put(out, bit, pending, deltas[i] - least, width)
        at = bit >> 3
    return at, widest
