"""The public PTransforms inside pipelines of a user's own."""

import apache_beam as beam
import pyarrow.parquet as pq
import pytest
from apache_beam.testing.util import assert_that, equal_to

import morph
from morph.pipelines import AnalyzeWords, Annotate, AnnotatedFolder, AnnotateTexts, ModelSpec
from morph.schemas.output import NESTED
from tests.pipelines.annotate.test_annotate import SAMPLES, annotate


def rows(table):
    assert table.schema.equals(NESTED)
    return table.to_pylist()


def test_words_get_the_analysers_answers():
    words = ["kisaan", "tunne", "kisaan"]
    expected = zip(words, morph.load("fi", max_analyses=1).analyze(words), strict=True)
    with beam.Pipeline("FnApiRunner") as pipeline:
        found = pipeline | beam.Create(words) | AnalyzeWords(ModelSpec("fi", max_analyses=1))
        assert_that(found, equal_to(list(expected)))


def test_texts_get_the_rows_that_a_file_gets(tmp_path):
    assert annotate(SAMPLES / "fi.txt", tmp_path) == 0
    text = (SAMPLES / "fi.txt").read_text()
    expected = [
        row
        | {"source": "", "document": name}
        | {
            f"{edge}_char": len(text.encode()[: row[f"{edge}_byte"]].decode())
            for edge in ("start", "end")
        }
        for name in ("", "7")
        for row in pq.read_table(tmp_path).to_pylist()
    ]
    with beam.Pipeline("FnApiRunner") as pipeline:
        tables = pipeline | beam.Create([text, (7, text)]) | AnnotateTexts("fi")
        assert_that(tables | beam.FlatMap(rows), equal_to(expected))


def test_an_overlong_word_is_dropped_only_on_request():
    def run(**options):
        with beam.Pipeline("FnApiRunner") as pipeline:
            texts = pipeline | beam.Create([("long", "a" * 10_000 + " talo")])
            tables = texts | AnnotateTexts("fi", **options)
            assert_that(tables | beam.FlatMap(lambda t: t["form"].to_pylist()), equal_to(["talo"]))

    with pytest.raises(Exception, match="text 'long'"):
        run()
    run(skip_rejects=True)


def test_the_whole_job_is_a_transform(tmp_path):
    assert annotate(SAMPLES / "pl.txt", tmp_path / "command", model="pl") == 0
    expected = pq.read_table(tmp_path / "command")
    with beam.Pipeline("FnApiRunner") as pipeline:
        metrics = pipeline | Annotate(SAMPLES / "pl.txt", tmp_path / "own", "pl", layout="compact")
        assert_that(metrics | beam.Map(lambda found: found["words"]), equal_to([len(expected)]))
    assert AnnotatedFolder(tmp_path / "own").read().equals(expected)
