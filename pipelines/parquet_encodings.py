"""Parquet's encodings of values, and the loops over ids that feed them."""

import numba
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from morph.pipelines.thrift import i64, varint

Ids = NDArray[np.int32]

DELTA_BLOCK = 128

# Arrow's buffers are read-only; without these signatures each loop would be compiled twice.
_IDS = numba.types.Array(numba.int32, 1, "C", readonly=True)
_NUMBERS = numba.types.Array(numba.int64, 1, "C", readonly=True)
_BYTES = numba.types.Array(numba.uint8, 1, "C", readonly=True)


def plain(values: pa.Array) -> bytes:
    if values.type != pa.string():
        return values.to_numpy().tobytes()
    _, offsets, text = values.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(values) + 1, 4 * values.offset)
    return _with_lengths(bounds, np.frombuffer(text, np.uint8)).tobytes()


def bit_packed(table: Ids, index: Ids, width: int) -> bytes:
    """`table[index]`, less its negative entries, in the hybrid of bit-packing and run lengths."""
    words = np.empty((len(index) + 8) * width // 32 + 2, np.uint32)
    groups = (_pack(table, index, width, words) + 7) // 8
    return b"".join((varint(groups << 1 | 1), words.view(np.uint8)[: groups * width].data))


def repeated(value: int, count: int, width: int) -> bytes:
    """One value many times, in the same hybrid."""
    return varint(count << 1) + value.to_bytes((width + 7) // 8, "little")


def delta_packed(numbers: NDArray[np.int64]) -> bytes:
    """DELTA_BINARY_PACKED, with one miniblock a block."""
    blocks = np.empty((len(numbers) // DELTA_BLOCK + 2) * (DELTA_BLOCK * 8 + 11), np.uint8)
    unaligned = np.ndarray(len(blocks) - 7, np.int64, blocks, strides=(1,))
    first = i64(int(numbers[0]) if len(numbers) else 0).data
    header = varint(DELTA_BLOCK) + varint(1) + varint(len(numbers)) + first
    return b"".join((header, blocks[: _pack_deltas(numbers, unaligned)].data))


@numba.njit((_IDS, _BYTES), cache=True, nogil=True)
def _with_lengths(bounds: Ids, text: NDArray[np.uint8]) -> NDArray[np.uint8]:
    out = np.empty(bounds[-1] - bounds[0] + 4 * (len(bounds) - 1), np.uint8)
    at = 0
    for i in range(len(bounds) - 1):
        size = bounds[i + 1] - bounds[i]
        for byte in range(4):
            out[at + byte] = size >> 8 * byte
        for byte in range(size):
            out[np.uint32(at + 4 + byte)] = text[np.uint32(bounds[i] + byte)]
        at += 4 + size
    return out


@numba.njit((_IDS, _IDS, numba.int64, numba.uint32[::1]), cache=True, nogil=True)
def _pack(table: Ids, index: Ids, width: int, words: NDArray[np.uint32]) -> int:
    count, filled, at = 0, 0, 0
    pending = 0
    for position in index:
        value = table[np.uint32(position)]
        if value >= 0:
            pending |= np.int64(value) << filled
            words[np.uint32(at)] = pending
            filled += width
            at += filled >> 5
            pending >>= filled & 32
            filled &= 31
            count += 1
    words[at] = pending
    words[at + 1 : at + 10] = 0  # the last group of eight is padded
    return count


@numba.njit((_NUMBERS, numba.int64[:]), cache=True, nogil=True)
def _pack_deltas(numbers: NDArray[np.int64], out: NDArray[np.int64]) -> int:
    """`out[i]` is the eight bytes from byte i on."""
    at = 0
    deltas = np.empty(DELTA_BLOCK, np.int64)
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
        pending, filled = 0, 0
        for i in range(DELTA_BLOCK if width else 0):
            delta, left = deltas[i] - least, width
            if width > 48:  # too wide to shift whole
                out[at] = pending = pending | (delta & 0xFFFF) << filled
                at, pending, delta, left = at + 2, pending >> 16, delta >> 16, width - 16
            out[np.uint32(at)] = pending = pending | delta << filled
            filled += left
            at += filled >> 3
            pending >>= filled & 56
            filled &= 7
    return at


@numba.njit((_IDS, _IDS), cache=True, nogil=True)
def spans(offsets: Ids, index: Ids) -> tuple[Ids, Ids]:
    """The ranges `offsets[i]:offsets[i + 1]` for each i in `index`, joined, and their offsets."""
    ends = np.empty(len(index) + 1, np.int32)
    ends[0] = total = 0
    for i, row in enumerate(index):
        total += offsets[row + 1] - offsets[row]
        ends[i + 1] = total
    joined = np.empty(total + 8, np.int32)
    for i, row in enumerate(index):
        first, at = offsets[row], ends[i]
        # Eight are written whatever the length: a loop of unforeseeable length costs more.
        for step in range(8):
            joined[np.uint32(at + step)] = first + step
        for step in range(8, ends[i + 1] - at):
            joined[np.uint32(at + step)] = first + step
    return joined[:total], ends


@numba.njit((_IDS, numba.int64), cache=True, nogil=True)
def distinct(index: Ids, count: int) -> tuple[Ids, Ids]:
    """The ids (all below `count`) in order of first use, and `index` as positions among them."""
    numbers = np.zeros(count, np.int32)  # from 1
    used, positions = np.empty(len(index) + 1, np.int32), np.empty(len(index), np.int32)
    size = 0
    for i, old in enumerate(index):
        number = numbers[np.uint32(old)]
        used[size] = old
        size += number == 0
        number = number if number else size
        numbers[np.uint32(old)] = number
        positions[i] = number - 1
    return used[:size], positions
