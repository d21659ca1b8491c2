"""Reads files as a job's tasks do."""

from itertools import pairwise
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

import morph
from morph.pipelines.readers import InputOptions, Span, read
from morph.text.batch import Reject, WordBatch
from morph.tokenizer import Tokenizer

TOKENIZER = Tokenizer(Path(morph.__file__).parent / "models" / "fi")


def items_of(path, content, cuts=(), **options):
    if isinstance(content, pa.Table):
        pq.write_table(content, path, row_group_size=2)
    else:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    bounds = [0, *sorted(max(1, int(cut * path.stat().st_size)) for cut in cuts), None]
    for start, end in pairwise(bounds):
        yield from read(
            [Span(str(path), path.name, None, start, end)], InputOptions(**options), TOKENIZER
        )


def rows_of(items):
    """Each word as a dict, and the rejects."""
    words, rejects = [], []
    for batch in items:
        if isinstance(batch, Reject):
            rejects.append(batch)
        if not isinstance(batch, WordBatch):
            continue
        columns = {name: column.to_pylist() for name, column in batch.word_columns.items()}
        columns["form"] = TOKENIZER.vocabulary.take(batch.word_ids).to_pylist()
        columns["id"] = batch.positions().tolist()
        for index, (first, stop) in enumerate(pairwise(batch.sentence_offsets.tolist())):
            shared = {"document": None, "key": int(batch.sentence_keys[index])}
            shared |= {name: each[index].as_py() for name, each in batch.sentence_columns.items()}
            words += (shared | {k: v[at] for k, v in columns.items()} for at in range(first, stop))
    return words, sorted(rejects)


def column(words, name="form"):
    return [word[name] for word in words]
