"""Integer tables, and lists of lists kept as offsets and values."""

from collections import namedtuple
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morph._native.intrinsics import prefetch
from morph._native.loader import inlined, kernel

Table = NDArray[Any]
Ids = NDArray[np.int32]

CACHE_LINE = 64  # bytes


def columns(names: str, after: Any = None) -> Any:
    """Names for a table's columns, as in `words[row, Word.start]`. They cost a kernel nothing."""
    fields = [*(after._fields if after else ()), *names.split()]
    return namedtuple("Columns", fields)(*range(len(fields)))


@inlined
def fetch_row(table: Table, row: int, start: int, size: int) -> None:
    """Starts to bring `size` bytes into the processor's cache, from `start` bytes into the row."""
    for offset in range(start, start + size, CACHE_LINE):
        prefetch(table.ctypes.data + row * table.strides[0] + offset)


def code_points(text: str) -> Table:
    return np.frombuffer(bytearray(text.encode("utf-32-le")), np.int32)


def text_of(letters: Table) -> str:
    return letters.tobytes().decode("utf-32-le")


def viewed(value: Any) -> Any:
    """Tables as memoryviews, so that a kernel's helpers get plain numbers when Python runs them."""
    if isinstance(value, tuple):
        return getattr(type(value), "_make", tuple)(map(viewed, value))
    return value.data if isinstance(value, np.ndarray) else value


def offsets_of(lengths: Sequence[int] | Table) -> Table:
    if isinstance(lengths, list):  # NumPy would take longer to convert it
        return np.fromiter(accumulate(lengths, initial=0), np.int32, len(lengths) + 1)
    offsets = np.zeros(len(lengths) + 1, np.int32)
    np.add.accumulate(lengths, 0, np.int32, offsets[1:])
    return offsets


def owners_of(sizes: Sequence[int] | Table, dtype: type = np.int64) -> Table:
    """For each row, the item that owns it, where item i owns `sizes[i]` rows."""
    return np.repeat(np.arange(len(sizes), dtype=dtype), sizes)


def spans(starts: Table, sizes: Table) -> Table:
    """The ranges `start:start + size`, one after another."""
    ends = np.add.accumulate(sizes, dtype=np.int64)
    return (starts - ends + sizes).repeat(sizes) + np.arange(ends[-1] if len(ends) else 0)


def table_of(rows: Sequence[Sequence[int]], width: int) -> Table:
    return np.array(rows, np.int32).reshape(len(rows), width)


def columns_of(*columns: Any) -> Table:
    return np.ascontiguousarray(np.column_stack(columns), np.int32)


def rows_of(offsets: Ids, index: Ids) -> tuple[Ids, Ids]:
    """The ranges `offsets[i]:offsets[i + 1]` for each i in `index`, joined, and their offsets."""
    ends = np.empty(len(index) + 1, np.int32)
    joined = np.empty(add_lengths(offsets, index, ends) + 8, np.int32)
    _join_ranges(offsets, index, ends, joined)
    return joined[:-8], ends


@kernel
def add_lengths(offsets: Ids, index: Ids, ends: Ids) -> int:
    ends[0] = total = 0
    for i, row in enumerate(index):
        total += offsets[row + 1] - offsets[row]
        ends[i + 1] = total
    return total


@kernel
def _join_ranges(offsets: Ids, index: Ids, ends: Ids, joined: Ids) -> None:
    for i, row in enumerate(index):
        first, at = offsets[row], ends[i]
        # Eight are written whatever the length: a loop of unforeseeable length costs more.
        for step in range(8):
            joined[at + step] = first + step
        for step in range(8, ends[i + 1] - at):
            joined[at + step] = first + step


def distinct(index: Ids, count: int) -> tuple[Ids, Ids]:
    """The ids (all below `count`) in order of first use, and `index` as positions among them."""
    used, positions = np.empty(len(index) + 1, np.int32), np.empty(len(index), np.int32)
    return used[: _renumber(index, np.zeros(count, np.int32), used, positions)], positions


@kernel
def _renumber(index: Ids, numbers: Ids, used: Ids, positions: Ids) -> int:
    size = 0
    for i, old in enumerate(index):
        number = numbers[old]  # from 1
        used[size] = old
        size += number == 0
        number = number if number else size
        numbers[old] = number
        positions[i] = number - 1
    return size
