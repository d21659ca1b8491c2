"""Scores the analysis chosen in context, with gold tokens and from raw text.

python benchmarks/context.py --data DIR [--split dev]
python benchmarks/context.py --model MODEL --gold FILE.conllu
"""

import argparse
import re
import tempfile
from pathlib import Path

from markdown_table import print_table
from processes import MORPH, annotate, measure
from udtools import udeval

import morph
from morph.training.context.scores import context_scores, label_accuracy
from morph.training.treebank import read_treebank

TREEBANKS = {"fi": "fi/tdt-{}.conllu", "pl": "pl/pdb-{}.conllu"}
LABELS = {"lemma": "Lemma", "upos": "UPOS", "feats": "FEATS"}
UD_METRICS = ("Sentences", "Words", "Lemmas", "UPOS", "UFeats")


def with_gold_tokens(model: str, gold: Path) -> dict[str, dict[str, float]]:
    analyzer, sentences = morph.load(model), read_treebank(gold)
    firsts = [each[0] for each in analyzer.analyze([w.form for s in sentences for w in s])]
    return {
        "first analysis": label_accuracy(sentences, firsts),
        "in context": context_scores(analyzer, sentences),
    }


def from_raw_text(model: str, gold: Path) -> dict[str, float]:
    """The official F scores. The `# text` lines are run together, so no break is given away."""
    lines = re.findall(r"^# text = (.*)", gold.read_text(encoding="utf-8"), re.MULTILINE)
    with tempfile.TemporaryDirectory() as scratch:
        text, output, system = (Path(scratch, name) for name in ("a.txt", "out", "a.conllu"))
        text.write_text(" ".join(lines) + "\n", encoding="utf-8")
        measure(annotate(text, model, output, "--disambiguate"))
        measure([MORPH, "export", output, "--output", system])
        scores = udeval.evaluate(*(udeval.load_conllu_file(str(each)) for each in (gold, system)))
    return {metric: 100 * scores[metric].f1 for metric in UD_METRICS}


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
    print_table(
        [
            {"Gold tokens": gold.name, "Choice": choice}
            | {heading: scores.get(label) for label, heading in LABELS.items()}
            for model, gold in cases.items()
            for choice, scores in with_gold_tokens(model, gold).items()
        ]
    )
    print_table([{"Raw text": gold.name} | from_raw_text(m, gold) for m, gold in cases.items()])


if __name__ == "__main__":
    main()
