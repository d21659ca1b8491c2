"""An Arrow column as Parquet's leaf columns, with their repetition and definition levels.

A dictionary array is taken apart once for each of its values, not once for each of its rows.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from morph.arrays.buffers import lookup, take
from morph.arrays.ragged import Ids, add_lengths, distinct, rows_of
from morph.arrays.vocabulary import Vocabulary


class Lists(NamedTuple):
    """Where a leaf's slots lie in the lists above it. An empty list takes one slot."""

    offsets: Ids  # row i owns the slots offsets[i]:offsets[i + 1]
    repetitions: Ids
    definitions: Ids

    def slots(self, rows: Ids) -> int:
        return add_lengths(self.offsets, rows, np.empty(len(rows) + 1, np.int32))


class Leaf(NamedTuple):
    values: pa.Array  # distinct, without nulls
    codes: Ids  # each slot's index into the values; -1 for a null or an empty list
    lists: Lists | None = None  # None for one slot a row; a struct's fields share theirs


def shred(column: pa.Array) -> tuple[list[Leaf], Ids]:
    """The leaves of a column's values, and the index of each row's value."""
    if not pa.types.is_dictionary(column.type):
        return _leaves(column), np.arange(len(column), dtype=np.int32)
    values = column.dictionary
    is_leaf = column.type.ordered
    leaves = [Leaf(values, np.arange(len(values), dtype=np.int32))] if is_leaf else _leaves(values)
    return leaves, _ids(column.indices)


def _leaves(array: pa.Array) -> list[Leaf]:
    if pa.types.is_dictionary(array.type):
        # Values are ordered by first use, so that a worker's other words leave no trace.
        used, index = distinct(_ids(array.indices), len(array.dictionary))
        leaves, _ = shred(lookup(array.dictionary.take(used), index, array.type.ordered))
        return [_take(leaf, index) for leaf in leaves]
    if pa.types.is_struct(array.type):
        return [leaf for field in array.flatten() for leaf in _leaves(field)]
    if pa.types.is_list(array.type):
        offsets = _ids(array.offsets)
        return _enlist(_leaves(array.flatten()), offsets - offsets[0])
    values, codes = _encoded(array.drop_null())
    if array.null_count:
        present, codes = codes, np.full(len(array), -1, np.int32)
        codes[array.is_valid().to_numpy(zero_copy_only=False)] = present
    return [Leaf(values, codes)]


def _encoded(array: pa.Array) -> tuple[pa.Array, Ids]:
    if array.type == pa.string():  # at twice the speed of Arrow's
        vocabulary = Vocabulary()
        codes = vocabulary.intern(array)
        return vocabulary.strings(), codes
    encoded = array.dictionary_encode()
    return encoded.dictionary, _ids(encoded.indices)


def _take(leaf: Leaf, index: Ids) -> Leaf:
    if leaf.lists is None:
        return Leaf(leaf.values, take(leaf.codes, index))
    slots, offsets = rows_of(leaf.lists.offsets, index)
    lists = Lists(offsets, take(leaf.lists.repetitions, slots), take(leaf.lists.definitions, slots))
    return Leaf(leaf.values, take(leaf.codes, slots), lists)


def _enlist(leaves: list[Leaf], offsets: Ids) -> list[Leaf]:
    """The same leaves one level deeper: their rows are now the elements of lists."""
    empty = offsets[1:] == offsets[:-1]
    empty_before = np.concatenate(([0], np.cumsum(empty)), dtype=np.int32)
    outer: dict[int, tuple[Lists, Ids]] = {}
    enlisted = []
    for values, codes, inner in leaves:
        if id(inner) not in outer:
            starts = take(inner.offsets, offsets) if inner else offsets
            gaps = starts[:-1][empty]
            ones = np.ones(len(codes), np.int32)
            repetitions = _insert(inner.repetitions + 1 if inner else ones.copy(), gaps, 0)
            definitions = _insert(inner.definitions + 1 if inner else ones, gaps, 0)
            starts = starts + empty_before
            repetitions[starts[:-1]] = 0
            outer[id(inner)] = Lists(starts, repetitions, definitions), gaps
        lists, gaps = outer[id(inner)]
        enlisted.append(Leaf(values, _insert(codes, gaps, -1), lists))
    return enlisted


def _insert(array: Ids, gaps: Ids, value: int) -> Ids:
    return np.insert(array, gaps, value) if len(gaps) else array


def _ids(array: pa.Array) -> Ids:
    return array.to_numpy().astype(np.int32, copy=False)
