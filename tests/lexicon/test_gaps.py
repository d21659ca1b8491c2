"""Generation fills a paradigm's gaps, but keeps what belongs to the lemma."""

import itertools

import pytest

from morph.lexicon.compiler import compile_lexicon
from morph.lexicon.gaps import GapFiller
from morph.lexicon.language import Language
from morph.lexicon.paradigms import Paradigms
from morph.lexicon.patterns import PatternInducer
from morph.lexicon.universal import universal

STEMS = ["".join(each) for each in itertools.product("bdgk", "aeiou", "lmn", "t")]


@pytest.fixture(scope="module")
def fill():
    """Nouns in -lt are feminine, and the singular of one in four has both genders."""
    rows = [("sart", "sart", "Gender=Fem|Number=Sing"), ("solt", "solt", "Number=Sing")]
    for number, stem in enumerate(STEMS):
        own, other = ("Masc", "Fem") if number % 3 else ("Fem", "Masc")
        rows += [(stem, stem, f"Gender={own}|Number=Sing")]
        rows += [(stem, stem, f"Gender={other}|Number=Sing")] * (number % 4 == 0)
        rows += [(stem + "au", stem, f"Gender={own}|Number=Plur")]
    single = PatternInducer(()).single
    lexemes = [single(lemma, form, (f"NOUN|{feats}",)) for form, lemma, feats in rows]
    compiled = compile_lexicon(Language(lexemes, universal))
    paradigms = Paradigms(compiled.lexicon, compiled.tagset)
    filler = GapFiller(paradigms, compiled.tagset)
    return lambda lemma: filler(lemma, list(paradigms.of(lemma, None)), None)


def test_a_noun_keeps_its_gender_though_the_data_has_slips(fill):
    assert fill("sart") == {"NOUN|Gender=Fem|Number=Plur": "sartau"}


@pytest.mark.parametrize(("lemma", "gender"), [("solt", "Fem"), ("zyt", "Masc")])
def test_a_noun_without_a_gender_gets_that_of_nouns_like_it(fill, lemma, gender):
    assert fill(lemma) == {
        f"NOUN|Gender={gender}|Number=Sing": lemma,
        f"NOUN|Gender={gender}|Number=Plur": lemma + "au",
    }
