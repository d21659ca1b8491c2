"""Generation fills a paradigm's gaps, but keeps what belongs to the lemma."""

import itertools

import pytest

import morph
from morph.lexicon.compiler import compile_lexicon
from morph.lexicon.language import Language
from morph.lexicon.patterns import PatternInducer
from morph.lexicon.universal import universal
from morph.training.assembly import start_model

STEMS = ["".join(each) for each in itertools.product("bdgk", "aeiou", "lmn", "t")]


@pytest.fixture(scope="module")
def analyzer(tmp_path_factory):
    """Two nouns in three are masculine, and the singular of one in four has both genders."""
    rows = [("sart", "sart", "Gender=Fem|Number=Sing"), ("solt", "solt", "Number=Sing")]
    for number, stem in enumerate(STEMS):
        own, other = ("Masc", "Fem") if number % 3 else ("Fem", "Masc")
        rows += [(stem, stem, f"Gender={own}|Number=Sing")]
        rows += [(stem, stem, f"Gender={other}|Number=Sing")] * (number % 4 == 0)
        rows += [(stem + "au", stem, f"Gender={own}|Number=Plur")]
    single = PatternInducer(()).single
    lexemes = [single(lemma, form, (f"NOUN|{feats}",)) for form, lemma, feats in rows]
    compiled = compile_lexicon(Language(lexemes, universal))
    return morph.load(
        start_model(tmp_path_factory.mktemp("model"), "default", compiled, ["gaps"]).path
    )


@pytest.mark.parametrize(("lemma", "gender"), [("sart", "Fem"), ("solt", "Masc"), ("zyt", "Masc")])
def test_a_noun_has_one_gender_though_the_data_has_slips(analyzer, lemma, gender):
    found = {(each.form, each.feats) for each in analyzer.generate(lemma) if "Gender" in each.feats}
    assert found == {
        (lemma, f"Gender={gender}|Number=Sing"),
        (lemma + "au", f"Gender={gender}|Number=Plur"),
    }
