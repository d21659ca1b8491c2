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


def annotated_table(tmp_path, *cells):
    (tmp_path / "a.csv").write_text("day;text\n" + "".join(f"{cell};Kissa\n" for cell in cells))
    job = [f"{tmp_path}/a.csv", "--model=fi", "--workers=1", f"--output={tmp_path}/out"]
    assert main(["annotate", *job]) == 0
    return f"{tmp_path}/out"


@pytest.mark.parametrize(
    ("cells", "stored"),
    [
        (("2.1.2020", "2021/03/14", "24.05.2021"), ["2020-01-02", "2021-03-14", "2021-05-24"]),
        (("2.1.2020 9:05", "14.3.2021"), ["2020-01-02 09:05:00", "2021-03-14 00:00:00"]),
        (("2.1.2020", "31.2.2020"), ["2.1.2020", "31.2.2020"]),
        (("3", "1.200"), ["3", "1.200"]),
        (("0.125", "1.200"), ["0.125", "1.2"]),
    ],
)
def test_cells_are_typed_only_where_they_mean_one_thing(tmp_path, cells, stored):
    days = pq.read_table(f"{annotated_table(tmp_path, *cells)}/_documents")["day"]
    assert list(map(str, days.to_pylist())) == stored


def test_a_date_that_hides_its_month_is_not_counted_as_undated(tmp_path, capfd):
    folder = annotated_table(tmp_path, "1/2/2020", "2 Jan 2020", "3.4.2021", "n.d.")
    capfd.readouterr()
    assert main(["count", folder, "--per=day.year"]) == 0
    rows = [line.split()[:2] for line in capfd.readouterr().out.splitlines()[1:]]
    assert rows == [["2", "2020"], ["1", "2021"], ["1", "_"]]
    assert main(["count", folder, "--per=day.month"]) == 1
    assert "cannot tell the month of '1/2/2020'" in capfd.readouterr().err
