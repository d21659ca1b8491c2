"""Cuts gold files into parts that can be scored apart, each distinct word only once."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from morph.lexicon.language import GoldWord
from morph.metrics.gold import Gold
from morph.pipelines import readers, storage
from morph.pipelines.readers.options import means_utf8
from morph.text.batch import Reject, WordBatch
from morph.tokenizer import Tokenizer
from morph.training.data import Dataset, first_lines, holds_treebank, read_file
from morph.training.lines import clean, read_blocks
from morph.training.treebank import gold_word

RANGE_BYTES = 16 << 20
DICTIONARY_PART_BYTES = 2 << 20
USUAL_COMPRESSION = 10
MAX_PARTS = 128
REJECTS = "rejects"
LABELS = ["gold_lemma", "gold_upos", "gold_xpos", "gold_feats"]


class Task(NamedTuple):
    file: storage.File
    encoding: str
    is_treebank: bool
    parts: int  # the same for all files of a kind, so that a form meets its like
    start: int = 0
    end: int | None = None


def _options(encoding: str) -> readers.InputOptions:
    return readers.InputOptions(format="conllu", encoding=encoding)


def span_of(task: Task) -> readers.Span:
    return readers.Span(task.file.path, task.file.name, task.file.version, task.start, task.end)


def plan(files: Sequence[storage.File], encoding: str) -> list[Task]:
    size = sum(file.size * (USUAL_COMPRESSION if file.compression else 1) for file in files)
    parts, dictionary_parts = (
        min(MAX_PARTS, 1 + size // each) for each in (RANGE_BYTES, DICTIONARY_PART_BYTES)
    )
    tasks = []
    for file in files:
        head = next(read_blocks(file.path, encoding, storage.open_stream), None)
        if not head or not holds_treebank(first_lines(head)):
            tasks.append(Task(file, encoding, False, dictionary_parts))
        elif not file.compression and means_utf8(encoding):
            starts = range(0, file.size, RANGE_BYTES)
            tasks += [Task(file, encoding, True, parts, at, at + RANGE_BYTES) for at in starts]
        else:
            tasks.append(Task(file, encoding, True, parts))
    return tasks


def read(task: Task) -> Iterator[tuple[str, Any]]:
    """Pieces of gold, each with the key of the part that it belongs to."""
    return _read_treebank(task) if task.is_treebank else _read_dictionary(task)


def _shared_out(table: pa.Table, parts: int) -> Iterator[tuple[int, pa.Table]]:
    forms = table["form"].combine_chunks().dictionary_encode()
    hashes = np.array([zlib.crc32(clean(form).encode()) for form in forms.dictionary.to_pylist()])
    numbers = (hashes % parts).astype(np.uint8)[forms.indices.to_numpy()]
    for part in np.unique(numbers):
        yield part, table.filter(numbers == part)


def _read_dictionary(task: Task) -> Iterator[tuple[str, Dataset]]:
    """Its first lines tell how to read the rest, so one worker reads all of it."""
    data = read_file(
        task.file.path, task.encoding, partial(storage.open_stream, version=task.file.version)
    )
    for part, rows in _shared_out(data.table, task.parts):
        yield f"forms {part}", Dataset(rows, data.tag_sets)


def _read_treebank(task: Task) -> Iterator[tuple[str, Any]]:
    tokenizer = Tokenizer()
    distinct = []
    for batch in readers.read([span_of(task)], _options(task.encoding), tokenizer):
        if isinstance(batch, Reject):
            yield REJECTS, [dict(zip(("file", *Reject._fields[1:]), batch, strict=True))]
        elif isinstance(batch, WordBatch) and len(batch.word_ids):
            columns = {name: batch.word_columns[name] for name in LABELS}
            columns["form"] = tokenizer.vocabulary.take(batch.word_ids)
            columns["tokens"] = np.ones(len(batch.word_ids), np.int64)
            distinct.append(_counted([pa.table(columns)]))
        if len(distinct) > 16:
            distinct = [_counted(distinct)]
    if distinct:
        for part, words in _shared_out(_counted(distinct), task.parts):
            yield f"words {part}", words


def _counted(tables: Sequence[pa.Table]) -> pa.Table:
    groups = pa.concat_tables(tables).group_by(["form", *LABELS], use_threads=False)
    return groups.aggregate([("tokens", "sum")]).rename_columns({"tokens_sum": "tokens"})


def _merged(files: Sequence[Dataset]) -> Dataset:
    """A form has the readings of all files. Where they share a reading, their counts add up."""
    if len(files) == 1:
        return files[0]

    def by_reading(table: pa.Table, function: str) -> pa.Table:
        groups = table.group_by(["form", "lemma", "tags"], use_threads=False)
        return groups.aggregate([("count", function)]).rename_columns(table.column_names)

    # Pieces arrive in any order, but that of the readings shows in the table of errors.
    files = sorted(files, key=lambda file: file.tag_sets)
    data = Dataset.join([Dataset(by_reading(file.table, "max"), file.tag_sets) for file in files])
    rows = by_reading(data.table, "sum")
    return Dataset(rows.sort_by([(name, "ascending") for name in rows.column_names]), data.tag_sets)


def assemble(pieces: Iterable[Any]) -> Gold:
    """The gold of one part, from all its pieces."""
    pieces = list(pieces)
    if isinstance(pieces[0], Dataset):
        return Gold.of_dataset(_merged(pieces))
    words = _counted(pieces).sort_by([(name, "ascending") for name in ("form", *LABELS)])
    tokens: Counter[GoldWord] = Counter()
    columns = (words[name].to_pylist() for name in ("tokens", "form", *LABELS))
    for count, *labels in zip(*columns, strict=True):
        tokens[gold_word(*clean("\t".join(labels)).split("\t"))] += count
    return Gold.of_counted_words(tokens)
