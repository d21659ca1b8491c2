"""`_documents/`: the fields of each shard's documents, in one schema for the whole folder."""

import base64

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from morph.pipelines import storage
from morph.pipelines.output import sealed_files
from morph.schemas.output import AS_READ_FOLDER, DOCUMENT_START, DOCUMENTS, DOCUMENTS_FOLDER
from morph.text import fields


def paths_of(folder: str, shard: str) -> tuple[str, str]:
    """Of the file that users read, and of the one as it was read if that differs."""
    return storage.join(folder, DOCUMENTS_FOLDER, shard), storage.join(
        folder, AS_READ_FOLDER, shard
    )


def spelled(schema: pa.Schema) -> str:
    return base64.b64encode(schema.serialize()).decode()


def common_schema(schemas: dict[str, str]) -> pa.Schema:
    """From spelled schemas, each with the first shard that has it."""
    ordered = sorted(schemas, key=schemas.__getitem__)
    return fields.widest(
        pa.ipc.read_schema(pa.py_buffer(base64.b64decode(each))) for each in ordered
    )


def write(folder: str, shard: str, owner: str, as_read: pa.Table, schema: pa.Schema) -> None:
    """What was read is kept, so that a later update can give it other types again."""
    path, as_read_path = paths_of(folder, shard)
    is_changed = not as_read.schema.equals(schema, check_metadata=True)
    if is_changed:
        sealed_files.write_table(as_read_path, as_read, {"owner": owner})
    record = {"owner": owner, "schema": spelled(schema), "is_changed": is_changed}
    sealed_files.write_table(path, fields.conformed(as_read, schema), record)


def conform(folder: str, shard: str, owner: str, schema: pa.Schema) -> None:
    path, as_read_path = paths_of(folder, shard)
    with sealed_files.opened(path, owner) as file:
        record = sealed_files.record_of(file)
    if record["schema"] != spelled(schema):
        with sealed_files.opened(as_read_path if record["is_changed"] else path, owner) as file:
            as_read = file.read(use_threads=False)
        write(folder, shard, owner, as_read, schema)


class DocumentFinder:
    """Finds the documents of sentences. Both must come in input order."""

    def __init__(self) -> None:
        self._table = DOCUMENTS.empty_table()

    def add(self, table: pa.Table) -> None:
        same = self._table.schema == table.schema
        self._table = (
            pa.concat_tables([self._table, table]) if same else fields.joined([self._table, table])
        )

    def __call__(self, sentences: pa.Table | pa.RecordBatch) -> tuple[pa.Table, pa.Array]:
        """A table of documents, and the row of each sentence in it, or null."""
        table = self._table
        if not len(table) or not len(sentences):
            return table, pa.nulls(len(sentences), pa.int64())
        names = pc.unique(table["source"])
        sources = np.concatenate([_ids(each["source"], names) for each in (table, sentences)])
        keys = np.concatenate([table[DOCUMENT_START], sentences["sentence"]])
        order = np.lexsort((keys, sources))  # which is stable, so a document precedes its sentences
        rows = np.empty(len(order), np.int64)
        rows[order] = np.maximum.accumulate(np.where(order < len(table), order, -1))
        rows = rows[len(table) :]
        is_found = (rows >= 0) & (sources[rows] == sources[len(table) :])
        is_found &= (
            np.asarray(sentences["document"].is_valid())
            | np.asarray(table["document"].is_null())[rows]
        )
        self._table = table.slice(int(rows[is_found].max(initial=0)))
        return table, pa.array(rows, mask=~is_found)


def _ids(sources: pa.Array, names: pa.Array) -> NDArray[np.int32]:
    return np.asarray(pc.index_in(sources, names).fill_null(-1))
