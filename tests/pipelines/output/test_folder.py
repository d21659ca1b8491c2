"""Resuming, refusing and overwriting."""

import json
import os
import re
import signal
import subprocess
import sys
import time

import pyarrow.parquet as pq
import pytest

from morph import MorphError
from morph.pipelines import AnnotatedFolder, ModelSpec
from morph.pipelines.annotate.plan import Settings, make_plan
from morph.pipelines.annotate.shards import run_task
from morph.pipelines.output.folder import locked
from tests.pipelines.annotate.test_annotate import CONLLU, MALFORMED, annotate, metrics, prose

SMALL_SHARDS = "--shard-size", 3000


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def results(folder):
    return {name: data for name, data in contents(folder).items() if name != "_metrics.json"}


@pytest.fixture
def text(tmp_path):
    (tmp_path / "in.txt").write_text(prose(40))
    return tmp_path / "in.txt"


@pytest.fixture
def out(text, tmp_path):
    assert annotate(text, tmp_path / "out", *SMALL_SHARDS) == 0
    return tmp_path / "out"


@pytest.mark.parametrize("flags", [(), ("--overwrite",)])
def test_a_job_killed_midway_goes_on_to_the_same_files(tmp_path, flags):
    (tmp_path / "in.conllu").write_text((CONLLU * 9 + MALFORMED) * 40)
    flags = *flags, "--layout", "compact", "--shard-size", "4000", "--max-rejects", "40"
    broken = tmp_path / "broken"
    code = "import sys; from morph.pipelines.cli import main; sys.exit(main())"
    arguments = ["annotate", tmp_path / "in.conllu", "--model", "fi", "--output", broken, *flags]
    with subprocess.Popen([sys.executable, "-c", code, *arguments, "--workers", "1"]) as process:
        while not (kept := list(broken.glob("*.parquet"))):
            assert process.poll() is None
            time.sleep(0.002)
        process.send_signal(signal.SIGKILL)
    assert not (broken / "_SUCCESS").exists()
    with pytest.raises(MorphError, match="has not finished"):
        AnnotatedFolder(broken)
    times = [path.stat().st_mtime_ns for path in kept]
    assert annotate(tmp_path / "in.conllu", broken, *flags) == 0
    assert annotate(tmp_path / "in.conllu", tmp_path / "whole", *flags) == 0
    assert results(broken) == results(tmp_path / "whole")
    assert [path.stat().st_mtime_ns for path in kept] == times
    assert metrics(broken)["speed"]["words_from_earlier_runs"] > 0
    assert {**metrics(broken), "speed": 0} == {**metrics(tmp_path / "whole"), "speed": 0}


def test_missing_and_damaged_shards_are_written_again(text, out):
    before = results(out)
    first, second, *_ = sorted(out.glob("*.parquet"))
    first.unlink()
    with pytest.raises(MorphError, match="shards are there"):
        AnnotatedFolder(out)
    second.write_bytes(second.read_bytes()[:100])
    (out / f"_partial-{'0' * 32}").write_text("half")
    assert annotate(text, out, *SMALL_SHARDS) == 0
    assert results(out) == before


def test_the_marker_is_written_last(out):
    marked = (out / "_SUCCESS").stat().st_mtime_ns
    assert marked == max(path.stat().st_mtime_ns for path in out.iterdir())
    assert all(path.name[0] == "_" or path.suffix == ".parquet" for path in out.iterdir())


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (("--layout", "compact"), "--layout"),
        (("--max-analyses", 1), "the model"),
        (("--model", "pl"), "the model"),
        (("--line-breaks", "end"), "the input options"),
        (("--shard-size", 5000), "--shard-size"),
    ],
)
def test_other_settings_are_refused(text, out, capsys, flags, cause):
    before = contents(out)
    assert annotate(text, out, *SMALL_SHARDS, *flags) == 1
    message = capsys.readouterr().err.splitlines()[-1]
    assert cause in message and "--overwrite" in message
    assert contents(out) == before


def test_changed_input_is_refused_until_overwritten(text, out, capsys):
    text.write_text("Uusi teksti")
    assert annotate(text, out, *SMALL_SHARDS) == 1
    assert re.search("the input files.*--update", capsys.readouterr().err)
    (out / "notes.md").write_text("mine")
    assert annotate(text, out, "--overwrite") == 0
    assert (out / "notes.md").read_text() == "mine"
    assert AnnotatedFolder(out).read()["form"].to_pylist() == ["Uusi", "teksti"]


def test_overwriting_leaves_nothing_of_the_earlier_job(text, tmp_path):
    (tmp_path / "bad.conllu").write_text(CONLLU + MALFORMED)
    assert annotate(tmp_path / "bad.conllu", tmp_path / "out", "--layout", "compact") == 3
    assert annotate(text, tmp_path / "out", "--overwrite") == 0
    names = ["_SUCCESS", "_job.json", "_metrics.json", "part-000000-000000.parquet"]
    assert sorted(os.listdir(tmp_path / "out")) == names


def test_overwriting_a_finished_job_does_all_of_it_again(text, out):
    assert annotate(text, out, *SMALL_SHARDS, "--overwrite") == 0
    assert metrics(out)["speed"]["words_from_earlier_runs"] == 0


@pytest.mark.parametrize(
    ("name", "status_with_overwrite"),
    [("thesis.tex", 0), ("part-00000.parquet", 0), ("_SUCCESS", 1), ("_job.json", 1)],
)
def test_other_peoples_files_are_never_touched(text, tmp_path, name, status_with_overwrite):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / name).write_text("mine")
    assert annotate(text, tmp_path / "out") == 1
    assert contents(tmp_path / "out") == {name: b"mine"}
    assert annotate(text, tmp_path / "out", "--overwrite") == status_with_overwrite
    assert (tmp_path / "out" / name).read_text() == "mine"


def test_a_job_that_failed_at_once_can_be_corrected(tmp_path):
    (tmp_path / "in.txt").write_bytes("Hyvää päivää".encode("latin-1"))
    assert annotate(tmp_path / "in.txt", tmp_path / "out") == 1
    assert not (tmp_path / "out" / "_SUCCESS").exists()
    assert annotate(tmp_path / "in.txt", tmp_path / "out", "--encoding", "latin-1") == 0
    assert pq.read_table(tmp_path / "out")["form"].to_pylist() == ["Hyvää", "päivää"]


def test_output_inside_the_input_folder_is_not_read_as_input(text, tmp_path):
    assert annotate(tmp_path, tmp_path / "out") == 0
    before = results(tmp_path / "out")
    assert annotate(tmp_path, tmp_path / "out", "--overwrite") == 0
    assert results(tmp_path / "out") == before
    assert annotate(tmp_path / "out", tmp_path / "out", "--overwrite") == 1
    assert results(tmp_path / "out") == before


def test_two_jobs_cannot_share_a_folder(text, out, capsys):
    with locked(str(out)):
        assert annotate(text, out, "--overwrite") == 1
    assert "another job is writing" in capsys.readouterr().err


def test_a_file_cannot_be_the_output(text, capsys):
    assert annotate(text, text, "--overwrite") == 1
    assert "must be a folder" in capsys.readouterr().err
    assert text.read_text() == prose(40)


def test_the_reader_refuses_what_it_does_not_know(out, tmp_path):
    with pytest.raises(MorphError, match="not a folder written by"):
        AnnotatedFolder(tmp_path)
    job = json.loads((out / "_job.json").read_text())
    (out / "_job.json").write_text(json.dumps({**job, "version": 99}))
    with pytest.raises(MorphError, match="format 99"):
        AnnotatedFolder(out)


def test_a_lexicon_edited_during_the_job_stops_it(text, tmp_path):
    lexicon = tmp_path / "lexicon.tsv"
    lexicon.write_text("blorp\tblorp\tX\n")
    spec = ModelSpec("fi", str(lexicon))
    plan = make_plan([str(text)], str(tmp_path / "out"), spec, Settings())
    lexicon.write_text("blorp\tblarp\tX\n")
    with pytest.raises(MorphError, match="changed while the job ran"):
        run_task(plan.tasks[0], plan.folder, spec)


def test_a_full_disk_gives_one_line_and_no_shard(text, tmp_path):
    code = (
        "import resource, sys; from morph.pipelines.cli import main;"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)); sys.exit(main())"
    )
    arguments = ["annotate", text, "--model", "fi", "--output", tmp_path / "out"]
    job = subprocess.run([sys.executable, "-Bc", code, *arguments], capture_output=True, text=True)
    assert job.returncode == 1 and "Traceback" not in job.stderr
    assert job.stderr.endswith(".parquet: cannot write: File too large\n")
    assert list(contents(tmp_path / "out")) == ["_job.json"]
