"""Shares the frequencies of word forms among the lexemes that can yield them."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from morph.arrays.ragged import Table
from morph.bundling.fi.patterns import per_pattern, word_class
from morph.bundling.fi.tags import fields_of, retag, upos_of
from morph.lexicon.language import Tail
from morph.lexicon.patterns import Lexeme, Pattern

SHORTEST_HEAD = 4
ROUNDS = 20
# Below 1, lexemes with the same forms settle at shares set by their priors, and none dies out.
TEMPERING = 0.8
UNSEEN = 1.0  # in a billion words; the list stops at 10
# Rough starting odds against a tag's fields. Without them the rounds can settle on "hyvin" as
# the instructive of hyvä.
RARITY = {
    "STYLE=ARCHAIC": 0.002,
    "STYLE=NONSTANDARD": 0.05,
    "MOOD=POTN": 0.02,
    "MOOD=IMPV": 0.1,
    "CASE=INS": 0.02,
    "CASE=ABE": 0.02,
    "CASE=COM": 0.01,
    "CASE=ESS": 0.1,
    "CASE=TRA": 0.1,
    "NUM=PL": 0.3,
    "PERS=SG0": 0.1,
    "CMP=CMP": 0.1,
    "CMP=SUP": 0.1,
    "POSS=": 0.03,
    "CLIT=": 0.02,
    "PCP=NEG": 0.05,
}


@per_pattern
def _tags_by_suffix(pattern: Pattern) -> dict[str, list[str]]:
    tags: dict[str, list[str]] = {}
    for _, suffix, tag in pattern:
        tags.setdefault(suffix, []).append(tag)
    return tags


class Index:
    """Finds the readings of lower-case forms."""

    def __init__(self, lexemes: Sequence[Lexeme], tails: Sequence[Tail] = ()) -> None:
        self._stems: dict[str, list[tuple[int, dict[str, list[str]]]]] = {}
        for number, lexeme in enumerate(lexemes):
            entry = number, _tags_by_suffix(lexeme.pattern)
            self._stems.setdefault(lexeme.stem.lower(), []).append(entry)
        self._tails = tails
        self._tail_texts = tuple(tail.text for tail in tails)

    def whole(self, form: str) -> Iterator[tuple[int, str]]:
        """The number of each lexeme that has this form, with its tag."""
        for length in range(len(form) + 1):
            for number, tags in self._stems.get(form[:length], ()):
                for tag in tags.get(form[length:], ()):
                    yield number, tag

    def head_readings(self, form: str, upos: str) -> list[tuple[int, str]]:
        """The readings in one class of the form, or else of the longest head that it ends in."""
        for start in range(max(1, len(form) - SHORTEST_HEAD + 1)):
            if found := [each for each in self.readings(form[start:]) if upos_of(each[1]) == upos]:
                return found
        return []

    def readings(self, form: str) -> list[tuple[int, str]]:
        found = [(number, tag) for number, tag in self.whole(form) if "BOUND" not in tag]
        if form.endswith(self._tail_texts):
            for tail in self._tails:
                if form.endswith(tail.text):
                    hosts = self.whole(form.removesuffix(tail.text))
                    found += [(number, tail.tags[tag]) for number, tag in hosts if tag in tail.tags]
        return found


def estimate(
    lexemes: Sequence[Lexeme], tails: Sequence[Tail], counts: Mapping[str, float]
) -> list[Lexeme]:
    """Replaces priors by frequencies, learning by EM how common each lexeme and each tag is."""
    index = Index(lexemes, tails)
    tag_numbers: dict[str, int] = {}
    rows = [
        (form_number, lexeme, tag_numbers.setdefault(retag(tag, DRV=""), len(tag_numbers)))
        for form_number, form in enumerate(counts)
        for lexeme, tag in index.readings(form)
    ]
    form_ids, lexeme_ids, tag_ids = np.array(rows).T
    tokens = np.array(list(counts.values()))[form_ids]
    priors = np.array([lexeme.frequency for lexeme in lexemes])[lexeme_ids]
    # The lexemes of an irregular word (olla, on, lienee) each get the whole word's frequency.
    numbers: dict[tuple[str, str], int] = {}
    words = [
        numbers.setdefault((lexeme.lemma, word_class(lexeme)), len(numbers)) for lexeme in lexemes
    ]
    word_ids = np.array(words)[lexeme_ids]
    classes = np.unique([fields_of(tag)["UPOS"] for tag in tag_numbers], return_inverse=True)[1]
    rarity = np.array([rarity_of(tag) for tag in tag_numbers])

    frequencies: Table = np.ones(len(numbers))
    tag_shares = rarity
    for _ in range(ROUNDS):
        weights = priors * ((frequencies + UNSEEN)[word_ids] * tag_shares[tag_ids]) ** TEMPERING
        shares = weights / np.bincount(form_ids, weights)[form_ids]
        frequencies = np.bincount(word_ids, shares * tokens, len(numbers))
        # Damped counts keep a few very common words from deciding for their whole class.
        tag_counts = np.bincount(tag_ids, shares * np.sqrt(tokens)) + rarity
        tag_shares = tag_counts / np.bincount(classes, tag_counts)[classes]
    return [
        lexeme._replace(frequency=frequency)
        for lexeme, frequency in zip(lexemes, frequencies[words].tolist(), strict=True)
    ]


def rarity_of(tag: str) -> float:
    return float(np.prod([odds for field, odds in RARITY.items() if field in tag]))
