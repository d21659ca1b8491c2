"""From a lemma to its forms."""

from collections.abc import Sequence

from morph.analysis import ORIGIN_NAMES, Form, Origin
from morph.errors import MorphError
from morph.lexicon import MAX_LENGTH, Lexicon, with_each_tail
from morph.paradigms import Paradigms
from morph.patterns import Lexeme
from morph.tagset import Tagset

Cell = tuple[str, str, str, str, str]  # prefix, suffix with any tail, tag, UPOS, FEATS
Wanted = tuple[str | None, frozenset[str]]  # a UPOS and features

CACHED_PATTERNS = 256


class Generator:
    def __init__(self, lexicon: Lexicon, user_lexicon: Lexicon | None, tagset: Tagset) -> None:
        self._lexicon, self._tagset = lexicon, tagset
        self._paradigms = Paradigms(lexicon, tagset)
        self._sources = [(self._paradigms, Origin.LEXICON)]
        if user_lexicon:
            self._sources.insert(0, (Paradigms(user_lexicon, tagset), Origin.USER))
        self._cells: dict[tuple[object, ...], list[Cell]] = {}

    def generate(self, lemma: str, upos: str | None, feats: str | None, guess: bool) -> list[Form]:
        wanted = upos, _features(feats or "_")
        if len(lemma) > MAX_LENGTH:
            return []
        found = [
            (each, origin) for source, origin in self._sources for each in source.of(lemma, upos)
        ]
        if not found and guess:
            found = [(each, Origin.GUESS) for each in self._paradigms.guessed(lemma, upos)]
        forms = []
        new = tuple.__new__  # three times as fast as the named tuple's own constructor
        for lexeme, origin in found:
            stem, name = lexeme.stem, ORIGIN_NAMES[origin]
            forms += [
                new(Form, (prefix + stem + suffix, word_class, features, tag, name))
                for prefix, suffix, tag, word_class, features in self._cells_of(lexeme, wanted)
            ]
        return _distinct(forms) if len(found) > 1 else forms

    def _cells_of(self, lexeme: Lexeme, wanted: Wanted) -> list[Cell]:
        key = id(lexeme.pattern), self._paradigms.harmony(lexeme.stem), wanted
        cells = self._cells.get(key)
        if cells is None:
            if len(self._cells) >= CACHED_PATTERNS:
                self._cells = {}
            upos, features = wanted
            cells = self._cells[key] = [
                cell
                for cell in self._all_cells(lexeme)
                if upos in (None, cell[3]) and (not features or features <= _features(cell[4]))
            ]
        return cells

    def _all_cells(self, lexeme: Lexeme) -> list[Cell]:
        """The bare forms with the plainest first, and then those with each tail."""
        ids, rows = self._tagset.ids, self._tagset.rows
        bare = sorted((ids[tag], prefix, suffix) for prefix, suffix, tag in lexeme.pattern)
        bare.sort(key=lambda cell: rows[cell[0]][2].count("|"))
        cells = [(prefix, suffix, *rows[tag]) for tag, prefix, suffix in bare]
        results = with_each_tail(self._lexicon, [tag for tag, _, _ in bare])
        for tail, tags in zip(self._paradigms.tails, results, strict=True):
            cells += [
                (prefix, suffix + tail.text, *rows[tag])
                for tag, (_, prefix, suffix) in zip(tags, bare, strict=True)
                if tag >= 0 and tail.suits(prefix + lexeme.stem + suffix)
            ]
        return cells


def _features(feats: str) -> frozenset[str]:
    """Name=Value pairs; a feature with several values has each of them."""
    pairs = [feature.partition("=") for feature in feats.split("|") if feature != "_"]
    if not all(name and values for name, _, values in pairs):
        raise MorphError(f"features are written like Case=Gen|Number=Plur, not {feats!r}")
    return frozenset(f"{name}={value}" for name, _, values in pairs for value in values.split(","))


def _distinct(forms: Sequence[Form]) -> list[Form]:
    first: dict[tuple[str, str], Form] = {}
    for form in forms:
        first.setdefault((form.form, form.tag), form)
    return list(first.values())
