"""Parquet: a document a row. A range owns the row groups that start in it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq

from morph.errors import MorphError
from morph.pipelines import storage
from morph.pipelines.readers.documents import Document, read_documents, rows
from morph.pipelines.readers.options import InputOptions
from morph.text.batch import Block

ROWS_AT_ONCE = 128
BUFFER_BYTES = 1 << 20
TEXT_TYPES = (
    pa.string(),
    pa.large_string(),
    pa.string_view(),
    pa.binary(),
    pa.large_binary(),
    pa.null(),
)


@contextmanager
def _explained(place: str) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise MorphError(f"{place}: cannot be read as Parquet with UTF-8 text: {error}") from error


def row_groups(path: str, options: InputOptions, start: int, end: int | None) -> Iterator[Block]:
    with storage.open_raw(path) as stream:
        with _explained(path):
            file = pq.ParquetFile(stream, buffer_size=BUFFER_BYTES, pre_buffer=False)
        _check_columns(path, file.schema_arrow, options)
        first_row = 0
        for index in range(file.num_row_groups):
            group = file.metadata.row_group(index)
            offset = group.column(0).data_page_offset
            if start <= offset and (end is None or offset < end):
                documents = _documents(path, file, index, first_row, options)
                yield Block(offset, partial(read_documents, documents, options))
            first_row += group.num_rows


def _check_columns(path: str, schema: pa.Schema, options: InputOptions) -> None:
    for name, flag in ((options.text_column, "--text-column"), (options.id_column, "--id-column")):
        if name is not None and schema.names.count(name) != 1:
            names = ", ".join(map(repr, schema.names))
            raise MorphError(f"{path}: no single column {name!r} among {names}; use {flag}")
    kind = schema.field(options.text_column).type
    if (kind.value_type if pa.types.is_dictionary(kind) else kind) not in TEXT_TYPES:
        raise MorphError(
            f"{path}: the column {options.text_column!r} holds {kind}, not text; use --text-column"
        )


def _documents(
    path: str, file: pq.ParquetFile, index: int, row: int, options: InputOptions
) -> Iterator[Document]:
    text_column, id_column = options.text_column, options.id_column
    columns = list({text_column, id_column or text_column})
    with _explained(f"{path}: row group {index}"):
        for batch in file.iter_batches(ROWS_AT_ONCE, [index], columns, use_threads=False):
            ids = None if id_column is None else batch[id_column].cast(pa.string())
            yield from rows(batch[text_column].cast(pa.large_string()), ids, row)
            row += batch.num_rows
