"""Fills the cells that a paradigm lacks, by a vote of the lemmas that end as its lemma does."""

import functools
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from difflib import SequenceMatcher
from typing import NamedTuple

from morph.lexicon.paradigms import Entry, Paradigms
from morph.lexicon.patterns import SHORTEST_STEM, shared_length
from morph.lexicon.tagset import Tagset

CELLS_CONSULTED = 4000
FEWEST_MODELS = 2  # that must have a cell, or it may be one word's oddity
# A model's vote grows by these factors: for each last letter that it shares with the lemma, and for
# each known cell that it inflects alike or otherwise.
NEARER, ALIKE, UNLIKE = 3.0, 4.0, 0.1
FARTHEST = 6  # letters
FORMS_COMPARED = 12
# A feature is part of a lemma, as gender is, unless it varies within lemmas by this share of its
# variety in all. A treebank's slips make even gender vary a little.
FICKLE = 0.4

Cells = Mapping[str, str]  # a form for each tag


class Edit(NamedTuple):
    """From a lemma to a form: what each has before the part that they share, and after it."""

    start: str
    new_start: str
    end: str
    new_end: str

    def applied(self, lemma: str) -> str | None:
        stem = lemma[len(self.start) : len(lemma) - len(self.end)]
        fits = lemma.startswith(self.start) and lemma.endswith(self.end) and stem
        return self.new_start + stem + self.new_end if fits else None


@functools.lru_cache(100_000)
def edit_of(lemma: str, form: str) -> Edit | None:
    """None for a form that shares too little with its lemma."""
    if lemma[:1].islower() and form[:1].isupper():
        form = form.lower()  # as at a sentence's start
    own, other, size = 0, 0, shared_length(lemma, form)
    if size < min(SHORTEST_STEM + 1, len(lemma)):
        own, other, size = SequenceMatcher(None, lemma, form, False).find_longest_match()
    if size < min(SHORTEST_STEM, len(lemma)):
        return None
    tied = int(own == 0 < other and form[other - 1] == form[other])  # dd for d is no prefix d
    return Edit(
        lemma[: own + tied], form[: other + tied], lemma[own + size :], form[other + size :]
    )


class GapFiller:
    def __init__(self, paradigms: Paradigms, tagset: Tagset) -> None:
        self._paradigms = paradigms
        self._upos = {tag: upos for tag, upos, _ in tagset.rows}
        self._feats = {
            tag: dict(each.split("=", 1) for each in feats.split("|") if "=" in each)
            for tag, _, feats in tagset.rows
        }

    def __call__(self, lemma: str, known: list[Entry], upos: str | None) -> Cells:
        """The cells that the known entries lack, in each of their word classes."""
        own = self._cells(known)
        models = self._models(lemma)
        classes = dict.fromkeys(self._upos[tag] for tag in own)
        if not own:
            votes: defaultdict[str, float] = defaultdict(float)
            for model, cells in models.items():
                for word_class in {self._upos[tag] for tag in cells}:
                    votes[word_class] += _nearness(lemma, model)
            classes = dict.fromkeys([upos] if upos else sorted(votes, key=votes.__getitem__)[-1:])
        filled: dict[str, str] = {}
        for word_class in classes if upos is None else [upos]:
            like = {model: self._of_class(cells, word_class) for model, cells in models.items()}
            like = {model: cells for model, cells in like.items() if cells}
            filled |= self._voted(lemma, self._of_class(own, word_class), like)
        return filled

    def _cells(self, entries: Iterable[Entry]) -> dict[str, str]:
        return {
            tag: prefix + entry.stem + suffix
            for entry in sorted(entries, key=lambda each: each.commonness)
            for prefix, suffix, tag in self._paradigms.pattern(entry.pattern)
        }

    def _of_class(self, cells: Cells, upos: str) -> Cells:
        return {tag: form for tag, form in cells.items() if self._upos[tag] == upos}

    def _models(self, lemma: str) -> dict[str, Cells]:
        entries: defaultdict[str, list[Entry]] = defaultdict(list)
        size = 0
        for entry in self._paradigms.nearest(lemma):
            if entry.lemma != lemma and entry.lemma[:1].isupper() == lemma[:1].isupper():
                entries[entry.lemma].append(entry)
            size += len(self._paradigms.pattern(entry.pattern))
            if size > CELLS_CONSULTED:
                break
        return {model: self._cells(each) for model, each in entries.items()}

    def _inherent(self, paradigms: Iterable[Cells]) -> set[str]:
        """The features in which a lemma's forms differ far less than different lemmas' do."""
        overall, within = defaultdict[str, Counter[str]](Counter), defaultdict[str, list](list)
        for cells in paradigms:
            for name, forms in self._values(cells).items():
                overall[name].update(value for values in forms for value in values)
                pairs = itertools.combinations(forms[:: 1 + len(forms) // FORMS_COMPARED], 2)
                differ = [one.isdisjoint(other) for one, other in pairs]
                within[name] += [sum(differ) / len(differ)] if differ else []
        return {  # less one, as a few lemmas prove nothing
            name
            for name, shares in within.items()
            if sum(shares) < _variety(overall[name]) * (FICKLE * len(shares) - 1)
        }

    def _values(self, cells: Cells) -> dict[str, list[set[str]]]:
        """For each feature, the values of each form. A slip gives one form two."""
        found = defaultdict[str, defaultdict[str, set[str]]](lambda: defaultdict(set))
        for tag, form in cells.items():
            for name, value in self._feats[tag].items():
                found[name][form.lower()].add(value)
        return {name: list(forms.values()) for name, forms in found.items()}

    def _fixed(
        self, own: Cells, models: Mapping[str, Cells], weights: Mapping[str, float]
    ) -> frozenset[tuple[str, str]]:
        """The lemma's inherent features. Where its own cells lack one, the models vote."""
        inherent = self._inherent(models.values())
        votes = defaultdict[tuple[str, str], float](float)
        known = self._features(own, inherent)
        lacking = inherent - {name for name, _ in known}
        for model, cells in models.items():
            for pair in self._features(cells, lacking):
                votes[pair] += weights[model]
        winners = dict(sorted(votes, key=lambda pair: (votes[pair], pair)))  # each name's last
        return known.union(winners.items())

    def _features(self, tags: Iterable[str], names: set[str]) -> frozenset[tuple[str, str]]:
        pairs = (pair for tag in tags for pair in self._feats[tag].items())
        return frozenset(pair for pair in pairs if pair[0] in names)

    def _voted(self, lemma: str, own: Cells, models: Mapping[str, Cells]) -> Cells:
        weights = {model: _nearness(lemma, model) for model in models}
        for model, cells in models.items():
            for tag in cells.keys() & own.keys():
                is_alike = edit_of(model, cells[tag]) == edit_of(lemma, own[tag])
                weights[model] *= ALIKE if is_alike else UNLIKE
        fixed = self._fixed(own, models, weights)
        named = {name for name, _ in fixed}
        votes: defaultdict[str, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
        voters: Counter[str] = Counter()
        for model, cells in models.items():
            for tag in cells.keys() - own.keys():
                edit = edit_of(model, cells[tag])
                if edit and (form := edit.applied(lemma)):
                    votes[tag][form] += weights[model]
                    voters[tag] += 1
        return {
            tag: max(sorted(forms), key=forms.__getitem__)
            for tag, forms in sorted(votes.items())
            if voters[tag] >= FEWEST_MODELS and self._features([tag], named) <= fixed
        }


def _variety(counts: Counter[str]) -> float:
    """The chance that two of those counted differ."""
    total = counts.total()
    return sum(each * (total - each) for each in counts.values()) / max(1, total * (total - 1))


def _nearness(lemma: str, model: str) -> float:
    return NEARER ** min(FARTHEST, shared_length(lemma[::-1], model[::-1]))
