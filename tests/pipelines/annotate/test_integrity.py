"""Nothing is lost, mixed or misread in silence."""

import random
import shutil
from collections import Counter

import apache_beam as beam
import fastparquet
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from apache_beam.testing.util import assert_that, equal_to

from morph import MorphError
from morph.pipelines import AnnotatedFolder, ModelSpec, storage
from morph.pipelines.annotate.job import SumCounts
from morph.pipelines.annotate.plan import Settings, make_plan
from morph.pipelines.annotate.shards import run_task
from morph.pipelines.cli import main
from morph.schemas import annotate_metrics
from morph.schemas.annotate_metrics import Counts
from tests.pipelines.annotate.test_annotate import annotate, prose

TEXT = prose(20).encode()


@pytest.mark.parametrize(
    "changed",
    [TEXT[:100], TEXT + b"Lisa", TEXT.replace(b"a", b"o")],
    ids=["cut", "longer", "replaced"],
)
def test_input_that_changes_stops_the_job(anywhere, tmp_path, changed):
    storage.write_bytes(path := storage.join(anywhere, "a.txt"), TEXT)
    plan = make_plan([path], str(tmp_path / "out"), ModelSpec("fi"), Settings(shard_size=2000))
    plan.start()
    run_task(plan.tasks[0], plan.folder, ModelSpec("fi"))
    storage.write_bytes(path, changed)
    with pytest.raises(MorphError, match="a.txt: the file changed"):
        run_task(plan.tasks[1], plan.folder, ModelSpec("fi"))


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    table = pa.table({"text": [prose(2, seed) for seed in range(9)], "year": range(9)})
    pq.write_table(table, folder / "a.parquet", row_group_size=5)
    assert (
        annotate(folder / "a.parquet", folder / "out", "--layout=compact", "--shard-size=2000") == 0
    )
    return folder


def read_all(path):
    folder = AnnotatedFolder(path)
    return folder.read(), folder.documents()


@pytest.mark.parametrize("part", ["", "_sets", "_documents"])
def test_any_flipped_bit_is_found_and_mended(finished, tmp_path, part):
    out = shutil.copytree(finished / "out", tmp_path / "out")
    path, chance = out / part / "part-000000-000000.parquet", random.Random(0)
    whole = path.read_bytes()
    for at in (0, len(whole) - 1, *chance.sample(range(len(whole)), 40)):
        path.write_bytes(
            whole[:at] + bytes([whole[at] ^ 1 << chance.randrange(8)]) + whole[at + 1 :]
        )
        with pytest.raises(MorphError, match=f"{part}/{path.name}: damaged"):
            read_all(out)
    assert annotate(finished / "a.parquet", out, "--layout=compact") == 0
    assert read_all(out) == read_all(finished / "out")


def test_a_shard_in_another_s_place_is_refused(finished, tmp_path):
    out = shutil.copytree(finished / "out", tmp_path / "out")
    shutil.copy(out / "part-000000-000000.parquet", out / "part-000000-000001.parquet")
    with pytest.raises(MorphError, match="000001.parquet: it belongs to another"):
        read_all(out)


@pytest.mark.parametrize("name", ["_metrics.json", "_documents/part-000000-000000.parquet"])
def test_a_broken_copy_is_named(finished, tmp_path, capsys, name):
    out = shutil.copytree(finished / "out", tmp_path / "out")
    (out / name).write_bytes(b"") if name.endswith("json") else (out / name).unlink()
    assert main(["export", str(out)]) == 1
    assert name in capsys.readouterr().err


@pytest.mark.parametrize(
    "name",
    ["_partial-notes.csv", "_staged/notes.txt", "_unpacked/notes", f"mine/_partial-{'0' * 32}"],
)
def test_only_our_own_files_are_deleted(tmp_path, name):
    (tmp_path / "a.txt").write_bytes(TEXT)
    (mine := tmp_path / "out" / name).parent.mkdir(parents=True)
    mine.write_text("mine")
    statuses = [
        annotate(tmp_path / "a.txt", tmp_path / "out", *flags)
        for flags in ((), ["--overwrite"], ["--overwrite"])
    ]
    assert (statuses, mine.read_text()) == ([1, 0, 0], "mine")


def test_statistics_and_sizes_are_true(finished):
    file = pq.ParquetFile(finished / "out/part-000000-000000.parquet")
    group, rows = file.metadata.row_group(0), file.read()
    chunks = [group.column(index) for index in range(group.num_columns)]
    assert group.total_byte_size == sum(chunk.total_uncompressed_size for chunk in chunks)
    for chunk in chunks:
        values = rows[chunk.path_in_schema]
        assert chunk.statistics.null_count == values.null_count
        if present := values.drop_null().to_pylist():
            assert (chunk.statistics.min, chunk.statistics.max) == (min(present), max(present))


def test_fastparquet_reads_the_same_keys(finished):
    path, columns = (
        finished / "out/part-000000-000000.parquet",
        ["sentence", "paragraph", "id", "set_id", "form", "space_after"],
    )
    read = fastparquet.ParquetFile(str(path)).to_pandas(columns)
    assert read.to_dict("list") == pq.read_table(path, columns=columns).to_pydict()


def test_spark_reads_the_same_rows(tmp_path, monkeypatch):
    sql = pytest.importorskip("pyspark.sql", reason="needs pyspark and Java")
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    pq.write_table(
        pa.table({"text": [prose(9, seed) for seed in range(9)]}), tmp_path / "a.parquet"
    )
    assert annotate(tmp_path / "a.parquet", tmp_path / "out", "--disambiguate") == 0
    settings = {
        "spark.ui.enabled": "false",
        "spark.hadoop.parquet.page.verify-checksum.enabled": "true",
    }
    with sql.SparkSession.builder.master("local[1]").config(map=settings).getOrCreate() as spark:
        rows = spark.read.parquet(str(tmp_path / "out")).where("id > 1").collect()
    expected = [row for row in pq.read_table(tmp_path / "out").to_pylist() if row["id"] > 1]
    assert [row.asDict(recursive=True) for row in rows] == expected


def test_counts_are_summed_in_bounded_memory(monkeypatch):
    monkeypatch.setattr(annotate_metrics, "GUESSED_WORDS_HELD", 100)
    parts = [
        Counts(
            Counter(words=2),
            guessed=Counter({"common": 1, f"rare{n}": 1}),
            first_reject=[f"{n:04}", "x"],
        )
        for n in reversed(range(1000))
    ]

    def gist(total):
        return (
            total.totals["words"],
            total.guessed["common"],
            total.first_reject[0],
            len(total.guessed) <= 100,
        )

    with beam.Pipeline("FnApiRunner") as pipeline:
        totals = pipeline | beam.Create(parts) | SumCounts() | beam.Map(gist)
        assert_that(totals, equal_to([(2000, 1000, "0000", True)]))
