"""From a lemma to its forms."""

import functools
from collections import defaultdict

import numpy as np

from morph.analysis import ORIGIN_NAMES, Form, Origin
from morph.arrays.ragged import Table
from morph.errors import MorphError
from morph.lexicon.paradigms import Entry, Paradigms
from morph.lexicon.tables import MAX_LENGTH, Lexicon, with_each_tail
from morph.lexicon.tagset import Tagset

Cell = tuple[str, str, str, str, str]  # prefix, suffix with any tail, tag, UPOS, FEATS
Wanted = tuple[str | None, frozenset[str]]  # a UPOS and features

CACHED_CELLS = 1_000_000


class Generator:
    def __init__(self, lexicon: Lexicon, user_lexicon: Lexicon | None, tagset: Tagset) -> None:
        self._lexicon, self._rows = lexicon, tagset.rows
        self._paradigms = Paradigms(lexicon, tagset)
        self._sources = [(self._paradigms, Origin.LEXICON)]
        if user_lexicon:
            self._sources.insert(0, (Paradigms(user_lexicon, tagset), Origin.USER))
        self._sizes = np.array([feats.count("|") for _, _, feats in self._rows])
        self._wanted_tags = functools.lru_cache(64)(self._find_tags)
        self._cells: dict[tuple[object, ...], list[Cell]] = {}
        self._cell_count = 0

    def generate(self, lemma: str, upos: str | None, feats: str | None, guess: bool) -> list[Form]:
        wanted = upos, _features(feats or "_")
        if len(lemma) > MAX_LENGTH:
            return []
        found = [(each, *source) for source in self._sources for each in source[0].of(lemma, upos)]
        if not found and guess:
            guessed = self._paradigms.guessed(lemma, upos)
            found = [(each, self._paradigms, Origin.GUESS) for each in guessed]
        forms = []
        new = tuple.__new__  # three times as fast as the named tuple's own constructor
        for entry, source, origin in found:
            stem, name = entry.stem, ORIGIN_NAMES[origin]
            forms += [
                new(Form, (prefix + stem + suffix, word_class, features, tag, name))
                for prefix, suffix, tag, word_class, features in self._cached(source, entry, wanted)
            ]
        return list(dict.fromkeys(forms)) if len(found) > 1 else forms

    def _cached(self, source: Paradigms, entry: Entry, wanted: Wanted) -> list[Cell]:
        key = source, entry.pattern, self._paradigms.harmony(entry.stem), wanted
        cells = self._cells.get(key)
        if cells is None:
            if self._cell_count > CACHED_CELLS:
                self._cells, self._cell_count = {}, 0
            cells = self._cells[key] = self._cells_of(source, entry, wanted)
            self._cell_count += len(cells) + 1
        return cells

    def _cells_of(self, source: Paradigms, entry: Entry, wanted: Wanted) -> list[Cell]:
        """The bare forms with the plainest first, and then those with each tail."""
        keys, tags = source.supplements(entry.pattern).T
        order = np.lexsort((tags, self._sizes[tags]))
        keys, tags = (
            keys[order],
            np.vstack([tags[order], with_each_tail(self._lexicon, tags[order]).T]),
        )
        cells: list[Cell] = []
        chosen = self._wanted_tags(wanted)[tags]
        for tail, row, kept in zip([None, *self._paradigms.tails], tags, chosen, strict=True):
            for key, tag in zip(keys[kept].tolist(), row[kept].tolist(), strict=True):
                prefix, suffix = source.affixes(key)
                if not tail or tail.suits(prefix + entry.stem + suffix):
                    name, upos, feats = self._rows[tag]
                    cells.append(
                        (prefix, suffix + tail.text if tail else suffix, name, upos, feats)
                    )
        return cells

    def _find_tags(self, wanted: Wanted) -> Table:
        """Whether each tag is wanted; then False, for tag -1."""
        upos, features = wanted
        for feature in features and features.difference(self._tags_with):
            name, known = feature.partition("=")[0], sorted(self._tags_with)
            names = dict.fromkeys(each.partition("=")[0] for each in known)
            options = [each for each in known if each.startswith(f"{name}=")] or names
            raise MorphError(f"the model has no {feature}; it has {', '.join(options)}")
        fits = np.array([*(upos in (None, row[1]) for row in self._rows), False])
        for tags in (self._tags_with[feature] for feature in features):
            fits &= np.bincount(tags, minlength=len(fits)) > 0
        return fits

    @functools.cached_property
    def _tags_with(self) -> dict[str, list[int]]:
        tags, pairs = defaultdict(list), functools.cache(_features)
        for tag, (_, _, feats) in enumerate(self._rows):
            for feature in feats.split("|"):
                for pair in pairs(feature):
                    tags[pair].append(tag)
        return tags


def _features(feats: str) -> frozenset[str]:
    """Name=Value pairs; a feature with several values has each of them."""
    pairs = [feature.partition("=") for feature in feats.split("|") if feature != "_"]
    if not all(name and values for name, _, values in pairs):
        raise MorphError(f"features are written like Case=Gen|Number=Plur, not {feats!r}")
    return frozenset(f"{name}={value}" for name, _, values in pairs for value in values.split(","))
