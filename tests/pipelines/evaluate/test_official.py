"""The official UD scores, against those of udtools."""

import io
import json
import random
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from udtools import udeval

import morph
from morph.metrics.official import MEASURES
from morph.pipelines.cli import main

SAMPLES = Path(__file__).parents[3] / "docs" / "sample"


def treebank(model, seed):
    """The sample as another annotator might split and label it. Returns it with its raw text."""
    chance, analyzer = random.Random(seed), morph.load(model)
    chunks = (SAMPLES / f"{model}.txt").read_text().split() * 3
    lines, raw = [], ""
    while chunks:
        count = chance.randint(3, 14)
        text, chunks, rows, number = " ".join(chunks[:count]), chunks[count:], [], 0
        for chunk in text.split():
            tokens = (
                [chunk[:-1], chunk[-1]] if chunk[-1] in ".,!" and chance.random() < 0.9 else [chunk]
            )
            for token in tokens:
                misc = "_" if token is tokens[-1] else "SpaceAfter=No"
                words = [token]
                if len(token) > 4 and (
                    chance.random() < 0.15 or token.lower().endswith(("ettei", "bym"))
                ):
                    words = [token[:-2], token[-2:]]
                    rows.append(f"{number + 1}-{number + 2}\t{token}" + "\t_" * 7 + f"\t{misc}")
                for word in words:
                    number += 1
                    lemma, upos, feats, *_ = chance.choice(analyzer.analyze([word])[0][:2])
                    tree = "0\troot" if number == 1 else "1\tdep"
                    cells = (
                        number,
                        word,
                        "_" if chance.random() < 0.1 else lemma,
                        upos,
                        "_",
                        feats,
                        tree,
                        "_",
                        misc if len(words) == 1 else "_",
                    )
                    rows.append("\t".join(map(str, cells)))
        is_new = chance.random() < 0.3
        lines += ["# newpar"] * is_new + [f"# text = {text}", *rows, ""]
        raw += ("\n\n" if is_new else " ") + text
    return "\n".join(lines) + "\n", raw


@pytest.mark.parametrize(
    ("model", "flags"),
    [
        ("fi", ["--disambiguate"]),
        ("fi", ["--from-text"]),
        ("pl", ["--from-text", "--disambiguate"]),
    ],
)
def test_scores_equal_udtools(tmp_path, monkeypatch, capsys, model, flags):
    monkeypatch.chdir(tmp_path)
    gold, raw = treebank(model, len(flags))
    Path("gold.conllu").write_text(gold)
    Path("raw.txt").write_text(raw)
    common = [f"--model={model}", "--workers=1"]
    source = "raw.txt" if "--from-text" in flags else "gold.conllu"
    assert main(["annotate", source, "--output=out", *common, *set(flags) - {"--from-text"}]) == 0
    assert main(["export", "out", "--output=given.conllu"]) == 0
    assert main(["evaluate", "gold.conllu", "--output=scores", *common, *flags]) == 0
    sides = (
        udeval.load_conllu(io.StringIO(Path(name).read_text()), name, {})
        for name in ("gold.conllu", "given.conllu")
    )
    expected = udeval.evaluate(*sides)
    official = json.loads(Path("scores/evaluation.json").read_bytes())["official"]
    assert official["scores"] == pytest.approx(
        {name: 100 * expected[name].f1 for name in MEASURES}, abs=1e-3
    )
    assert 50 < official["scores"]["UPOS"] < 100 and "official Lemmas" in capsys.readouterr().out
    [example, *_] = official["confusions"]["UPOS"][0]["examples"]
    assert example in Path("scores/report.html").read_text().partition("Wrong choices of UPOS")[2]


def test_a_word_list_has_no_sentences(tmp_path, capsys):
    (tmp_path / "a.tsv").write_text("öin\työ\tN\n")
    assert (
        main(
            [
                "evaluate",
                f"{tmp_path}/a.tsv",
                "--model=fi",
                f"--output={tmp_path}/out",
                "--from-text",
            ]
        )
        == 1
    )
    assert "a.tsv: --disambiguate and --from-text need CoNLL-U" in capsys.readouterr().err


def test_the_bands_of_confidence_are_those_of_the_annotated_words(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("gold.conllu").write_text(treebank("fi", 0)[0])
    common = ["gold.conllu", "--model=fi", "--workers=1", "--disambiguate"]
    assert main(["annotate", *common, "--output=out"]) == 0
    assert main(["evaluate", *common, "--output=scores"]) == 0
    official = json.loads(Path("scores/evaluation.json").read_bytes())["official"]
    given = [round(each, 4) for each in pq.read_table("out")["confidence"].to_pylist()]
    right = 0
    for band in official["confidence"]:
        own = [each for each in given if band["low"] < each <= band["high"]]
        assert band["analyses"] == len(own)
        if own:
            assert band["mean_score"] == pytest.approx(sum(own) / len(own), abs=1e-3)
            right += band["share_right"] * len(own)
    assert 30 < 100 * right / len(given) <= min(official["scores"].values())
    assert 'aria-label="Confidence in context"' in Path("scores/report.html").read_text()
