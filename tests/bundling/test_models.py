"""What the Finnish and Polish models must know, a word for each kind."""

import pytest

import morph
from morph.model_folder.folder import ModelFolder

MODELS = {name: morph.load(name) for name in ("fi", "pl")}


def analyses(model, word):
    return MODELS[model].analyze([word])[0]


@pytest.mark.parametrize(
    ("model", "word", "lemma", "upos", "feature", "origin"),
    [
        ("fi", "taloissammekin", "talo", "NOUN", "Clitic=Kin", "lexicon"),
        ("fi", "ostaisihan", "ostaa", "VERB", "Mood=Cnd", "lexicon"),
        ("fi", "kauneimmalle", "kaunis", "ADJ", "Degree=Sup", "lexicon"),
        ("fi", "rei’issä", "reikä", "NOUN", "Case=Ine", "lexicon"),
        ("fi", "TAMPEREELLA", "Tampere", "PROPN", "Case=Ade", "lexicon"),
        ("fi", "YK:ssa", "YK", "PROPN", "Case=Ine", "lexicon"),
        ("fi", "1870-luvulta", "1870-luku", "NOUN", "Case=Abl", "compound"),
        ("fi", "kirahvilasagnessa", "kirahvilasagne", "NOUN", "Case=Ine", "compound"),
        ("fi", "27:ssä", "27", "NUM", "Case=Ine", "shape"),
        ("fi", "#kesä", "#kesä", "NOUN", "Case=Nom", "shape"),
        ("fi", "suomessa", "Suomi", "PROPN", "Case=Ine", "restored"),
        ("fi", "aiempaa", "aiempi", "ADJ", "Degree=Pos", "lexicon"),
        ("fi", "haluis", "haluta", "VERB", "Mood=Cnd", "lexicon"),
        ("fi", "😀", "😀", "SYM", "_", "shape"),
        ("fi", "Москва", "Москва", "X", "Foreign=Yes", "shape"),
        ("fi", "poydalla", "pöytä", "NOUN", "Case=Ade", "restored"),
        ("fi", "sahkokirahvin", "sähkökirahvi", "NOUN", "Case=Gen", "restored"),
        ("fi", "Brznakille", "Brznak", "PROPN", "Case=All", "guess"),
        ("pl", "najładniej", "ładnie", "ADV", "Degree=Sup", "lexicon"),
        ("pl", "niosłam", "nieść", "VERB", "Gender=Fem", "lexicon"),
        ("pl", "psom", "pies", "NOUN", "Case=Dat", "lexicon"),
        ("pl", "nieczytających", "czytać", "ADJ", "Polarity=Neg", "lexicon"),
        ("pl", "ludźmi", "człowiek", "NOUN", "Case=Ins", "lexicon"),
        ("pl", "Zjednoczonych", "Zjednoczony", "ADJ", "Number=Plur", "lexicon"),
        ("pl", "warszawie", "Warszawa", "PROPN", "Case=Loc", "restored"),
        ("pl", "chcialbym", "chcieć", "VERB", "Gender=Masc", "restored"),
        ("pl", "Grzmotnikiewiczowi", "Grzmotnikiewicz", "PROPN", "Case=Dat", "guess"),
        ("pl", "zblorpowałem", "zblorpować", "VERB", "Tense=Past", "guess"),
    ],
)
def test_the_first_analysis(model, word, lemma, upos, feature, origin):
    first = analyses(model, word)[0]
    assert (first.lemma, first.upos, first.origin) == (lemma, upos, origin)
    assert feature in first.feats.split("|")


@pytest.mark.parametrize(
    ("model", "word", "lemmas"),
    [
        ("fi", "tuli", {"tuli", "tulla"}),
        ("fi", "Kuusi", {"kuusi", "Kuusi"}),
        ("pl", "mam", {"mieć", "mama"}),
        ("pl", "Wrona", {"wrona", "Wrona"}),
        ("pl", "Nowym", {"nowy", "Nowy"}),
        ("pl", "godz.", {"godzina"}),
    ],
)
def test_the_set_is_complete(model, word, lemmas):
    assert lemmas <= {each.lemma for each in analyses(model, word)}


@pytest.mark.parametrize(
    ("word", "parts"),
    [("miestenvarastossa", ("mies", "varasto")), ("rautatiellä", ("rauta", "tie")), ("talo", ())],
)
def test_a_compound_has_its_parts(word, parts):
    assert analyses("fi", word)[0].parts == parts


@pytest.mark.parametrize(
    ("model", "lemma", "feats", "form", "origin"),
    [
        ("fi", "lakki", "Case=Ine|Number=Plur", "lakeissa", "lexicon"),
        ("fi", "blorppaus", "Case=Gen|Number=Sing", "blorppauksen", "guess"),
        ("fi", "blörppäys", "Case=Ine|Number=Sing", "blörppäyksessä", "guess"),
        ("pl", "człowiek", "Case=Dat|Number=Plur", "ludziom", "lexicon"),
        ("pl", "zblorpować", "Person=3|Number=Plur|Mood=Ind", "zblorpują", "guess"),
    ],
)
def test_generation(model, lemma, feats, form, origin):
    forms = MODELS[model].generate(lemma, feats=feats)
    assert (form, origin) in {(each.form, each.origin) for each in forms}
    assert all(set(feats.split("|")) <= set(each.feats.split("|")) for each in forms)


@pytest.mark.parametrize(("model", "lemma"), [("fi", "käsi"), ("fi", "juosta"), ("pl", "iść")])
def test_every_generated_form_is_analysed_back(model, lemma):
    forms = MODELS[model].generate(lemma)
    assert len(forms) > 30
    for form, found in zip(forms, MODELS[model].analyze([f.form for f in forms]), strict=True):
        assert (lemma, form.tag) in {(each.lemma, each.tag) for each in found}


@pytest.mark.parametrize("model", MODELS)
def test_a_model_is_small_and_names_its_licence(model):
    folder = ModelFolder.open(model)
    assert sum(file.stat().st_size for file in folder.files()) < 25e6
    assert "Licence" in (folder.path / "CARD.md").read_text()
