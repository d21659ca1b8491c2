"""Times each command on ten sentences and on a large input, as docs/speed.md lists them.

python benchmarks/interfaces.py --data DIR [--only ROW...] [--page docs/speed.md]
"""

import os
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from markdown_table import print_table
from processes import MORPH, Command, annotate, in_turn, measure, redirected, timing_parser

TREEBANKS = {"fi": "fi/tdt-dev.conllu", "pl": "pl/pdb-dev.conllu"}
OPEN_CLASSES = ("NOUN", "ADJ", "VERB")
SMALL_SENTENCES, LARGE_WORDS = 10, 1_000_000
MOST_LEMMAS = 1000  # a Finnish one has thousands of forms
EXPORTS = ("conllu", "cg3", "jsonl", "vrt")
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
    model: str


def prepare(folder: Path, treebank: Path, model: str, layout: str, is_large: bool) -> Input:
    """A large input is copies of the treebank."""
    folder.mkdir()
    sentences = treebank.read_text(encoding="utf-8").strip().split("\n\n")
    text = "".join(f"{each}\n\n" for each in sentences[: None if is_large else SMALL_SENTENCES])
    rows = (line.split("\t") for line in text.split("\n"))
    words = [row for row in rows if row[0].isdigit()]
    raw = "".join(line[9:] for line in text.splitlines(True) if line.startswith("# text = "))
    for name, content in (("gold.conllu", text), ("text", raw)):
        with (folder / name).open("w", encoding="utf-8") as file:
            file.writelines([content] * (round(LARGE_WORDS / len(words)) if is_large else 1))
    (folder / "once.conllu").write_text(text, encoding="utf-8")
    lemmas = sorted({row[2].replace("#", "") for row in words if row[3] in OPEN_CLASSES})
    lemmas = [lemma for lemma in lemmas if lemma.isalpha() and lemma.islower()][:MOST_LEMMAS]
    (folder / "lemmas").write_text("\n".join(lemmas), encoding="utf-8")
    measure(annotate(folder / "gold.conllu", model, folder / "out", "--layout", layout))
    return Input(folder, model)


def commands(given: Input) -> dict[str, tuple[str, Command]]:
    """Each row's label and command, by its name."""
    folder, model = given.folder, ["--model", given.model]
    output, scores = folder / "out", ["--output", folder / "scores", *model]
    from_text: Command = [folder / "once.conllu", *scores, "--disambiguate", "--from-text"]
    job = annotate(folder / "text", given.model, folder / "new", "--overwrite", "--workers", 1)
    rows: dict[str, tuple[str, Command]] = {
        "annotate": ("`annotate`", job),
        "pipe": ("`annotate -`", [MORPH, "annotate", "-", *model]),
        **{
            name: (f"`export` {name}", [MORPH, "export", output, "--format", name])
            for name in EXPORTS
        },
        "count": ("`count`", [MORPH, "count", output, "--by", "lemma,upos"]),
        "show": ("`show`", [MORPH, "show", output]),
        "torch": ("A torch epoch", [sys.executable, "-c", ONE_EPOCH, output, given.model]),
        "evaluate": ("`evaluate`", [MORPH, "evaluate", folder / "gold.conllu", *scores]),
        "from-text": ("– `--from-text`, one copy", [MORPH, "evaluate", *from_text]),
        "generate": ("`generate`, 1,000 lemmas", [MORPH, "generate", *model]),
    }
    sources = {"pipe": folder / "text", "generate": folder / "lemmas"}
    return {
        name: (label, redirected(command, sources.get(name, os.devnull), os.devnull))
        for name, (label, command) in rows.items()
    }


def main() -> None:
    parser = timing_parser(__doc__, [*commands(Input(Path(), "")), "word"])
    parser.add_argument("--layout", choices=("nested", "compact"), default="nested")
    args = parser.parse_args()
    rows: list[dict[str, Any]] = []
    with tempfile.TemporaryDirectory() as scratch:
        columns = {}
        for heading, model in (("Small", "fi"), ("`fi`", "fi"), ("`pl`", "pl")):
            where = Path(scratch, str(len(columns))), args.data / TREEBANKS[model]
            columns[heading] = commands(prepare(*where, model, args.layout, heading != "Small"))
        for name in (name for name in columns["Small"] if name in args.only):
            runs = {heading: partial(measure, each[name][1]) for heading, each in columns.items()}
            times = {key: f"{run.seconds:.1f}" for key, run in in_turn(runs, args.repeats).items()}
            rows.append({"Command": columns["Small"][name][0], **times})
    if "word" in args.only:
        one_word = [MORPH, "analyze", "blorpaton", "--model"]
        runs = {f"`{model}`": partial(measure, [*one_word, model]) for model in TREEBANKS}
        medians = in_turn(runs, args.repeats).items()
        costs = {key: f"{run.seconds:.1f} ({run.megabytes} MB)" for key, run in medians}
        rows.append({"Command": "`analyze`, one guessed word", "Small": None, **costs})
    print_table(rows, args.page)


if __name__ == "__main__":
    main()
