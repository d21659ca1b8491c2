"""Shares the frequency of each word form among the dictionary entries that have it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from morph.arrays.ragged import owners_of
from morph.bundling.pl.sgjp import Homonym
from morph.bundling.pl.tags import grammatical_class
from morph.lexicon.patterns import Pattern

ROUNDS = 10
UNSEEN = 0.1  # keeps the rate of an unattested entry above zero
WELL_ATTESTED = 300.0
RAREST_SLOT = 1e-4
SHARED_FORM_TRUST = 0.01
UNLIKELY_CLASSES = ("brev", "frag", "interj")


@dataclass
class Cells:
    """One row for each distinct form of each lexeme."""

    homonyms: NDArray[np.intp]
    lexemes: NDArray[np.intp]  # counted through all homonyms
    slots: NDArray[np.intp]  # stands for the set of tags that the form has in its lexeme
    forms: NDArray[np.intp]  # an index into `words`, whose last item stands for any other form
    words: list[str]


def _slots_of(pattern: Pattern, slot_ids: dict[tuple[str, ...], int]) -> dict[tuple[str, str], int]:
    tags: dict[tuple[str, str], list[str]] = {}
    for prefix, suffix, tag in pattern:
        tags.setdefault((prefix, suffix.lower()), []).append(tag)
    return {key: slot_ids.setdefault(tuple(each), len(slot_ids)) for key, each in tags.items()}


def cells_of(homonyms: Sequence[Homonym], words: Sequence[str]) -> Cells:
    word_ids = {word: index for index, word in enumerate(words)}
    slot_ids: dict[tuple[str, ...], int] = {}
    pattern_slots: dict[int, dict[tuple[str, str], int]] = {}
    owners, sizes = [], []
    slots: list[int] = []
    forms: list[int] = []
    for index, homonym in enumerate(homonyms):
        for lexeme in homonym.lexemes:
            if id(lexeme.pattern) not in pattern_slots:
                pattern_slots[id(lexeme.pattern)] = _slots_of(lexeme.pattern, slot_ids)
            affixes, stem = pattern_slots[id(lexeme.pattern)], lexeme.stem.lower()
            forms += [
                word_ids.get(prefix + stem + suffix, len(words)) for prefix, suffix in affixes
            ]
            slots += affixes.values()
            owners.append(index)
            sizes.append(len(affixes))
    lexemes = owners_of(sizes)
    return Cells(np.array(owners)[lexemes], lexemes, np.array(slots), np.array(forms), [*words, ""])


def _prior(homonym: Homonym) -> float:
    """Decides between entries that the counts cannot tell apart, such as kowal and Kowal."""
    lemma, _, pattern, *_ = homonym.lexemes[0]
    prior = 0.03 if homonym.dated else 1.0
    if lemma[:1].isupper():
        prior *= 0.2
    # A noun's entry also holds its abbreviation.
    tags = (each.tag for lexeme in homonym.lexemes for each in lexeme.pattern)
    if all(grammatical_class(tag) in UNLIKELY_CLASSES for tag in tags):
        prior *= 0.03
    if pattern[0].tag.startswith("subst:sg.pl"):
        prior *= 0.1  # go the board game
    return prior


def share_out(
    homonyms: Sequence[Homonym], cells: Cells, counts: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Each cell's part of its form's count, by expectation and maximisation.

    A cell expects its entry's rate times its slot's usual share. Rates rest mainly on the forms
    that an entry has to itself, so that a common homograph (sobie) cannot carry a rare one (soba).
    """
    owners, slots, forms = cells.homonyms, cells.slots, cells.forms
    priors = np.array([_prior(homonym) for homonym in homonyms])
    rates, usual = priors, np.full(slots.max() + 1, 0.1)
    trust = np.where((np.bincount(forms)[forms] > 1) & (counts[forms] > 0), SHARED_FORM_TRUST, 1.0)
    for _ in range(ROUNDS):
        expected = rates[owners] * usual[slots]
        shares = counts[forms] * expected / np.bincount(forms, expected)[forms]
        totals = np.bincount(owners, shares)[owners]
        reliable = totals > WELL_ATTESTED
        seen = np.bincount(slots[reliable], shares[reliable] / totals[reliable], len(usual))
        usual = (seen + 0.05) / (np.bincount(slots[reliable], minlength=len(usual)) + 1)
        usual = np.maximum(usual, RAREST_SLOT)
        evidence = np.bincount(owners, trust * shares) + UNSEEN
        rates = priors**0.25 * evidence / np.bincount(owners, trust * usual[slots])
    return shares


def attribute(
    homonyms: Sequence[Homonym], frequencies: Mapping[str, float]
) -> tuple[Cells, NDArray[np.float64]]:
    """The cells, with how often each occurs in a billion words."""
    cells = cells_of(homonyms, list(frequencies))
    return cells, share_out(homonyms, cells, np.array([*frequencies.values(), 0.0]))
