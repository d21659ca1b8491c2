"""Fills the cells that a paradigm lacks, by a vote of the lemmas that end as its lemma does."""

import functools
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
FICKLE = 0.15  # of the lemmas must vary in a feature, or it is part of a lemma as gender is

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
        """The features in which a lemma's forms seldom differ."""
        having, varying = Counter[str](), Counter[str]()
        for cells in (each for each in paradigms if len(set(map(str.lower, each.values()))) > 1):
            names = Counter(name for name, _ in self._features(cells, None))
            having.update(names.keys())
            varying.update(name for name, values in names.items() if values > 1)
        return {name for name, count in having.items() if varying[name] < FICKLE * count}

    def _features(self, tags: Iterable[str], names: set[str] | None) -> frozenset[tuple[str, str]]:
        pairs = (pair for tag in tags for pair in self._feats[tag].items())
        return frozenset(pair for pair in pairs if names is None or pair[0] in names)

    def _voted(self, lemma: str, own: Cells, models: Mapping[str, Cells]) -> Cells:
        weights = {model: _nearness(lemma, model) for model in models}
        for model, cells in models.items():
            for tag in cells.keys() & own.keys():
                is_alike = edit_of(model, cells[tag]) == edit_of(lemma, own[tag])
                weights[model] *= ALIKE if is_alike else UNLIKE
        inherent = self._inherent(models.values())
        nearest = own or models.get(max(weights, key=weights.__getitem__, default=""), {})
        fixed = self._features(nearest, inherent)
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


def _nearness(lemma: str, model: str) -> float:
    return NEARER ** min(FARTHEST, shared_length(lemma[::-1], model[::-1]))
