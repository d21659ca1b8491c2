"""`morph show`: a few annotated sentences, for people."""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from morph.errors import MorphError, UsageError
from morph.pipelines.cli.common.model_options import number
from morph.pipelines.cli.common.terminal import escaped
from morph.pipelines.cli.common.words import checked_word
from morph.pipelines.output.reader import AnnotatedFolder, Chunk
from morph.pipelines.output.text_arrays import sentence_offsets

COLUMNS = ["id", "form", "lemma", "choice", "source", "document", "sent_id", "start_byte"]
CONTEXT_CHARACTERS, CONTEXT_WORDS = 36, 20


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="what `morph annotate` wrote")
    parser.add_argument(
        "-n",
        "--sentences",
        type=number("--sentences", int, 1),
        metavar="N",
        help="default: 3, or 20 hits",
    )
    parser.add_argument(
        "--skip",
        type=number("--skip", int, 0),
        default=0,
        metavar="N",
        help="leave out the first N",
    )
    parser.add_argument("--word", help="only sentences with this form or lemma, in any case")
    parser.add_argument("--best", action="store_true", help="one reading a word")
    parser.add_argument("--concordance", action="store_true", help="a line for each hit of --word")


def run(args: argparse.Namespace) -> None:
    if args.concordance and not args.word:
        raise UsageError("--concordance needs --word")
    folder, word = AnnotatedFolder(args.folder), args.word and checked_word(args.word)
    found = _concordance(folder, word) if args.concordance else _sentences(folder, word, args.best)
    wanted = args.sentences or (20 if args.concordance else 3)
    shown = 0
    for text in islice(found, args.skip, args.skip + wanted):
        print(text())
        shown += 1
    if not shown:
        which = f" with {args.word!r}" if args.word else ""
        after = f" after the first {args.skip:,}" if args.skip else ""
        raise MorphError(f"{args.folder}: there is no sentence{which}{after}")


def _hits(words: pa.Table, word: str) -> np.ndarray:
    texts = (pc.utf8_lower(words[name]) for name in ("form", "lemma"))
    return np.flatnonzero(pc.or_(*(pc.equal(text, pc.utf8_lower(word)) for text in texts)))


def _sentences(
    folder: AnnotatedFolder, word: str | None, best: bool
) -> Iterator[Callable[[], str]]:
    for chunk, _ in folder.described_chunks(COLUMNS):
        offsets = sentence_offsets(chunk.words["id"])
        numbers = np.arange(len(offsets) - 1)
        if word is not None:
            numbers = np.unique(np.searchsorted(offsets, _hits(chunk.words, word), "right") - 1)
        for each in numbers:
            yield partial(_sentence, chunk, slice(offsets[each], offsets[each + 1]), best)


def _sentence(chunk: Chunk, rows: slice, best: bool) -> str:
    words, sets = chunk.words[rows].to_pylist(), chunk.sets.take(chunk.set_ids[rows]).to_pylist()
    return f"# {_place(words[0])}\n{_table(words, sets, best)}\n"


def _concordance(folder: AnnotatedFolder, word: str) -> Iterator[Callable[[], str]]:
    for chunk, _ in folder.described_chunks([*COLUMNS, "token", "space_after"], with_sets=False):
        offsets = sentence_offsets(chunk.words["id"])
        for hit in _hits(chunk.words, word).tolist():
            first, last = offsets[np.searchsorted(offsets, hit, "right") - 1 :][:2]
            first, last = max(first, hit - CONTEXT_WORDS), min(last, hit + CONTEXT_WORDS)
            yield partial(_line, chunk.words[first:last], hit - first)


def _line(table: pa.Table, hit: int) -> str:
    """The hit between what precedes and follows it in its sentence, then its place."""
    words = table.to_pylist()
    shown = [
        escaped(word["form"]) + " " * (word["space_after"] is not False or bool(word["token"]))
        for word in words
    ]
    left = "".join(shown[:hit]).rstrip()[-CONTEXT_CHARACTERS:].rjust(CONTEXT_CHARACTERS)
    right = f"{shown[hit].rstrip()}  {''.join(shown[hit + 1 :])}"[: CONTEXT_CHARACTERS + 12]
    return f"{left}  {right:{CONTEXT_CHARACTERS + 12}}  {_place(words[hit])}"


def _place(word: dict[str, Any]) -> str:
    sentence = word["sent_id"] and f"sentence {word['sent_id']}"
    offset = None if word["start_byte"] is None else f"byte {word['start_byte']}"
    place = (word["source"], word["document"], sentence, offset)
    return escaped(", ".join(filter(None, place)))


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
