"""Retrains a bundled sentence network: `python -m morph.bundling.sentences fi --data DIR`."""

import argparse
import random
from itertools import pairwise
from pathlib import Path

import morph
from morph.model_folder.folder import BUNDLED
from morph.tokenizer import Tokenizer
from morph.training.lines import numbered_lines, read_blocks
from morph.training.tokenizer.boundaries import Part, add_boundaries, inner_texts
from morph.training.tokenizer.damage import Text, ends_in_stop
from morph.training.treebank import Sentence, Token, read_treebank

TREEBANKS = {"fi": "fi/tdt-train.conllu.gz", "pl": "pl/nkjp-train.conllu.gz"}
# Parts are held out in turn to set the biases. NKJP ends sentences at colons and quotes otherwise
# than UD's Polish does, so it is left whole and sets none.
PARTS = {"fi": 12, "pl": 1}
UNLABELLED_CHARACTERS = 20_000_000


def _is_transcript(sentence: Sentence) -> bool:
    """NKJP's speech has a period at each pause, where only an abbreviation should have one."""
    triples = zip(sentence, sentence[1:], sentence[2:], strict=False)
    return any(
        mark.form == "." and after.form.islower() and word.form.isalpha() and "brev" not in word.tag
        for word, mark, after in triples
        if word.tag
    )


def labelled(path: Path) -> list[Text]:
    sentences = [each for each in read_treebank(path) if isinstance(each, Sentence)]
    return inner_texts([each for each in sentences if not _is_transcript(each)])


def unlabelled(path: Path, rules: Path) -> list[Text]:
    """The sentences that the rules find in a sample of the lines, if they look complete."""
    lines = [line for _, _, line in numbered_lines(read_blocks(str(path)))]
    random.Random(0).shuffle(lines)
    text, found = "\n".join(lines)[:UNLABELLED_CHARACTERS], []
    for words in Tokenizer(rules).split(text, "end"):
        spans = [*dict.fromkeys((word.start, word.end) for word in words), (-1, -1)]
        tokens = [Token(text[a:b], (), b != after) for (a, b), (after, _) in pairwise(spans)]
        found += [tokens] * (ends_in_stop(tokens) and tokens[0].text.istitle())
    return found


def add_sentences(language: str, data: Path, models: Path = BUNDLED) -> None:
    path = models / language
    texts = labelled(data / TREEBANKS[language])
    extra = unlabelled(data / f"unlabelled/{language}.txt.xz", path)
    analyzer, count = morph.load(path), PARTS[language]
    size = len(texts) // count + 1
    parts = [Part(analyzer, texts[n * size :][:size], extra[n::count]) for n in range(count)]
    add_boundaries(path, parts, seed=0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=TREEBANKS)
    parser.add_argument("--data", type=Path, required=True, help="the folder with the treebanks")
    args = parser.parse_args()
    add_sentences(args.language, args.data)


if __name__ == "__main__":
    main()
