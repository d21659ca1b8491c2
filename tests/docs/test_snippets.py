"""Runs the snippets and the example that the docs show."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from morph.pipelines.cli import main

DOCS = Path(__file__).parents[2] / "docs"
LINK = r'(?:\]\(|src=")(?!http)([^)"#]*)#?([^)"]*)'
SHELL_STEP = """if __name__ == "__main__":
    __import__("subprocess").run(["sh", "-ec", {!r}], check=True)
"""


@pytest.mark.parametrize("page", ["python.md", "taggers.md", "tutorial.md"])
def test_snippets(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("MPLBACKEND", "agg")
    snippets = re.findall(r"```(sh|python)\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
    assert len(snippets) >= 2
    # A file, which worker processes import again: `exec` would hide a missing main guard.
    steps = (code if kind == "python" else SHELL_STEP.format(code) for kind, code in snippets)
    Path("script.py").write_text("\n".join(steps))
    subprocess.run([sys.executable, "script.py"], check=True)


def test_the_readme_shows_what_its_commands_print(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    [session] = re.findall(r"```console\n(.*?)```", (DOCS.parent / "README.md").read_text(), re.S)
    steps = re.findall(r"^\$ (.*)\n([^$]+)", session, re.MULTILINE)
    assert steps
    for command, shown in steps:
        assert subprocess.check_output(command, shell=True, text=True).strip() == shown.strip()


def test_every_link_leads_somewhere():
    for page in (*DOCS.glob("*.md"), *DOCS.parent.glob("*.md")):
        for path, anchor in re.findall(LINK, page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else []
            slugs = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert not anchor or anchor in slugs, (page.name, path, anchor)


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
