import json
import os
import pickle
import re
import shutil
import subprocess
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import morph
from morph.cascade.workspace import CHUNK
from morph.model_folder.folder import BUNDLED

MODELS = {name: morph.load(name) for name in ("fi", "pl")}
seeded = settings(max_examples=150)
pieces = ["talo", "ssa", "Kot", "ami", "nie", "-", ":", "'", ".", "12", "ä", "ż", "XX", "kin", "a"]
wordlike = st.lists(st.sampled_from(pieces), min_size=1, max_size=40).map("".join)
words = st.lists(st.one_of(wordlike, st.text(max_size=20)), max_size=20)


def from_batch(analyzer, listed):
    batch = analyzer.analyze_batch(listed)
    rows = [
        (batch.lemmas[lemma].as_py(), analyzer.tagset.row(tag)[0], round(float(score), 4))
        for lemma, tag, score in zip(batch.lemma_ids, batch.tag_ids, batch.scores, strict=True)
    ]
    return [rows[start:end] for start, end in zip(batch.offsets, batch.offsets[1:], strict=False)]


@seeded
@given(st.sampled_from(list(MODELS)), words)
def test_any_word_gets_distinct_analyses_best_first(model, listed):
    for found in MODELS[model].analyze(listed):
        scores = [each.score for each in found]
        assert scores == sorted(scores, reverse=True) and 0 < scores[-1] <= scores[0] <= 1
        assert len({(each.lemma, each.tag) for each in found}) == len(found)


@seeded
@given(st.sampled_from(list(MODELS)), words)
def test_a_word_is_analysed_alike_alone_and_among_others(model, listed):
    analyzer = MODELS[model]
    alone = [from_batch(analyzer, [word])[0] for word in listed]
    assert from_batch(analyzer, listed) == alone
    objects = analyzer.analyze(listed)
    assert [[(a.lemma, a.tag, a.score) for a in found] for found in objects] == alone


def test_columns_hold_every_letter_and_part_over_several_chunks():
    heads = ["talo", "järvessä", "€", "😀", "語"]
    listed = [
        f"{number}{joint}{head}" for number in range(CHUNK // 4) for joint in "-ä" for head in heads
    ]
    batch, objects = MODELS["fi"].analyze_batch(listed), MODELS["fi"].analyze(listed)
    lemmas, parts = (column.take(batch.lemma_ids).to_pylist() for column in batch[5:7])
    assert any(parts) and batch.offsets[-1] == len(lemmas)
    assert list(zip(lemmas, map(tuple, parts), strict=True)) == [
        (each.lemma, each.parts) for found in objects for each in found
    ]


@seeded
@given(st.sampled_from(list(MODELS)), wordlike)
def test_digits_are_never_changed(model, word):
    for each in MODELS[model].analyze([word])[0]:
        assert re.findall(r"\d+", each.lemma) == re.findall(r"\d+", word)


@pytest.mark.parametrize("typed", [unicodedata.normalize("NFD", "pöydällä"), "pöy\xaddällä"])
def test_invisible_differences_do_not_matter(typed):
    clean, other = MODELS["fi"].analyze(["pöydällä", typed])
    assert other == clean


def test_a_huge_word_is_its_own_lemma():
    word = "ab" * 500_000
    [[only], [next_word, *_]] = MODELS["fi"].analyze([word, "talossa"])
    assert (only.lemma, only.origin, next_word.lemma) == (word, "unknown", "talo")


def test_limits_trim_the_set_but_keep_the_best():
    [everything] = MODELS["pl"].analyze(["dobre"])
    assert morph.load("pl", max_analyses=2).analyze(["dobre"]) == [everything[:2]]
    assert morph.load("pl", threshold=1).analyze(["dobre"]) == [everything[:1]]
    likely = [each for each in everything if each.score >= 0.05]
    assert morph.load("pl", threshold=0.05).analyze(["dobre"]) == [likely] != [everything]


def test_guessing_can_be_switched_off():
    analyzer = morph.load("pl", guess=False)
    [[only]] = analyzer.analyze(["zblorpowałem"])
    assert (only.lemma, only.upos, only.origin) == ("zblorpowałem", "X", "unknown")
    assert analyzer.generate("zblorpować") == []


def test_the_backends_agree():
    listed = ["zblorpowałem", "Grzmotnikiewiczowi"]
    by_torch = morph.load("pl", backend="torch").analyze(listed)
    for ours, theirs in zip(MODELS["pl"].analyze(listed), by_torch, strict=True):
        assert [each[:4] for each in ours] == [each[:4] for each in theirs]


def test_changing_an_answer_does_not_change_the_next():
    for listed in (["kissalla"], ["kissalla"], ["kissalla", "on"], ["kissalla"]):
        found = MODELS["fi"].analyze(listed)[0]
        assert found[0].lemma == "kissa"
        found.clear()


def test_threads_and_pickles_give_the_same_answers():
    listed = [f"{stem}{n * 'a'}mi" for stem in ("kot", "blorp", "Xyl") for n in range(60)]
    expected, analyzer = from_batch(MODELS["pl"], listed), pickle.loads(pickle.dumps(MODELS["pl"]))
    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(lambda _: from_batch(analyzer, listed) == expected, range(16)))


def test_a_bare_string_is_refused():
    with pytest.raises(TypeError, match="put it in brackets"):
        MODELS["fi"].analyze("talo")


def test_analysing_loads_no_heavy_library_and_keeps_no_telemetry(tmp_path):
    code = (
        "import sys, morph; morph.load('fi').analyze(['talo', 'Brznakille']);"
        "print(*{'apache_beam', 'torch', 'pyarrow'} & set(sys.modules))"
    )
    home = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    home |= {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / ".cache")}
    assert subprocess.check_output([sys.executable, "-c", code], text=True, env=home).strip() == ""
    assert {path.name for path in tmp_path.glob(".cache/*")} <= {"morph"}


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(BUNDLED / "pl", tmp_path / "model")


@pytest.mark.parametrize("name", ["manifest.json", "lexicon.tables", "guesser.onnx"])
def test_a_damaged_model_is_named(copy, name):
    (copy / name).write_bytes((copy / name).read_bytes()[:-20])
    with pytest.raises(morph.MorphError, match=f"{name} is damaged"):
        morph.load(copy).analyze(["zblorpowałem"])


def test_a_newer_model_asks_for_an_upgrade(copy):
    (copy / "manifest.json").write_text(json.dumps({"format_version": 99}))
    with pytest.raises(morph.MorphError, match="format 99.*upgrade"):
        morph.load(copy)
