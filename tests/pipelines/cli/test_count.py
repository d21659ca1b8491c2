import csv
from collections import Counter

import pyarrow.parquet as pq
import pytest

from morph.pipelines import AnnotatedFolder
from morph.pipelines.cli import main
from tests.pipelines.annotate.test_annotate import annotate

POSTS = "id,day,=by,text\n1,2020-01-01,=1+1,Kissa näki kissan.\n1,2021-05-05,b,Kissat @koti =\n2,,b,Kissa\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("count")
    (folder / "a.csv").write_text(POSTS)
    assert annotate(folder / "a.csv", folder / "out", "--id-column=id", "--shard-size=100") == 0
    return str(folder / "out")


def test_counts_equal_those_of_the_rows(folder, tmp_path):
    assert main(["count", folder, "--by=lemma,upos", f"--output={tmp_path}/a.parquet"]) == 0
    rows = [tuple(row.values()) for row in pq.read_table(tmp_path / "a.parquet").to_pylist()]
    words = Counter(
        tuple(row.values()) for row in AnnotatedFolder(folder).read(["lemma", "upos"]).to_pylist()
    )
    assert rows == sorted(
        ((*key, count) for key, count in words.items()), key=lambda row: (-row[2], row)
    )


def test_each_document_counts_under_its_own_field(folder, capfd):
    assert main(["count", folder, "--per=day.year"]) == 0
    rows = [line.split() for line in capfd.readouterr().out.splitlines()]
    assert rows[0] == ["count", "day.year", "lemma"]
    assert [row[:2] for row in rows if row[2] == "kissa"] == [
        ["2", "2020"],
        ["1", "2021"],
        ["1", "_"],
    ]


def test_no_cell_is_a_formula(folder, tmp_path):
    assert main(["count", folder, "--by=form", "--per", "=by", f"--output={tmp_path}/a.csv"]) == 0
    cells = {
        cell for row in csv.reader((tmp_path / "a.csv").read_text().splitlines()) for cell in row
    }
    assert cells >= {"'=by", "'=1+1", "'@koti", "'=", "Kissa"}
    assert not [cell for cell in cells if cell[0] in "=@"]


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--by=lemmas", "choose from form, lemma"),
        ("--per=year", "fields are source, document, day"),
        ("--output=a.xlsx", ".csv"),
    ],
)
def test_mistakes_are_explained(folder, capsys, flag, message):
    assert main(["count", folder, flag]) == 2
    assert message in capsys.readouterr().err
