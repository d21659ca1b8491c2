"""Parquet: a document a row. A range owns the row groups that start in it."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import compress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from morph.arrays.buffers import spelled_out, strings_of
from morph.pipelines.readers.source import Block, Format, Source, is_parquet
from morph.text.batch import count_words, excerpt
from morph.text.documents import ROW_SHIFT, Document
from morph.text.fields import as_text, with_fields
from morph.text.utf8 import is_utf8

ROWS_AT_ONCE = 512
DICTIONARY_ROWS = 1 << 16  # Arrow copies a column's dictionary for each batch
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
def _explained(source: Source, place: str = "") -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise source.error(f"{place}cannot be read as Parquet: {error}") from error


def blocks(source: Source) -> Iterator[Block]:
    if not source.file.seekable():
        raise source.error("Parquet cannot be read from an archive or a pipe; save it as a file")
    with _explained(source):
        file = pq.ParquetFile(
            source.file, buffer_size=BUFFER_BYTES, pre_buffer=False, page_checksum_verification=True
        )
    _check_columns(source, file.schema_arrow)
    has_dictionary = any(map(pa.types.is_dictionary, file.schema_arrow.types))
    row, start, end = 0, source.span.start, source.span.end
    for index in range(file.num_row_groups):
        group = file.metadata.row_group(index)
        offset = group.column(0).data_page_offset
        if offset < start or (end is not None and offset >= end):
            row += group.num_rows
            continue
        at_once = min(
            ROWS_AT_ONCE, 1 + BUFFER_BYTES * group.num_rows // (1 + group.total_byte_size)
        )
        with _explained(source, f"row group {index}: "):
            for batch in file.iter_batches(
                DICTIONARY_ROWS if has_dictionary else at_once, [index], use_threads=False
            ):
                for first in range(0, len(batch), at_once):
                    yield from _rows(source, batch.slice(first, at_once), row + first)
                row += len(batch)


def _check_columns(source: Source, schema: pa.Schema) -> None:
    text_column, id_column = source.options.text_column, source.options.id_column
    names = ", ".join(map(repr, schema.names))
    if schema.names.count(text_column) != 1:
        raise source.error(f"no single column {text_column!r} among {names}; use --text-column")
    if id_column is not None:
        try:
            _field(
                dict(zip(schema.names, (pa.nulls(0, kind) for kind in schema.types), strict=True)),
                id_column,
            )
        except KeyError, pa.ArrowException:
            raise source.error(f"no column {id_column!r} among {names}; use --id-column") from None
    kind = schema.field(text_column).type
    if (kind.value_type if pa.types.is_dictionary(kind) else kind) not in TEXT_TYPES:
        raise source.error(f"the column {text_column!r} holds {kind}, not text; use --text-column")


def _field(columns: dict[str, pa.Array], name: str) -> pa.Array:
    """`meta.url` is a column of that name, or else the `url` inside `meta`."""
    if name in columns:
        return columns[name]
    outer, *inner = name.split(".")
    return pc.struct_field(columns[outer], inner)


def _plain(column: pa.Array) -> pa.Array:
    column = spelled_out(column)
    is_text = column.type in (pa.large_string(), pa.string_view())
    return column.cast(pa.string()) if is_text else column


def _is_sound(columns: dict[str, pa.Array], rows: slice) -> bool:
    try:
        for column in columns.values():
            pa.concat_arrays([column[rows]]).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def _rows(source: Source, batch: pa.RecordBatch, first: int) -> Iterator[Block]:
    options = source.options
    columns = dict(zip(batch.schema.names, map(_plain, batch.columns), strict=True))
    texts = [
        text or b"" for text in columns[options.text_column].cast(pa.large_binary()).to_pylist()
    ]
    rows = list(range(first, first + len(batch)))
    if not (_is_sound(columns, slice(None)) and is_utf8(b"\n".join(texts))):
        sound = [
            is_utf8(text) and _is_sound(columns, slice(i, i + 1)) for i, text in enumerate(texts)
        ]
        for row, text, is_sound in zip(rows, texts, sound, strict=True):
            if not is_sound:
                cause = "it has a byte that is not UTF-8"
                yield source.reject(
                    row << ROW_SHIFT, f"row {row}", cause, excerpt(text), count_words(text)
                )
        rows, texts = list(compress(rows, sound)), list(compress(texts, sound))
        columns = {name: column.filter(sound) for name, column in columns.items()}
    ids = (
        strings_of(map(str, rows))
        if options.id_column is None
        else _ids(_field(columns, options.id_column))
    )
    for name in {options.text_column, options.id_column} & columns.keys():
        del columns[name]
    fields = with_fields(
        strings_of([source.name] * len(rows)), ids, np.array(rows, np.int64) << ROW_SHIFT, columns
    )
    yield fields
    extra = fields.nbytes // max(len(rows), 1)
    for row, name, text in zip(rows, ids.to_pylist(), texts, strict=True):
        yield Document(
            source.name, row << ROW_SHIFT, f"row {row}", name, text, is_cell=True, extra_bytes=extra
        )


def _ids(column: pa.Array) -> pa.Array:
    if isinstance(column.type, pa.BaseExtensionType) or pa.types.is_nested(column.type):
        return strings_of(map(as_text, column.to_pylist()))  # a UUID, say
    try:
        return column.cast(pa.string())
    except pa.ArrowInvalid:  # a digest
        return strings_of(value and value.hex() for value in column.to_pylist())


OPTIONS = {"line_breaks", "text_column", "id_column"}
FORMAT = Format("parquet", (".parquet", ".pq"), is_parquet, blocks, OPTIONS)
