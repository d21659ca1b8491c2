"""The life of an output folder: claimed by one job, filled with shards, then marked as done."""

import fcntl
import json
import os
import posixpath
import re
import time
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from morph.errors import MorphError
from morph.pipelines import storage
from morph.pipelines.output import documents, sealed_files
from morph.pipelines.output.sealed_files import DamagedFile, owner_of
from morph.schemas import output
from morph.schemas.annotate_job import JOB_FORMAT, Job, Unit, parse_job
from morph.schemas.annotate_metrics import Counts, metrics

_FOLDERS = (
    output.SETS_FOLDER,
    output.AS_READ_FOLDER,
    output.DOCUMENTS_FOLDER,
    output.REJECTS_FOLDER,
    output.UNPACKED_FOLDER,
)
_MARKS = (output.JOB_FILE, output.METRICS_FILE, output.SUCCESS_FILE)
_OF_A_UNIT = re.compile(
    rf"(?:(?:{'|'.join(_FOLDERS[:3])})/)?part-({output.PLACE})-\d{{6}}\.parquet"
    rf"|{output.REJECTS_FOLDER}/part-({output.PLACE})-\d{{6}}\.jsonl"
    rf"|{output.UNPACKED_FOLDER}/({output.PLACE})(?:\.\w+)?"
)


class ShardRecord(NamedTuple):
    counts: Counts
    is_last: bool  # of its task
    pieces: int  # the tasks of its unit


class Contents(NamedTuple):
    job: Job | None
    units: list[Unit]
    has_shards: bool
    is_finished: bool


def stored_job(folder: str) -> dict[str, Any] | None:
    """The job that a folder belongs to, of any version; None if it is no job of ours."""
    path = storage.join(folder, output.JOB_FILE)
    if not storage.exists(path):
        return None
    try:
        job = json.loads(storage.read_bytes(path))
    except ValueError:
        return None
    return job if isinstance(job, dict) and job.get("format") == JOB_FORMAT else None


def read_job(folder: str) -> tuple[Job, list[Unit]] | None:
    stored = stored_job(folder)
    if stored is None:
        return None
    if stored.get("version") not in range(1, output.OUTPUT_VERSION + 1):
        raise MorphError(
            f"{folder}: written in output format {stored.get('version')}, but this morph reads up"
            f" to format {output.OUTPUT_VERSION}; upgrade morph"
        )
    try:
        return parse_job(stored)
    except TypeError as error:
        raise MorphError(f"{storage.join(folder, output.JOB_FILE)} is damaged") from error


def is_ours(name: str) -> bool:
    """Whether a job may write a file of this name, taken from the folder."""
    return name in _MARKS or _place(name) is not None or _is_temporary(name)


def _place(name: str) -> str | None:
    match = _OF_A_UNIT.fullmatch(name)
    return match and match[match.lastindex or 0]


def _is_partial(name: str) -> bool:
    folder, last = posixpath.split(name)
    return folder in ("", *_FOLDERS) and bool(storage.PARTIAL_NAME.fullmatch(last))


def _is_temporary(name: str) -> bool:
    return _is_partial(name) or bool(storage.STAGED_NAME.fullmatch(name))


def survey(folder: str, allows_others: bool) -> Contents:
    """Refuses a folder where a job would touch, or stand among, files that are not ours."""
    job, units = read_job(folder) or (None, [])
    has_shards = is_finished = False
    for name in storage.names_in(folder):
        if name.startswith(".") or _is_temporary(name):
            continue
        if not is_ours(name) and not (allows_others or job):
            raise MorphError(
                f"{folder} holds other files, such as {name}; choose an empty folder,"
                " or add --overwrite to write beside them"
            )
        if is_ours(name) and not job:
            raise MorphError(
                f"{storage.join(folder, name)} is not morph's; choose another --output"
            )
        has_shards |= bool(output.SHARD_NAME.fullmatch(name))
        is_finished |= name == output.SUCCESS_FILE
    return Contents(job, units, has_shards, is_finished)


@contextmanager
def locked(folder: str) -> Iterator[None]:
    """Keeps a second job on this machine out of a local folder."""
    if storage.is_remote(folder):
        yield
        return
    if os.path.isfile(folder):
        raise MorphError(f"{folder}: --output must be a folder, but this is a file")
    is_new = not os.path.exists(folder)
    os.makedirs(folder, exist_ok=True)
    handle = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise MorphError(f"{folder}: another job is writing to this folder") from None
        yield
    finally:
        os.close(handle)
        if is_new:
            with suppress(OSError):  # unless the job has written to it
                os.rmdir(folder)


@dataclass(frozen=True)
class OutputFolder:
    path: str
    job: Job
    files: int  # of input
    started: float

    def shard_path(self, unit: Unit, piece: int) -> str:
        return self._join(shard_name(unit, piece))

    def sets_path(self, unit: Unit, piece: int) -> str:
        return self._join(output.SETS_FOLDER, shard_name(unit, piece))

    def rejects_path(self, unit: Unit, piece: int) -> str:
        return self._join(output.REJECTS_FOLDER, f"{output.shard_stem(unit.place, piece)}.jsonl")

    def unpacked_path(self, unit: Unit) -> str:
        return self._join(output.UNPACKED_FOLDER, f"{unit.place}.copy")

    def claim(self, units: Sequence[Unit], kept: Collection[str]) -> None:
        """Readies the folder for this job. The files of the kept places stay."""
        # First, so that no reader takes the folder for finished.
        self._delete([output.SUCCESS_FILE])
        names = storage.names_in(self.path)
        stale = [
            name
            for name in names
            if _is_partial(name) or ((place := _place(name)) and place not in kept)
        ]
        self._delete([output.METRICS_FILE, *stale])
        storage.write_bytes(self._join(output.JOB_FILE), self.job.to_json(units))

    def shard_record(self, unit: Unit, piece: int) -> ShardRecord | None:
        """What a finished shard of this job says of itself. None if it has to be written."""
        record = self._record(self.shard_path(unit, piece), unit, piece)
        if record is None:
            return None
        counts = Counts.from_dict(record["counts"])
        if self.job.layout == "compact" and not self._record(
            self.sets_path(unit, piece), unit, piece
        ):
            return None
        if counts.schemas:
            path, as_read_path = documents.paths_of(self.path, shard_name(unit, piece))
            fields = self._record(path, unit, piece)
            if not fields or (fields["is_changed"] and not self._record(as_read_path, unit, piece)):
                return None
        if counts.first_reject and not storage.exists(
            self._join(output.REJECTS_FOLDER, f"{counts.first_reject[0]}.jsonl")
        ):
            return None
        return ShardRecord(counts, record["is_last"], record["pieces"])

    def finish(self, counts: Counts) -> dict[str, Any]:
        """Writes the metrics and, last of all, the marker."""
        job, units = read_job(self.path) or (None, [])
        if job != self.job:
            raise MorphError(f"{self.path}: another job took over the folder while this one ran")
        shards, described, stale = 0, [], []
        for name in storage.names_in(self.path):
            folder, last = posixpath.split(name)
            shards += bool(output.SHARD_NAME.fullmatch(name))
            if folder == output.DOCUMENTS_FOLDER and output.SHARD_NAME.fullmatch(last):
                described.append(last)
            elif _is_partial(name) or (folder == output.UNPACKED_FOLDER and is_ours(name)):
                stale.append(name)
        if shards != counts.totals["shards"]:
            raise MorphError(
                f"{self.path} holds {shards} shards, not the {counts.totals['shards']} written;"
                " choose another folder"
            )
        self._delete(stale)
        if len(counts.schemas) > 1 or counts.totals["kept_shards"]:
            schema, keys = documents.common_schema(counts.schemas), {u.place: u.key for u in units}
            storage.in_parallel(
                lambda shard: documents.conform(self.path, shard, shard_owner(shard, keys), schema),
                described,
            )
        result = metrics(counts, self.files, max(time.time() - self.started, 0.01))
        text = json.dumps(result, indent=1, ensure_ascii=False) + "\n"
        storage.write_bytes(self._join(output.METRICS_FILE), text.encode(errors="backslashreplace"))
        storage.write_bytes(self._join(output.SUCCESS_FILE), b"")
        return result

    def _record(self, path: str, unit: Unit, piece: int) -> dict[str, Any] | None:
        with suppress(DamagedFile):
            if storage.exists(path):
                with sealed_files.opened(path, owner_of(unit.key, piece)) as file:
                    return sealed_files.record_of(file)
        return None

    def _delete(self, names: Iterable[str]) -> None:
        storage.delete(map(self._join, names))
        for folder in () if storage.is_remote(self.path) else _FOLDERS:
            with suppress(OSError):  # unless it is empty
                os.rmdir(self._join(folder))

    def _join(self, *names: str) -> str:
        return storage.join(self.path, *names)


def shard_name(unit: Unit, piece: int) -> str:
    return f"{output.shard_stem(unit.place, piece)}.parquet"


def shard_owner(shard: str, keys: dict[str, str]) -> str:
    """What the files of this name must say of themselves, given the key of each place."""
    place, _, piece = shard.removeprefix("part-").removesuffix(".parquet").rpartition("-")
    return owner_of(keys.get(place, ""), int(piece))
