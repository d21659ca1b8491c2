"""`morph annotate` from input files to rows."""

import gzip
import json
import lzma
import random
import subprocess
import sys
from pathlib import Path

import duckdb
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import morph
from morph.pipelines import AnnotatedFolder
from morph.pipelines.annotate import annotators, shards
from morph.pipelines.cli import main
from morph.schemas import output
from morph.text import annotator, word_cache

SAMPLES = Path(__file__).parents[3] / "docs" / "sample"
CONLLU = """\
# sent_id = a1
# text = Ettei sada
1-2\tEttei\t_\t_\t_\t_\t_\t_\t_\t_
1\tEtt\tettä\tSCONJ\tC\t_\t3\tmark\t_\t_
2\tei\tei\tAUX\tV\tPolarity=Neg\t3\taux\t_\t_
3\tsada\tsataa\tVERB\tV\t_\t0\troot\t_\tSpaceAfter=No
3.1\tsada\t_\t_\t_\t_\t_\t_\t_\t_

1\t_\t_\tSYM\t_\t_\t0\troot\t_\t_
2\t#\t#\tSYM\t_\t_\t1\tdep\t_\t_
3\t"\t"\tPUNCT\t_\t_\t1\tpunct\t_\t_
4\tNA\tNA\tX\t_\t_\t1\tdep\t_\t_
5\t10 000\t10 000\tNUM\t_\t_\t1\tdep\t_\t_

"""
MALFORMED = "1\tyksi\t_\t_\t_\t_\t_\t_\t_\t_\n73-73\tkaksi\t_\t_\t_\t_\t_\t_\t_\t_\n\n"
FEW_JOBS = settings(max_examples=6, phases=[Phase.generate])


def annotate(inputs, folder, *flags, model="fi"):
    inputs = inputs if isinstance(inputs, list) else [inputs]
    workers = [] if "--workers" in flags else ["--workers", "1"]
    arguments = [*inputs, "--model", model, "--output", folder, *workers, *flags]
    return main(["annotate", *map(str, arguments)])


def prose(paragraphs, seed=0):
    words = (SAMPLES / "fi.txt").read_text().split()
    choices = random.Random(seed).choices
    return "".join(" ".join(choices(words, k=30)) + "\n\n" for _ in range(paragraphs))


def metrics(folder):
    return json.loads((folder / "_metrics.json").read_text())


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpus")
    (folder / "a.txt").write_text(prose(60))
    (folder / "b.conllu").write_text(CONLLU * 20)
    (folder / "c.jsonl").write_text(json.dumps({"text": prose(2, seed=1)}) + "\n")
    return folder


@pytest.fixture(scope="module")
def reference(corpus, tmp_path_factory):
    folder = tmp_path_factory.mktemp("reference")
    assert annotate(corpus, folder) == 0
    return folder


@pytest.mark.parametrize("model", ["fi", "pl"])
def test_each_word_has_the_analysers_answer(tmp_path, model):
    assert annotate(SAMPLES / f"{model}.txt", tmp_path, model=model) == 0
    rows = pq.read_table(tmp_path).to_pylist()
    expected = morph.load(model).analyze([row["form"] for row in rows])
    data = (SAMPLES / f"{model}.txt").read_bytes()
    for row, analyses in zip(rows, expected, strict=True):
        assert row["analyses"] == [
            {**each._asdict(), "score": pytest.approx(each.score), "parts": list(each.parts)}
            for each in analyses
        ]
        for name in ("lemma", "upos", "feats", "origin"):
            assert row[name] == getattr(analyses[0], name)
        assert data[row["start_byte"] : row["end_byte"]].decode() == (row["token"] or row["form"])
    multiword = [row["form"] for row in rows if row["token"] in ("ettei", "Chciałbym")]
    assert multiword == {"fi": ["että", "ei"], "pl": ["Chciał", "by", "m"]}[model]


def test_conllu_can_be_rebuilt_from_its_rows(tmp_path):
    (tmp_path / "in.conllu").write_text(CONLLU)
    assert annotate(tmp_path / "in.conllu", tmp_path / "out") == 0
    rows = pq.read_table(tmp_path / "out").to_pylist()
    text = ""
    for row in rows:
        fields = [str(row["id"]), row["form"], *(row[name] for name in output.GOLD_COLUMNS)]
        text += "\n" if text and row["id"] == 1 else ""
        text += (row["lines_before"] or "") + "\t".join(fields) + "\n" + (row["lines_after"] or "")
    assert text + "\n" == CONLLU
    assert [row["sent_id"] for row in rows] == ["a1"] * 3 + [None] * 5


def test_the_metrics_describe_the_rows(reference):
    rows, found = pq.read_table(reference).to_pylist(), metrics(reference)
    assert (found["files"], found["words"]) == (3, len(rows))
    assert found["sentences"] == len({(row["source"], row["sentence"]) for row in rows})
    for origin, share in found["origins"].items():
        assert round(share * len(rows)) == sum(row["origin"] == origin for row in rows)
    analyses = sum(len(row["analyses"]) for row in rows)
    assert found["ambiguity"]["analyses_a_word"] == pytest.approx(analyses / len(rows))


def test_guessed_words_are_listed_by_frequency(tmp_path):
    (tmp_path / "in.txt").write_text("glorbuksessa zwyrtäsivät zwyrtäsivät ja ja ja")
    assert annotate(tmp_path / "in.txt", tmp_path / "out") == 0
    guessed = metrics(tmp_path / "out")["commonest_guessed"]
    assert list(guessed.items()) == [("zwyrtäsivät", 2), ("glorbuksessa", 1)]


def test_every_reader_opens_several_row_groups_and_shards(corpus, reference, tmp_path, monkeypatch):
    monkeypatch.setattr(annotator, "GROUP_WORDS", 1)
    assert annotate(corpus, tmp_path, "--shard-size", 16_000) == 0
    expected = pq.read_table(reference)
    files = [pq.ParquetFile(path) for path in sorted(tmp_path.glob("*.parquet"))]
    assert len(files) > 1 and max(file.num_row_groups for file in files) > 1
    assert expected.schema.equals(output.NESTED)
    assert pq.read_table(tmp_path).equals(expected)
    assert pa.concat_tables(file.read() for file in files).equals(expected)
    batches = [batch for file in files for batch in file.iter_batches(50)]
    assert pa.Table.from_batches(batches).equals(expected)
    assert list(pd.read_parquet(tmp_path)["form"]) == expected["form"].to_pylist()
    assert pl.read_parquet(f"{tmp_path}/*.parquet").to_dicts() == expected.to_pylist()
    rows = duckdb.sql(f"FROM '{tmp_path}/*.parquet'").to_arrow_table().to_pylist()
    assert rows == expected.to_pylist()


@FEW_JOBS
@given(st.integers(500, 9000), st.sampled_from(output.LAYOUTS))
def test_the_result_is_the_same_wherever_ranges_are_cut(
    corpus, reference, tmp_path_factory, size, layout
):
    folder = tmp_path_factory.mktemp("cut")
    assert annotate(corpus, folder, "--shard-size", size, "--layout", layout) == 0
    assert AnnotatedFolder(folder).read().equals(pq.read_table(reference))
    same = [name for name in metrics(folder) if name not in ("shards", "speed")]
    assert [metrics(folder)[name] for name in same] == [metrics(reference)[name] for name in same]


@pytest.mark.parametrize("layout", output.LAYOUTS)
def test_the_files_are_the_same_for_any_workers_and_cache(corpus, tmp_path, monkeypatch, layout):
    flags = "--shard-size", 3000, "--layout", layout
    assert annotate(corpus, tmp_path / "two", *flags, "--workers", 2) == 0
    monkeypatch.setattr(word_cache, "CAPACITY", 10)
    monkeypatch.setattr(annotators, "_idle", [])
    assert annotate(corpus, tmp_path / "one", *flags) == 0
    assert len(annotators._idle[0].tokenizer.vocabulary) <= 10
    one, two = (sorted((tmp_path / name).rglob("*.parquet")) for name in ("one", "two"))
    assert [path.read_bytes() for path in one] == [path.read_bytes() for path in two]


def test_the_compact_layout_joins_back_in_sql(corpus, reference, tmp_path, monkeypatch):
    monkeypatch.setattr(annotator, "GROUP_WORDS", 1)
    assert annotate(corpus, tmp_path, "--layout", "compact", "--shard-size", 16_000) == 0
    joined = duckdb.sql(
        f"SELECT * EXCLUDE set_id FROM '{tmp_path}/*.parquet' JOIN '{tmp_path}/_sets/*.parquet'"
        " USING (set_id) ORDER BY source, sentence, id"
    )
    assert joined.to_arrow_table().to_pylist() == pq.read_table(reference).to_pylist()
    for shard in tmp_path.glob("*.parquet"):
        forms = pq.read_table(shard)["form"].unique()
        assert pq.read_metadata(tmp_path / "_sets" / shard.name).num_rows == len(forms)


@pytest.mark.parametrize("layout", output.LAYOUTS)
def test_chunks_hold_each_forms_set_once(corpus, reference, tmp_path, layout):
    assert annotate(corpus, tmp_path, "--layout", layout, "--shard-size", 9000) == 0
    folder, analyses = AnnotatedFolder(tmp_path), []
    for words, sets, set_ids in folder.chunks(["id", "form"]):
        assert words.column_names == ["id", "form"] and words["id"][0].as_py() == 1
        assert len(sets) == len(words["form"].unique())
        analyses += sets.take(set_ids).to_pylist()
    assert analyses == pq.read_table(reference)["analyses"].to_pylist()
    assert folder.read(["analyses"])["analyses"].to_pylist() == analyses
    with pytest.raises(morph.MorphError, match="no column 'word'"):
        folder.read(["word"])


def test_small_files_are_packed_in_order(tmp_path):
    (tmp_path / "in").mkdir()
    for number in range(200):
        (tmp_path / "in" / f"{number:03}.txt").write_text(f"Talo {number}")
    assert annotate(tmp_path / "in", tmp_path / "out") == 0
    [shard] = (tmp_path / "out").glob("*.parquet")
    assert pq.read_metadata(shard).num_row_groups == 1
    table = pq.read_table(shard)
    assert table["form"].to_pylist()[1::2] == [str(number) for number in range(200)]
    assert table["source"][-1].as_py() == str(tmp_path / "in" / "199.txt")


def test_a_large_compressed_file_is_spread_over_tasks(tmp_path):
    (tmp_path / "in.txt").write_text(prose(60))
    (tmp_path / "in.txt.xz").write_bytes(lzma.compress(prose(60).encode()))
    assert annotate(tmp_path / "in.txt", tmp_path / "plain") == 0
    assert annotate(tmp_path / "in.txt.xz", tmp_path / "xz", "--shard-size", 3000) == 0
    plain, packed = pq.read_table(tmp_path / "plain"), pq.read_table(tmp_path / "xz")
    assert packed.drop_columns("source").equals(plain.drop_columns("source"))
    assert packed["source"].unique().to_pylist() == [str(tmp_path / "in.txt.xz")]
    assert metrics(tmp_path / "xz")["shards"] > 5
    assert not (tmp_path / "xz" / "_unpacked").exists()


def test_an_error_in_an_unpacked_copy_names_the_users_file(tmp_path, capsys):
    (tmp_path / "in.txt.gz").write_bytes(gzip.compress(prose(60).encode("latin-1")))
    assert annotate(tmp_path / "in.txt.gz", tmp_path / "out", "--shard-size", 3000) == 1
    message = capsys.readouterr().err.splitlines()[-1]
    assert "in.txt.gz" in message and "--encoding" in message and "/_unpacked" not in message


def test_a_stream_is_cut_into_shards_and_resumed(tmp_path, monkeypatch):
    monkeypatch.setattr(annotator, "GROUP_WORDS", 1)
    monkeypatch.setattr(shards, "GROUPS_A_STREAM_SHARD", 2)
    paths = [tmp_path / f"{number}.conllu.gz" for number in range(6)]
    for path in paths:
        path.write_bytes(gzip.compress((MALFORMED + CONLLU).encode()))
    assert annotate(paths, tmp_path / "out", "--max-rejects", 6) == 0
    whole = pq.read_table(tmp_path / "out")
    first, second, _ = sorted((tmp_path / "out").glob("*.parquet"))
    kept = first.stat().st_mtime_ns
    second.unlink()
    assert annotate(paths, tmp_path / "out", "--max-rejects", 6) == 0
    assert pq.read_table(tmp_path / "out").equals(whole) and len(whole) == 48
    assert first.stat().st_mtime_ns == kept
    assert metrics(tmp_path / "out")["rejects"] == 6


@FEW_JOBS
@given(st.lists(st.booleans(), min_size=8, max_size=30), st.integers(100, 2000))
def test_words_in_are_words_out_plus_words_rejected(tmp_path_factory, broken, size):
    folder = tmp_path_factory.mktemp("rejects")
    (folder / "in.conllu").write_text("".join(MALFORMED if bad else CONLLU for bad in broken))
    status = annotate(folder / "in.conllu", folder / "out", "--shard-size", size)
    found, bad = metrics(folder / "out"), sum(broken)
    assert status == (3 if bad else 0)
    assert found["words"] == len(pq.read_table(folder / "out")) == 8 * (len(broken) - bad)
    assert (found["rejects"], found["rejected_words"]) == (bad, bad)
    files = (folder / "out").glob("_rejects/*.jsonl")
    assert sum(len(path.read_text().splitlines()) for path in files) == bad


def test_rejects_are_kept_and_fail_the_job_unless_allowed(tmp_path, capsys):
    (tmp_path / "in.conllu").write_text(CONLLU + MALFORMED + CONLLU)
    assert annotate(tmp_path / "in.conllu", tmp_path / "out") == 3
    message = capsys.readouterr().err
    assert "73-73" in message and "--max-rejects" in message
    [path] = (tmp_path / "out" / "_rejects").iterdir()
    reject = json.loads(path.read_text())
    assert reject["text"].strip() == MALFORMED.strip() and "73-73" in reject["cause"]
    assert reject["source"] == str(tmp_path / "in.conllu") and reject["place"]
    assert annotate(tmp_path / "in.conllu", tmp_path / "out") == 3
    assert annotate(tmp_path / "in.conllu", tmp_path / "out", "--max-rejects", 1) == 0


@pytest.mark.parametrize("layout", output.LAYOUTS)
def test_an_empty_file_gives_an_empty_table(tmp_path, layout):
    (tmp_path / "in.txt").touch()
    assert annotate(tmp_path / "in.txt", tmp_path / "out", "--layout", layout) == 0
    assert len(pq.read_table(tmp_path / "out")) == metrics(tmp_path / "out")["words"] == 0
    assert AnnotatedFolder(tmp_path / "out").read().schema.equals(output.NESTED)


def test_disambiguation_picks_from_the_set_and_keeps_it(corpus, reference, tmp_path):
    assert annotate(corpus, tmp_path / "whole", "--disambiguate") == 0
    flags = "--disambiguate", "--layout", "compact", "--shard-size", 3000
    assert annotate(corpus, tmp_path / "cut", *flags) == 0
    table = pq.read_table(tmp_path / "whole")
    assert AnnotatedFolder(tmp_path / "cut").read().equals(table)
    assert table["analyses"].equals(pq.read_table(reference)["analyses"])
    assert any(table["choice"].to_pylist())
    for row in table.to_pylist():
        chosen = row["analyses"][row["choice"]]
        assert all(row[name] == chosen[name] for name in ("lemma", "upos", "feats", "origin"))


def test_the_package_loads_beam_only_when_a_transform_is_used():
    code = (
        "import sys; from morph.pipelines import AnnotatedFolder;"
        "assert not {'apache_beam', 'numba'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
