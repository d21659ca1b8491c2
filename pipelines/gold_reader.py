"""Cuts gold files into parts that can be scored apart, each distinct word only once."""

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from morph.gold import Gold
from morph.language import GoldWord
from morph.pipelines import readers, storage
from morph.training.data import Dataset, first_lines, holds_treebank, read_file
from morph.training.lines import clean, read_blocks
from morph.training.treebank import gold_word

RANGE_BYTES = 16 << 20
FORMS_A_PART = 40_000
MAX_TREEBANK_PARTS = 64
REJECTS = "rejects"
LABELS = ["gold_lemma", "gold_upos", "gold_xpos", "gold_feats"]


class Task(NamedTuple):
    file: storage.File
    encoding: str
    treebank_parts: int  # 0 for a file of another format
    start: int = 0
    end: int | None = None


def _options(encoding: str) -> readers.InputOptions:
    return readers.InputOptions(format="conllu", encoding=encoding)


def plan(files: Sequence[storage.File], encoding: str) -> list[Task]:
    parts = min(MAX_TREEBANK_PARTS, 1 + sum(file.size for file in files) // RANGE_BYTES)
    tasks = []
    for file in files:
        head = next(read_blocks(file.path, encoding, storage.open_stream), None)
        if not head or not holds_treebank(first_lines(head)):
            tasks.append(Task(file, encoding, 0))
        elif readers.can_split(file.path, _options(encoding)):
            starts = range(0, file.size, RANGE_BYTES)
            tasks += [Task(file, encoding, parts, start, start + RANGE_BYTES) for start in starts]
        else:
            tasks.append(Task(file, encoding, parts))
    return tasks


def read(task: Task) -> Iterator[tuple[str, Any]]:
    """Pieces of gold, each with the key of the part that it belongs to."""
    return _read_treebank(task) if task.treebank_parts else _read_dictionary(task)


def _read_dictionary(task: Task) -> Iterator[tuple[str, Dataset]]:
    """A form's rows may lie anywhere in the file, so one worker reads all of it."""
    data = read_file(task.file.path, task.encoding, storage.open_stream)
    parts = (
        data.table["form"].combine_chunks().dictionary_encode().indices.to_numpy() // FORMS_A_PART
    )
    for part in range(parts.max() + 1):
        yield f"{task.file.path} {part}", data.where(parts == part)


def _read_treebank(task: Task) -> Iterator[tuple[str, Any]]:
    from morph.tokenizer import Tokenizer  # loads Numba

    tokenizer = Tokenizer()
    distinct = []
    for batch in readers.read(
        task.file.path, _options(task.encoding), tokenizer, task.start, task.end
    ):
        if batch.rejects:
            yield REJECTS, [{"file": task.file.name} | reject._asdict() for reject in batch.rejects]
        if len(batch.word_ids):
            columns = {name: batch.word_columns[name] for name in LABELS}
            columns["form"] = tokenizer.vocabulary.take(batch.word_ids)
            columns["tokens"] = np.ones(len(batch.word_ids), np.int64)
            distinct.append(_counted([pa.table(columns)]))
        if len(distinct) > 16:
            distinct = [_counted(distinct)]
    if distinct:
        words = _counted(distinct)
        forms = words["form"].to_pylist()
        parts = np.array([zlib.crc32(clean(form).encode()) for form in forms]) % task.treebank_parts
        for part in np.unique(parts):
            yield f"words {part}", words.filter(parts == part)


def _counted(tables: Sequence[pa.Table]) -> pa.Table:
    groups = pa.concat_tables(tables).group_by(["form", *LABELS], use_threads=False)
    return groups.aggregate([("tokens", "sum")]).rename_columns({"tokens_sum": "tokens"})


def assemble(pieces: Iterable[Any]) -> Gold:
    """The gold of one part, from all its pieces."""
    pieces = list(pieces)
    if isinstance(pieces[0], Dataset):
        return Gold.of_dataset(Dataset.join(pieces))
    words = _counted(pieces).sort_by([(name, "ascending") for name in ("form", *LABELS)])
    tokens: Counter[GoldWord] = Counter()
    columns = (words[name].to_pylist() for name in ("tokens", "form", *LABELS))
    for count, *labels in zip(*columns, strict=True):
        tokens[gold_word(*clean("\t".join(labels)).split("\t"))] += count
    return Gold.of_counted_words(tokens)
