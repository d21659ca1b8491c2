"""Runs the snippets and the example that the docs show."""

import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from morph.pipelines.cli import main

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("page", ["recipes.md", "taggers.md"])
def test_snippets(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    snippets = re.findall(r"```(sh|python)\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
    assert len(snippets) >= 3
    script = []
    for language, code in snippets:
        if language == "python":
            script.append(code)
            continue
        for line in code.replace("\\\n", "").splitlines():
            if line.startswith("morph "):
                assert main(shlex.split(line)[1:]) == 0
            else:
                subprocess.run(line, shell=True, check=True)
    # As a file, which worker processes import again: `exec` would hide a missing main guard.
    Path("script.py").write_text("\n".join(script))
    subprocess.run([sys.executable, "script.py"], check=True)


def test_the_example_tagger_learns_from_our_features(tmp_path, monkeypatch, capsys):
    # Nothing in the spelling of the test's words tells their class, so only analyses can.
    words = {
        "train": {"NOUN": "kissa talo järvi auto kirja", "ADJ": "vanha kaunis iso pieni hidas"},
        "test": {"NOUN": "koira pöytä metsä hevonen", "ADJ": "nopea raskas kevyt syvä"},
    }
    for name, classes in words.items():
        lines = [
            f"1\t{form}\t_\t{upos}" + "\t_" * 6 + "\n\n"
            for upos, forms in classes.items()
            for form in forms.split()
        ]
        (tmp_path / f"{name}.conllu").write_text("".join(lines) * 60)
        job = ["annotate", f"{tmp_path}/{name}.conllu", f"--output={tmp_path}/{name}"]
        assert main([*job, "--model=fi", "--workers=1"]) == 0
    capsys.readouterr()
    monkeypatch.setattr(sys, "argv", ["tagger.py", f"{tmp_path}/train", f"{tmp_path}/test"])
    runpy.run_path(str(DOCS / "examples/tagger.py"), run_name="__main__")
    plain, helped = map(float, re.findall(r"([\d.]+)% errors", capsys.readouterr().out))
    assert helped < plain
