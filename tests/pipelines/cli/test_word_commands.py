"""`morph analyze`, `generate` and `info`."""

import io
import json
import sys

import pytest

from morph.pipelines.cli import main
from morph.pipelines.cli.common import words


@pytest.fixture
def morph(capsys, monkeypatch):
    def run(*arguments, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        return main(arguments), *capsys.readouterr()

    return run


def test_analyze_prints_a_line_for_each_analysis(morph):
    status, out, _ = morph("analyze", "--model", "fi", "--max-analyses", "1", "rautatiellä", "a\tb")
    first, second = (line.split("\t") for line in out.splitlines())
    assert first[:4] == ["rautatiellä", "rautatie", "NOUN", "Case=Ade|Number=Sing"]
    assert (status, first[6:], second[0], len(second)) == (0, ["lexicon", "rauta+tie"], "a\\tb", 8)


def test_standard_input_gives_the_same_wherever_its_blocks_end(morph, monkeypatch):
    listed = ["pöydällä", "yö", "pöydällä", "on"]
    expected = morph("analyze", "--model", "fi", "--json", *listed)
    assert [json.loads(line)["form"] for line in expected[1].splitlines()] == listed
    for size in range(8, 14):
        monkeypatch.setattr(words, "BLOCK", size)
        stdin = "\r\n".join(listed).encode("utf-8-sig")
        assert morph("analyze", "--model", "fi", "--json", stdin=stdin) == expected


def test_generate_prints_forms_and_fails_without_any(morph):
    arguments = ("generate", "--model", "pl", "pies", "--feats")
    status, out, _ = morph(*arguments, "Case=Dat|Number=Plur")
    assert (status, {tuple(row.split("\t")[:2]) for row in out.splitlines()}) == (
        0,
        {("psom", "pies")},
    )
    assert morph(*arguments, "Tense=Past") == (1, "", "morph: no such forms of 'pies'\n")


def test_info_gives_card_size_and_version(morph):
    status, out, _ = morph("info", "--model", "pl")
    assert status == 0 and "# Polish" in out and " MB" in out and "Format version: 2" in out


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        ("analyze --model xx a", b"", "'xx' is not a model: give fi, pl"),
        ("analyze --model fi --threshold 2 a", b"", "between 0 and 1"),
        ("analyze --model fi --lexicon missing.tsv a", b"", "missing.tsv"),
        ("analyze --model fi", "yö on".encode("latin-1"), "--encoding"),
        ("analyze --model fi", b"a" * 600_000, "a word of over"),
        ("generate --model fi talo --feats Gen", b"", "Case=Gen"),
        ("generate --model fi talo --feats Case=Genitive", b"", "it has Case=Abe, Case=Abl"),
    ],
    ids=range(7),
)
def test_bad_input_gets_one_line(morph, arguments, stdin, message):
    status, _, error = morph(*arguments.split(), stdin=stdin)
    assert (
        status == (2 if "--threshold" in arguments else 1)
        and message in error
        and error.count("\n") == 1
    )
