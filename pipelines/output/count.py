"""Frequency lists of an annotated folder. DuckDB sums and sorts them, on disk if need be."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from morph.arrays.buffers import spelled_out, strings_of
from morph.arrays.ragged import owners_of
from morph.errors import MorphError, UsageError
from morph.pipelines.output.reader import FLAT_COLUMNS, AnnotatedFolder
from morph.pipelines.output.text_arrays import sentence_offsets
from morph.schemas.output import DOCUMENT_START, NESTED
from morph.text.fields import as_text, with_iso_dates

MEMORY_LIMIT = "400MB"
ROWS_AT_ONCE = 1 << 16
OF_A_DOCUMENT = ["source", "document", "sentence"]
DATE_PARTS = {
    "year": r"(?:^|[^\d+])(?P<part>[12]\d{3})(?:\D|$)",
    "month": r"^\s*(?P<part>\d{4}-\d\d)(?:\D|$)",
}
UNCLEAR_DATE = r"\d{5}|\d+\D+\d+"  # a spreadsheet's serial number, 1/2/24 or 2 Jan 2024


@contextmanager
def counted(
    folder: AnnotatedFolder, by: Sequence[str], per: str | None
) -> Iterator[pa.RecordBatchReader]:
    """The columns `per`, `by` and `count`: by each value of `per`, and then the commonest first."""
    for name in by:
        if name not in FLAT_COLUMNS:
            raise UsageError(f"--by {name}: choose from {', '.join(FLAT_COLUMNS)}")
    fields = [NESTED.field(name).with_nullable(True) for name in by]
    if per is not None:
        holder = NESTED if per in OF_A_DOCUMENT[:2] else folder.document_schema()
        name = f"{per}_field" if per in (*by, "count") else per
        fields.insert(0, pa.field(name, _field(holder.empty_table(), per).type))
    schema = pa.schema([*fields, ("count", pa.int64())])
    # Only these names reach the query.
    keys = [f"key{index}" for index in range(len(fields))]
    order = [*keys[: per is not None], "words DESC", *keys]
    with tempfile.TemporaryDirectory(prefix="morph-") as scratch:
        settings = {
            "memory_limit": MEMORY_LIMIT,
            "temp_directory": scratch,
            "threads": 1,
            "autoinstall_known_extensions": False,
        }
        with duckdb.connect(config=settings) as database:  # type: ignore[arg-type]
            database.from_arrow(schema.empty_table().rename_columns([*keys, "words"])).create(
                "counts"
            )
            for table in _partial_counts(folder, by, per):
                database.from_arrow(table).insert_into("counts")
            result: pa.RecordBatchReader = database.sql(
                f"SELECT {', '.join(keys)}, sum(words)::BIGINT AS words FROM counts"
                f" GROUP BY ALL ORDER BY {', '.join(order)}"
            ).to_arrow_reader(ROWS_AT_ONCE)
            batches = (batch.rename_columns(schema.names).cast(schema) for batch in result)
            yield pa.RecordBatchReader.from_batches(schema, batches)


def _partial_counts(
    folder: AnnotatedFolder, by: Sequence[str], per: str | None
) -> Iterator[pa.Table]:
    """Those of each row group."""
    wanted = list(dict.fromkeys([*by, *(("id", *OF_A_DOCUMENT) if per else ())]))
    for (words, _, _), finder in folder.described_chunks(wanted, with_sets=False):
        columns = [words[name].combine_chunks() for name in by]
        if per in OF_A_DOCUMENT[:2]:
            columns.insert(0, words[per].combine_chunks())
        elif per is not None:
            offsets = sentence_offsets(words["id"])
            firsts = words.take(offsets[:-1])
            documents, rows = finder(
                pa.table(
                    {name: spelled_out(firsts[name].combine_chunks()) for name in OF_A_DOCUMENT}
                )
            )
            values = _field(
                documents if len(documents) else folder.document_schema().empty_table(), per
            )
            encoded = values.dictionary_encode()
            ids = encoded.indices.take(rows).take(owners_of(np.diff(offsets)))
            columns.insert(0, pa.DictionaryArray.from_arrays(ids, encoded.dictionary))
        keys = [f"key{index}" for index in range(len(columns))]
        counts = (
            pa.table(columns, keys).group_by(keys, use_threads=False).aggregate([([], "count_all")])
        )
        yield pa.table(
            [spelled_out(each.combine_chunks()) for each in counts.columns], counts.column_names
        )


def _field(documents: pa.Table, path: str) -> pa.Array:
    """`meta.date.year` leads into a struct, and then to a date's year."""
    known = [name for name in documents.column_names if name != DOCUMENT_START]
    outer = max(
        (name for name in known if f"{path}.".startswith(f"{name}.")), key=len, default=None
    )
    if outer is None:
        raise UsageError(f"--per {path}: the documents' fields are {', '.join(known)}")
    values = documents[outer].combine_chunks()
    for name in path[len(outer) :].split(".")[1:]:
        if pa.types.is_struct(values.type) and name in values.type.names:
            values = pc.struct_field(values, [name])
        elif name in DATE_PARTS and not pa.types.is_nested(values.type):
            values = _date_part(values.cast(pa.string()), name, path)
        else:
            raise UsageError(f"--per {path}: a field of the type {values.type} has no {name!r}")
    is_plain = pa.types.is_primitive(values.type) and values.type != pa.null()
    return (
        values
        if is_plain or values.type == pa.string()
        else strings_of(map(as_text, values.to_pylist()))
    )


def _date_part(dates: pa.Array, part: str, path: str) -> pa.Array:
    """Null for a date that lacks it, as "n.d." does, but an error for one that hides it."""
    found = pc.struct_field(pc.extract_regex(with_iso_dates(dates), DATE_PARTS[part]), [0])
    unread = dates.filter(found.is_null())
    if len(unclear := unread.filter(pc.match_substring_regex(unread, UNCLEAR_DATE))):
        raise MorphError(
            f"--per {path}: cannot tell the {part} of {unclear[0].as_py()!r};"
            " write the dates as 2024-01-31 or 31.1.2024, and --update"
        )
    return found.cast(pa.int64()) if part == "year" else found
