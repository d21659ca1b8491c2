"""Times evaluate, generate, export, show and the torch dataset on a small and a large input.

python benchmarks/interfaces.py --data DIR [--model fi] [--copies 50] [--only export]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from markdown_table import print_table

TREEBANKS = {"fi": "fi/tdt-dev.conllu", "pl": "pl/pdb-dev.conllu"}
LAYOUTS = ("nested", "compact")
SMALL_SENTENCES = 10
ONE_EPOCH = """
import sys, morph
from torch.utils.data import DataLoader
from morph.pipelines.torch_dataset import SentenceDataset, collate
from morph.tag_vocabulary import TagVocabulary
dataset = SentenceDataset(sys.argv[1], TagVocabulary.of(morph.load(sys.argv[2])), seed=0)
for batch in DataLoader(dataset, batch_size=64, collate_fn=collate):
    pass
"""

Command = list[str | Path]


class Input(NamedTuple):
    folder: Path
    words: int
    lemmas: int


class Case(NamedTuple):
    name: str
    command: Command
    count: int | None  # of the words or lemmas that it goes through


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: int


def measure(command: Command, stdin: Path) -> Cost:
    started = time.perf_counter()
    with stdin.open("rb") as lemmas:
        process = subprocess.Popen(command, stdin=lemmas, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    seconds = time.perf_counter() - started
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10)


def prepare(folder: Path, sentences: list[str], copies: int, model: str) -> Input:
    folder.mkdir()
    text = "".join(f"{sentence}\n\n" for sentence in sentences)
    with (folder / "gold.conllu").open("w", encoding="utf-8") as gold:
        gold.writelines([text] * copies)
    rows = (line.split("\t") for line in text.split("\n"))
    words = [row for row in rows if row[0].isdigit()]
    lemmas = sorted(filter(str.isalpha, {row[2].replace("#", "") for row in words}))
    (folder / "lemmas.txt").write_text("\n".join(lemmas), encoding="utf-8")
    for layout in LAYOUTS:
        flags: Command = ["--model", model, "--layout", layout, "--output", folder / layout]
        job: Command = ["morph", "annotate", folder / "gold.conllu", *flags]
        subprocess.run(job, check=True, capture_output=True)
    return Input(folder, len(words) * copies, len(lemmas))


def cases(given: Input, model: str) -> Iterator[Case]:
    folder, words, lemmas = given
    where: Command = [folder / "gold.conllu", "--output", folder / "scores"]
    yield Case("evaluate", ["morph", "evaluate", *where, "--model", model], words)
    yield Case("generate", ["morph", "generate", "--model", model], lemmas)
    for layout in LAYOUTS:
        output = folder / layout
        for name in ("conllu", "cg3", "jsonl"):
            command: Command = ["morph", "export", output, "--format", name]
            yield Case(f"export {name}, {layout}", command, words)
        yield Case(f"show, {layout}", ["morph", "show", output], None)
        epoch: Command = [sys.executable, "-c", ONE_EPOCH, output, model]
        yield Case(f"torch dataset, {layout}", epoch, words)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--model", choices=TREEBANKS, default="fi")
    parser.add_argument("--copies", type=int, default=50, help="of the dev file: the large input")
    parser.add_argument("--only", default="", help="the cases with this in their name")
    args = parser.parse_args()
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    treebank = (args.data / TREEBANKS[args.model]).read_text(encoding="utf-8")
    sentences = treebank.strip().split("\n\n")
    rows: list[dict[str, Any]] = []
    with tempfile.TemporaryDirectory() as scratch:
        small = prepare(Path(scratch, "small"), sentences[:SMALL_SENTENCES], 1, args.model)
        large = prepare(Path(scratch, "large"), sentences, args.copies, args.model)
        for first, second in zip(cases(small, args.model), cases(large, args.model), strict=True):
            if args.only not in first.name:
                continue
            start = measure(first.command, small.folder / "lemmas.txt")
            cost = measure(second.command, large.folder / "lemmas.txt")
            rows.append(
                {
                    "Command": first.name,
                    "Small, s": start.seconds,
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
