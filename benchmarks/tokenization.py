"""Scores the tokenizer against UD treebanks.

python benchmarks/tokenization.py --data DIR [--split dev] [--errors]
"""

import argparse
from collections.abc import Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

import conllu
from accuracy import TREEBANKS

import morph
from morph.tokenizer import Tokenizer


class Sentence(NamedTuple):
    text: str
    words: list[str]


def gold_sentences(path: Path) -> list[Sentence]:
    with path.open(encoding="utf-8") as file:
        return [
            Sentence(
                sentence.metadata["text"],
                [word["form"] for word in sentence if isinstance(word["id"], int)],
            )
            for sentence in conllu.parse_incr(file)
        ]


def f_score(right: int, found: int, wanted: int) -> float:
    return 200 * right / (found + wanted)


def word_score(tokenizer: Tokenizer, gold: Sequence[Sentence], show_errors: bool) -> float:
    """Each `# text` line is given alone. A word is right if its form is, in the right order."""
    right = found = 0
    for text, wanted in gold:
        words = [word.form for sentence in tokenizer.split(text) for word in sentence]
        found += len(words)
        for kind, a, b, c, d in SequenceMatcher(None, wanted, words, False).get_opcodes():
            if kind == "equal":
                right += b - a
            elif show_errors:
                print("  word:", wanted[a:b], "became", words[c:d])
    return f_score(right, found, sum(len(sentence.words) for sentence in gold))


def sentence_score(tokenizer: Tokenizer, gold: Sequence[Sentence], show_errors: bool) -> float:
    """The lines are joined by spaces. A sentence is right if both its ends are."""
    wanted, start = set(), 0
    for sentence in gold:
        wanted.add((start, start + len(sentence.text)))
        start += len(sentence.text) + 1
    text = " ".join(sentence.text for sentence in gold)
    found = {(words[0].start, words[-1].end) for words in tokenizer.split(text)}
    if show_errors:
        wanted_ends, found_ends = ({end for _, end in spans} for spans in (wanted, found))
        for end in sorted(wanted_ends ^ found_ends):
            kind = "missed" if end in wanted_ends else "false"
            print(f"  {kind} end: {text[max(0, end - 25) : end]} |{text[end : end + 20]}")
    return f_score(len(wanted & found), len(found), len(wanted))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=("dev", "test"), default="test")
    parser.add_argument("--errors", action="store_true", help="print each difference")
    args = parser.parse_args()
    for model, name in TREEBANKS.items():
        tokenizer = Tokenizer.for_analyzer(morph.load(model))
        gold = gold_sentences(args.data / name.format(args.split))
        words = word_score(tokenizer, gold, args.errors)
        sentences = sentence_score(tokenizer, gold, args.errors)
        print(f"{name.format(args.split)}: word F {words:.2f}, sentence F {sentences:.2f}")


if __name__ == "__main__":
    main()
