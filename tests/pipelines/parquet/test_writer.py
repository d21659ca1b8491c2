"""Our Parquet writer, against three independent readers."""

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from morph.pipelines.parquet.writer import ParquetWriter
from morph.schemas.output import ANALYSES

SCHEMA = pa.schema(
    [
        pa.field("form", pa.string(), nullable=False),
        pa.field("note", pa.string()),
        pa.field("id", pa.int32(), nullable=False),
        pa.field("offset", pa.int64()),
        ANALYSES,
    ]
)

texts = st.sampled_from(["", "a", "kisa", "żółć", "😀", "x" * 300])
analyses = st.fixed_dictionaries(
    {
        **dict.fromkeys(("lemma", "upos", "feats", "tag"), texts),
        "score": st.sampled_from([0.0, 0.25, 1.0]),
        "origin": texts,
        "parts": st.lists(texts, max_size=3),
    }
)
rows = st.fixed_dictionaries(
    {
        "form": texts,
        "note": st.none() | texts,
        "id": st.integers(0, 2**31 - 1),
        "offset": st.none() | st.integers(0, 2**61),
        "analyses": st.lists(analyses, max_size=10),
    }
)


def write(path, groups, schema=SCHEMA):
    with open(path, "wb") as sink:
        writer = ParquetWriter(sink, schema)
        for columns in groups:
            writer.write(columns)
        writer.close({"key": "välue"})


def readings(path):
    yield pq.read_table(path)
    yield pq.ParquetFile(path).read()
    file = pq.ParquetFile(path)
    yield pa.Table.from_batches(file.iter_batches(1000), file.schema_arrow)
    yield pl.read_parquet(path).to_arrow()
    yield duckdb.read_parquet(str(path)).to_arrow_table()


@settings(max_examples=60)
@given(st.lists(st.lists(rows, min_size=1, max_size=5), max_size=2), st.integers(0, 300))
def test_every_reader_gets_back_what_was_written(tmp_path_factory, groups, count):
    path = tmp_path_factory.mktemp("parquet") / "file.parquet"
    written, expected = [], []
    for values in groups:
        index = np.random.default_rng(count).integers(len(values), size=count, dtype=np.int32)
        batch = pa.RecordBatch.from_pylist(values, SCHEMA)
        written.append(
            {
                name: column.take(index)
                if pa.types.is_integer(column.type) or count % 2
                else pa.DictionaryArray.from_arrays(index, column)
                for name, column in zip(SCHEMA.names, batch.columns, strict=True)
            }
        )
        expected += [values[i] for i in index]
    write(path, written)
    for table in readings(path):
        assert table.to_pylist() == expected
    assert pq.read_schema(path).equals(SCHEMA)
    assert pq.read_metadata(path).metadata[b"key"] == "välue".encode()
    assert len(pq.read_table(path, page_checksum_verification=True)) == len(pq.read_table(path))


@pytest.mark.parametrize("values", [1, 2, 3, 255, 257, 70_000])
def test_ids_of_every_width(tmp_path, values):
    schema = pa.schema([SCHEMA.field("form"), SCHEMA.field("note"), SCHEMA.field("offset")])
    numbers = pa.array(np.random.default_rng(0).permutation(3 * values + 5) % values)
    forms = numbers.cast(pa.string())
    write(tmp_path / "file.parquet", [{"form": forms, "offset": numbers}], schema)
    for table in readings(tmp_path / "file.parquet"):
        assert table["form"].to_pylist() == forms.to_pylist()
        assert table["offset"].to_pylist() == numbers.to_pylist()
        assert table["note"].null_count == len(forms)


@pytest.mark.parametrize("lemmas", [300, 70_000])
def test_lists_of_every_length_repeated_near_and_far(tmp_path, lemmas):
    random = np.random.default_rng(0)
    sizes = random.integers(1, 40, lemmas // 10)
    offsets = np.cumsum([0, *sizes], dtype=np.int32)
    items = pa.array(np.arange(offsets[-1]) % lemmas).cast(pa.string())
    kind = pa.list_(pa.field("element", pa.string(), nullable=False))
    lists = pa.ListArray.from_arrays(offsets, items, kind)
    index = random.integers(len(lists), size=20_001, dtype=np.int32)
    column = pa.DictionaryArray.from_arrays(index, lists)
    write(
        tmp_path / "file.parquet", [{"lists": column}], pa.schema([pa.field("lists", kind, False)])
    )
    for table in readings(tmp_path / "file.parquet"):
        assert table["lists"].combine_chunks().cast(kind).equals(lists.take(index))
