import gzip
import json
import lzma
from html.parser import HTMLParser

import pyarrow.parquet as pq
import pytest

from morph.lexicon.compiler import compile_lexicon
from morph.lexicon.language import Language, Reading
from morph.lexicon.universal import universal
from morph.pipelines.cli import main
from morph.pipelines.evaluate import gold_reader
from morph.pipelines.evaluate.job import read_result
from morph.training.assembly import start_model
from morph.training.data.dataset import Dataset
from morph.training.induction import lexemes_of

KNOWN = [
    ("talo", "talo", "NOUN|Case=Nom"),
    ("talon", "talo", "NOUN|Case=Gen"),
    ("tuli", "tuli", "NOUN|Case=Nom"),
    ("tuli", "tulla", "VERB|Tense=Past"),
    ("Lintu", "lintu", "NOUN|Case=Nom"),
]
READINGS = [
    "talo\ttalo\tNOUN|Case=Nom\t4\n",
    "tuli\ttuli\tNOUN|Case=Nom\t3\n",
    "Lintu\tLintu\tPROPN|Case=Nom\t2\n",
    "uusi\tuusi\tADJ|Case=Nom\t1\n",
    "tuli\ttulla\tVERB|Tense=Past\t3\n",
]


def sentence(*words):
    lines = (
        f"{i}\t{f}\t{le}\t{u}\t_\t{fe}\t_\t_\t_\t_\n" for i, (f, le, u, fe) in enumerate(words, 1)
    )
    return "".join(lines) + "\n"


SENTENCE = sentence(
    ("talon", "talo", "NOUN", "Case=Gen"),
    ("Lintu", "Lintu", "PROPN", "Case=Nom"),
    ("lensi", "lentää", "VERB", "Tense=Past"),
    ("talo", "talo", "NOUN", "Case=Nom"),
    (".", ".", "PUNCT", "_"),
)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model")
    lexemes = lexemes_of(Dataset.of_readings(Reading(*fields) for fields in KNOWN))
    start_model(path, "default", compile_lexicon(Language(lexemes, universal)))
    return str(path)


@pytest.fixture
def evaluate(model, tmp_path):
    """Writes the gold files, runs the command and gives its status."""

    def run(files, *flags, output="out"):
        for name, content in files.items():
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        gold = [str(tmp_path / name) for name in files]
        return main(
            ["evaluate", *gold, "--model", model, "--output", f"{tmp_path / output}", *flags]
        )

    return run


def figures(folder):
    return read_result(str(folder)) | {"gold": None}


def test_a_dictionary_is_scored_by_sets_of_tokens(evaluate, tmp_path, capsys):
    assert evaluate({"gold.tsv": "".join(READINGS)}) == 0
    result = figures(tmp_path / "out")
    assert [result[name]["words"] for name in ("all", "seen", "unseen")] == [10, 9, 1]
    # 10 of the 13 gold readings are found, and 12 are given.
    assert result["all"]["both"] == {
        "accuracy": 70,
        "precision": 83.3333,
        "recall": 76.9231,
        "f": 80,
    }
    assert result["unseen"]["tags"]["recall"] == 0
    assert {name: each["words"] for name, each in result["by_origin"].items()} == {
        "lexicon": 9,
        "unknown": 1,
    }
    assert result["by_upos"]["VERB"]["words"] == 3
    assert result["confusions"]["classes"][0] == {
        "missed": "PROPN",
        "extra": "NOUN",
        "tokens": 2,
        "share": 66.6667,
        "examples": ["Lintu"],
    }
    errors = pq.read_table(tmp_path / "out/errors.parquet").to_pylist()
    assert [(row["form"], row["seen"]) for row in errors] == [("Lintu", True), ("uusi", False)]
    assert errors[0]["analyses"] == [{"lemma": "lintu", "tag": "NOUN|Case=Nom", "score": 1}]
    assert "70.00" in capsys.readouterr().out
    assert (tmp_path / "out/_SUCCESS").exists()


def test_a_treebank_is_scored_by_its_words(evaluate, tmp_path):
    assert evaluate({"gold.conllu": SENTENCE * 3}) == 0
    result = figures(tmp_path / "out")
    assert (result["all"]["words"], result["treebank_words"]) == (12, 12)
    assert (result["all"]["lemma_in_set"], result["all"]["reading_in_set"]) == (75, 50)
    assert sum(band["analyses"] for band in result["calibration"]["all"]) == 9


def test_the_sweep_foretells_a_threshold(tmp_path):
    words = [
        ("tuli", "tulla", "VERB", "_"),
        ("kuusi", "kuusi", "NOUN", "_"),
        ("voi", "voi", "NOUN", "_"),
    ]
    (tmp_path / "gold.conllu").write_text(sentence(*words))
    command = [
        "evaluate",
        f"{tmp_path}/gold.conllu",
        "--model",
        "fi",
        "--output",
        f"{tmp_path}/out",
    ]
    assert main([*command, "--threshold", "0.05"]) == 0
    result = figures(tmp_path / "out")
    sweep = {step["threshold"]: step["both"] for step in result["sweep"]["all"]}
    assert sweep[0.05] == result["all"]["both"]
    assert sweep[0]["recall"] > sweep[0.99]["recall"]


def test_ranges_parts_and_workers_change_nothing(evaluate, tmp_path, monkeypatch):
    whole = {"gold.conllu": SENTENCE * 20, "gold.tsv": "".join(READINGS)}
    assert evaluate(whole, "--workers", "1", output="whole") == 0
    monkeypatch.setattr(gold_reader, "RANGE_BYTES", 700)
    monkeypatch.setattr(gold_reader, "DICTIONARY_PART_BYTES", 900)
    cut = {
        "a.conllu": SENTENCE * 15,
        "b.conllu.gz": gzip.compress(SENTENCE.replace("\n", "\r\n").encode("utf-8-sig") * 5),
        "c.tsv": "".join(READINGS[:2]),
        "d.tsv.xz": lzma.compress("".join(READINGS[2:]).encode()),
    }
    assert evaluate(cut, "--workers", "2", output="cut") == 0
    assert figures(tmp_path / "cut") == figures(tmp_path / "whole")


def test_counts_of_the_same_readings_add_up_across_files(evaluate, tmp_path):
    assert evaluate({"a.tsv": "".join(READINGS), "b.tsv": READINGS[0]}) == 0
    assert figures(tmp_path / "out")["all"]["words"] == 14


def test_tags_only_gold_has_no_lemma_measures(evaluate, tmp_path):
    assert evaluate({"gold.tsv": "talon\t_\tNOUN|Case=Gen\n"}) == 0
    result = figures(tmp_path / "out")["all"]
    assert (result["tags"]["f"], result["first_lemma"]) == (100, None)


def test_the_report_needs_nothing_else_and_keeps_text_as_text(evaluate, tmp_path):
    form, lemma, tag = "<script>a</script>", '<img src="b">', "<c>&amp;"
    assert evaluate({"<i>.tsv": "".join(READINGS) + f"{form}\t{lemma}\t{tag}\t9\n"}) == 0
    elements, attributes, text = [], set(), []
    parser = HTMLParser()
    parser.handle_starttag = lambda name, pairs: (
        elements.append(name),
        attributes.update(dict(pairs)),
    )
    parser.handle_data = text.append
    parser.feed((tmp_path / "out/report.html").read_text("utf-8"))
    assert not {"script", "img", "c", "i", "link"} & set(elements)
    assert not {"src", "href"} & attributes
    assert elements.count("svg") == 2
    assert all(each in "".join(text) for each in (form, lemma, tag, "<i>.tsv"))


def test_a_malformed_sentence_is_left_out_and_reported(evaluate, tmp_path, capsys):
    gold = {"gold.conllu": SENTENCE + "1\trikki\n\n" + SENTENCE}
    assert evaluate(gold) == 1
    assert "--max-rejects" in capsys.readouterr().err
    assert figures(tmp_path / "out")["all"]["words"] == 8
    assert "rikki" in json.loads((tmp_path / "out/rejects.jsonl").read_text())["text"]
    assert evaluate(gold, "--max-rejects", "1") == 0
    assert evaluate({"gold.conllu": SENTENCE}) == 0
    assert not (tmp_path / "out/rejects.jsonl").exists()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", "", "holds no words"),
        ("a.tsv", "talo\ttalo\tN\nrikki\n", "line 2"),
        ("a.tsv", "yö\työ\tN\n".encode("latin-1"), "--encoding"),
        ("a.conllu", sentence(("talo", "_", "_", "_")), "no word has a lemma or a tag"),
        ("a.conllu.gz", gzip.compress(SENTENCE.encode())[:-9], "a.conllu.gz"),
    ],
    ids=range(5),
)
def test_bad_gold_is_one_line(evaluate, tmp_path, capsys, name, content, message):
    assert evaluate({name: content}) == 1
    errors = capsys.readouterr().err
    assert message in errors and errors.count("\n") == 1
    assert not (tmp_path / "out/_SUCCESS").exists()


def test_another_program_s_report_is_not_replaced(evaluate, tmp_path, capsys):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/report.html").write_text("mine")
    assert evaluate({"gold.conllu": SENTENCE}) == 1
    assert "not from an evaluation" in capsys.readouterr().err
    assert (tmp_path / "out/report.html").read_text() == "mine"
