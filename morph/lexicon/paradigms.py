"""Reads lexemes back out of a compiled lexicon, by their lemmas or by how those end."""

import functools
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from morph.arrays.ragged import Table, viewed
from morph.arrays.trie import Node, item_nodes_of, parents_of
from morph.lexicon.language import Tail
from morph.lexicon.letters import PLAIN
from morph.lexicon.patterns import Pattern, Supplement, shared_length
from morph.lexicon.tables import (
    FREE,
    PREFIX_SLOTS,
    EndingNode,
    LexemeRow,
    Lexicon,
    PatternRow,
    SupplementRow,
    TagRow,
    TailRow,
    prefixes_in,
    string_at,
)
from morph.lexicon.tagset import Tagset

WORTH_REMEMBERING = 256  # lexemes that share an ending
VOTERS = 48


class Entry(NamedTuple):
    """A lexeme, with its pattern as a row of the lexicon."""

    lemma: str
    stem: str
    pattern: int
    commonness: int


class _Ending(NamedTuple):
    """The lexemes whose lemmas end alike, with how much of each lemma is left before that."""

    lexemes: Table
    added: Table  # letters of its LexemeRow.add string
    nodes: Table  # and then the stem, up to this node
    letters: Table  # the last of what is left


class Paradigms:
    def __init__(self, lexicon: Lexicon, tagset: Tagset) -> None:
        self._lexicon, self._tagset = lexicon, tagset
        self._parents, self._stem_nodes = parents_of(lexicon.stems), item_nodes_of(lexicon.stems)
        self._prefixes = prefixes_in(lexicon)
        self._stems = viewed((lexicon.stems, self._parents))
        self._suffixes = viewed((lexicon.endings, lexicon.endings[:, EndingNode.parent]))
        nodes, cuts = self._stem_nodes.copy(), lexicon.lexemes[:, LexemeRow.cut]
        cut = np.flatnonzero(cuts)
        for depth in range(1, cuts.max(initial=0) + 1):
            cut = cut[cuts[cut] >= depth]
            nodes[cut] = self._parents[nodes[cut]]
        added = lexicon.text[lexicon.lexemes[:, LexemeRow.add]]
        self._endings = {"": self._ending(np.arange(len(nodes), dtype=np.int32), added, nodes)}
        self.pattern = functools.cache(self._read_pattern)
        self.affixes = functools.cache(self._read_affixes)
        self._has_upos = functools.cache(self._check_upos)
        self.tails = [self._read_tail(row) for row in lexicon.tails.tolist()]  # without their tags
        self._harmonies = list({(t.needs, t.among): t for t in self.tails if t.needs}.values())

    def of(self, lemma: str, upos: str | None = None) -> list[Entry]:
        """The lexemes of a known lemma."""
        endings = list(self._narrow(lemma))
        if len(endings) < len(lemma) or not lemma:
            return []
        lexemes, added, nodes, _ = endings[-1]
        whole = lexemes[(added == 0) & (nodes == 0)].tolist()
        return [self._lexeme(each, lemma) for each in whole if self._suits(each, upos)]

    def guessed(self, lemma: str, upos: str | None = None) -> list[Entry]:
        """Lexemes for a new lemma, inflected as most of the lemmas that end as it does."""
        lexemes, harmony = self._lexicon.lexemes, self.harmony(lemma)
        for ending in reversed(list(self._narrow(lemma))):
            regular = ending.lexemes[
                (ending.added == 0) & (lexemes[ending.lexemes, LexemeRow.cut] == 0)
            ]
            patterns = np.unique(lexemes[regular, LexemeRow.pattern]).tolist()
            wanted = [pattern for pattern in patterns if self._has_upos(pattern, upos)]
            regular = regular[np.isin(lexemes[regular, LexemeRow.pattern], wanted)]
            voters = {}
            for lexeme in regular[:: 1 + len(regular) // VOTERS].tolist():
                model = self._stem(lexeme) + string_at(
                    self._lexicon.text, lexemes[lexeme, LexemeRow.add]
                )
                if model[0].isupper() == lemma[0].isupper() and self.harmony(model) == harmony:
                    voters[model] = tuple(lexemes[lexeme, [LexemeRow.pattern, LexemeRow.add]])
            if voters:
                winner = Counter(voters.values()).most_common(1)[0][0]
                model = next(model for model, vote in voters.items() if vote == winner)
                if found := inflected_like(lemma, self.of(model, upos)):
                    return found
        return []

    def nearest(self, lemma: str) -> Iterator[Entry]:
        """Every lexeme, those whose lemmas share more of this one's end first."""
        lexicon, met = self._lexicon, np.zeros(0, np.int32)
        for ending in reversed([self._endings[""], *self._narrow(lemma)]):
            new, met = np.setdiff1d(ending.lexemes, met, assume_unique=True), ending.lexemes
            # In the table's order, the first few would all begin with one letter.
            for lexeme in map(int, np.random.default_rng(0).permutation(new)):
                cut, added = lexicon.lexemes[lexeme, [LexemeRow.cut, LexemeRow.add]].tolist()
                stem = self._stem(lexeme)
                yield self._lexeme(lexeme, stem[: len(stem) - cut] + string_at(lexicon.text, added))

    def supplements(self, pattern: int) -> Table:
        """The pattern's rows that are whole words, and not only parts of compounds."""
        return self._lexicon.supplements[self._free_rows(pattern)]

    def rarities(self, pattern: int) -> Table:
        """Of those rows; all 0 if the lexicon has none."""
        rows, rarities = self._free_rows(pattern), self._lexicon.rarities
        return rarities[rows] if len(rarities) else np.zeros_like(rows)

    def _rows(self, pattern: int) -> Table:
        start, end = self._lexicon.patterns[pattern : pattern + 2, PatternRow.first_supplement]
        return np.arange(start, end)

    def _free_rows(self, pattern: int) -> Table:
        rows = self._rows(pattern)
        tags = self._lexicon.supplements[rows, SupplementRow.tag]
        return rows[self._lexicon.tags[tags, TagRow.flags] & FREE > 0]

    def harmony(self, text: str) -> tuple[bool, ...]:
        """Texts that agree in this take the same tails."""
        return tuple(test.suits(text) for test in self._harmonies)

    def _narrow(self, lemma: str) -> Iterator[_Ending]:
        """The lexemes that share the lemma's last letter, its last two, and so on."""
        ending = self._endings[""]
        for start in reversed(range(len(lemma))):
            if lemma[start:] in self._endings:
                ending = self._endings[lemma[start:]]
            else:
                [same] = (ending.letters == ord(lemma[start].translate(PLAIN))).nonzero()
                lexemes, added, nodes = (column[same] for column in ending[:3])
                nodes = np.where(added > 0, nodes, self._parents[nodes])
                ending = self._ending(lexemes, np.maximum(added - 1, 0), nodes)
                if len(nodes) >= WORTH_REMEMBERING:
                    self._endings[lemma[start:]] = ending
            if not len(ending.lexemes):
                return
            yield ending

    def _ending(self, lexemes: Table, added: Table, nodes: Table) -> _Ending:
        lexicon = self._lexicon
        from_added = lexicon.text[lexicon.lexemes[lexemes, LexemeRow.add] + added]
        letters = np.where(added > 0, from_added, lexicon.stems[nodes, Node.label])
        return _Ending(lexemes, added, nodes, letters)

    def _suits(self, lexeme: int, upos: str | None) -> bool:
        return self._has_upos(int(self._lexicon.lexemes[lexeme, LexemeRow.pattern]), upos)

    def _check_upos(self, pattern: int, upos: str | None) -> bool:
        if upos is None:
            return True
        tags = self.supplements(pattern)[:, SupplementRow.tag]
        _, samples = np.unique(self._lexicon.tags[tags, TagRow.category], return_index=True)
        return any(self._tagset.row(tag)[1] == upos for tag in tags[samples].tolist())

    def _lexeme(self, lexeme: int, lemma: str) -> Entry:
        row = self._lexicon.lexemes[lexeme].tolist()
        return Entry(lemma, self._stem(lexeme), row[LexemeRow.pattern], row[LexemeRow.frequency])

    def _stem(self, lexeme: int) -> str:
        return climb(self._stems, int(self._stem_nodes[lexeme]))[::-1]

    def _read_affixes(self, key: int) -> tuple[str, str]:
        return self._prefixes[key % PREFIX_SLOTS], climb(self._suffixes, key // PREFIX_SLOTS)

    def _read_pattern(self, pattern: int) -> Pattern:
        rows = self._lexicon.supplements[self._rows(pattern)].tolist()
        tags = self._tagset.columns[0]
        return tuple(Supplement(*self.affixes(key), tags[tag]) for key, tag in rows)

    def _read_tail(self, row: list[int]) -> Tail:
        text, needs, among = (string_at(self._lexicon.text, each) for each in row[:3])
        return Tail(text, {}, (), needs, among, bool(row[TailRow.negated]))


def climb(tree: tuple[Table, Table], node: int) -> str:
    (trie, parents), letters = tree, []
    while node:
        letters.append(chr(trie[node, Node.label]))
        node = parents[node]
    return "".join(letters)


def inflected_like(lemma: str, models: list[Entry]) -> list[Entry]:
    """Lexemes that change the lemma's end as the models do theirs; none if it ends otherwise."""
    found = []
    for model, stem, *rest in models:
        kept = shared_length(model, stem)
        changing = model[kept:]
        if lemma.endswith(changing) and (len(lemma) > len(changing) or kept == 0):
            found.append(Entry(lemma, lemma.removesuffix(changing) + stem[kept:], *rest))
    return found
