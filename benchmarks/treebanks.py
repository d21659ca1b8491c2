"""Trains on small treebanks with no flags, and gives the official scores from raw text.

python benchmarks/treebanks.py hu el cy eu eu+apertium --data DIR [--split dev] [--models DIR]
"""

import argparse
import lzma
import resource
import shutil
import subprocess
import tempfile
from pathlib import Path

from markdown_table import print_table

from morph.training.annotator.scores import official_scores
from morph.training.treebank import read_treebank

APERTIUM = "/usr/share/apertium/apertium-eu-es/eu-es.automorf.bin"
RUNS = ("hu", "el", "cy", "eu", "eu+apertium")


def apertium_output(treebanks: list[Path], target: Path) -> Path:
    """Of the raw text alone, which stands in for a dictionary that has every word."""
    lines = (line for path in treebanks for line in lzma.decompress(path.read_bytes()).splitlines())
    text = b"\n".join(line[9:] for line in lines if line.startswith(b"# text = "))
    for command in (["apertium-destxt"], ["lt-proc", APERTIUM]):
        text = subprocess.run(command, input=text, capture_output=True, check=True).stdout
    target.write_bytes(text)
    return target


def row(name: str, data: Path, split: str, models: Path) -> dict[str, object]:
    language, model = name[:2], models / name
    # Basque has no training file here, so it trains on dev.
    parts = ("dev", "test") if language == "eu" else ("train", split)
    train, scored = (data / f"treebanks/{language}-{part}.conllu.xz" for part in parts)
    files = [train]
    if name.endswith("apertium"):
        files.append(apertium_output([train, scored], models / "apertium.txt"))
    shutil.rmtree(model, ignore_errors=True)
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run(["morph", "train", *files, "--output", model, "--quiet"], check=True)
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    scores, _ = official_scores(model, read_treebank(scored))
    return {"Trained on": name, **scores, "CPU, s": round(seconds)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", choices=RUNS)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--models", type=Path, help="keep the models here")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        models = args.models or Path(scratch)
        models.mkdir(parents=True, exist_ok=True)
        print_table([row(name, args.data, args.split, models) for name in args.runs])


if __name__ == "__main__":
    main()
