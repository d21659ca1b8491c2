"""`morph train` on the treebank of an invented language, from raw text to readings."""

import itertools
import random

import pytest

import morph
from morph.pipelines.cli import main
from morph.training.context import train_context
from morph.training.extras import choose_extras
from morph.training.guesser.accents import find_accents
from morph.training.guesser.classes import rule_of
from morph.training.guesser.starts import StemChanges
from morph.training.loop import Run
from morph.training.treebank import read_treebank

STEMS = ["".join(each) for each in itertools.product("ptk", "aoué", "lmrs", "bdv", "aou")]
random.Random(0).shuffle(STEMS)
NOUNS, VERBS, NEW = STEMS[:150], STEMS[150:250], STEMS[250:290]
SOFT = {"p": "b", "t": "d", "k": "g"}


def noun(stem, case, is_soft=False):
    """Nominative and accusative look alike, and a noun's start softens after `i`."""
    form = (SOFT[stem[0]] + stem[1:] if is_soft else stem) + {"Gen": "n", "Dat": "ye"}.get(case, "")
    return form, stem, "NOUN", f"Case={case}"


def sentence(chance):
    verb, (one, two, three) = chance.choice(VERBS), chance.choices(NOUNS, k=3)
    words = [
        ("A", "a", "DET", "_"),
        noun(one, "Nom"),
        (verb + "dim", verb + "mek", "VERB", "Mood=Ind"),
    ]
    words += chance.choice([[noun(two, "Acc")], [noun(two, "Gen"), noun(three, "Acc")]])
    if chance.random() < 0.6:
        words += [("i", "i", "ADP", "_"), ("'r", "a", "DET", "_"), noun(three, "Dat", True)]
    words.append((mark := chance.choice("..;"), mark, "PUNCT", "_"))
    text = " ".join(word[0] for word in words).replace(" '", "'").replace(f" {mark}", mark)
    rows = (f"{n}\t{f}\t{x}\t{u}\t_\t{m}\t_\t_\t_\t_\n" for n, (f, x, u, m) in enumerate(words, 1))
    return f"# text = {text}\n{''.join(rows)}\n"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, chance = tmp_path_factory.mktemp("treebank"), random.Random(0)
    odd = "1\tA\tA\tDET\t_\t_\t_\t_\t_\t_\n\n"
    (folder / "a.conllu").write_text("".join(sentence(chance) for _ in range(240)) + odd)
    # A dictionary with tags of its own. Its last lemmas are such as no rule could give.
    entries = [(stem + "n", stem, "<s><x2>") for stem in NOUNS]
    entries += [(stem, stem, "<s><x1>") for stem in NOUNS]
    entries += [(stem + "dim", stem + "r", "<w>") for stem in VERBS]
    entries += [("zuzun", "osto", "<s><x2>"), ("zuzudim", "wenr", "<w>")]
    (folder / "b.txt").write_text("".join("^{}/{}{}$\n".format(*entry) for entry in entries))
    return folder


@pytest.fixture(scope="module")
def model(files):
    data = [str(files / "a.conllu"), str(files / "b.txt")]
    assert main(["train", *data, "--output", str(files / "model"), "--quiet"]) == 0
    return morph.load(files / "model")


def test_raw_text_gets_the_treebanks_sentences_words_and_labels(model):
    first, second = model.annotate(
        f"A {NEW[0]} {NEW[1]}dim {NEW[2]}; A {NOUNS[0]} {VERBS[0]}dim i'r"
    )
    assert [word.feats for word in first[1:4]] == ["Case=Nom", "Mood=Ind", "Case=Acc"]
    assert [word.lemma for word in first] == ["a", NEW[0], NEW[1] + "mek", NEW[2], ";"]
    assert [word.form for word in second[-2:]] == ["i", "'r"]


def test_a_new_word_gets_each_reading_that_it_may_have(model):
    for analyses in model.analyze(NEW[:10]):
        scores = {each.feats: each.score for each in analyses}
        assert 0.1 < scores["Case=Nom"] < 0.9 and 0.1 < scores["Case=Acc"] < 0.9
        assert sum(scores.values()) <= 1.001


def test_a_changed_start_is_undone(model):
    found = model.analyze([noun(stem, "Dat", True)[0] for stem in NEW])
    assert [each[0].lemma for each in found] == NEW


def test_a_lemma_takes_its_usual_case_and_capitals_keep_their_word(model):
    accented = next(stem for stem in NOUNS if "é" in stem and model.knows([stem])[0])
    article, shouted = model.analyze(["A", accented.replace("é", "e").upper()])
    assert article[0].lemma == "a" and article[0].score > 0.9
    assert accented in [each.lemma for each in shouted]


def test_a_dictionary_speaks_in_the_treebanks_tags_and_lemmas(model):
    assert [each[0][:3] for each in model.analyze(["zuzun", "zuzudim"])] == [
        ("osto", "NOUN", "Case=Gen"),
        ("wenmek", "VERB", "Mood=Ind"),
    ]
    assert not any("<" in tag for tag in model.tagset.ids)


def test_generation_fills_a_paradigms_gaps(model):
    stems = [stem for stem in NOUNS if model.knows([stem])[0]][:20] + NEW[:5]
    for stem in stems:
        forms = {(each.form, each.feats) for each in model.generate(stem, upos="NOUN")}
        cells = (noun(stem, case, case == "Dat") for case in ("Nom", "Acc", "Gen", "Dat"))
        assert forms == {(form, feats) for form, _, _, feats in cells}
    assert not morph.load(model.folder.path, guess=False).generate(NEW[0])


def test_the_card_has_held_out_scores_from_raw_text(model):
    *_, source, _, names, _, row = (model.folder.path / "CARD.md").read_text().splitlines()
    assert "held-out" in source and "raw text" in source
    assert names == "| Sentences | Words | Lemmas | UPOS | UFeats |"
    assert all(float(score) > 90 for score in row.strip("|").split("|"))


def test_a_dictionarys_model_takes_the_labels_of_its_context_treebank(files, tmp_path, capsys):
    assert main(["train", str(files / "b.txt"), "--output", str(tmp_path / "model")]) == 0
    assert "| Set accuracy |" in capsys.readouterr().out
    sentences = read_treebank(files / "a.conllu")
    train_context(morph.load(tmp_path / "model"), sentences, run=Run(epochs=1, quiet=True))
    [[best, *_]] = morph.load(tmp_path / "model").analyze(["zuzun"])
    assert best[:4] == ("osto", "NOUN", "Case=Gen", "<s><x2>")


def test_capitals_find_words_that_lose_marks_in_them(tmp_path):
    words = "kız", "iyi", "ışık", "χώρα", "λόγος"
    (tmp_path / "a.tsv").write_text("".join(f"{word}\t{word}\tN\n" for word in words))
    assert main(["train", str(tmp_path / "a.tsv"), "--output", str(tmp_path / "m"), "--quiet"]) == 0
    found = morph.load(tmp_path / "m").analyze(["KIZ", "İYİ", "Işık", "ΧΩΡΑ", "ΛΟΓΟΣ"])
    assert tuple(each[0].lemma for each in found) == words


def test_a_moving_accent_is_one_rule_for_all_stems():
    pairs = [(f"a{stem[:1]}átas", f"á{stem[:1]}ato{n}") for n, stem in enumerate(STEMS[:20])]
    changes = StemChanges((), find_accents(pairs))
    assert rule_of("arkátas", "árkato", (), changes) == rule_of("amátas", "ámato", (), changes)
    assert rule_of("amátas", "ámato", (), changes)[1:3] == (2, "o")
    assert not find_accents((stem + "n", stem) for stem in STEMS)


def test_compounds_and_clitics_are_induced_and_kept_only_for_a_gain():
    words = {}
    for stem, case in itertools.product(NOUNS[:40], ["", "n", "ye", "de"]):
        words[stem + case] = [(stem, (f"N;C{case}",))]
        words[stem + case + "kin"] = [(stem, (f"N;C{case};FOC",))]
        words[NOUNS[0] + "n" + stem + case] = [(NOUNS[0] + "n" + stem, (f"N;C{case}",))]
    tags = sorted({tag for readings in words.values() for tag in readings[0][1]})
    every = choose_extras(words, tags, lambda extra: len(extra.names), 100, Run(quiet=True))
    assert every.names == ("compounds", "clitics", "diacritics")
    assert list(every.fields["modifier_tags"]) == ["N;Cn"]
    assert [(tail.text, tail.tags["N;Cn"]) for tail in every.fields["tails"]] == [
        ("kin", "N;Cn;FOC")
    ]
    chosen = choose_extras(
        words, tags, lambda extra: "clitics" in extra.names, 100, Run(quiet=True)
    )
    assert (chosen.names, chosen.steps) == (("clitics",), ())
