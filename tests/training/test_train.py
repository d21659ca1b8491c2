"""`morph train` with the default recipe, on an invented language."""

import itertools
import random

import pytest

import morph
from morph.pipelines.cli import main
from morph.training.loop import Run

NOUN = {"": "N;NOM;SG", "n": "N;GEN;SG", "lar": "N;NOM;PL", "larn": "N;GEN;PL", "de": "N;LOC;SG"}
VERB = {"mek": "V;NFIN", "di": "V;PST;3", "dim": "V;PST;1", "yor": "V;PRS;3", "yorum": "V;PRS;1"}
NOUN |= {"larde": "N;LOC;PL", "ye": "N;DAT;SG"}
VERB |= {"din": "V;PST;2", "yorsun": "V;PRS;2"}
STEMS = ["".join(each) for each in itertools.product("bkpst", "aou", "lmrs", "kpt", "aou")]
random.Random(0).shuffle(STEMS)


def paradigm(number):
    stem = STEMS[number]
    endings, lemma = (VERB, stem + "mek") if number % 2 else (NOUN, stem)
    return [(stem + ending, lemma, tag) for ending, tag in endings.items()]


def write(path, rows):
    path.write_text("".join("\t".join(row) + "\n" for row in rows))
    return path


def train(data, output, *options):
    assert main(["train", str(data), "--output", str(output), "--quiet", *options]) == 0
    return morph.load(output)


def share_exact(analyzer, rows):
    found = analyzer.analyze([form for form, _, _ in rows])
    exact = [
        [(a.lemma, a.tag) for a in each] == [row[1:]] for row, each in zip(rows, found, strict=True)
    ]
    return sum(exact) / len(rows)


@pytest.fixture
def dictionary(tmp_path):
    return write(tmp_path / "data.tsv", [row for n in range(200) for row in paradigm(n)])


def test_a_dictionary_teaches_its_own_words_and_new_lemmas(dictionary, tmp_path):
    analyzer = train(dictionary, tmp_path / "model")
    assert share_exact(analyzer, [row for n in range(200) for row in paradigm(n)]) == 1
    assert share_exact(analyzer, [row for n in range(200, 240) for row in paradigm(n)]) > 0.95
    forms = analyzer.generate(STEMS[301] + "mek")
    assert {(f.form, f.tag) for f in forms} == {(form, tag) for form, _, tag in paradigm(301)}
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data.tsv", "model"]


def test_a_word_list_lends_lemmas_that_no_rule_gives(tmp_path):
    def irregular(number):
        return [(form, "x" + lemma[::-1], tag) for form, lemma, tag in paradigm(number)]

    chance = random.Random(1)
    shuffled = [chance.sample(irregular(n), 7) for n in range(300)]
    analyzer = train(
        write(tmp_path / "data.tsv", [r for rows in shuffled for r in rows[:4]]), tmp_path / "m"
    )
    assert share_exact(analyzer, [rows[4] for rows in shuffled]) > 0.9


def test_without_lemmas_a_word_is_its_own(tmp_path):
    rows = [(form, "_", tag) for n in range(150) for form, _, tag in paradigm(n)]
    analyzer = train(write(tmp_path / "data.tsv", rows), tmp_path / "model")
    assert share_exact(analyzer, [(form, form, tag) for form, _, tag in paradigm(400)]) == 1


def test_a_treebank_also_teaches_context(tmp_path):
    def sentence(first, upos, stem):
        words = [(first, "DET" if upos == "NOUN" else "PRON"), (stem, upos)]
        return "".join(
            f"{i}\t{w}\t{w}\t{u}\t_\t_\t_\t_\t_\t_\n" for i, (w, u) in enumerate(words, 1)
        )

    pairs = itertools.product([("bu", "NOUN"), ("ben", "VERB")], STEMS[:80])
    (tmp_path / "data.conllu").write_text("\n".join(sentence(*a, stem) for a, stem in pairs) + "\n")
    tagged = train(tmp_path / "data.conllu", tmp_path / "model").tag(
        [["bu", STEMS[3]], ["ben", STEMS[3]]]
    )
    assert [words[1].upos for words in tagged] == ["NOUN", "VERB"]


@pytest.mark.parametrize("lines", [1, 2, 9])
def test_tiny_data_still_gives_a_model(tmp_path, lines):
    rows = (paradigm(0) + paradigm(1))[:lines]
    analyzer = train(write(tmp_path / "data.tsv", rows), tmp_path / "model")
    assert share_exact(analyzer, rows) == 1 and all(analyzer.analyze(["Zzzlar", "12", "?"]))


def test_an_interrupted_run_resumes_to_the_same_model(dictionary, tmp_path, monkeypatch):
    said = []

    def say(_, message):
        said.append(message)
        if "epoch 2" in message and not any("resuming" in each for each in said):
            raise KeyboardInterrupt

    unbroken = train(dictionary, tmp_path / "unbroken")
    monkeypatch.setattr(Run, "say", say)
    assert main(["train", str(dictionary), "--output", str(tmp_path / "model")]) == 130
    assert not (tmp_path / "model").exists()
    assert (
        train(dictionary, tmp_path / "model").folder.fingerprint() == unbroken.folder.fingerprint()
    )
    assert "guesser: resuming after epoch 1" in said


def test_a_model_can_be_written_to_a_bucket(dictionary, gcs, capsys):
    assert main(["train", str(dictionary), "--epochs", "1", "--output", f"{gcs}/model"]) == 0
    assert main(["analyze", "--model", f"{gcs}/model", STEMS[0] + "lar"]) == 0
    assert capsys.readouterr().out.split("\t")[1] == STEMS[0]


def test_nothing_is_replaced_unasked(dictionary, tmp_path, capsys):
    model, command = tmp_path / "model", ["train", str(dictionary), "--epochs", "1", "--output"]
    assert main([*command, str(tmp_path), "--overwrite"]) == 1
    assert "something other than a model" in capsys.readouterr().err
    assert main([*command, str(model)]) == 0
    (model / "notes.txt").write_text("mine")
    assert main([*command, str(model)]) == 1
    assert "--overwrite" in capsys.readouterr().err
    assert main([*command, str(model), "--overwrite"]) == 0
    assert (model / "notes.txt").read_text() == "mine"
