"""The life of an output folder: claimed by one job, filled with shards, then marked as done."""

import fcntl
import json
import os
import posixpath
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from morph.errors import MorphError
from morph.pipelines import storage
from morph.schemas import output
from morph.schemas.annotate_job import JOB_FORMAT, Job
from morph.schemas.annotate_metrics import Counts, metrics

_SHARD = output.SHARD_NAME.pattern
_RESULTS = re.compile(
    rf"{_SHARD}|{output.SETS_FOLDER}/{_SHARD}|{output.REJECTS_FOLDER}/part-\d{{6}}-\d{{6}}\.jsonl"
    rf"|{output.JOB_FILE}|{output.METRICS_FILE}|{output.SUCCESS_FILE}"
)
_UNPACKED = re.compile(rf"{output.UNPACKED_FOLDER}/\d{{6}}(\.[^/]*)?")
_CHANGES = {
    "input_fingerprint": "the input files",
    "model_fingerprint": "the model, its lexicon or its settings",
    "input_options": "the input options",
    "layout": "--layout",
    "disambiguate": "--disambiguate",
    "shard_size": "--shard-size",
    "version": "the version of morph",
}


class ShardRecord(NamedTuple):
    counts: Counts
    is_last: bool  # of its task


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


def is_ours(name: str) -> bool:
    """Whether a job may write a file of this name, taken from the folder."""
    is_staged = name.startswith(f"{storage.STAGED_FOLDER}/")
    return bool(
        _RESULTS.fullmatch(name) or _UNPACKED.fullmatch(name) or is_staged or _is_partial(name)
    )


def _is_partial(name: str) -> bool:
    return posixpath.basename(name).startswith(storage.PARTIAL_PREFIX)


@contextmanager
def locked(folder: str) -> Iterator[None]:
    """Keeps a second job on this machine out of a local folder."""
    if storage.is_remote(folder):
        yield
        return
    if os.path.isfile(folder):
        raise MorphError(f"{folder}: --output must be a folder, but this is a file")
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


@dataclass(frozen=True)
class OutputFolder:
    path: str
    job: Job
    files: int  # of input
    started: float

    def shard_path(self, number: int, piece: int) -> str:
        return self._join(f"{output.shard_stem(number, piece)}.parquet")

    def sets_path(self, number: int, piece: int) -> str:
        return self._join(output.SETS_FOLDER, f"{output.shard_stem(number, piece)}.parquet")

    def rejects_path(self, number: int, piece: int) -> str:
        return self._join(output.REJECTS_FOLDER, f"{output.shard_stem(number, piece)}.jsonl")

    def claim(self, overwrite: bool) -> None:
        """Readies the folder for this job, keeping the shards of an earlier run of it."""
        names = [file.name for file in storage.list_folder(self.path)]
        earlier = stored_job(self.path)
        ours = {name for name in names if (is_ours(name) if earlier else _is_partial(name))}
        for name in names:
            if name in ours or name.startswith("."):
                continue
            if is_ours(name):
                raise MorphError(f"{self._join(name)} is not morph's; choose another --output")
            if not overwrite:
                raise MorphError(
                    f"{self.path} holds other files, such as {name}; choose an empty folder,"
                    " or add --overwrite to write beside them"
                )
        changes = self._changes(earlier) if earlier else []
        # A job that failed before its first shard has left nothing to protect.
        has_shards = any(map(output.SHARD_NAME.fullmatch, ours))
        if changes and has_shards and not overwrite:
            raise MorphError(
                f"{self.path} holds the output of another job, which differs in {changes[0]};"
                " choose another folder, or add --overwrite to replace it"
            )
        if changes or (overwrite and output.SUCCESS_FILE in ours):
            stale = ours - {output.JOB_FILE}
        else:
            stale = {name for name in ours if _is_partial(name) or name == output.SUCCESS_FILE}
        # The marker goes first, then the shards, which vouch for their sets and rejects.
        self._delete(sorted(stale, key=lambda name: (name != output.SUCCESS_FILE, "/" in name)))
        storage.write_bytes(self._join(output.JOB_FILE), self.job.to_json())

    def shard_metadata(self, counts: Counts, is_last: bool) -> dict[str, str]:
        record = {
            "version": output.OUTPUT_VERSION,
            "job": self.job.fingerprint(),
            "is_last": is_last,
            "counts": vars(counts),
        }
        return {output.SHARD_KEY: json.dumps(record)}

    def shard_record(self, number: int, piece: int) -> ShardRecord | None:
        """What a finished shard of this job says of itself. None if it has to be written."""
        paths = [self.shard_path(number, piece)]
        if self.job.layout == "compact":
            paths.append(self.sets_path(number, piece))
        if not all(map(storage.exists, paths)):
            return None
        try:
            footers = [_footer(path) for path in paths]
        except pa.ArrowInvalid, OSError:
            return None
        record = json.loads(footers[0].get(output.SHARD_KEY.encode(), "{}"))
        if record.get("job") != self.job.fingerprint():
            return None
        return ShardRecord(Counts.from_dict(record["counts"]), record["is_last"])

    def finish(self, counts: Counts) -> dict[str, Any]:
        """Writes the metrics and, last of all, the marker."""
        current = stored_job(self.path)
        if not current or self._changes(current):
            raise MorphError(f"{self.path}: another job took over the folder while this one ran")
        names = [file.name for file in storage.list_folder(self.path)]
        shards = sum(bool(output.SHARD_NAME.fullmatch(name)) for name in names)
        if shards != counts.totals["shards"]:
            raise MorphError(
                f"{self.path} holds {shards} shards, not the {counts.totals['shards']} written;"
                " choose another folder"
            )
        self._delete(name for name in names if _UNPACKED.fullmatch(name) or _is_partial(name))
        result = metrics(counts, self.files, max(time.time() - self.started, 0.01))
        text = json.dumps(result, indent=1, ensure_ascii=False) + "\n"
        storage.write_bytes(self._join(output.METRICS_FILE), text.encode(errors="backslashreplace"))
        storage.write_bytes(self._join(output.SUCCESS_FILE), b"")
        return result

    def _changes(self, earlier: dict[str, Any]) -> list[str]:
        job = json.loads(self.job.to_json())
        return [what for key, what in _CHANGES.items() if earlier.get(key) != job[key]]

    def _delete(self, names: Iterable[str]) -> None:
        names = list(names)
        storage.delete(map(self._join, names))
        if not storage.is_remote(self.path):
            for folder in map(self._join, set(filter(None, map(posixpath.dirname, names)))):
                if not os.listdir(folder):
                    os.rmdir(folder)

    def _join(self, *names: str) -> str:
        return storage.join(self.path, *names)


def _footer(path: str) -> dict[bytes, bytes]:
    with storage.open_raw(path) as file:
        return pq.read_metadata(file).metadata or {}
