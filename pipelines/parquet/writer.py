"""A Parquet writer for columns that repeat a few values many times, as running text does.

pyarrow's writer must be given every word's analyses spelled out, and then takes longer than all
the rest of a job. This one accepts a dictionary array of lists and only packs ids for each row.
It knows the types in `morph.schemas.output`: strings, float32, booleans, integers, and
structs and lists without nulls. Numbered fields are those of parquet.thrift.
"""

from collections.abc import Iterator, Mapping
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from zlib_ng.zlib_ng import crc32

import morph
from morph.arrays.ragged import Ids
from morph.pipelines.parquet import seal
from morph.pipelines.parquet.encodings import (
    bit_packed,
    bit_packed_lists,
    delta_packed,
    plain,
    repeated,
)
from morph.pipelines.parquet.levels import Leaf, Lists, shred
from morph.pipelines.parquet.snappy import Elements, Piece, RepeatedLists, compress, stream
from morph.pipelines.parquet.thrift import Value, binary, i32, i64, list_of, string, struct, varint

MAGIC = b"PAR1"
PHYSICAL_TYPES = {pa.bool_(): 0, pa.int32(): 1, pa.int64(): 2, pa.float32(): 4, pa.string(): 6}
REQUIRED, OPTIONAL, REPEATED = 0, 1, 2
UTF8, LIST = 0, 3
PLAIN, RLE, DELTA_BINARY_PACKED, RLE_DICTIONARY = 0, 3, 5, 8
DATA_PAGE, DICTIONARY_PAGE = 0, 2
SNAPPY = 1
WIDEST_DELTA = 24  # bits; fastparquet misreads wider ones
LONGEST_BOUND = 1024  # bytes


class _Page(NamedTuple):
    """All of a leaf's slots in one row group."""

    slots: int
    encoding: int
    body: list[Elements]  # levels, then values
    dictionary: pa.Array | None = None
    statistics: Value | None = None


class ParquetWriter:
    def __init__(self, sink: IO[bytes], schema: pa.Schema) -> None:
        self._sink, self._schema = sink, schema
        self._position = self._uncompressed = self._crc = 0
        self._put(MAGIC)
        self._row_groups: list[Value] = []
        self._rows = 0

    def write(self, columns: Mapping[str, pa.Array]) -> None:
        """Writes a row group. A column that is left out is all null."""
        rows = len(next(iter(columns.values())))
        if not rows:
            return
        start, self._uncompressed = self._position, 0
        chunks = [
            self._write_chunk(path, kind, page)
            for field in self._schema
            for (path, kind), page in zip(
                _paths(field), _pages(field, columns.get(field.name), rows), strict=True
            )
        ]
        sizes = {
            2: i64(self._uncompressed),
            3: i64(rows),
            5: i64(start),
            6: i64(self._position - start),
        }
        self._row_groups.append(struct({1: list_of(chunks), **sizes}))
        self._rows += rows

    def close(self, metadata: Mapping[str, str]) -> None:
        elements = [struct({4: string("schema"), 5: i32(len(self._schema))})]
        elements += [element for field in self._schema for element in _elements(field)]
        metadata = {**metadata, seal.KEY: seal.BLANK}
        leaves = sum(len(_paths(field)) for field in self._schema)
        pairs = [struct({1: string(key), 2: string(value)}) for key, value in metadata.items()]
        footer = struct(
            {
                1: i32(1),  # as the format asks of every writer
                2: list_of(elements),
                3: i64(self._rows),
                4: list_of(self._row_groups),
                5: list_of(pairs),
                6: string(f"morph version {morph.__version__}"),
                7: list_of([struct({1: struct({})})] * leaves),  # each type's own order
            }
        ).data
        self._sink.write(seal.sealed(footer + len(footer).to_bytes(4, "little") + MAGIC, self._crc))

    def _put(self, data: Piece) -> None:
        self._position += self._sink.write(data)
        self._crc = crc32(data, self._crc)

    def _write_chunk(self, path: list[str], kind: pa.DataType, page: _Page) -> Value:
        start, size = self._position, 0
        encodings = [RLE, page.encoding]
        if page.dictionary is not None:
            header = struct({1: i32(len(page.dictionary)), 2: i32(PLAIN)})
            size += self._write_page(
                DICTIONARY_PAGE, {7: header}, [compress(plain(page.dictionary))]
            )
            encodings.append(PLAIN)
        data_start = self._position
        header = struct({1: i32(page.slots), 2: i32(page.encoding), 3: i32(RLE), 4: i32(RLE)})
        size += self._write_page(DATA_PAGE, {5: header}, page.body)
        description = {
            1: i32(PHYSICAL_TYPES[kind]),
            2: list_of([i32(encoding) for encoding in encodings]),
            3: list_of([string(name) for name in path]),
            4: i32(SNAPPY),
            5: i64(page.slots),
            6: i64(size),
            7: i64(self._position - start),
            9: i64(data_start),
            11: None if page.dictionary is None else i64(start),
            12: page.statistics,
        }
        self._uncompressed += size
        return struct({2: i64(0), 3: struct(description)})

    def _write_page(self, kind: int, header: dict[int, Value], body: list[Elements]) -> int:
        """Returns the size that the page would have had uncompressed."""
        size, pieces = stream(body)
        crc = 0
        for piece in pieces:
            crc = crc32(piece, crc)
        signed_crc = (crc ^ 1 << 31) - (1 << 31)
        sizes = {2: i32(size), 3: i32(sum(map(len, pieces))), 4: i32(signed_crc)}
        self._put(start := struct({1: i32(kind), **sizes, **header}).data)
        for piece in pieces:
            self._put(piece)
        return len(start) + size


def _pages(field: pa.Field, column: pa.Array | None, rows: int) -> Iterator[_Page]:
    if column is None or column.null_count == rows:
        yield _Page(
            rows, PLAIN, [compress(_sized(repeated(0, rows, 1)))], None, struct({3: i64(rows)})
        )
    elif pa.types.is_integer(column.type) or column.type == pa.bool_():
        values = column.drop_null().cast(field.type)
        levels = _validity(column) if field.nullable else b""
        encoding, data = _numbers(values)
        body = [compress(levels), compress(data)]
        yield _Page(rows, encoding, body, None, _statistics(values, column))
    elif column.null_count:
        [leaf], index = shred(column.drop_null())
        page = _Slots(None, index, len(index), _validity(column)).page(leaf)
        yield page._replace(slots=rows, statistics=_statistics(leaf.values, column))
    else:
        leaves, index = shred(column)
        shared: dict[int, _Slots] = {}
        for leaf, (path, _) in zip(leaves, _paths(field), strict=True):
            if id(leaf.lists) not in shared:
                slots, levels = _levels(leaf, index, field.nullable, path.count("list"))
                shared[id(leaf.lists)] = _Slots(leaf.lists, index, slots, levels)
            page = shared[id(leaf.lists)].page(leaf)
            is_plain = not leaf.lists and leaf.codes.min() >= 0
            yield page._replace(statistics=_statistics(leaf.values, column)) if is_plain else page


def _numbers(values: pa.Array) -> tuple[int, Piece]:
    if values.type != pa.bool_():
        packed, widest = delta_packed(values.to_numpy())
        if widest <= WIDEST_DELTA:
            return DELTA_BINARY_PACKED, packed
    return PLAIN, plain(values)


def _statistics(values: pa.Array, column: pa.Array) -> Value:
    """For readers to skip row groups by."""
    bounds = pc.min_max(values).values()
    if values.type == pa.string():
        least, most = (bound.as_py().encode() for bound in bounds)
    else:
        least, most = (plain(pa.array([bound])) for bound in bounds)
    if max(len(least), len(most)) > LONGEST_BOUND:
        return struct({3: i64(column.null_count)})
    return struct({3: i64(column.null_count), 5: binary(most), 6: binary(least)})


class _Slots:
    """What the leaves under the same lists share: their levels, and where their rows repeat."""

    def __init__(self, lists: Lists | None, index: Ids, count: int, levels: bytes) -> None:
        self._lists, self._index, self._count = lists, index, count
        self._levels = compress(levels)
        self._repeats: dict[int, RepeatedLists] = {}

    def page(self, leaf: Leaf) -> _Page:
        """Valid until the next is made."""
        lists, index, count = self._lists, self._index, self._count
        if not len(leaf.values):
            return _Page(count, PLAIN, [self._levels])
        width = max(len(leaf.values) - 1, 1).bit_length()
        # Narrow ids compress well as they are, and so do lists that are seldom repeated.
        if lists and width > 8 and count > 2 * len(leaf.codes) and leaf.codes.min() >= 0:
            width += -width % 8
            if width not in self._repeats:
                self._repeats[width] = RepeatedLists(lists.offsets, index, count, width // 8)
            ids = self._repeats[width](leaf.codes)
        else:
            ids = [compress(_packed(leaf.codes, lists, index, count, width))]
        body = [self._levels, compress(bytes([width])), *ids]
        return _Page(count, RLE_DICTIONARY, body, leaf.values)


def _validity(column: pa.Array) -> bytes:
    """A flat column's definition levels, which are packed as Arrow's own bitmap is."""
    if not column.null_count:
        return _sized(repeated(1, len(column), 1))
    valid = np.asarray(column.is_valid().cast(pa.uint8()))
    bitmap = np.packbits(valid, bitorder="little").tobytes()
    return _sized(varint(len(bitmap) << 1 | 1) + bitmap)


def _levels(leaf: Leaf, index: Ids, nullable: bool, depth: int) -> tuple[int, bytes]:
    """The number of slots in the rows of `index`, and their encoded levels."""
    if leaf.lists:
        slots = leaf.lists.slots(index)
        tables = leaf.lists.repetitions, leaf.lists.definitions
        packed = (_packed(table, leaf.lists, index, slots, depth.bit_length()) for table in tables)
        return slots, b"".join(map(_sized, packed))
    if nullable:
        present = (leaf.codes >= 0).astype(np.int32)
        return len(index), _sized(_packed(present, None, index, len(index), 1))
    return len(index), b""


def _packed(table: Ids, lists: Lists | None, index: Ids, slots: int, width: int) -> bytes:
    if table.min() == table.max():
        return repeated(int(table[0]), slots, width)
    if lists:
        return bit_packed_lists(table, lists.offsets, index, slots, width)
    return bit_packed(table, index, width)


def _sized(data: bytes) -> bytes:
    return len(data).to_bytes(4, "little") + data


def _paths(field: pa.Field) -> list[tuple[list[str], pa.DataType]]:
    """The path and type of each leaf."""
    if pa.types.is_struct(field.type):
        return [([field.name, *path], kind) for f in field.type for path, kind in _paths(f)]
    if pa.types.is_list(field.type):
        inner = _paths(field.type.value_field)
        return [([field.name, "list", *path], kind) for path, kind in inner]
    return [([field.name], field.type)]


def _elements(field: pa.Field) -> Iterator[Value]:
    repetition, name = i32(OPTIONAL if field.nullable else REQUIRED), string(field.name)
    if pa.types.is_struct(field.type):
        yield struct({3: repetition, 4: name, 5: i32(field.type.num_fields)})
        for child in field.type:
            yield from _elements(child)
    elif pa.types.is_list(field.type):
        yield struct({3: repetition, 4: name, 5: i32(1), 6: i32(LIST), 10: struct({3: struct({})})})
        yield struct({3: i32(REPEATED), 4: string("list"), 5: i32(1)})
        yield from _elements(field.type.value_field)
    else:
        text = {6: i32(UTF8), 10: struct({1: struct({})})} if field.type == pa.string() else {}
        yield struct({1: i32(PHYSICAL_TYPES[field.type]), 3: repetition, 4: name, **text})
