"""The bundled models on model-labelled cases that were chosen to be hard."""

from pathlib import Path

import pytest

import morph

MODELS = {name: morph.load(name) for name in ("fi", "pl")}


def cases(name):
    lines = (Path(__file__).with_name("cases") / f"{name}.tsv").read_text("utf-8").split("\n")
    return [line.split("\t")[:-1] for line in lines[1:] if line]


@pytest.mark.parametrize(("model", "form", "lemmas"), cases("words"))
def test_the_set_has_the_lemmas(model, form, lemmas):
    assert set(lemmas.split()) <= {each.lemma for each in MODELS[model].analyze([form])[0]}


@pytest.mark.parametrize(("model", "lemma", "upos", "feats", "first"), cases("forms"))
def test_the_standard_form_is_first(model, lemma, upos, feats, first):
    assert MODELS[model].generate(lemma, upos=upos, feats=feats)[0].form in first.split()


@pytest.mark.parametrize(("model", "form", "parts"), cases("parts"))
def test_the_parts(model, form, parts):
    assert list(MODELS[model].analyze([form])[0][0].parts) == parts.split()


@pytest.mark.parametrize(
    ("sentence", "lemma"),
    [
        ("Wiem , ze on juz spi .", "że"),
        ("Wrócił ze szkoły późno .", "z"),
        ("On wie , ze to jest dom .", "że"),
    ],
)
def test_the_sentence_tells_whether_diacritics_are_missing(sentence, lemma):
    [chosen] = MODELS["pl"].tag([sentence.split()])
    assert chosen[sentence.split().index("ze")].lemma == lemma


@pytest.mark.parametrize(
    ("word", "is_derived"), [("keskustelu", True), ("katu", False), ("koulu", False)]
)
def test_only_a_noun_from_a_verb_has_derivation_u(word, is_derived):
    assert ("Derivation=U" in MODELS["fi"].analyze([word])[0][0].feats) == is_derived


def test_a_guess_is_never_sure():
    assert sum(each.score for each in MODELS["fi"].analyze(["blorppauksessa"])[0]) < 0.8


def test_a_new_compound_is_generated_in_the_harmony_of_its_last_part():
    first = MODELS["fi"].generate("kirahvipeli", feats="Case=Nom|Clitic=Ko|Number=Sing")[0]
    assert (first.form, first.origin) == ("kirahvipelikö", "guess")


def test_a_users_entry_is_a_part_of_compounds(tmp_path):
    (tmp_path / "mine.tsv").write_text("blörppi like keppi\n", "utf-8")
    found = morph.load("fi", lexicon=tmp_path / "mine.tsv").analyze(
        ["puublörpillä", "blörpinpalat"]
    )
    assert [each[0].parts for each in found] == [("puu", "blörppi"), ("blörppi", "pala")]
