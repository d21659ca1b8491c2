"""The share of words that each model marks as foreign, in texts of several languages.

python benchmarks/foreign.py --data DIR [--models fi pl FOLDER ...]

The English is that of Debian's package fortunes.
"""

import argparse
import random
import re
import unicodedata
from pathlib import Path

import pyarrow.compute as pc
import smart_open
from markdown_table import print_table

import morph

SENTENCES = 1500
FORTUNES = Path("/usr/share/games/fortunes")


def sentences(path: Path, comment: str = "") -> list[str]:
    with smart_open.open(path, encoding="utf-8") as file:
        blocks = file.read().split("\n\n")
    chosen = (re.search(r"^# text = (.*)", block, re.M) for block in blocks if comment in block)
    return [match[1] for match in chosen if match]


def english() -> list[str]:
    names = ("people", "work", "wisdom", "education", "science")
    text = "".join((FORTUNES / name).read_text("utf-8") for name in names)
    return [" ".join(each.split()) for each in re.sub(r"\n\t+--.*|\x08", "", text).split("\n%\n")]


def bare(texts: list[str]) -> list[str]:
    decomposed = (unicodedata.normalize("NFD", text.lower().replace("ł", "l")) for text in texts)
    return [text.encode("ascii", "ignore").decode() for text in decomposed]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--models", nargs="+", default=["fi", "pl"])
    args = parser.parse_args()
    finnish = sentences(args.data / "fi/tdt-dev.conllu")
    forums = sentences(args.data / "pl/nkjp-train.conllu.gz", "genre = net_interakt")
    texts = {
        "Finnish: TDT dev": finnish,
        "the same in lower-case ASCII": bare(finnish),
        "Finnish dialects, as spoken: SKN": sentences(args.data / "fi/skn-normalised.conllu.gz"),
        "Polish: PDB dev": sentences(args.data / "pl/pdb-dev.conllu"),
        "Polish forums and chat: NKJP": forums,
        "the same, in lower-case ASCII": bare(forums),
        "Welsh: CCG dev": sentences(args.data / "treebanks/cy-dev.conllu.xz"),
        "English": english(),
    }
    models = {Path(model).name: morph.load(model) for model in args.models}
    rows = []
    for name, text in texts.items():
        sample = random.Random(0).sample(text, min(SENTENCES, len(text)))
        marks = {key: model.annotate_texts(sample)["foreign"] for key, model in models.items()}
        rows.append({"text": name} | {key: 100 * pc.mean(marks[key]).as_py() for key in marks})
    print_table(rows)


if __name__ == "__main__":
    main()
