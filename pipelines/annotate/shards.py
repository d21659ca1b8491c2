"""Carries out one task: reads its input, and writes the shards that are not there yet."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, count, islice
from typing import IO

import numpy as np
import pyarrow as pa

from morph.arrays.buffers import take
from morph.arrays.vocabulary import Vocabulary
from morph.errors import MorphError
from morph.pipelines import readers, storage
from morph.pipelines.annotate.annotators import borrow_annotator
from morph.pipelines.annotate.plan import code_fingerprint
from morph.pipelines.annotate.tasks import Task
from morph.pipelines.model_spec import ModelSpec
from morph.pipelines.output import documents
from morph.pipelines.output.folder import OutputFolder, shard_name
from morph.pipelines.output.sealed_files import owner_of
from morph.pipelines.parquet.writer import ParquetWriter
from morph.schemas import output
from morph.schemas.annotate_metrics import Counts, Rejected
from morph.text import fields
from morph.text.batch import Read, Reject, WordBatch
from morph.text.row_group import GUESSED_WORDS_COUNTED, RowGroup

GROUPS_A_STREAM_SHARD = 6


def run_task(task: Task, folder: OutputFolder, spec: ModelSpec) -> Counts:
    """Safe to run twice: a shard appears whole, after its other files and the task's rejects."""
    counts, kept = Counts(), 0
    while record := folder.shard_record(task.unit, task.piece + kept):
        record.counts.totals.update(kept_words=record.counts.totals["words"], kept_shards=1)
        counts.add(record.counts)
        kept += 1
        if record.is_last:
            return counts
    if not (spans := task.spans):
        raise MorphError(f"{folder.shard_path(task.unit, task.piece)} changed while the job ran")

    with borrow_annotator(spec, folder.job.disambiguate) as annotator:
        if spec.fingerprint() != folder.job.model_fingerprint:
            raise MorphError(f"{folder.job.model}: the model or lexicon changed while the job ran")
        if code_fingerprint() != folder.job.code_fingerprint:
            raise MorphError("a worker has another version of morph; install the same everywhere")
        options, asides = readers.InputOptions(**folder.job.input_options), _Asides(task, folder)
        groups = annotator.row_groups(
            asides.words(readers.read(spans, options, annotator.tokenizer))
        )
        size = GROUPS_A_STREAM_SHARD if task.is_stream else None
        # A stream cannot be entered in the middle, so what was kept is read again.
        for _ in range(kept):
            _, groups = _is_empty(islice(groups, size, None))
            asides.documents.clear()
        for piece in count(task.piece + kept):
            with ExitStack() as files:
                shard = _Shard(folder, task, piece, files)
                for group in islice(groups, size):
                    shard.add(group)
                is_last, groups = _is_empty(groups)
                shard.add_documents(asides.documents)
                asides.documents.clear()
                if is_last:
                    shard.counts.add(asides.rejected)
                shard.close(is_last)
            counts.add(shard.counts)
            if is_last:
                break
    return counts


def _is_empty(groups: Iterator[RowGroup]) -> tuple[bool, Iterator[RowGroup]]:
    ahead = list(islice(groups, 1))
    # Popped, so that the chain does not keep the group alive.
    return not ahead, chain((ahead.pop() for _ in range(len(ahead))), groups)


class _Asides:
    """What readers give besides words: documents' fields, and rejects."""

    def __init__(self, task: Task, folder: OutputFolder) -> None:
        self.documents: list[pa.Table] = []
        self.rejected = Counts()
        self._stem = output.shard_stem(task.unit.place, task.piece)
        self._path = folder.rejects_path(task.unit, task.piece)

    def words(self, items: Iterable[Read]) -> Iterator[WordBatch]:
        with ExitStack() as files:
            sink: IO[bytes] | None = None
            for item in items:
                if isinstance(item, WordBatch):
                    yield item
                elif isinstance(item, Reject):
                    sink = sink or files.enter_context(storage.create(self._path))
                    self._reject(item, sink)
                else:
                    self.documents.append(item)

    def _reject(self, reject: Reject, sink: IO[bytes]) -> None:
        source, _, place, cause, text, words = reject
        line = Rejected(source=source, place=place, cause=cause, words=words, text=text)
        sink.write(json.dumps(line, ensure_ascii=False).encode(errors="backslashreplace") + b"\n")
        self.rejected.totals.update(rejects=1, rejected_words=words)
        if not self.rejected.first_reject:
            self.rejected.first_reject = [self._stem, f"{source}, {place}: {cause}"]


class _Shard:
    """A file of words and, in the compact layout, one of their distinct sets."""

    def __init__(self, folder: OutputFolder, task: Task, piece: int, files: ExitStack) -> None:
        self.counts = Counts(Counter(shards=1))
        self._folder, self._pieces, unit = folder, task.pieces, task.unit
        self._name, self._owner = shard_name(unit, piece), owner_of(unit.key, piece)
        is_compact = folder.job.layout == "compact"
        # The words are opened first so as to appear last: they mark the shard as done.
        sink = files.enter_context(storage.create(folder.shard_path(unit, piece)))
        self._words = ParquetWriter(sink, output.COMPACT if is_compact else output.NESTED)
        self._sets = None
        if is_compact:
            sink = files.enter_context(storage.create(folder.sets_path(unit, piece)))
            self._sets = ParquetWriter(sink, output.SETS)
            self._forms = Vocabulary()
            self._first_set_id = output.first_set_id(unit.serial, piece)

    def add(self, group: RowGroup) -> None:
        self.counts.add(group.counts())
        if self._sets is None:
            self._words.write(group.nested_columns())
            return
        known = len(self._forms)
        numbers = self._forms.intern(group.forms)
        if len(self._forms) > output.SETS_A_SHARD:
            raise MorphError(f"{self._name}: too many distinct words; use the nested layout")
        new = np.flatnonzero(numbers >= known).astype(np.int32)
        set_ids = numbers + np.int64(self._first_set_id)
        self._sets.write({"set_id": pa.array(set_ids[new]), "analyses": group.sets(new)})
        column = pa.array(take(set_ids, group.form_ids))
        self._words.write({**group.flat_columns(), "set_id": column})

    def add_documents(self, tables: list[pa.Table]) -> None:
        if any(map(len, tables)):
            as_read = fields.joined(tables)
            schema = fields.own_schema(as_read)
            documents.write(self._folder.path, self._name, self._owner, as_read, schema)
            self.counts.schemas[documents.spelled(schema)] = self._name
            self.counts.totals["documents"] = len(as_read)

    def close(self, is_last: bool) -> None:
        self.counts.keep_commonest(GUESSED_WORDS_COUNTED)
        record: dict[str, object] = {"version": output.OUTPUT_VERSION, "owner": self._owner}
        if self._sets:
            self._sets.close({output.SHARD_KEY: json.dumps(record)})
        record |= {"is_last": is_last, "pieces": self._pieces, "counts": vars(self.counts)}
        self._words.close({output.SHARD_KEY: json.dumps(record)})
