"""Inflection patterns: a lemma's forms as one stem and the supplements around it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from os.path import commonprefix
from typing import NamedTuple

MAX_PREFIXES = 31
MAX_PREFIX_LENGTH = 6
SHORTEST_STEM = 2


class Supplement(NamedTuple):
    """Turns a stem into a form: naj + szyb + ciej."""

    prefix: str
    suffix: str
    tag: str


Pattern = tuple[Supplement, ...]
Tags = tuple[str, ...]


class Lexeme(NamedTuple):
    """A stem with its pattern. An irregular lemma, such as być, is several lexemes."""

    lemma: str
    stem: str
    pattern: Pattern
    frequency: float = 0.0  # of all its forms together, in a billion words
    parts: tuple[str, ...] = ()  # the lemmas of its parts, if it is a compound

    def forms(self) -> list[tuple[str, str]]:
        return [(prefix + self.stem + suffix, tag) for prefix, suffix, tag in self.pattern]


def shared_length(first: str, second: str) -> int:
    return len(commonprefix((first, second)))


def find_prefixes(pairs: Iterable[tuple[str, str]]) -> tuple[str, ...]:
    """The inflectional prefixes that (form, lemma) pairs attest for several lemmas."""
    attested = set()
    lemmas = set()
    for form, lemma in pairs:
        lemmas.add(lemma)
        if len(lemma) > 3 and form[:2].lower() != lemma[:2].lower():
            start = form.find(lemma[:3], 1, MAX_PREFIX_LENGTH + 3)
            if start > 0 and form[:start].isalpha():
                attested.add((form[:start], lemma))
    counts = Counter(prefix for prefix, _ in sorted(attested))
    enough = max(3, len(lemmas) // 2000)
    return tuple(prefix for prefix, count in counts.most_common(MAX_PREFIXES) if count >= enough)


def prefix_of(form: str, lemma: str, prefixes: tuple[str, ...]) -> str:
    """The prefix whose removal leaves most in common with the lemma: nie-niecący, but niecący."""
    if not form.startswith(prefixes):
        return ""
    fitting = (prefix for prefix in ("", *prefixes) if form.startswith(prefix) and form != prefix)
    return max(fitting, key=lambda prefix: shared_length(form[len(prefix) :], lemma))


class PatternInducer:
    """Factors paradigms into lexemes. Equal patterns come back as one shared object."""

    def __init__(self, prefixes: Sequence[str] = ()) -> None:
        self._prefixes = tuple(prefixes)
        self._patterns: dict[frozenset[tuple[str, str, Tags]], Pattern] = {}

    def __call__(self, lemma: str, readings: Iterable[tuple[str, str]]) -> list[Lexeme]:
        """The lexemes that yield exactly these (form, tag) readings of a lemma."""
        return self.grouped(lemma, ((form, (tag,)) for form, tag in readings))

    def grouped(self, lemma: str, forms: Iterable[tuple[str, Tags]]) -> list[Lexeme]:
        """The same for forms with several tags each, as dictionaries list them."""
        by_start: dict[str, list[tuple[str, str, Tags]]] = {}
        for form, tags in forms:
            prefix = prefix_of(form, lemma, self._prefixes)
            rest = form[len(prefix) :]
            by_start.setdefault(rest[:SHORTEST_STEM], []).append((prefix, rest, tags))
        return [self._lexeme(lemma, group) for group in by_start.values()]

    def single(self, lemma: str, form: str, tags: Tags) -> Lexeme:
        """A lexeme of one form, all of which is its stem but for a prefix."""
        prefix = prefix_of(form, lemma, self._prefixes)
        return Lexeme(lemma, form[len(prefix) :], self._pattern(frozenset([(prefix, "", tags)])))

    def _lexeme(self, lemma: str, group: list[tuple[str, str, Tags]]) -> Lexeme:
        stem = commonprefix([rest for _, rest, _ in group])
        shared = shared_length(stem, lemma)
        if shared >= SHORTEST_STEM:
            stem = stem[:shared]
        cells = frozenset((prefix, rest[len(stem) :], tags) for prefix, rest, tags in group)
        return Lexeme(lemma, stem, self._pattern(cells))

    def _pattern(self, cells: frozenset[tuple[str, str, Tags]]) -> Pattern:
        if cells not in self._patterns:
            supplements = {Supplement(p, suffix, tag) for p, suffix, tags in cells for tag in tags}
            self._patterns[cells] = tuple(sorted(supplements))
        return self._patterns[cells]
