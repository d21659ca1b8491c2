"""`--update`: the rows of a fresh run, for the cost of what changed."""

import gzip
import json
import os
import shutil
from pathlib import Path

import duckdb
import pytest

from morph import MorphError
from morph.pipelines import AnnotatedFolder, storage
from morph.pipelines.annotate import plan, shards
from tests.pipelines.annotate.test_annotate import annotate, metrics, prose

V1 = Path(__file__).parents[2] / "stored" / "v1"


def post(number, **fields):
    return json.dumps({"text": prose(2, number), "n": number, **fields}) + "\n"


@pytest.fixture
def corpus(tmp_path):
    (folder := tmp_path / "in").mkdir()
    for number in range(1, 7):
        (folder / f"{number}0.jsonl").write_text(post(number))
    (folder / "35.txt.gz").write_bytes(gzip.compress(prose(20).encode()))
    return folder


def assert_is_fresh(corpus, out, *flags):
    assert annotate(corpus, fresh := out.with_name("fresh"), "--overwrite", *flags) == 0
    updated, expected = AnnotatedFolder(out), AnnotatedFolder(fresh)
    assert updated.read() == expected.read() and updated.documents() == expected.documents()
    for name in ("words", "sentences", "documents", "rejects", "files", "origins"):
        assert updated.metrics[name] == expected.metrics[name]


def change(corpus):
    (corpus / "05.jsonl").write_text(post(7))
    (corpus / "15.jsonl").write_text(post(8, n="eight", extra=[1]))
    (corpus / "20.jsonl").write_text(post(9))
    (corpus / "50.jsonl").unlink()


@pytest.mark.parametrize("layout", ["nested", "compact"])
def test_only_what_changed_is_done_again(corpus, tmp_path, layout):
    out, flags = tmp_path / "out", ("--layout", layout)
    assert annotate(corpus, out, *flags, "--shard-size", 1200) == 0
    times = {path: path.stat().st_mtime_ns for path in out.glob("*.parquet")}
    change(corpus)
    assert annotate(corpus, out, *flags) == 1
    assert annotate(corpus, out, *flags, "--update") == 0
    assert_is_fresh(corpus, out, *flags)
    assert (
        sum(path.exists() and path.stat().st_mtime_ns == time for path, time in times.items())
        == len(times) - 2
    )
    assert duckdb.sql(
        f"SELECT DISTINCT typeof(n) FROM '{out}/_documents/*.parquet'"
    ).fetchall() == [("VARCHAR",)]
    if layout == "compact":
        ids = duckdb.sql(f"SELECT set_id FROM '{out}/_sets/*.parquet'").fetchall()
        assert len(ids) == len(set(ids))
    (corpus / "15.jsonl").unlink()  # so `n` is a number again
    assert annotate(corpus, out, *flags, "--update") == 0
    assert_is_fresh(corpus, out, *flags)
    assert metrics(out)["speed"]["words_from_earlier_runs"] == metrics(out)["words"]


def test_an_update_that_stops_anywhere_is_never_taken_for_finished(corpus, tmp_path, monkeypatch):
    before = tmp_path / "before"
    assert annotate(corpus, before, "--shard-size", 1200) == 0
    old = AnnotatedFolder(before).read()
    change(corpus)
    disk = type(storage.stores.store_for(""))
    for allowed in range(0, 100, 3):
        shutil.rmtree(out := tmp_path / "out", ignore_errors=True)
        shutil.copytree(before, out)
        steps = iter(range(allowed))

        def until_stopped(method, steps=steps):
            def step(*arguments):
                if next(steps, None) is None:
                    raise OSError("stopped")
                return method(*arguments)

            return step

        with monkeypatch.context() as patch:
            patch.setattr(disk, "create", until_stopped(disk.create))
            patch.setattr(disk, "delete", until_stopped(disk.delete))
            if annotate(corpus, out, "--update") == 0:
                break
        if allowed:
            with pytest.raises(MorphError, match="has not finished"):
                AnnotatedFolder(out)
        else:
            assert AnnotatedFolder(out).read() == old
        assert annotate(corpus, out, "--update") == 0
        assert_is_fresh(corpus, out)
    assert 12 < allowed < 99


def test_other_settings_and_unreadable_input_leave_the_folder_alone(corpus, tmp_path):
    assert annotate(corpus, out := tmp_path / "out") == 0
    rows = AnnotatedFolder(out).read()
    assert annotate(corpus, out, "--update", "--disambiguate") == 1
    (corpus / "99.jsonl").write_text('{"body": "Kissa"}\n')
    for flag in ("--update", "--overwrite"):
        assert annotate(corpus, out, flag) == 1
    (tmp_path / "bad.tsv").write_text("blorp\n")
    assert annotate(corpus / "10.jsonl", out, "--overwrite", "--lexicon", tmp_path / "bad.tsv") == 1
    assert AnnotatedFolder(out).read() == rows


def test_no_shard_outlives_an_upgrade(corpus, tmp_path, monkeypatch, capsys):
    assert annotate(corpus, out := tmp_path / "out") == 0
    (out / "_SUCCESS").unlink()
    for module in (plan, shards):
        monkeypatch.setattr(module, "code_fingerprint", lambda: "later")
    assert annotate(corpus, out) == 1
    assert "the version of morph; add --update" in capsys.readouterr().err
    assert annotate(corpus, out, "--update") == 0
    assert metrics(out)["speed"]["words_from_earlier_runs"] == 0


def test_a_folder_of_the_first_release_is_brought_up_to_date(tmp_path, monkeypatch):
    monkeypatch.chdir(V1)
    out = shutil.copytree("outputs/jsonl-compact", tmp_path / "out")
    flags = "--layout=compact", "--id-column=id", "--max-rejects=1"
    assert annotate("input/corpus.jsonl", out, *flags, "--update") == 0
    assert_is_fresh("input/corpus.jsonl", out, *flags)
    assert sorted(os.listdir(out / "_rejects")) == sorted(os.listdir(tmp_path / "fresh/_rejects"))
