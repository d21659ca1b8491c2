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
from morph.pipelines import storage
from morph.pipelines.annotate.annotators import borrow_annotator
from morph.pipelines.annotate.tasks import Span, Task
from morph.pipelines.model_spec import ModelSpec
from morph.pipelines.output.folder import OutputFolder
from morph.pipelines.parquet.writer import ParquetWriter
from morph.pipelines.readers import InputOptions, read
from morph.schemas import output
from morph.schemas.annotate_metrics import Counts, Rejected
from morph.text.annotator import Annotator, Sourced
from morph.text.row_group import RowGroup

GROUPS_A_STREAM_SHARD = 6


def run_task(task: Task, folder: OutputFolder, spec: ModelSpec) -> Counts:
    """Safe to run twice: a shard appears whole, after its sets, and the last after the rejects."""
    counts = Counts()
    kept = 0
    while record := folder.shard_record(task.number, task.piece + kept):
        record.counts.totals["kept_words"] = record.counts.totals["words"]
        counts.add(record.counts)
        kept += 1
        if record.is_last:
            return counts

    with borrow_annotator(spec, folder.job.disambiguate) as annotator:
        if spec.fingerprint() != folder.job.model_fingerprint:
            raise MorphError(f"{folder.job.model}: the model or lexicon changed while the job ran")
        rejects = Counts()
        groups = annotator.row_groups(_batches(task, folder, annotator, rejects))
        size = GROUPS_A_STREAM_SHARD if task.is_stream else None
        # A stream cannot be entered in the middle, so what was kept is read again.
        groups = islice(groups, kept * GROUPS_A_STREAM_SHARD, None)
        for piece in count(task.piece + kept):
            with ExitStack() as files:
                shard = _Shard(folder, task.number, piece, files)
                for group in islice(groups, size):
                    shard.add(group)
                is_last, groups = _is_empty(groups)
                if is_last:
                    shard.counts.add(rejects)
                shard.close(is_last)
            counts.add(shard.counts)
            if is_last:
                break
    return counts


def _is_empty(groups: Iterator[RowGroup]) -> tuple[bool, Iterator[RowGroup]]:
    ahead = list(islice(groups, 1))
    # Popped, so that the chain does not keep the group alive.
    return not ahead, chain((ahead.pop() for _ in range(len(ahead))), groups)


def _batches(
    task: Task, folder: OutputFolder, annotator: Annotator, rejects: Counts
) -> Iterator[Sourced]:
    """The task's words. What the readers reject is written and counted on the way."""
    options = InputOptions(**folder.job.input_options)
    with ExitStack() as files:
        sink: IO[bytes] | None = None
        for source, batch in _read(task.spans, options, annotator):
            for _, place, cause, text, words in batch.rejects:
                path = folder.rejects_path(task.number, task.piece)
                sink = sink or files.enter_context(storage.create(path))
                line = Rejected(source=source, place=place, cause=cause, words=words, text=text)
                encoded = json.dumps(line, ensure_ascii=False).encode(errors="backslashreplace")
                sink.write(encoded + b"\n")
                totals = Counter(rejects=1, rejected_words=words)
                rejects.add(Counts(totals, first_reject=f"{source}, {place}: {cause}"))
            yield source, batch


def _read(spans: Iterable[Span], options: InputOptions, annotator: Annotator) -> Iterator[Sourced]:
    for span in spans:
        try:
            for batch in read(span.path, options, annotator.tokenizer, span.start, span.end):
                yield span.source, batch
        except MorphError as error:  # which must not name an unpacked copy
            raise MorphError(str(error).replace(span.path, span.source)) from None


class _Shard:
    """A file of words and, in the compact layout, one of their distinct sets."""

    def __init__(self, folder: OutputFolder, number: int, piece: int, files: ExitStack) -> None:
        self.counts = Counts(Counter(shards=1))
        self._folder = folder
        is_compact = folder.job.layout == "compact"
        # The words are opened first so as to appear last: they mark the shard as done.
        sink = files.enter_context(storage.create(folder.shard_path(number, piece)))
        self._words = ParquetWriter(sink, output.COMPACT if is_compact else output.NESTED)
        self._sets = None
        if is_compact:
            sink = files.enter_context(storage.create(folder.sets_path(number, piece)))
            self._sets = ParquetWriter(sink, output.SETS)
            self._forms = Vocabulary()
            self._first_set_id = output.first_set_id(number, piece)

    def add(self, group: RowGroup) -> None:
        self.counts.add(group.counts())
        if self._sets is None:
            self._words.write(group.nested_columns())
            return
        known = len(self._forms)
        numbers = self._forms.intern(group.forms)
        new = np.flatnonzero(numbers >= known).astype(np.int32)
        set_ids = numbers + np.int64(self._first_set_id)
        self._sets.write({"set_id": pa.array(set_ids[new]), "analyses": group.sets(new)})
        column = pa.array(take(set_ids, group.form_ids))
        self._words.write({**group.flat_columns(), "set_id": column})

    def close(self, is_last: bool) -> None:
        if self._sets:
            self._sets.close({})
        self._words.close(self._folder.shard_metadata(self.counts, is_last))
