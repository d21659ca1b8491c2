"""Readings that a word list never showed whole, and that its guesser must put together."""

import itertools
import random

import numpy as np
import pytest

from morph._native.loader import kernel
from morph.arrays.ragged import text_of
from morph.cascade.steps import lay_out
from morph.cascade.workspace import new_workspace
from morph.guessers.candidates import spell_lemma, tag_of
from morph.lexicon.compiler import compile_lexicon
from morph.lexicon.language import Language
from morph.lexicon.patterns import PatternInducer
from morph.lexicon.tables import MAX_LENGTH
from morph.lexicon.universal import universal
from morph.training.annotator.lexicons import sets_of
from morph.training.guesser.classes import ClassedWords
from morph.training.guesser.examples import Material
from morph.training.guesser.starts import StemChanges

STEMS = ["".join(each) for each in itertools.product("pt", "aeiou", "lmrs", "bdv")]
SOFT = {"p": "b", "t": "d"}
spell = kernel(spell_lemma)


def rows():
    """No plural has a case ending or a soft start, and no name has a regular ending."""
    for stem in STEMS:
        yield stem, stem, "NOUN|Case=Nom|Number=Sing"
        yield stem + "ok", stem, "NOUN|Case=Nom|Number=Plur"
        yield stem + "nal", stem, "NOUN|Case=Ade|Number=Sing"
        yield SOFT[stem[0]] + stem[1:], stem, "NOUN|Case=Nom|Mutation=SM|Number=Sing"
    yield "ezek", "ez", "NOUN|Case=Ade|Number=Plur"
    yield "wy", "ow", "NOUN|Case=Nom|Mutation=SM|Number=Plur"
    yield "Ott", "Itt", "PROPN|Case=Ade|Number=Sing"


@pytest.fixture(scope="module")
def candidates():
    single = PatternInducer(()).single
    language = Language([single(lemma, form, (tag,)) for form, lemma, tag in rows()], universal)
    compiled, changes = compile_lexicon(language), StemChanges.of([row[:2] for row in rows()])
    classed = ClassedWords(sets_of(rows()), compiled, True, changes)
    describer = Material(language, compiled, classed, 48).describer(
        np.ones(len(classed.forms), bool), compiled
    )
    lexicon, guide, work = describer.lexicon, describer.guide, new_workspace(64 * MAX_LENGTH)

    def of(word):
        lay_out(lexicon, work, [word])
        inputs = describer.describe(work, np.zeros(1, np.int32), *describer.new_room(1))
        assert np.isfinite(inputs.evidence).all()
        return [
            (
                text_of(work.pool[work.pool[0] : spell(lexicon, guide, work, 0, label, rule)]),
                compiled.tagset.rows[tag_of(guide, label)][0],
            )
            for label, rule in zip(inputs.classes[0].tolist(), inputs.rules[0], strict=True)
            if label
        ]

    return of


@pytest.mark.parametrize(
    ("word", "reading"),
    [
        ("zurgoknal", ("zurg", "NOUN|Case=Ade|Number=Plur")),
        ("burgok", ("purg", "NOUN|Case=Nom|Mutation=SM|Number=Plur")),
        ("Zurgnal", ("Zurg", "PROPN|Case=Ade|Number=Sing")),
        ("Zurg'nal", ("Zurg", "PROPN|Case=Ade|Number=Sing")),
        ("zurg-nal", ("zurg", "NOUN|Case=Ade|Number=Sing")),
        ("palbenal", ("palb", "NOUN|Case=Ade|Number=Sing")),
    ],
)
def test_known_changes_are_combined(candidates, word, reading):
    assert reading in candidates(word)


def test_any_word_gets_lemmas_that_are_not_empty(candidates):
    chance = random.Random(0)
    pieces = [*"pbZ-':1éİ😊", "ok", "nal", "palb", "x" * 20]
    for _ in range(500):
        word = "".join(chance.choices(pieces, k=chance.randint(1, 6)))[:MAX_LENGTH]
        assert all(lemma for lemma, _ in candidates(word)), word
