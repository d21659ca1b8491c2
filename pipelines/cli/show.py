"""`morph show`: a few annotated sentences, for people."""

import argparse
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
import pyarrow.compute as pc

from morph.errors import MorphError
from morph.pipelines.cli.words import escaped
from morph.pipelines.output.reader import AnnotatedFolder, Chunk
from morph.pipelines.output.text_arrays import sentence_offsets

COLUMNS = ["id", "form", "lemma", "choice", "source", "document", "sent_id", "start_byte"]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="what `morph annotate` wrote")
    parser.add_argument("-n", "--sentences", type=int, default=3, metavar="N", help="default: 3")
    parser.add_argument("--skip", type=int, default=0, metavar="N", help="leave out the first N")
    parser.add_argument("--word", help="only sentences with this form or lemma, in any case")
    parser.add_argument("--best", action="store_true", help="one reading a word")


def run(args: argparse.Namespace) -> None:
    if args.sentences < 1 or args.skip < 0:
        raise MorphError("--sentences must be at least 1, and --skip at least 0")
    found = _sentences(AnnotatedFolder(args.folder), args.word)
    shown = 0
    for chunk, rows in islice(found, args.skip, args.skip + args.sentences):
        words = chunk.words[rows].to_pylist()
        print(_heading(words[0]))
        print(
            _table(words, chunk.sets.take(chunk.set_ids[rows]).to_pylist(), args.best), end="\n\n"
        )
        shown += 1
    if not shown:
        which = f" with {args.word!r}" if args.word else ""
        after = f" after the first {args.skip:,}" if args.skip else ""
        raise MorphError(f"{args.folder}: there is no sentence{which}{after}")


def _sentences(folder: AnnotatedFolder, word: str | None) -> Iterator[tuple[Chunk, slice]]:
    for chunk in folder.chunks(COLUMNS):
        offsets = sentence_offsets(chunk.words["id"])
        numbers = np.arange(len(offsets) - 1)
        if word is not None:
            texts = (pc.utf8_lower(chunk.words[name]) for name in ("form", "lemma"))
            hits = pc.or_(*(pc.equal(text, pc.utf8_lower(word)) for text in texts))
            numbers = np.unique(np.searchsorted(offsets, np.flatnonzero(hits), "right") - 1)
        for number in numbers:
            yield chunk, slice(offsets[number], offsets[number + 1])


def _heading(word: dict[str, Any]) -> str:
    sentence = word["sent_id"] and f"sentence {word['sent_id']}"
    offset = None if word["start_byte"] is None else f"byte {word['start_byte']}"
    place = (word["source"], word["document"], sentence, offset)
    return "# " + escaped(", ".join(filter(None, place)))


def _table(words: list[dict[str, Any]], sets: list[list[dict[str, Any]]], best: bool) -> str:
    rows = []
    for word, readings in zip(words, sets, strict=True):
        chosen = readings.pop(word["choice"])
        rows.append((str(word["id"]), escaped(word["form"]), *_cells(chosen)))
        rows.extend(("", "", *_cells(reading)) for reading in readings if not best)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows)


def _cells(reading: dict[str, Any]) -> tuple[str, ...]:
    lemma = reading["lemma"] + (f" ({' + '.join(reading['parts'])})" if reading["parts"] else "")
    details = f"{reading['feats']}  [{reading['tag']}]"
    cells = (lemma, reading["upos"], f"{reading['score']:.2f}", reading["origin"], details)
    return tuple(map(escaped, cells))
