"""Divides input files into tasks. The plan depends on the files alone, never on the workers."""

import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from morph.errors import MorphError
from morph.pipelines import storage
from morph.pipelines.readers import InputOptions, can_split
from morph.schemas.output import MAX_SHARD_NUMBER, UNPACKED_FOLDER

SMALLEST_SHARD, LARGEST_SHARD = 2 << 20, 16 << 20
SHARDS_WANTED = 12
USUAL_COMPRESSION = 4
FILE_COST = 1024  # in bytes of text, so that many tiny files are shared out too
ENOUGH_STREAMS = 32


@dataclass(frozen=True)
class Span:
    """Bytes of one file. With no end, the rest of it."""

    path: str
    source: str  # its name in the output
    start: int = 0
    end: int | None = None


@dataclass(frozen=True)
class Task:
    """One worker's share: input that becomes one shard, or several if it is a stream."""

    number: int
    piece: int
    spans: tuple[Span, ...]
    is_stream: bool = False  # its length shows only as it is read
    unpack_to: str | None = None  # set on a compressed file that must be cut up first
    shards: int = 1  # expected, for showing progress


def weight(file: storage.File) -> int:
    """About as many bytes of plain text as take the same work."""
    return file.size * (USUAL_COMPRESSION if file.compression else 1) + FILE_COST


def choose_shard_size(files: Sequence[storage.File], asked: int | None) -> int:
    if asked is None:
        return min(max(sum(map(weight, files)) // SHARDS_WANTED, SMALLEST_SHARD), LARGEST_SHARD)
    if not 1 <= asked <= LARGEST_SHARD:
        raise MorphError(f"--shard-size must be from 1 to {LARGEST_SHARD} bytes, not {asked}")
    return asked


def plan_tasks(
    files: Sequence[storage.File], options: InputOptions, shard_size: int, output: str
) -> list[Task]:
    total = sum(map(weight, files))
    tasks: list[Task] = []
    for number, pack in enumerate(_packs(files, shard_size)):
        file = pack[0]
        spans = tuple(Span(file.path, file.name) for file in pack)
        is_stream = not all(can_split(file.path, options) for file in pack)
        task = Task(_checked(number), 0, spans, is_stream)
        if len(pack) > 1 or weight(file) <= shard_size:
            tasks.append(task)
        elif not is_stream:
            tasks += _ranges(task, file.size, shard_size)
        elif weight(file) * ENOUGH_STREAMS > total and can_split(file.plain_name, options):
            # The ending stays, because it tells the format.
            name = f"{number:06d}{os.path.splitext(file.plain_name)[1]}"
            copy = storage.join(output, UNPACKED_FOLDER, name)
            tasks.append(replace(task, unpack_to=copy, shards=weight(file) // shard_size + 1))
        else:
            tasks.append(replace(task, shards=weight(file) // LARGEST_SHARD + 1))
    return tasks


def unpack(task: Task, shard_size: int) -> list[Task]:
    """Ranges of a plain copy of a large compressed file, since none can be read from its middle."""
    if task.unpack_to is None:
        return [task]
    [span] = task.spans
    if not storage.exists(task.unpack_to):
        with storage.open_stream(span.path) as stream, storage.create(task.unpack_to) as sink:
            while block := stream.read(1 << 20):
                sink.write(block)
    [copy] = storage.expand([task.unpack_to])
    return _ranges(Task(task.number, 0, (Span(copy.path, span.source),)), copy.size, shard_size)


def _packs(files: Sequence[storage.File], shard_size: int) -> Iterator[list[storage.File]]:
    """Runs of neighbouring files that fit one shard, and larger files alone."""
    pack: list[storage.File] = []
    size = 0
    for file in files:
        if pack and size + weight(file) > shard_size:
            yield pack
            pack, size = [], 0
        pack.append(file)
        size += weight(file)
    yield pack


def _ranges(task: Task, size: int, shard_size: int) -> list[Task]:
    count = _checked(max(math.ceil(size / shard_size), 1))
    cuts = [size * piece // count for piece in range(count + 1)]
    return [
        replace(task, piece=piece, spans=(replace(task.spans[0], start=start, end=end),))
        for piece, (start, end) in enumerate(pairwise(cuts))
    ]


def _checked(count: int) -> int:
    if count > MAX_SHARD_NUMBER:
        raise MorphError(f"the input needs over {MAX_SHARD_NUMBER} shards; split it between jobs")
    return count
