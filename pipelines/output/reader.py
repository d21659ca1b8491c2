"""Reads an annotated folder in either layout, and of any version. Imports no Beam."""

import json
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from morph.errors import MorphError
from morph.pipelines import storage
from morph.pipelines.output import sealed_files
from morph.pipelines.output.documents import DocumentFinder
from morph.pipelines.output.folder import read_job, shard_owner
from morph.schemas import output

FLAT_COLUMNS = tuple(name for name in output.NESTED.names if name != "analyses")
ENCODED_FIELDS = [
    f"analyses.list.element.{field.name}" for field in output.ANALYSIS if field.type == pa.string()
]
SENTENCE_STRINGS = ("source", "document", "sent_id")
ANALYSES_AT_ONCE = 1 << 20


class Chunk(NamedTuple):
    """Whole sentences, with the analyses of each distinct form held once."""

    words: pa.Table
    sets: pa.ListArray
    set_ids: NDArray[np.int32]  # each word's index into the sets


class AnnotatedFolder:
    def __init__(self, path: str) -> None:
        self.path = path = storage.absolute(str(path))
        stored = read_job(path)
        if stored is None:
            raise MorphError(f"{path}: not a folder written by `morph annotate`")
        self.job, self._keys = stored[0], {unit.place: unit.key for unit in stored[1]}
        names = set(storage.names_in(path))
        if not {output.SUCCESS_FILE, output.METRICS_FILE} <= names:
            raise MorphError(f"{path}: the job has not finished; run `morph annotate` again")
        self.metrics = _read_metrics(storage.join(path, output.METRICS_FILE))
        self.shards = sorted(filter(output.SHARD_NAME.fullmatch, names))
        if len(self.shards) != self.metrics["shards"]:
            raise MorphError(
                f"{path}: {len(self.shards)} of its {self.metrics['shards']} shards are there;"
                " run `morph annotate` again"
            )
        self._described = {
            shard for shard in self.shards if f"{output.DOCUMENTS_FOLDER}/{shard}" in names
        }

    def chunks(
        self, columns: Sequence[str] | None = None, shards: Sequence[str] | None = None
    ) -> Iterator[Chunk]:
        """One chunk for each row group, with these flat columns."""
        for shard in self.shards if shards is None else shards:
            yield from self._chunks(shard, _checked(columns, FLAT_COLUMNS), ())

    def described_chunks(
        self, columns: Sequence[str], with_sets: bool = True
    ) -> Iterator[tuple[Chunk, DocumentFinder]]:
        """The same with a way to their documents. Long strings that repeat stay encoded."""
        finder = DocumentFinder()
        for shard in self.shards:
            if shard in self._described:
                finder.add(self._documents(shard))
            for chunk in self._chunks(
                shard, _checked(columns, FLAT_COLUMNS), SENTENCE_STRINGS, with_sets
            ):
                yield chunk, finder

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
        for shard in self.shards if shards is None else shards:
            with self._open(shard) as file:
                yield from (_row_group(file, group, names) for group in range(file.num_row_groups))

    def read(self, columns: Sequence[str] | None = None) -> pa.Table:
        """The whole folder in the nested layout."""
        empty = output.NESTED.empty_table().select(_checked(columns, output.NESTED.names))
        return pa.concat_tables(list(self.tables(columns)) or [empty])

    def documents(self) -> pa.Table:
        """A row for each document: `source`, `document`, and a column for each other field."""
        tables = [self._documents(shard) for shard in sorted(self._described)]
        table = pa.concat_tables(tables or [output.DOCUMENTS.empty_table()])
        if len(table) != self.metrics.get("documents", 0):
            raise sealed_files.DamagedFile(
                storage.join(self.path, output.DOCUMENTS_FOLDER), "files are missing"
            )
        return table.drop_columns(output.DOCUMENT_START)

    def document_schema(self) -> pa.Schema:
        if not self._described:
            return output.DOCUMENTS
        with self._open(min(self._described), output.DOCUMENTS_FOLDER) as file:
            return file.schema_arrow

    def _documents(self, shard: str) -> pa.Table:
        with self._open(shard, output.DOCUMENTS_FOLDER) as file:
            return file.read().replace_schema_metadata()

    def _chunks(
        self, shard: str, flat: list[str], encoded: Sequence[str], with_sets: bool = True
    ) -> Iterator[Chunk]:
        is_compact, stored = self.job.layout == "compact", None
        if is_compact and with_sets:
            with self._open(shard, output.SETS_FOLDER) as file:
                stored = file.read().combine_chunks()
        key = "set_id" if is_compact else "form"
        with self._open(shard, encoded=(*encoded, *(() if is_compact else ENCODED_FIELDS))) as file:
            if (
                sealed_files.record_of(file)["counts"].get("schemas")
                and shard not in self._described
            ):
                raise sealed_files.DamagedFile(
                    storage.join(self.path, output.DOCUMENTS_FOLDER, shard), "missing"
                )
            for group in range(file.num_row_groups):
                if not with_sets:
                    yield Chunk(_row_group(file, group, flat), None, np.empty(0, np.int32))
                    continue
                words = _row_group(file, group, list({*flat, key})).combine_chunks()
                distinct = words[key].chunk(0).dictionary_encode()
                set_ids = distinct.indices.to_numpy()
                if stored is None:
                    sets = _first_sets(file, group, set_ids)
                else:
                    rows = distinct.dictionary.to_numpy() - stored["set_id"][0].as_py()
                    sets = stored["analyses"].take(rows).combine_chunks()
                yield Chunk(words.select(flat), sets, set_ids)

    def _open(
        self, shard: str, *folder: str, encoded: Sequence[str] = ()
    ) -> AbstractContextManager[pq.ParquetFile]:
        owner = shard_owner(shard, self._keys) if self.job.version > 1 else None
        return sealed_files.opened(storage.join(self.path, *folder, shard), owner, encoded)


def _read_metrics(path: str) -> dict[str, Any]:
    try:
        metrics = json.loads(storage.read_bytes(path))
        if all(isinstance(metrics[name], int) for name in ("shards", "rejects")):
            return metrics
    except ValueError, KeyError, TypeError:
        pass
    raise sealed_files.DamagedFile(path)


def _row_group(file: pq.ParquetFile, group: int, names: list[str]) -> pa.Table:
    """A column that an earlier version lacked is null."""
    table = file.read_row_group(group, [name for name in names if name in file.schema_arrow.names])
    rows = file.metadata.row_group(group).num_rows
    for field in output.ADDED_IN_VERSION_2:
        if field.name in names and field.name not in table.column_names:
            table = table.append_column(field, pa.nulls(rows, field.type))
    return table.select(names)


def _first_sets(file: pq.ParquetFile, group: int, set_ids: NDArray[np.int32]) -> pa.ListArray:
    """The analyses where each form first occurs. Ids must be numbered in order of first use."""
    is_first = np.diff(np.maximum.accumulate(set_ids), prepend=-1) > 0
    metadata = file.metadata.row_group(group)
    analyses = metadata.column(output.NESTED.names.index("analyses")).num_values
    at_once = 1 + ANALYSES_AT_ONCE * len(set_ids) // analyses
    sets, done = [], 0
    for batch in file.iter_batches(at_once, [group], ["analyses"]):
        rows = np.flatnonzero(is_first[done : done + len(batch)])
        sets.append(batch["analyses"].take(rows).cast(output.ANALYSES.type))
        done += len(batch)
    return pa.concat_arrays(sets)


def _checked(columns: Sequence[str] | None, known: Sequence[str]) -> list[str]:
    for name in columns or ():
        if name not in known:
            raise MorphError(f"there is no column {name!r}; choose from {', '.join(known)}")
    return list(known if columns is None else columns)
