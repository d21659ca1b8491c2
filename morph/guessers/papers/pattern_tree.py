"""Jędrzejowicz & Strychowski's decision trees: from a word's ending to the patterns that fit."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from morph.arrays.ragged import Table, viewed
from morph.arrays.suffix_tree import SuffixTree
from morph.arrays.trie import Node, child

ROOT_LETTERS = 2  # how far the extended tree reaches into the root
CACHED_PATHS = 50_000


class InflectionPattern(NamedTuple):
    cut: int  # the base form is the root without this many letters, and then `ending`
    ending: str
    words: int
    supplements: Sequence[tuple[str, str, Sequence[int]]]  # prefix, suffix, tag ids


class Leaf(NamedTuple):
    """One supplement of one pattern."""

    pattern: int
    start: int  # the base form is word[start:len(word) - back] + ending
    back: int
    ending: str
    tags: Sequence[int]

    def base_form(self, word: str) -> str:
        return word[self.start : max(0, len(word) - self.back)] + self.ending or word


class Candidates(NamedTuple):
    leaves: Sequence[Leaf]  # the longest match first; among equals, that of most words
    patterns: Table  # of the leaves
    share: float  # of the first leaf among the words of them all
    rules: Sequence[Leaf]  # one for each way to make the base form
    rule_ids: Table  # of the leaves


class PatternTree:
    """The simple tree of supplements, or with `roots` the extended one.

    The extended tree hangs the last letters of a pattern's roots under each of its leaves. They
    are the same under all of them, so they are stored once, as a suffix tree of patterns.
    """

    def __init__(self, patterns: Sequence[InflectionPattern], roots: SuffixTree | None) -> None:
        self._words = {index: pattern.words for index, pattern in enumerate(patterns)}
        self._roots = roots and viewed(roots)
        self._items = roots and roots.items
        self._reach = ROOT_LETTERS if roots else 0
        self._leaves: dict[tuple[str, str], dict[int, Leaf]] = {}
        for index, (cut, ending, _, supplements) in enumerate(patterns):
            for prefix, suffix, tags in supplements:
                leaf = Leaf(index, len(prefix), len(suffix) + cut, ending, tags)
                self._leaves.setdefault((prefix, suffix), {})[index] = leaf
        self._prefixes = tuple(sorted({prefix for prefix, _ in self._leaves} - {""}))
        self._nodes = {suffix[at:] for _, suffix in self._leaves for at in range(len(suffix))}
        self._at_path = functools.lru_cache(CACHED_PATHS)(self._collect)
        self._with_root = functools.lru_cache(CACHED_PATHS)(self._patterns_of_root)

    def candidates(self, word: str) -> Candidates:
        depth = 0
        while depth < len(word) and word[-depth - 1 :] in self._nodes:
            depth += 1
        path = word[max(0, len(word) - depth - self._reach) :]
        prefixes = ("",)
        if word.startswith(self._prefixes):
            prefixes = ("", *filter(word.startswith, self._prefixes))  # type: ignore[assignment]
        # Words agree in their candidates if they agree in this much; length matters to short ones.
        return self._at_path(prefixes, path, min(len(word), len(prefixes[-1]) + len(path) + 1))

    def _patterns_of_root(self, ending: str) -> tuple[int, dict[int, int]]:
        """How many of the root's last letters are known, and each pattern's words with them."""
        if self._roots is None or self._items is None:
            return 0, self._words
        nodes, node, depth = self._roots.nodes, 0, 0
        while depth < len(ending) and (below := child(nodes, node, ord(ending[-1 - depth]))):
            node, depth = below, depth + 1
        items = self._items[nodes[node, Node.first_item] : nodes[node + 1, Node.first_item]]
        return depth, dict(items.tolist())

    def _collect(self, prefixes: tuple[str, ...], path: str, length: int) -> Candidates:
        found = []
        for prefix in prefixes:
            for size in range(min(len(path) + 1, length - len(prefix))):
                end = len(path) - size
                if leaves := self._leaves.get((prefix, path[end:])):
                    reach = min(self._reach, length - len(prefix) - size)
                    depth, words = self._with_root(path[max(0, end - reach) : end])
                    matched = len(prefix) + size + depth
                    found += [
                        (-matched, -words[i], leaves[i]) for i in leaves.keys() & words.keys()
                    ]
        found.sort()
        leaves_found = [leaf for _, _, leaf in found]
        share = found[0][1] / sum(words for _, words, _ in found) if found else 0
        patterns = np.array([leaf.pattern for leaf in leaves_found], np.int16)
        rules = {leaf[1:4]: leaf for leaf in leaves_found}
        ids = {rule: index for index, rule in enumerate(rules)}
        rule_ids = np.array([ids[leaf[1:4]] for leaf in leaves_found], np.int16)
        return Candidates(leaves_found, patterns, share, list(rules.values()), rule_ids)
