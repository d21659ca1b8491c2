"""From a lemma to its forms."""

import functools
import operator
import re
from collections import defaultdict
from collections.abc import Callable

import numpy as np

from morph.analysis import ORIGIN_NAMES, Form, Origin
from morph.arrays.ragged import Table
from morph.errors import MorphError
from morph.lexicon.gaps import Cells, GapFiller
from morph.lexicon.paradigms import Entry, Paradigms, inflected_like
from morph.lexicon.tables import MAX_LENGTH, NATS, Lexicon, takes_new_parts, with_each_tail
from morph.lexicon.tagset import Tagset

Wanted = tuple[str | None, frozenset[str]]  # a UPOS and features
# Its prefix, suffix with any tail, tag, UPOS and FEATS; its group in the order; and its rarity.
Cell = tuple[str, str, str, str, str, int, int]

WHOLE = 4  # cells; a pattern with fewer is a piece of a paradigm
CACHED_CELLS = 1_000_000
MARKED = re.compile("Style=|Typo=Yes|Abbr=Yes|Polite=Depr")
FEATURE_COST = NATS // 2  # so that of two unattested forms the plainer is first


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
        self._group = functools.cache(self._find_group)
        self._wanted_tags = functools.lru_cache(64)(self._find_tags)
        self._cells: dict[tuple[object, ...], list[Cell]] = {}
        self._cell_count = 0

    def generate(self, lemma: str, upos: str | None, feats: str | None, guess: bool) -> list[Form]:
        wanted = upos, _features(feats or "_")
        if len(lemma) > MAX_LENGTH:
            return []
        head = self._head_of(lemma)
        found = [(each, *source) for source in self._sources for each in source[0].of(lemma, upos)]
        if not found and guess:
            found = self._guessed(lemma, head, upos)
            # One lemma of a word list is too poor a model for a whole paradigm.
            if self._gaps and all(
                len(self._paradigms.pattern(e.pattern)) < WHOLE for e, *_ in found
            ):
                found = []
        forms, places = [], []
        new = tuple.__new__  # three times as fast as the named tuple's own constructor
        for (_, stem, pattern, commonness), source, origin in found:
            # Tails harmonise with a compound's last part alone.
            cells = self._cached(source, pattern, stem[len(lemma) - len(head) :], wanted)
            name, is_later = ORIGIN_NAMES[origin], origin != Origin.USER
            forms += [
                new(Form, (prefix + stem + suffix, word_class, features, tag, name))
                for prefix, suffix, tag, word_class, features, _, _ in cells
            ]
            if self._is_ranked and len(found) > 1:
                places += [(is_later, cell[-2], cell[-1] - commonness) for cell in cells]
        if places:
            forms = [forms[index] for index in sorted(range(len(forms)), key=places.__getitem__)]
        forms = list(dict.fromkeys(forms)) if len(found) > 1 else forms
        if self._gaps and guess and lemma and all(origin != Origin.USER for *_, origin in found):
            forms += self._filled(self._gaps(lemma, [entry for entry, *_ in found], upos), wanted)
        return forms

    def _filled(self, cells: Cells, wanted: Wanted) -> list[Form]:
        fits, name = self._wanted_tags(wanted), ORIGIN_NAMES[Origin.GUESS]
        tags = sorted((self._sizes[self._tag_ids[tag]], self._tag_ids[tag]) for tag in cells)
        rows = (self._rows[tag] for _, tag in tags if fits[tag])
        return [Form(cells[tag], upos, feats, tag, name) for tag, upos, feats in rows]

    def _guessed(
        self, lemma: str, head: str, upos: str | None
    ) -> list[tuple[Entry, Paradigms, Origin]]:
        """A compound inflects as its last part does, and another word as those that end alike."""
        for source, _ in self._sources if head != lemma else ():
            if entries := inflected_like(lemma, source.of(head, upos)):
                return [(each, source, Origin.GUESS) for each in entries]
        guessed = self._paradigms.guessed(lemma, upos)
        return [(each, self._paradigms, Origin.GUESS) for each in guessed]

    def _cached(self, source: Paradigms, pattern: int, stem: str, wanted: Wanted) -> list[Cell]:
        key = source, pattern, self._paradigms.harmony(stem), wanted
        cells = self._cells.get(key)
        if cells is None:
            if self._cell_count > CACHED_CELLS:
                self._cells, self._cell_count = {}, 0
            cells = self._cells[key] = self._cells_of(source, pattern, stem, wanted)
            if self._is_ranked:
                cells.sort(key=operator.itemgetter(-2, -1))
            self._cell_count += len(cells) + 1
        return cells

    def _cells_of(self, source: Paradigms, pattern: int, stem: str, wanted: Wanted) -> list[Cell]:
        """The bare forms with the plainest first, and then those with each tail."""
        keys, tags = source.supplements(pattern).T
        order = np.lexsort((tags, self._sizes[tags]))
        rarities = source.rarities(pattern)[order] + FEATURE_COST * self._sizes[tags[order]]
        keys = keys[order]
        tags = np.vstack([tags[order], with_each_tail(self._lexicon, tags[order]).T])
        cells: list[Cell] = []
        chosen = self._wanted_tags(wanted)[tags]
        for tail, row, kept in zip([None, *self._paradigms.tails], tags, chosen, strict=True):
            listed = (column[kept].tolist() for column in (keys, row, rarities))
            for key, tag, rarity in zip(*listed, strict=True):
                prefix, suffix = source.affixes(key)
                if not tail or tail.suits(prefix + stem + suffix):
                    group = self._group(tag, bool(tail), bool(wanted[1]))
                    suffix += tail.text if tail else ""
                    name, upos, feats = self._rows[tag]
                    cells.append((prefix, suffix, name, upos, feats, group, rarity))
        return cells

    def _find_group(self, tag: int, has_tail: bool, is_filtered: bool) -> int:
        """Standard forms precede others, and bare ones those with tails or possessors.

        In a whole paradigm, the forms of one tag also stay together.
        """
        feats = self._rows[tag][2]
        group = 4 * bool(MARKED.search(feats)) + 2 * has_tail + ("[psor]" in feats)
        return group if is_filtered else (group << 8 | feats.count("|")) << 24 | tag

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
