"""Divides units into tasks. The plan depends on the files alone, never on the workers."""

import math
import pickle
import shutil
from collections.abc import Iterable
from compression import zstd
from dataclasses import dataclass, replace
from itertools import pairwise

from morph.pipelines import readers, storage
from morph.pipelines.annotate.units import (
    COPY,
    LARGEST_SHARD,
    RANGES,
    SPOOL,
    STREAM,
    WHOLE,
    Share,
    checked,
    weight,
)
from morph.pipelines.output.folder import OutputFolder
from morph.pipelines.readers import InputOptions, Span, spool
from morph.schemas.annotate_job import Unit

ENOUGH_STREAMS = 32


@dataclass(frozen=True)
class Task:
    """One worker's share: input that becomes one shard, or several if it is a stream."""

    unit: Unit
    packed_spans: bytes
    piece: int = 0
    pieces: int = 1  # the tasks of its unit
    shards: int = 1  # expected, for showing progress

    @property
    def spans(self) -> list[Span]:
        return list(
            map(Span._make, zip(*pickle.loads(zstd.decompress(self.packed_spans)), strict=True))
        )

    @property
    def is_stream(self) -> bool:
        return self.unit.splitting == STREAM

    @property
    def needs_unpacking(self) -> bool:
        return self.unit.splitting in (COPY, SPOOL)


def packed(spans: Iterable[Span]) -> bytes:
    """As columns. Beam passes a plan through bzip2, which many small files would feel."""
    return zstd.compress(pickle.dumps(list(zip(*spans, strict=True))), 1)


def span_of(file: storage.File) -> Span:
    return Span(file.path, file.name, file.version)


def splitting_of(file: storage.File, options: InputOptions, total_weight: int) -> str:
    """A file that cannot be read from its middle is unpacked, unless there are many like it."""
    is_one_of_many = weight(file) * ENOUGH_STREAMS <= total_weight
    if is_one_of_many and file.compression:
        return STREAM
    with readers.opened(span_of(file), options) as (format, source):
        if format.has_cuts and (source.is_utf8 and source.file.seekable()):
            return RANGES
        if is_one_of_many or (format.has_cuts and not source.is_utf8):
            return STREAM
        return COPY if format.has_cuts else SPOOL


def tasks_of(share: Share, shard_size: int) -> list[Task]:
    task, size = Task(share.unit, packed(map(span_of, share.files))), weight(share.files[0])
    if share.unit.splitting == RANGES:
        return _ranges(task, share.files[0].size, shard_size)
    if share.unit.splitting == WHOLE:
        return [task]
    return [replace(task, shards=size // (LARGEST_SHARD if task.is_stream else shard_size) + 1)]


def unpack(task: Task, folder: OutputFolder) -> list[Task]:
    """Ranges of a copy that can be read from its middle."""
    if not task.needs_unpacking:
        return [task]
    first = folder.shard_record(task.unit, 0)
    if first and all(folder.shard_record(task.unit, piece) for piece in range(1, first.pieces)):
        return [Task(task.unit, packed([]), piece, first.pieces) for piece in range(first.pieces)]
    [span], path = task.spans, folder.unpacked_path(task.unit)
    if not storage.exists(path):
        with storage.create(path) as sink:
            if task.unit.splitting == SPOOL:
                spool.write(readers.blocks([span], InputOptions(**folder.job.input_options)), sink)
            else:
                with storage.open_stream(span.path, span.version) as stream:
                    shutil.copyfileobj(stream, sink, 1 << 20)
    [copy] = storage.expand([path])
    copied = Span(copy.path, span.source, is_spool=task.unit.splitting == SPOOL)
    return _ranges(Task(task.unit, packed([copied])), copy.size, folder.job.shard_size)


def _ranges(task: Task, size: int, shard_size: int) -> list[Task]:
    count = checked(max(math.ceil(size / shard_size), 1))
    [whole] = task.spans
    cuts = [size * piece // count for piece in range(count + 1)]
    return [
        Task(task.unit, packed([whole._replace(start=start, end=end)]), piece, count)
        for piece, (start, end) in enumerate(pairwise(cuts))
    ]
