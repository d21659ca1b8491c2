"""An accent that moves within the stem, as in Greek εκτάσεις and έκταση or German Häuser."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping

from morph.guessers.candidates import AS_IT_IS, NO_ACCENT

FEWEST_LEMMAS = 10
LEAST_SHARE = 0.005  # of the lemmas
FURTHEST = 4  # vowels from the stem's end

Accents = Mapping[int, int]  # each letter with the accent, and that letter without it


def _without(letter: str, mark: str) -> str:
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", letter).replace(mark, ""))


def find_accents(pairs: Iterable[tuple[str, str]]) -> Accents:
    """Of the mark by which the stems of forms and lemmas most often differ, if any often does."""
    moved, lemmas, letters = set(), set(), set[str]()
    for form, lemma in pairs:
        lemmas.add(lemma)
        form, lemma = form.lower(), lemma.lower()
        letters.update(form, lemma)
        if form.startswith(lemma[:-1]):
            continue
        for index, (own, other) in enumerate(zip(form[:-1], lemma[:-1], strict=False)):
            if own != other:
                first, second = (unicodedata.normalize("NFD", each) for each in (own, other))
                if first[0] == second[0] and form[index + 1] == lemma[index + 1]:
                    moved |= {(mark, lemma) for mark in set(first[1:]) ^ set(second[1:])}
                break
    for mark, count in Counter(mark for mark, _ in sorted(moved)).most_common(1):
        if count >= max(FEWEST_LEMMAS, LEAST_SHARE * len(lemmas)):
            cased = {each for letter in letters for each in (letter, letter.upper())}
            twins = ((letter, _without(letter, mark)) for letter in sorted(cased))
            return {ord(a): ord(b) for a, b in twins if a != b and len(a) == len(b) == 1}
    return {}


def accent_rule(stem: str, wanted: str, accents: Accents) -> int | None:
    """What turns the stem into one that differs only in accents; None if no rule does."""
    if stem == wanted:
        return AS_IT_IS
    vowels = [
        letter for letter in wanted if accents.get(ord(letter), ord(letter)) in accents.values()
    ]
    places = [place for place, letter in enumerate(reversed(vowels), 1) if ord(letter) in accents]
    if not places:
        return NO_ACCENT
    return NO_ACCENT + places[0] if len(places) == 1 and places[0] <= FURTHEST else None
