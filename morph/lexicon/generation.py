"""From a lemma to its forms."""

import functools
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import count, repeat
from typing import NamedTuple

import numpy as np

from morph.analysis import ORIGIN_NAMES, Form, Origin
from morph.arrays.ragged import Table
from morph.errors import MorphError
from morph.lexicon.gaps import Cells, GapFiller
from morph.lexicon.paradigms import Entry, Paradigms, inflected_like
from morph.lexicon.tables import MAX_LENGTH, NATS, Lexicon, takes_new_parts, with_each_tail
from morph.lexicon.tagset import Tagset

Wanted = tuple[str | None, frozenset[str]]  # a UPOS and features

WHOLE = 4  # cells; a pattern with fewer is a piece of a paradigm
CACHED_CELLS = 2_000_000
MARKED = re.compile("Style=|Typo=Yes|Abbr=Yes|Polite=Depr")
FEATURE_COST = NATS // 2  # so that of two unattested forms the plainer is first


class Paradigm(NamedTuple):
    """A lemma's forms as columns."""

    forms: Table  # of Python's strings
    tags: Table
    origins: Table


class _Cells(NamedTuple):
    """What a pattern adds to a stem."""

    prefixes: Table
    suffixes: Table  # with any tail
    tags: Table
    groups: Table  # in the order of forms
    rarities: Table


NO_FORMS = Paradigm(np.zeros(0, object), np.zeros(0, np.int32), np.zeros(0, np.int32))


class Generator:
    def __init__(
        self,
        lexicon: Lexicon,
        user_lexicon: Lexicon | None,
        tagset: Tagset,
        head_of: Callable[[str], str],
        fills_gaps: bool = False,
    ) -> None:
        self._lexicon, self._rows = lexicon, tagset.rows
        self._paradigms = Paradigms(lexicon, tagset)
        self._tag_ids = tagset.ids if fills_gaps else {}
        self._gaps = GapFiller(self._paradigms, tagset) if fills_gaps else None
        self._sources = [(self._paradigms, Origin.LEXICON)]
        if user_lexicon:
            self._sources.insert(0, (Paradigms(user_lexicon, tagset), Origin.USER))
        self._sizes = np.array([feats.count("|") for _, _, feats in self._rows])
        # A model of format 1 goes on giving what it gave.
        self._is_ranked = len(lexicon.rarities) > 0
        self._head_of = head_of if takes_new_parts(lexicon) else str
        self._marks = np.full(len(tagset), -1)  # filled as tags occur
        self._wanted_tags = functools.lru_cache(64)(self._find_tags)
        self._cells: dict[tuple[object, ...], _Cells] = {}
        self._cell_count = 0

    def forms_of(self, paradigm: Paradigm) -> list[Form]:
        tag, upos, feats = self._columns.take(paradigm.tags, axis=1).tolist()
        origins = np.array(ORIGIN_NAMES, object).take(paradigm.origins).tolist()
        rows = zip(paradigm.forms.tolist(), upos, feats, tag, origins, strict=True)
        # Three times as fast as the named tuple's own constructor.
        return list(map(tuple.__new__, repeat(Form), rows))

    @functools.cached_property
    def _columns(self) -> Table:
        return np.array(self._rows, object).T.copy()

    def paradigm(self, lemma: str, upos: str | None, feats: str | None, guess: bool) -> Paradigm:
        wanted = upos, _features(feats or "_")
        if len(lemma) > MAX_LENGTH:
            return NO_FORMS
        head = self._head_of(lemma)
        found = [(each, *source) for source in self._sources for each in source[0].of(lemma, upos)]
        if not found and guess:
            found = self._guessed(lemma, head, upos)
            # One lemma of a word list is too poor a model for a whole paradigm.
            if self._gaps and all(
                len(self._paradigms.pattern(e.pattern)) < WHOLE for e, *_ in found
            ):
                found = []
        parts, places = [], []
        for (_, stem, pattern, commonness), source, origin in found:
            # Tails harmonise with a compound's last part alone.
            cells = self._cached(source, pattern, stem[len(lemma) - len(head) :], wanted)
            forms = cells.prefixes + np.array(stem, object) + cells.suffixes
            parts.append(Paradigm(forms, cells.tags, np.full(len(forms), origin.value)))
            places.append((cells.rarities - commonness, cells.groups))
        paradigm = Paradigm(*_joined([NO_FORMS, *parts]))
        if len(found) > 1:
            if self._is_ranked:
                order = np.lexsort((*_joined(places), paradigm.origins != Origin.USER))
                paradigm = Paradigm(*(column[order] for column in paradigm))
            paradigm = _distinct(paradigm)
        if self._gaps and guess and lemma and all(origin != Origin.USER for *_, origin in found):
            filled = self._gaps(lemma, [entry for entry, *_ in found], upos)
            paradigm = Paradigm(*_joined([paradigm, self._filled(filled, wanted)]))
        return paradigm

    def _filled(self, cells: Cells, wanted: Wanted) -> Paradigm:
        fits, ids = self._wanted_tags(wanted), map(self._tag_ids.__getitem__, cells)
        tags = [tag for _, tag in sorted((self._sizes[tag], tag) for tag in ids) if fits[tag]]
        forms = np.array([cells[self._rows[tag][0]] for tag in tags], object)
        return Paradigm(forms, np.array(tags, np.int32), np.full(len(tags), Origin.GUESS.value))

    def _guessed(
        self, lemma: str, head: str, upos: str | None
    ) -> list[tuple[Entry, Paradigms, Origin]]:
        """A compound inflects as its last part does, and another word as those that end alike."""
        for source, _ in self._sources if head != lemma else ():
            if entries := inflected_like(lemma, source.of(head, upos)):
                return [(each, source, Origin.GUESS) for each in entries]
        guessed = self._paradigms.guessed(lemma, upos)
        return [(each, self._paradigms, Origin.GUESS) for each in guessed]

    def _cached(self, source: Paradigms, pattern: int, stem: str, wanted: Wanted) -> _Cells:
        key = source, pattern, self._paradigms.harmony(stem), wanted
        cells = self._cells.get(key)
        if cells is None:
            if self._cell_count > CACHED_CELLS:
                self._cells, self._cell_count = {}, 0
            cells = self._cells[key] = self._cells_of(source, pattern, stem, wanted)
            self._cell_count += len(cells.tags) + 1
        return cells

    def _cells_of(self, source: Paradigms, pattern: int, stem: str, wanted: Wanted) -> _Cells:
        """Unless they are ranked: the bare forms with the plainest first, then each tail's."""
        keys, tags = source.supplements(pattern).T
        order = np.lexsort((tags, self._sizes[tags]))
        rarities = source.rarities(pattern)[order] + FEATURE_COST * self._sizes[tags[order]]
        tags = np.vstack([tags[order], with_each_tail(self._lexicon, tags[order]).T])
        chosen = self._wanted_tags(wanted)[tags]
        [used] = chosen.any(axis=0).nonzero()
        chosen, tags, rarities = chosen[:, used], tags[:, used], rarities[used]
        keys, spellings = np.unique(keys[order][used], return_inverse=True)
        affixes = np.array([*map(source.affixes, keys.tolist())], object).reshape(-1, 2)
        hosts = [prefix + stem + suffix for prefix, suffix in affixes.tolist()]
        tails, suited = self._paradigms.tails, {}
        for row, tail in enumerate(tails, 1):
            if tail.needs and chosen[row].any():
                if (harmony := (tail.needs, tail.among, tail.negated)) not in suited:
                    suited[harmony] = np.array([*map(tail.suits, hosts)])[spellings]
                chosen[row] &= suited[harmony]
        rows, places = chosen.nonzero()
        tags, rarities = tags[rows, places], rarities[places]
        groups = self._groups(tags, rows > 0, bool(wanted[1]))
        prefixes, suffixes = affixes[spellings[places]].T
        suffixes = suffixes + np.array(["", *(tail.text for tail in tails)], object)[rows]
        order = np.lexsort((rarities, groups)) if self._is_ranked else np.arange(len(tags))
        return _Cells(*(column[order] for column in (prefixes, suffixes, tags, groups, rarities)))

    def _groups(self, tags: Table, has_tail: Table, is_filtered: bool) -> Table:
        """Standard forms precede others, and bare ones those with tails or possessors.

        In a whole paradigm, the forms of one tag also stay together.
        """
        for tag in set(tags[self._marks[tags] < 0].tolist()):
            feats = self._rows[tag][2]
            self._marks[tag] = 4 * bool(MARKED.search(feats)) + ("[psor]" in feats)
        groups = self._marks[tags] + 2 * has_tail
        return groups if is_filtered else (groups << 8 | self._sizes[tags]) << 24 | tags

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


def _joined(parts: Sequence[Sequence[Table]]) -> list[Table]:
    return list(map(np.concatenate, zip(*parts, strict=True)))


def _distinct(paradigm: Paradigm) -> Paradigm:
    """The first of each set of equal rows."""
    forms, tags, origins = paradigm
    firsts: dict[str, int] = {}
    numbers = np.fromiter(map(firsts.setdefault, forms.tolist(), count()), np.int64, len(forms))
    kept = np.sort(np.unique(numbers << 40 | origins << 32 | tags, return_index=True)[1])
    return Paradigm(*(column[kept] for column in paradigm))


def _features(feats: str) -> frozenset[str]:
    """Name=Value pairs; a feature with several values has each of them."""
    pairs = [feature.partition("=") for feature in feats.split("|") if feature != "_"]
    if not all(name and values for name, _, values in pairs):
        raise MorphError(f"features are written like Case=Gen|Number=Plur, not {feats!r}")
    return frozenset(f"{name}={value}" for name, _, values in pairs for value in values.split(","))
