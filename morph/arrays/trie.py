"""Tries as one integer table. Nodes lie level by level, so a node's children are adjacent."""

from collections.abc import Sequence

import numpy as np

from morph._native.intrinsics import count_bits
from morph._native.loader import inlined, kernel
from morph.arrays.ragged import Table, code_points, columns, columns_of, offsets_of, owners_of

# A node's children and items end where the next node's begin; the last row only closes the table.
Node = columns("label first_child first_item")
LETTER_BITS = 21
# In memory a trie may have a last column, of branches: a bit for each child from a to z, and above
# them the number of children before those. Other letters are searched for among the few others.
FIRST_MAPPED, MAPPED, MOST_BEFORE, CROWDED = ord("a"), 26, 63, -1


class TrieBuilder:
    def __init__(self, keys: Sequence[str]) -> None:
        self.lengths = np.fromiter(map(len, keys), np.int64, len(keys))
        self.nodes = np.zeros(len(keys), np.int64)  # where each key has got to
        self.depth = 0
        self.size = 1
        self._letters = code_points("".join(keys))
        self._starts = offsets_of(self.lengths)
        self._edges = [np.zeros(1, np.int64)]

    def next_edges(self, keys: Table) -> Table:
        return self.nodes[keys] << LETTER_BITS | self._letters[self._starts[keys] + self.depth]

    def grow(self, keys: Table) -> None:
        """Adds a level, moving the given keys on by one letter."""
        edges, which = np.unique(self.next_edges(keys), return_inverse=True)
        self.nodes[keys] = self.size + which
        self._edges.append(edges)
        self.size += len(edges)
        self.depth += 1

    def grow_all(self) -> TrieBuilder:
        keys = np.flatnonzero(self.lengths)
        while len(keys):
            self.grow(keys)
            keys = keys[self.lengths[keys] > self.depth]
        return self

    def table(self, item_nodes: Table) -> Table:
        """The trie, for items that the caller stores in the order of their nodes."""
        edges = np.concatenate(self._edges)
        children = np.bincount(edges[1:] >> LETTER_BITS, minlength=self.size)
        return columns_of(
            np.append(edges & (1 << LETTER_BITS) - 1, 0),
            offsets_of(children) + 1,
            offsets_of(np.bincount(item_nodes, minlength=self.size)),
        )


def parents_of(trie: Table) -> Table:
    """Each row's parent; the root and the closing row get the root."""
    parents = owners_of(np.diff(trie[:, Node.first_child]), np.int32)
    return np.pad(parents, 1)


def item_nodes_of(trie: Table) -> Table:
    return owners_of(np.diff(trie[:, Node.first_item]), np.int32)


@inlined
def lower_bound(table: Table, low: int, high: int, key: int) -> int:
    """The first row in a sorted range whose first column is at least `key`."""
    while low < high:
        middle = (low + high) >> 1
        if table[middle, 0] < key:
            low = middle + 1
        else:
            high = middle
    return low


@inlined
def child(trie: Table, node: int, letter: int) -> int:
    """The node under `node` for this letter, or 0."""
    return _child_from(trie, node, trie[node, Node.first_child], letter)


@inlined
def _child_from(trie: Table, node: int, first: int, letter: int) -> int:
    end = trie[node + 1, Node.first_child]
    found = lower_bound(trie, first, end, letter)
    return found if found < end and trie[found, Node.label] == letter else 0


@inlined
def branch(trie: Table, node: int, letter: int) -> int:
    """The same as `child` in a trie `with_branches`, where most letters need no search."""
    first, bits = trie[node, Node.first_child], trie[node, trie.shape[1] - 1]
    place = min(letter - FIRST_MAPPED, MAPPED)
    if place >= 0 and bits != CROWDED:
        first += (bits >> MAPPED & MOST_BEFORE) + count_bits(bits & (1 << place) - 1)
        if place < MAPPED:
            return first if bits >> place & 1 else 0
    return _child_from(trie, node, first, letter)


def with_branches(trie: Table) -> Table:
    wider = np.empty((len(trie), trie.shape[1] + 1), np.int32)
    _add_branches(trie, wider)
    return wider


@kernel
def _add_branches(trie: Table, wider: Table) -> None:
    for node in range(len(trie)):
        bits = before = 0
        for column in range(trie.shape[1]):
            wider[node, column] = trie[node, column]
        end = trie[min(node + 1, len(trie) - 1), Node.first_child]
        for row in range(trie[node, Node.first_child], end):
            place = trie[row, Node.label] - FIRST_MAPPED
            before += place < 0
            bits |= 1 << place if 0 <= place < MAPPED else 0
        wider[node, trie.shape[1]] = bits | before << MAPPED if before < MOST_BEFORE else CROWDED
