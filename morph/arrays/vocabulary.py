"""Dense ids for distinct strings, so that each word is looked at once."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np
import pyarrow as pa

from morph._native.intrinsics import prefetch
from morph._native.loader import inlined, kernel
from morph.arrays.buffers import (
    PADDING,
    Bytes,
    Ints,
    Octets,
    buffers_of,
    gather,
    octets,
    padded,
    string_array,
    take,
    to_utf8,
)
from morph.arrays.ragged import columns, offsets_of

FIRST_SLOTS = 1 << 12
FEW_TEXTS = 100
BYTES_AN_ENTRY = 32  # a vocabulary of long words is full sooner
MASKS = np.array([(1 << 8 * length) - 1 for length in range(9)], np.uint64)
MIXER = np.uint64(0x9E3779B97F4A7C15)
HALF = np.uint64(32)
Slot = columns("head entry")  # its first eight bytes; its length and its id + 1


@inlined
def _hash(source: Octets, start: int, length: int) -> int:
    # The first two steps always run, as a branch on the length would often be mispredicted.
    value = (source[start] & MASKS[min(length, 8)]) * MIXER
    value ^= value >> HALF
    value ^= source[start + max(length - 8, 0)] & MASKS[min(length, 8)]
    for step in range(8, length - 8, 8):
        value *= MIXER
        value ^= (value >> HALF) ^ source[start + step]
    return int((value * MIXER) >> HALF)


@inlined
def _same_rest(first: Octets, at: int, second: Octets, start: int, length: int) -> bool:
    for step in range(8, length, 8):
        if (first[at + step] ^ second[start + step]) & MASKS[min(length - step, 8)]:
            return False
    return True


@kernel
def _intern(
    source: Octets,
    starts: Ints,
    ends: Ints,
    ids: Ints,
    slots: Octets,
    arena: Octets,
    offsets: Ints,
    size: int,
) -> tuple[int, int]:
    """Returns the spans done before the table filled, and its new size.

    A slot is a string's first eight bytes, then its length and id. So most words are recognised
    without a look into the arena.
    """
    last_slot = len(slots) - 1
    for index in range(len(starts)):
        if index % 64 == 0:
            for ahead in range(index, min(index + 64, len(starts))):
                ids[ahead] = _hash(source, starts[ahead], ends[ahead] - starts[ahead]) & last_slot
                prefetch(slots.ctypes.data + 16 * np.uint64(ids[ahead]))
        start, length = starts[index], ends[index] - starts[index]
        head = source[start] & MASKS[min(length, 8)]
        slot = np.int64(ids[index])
        while slots[slot, Slot.entry]:
            entry = np.int64(slots[slot, Slot.entry])
            found = (entry & 0xFFFFFFFF) - 1
            same_head = slots[slot, Slot.head] == head and entry >> 32 == length
            if same_head and (
                length <= 8 or _same_rest(arena, offsets[found], source, start, length)
            ):
                ids[index] = found
                break
            slot = (slot + 1) & last_slot
        else:
            if size == len(offsets) - 1 or offsets[size] + length >= len(arena):
                return index, size
            for step in range(0, length, 8):
                arena[offsets[size] + step] = source[start + step]
            offsets[size + 1] = offsets[size] + length
            ids[index] = size
            size += 1
            slots[slot, Slot.head] = head
            slots[slot, Slot.entry] = length << 32 | size
    return len(starts), size


class Vocabulary:
    """Strings numbered in order of arrival. Not for several threads at once."""

    _size: int
    _slots: Octets
    _offsets: Ints
    _arena: Bytes
    _newest: tuple[tuple[int, int], list[str]]

    def __init__(self, capacity: int = 600_000) -> None:
        self.capacity = capacity
        self.generation = 0  # ids hold until this changes
        self._allocate(FIRST_SLOTS, 0)

    def __len__(self) -> int:
        return self._size

    def is_full(self) -> bool:
        return max(self._size, int(self._offsets[self._size]) // BYTES_AN_ENTRY) > self.capacity

    def make_room(self) -> None:
        """Starts afresh if full. Call it only when no ids are in use."""
        if self.is_full():
            self.clear()

    def clear(self) -> None:
        self.generation += 1
        self._allocate(FIRST_SLOTS, 0)

    def intern(self, strings: pa.StringArray) -> Ints:
        data, bounds = buffers_of(strings)
        return self.intern_spans(data, bounds[:-1], bounds[1:])

    def intern_texts(self, texts: Iterable[str]) -> Ints:
        encoded = list(map(to_utf8, texts))
        bounds = offsets_of(list(map(len, encoded)))
        return self.intern_spans(padded(b"".join(encoded)), bounds[:-1], bounds[1:])

    def intern_spans(self, data: Bytes, starts: Ints, ends: Ints) -> Ints:
        """The ids of spans of padded data."""
        ids = np.empty(len(starts), np.int32)
        done = 0
        while done < len(starts):
            table = self._slots, octets(self._arena), self._offsets, self._size
            count, self._size = _intern(
                octets(data), starts[done:], ends[done:], ids[done:], *table
            )
            done += count
            if done < len(starts):
                self._grow(int(ends[done] - starts[done]))
        return ids

    def strings(self, start: int = 0) -> pa.StringArray:
        """The entries from `start` on."""
        offsets = self._offsets[start : self._size + 1]
        return string_array(self._arena[offsets[0] : offsets[-1]].copy(), offsets - offsets[0])

    def take(self, ids: Ints) -> pa.StringArray:
        return string_array(
            *gather(self._arena, take(self._offsets, ids), take(self._offsets[1:], ids))
        )

    def texts(self, ids: Ints) -> list[str]:
        if len(ids) >= FEW_TEXTS:
            return self.take(ids).to_pylist()
        arena, offsets = self._arena.data, self._offsets.data
        return [str(arena[offsets[id] : offsets[id + 1]], "utf-8") for id in ids.tolist()]

    def texts_from(self, start: int) -> list[str]:
        """The entries from `start` on. Several steps ask for the new ones, and share one list."""
        if self._newest[0] != (start, self._size):
            arena, offsets = self.buffers_from(start)
            if len(offsets) > FEW_TEXTS:
                texts = string_array(arena, offsets).to_pylist()
            else:
                texts = [str(arena.data[a:b], "utf-8") for a, b in pairwise(offsets.tolist())]
            self._newest = (start, self._size), texts
        return self._newest[1]

    def buffers_from(self, start: int) -> tuple[Bytes, Ints]:
        """The same for kernels: padded text, and offsets into it."""
        return self._arena, self._offsets[start : self._size + 1]

    def _allocate(self, slots: int, arena_bytes: int) -> None:
        self._size, self._newest = 0, ((0, 0), [])
        self._slots = np.zeros((slots, 2), np.uint64)
        self._offsets = np.zeros(slots // 2 + 1, np.int32)
        self._arena = np.empty(max(arena_bytes, slots * 8) + PADDING, np.uint8)

    def _grow(self, wanted_bytes: int) -> None:
        arena, offsets = self._arena, self._offsets[: self._size + 1]
        arena_bytes = 2 * (int(offsets[-1]) + wanted_bytes) + 1
        if self._size < len(self._offsets) - 1:
            self._arena = np.concatenate((arena, np.empty(arena_bytes - offsets[-1], np.uint8)))
            return
        self._allocate(2 * len(self._slots), arena_bytes)
        self.intern_spans(arena, offsets[:-1], offsets[1:])
