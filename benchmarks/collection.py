"""Times each reader on the same text, many small files, and `--update`.

python benchmarks/collection.py --data DIR [--only ROW...] [--copies 10] [--page docs/speed.md]
"""

import csv
import json
import lzma
import re
import tempfile
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import batched, islice
from pathlib import Path
from typing import Any, TextIO
from xml.sax.saxutils import escape

from markdown_table import print_table
from processes import Run, annotate, annotate_afresh, in_turn, measure, timing_parser

LINES_A_DOCUMENT = 10
SMALL_FILES, UPDATED_FILES = 50_000, 200
TOKEN = re.compile(r"\w+|\S")
NO_LABELS = "\t_" * 8
SENTENCE_END = re.compile(r"(?<=[.!?]) ")

type Documents = Iterable[tuple[int, tuple[str, ...]]]


def lines(data: Path, copies: int = 1) -> Iterator[str]:
    for _ in range(copies):
        with lzma.open(data / "text/pl-novels.txt.xz", "rt", encoding="utf-8") as file:
            yield from filter(None, map(str.strip, file))


def as_jsonl(documents: Documents, file: TextIO) -> None:
    for id, text in documents:
        record = {"id": id, "year": 1900 + id % 20, "text": "\n\n".join(text)}
        file.write(json.dumps(record, ensure_ascii=False) + "\n")


def as_csv(documents: Documents, file: TextIO) -> None:
    csv.writer(file).writerow(("id", "year", "text"))
    csv.writer(file).writerows((id, 1900 + id % 20, "\n\n".join(text)) for id, text in documents)


def _paragraphs(text: Iterable[str]) -> str:
    return "".join(f"<p>{escape(line)}</p>\n" for line in text)


def as_xml(documents: Documents, file: TextIO) -> None:
    file.write("<teiCorpus>\n")
    for id, text in documents:
        header = f"<teiHeader><fileDesc><titleStmt><title>{id}</title></titleStmt></fileDesc>"
        file.write(f"<TEI>{header}</teiHeader><text>{_paragraphs(text)}</text></TEI>\n")
    file.write("</teiCorpus>\n")


def as_html(documents: Documents, file: TextIO) -> None:
    file.writelines(f"<div>{_paragraphs(text)}</div>\n" for _, text in documents)


def as_srt(documents: Documents, file: TextIO) -> None:
    cues = (cue for _, text in documents for line in text for cue in batched(line.split(), 10))
    for number, cue in enumerate(cues, 1):
        file.write(f"{number}\n00:00:01,000 --> 00:00:02,000\n{' '.join(cue)}\n\n")


def _sentences(line: str) -> Iterator[str]:
    return ("\n".join(TOKEN.findall(sentence)) for sentence in SENTENCE_END.split(line))


def as_vrt(documents: Documents, file: TextIO) -> None:
    for id, text in documents:
        file.write(f'<text id="{id}" year="{1900 + id % 20}">\n')
        for line in text:
            body = "".join(f"<s>\n{escape(sentence)}\n</s>\n" for sentence in _sentences(line))
            file.write(f"<p>\n{body}</p>\n")
        file.write("</text>\n")


def as_tokens(documents: Documents, file: TextIO) -> None:
    for _, text in documents:
        file.writelines(f"{sentence}\n\n" for line in text for sentence in _sentences(line))


def as_conllu(documents: Documents, file: TextIO) -> None:
    for _, text in documents:
        for sentence in (sentence for line in text for sentence in _sentences(line)):
            words = enumerate(sentence.split("\n"), 1)
            file.write("".join(f"{id}\t{word}{NO_LABELS}\n" for id, word in words) + "\n")


WRITERS = {
    writer.__name__.removeprefix("as_"): writer
    for writer in (as_jsonl, as_csv, as_xml, as_html, as_srt, as_vrt, as_tokens, as_conllu)
}


def row(name: str, ours: Run, against: Run, other: str) -> dict[str, Any]:
    ratio = None if ours is against else f"{ours.seconds / against.seconds:.2f} × {other}"
    return {
        "Collection": name,
        "Seconds": f"{ours.seconds:.1f}",
        "MB": ours.megabytes,
        "Time": ratio,
    }


def job(source: Path, *flags: str) -> Callable[[], Run]:
    return partial(annotate_afresh, source, "pl", source.with_name("out"), flags)


def readers(args: Namespace, scratch: Path) -> Iterator[dict[str, Any]]:
    names = [name for name in WRITERS if name in args.only]
    for name in names:
        with (scratch / name).open("w", encoding="utf-8", newline="") as file:
            WRITERS[name](enumerate(batched(lines(args.data, args.copies), LINES_A_DOCUMENT)), file)
    medians = in_turn({name: job(scratch / name, "--format", name) for name in names}, args.repeats)
    return (row(name, run, medians[names[0]], names[0]) for name, run in medians.items())


def write_files(folder: Path, texts: Iterable[Iterable[str]]) -> list[Path]:
    folder.mkdir()
    for number, text in enumerate(texts):
        (folder / f"{number:05}.txt").write_text("".join(f"{each}\n\n" for each in text), "utf-8")
    return sorted(folder.iterdir())


def small(args: Namespace, scratch: Path) -> dict[str, Any]:
    write_files(scratch / "many", batched(islice(lines(args.data), SMALL_FILES), 1))
    write_files(scratch / "one", [islice(lines(args.data), SMALL_FILES)])
    medians = in_turn({name: job(scratch / name) for name in ("many", "one")}, args.repeats)
    return row(f"{SMALL_FILES:,} one-line files", medians["many"], medians["one"], "one file")


def update(args: Namespace, scratch: Path) -> dict[str, Any]:
    size = -(-sum(1 for _ in lines(args.data)) // UPDATED_FILES)
    paths = write_files(scratch / "novels", batched(lines(args.data), size))
    changed = paths[33::67]

    def updated() -> Run:
        for path in changed:
            path.write_text(f"Nowy początek.\n\n{path.read_text('utf-8')}", "utf-8")
        return measure(annotate(scratch / "novels", "pl", scratch / "out", "--update"))

    medians = in_turn({"afresh": job(scratch / "novels"), "update": updated}, args.repeats)
    name = f"`--update`, {len(changed)} of {len(paths)} files"
    return row(name, medians["update"], medians["afresh"], "afresh")


def main() -> None:
    parser = timing_parser(__doc__, [*WRITERS, "small", "update"])
    parser.add_argument("--copies", type=int, default=1, help="of the text, for the readers")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        rows = list(readers(args, Path(folder)))
        rows += (case(args, Path(folder)) for case in (small, update) if case.__name__ in args.only)
        print_table(rows, args.page)  # first, as some disks take minutes to delete the files


if __name__ == "__main__":
    main()
