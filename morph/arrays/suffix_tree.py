"""A suffix tree: for each word ending, the commonest labels of the words that end so."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from morph.arrays.ragged import Table, columns, columns_of
from morph.arrays.trie import Node, TrieBuilder

SuffixNode = columns("words", after=Node)  # how many passed through
Item = columns("label words")


class SuffixTree(NamedTuple):
    nodes: Table  # a trie whose items are labels, commonest first
    items: Table


def build_suffix_tree(
    keys: Sequence[str],
    owners: Table,
    labels: Table,
    shallowest: Table,
    width: int,
    least_words: int = 1,
) -> SuffixTree:
    """`keys` are the words reversed; word `owners[i]` has label `labels[i]`.

    A label is listed from depth `shallowest[label]`, where its whole suffix has been seen. A node
    keeps `width` labels. It is extended while its words disagree, to nodes of `least_words`.
    """
    trie = TrieBuilder(keys)
    span = len(shallowest)
    alive = np.flatnonzero(trie.lengths)
    items = [np.zeros((0, 3), np.int32)]
    needed = np.zeros(len(keys), np.int64)
    np.maximum.at(needed, owners, shallowest[labels])
    sizes = [np.array([len(keys)])]
    while len(alive):
        first = trie.size
        trie.grow(alive)
        sizes.append(np.bincount(trie.nodes[alive] - first))
        here = trie.nodes[owners] >= first
        owners, labels = owners[here], labels[here]
        pairs, counts = np.unique(trie.nodes[owners] * span + labels, return_counts=True)
        nodes, seen = np.divmod(pairs, span)
        listed = shallowest[seen] <= trie.depth
        undecided = np.zeros(trie.size - first, bool)
        undecided[nodes[~listed | (counts < sizes[-1][nodes - first])] - first] = True
        level = columns_of(nodes, seen, counts)[listed]
        level = level[np.lexsort((-level[:, 2], level[:, 0]))]
        ranks = np.arange(len(level)) - np.searchsorted(level[:, 0], level[:, 0])
        items.append(level[ranks < width])
        alive = alive[undecided[trie.nodes[alive] - first] & (trie.lengths[alive] > trie.depth)]
        if least_words > 1 and len(alive):
            _, which, shared = np.unique(
                trie.next_edges(alive), return_inverse=True, return_counts=True
            )
            alive = alive[(shared[which] >= least_words) | (needed[alive] > trie.depth)]
    found = np.concatenate(items)
    nodes = columns_of(trie.table(found[:, 0]), np.append(np.concatenate(sizes), 0))
    return SuffixTree(nodes, np.ascontiguousarray(found[:, 1:]))
