"""The command as a process: pipes, statuses, streams and signals."""

import gzip
import os
import subprocess
import sys
import time

import pytest

from morph.pipelines import AnnotatedFolder
from morph.pipelines.cli import main
from tests.pipelines.annotate.test_annotate import SAMPLES, annotate, prose

MORPH = [sys.executable, "-c", "from morph.pipelines.cli import main; exit(main())"]
POSTS = b'{"text": "Kissa nukkui, ettei.", "year": 2020}\n\x1b[31m\n'


def run(*arguments, **options):
    return subprocess.run([*MORPH, *arguments], capture_output=True, **options)


def test_a_pipe_gives_what_a_job_and_its_export_do(tmp_path):
    flags = ["annotate", "-", "--model=fi", "--disambiguate"]
    piped = run(*flags, input=gzip.compress(POSTS))
    assert run(*flags, "--output", tmp_path, input=POSTS).returncode == piped.returncode == 3
    assert piped.stdout == run("export", tmp_path).stdout
    assert b"# meta::year = 2020\n" in piped.stdout and b"byte 47: not JSON" in piped.stderr


@pytest.mark.parametrize(
    "flag",
    ["--disambiguat", "--max-rejects=-1", "--workers=0", "--text-column=body", "--encoding=x"],
)
def test_a_mistake_in_the_command_has_status_2(tmp_path, capsys, flag):
    assert annotate(SAMPLES / "fi.txt", tmp_path / "out", flag) == 2
    assert flag.partition("=")[0] in capsys.readouterr().err and not os.listdir(tmp_path)


def test_a_job_in_another_language_finishes_and_says_so(tmp_path, capsys):
    assert annotate(SAMPLES / "pl.txt", tmp_path) == 3
    assert "foreign to the model fi" in capsys.readouterr().err
    assert AnnotatedFolder(tmp_path).metrics["foreign_share"] > 0.9


def test_messages_carry_no_escape_codes_or_broken_names(tmp_path, capsys):
    (path := tmp_path / os.fsdecode(b"\xbf.conllu")).write_text("# sent_id = s\x1b[31m\n1\ta\n")
    assert annotate(path, tmp_path / os.fsdecode(b"\xf3")) == 3
    assert "\\udcbf.conllu, byte 19, sent_id s\\x1b[31m" in capsys.readouterr().err
    assert main(["generate", "--model=fi", os.fsdecode(b"\xbf")]) == 1


def test_closed_streams_and_an_ascii_locale(tmp_path):
    job = ["annotate", SAMPLES / "fi.txt", "--model=fi", "--output", tmp_path]
    subprocess.run(["sh", "-c", '"$@" <&- >&- 2>&-', "sh", *MORPH, *job], check=True)
    shown = run("show", tmp_path, env=os.environ | {"LC_ALL": "POSIX", "PYTHONUTF8": "0"})
    assert "järvi".encode() in shown.stdout


def test_a_terminated_export_leaves_nothing(tmp_path):
    (tmp_path / "a.txt").write_text(prose(3000))
    assert annotate(tmp_path / "a.txt", tmp_path / "out") == 0
    (exports := tmp_path / "exports").mkdir()
    with subprocess.Popen(
        [*MORPH, "export", tmp_path / "out", "--output", exports / "a.jsonl.xz"]
    ) as process:
        while not any(path.stat().st_size for path in exports.iterdir()):
            assert process.poll() is None
            time.sleep(0.005)
        process.terminate()
    assert (process.returncode, os.listdir(exports)) == (143, [])
