"""Measures how many of the teachers' own forms `generate` gives back, and how fast.

python benchmarks/generation.py [--lemmas 1000] [--seed 0] [--missing]

Lemmas are drawn evenly from those of the teacher that the model knows. A teacher's forms are all
that its generator yields for the lemma, less compounds and derivatives, which are other lemmas,
and forms with two clitics, which OMorFi allows in any order on any word.
"""

import argparse
import random
import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Protocol

from markdown_table import print_table

import morph
from morph.bundling.fi.transducer import load
from morph.bundling.pl.sgjp import headwords

SPELLINGS = {"@_EPSILON_SYMBOL_@": "", "@_SPACE_@": " "}
TYPOGRAPHY = str.maketrans("’´′‐‑", "'''--")
# Comparison and the fifth infinitive are inflection, though OMorFi labels them as derivation.
NEW_WORD = re.compile(
    r"\[(WORD_ID=|BOUNDARY=|COMPOUND_FORM=|POSITION=|INF=MINEN|DRV=(?!MPI|IN²|S\]|MAISILLA))"
)


class Teacher(Protocol):
    def lemmas(self) -> list[str]: ...

    def forms(self, lemma: str) -> Iterator[tuple[str, str]]:
        """Each form with its tag."""


class Morfeusz:
    def __init__(self) -> None:
        import morfeusz2

        self._generator = morfeusz2.Morfeusz(analyse=False)

    def lemmas(self) -> list[str]:
        return headwords()

    def forms(self, lemma: str) -> Iterator[tuple[str, str]]:
        return ((form, tag) for form, _, tag, _, _ in self._generator.generate(lemma))


class Omorfi:
    """Walks the generator's graph: its lookup takes only whole analyses."""

    def __init__(self) -> None:
        self._arcs: dict[int, list[tuple[str, str, int]]] = defaultdict(list)
        self._finals = set()
        for line in load("generate").to_att_code().splitlines():
            source, *arc = line.split("\t")
            if len(arc) < 3:
                self._finals.add(int(source))
            else:
                label, letter = (SPELLINGS.get(symbol, symbol) for symbol in arc[1:3])
                self._arcs[int(source)].append((label, letter, int(arc[0])))
        self._entries: dict[str, list[tuple[str, int]]] = defaultdict(list)
        pending = [("", "", state) for label, _, state in self._arcs[0] if label == "[WORD_ID="]
        while pending:
            lemma, stem, state = pending.pop()
            for label, letter, target in self._arcs[state]:
                if label == "]":
                    self._entries[lemma].append((stem + letter, target))
                elif lemma or label.isalpha():  # numbers are cycles
                    pending.append((lemma + label, stem + letter, target))

    def lemmas(self) -> list[str]:
        return sorted(self._entries)

    def forms(self, lemma: str) -> Iterator[tuple[str, str]]:
        pending = [(stem, "", state) for stem, state in self._entries[lemma]]
        while pending:
            form, tag, state = pending.pop()
            if state in self._finals:
                yield form.translate(TYPOGRAPHY), tag
            pending += [
                (form + letter, tag + label, target)
                for label, letter, target in self._arcs[state]
                if not NEW_WORD.match(label) and not ("[CLIT=" in label and "[CLIT=" in tag)
            ]


def measure(model: str, teacher: Teacher, args: argparse.Namespace) -> Iterator[dict[str, object]]:
    analyzer = morph.load(model, guess=False)
    lemmas = teacher.lemmas()
    random.Random(args.seed).shuffle(lemmas)
    wanted: Counter[str] = Counter()
    found: Counter[str] = Counter()
    missing: dict[str, list[str]] = defaultdict(list)
    known = generated = 0
    seconds = 0.0
    for lemma in lemmas:
        started = time.process_time()
        paradigm = analyzer.generate(lemma)
        seconds += time.process_time() - started
        if not paradigm:
            continue
        generated += len(paradigm)
        ours = {each.form for each in paradigm}
        # A form counts once, under its simplest tag.
        tags = dict(sorted(teacher.forms(lemma), key=lambda pair: -len(pair[1])))
        for form, tag in tags.items():
            kind = "with a clitic" if "[CLIT=" in tag else "inflected"
            wanted[kind] += 1
            found[kind] += form in ours
            if form not in ours:
                missing[tag].append(form)
        known += 1
        if known == args.lemmas:
            break
    for tag in sorted(missing, key=lambda tag: -len(missing[tag]))[: 40 * args.missing]:
        print(len(missing[tag]), tag, *missing[tag][:3])
    for kind in sorted(wanted):
        yield {
            "Model": model,
            "Lemmas": known,
            "Forms": kind,
            "Teacher's": wanted[kind],
            "Given back, %": 100 * found[kind] / wanted[kind],
            "Forms/s": round(generated / seconds),
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lemmas", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--missing", action="store_true", help="list the commonest missing tags")
    args = parser.parse_args()
    print_table([*measure("fi", Omorfi(), args), *measure("pl", Morfeusz(), args)])


if __name__ == "__main__":
    main()
