"""Scores the bundled models and their peers on the UD treebanks, without context.

python benchmarks/accuracy.py --data DIR [--split dev] [--no-peers]

The peers are the packages pyomorfi, kfst-rs, morfeusz2 and simplemma, and Morfologik. Only morph
and simplemma rank lemmas; the others' first lemma is the first that they list.
"""

import argparse
import subprocess
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import peers
from markdown_table import print_table

import morph
from morph.lexicon.universal import universal
from morph.metrics.measures import Comparison, Gold, Predicted, measures
from morph.training.data import read_data
from morph.training.data.tables import expand_tags
from morph.training.data.transducers import compound_lemma

TREEBANKS = {"fi": "fi/tdt-{}.conllu", "pl": "pl/pdb-{}.conllu"}
MEASURES = ("lemma_in_set", "lemmas_a_word", "reading_in_set", "first_lemma")


class Reading(NamedTuple):
    lemma: str
    upos: str = ""
    feats: str = "_"
    tag: str = ""
    score: float = 1


System = Callable[[list[str]], list[list[Reading]] | list[list[morph.Analysis]]]


def omorfi(words: list[str]) -> list[list[Reading]]:
    """The analyses of the word and of its lower case, lightest first, in OMorFi's own UD terms."""
    import pyomorfi

    analyser = pyomorfi.load_omorfi(load_segmenter=False, load_generator=False).analyser

    def readings(form: str) -> Iterator[Reading]:
        found = [each for each in analyser.analyse(form) if not each.is_oov()]
        for each in sorted(found, key=lambda each: each.weight):
            lemma = compound_lemma(form, each.get_lemmas())
            yield Reading(lemma, each.get_upos(), each.printable_ud_feats(), each.raw)

    return [
        [reading for form in dict.fromkeys((word, word.lower())) for reading in readings(form)]
        for word in words
    ]


def _polish_readings(lemma: str, tags: str) -> list[Reading]:
    """These analysers have no UD tags, so a table gives them; a capital makes a noun a name."""
    readings = [Reading(lemma, *universal(tag), tag) for tag in expand_tags(tags)]
    return [
        each._replace(upos="PROPN") if each.upos == "NOUN" and lemma[0].isupper() else each
        for each in readings
    ]


def morfeusz(words: list[str]) -> list[list[Reading]]:
    """The analyses of each word's first segment."""
    from morfeusz2 import Morfeusz

    analyser = Morfeusz(generate=False)
    return [
        [
            reading
            for start, _, (_, lemma, tags, *_) in analyser.analyse(word)
            if start == 0 and tags != "ign"
            for reading in _polish_readings(lemma[0] + lemma[1:].partition(":")[0], tags)
        ]
        for word in words
    ]


def morfologik(words: list[str]) -> list[list[Reading]]:
    tokens = "".join(f"{word}\n" for word in {*words, *map(str.lower, words)})
    output = subprocess.check_output(peers.morfologik(), input=tokens, encoding="utf-8")
    found: dict[str, list[Reading]] = {}
    for line in filter(None, output.split("\n")):
        form, lemma, tags = line.split("\t")
        found.setdefault(form, []).extend(_polish_readings(lemma, tags))
    return [found.get(word, []) + found.get(word.lower(), []) for word in words]


def lemmatizer(language: str, words: list[str]) -> list[list[Reading]]:
    import simplemma

    return [[Reading(simplemma.lemmatize(word, language))] for word in words]


def systems(language: str, args: argparse.Namespace) -> Iterator[tuple[str, System]]:
    yield "morph", morph.load(language).analyze
    if args.no_peers:
        return
    yield ("OMorFi", omorfi) if language == "fi" else ("Morfeusz 2", morfeusz)
    if language == "pl":
        yield "Morfologik", morfologik
    yield "simplemma", partial(lemmatizer, language)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--no-peers", action="store_true")
    args = parser.parse_args()
    rows = []
    for language, pattern in TREEBANKS.items():
        name = pattern.format(args.split)
        gold = Gold.of_dataset(read_data([args.data / name]))
        for system, analyze in systems(language, args):
            result = measures(Comparison(gold, Predicted.of_lists(analyze(gold.forms))).counts())
            if system == "simplemma":  # it gives no tags
                result["reading_in_set"] = None
            figures = {key.replace("_", " ").capitalize(): result[key] for key in MEASURES}
            rows.append({"Treebank": Path(name).stem, "System": system, **figures})
    print_table(rows)


if __name__ == "__main__":
    main()
