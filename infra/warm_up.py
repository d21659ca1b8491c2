"""Annotates a line of each text format, so that Numba's kernels are compiled into the image."""

import sys
import tempfile
from pathlib import Path

from morph.pipelines.cli import main

SAMPLES = {
    "a.txt": "Kissa ei tiennyt, ettei EU:n 3 sääntöä blorpattu. Chciałbym kota.\n",
    "b.jsonl": '{"text": "Kissa nukkuu."}\n',
    "c.conllu": "# sent_id = 1\n1\tKissa\t_\t_\t_\t_\t_\t_\t_\t_\n\n",
}

with tempfile.TemporaryDirectory() as folder:
    for name, text in SAMPLES.items():
        Path(folder, name).write_text(text, encoding="utf-8")
    inputs = [f"{folder}/{name}" for name in SAMPLES]
    for model in ("fi", "pl"):
        flags = ["--model", model, "--output", f"{folder}/{model}", "--workers", "1"]
        if status := main(["annotate", *inputs, *flags, "--disambiguate"]):
            sys.exit(status)
