"""Turns training words into the guesser's classes, and classes and lemmas into its tables."""

import copy
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from morph.arrays.ragged import Table, code_points, columns_of, offsets_of, table_of
from morph.arrays.suffix_tree import build_suffix_tree
from morph.arrays.trie import Node, TrieBuilder, item_nodes_of, parents_of
from morph.guessers.candidates import (
    ALL_WORDS,
    AS_IT_IS,
    BORROWS,
    KEEPS_CASE,
    LOWERS,
    NAMES,
    TREE_DEPTH,
    UNCHANGED,
    WORD_START,
    Guide,
    group_of,
)
from morph.guessers.evidence import CHECK_SHIFT, IS_WHOLE, LEMMA_DEPTH, check_of
from morph.lexicon.compiler import Compiled, StringPool, distinct_patterns
from morph.lexicon.letters import PLAIN, mix
from morph.lexicon.patterns import SHORTEST_STEM, Lexeme, prefix_of, shared_length
from morph.lexicon.tables import TagRow, prefixes_in
from morph.lexicon.tagset import components_of
from morph.training.guesser.accents import accent_rule
from morph.training.guesser.starts import StemChanges, best_change

# Each form's lemmas, with the tags that it has under them.
WordSets = Mapping[str, Sequence[tuple[str, Sequence[str]]]]

MAX_CLASSES = 12_000
TREE_WIDTH = 24
SLOTS_AN_ENDING = 6
WORDS_FOR_PRUNING = 120_000  # with this many, an ending needs one more word to be stored
NO_CHANGES = StemChanges()
_KEY_LETTERS = PLAIN | dict.fromkeys(range(ord("1"), ord("9") + 1), ord("0"))


class WordClass(NamedTuple):
    """How to get from a form to a lemma, and the tags of one word class that go with it."""

    prefix: str
    strip: int
    append: str
    case_rule: int
    lead: str  # what the lemma has in place of the prefix
    accent: int
    tags: tuple[int, ...]


def rule_of(
    form: str, lemma: str, prefixes: tuple[str, ...], changes: StemChanges = NO_CHANGES
) -> tuple[str, int, str, int, str, int] | None:
    """None if the rule would eat the stem or touch a digit."""
    small, target = form.lower().translate(PLAIN), lemma.lower().translate(PLAIN)
    prefix, lead = best_change(small, target, changes) if changes.starts else ("", "")
    prefix = prefix or prefix_of(small, target, prefixes)
    rest = lead + small[len(prefix) :]
    kept = len(target) if rest.startswith(target) else shared_length(rest, target)
    accent = AS_IT_IS
    if changes.accents:
        blind = shared_length(rest.translate(changes.accents), target.translate(changes.accents))
        rule = accent_rule(rest[len(lead) : blind], target[len(lead) : blind], changes.accents)
        # An accent on the last letter kept is as well put by the ending.
        if blind > kept + 1 and rule is not None:
            kept, accent = blind, rule
    changed = rest[kept:] + target[kept:]
    if kept < min(SHORTEST_STEM, len(rest)) or len(rest) - kept > TREE_DEPTH:
        return None
    if not changed.isalpha() and any(map(str.isdigit, changed)):
        return None
    is_name = form != form.lower() and lemma != lemma.lower()
    return prefix, len(rest) - kept, target[kept:], KEEPS_CASE if is_name else LOWERS, lead, accent


class ClassedWords:
    """Training words, each with its classes. Class 0 stands for none.

    Analogies work tag by tag, so with them a class has one tag, not a word class's whole bundle.
    """

    def __init__(
        self,
        words: WordSets,
        compiled: Compiled,
        by_analogy: bool = False,
        changes: StemChanges = NO_CHANGES,
    ) -> None:
        self.by_analogy, self._changes = by_analogy, changes
        self.has_lemmas = any(lemma != form for form, each in words.items() for lemma, _ in each)
        lexicon, self._tagset = compiled.lexicon, compiled.tagset
        self._categories = lexicon.tags[:, TagRow.category].tolist()
        self._prefixes = tuple(prefixes_in(lexicon)[1:])
        self._bundles: dict[Sequence[str], list[tuple[int, ...]]] = {}
        self._starts = (*self._prefixes, *(cut for cut, _ in changes.starts))
        found = [self._classes_of(form, readings) for form, readings in words.items()]
        counts = Counter(label for labels in found for label in labels)
        self.classes = [WordClass("", 0, "", LOWERS, "", AS_IT_IS, ())]
        self.classes += [WordClass(*label) for label, _ in counts.most_common(MAX_CLASSES)]
        if by_analogy and self.has_lemmas:
            tags = sorted({tag for bundles in self._bundles.values() for (tag,) in bundles})
            for rule in (BORROWS, NAMES):
                self.classes += [WordClass("", 0, "", rule, "", AS_IT_IS, (tag,)) for tag in tags]
        self._hold(words, found)

    def part(self, words: WordSets) -> ClassedWords:
        """Some of the words or of their readings, in the same classes."""
        part = copy.copy(self)
        part._hold(words, [self._classes_of(form, readings) for form, readings in words.items()])
        return part

    def _hold(self, words: WordSets, found: Sequence[Sequence[tuple]]) -> None:
        self.words, self.forms = words, list(words)
        ids: dict[tuple, int] = {label: index for index, label in enumerate(self.classes)}
        pairs = [(word, ids[x]) for word, labels in enumerate(found) for x in labels if x in ids]
        self.owners, self.labels = table_of(pairs, 2).astype(np.int64).T
        self._keys = [self._key(form) for form in self.forms]

    def _classes_of(self, form: str, readings: Sequence[tuple[str, Sequence[str]]]) -> list[tuple]:
        found = []
        for lemma, tags in readings:
            if tags not in self._bundles:
                groups: dict[int, set[int]] = {}
                for tag in map(self._tagset.ids.__getitem__, tags):
                    groups.setdefault(tag if self.by_analogy else self._categories[tag], set()).add(
                        tag
                    )
                self._bundles[tags] = [tuple(sorted(group)) for group in groups.values()]
            rule: tuple | None = "", 0, "", UNCHANGED, "", AS_IT_IS
            if self.has_lemmas:
                rule = rule_of(form, lemma, self._prefixes, self._changes)
            if rule:
                found += [(*rule, bundle) for bundle in self._bundles[tags]]
        return list(dict.fromkeys(found))

    def _key(self, form: str) -> str:
        small = form.lower()
        prefix = 0
        if small.startswith(self._starts):
            prefix = max(n for n, each in enumerate(self._starts, 1) if small.startswith(each))
        ending = (small[::-1] + chr(WORD_START))[:TREE_DEPTH].translate(_KEY_LETTERS)
        return chr(group_of(prefix, small != form)) + ending

    def components(self) -> list[list[str]]:
        """What each class is made of, so that rare classes learn from their like."""
        described = []
        for index, (prefix, strip, append, case_rule, lead, accent, tags) in enumerate(
            self.classes
        ):
            names = [self._tagset.rows[tag][0] for tag in tags]
            pieces = sorted({piece for name in names for piece in components_of(name)})
            rules = [f"rule {prefix} {strip} {append}", f"case {case_rule}", f"append {append}"]
            if prefix and self._changes.starts:
                rules += [f"start {prefix} {lead}", f"rule  {strip} {append}"]
            rules += [f"accent {accent}", f"accent {accent} {strip} {append}"] if accent else []
            described.append([f"class {index}", *rules, f"tags {tags}", *names[:8], *pieces[:24]])
        return described

    def tag_classes(self) -> Table:
        """For each tag, the class that an analogy proposes it under, or 0."""
        classes = np.zeros(len(self._tagset), np.int32)
        for index, label in enumerate(self.classes):
            if label.case_rule in (BORROWS, UNCHANGED):
                classes[label.tags[0]] = index
        return classes

    def guide(self, used: Table, compiled: Compiled) -> Guide:
        """The tables that know only the `used` words, and the lexemes compiled."""
        words = np.flatnonzero(used)
        keys = [self._keys[word] for word in words.tolist()]
        # A word of a special group also counts among all words.
        special = np.array([key[0] != chr(ALL_WORDS) for key in keys], bool)
        keys += [chr(ALL_WORDS) + key[1:] for key in keys if key[0] != chr(ALL_WORDS)]
        pairs = used[self.owners]
        owners, labels = (np.cumsum(used) - 1)[self.owners[pairs]], self.labels[pairs]
        twice = special[owners]
        owners = np.append(owners, len(words) + (np.cumsum(special) - 1)[owners[twice]])
        shallowest = np.array([1 + label.strip for label in self.classes])
        least = 1 + int(np.sqrt(len(self.forms) / WORDS_FOR_PRUNING))
        labels = np.append(labels, labels[twice])
        tree = build_suffix_tree(keys, owners, labels, shallowest, TREE_WIDTH, least)
        strings = StringPool()
        rules = [
            (
                strings(prefix),
                strip,
                strings(append),
                keeps,
                self._categories[tags[0] if tags else 0],
            )
            for prefix, strip, append, keeps, _, _, tags in self.classes
        ]
        lemmas = (each.lemma if self.has_lemmas else "" for each in compiled.lexemes)
        kin_lemmas = np.fromiter(map(strings, lemmas) if self.by_analogy else (), np.int32)
        first_tags = offsets_of([len(label.tags) for label in self.classes])
        starts = table_of([(strings(cut), strings(lead)) for cut, lead in self._changes.starts], 2)
        inner = [(strings(each.lead), each.accent) for each in self.classes if any(self._changes)]
        return Guide(
            nodes=tree.nodes,
            items=tree.items,
            classes=columns_of(table_of([*rules, rules[0]], 5), first_tags),
            class_tags=np.array([tag for label in self.classes for tag in label.tags], np.int32),
            strings=strings.table(),
            lemma_endings=self._lemma_endings(compiled.lexemes),
            stem_ends=_stem_ends(compiled.lexicon.stems),
            kin_lemmas=kin_lemmas,
            starts=starts,
            accents=table_of(list(self._changes.accents.items()), 2),
            inner=table_of(inner, 2),
            **self._bare_stems(compiled.lexemes),
        )

    def _bare_stems(self, lexemes: Sequence[Lexeme]) -> dict[str, Table]:
        if not (self.by_analogy and self._changes.accents):
            return {}
        letters = PLAIN | dict(self._changes.accents)
        trie = TrieBuilder([lexeme.stem.translate(letters) for lexeme in lexemes]).grow_all()
        stems, order = (
            trie.table(trie.nodes),
            np.argsort(trie.nodes, kind="stable").astype(np.int32),
        )
        return {"bare_stems": stems, "bare_stem_ends": _stem_ends(stems), "bare_lexemes": order}

    def _lemma_endings(self, lexemes: Sequence[Lexeme]) -> Table:
        # New words are like the simple lemmas that are in use, where the lexicon tells which are.
        lexemes = [each for each in lexemes if each.frequency and not each.parts] or lexemes
        ids = self._tagset.ids
        categories = {
            id(pattern): {chr(self._categories[ids[each.tag]]) for each in pattern}
            for pattern in distinct_patterns(lexemes)
        }
        keys = {
            category + lexeme.lemma.lower()[: -LEMMA_DEPTH - 1 : -1].translate(_KEY_LETTERS)
            for lexeme in lexemes
            for category in categories[id(lexeme.pattern)]
        }
        return _ending_table(list(keys))


def _ending_table(keys: Sequence[str]) -> Table:
    """Keys are a word class and then a lemma's last letters, reversed."""
    padded = "".join(key.ljust(LEMMA_DEPTH + 2, "\0") for key in keys)
    letters: Any = code_points(padded).reshape(len(keys), LEMMA_DEPTH + 2).astype(np.int64)
    hashes: Any = mix(letters[:, 0], 0)
    levels = []
    for depth in range(1, LEMMA_DEPTH + 1):
        hashes = mix(hashes, letters[:, depth])
        distinct, counts = np.unique(hashes[letters[:, depth] > 0], return_counts=True)
        whole = np.isin(distinct, hashes[letters[:, depth + 1] == 0])
        common = np.minimum(np.log2(counts).round().astype(np.int64), IS_WHOLE - 1)
        levels.append((distinct, check_of(distinct) << CHECK_SHIFT | whole * IS_WHOLE | common))
    # A fixed share of endings is lost to collisions, so that every fold's table errs alike.
    table = np.zeros(1 + SLOTS_AN_ENDING * sum(len(cells) for _, cells in levels), np.uint16)
    for distinct, cells in reversed(levels):
        table[distinct * len(table) >> 31] = cells
    return table


def _stem_ends(stems: Table) -> Table:
    nodes, parents = item_nodes_of(stems), parents_of(stems)
    ends = np.zeros(len(nodes), np.int32)
    for shift in range(0, 32, 8):
        ends |= stems[nodes, Node.label] % 127 << shift
        nodes = parents[nodes]
    return ends
