"""Reads an annotated folder in either layout. Imports no Beam."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from morph.errors import MorphError
from morph.pipelines import storage
from morph.pipelines.output.folder import stored_job
from morph.schemas import output
from morph.schemas.annotate_job import Job

FLAT_COLUMNS = tuple(name for name in output.NESTED.names if name != "analyses")
ENCODED_FIELDS = [
    f"analyses.list.element.{field.name}" for field in output.ANALYSIS if field.type == pa.string()
]


class Chunk(NamedTuple):
    """Whole sentences, with the analyses of each distinct form held once."""

    words: pa.Table
    sets: pa.ListArray
    set_ids: NDArray[np.int32]  # each word's index into the sets


class AnnotatedFolder:
    def __init__(self, path: str) -> None:
        self.path = path = storage.absolute(str(path))
        job = stored_job(path)
        if job is None:
            raise MorphError(f"{path}: not a folder written by `morph annotate`")
        if job.get("version") != output.OUTPUT_VERSION:
            raise MorphError(
                f"{path}: written in output format {job.get('version')}, but this morph reads"
                f" format {output.OUTPUT_VERSION}; use the version that wrote it"
            )
        names = [file.name for file in storage.list_folder(path)]
        if not {output.SUCCESS_FILE, output.METRICS_FILE} <= set(names):
            raise MorphError(f"{path}: the job has not finished; run `morph annotate` again")
        self.job = Job(**job)
        self.metrics: dict[str, Any] = json.loads(
            storage.read_bytes(storage.join(path, output.METRICS_FILE))
        )
        self.shards = list(filter(output.SHARD_NAME.fullmatch, names))
        if len(self.shards) != self.metrics["shards"]:
            raise MorphError(
                f"{path}: {len(self.shards)} of its {self.metrics['shards']} shards are there;"
                " run `morph annotate` again"
            )

    def chunks(
        self, columns: Sequence[str] | None = None, shards: Sequence[str] | None = None
    ) -> Iterator[Chunk]:
        """One chunk for each row group, with these flat columns."""
        flat = _checked(columns, FLAT_COLUMNS)
        is_compact = self.job.layout == "compact"
        for shard, file in self._files(shards, () if is_compact else ENCODED_FIELDS):
            stored = self._stored_sets(shard) if is_compact else None
            key = "set_id" if is_compact else "form"
            for group in range(file.num_row_groups):
                words = file.read_row_group(group, list({*flat, key})).combine_chunks()
                encoded = words[key].chunk(0).dictionary_encode()
                set_ids = encoded.indices.to_numpy()
                if stored is None:
                    sets = _first_sets(file, group, set_ids)
                else:
                    rows = encoded.dictionary.to_numpy() - stored["set_id"][0].as_py()
                    sets = stored["analyses"].take(rows).combine_chunks()
                yield Chunk(words.select(flat), sets, set_ids)

    def tables(
        self, columns: Sequence[str] | None = None, shards: Sequence[str] | None = None
    ) -> Iterator[pa.Table]:
        """The nested layout's rows, a row group at a time."""
        names = _checked(columns, output.NESTED.names)
        if self.job.layout == "compact" and "analyses" in names:
            flat = [name for name in names if name != "analyses"]
            for words, sets, set_ids in self.chunks(flat or ["id"], shards):
                yield words.append_column(output.ANALYSES, sets.take(set_ids)).select(names)
            return
        for _, file in self._files(shards):
            for group in range(file.num_row_groups):
                yield file.read_row_group(group, names).select(names)

    def read(self, columns: Sequence[str] | None = None) -> pa.Table:
        """The whole folder in the nested layout."""
        empty = output.NESTED.empty_table().select(_checked(columns, output.NESTED.names))
        return pa.concat_tables(list(self.tables(columns)) or [empty])

    def _files(
        self, shards: Sequence[str] | None, encoded: Sequence[str] = ()
    ) -> Iterator[tuple[str, pq.ParquetFile]]:
        for shard in self.shards if shards is None else shards:
            path = storage.join(self.path, shard)
            with storage.open_raw(path) as source:
                yield shard, _open(path, source, encoded)

    def _stored_sets(self, shard: str) -> pa.Table:
        path = storage.join(self.path, output.SETS_FOLDER, shard)
        with storage.open_raw(path) as source:
            return _open(path, source).read().combine_chunks()


def _open(path: str, source: Any, encoded: Sequence[str] = ()) -> pq.ParquetFile:
    try:
        return pq.ParquetFile(source, read_dictionary=encoded)
    except (pa.ArrowInvalid, OSError) as error:
        raise MorphError(f"{path}: damaged; run `morph annotate` again to mend it") from error


def _first_sets(file: pq.ParquetFile, group: int, set_ids: NDArray[np.int32]) -> pa.ListArray:
    """The analyses where each form first occurs. Ids must be numbered in order of first use."""
    is_first = np.diff(np.maximum.accumulate(set_ids), prepend=-1) > 0
    sets = file.read_row_group(group, ["analyses"])["analyses"].take(np.flatnonzero(is_first))
    return sets.combine_chunks().cast(output.ANALYSES.type)


def _checked(columns: Sequence[str] | None, known: Sequence[str]) -> list[str]:
    for name in columns or ():
        if name not in known:
            raise MorphError(f"there is no column {name!r}; choose from {', '.join(known)}")
    return list(known if columns is None else columns)
