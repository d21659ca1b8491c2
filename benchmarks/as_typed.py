"""Scores the bundled models on text as people type it.

python benchmarks/as_typed.py --data DIR [--split dev] [--models FOLDER]

It prints the lemma in context with and without diacritics, the lemma in set, and how often the
readings of unknown words are right at each score.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from markdown_table import print_table

import morph
from morph.bundling.pl.treebank import read_corpus
from morph.lexicon.language import GoldWord
from morph.lexicon.letters import UNACCENTED
from morph.metrics.gold import UNSCORED_UPOS
from morph.metrics.measures import CORE_FEATURES
from morph.model_folder.folder import BUNDLED
from morph.training.calibration import is_right
from morph.training.context.scores import Sentences, context_scores
from morph.training.data.agreement import loose_lemma
from morph.training.treebank import read_treebank

TREEBANKS = {
    "test": ("fi/tdt-test.conllu", "pl/pdb-test.conllu", "pl/nkjp-net-test.conllu.gz"),
    "dev": ("fi/tdt-dev.conllu", "pl/pdb-dev.conllu", "pl/nkjp-dev.conllu.gz"),
}
BINS = (0.01, 0.2, 0.4, 0.6, 0.9, 1.01)
LIKELY = 0.01


def lemma_figures(analyzer: morph.Analyzer, sentences: Sentences) -> dict[str, float]:
    words = [
        word for each in sentences for word in each if word.lemma and word.upos not in UNSCORED_UPOS
    ]
    rows = []
    for word, found in zip(words, analyzer.analyze([word.form for word in words]), strict=True):
        shares: dict[str, float] = {}
        for each in found:
            shares[loose_lemma(each.lemma)] = shares.get(loose_lemma(each.lemma), 0) + each.score
        gold, likely = loose_lemma(word.lemma or ""), sum(n >= LIKELY for n in shares.values())
        rows.append((100 * (gold in shares), len(shares), likely, 100 * (gold == [*shares][0])))
    names = ("Lemma in set", "Lemmas a word", f"Of score {LIKELY}", "First lemma")
    bare = [[w._replace(form=w.form.translate(UNACCENTED)) for w in each] for each in sentences]
    return dict(zip(names, np.mean(rows, axis=0).tolist(), strict=True)) | {
        "In context": context_scores(analyzer, sentences)["lemma"],
        "Without diacritics": context_scores(analyzer, bare)["lemma"],
    }


def _with_core_features(word: GoldWord) -> GoldWord:
    features = (word.feats or "").split("|")
    return word._replace(
        feats="|".join(f for f in features if f.split("=")[0] in CORE_FEATURES) or None
    )


def calibration(analyzer: morph.Analyzer, sentences: Sentences) -> Iterator[tuple[str, str]]:
    """For the words whose first reading is a guess: the mean score and the share that is right."""
    words = [_with_core_features(word) for each in sentences for word in each]
    scores, right = np.array(
        [
            (each.score, is_right(word, each))
            for word, found in zip(words, analyzer.analyze([w.form for w in words]), strict=True)
            if found[0].origin == "guess"
            for each in found
        ]
    ).T
    bins = np.digitize(scores, BINS)
    for number in range(1, len(BINS)):
        inside = bins == number
        figures = inside.any() and f"{scores[inside].mean():.2f}, {right[inside].mean():.2f}"
        yield f"From {BINS[number - 1]}", f"{figures} ({inside.sum()})" if figures else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=TREEBANKS, default="test")
    parser.add_argument("--models", type=Path, default=BUNDLED, help="a folder with fi and pl")
    parser.add_argument("--languages", nargs="+", default=["fi", "pl"])
    args = parser.parse_args()
    lemmas, scores = [], []
    for name in (each for each in TREEBANKS[args.split] if each[:2] in args.languages):
        analyzer = morph.load(args.models / name[:2])
        sentences = (read_corpus if "nkjp" in name else read_treebank)(args.data / name)
        lemmas.append({"Treebank": name} | lemma_figures(analyzer, sentences))
        scores.append({"Score, right (readings)": name} | dict(calibration(analyzer, sentences)))
    print_table(lemmas)
    print_table(scores)


if __name__ == "__main__":
    main()
