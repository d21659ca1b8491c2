"""Times each reader on the same text, many small files, and `--update`.

python benchmarks/collection.py --data DIR [--only jsonl csv ... small update] [--copies 10]
"""

import argparse
import csv
import json
import lzma
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from itertools import batched, islice
from pathlib import Path
from typing import Any, TextIO
from xml.sax.saxutils import escape

from markdown_table import print_table
from processes import Run, annotate, measure

LINES_A_DOCUMENT = 10
SMALL_FILES, UPDATED_FILES = 50_000, 200
TOKEN = re.compile(r"\w+|\S")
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


WRITERS = {
    writer.__name__.removeprefix("as_"): writer
    for writer in (as_jsonl, as_csv, as_xml, as_html, as_srt, as_vrt, as_tokens)
}


def run(source: Path, output: Path, *flags: str) -> Run:
    if "--update" not in flags:
        shutil.rmtree(output, ignore_errors=True)
    return measure(annotate(source, "pl", output, "--workers", 1, *flags))


def row(name: str, ours: Run, against: Run) -> dict[str, Any]:
    return {
        "input": name,
        "seconds": ours.seconds,
        "CPU seconds": ours.cpu_seconds,
        "peak MB": ours.megabytes,
        "time, as a ratio": ours.seconds / against.seconds,
    }


def readers(data: Path, scratch: Path, names: list[str], copies: int) -> Iterator[dict[str, Any]]:
    first = None
    for name in names:
        with (source := scratch / "text").open("w", encoding="utf-8", newline="") as file:
            WRITERS[name](enumerate(batched(lines(data, copies), LINES_A_DOCUMENT)), file)
        result = run(source, scratch / "out", "--format", name)
        yield row(name, result, first := first or result)


def write_files(folder: Path, texts: Iterable[Iterable[str]]) -> list[Path]:
    folder.mkdir()
    for number, text in enumerate(texts):
        (folder / f"{number:05}.txt").write_text("".join(f"{each}\n\n" for each in text), "utf-8")
    return sorted(folder.iterdir())


def small(data: Path, scratch: Path) -> Iterator[dict[str, Any]]:
    write_files(scratch / "many", batched(islice(lines(data), SMALL_FILES), 1))
    write_files(scratch / "one", [islice(lines(data), SMALL_FILES)])
    one, many = (run(scratch / name, scratch / "out") for name in ("one", "many"))
    yield row(f"{SMALL_FILES:,} lines in one file", one, one)
    yield row("each in a file of its own", many, one)


def update(data: Path, scratch: Path) -> Iterator[dict[str, Any]]:
    size = -(-sum(1 for _ in lines(data)) // UPDATED_FILES)
    paths = write_files(scratch / "novels", batched(lines(data), size))
    fresh = run(scratch / "novels", scratch / "out")
    for path in paths[33::67]:
        path.write_text(f"Nowy początek.\n\n{path.read_text('utf-8')}", "utf-8")
    yield row(f"{len(paths)} files", fresh, fresh)
    yield row("`--update`, 3 changed", run(scratch / "novels", scratch / "out", "--update"), fresh)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    cases = [*WRITERS, "small", "update"]
    parser.add_argument("--only", nargs="+", choices=cases, default=cases)
    parser.add_argument("--copies", type=int, default=1, help="of the text, for the readers")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        formats = [name for name in args.only if name in WRITERS]
        rows = list(readers(args.data, Path(folder), formats, args.copies))
        for case in (small, update):
            rows += case(args.data, Path(folder)) if case.__name__ in args.only else ()
    print_table(rows)


if __name__ == "__main__":
    main()
