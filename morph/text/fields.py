"""Documents' own fields as tables, with types that hold every value that was met."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import reduce
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from morph.arrays.buffers import strings_of, to_utf8
from morph.arrays.ragged import offsets_of
from morph.errors import MorphError
from morph.schemas.output import DOCUMENTS

MOST_FIELDS = 2000
MOST_MEMBERS, MOST_DEPTH = 200, 16  # past these, an object is kept as JSON
UNTYPED = {b"morph": b"untyped"}
# Only spellings that lose nothing: 007 and +358 stay strings.
SPELLINGS = {
    pa.int64(): r"0|-?[1-9]\d{0,17}",
    pa.string(): r"0|-?[1-9]\d{0,2}(\.\d{3})?",  # 1.200 may be over a thousand
    pa.float64(): r"-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]\d\d?)?",
    pa.bool_(): r"(?i:true|false)",
    pa.date32(): r"\d{4}-\d\d-\d\d",
    pa.timestamp("us"): r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?)?",
    pa.timestamp("us", "UTC"): r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d{1,6})?(Z|\+00:00)",
}
# Dates with points have the day first everywhere; with slashes they do not.
TO_ISO = {
    r"^(\d\d?)\.(\d\d?)\.(\d{4})( |$)": r"\3-\2-\1\4",
    r"^(\d{4})/(\d\d?)/(\d\d?)( |$)": r"\1-\2-\3\4",
    r"^(\d{4})-(\d)-": r"\1-0\2-",
    r"^(\d{4}-\d\d)-(\d)( |$)": r"\1-0\2\3",
    r"^(\d{4}-\d\d-\d\d) (\d:)": r"\1 0\2",
}

type Row = tuple[str, str | None, int, dict[str, Any]]  # the columns of DOCUMENTS, and the fields


def fields_table(rows: Sequence[Row], is_untyped: bool = False) -> pa.Table:
    sources, ids, starts, records = zip(*rows, strict=True)
    names = dict.fromkeys(name for record in records for name in record)
    if len(names) > MOST_FIELDS:
        raise MorphError(f"{sources[0]}: its documents have over {MOST_FIELDS:,} different fields")
    columns = {name: _column([record.get(name) for record in records]) for name in names}
    return with_fields(strings_of(sources), strings_of(ids), starts, columns, is_untyped)


def with_fields(
    sources: pa.Array,
    ids: pa.Array,
    starts: Any,
    columns: dict[str, pa.Array],
    is_untyped: bool = False,
) -> pa.Table:
    schema, taken = list(DOCUMENTS), set(DOCUMENTS.names)
    for name, column in columns.items():
        name = to_utf8(name).decode()
        while name.lower() in taken:  # SQL tells no case apart
            name += "_field"
        taken.add(name.lower())
        schema.append(pa.field(name, column.type, metadata=UNTYPED if is_untyped else None))
    return pa.table(
        [sources, ids, pa.array(starts, pa.int64()), *columns.values()], pa.schema(schema)
    )


def joined(tables: Sequence[pa.Table]) -> pa.Table:
    """Their rows, still as they were read."""
    schema = widest(table.schema for table in tables)
    return pa.concat_tables(conformed(table, schema) for table in tables)


def own_schema(table: pa.Table) -> pa.Schema:
    """With the types that a spreadsheet's cells are spelt in."""
    return pa.schema(
        (field.name, _spelt_type(column) if field.metadata == UNTYPED else field.type)
        for field, column in zip(table.schema, table.columns, strict=True)
    )


def widest(schemas: Iterable[pa.Schema]) -> pa.Schema:
    return pa.schema(reduce(_merged, schemas, []))


def conformed(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """The table in a schema that is at least as wide as its own."""
    present = set(table.column_names)
    columns = [
        _cast(table[field.name], field.type)
        if field.name in present
        else pa.nulls(len(table), field.type)
        for field in schema
    ]
    return pa.table(columns, schema)


def as_text(value: Any) -> str | None:
    """A string as it is, and anything else as JSON."""
    if value is None:
        return None
    if not isinstance(value, str | bool | int | float | list | dict):
        return str(value)
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    return to_utf8(text).decode()


def with_iso_dates(cells: Any) -> Any:
    for pattern, replacement in TO_ISO.items():
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    return cells


def _column(values: list[Any], depth: int = 0) -> pa.Array:
    """JSON's values. Arrow's own conversion would take true for 1.0, and fail on other mixes."""
    kinds, missing = set(map(type, values)) - {type(None)}, [value is None for value in values]
    if kinds == {list} and depth < MOST_DEPTH:
        items = _column([item for value in values for item in value or ()], depth + 1)
        offsets = offsets_of([len(value or ()) for value in values])
        return pa.ListArray.from_arrays(offsets, items, mask=pa.array(missing))
    if kinds == {dict} and depth < MOST_DEPTH:
        names = dict.fromkeys(name for value in values for name in value or ())
        if not names:
            return pa.nulls(len(values))
        if len(names) <= MOST_MEMBERS:
            members = [
                _column([(value or {}).get(name) for value in values], depth + 1) for name in names
            ]
            return pa.StructArray.from_arrays(
                members, list(map(as_text, names)), mask=pa.array(missing)
            )
    elif kinds in (set(), {str}, {bool}) or kinds <= {int, float}:
        with suppress(pa.ArrowInvalid, OverflowError, UnicodeError):
            return pa.array(values)
    return strings_of(map(as_text, values))


def _merged(first: Iterable[pa.Field], second: Iterable[pa.Field]) -> list[pa.Field]:
    fields = {field.name: field for field in first}
    for field in second:
        known = fields.setdefault(field.name, field)
        if not known.equals(field, check_metadata=True):
            metadata = field.metadata if known.metadata == field.metadata else None
            fields[field.name] = pa.field(
                field.name, _wider(known.type, field.type), True, metadata
            )
    return list(fields.values())


def _wider(first: pa.DataType, second: pa.DataType) -> pa.DataType:
    kinds = [kind for kind in dict.fromkeys((first, second)) if kind != pa.null()]
    if len(kinds) < 2:
        return kinds[0] if kinds else first
    if all(map(pa.types.is_struct, kinds)):
        members = _merged(first, second)
        return pa.struct(members) if len(members) <= MOST_MEMBERS else pa.string()
    if all(map(pa.types.is_list, kinds)):
        return pa.list_(_wider(first.value_type, second.value_type))
    if all(map(pa.types.is_integer, kinds)) and pa.uint64() not in kinds:
        return pa.int64()
    if all(pa.types.is_integer(kind) or pa.types.is_floating(kind) for kind in kinds):
        return pa.float64()
    return pa.timestamp("us") if set(kinds) == {pa.date32(), pa.timestamp("us")} else pa.string()


def _spelt_type(column: pa.ChunkedArray) -> pa.DataType:
    if column.null_count == len(column):
        return pa.null()
    first = column.drop_null()[:1]
    for kind, spelling in SPELLINGS.items():
        plain = (_spelt_for(kind, cells) for cells in (first, column))
        fits = (pc.match_substring_regex(cells, f"^({spelling})$") for cells in plain)
        if all(pc.all(each).as_py() for each in fits):
            with suppress(pa.ArrowInvalid):  # 2021-02-30
                _spelt_for(kind, column).cast(kind)
                return kind
    return pa.string()


def _spelt_for(kind: pa.DataType, cells: pa.ChunkedArray) -> pa.ChunkedArray:
    is_date = pa.types.is_temporal(kind) and cells.type == pa.string()
    return with_iso_dates(cells) if is_date else cells


def _cast(column: pa.ChunkedArray, kind: pa.DataType) -> Any:
    if column.type == kind:
        return column
    if column.null_count == len(column):
        return pa.nulls(len(column), kind)
    if not pa.types.is_nested(kind) and kind != pa.string():
        return _spelt_for(kind, column).cast(kind, safe=False)
    return pa.array([_converted(value, kind) for value in column.to_pylist()], kind)


def _converted(value: Any, kind: pa.DataType) -> Any:
    if kind == pa.string():
        return as_text(value)
    if value is None:
        return None
    if pa.types.is_struct(kind):
        return {field.name: _converted(value.get(field.name), field.type) for field in kind}
    if pa.types.is_list(kind):
        return [_converted(each, kind.value_type) for each in value]
    return float(value) if pa.types.is_floating(kind) else value
