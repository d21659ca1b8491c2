"""Times evaluate, generate, export, count, show and the torch dataset on small and large input.

python benchmarks/interfaces.py --data DIR [--model fi] [--copies 50] [--only export]
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from markdown_table import print_table
from processes import MORPH, Command, Run, annotate, measure

TREEBANKS = {"fi": "fi/tdt-dev.conllu", "pl": "pl/pdb-dev.conllu"}
LAYOUTS = ("nested", "compact")
OPEN_CLASSES = ("NOUN", "ADJ", "VERB")
SMALL_SENTENCES = 10
MOST_LEMMAS = 1000  # a Finnish one has thousands of forms
ONE_EPOCH = """
import sys, morph
from torch.utils.data import DataLoader
from morph.pipelines.torch_dataset import SentenceDataset, collate
from morph.tag_vocabulary import TagVocabulary
dataset = SentenceDataset(sys.argv[1], TagVocabulary.of(morph.load(sys.argv[2])), seed=0)
for batch in DataLoader(dataset, batch_size=64, collate_fn=collate):
    pass
"""


class Input(NamedTuple):
    folder: Path
    words: int
    lemmas: int


class Case(NamedTuple):
    name: str
    command: Command
    count: int | None  # of the words or lemmas that it goes through


def measure_on(given: Input, command: Command) -> Run:
    """With the lemmas on standard input, and the output thrown away."""
    return measure(["sh", "-c", 'exec "$@" <"$0" >/dev/null', given.folder / "lemmas", *command])


def prepare(folder: Path, sentences: list[str], copies: int, model: str) -> Input:
    folder.mkdir()
    text = "".join(f"{sentence}\n\n" for sentence in sentences)
    with (folder / "gold.conllu").open("w", encoding="utf-8") as gold:
        gold.writelines([text] * copies)
    rows = (line.split("\t") for line in text.split("\n"))
    words = [row for row in rows if row[0].isdigit()]
    lemmas = sorted({row[2].replace("#", "") for row in words if row[3] in OPEN_CLASSES})
    lemmas = [lemma for lemma in lemmas if lemma.isalpha() and lemma.islower()][:MOST_LEMMAS]
    (folder / "lemmas").write_text("\n".join(lemmas), encoding="utf-8")
    for layout in LAYOUTS:
        measure(annotate(folder / "gold.conllu", model, folder / layout, "--layout", layout))
    return Input(folder, len(words) * copies, len(lemmas))


def cases(given: Input, model: str) -> Iterator[Case]:
    folder, words, lemmas = given
    where: Command = [folder / "gold.conllu", "--output", folder / "scores"]
    yield Case("evaluate", [MORPH, "evaluate", *where, "--model", model], words)
    official = [*where, "--model", model, "--disambiguate", "--from-text"]
    yield Case("evaluate from text", [MORPH, "evaluate", *official], words)
    yield Case("generate", [MORPH, "generate", "--model", model], lemmas)
    for layout in LAYOUTS:
        output = folder / layout
        for name in ("conllu", "cg3", "jsonl", "vrt"):
            command: Command = [MORPH, "export", output, "--format", name]
            yield Case(f"export {name}, {layout}", command, words)
        yield Case(f"show, {layout}", [MORPH, "show", output], None)
        yield Case(f"count, {layout}", [MORPH, "count", output, "--by", "lemma,upos"], words)
        epoch: Command = [sys.executable, "-c", ONE_EPOCH, output, model]
        yield Case(f"torch dataset, {layout}", epoch, words)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", choices=TREEBANKS, default="fi")
    parser.add_argument("--copies", type=int, default=50, help="of the dev file: the large input")
    parser.add_argument("--only", default="", help="the cases with this in their name")
    args = parser.parse_args()
    treebank = (args.data / TREEBANKS[args.model]).read_text(encoding="utf-8")
    sentences = treebank.strip().split("\n\n")
    rows: list[dict[str, Any]] = []
    with tempfile.TemporaryDirectory() as scratch:
        small = prepare(Path(scratch, "small"), sentences[:SMALL_SENTENCES], 1, args.model)
        large = prepare(Path(scratch, "large"), sentences, args.copies, args.model)
        for first, second in zip(cases(small, args.model), cases(large, args.model), strict=True):
            if args.only not in first.name:
                continue
            start, cost = measure_on(small, first.command), measure_on(large, second.command)
            rows.append(
                {
                    "Command": first.name,
                    "Small, s": start.seconds,
                    "Small, CPU s": start.cpu_seconds,
                    "Large, s": cost.seconds,
                    "Large, CPU s": cost.cpu_seconds,
                    "Large, a second": second.count and round(second.count / cost.seconds),
                    "Peak MB": cost.megabytes,
                }
            )
    print(
        f"{args.model}, whole process on one core. Small: {small.words:,} words or"
        f" {small.lemmas:,} lemmas. Large: {large.words:,} words or {large.lemmas:,} lemmas.\n"
    )
    print_table(rows)


if __name__ == "__main__":
    main()
