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
    count = _join_bits(octets(lists), offsets, index, width, octets(packed))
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


def delta_packed(numbers: NDArray[np.int64]) -> bytes:
    """DELTA_BINARY_PACKED, with one miniblock a block."""
    blocks = np.empty((len(numbers) // DELTA_BLOCK + 2) * (DELTA_BLOCK * 8 + 11), np.uint8)
    first = i64(int(numbers[0]) if len(numbers) else 0).data
    header = varint(DELTA_BLOCK) + varint(1) + varint(len(numbers)) + first
    size = _pack_deltas(numbers, np.empty(DELTA_BLOCK, np.int64), octets(blocks))
    return b"".join((header, blocks[:size].data))


@kernel
def _with_lengths(bounds: Ids, text: Bytes, out: Bytes) -> None:
    at = 0
    for i in range(len(bounds) - 1):
        size = bounds[i + 1] - bounds[i]
        for byte in range(4):
            out[at + byte] = size >> 8 * byte
        for byte in range(size):
            out[np.uint32(at + 4 + byte)] = text[np.uint32(bounds[i] + byte)]
        at += 4 + size


@inlined
def _put(out: Octets, at: int, pending: int, bits: Any, width: int) -> tuple[int, int]:
    """Writes at bit `at`. `pending` holds the bits before it in the same byte."""
    pending |= bits << (at & 7)
    out[np.uint64(at >> 3)] = pending
    return at + width, pending >> ((at & 7) + width & 56)


@kernel
def _pack(table: Ids, index: Ids, width: int, out: Octets) -> int:
    at = pending = 0
    for position in index:
        value = table[np.uint32(position)]
        if value >= 0:
            at, pending = _put(out, at, pending, np.int64(value), width)
    return at // width


@kernel
def _join_bits(lists: Octets, offsets: Ids, index: Ids, width: int, out: Octets) -> int:
    at = pending = 0
    for row in index:
        start, end = offsets[np.uint32(row)] * width, offsets[np.uint32(row + 1)] * width
        while True:
            size = min(end - start, BITS_AT_ONCE)
            bits = np.int64(lists[np.uint64(start >> 3)]) >> (start & 7) & (1 << size) - 1
            at, pending = _put(out, at, pending, bits, size)
            start += size
            if start == end:
                break
    return at // width


@kernel
def _pack_deltas(numbers: Numbers, deltas: Numbers, out: Octets) -> int:
    at = 0
    for start in range(1, len(numbers), DELTA_BLOCK):
        size = min(DELTA_BLOCK, len(numbers) - start)
        block = numbers[start - 1 : start + size]
        least = most = block[1] - block[0]
        for i in range(size):
            deltas[i] = block[i + 1] - block[i]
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
        at += 2
        bit, pending = 8 * at, 0
        for i in range(DELTA_BLOCK if width else 0):
            delta, left = deltas[i] - least, width
            if width > BITS_AT_ONCE:
                bit, pending = _put(out, bit, pending, delta & 0xFFFF, 16)
                delta, left = delta >> 16, width - 16
            bit, pending = _put(out, bit, pending, delta, left)
        at = bit >> 3
    return at
