"""The official UD scores of the analysis chosen in context, on gold tokens and from raw text.

python benchmarks/context.py --data DIR [--split dev]
python benchmarks/context.py --model MODEL --gold FILE.conllu
"""

import argparse
import json
import tempfile
from itertools import chain
from pathlib import Path

from accuracy import TREEBANKS
from markdown_table import print_table
from processes import MORPH, measure

import morph
from morph.schemas.evaluation import RESULT_FILE, Official
from morph.training.treebank import read_treebank

LABELS = ("Lemmas", "UPOS", "UFeats")


def official(model: str, gold: Path, *flags: str) -> Official:
    with tempfile.TemporaryDirectory() as output:
        options = "--model", model, "--output", output, "--disambiguate", *flags
        measure([MORPH, "evaluate", gold, *options])
        return json.loads(Path(output, RESULT_FILE).read_bytes())["official"]


def wrong_prepositions(model: str, gold: Path) -> float | None:
    """Per cent. A Polish preposition's case is only in its tag: prep:gen."""
    sentences = read_treebank(gold)
    tagged = morph.load(model).tag([word.form for word in sentence] for sentence in sentences)
    wrong = [
        not chosen.tag.startswith(":".join(word.tag.split(":")[:2]))
        for word, chosen in zip(chain(*sentences), chain(*tagged), strict=True)
        if word.tag and word.tag.startswith("prep:")
    ]
    return 100 * sum(wrong) / len(wrong) if wrong else None


def on_gold_tokens(model: str, gold: Path) -> dict[str, float | None]:
    result = official(model, gold)
    *_, sure = bands = result["confidence"]
    return {label: result["scores"][label] for label in LABELS} | {
        "Sure words": 100 * sure["analyses"] / sum(band["analyses"] for band in bands),
        "Right of those": 100 * (sure["share_right"] or 0),
        "Wrong prepositions": wrong_prepositions(model, gold),
    }


def from_raw_text(model: str, gold: Path) -> dict[str, float]:
    scores = official(model, gold, "--from-text")["scores"]
    return {name: scores[name] for name in LABELS}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--data", type=Path, help="scores both bundled models")
    source.add_argument("--gold", type=Path)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--model")
    args = parser.parse_args()
    if bool(args.gold) != bool(args.model):
        parser.error("--gold and --model go together")
    cases = {args.model: args.gold}
    if args.data:
        cases = {model: args.data / name.format(args.split) for model, name in TREEBANKS.items()}
    for heading, scores in (("Gold tokens", on_gold_tokens), ("Raw text", from_raw_text)):
        print_table([{heading: gold.stem} | scores(model, gold) for model, gold in cases.items()])


if __name__ == "__main__":
    main()
