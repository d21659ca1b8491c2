import gzip
import io
import json
import random
import re
import shutil
import subprocess
import unicodedata

import conllu
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import etree
from udtools import Validator

from morph.pipelines.cli import main
from morph.pipelines.output import export
from morph.pipelines.output.export_jsonl import JsonLines
from morph.pipelines.output.reader import AnnotatedFolder
from morph.pipelines.output.text_arrays import escape
from morph.text import annotator

TREEBANK = """\
# newdoc id = d1
# sent_id = a
# text = Ettei "kissa" #
# translit = kept as it is
1-2	Ettei	_	_	_	_	_	_	_	_
1	Että	_	_	C	_	4	mark	4:mark	_
2	ei	_	_	V	_	4	aux	4:aux	_
2.1	ole	olla	AUX	_	_	_	_	4:cop	CopyOf=-1
3	"	_	_	_	_	4	punct	4:punct	SpaceAfter=No
4	kissa	wrong	X	N	Foreign=Yes	0	root	0:root	SpaceAfter=No
5	"	_	_	_	_	4	punct	4:punct	_
6	#	_	_	_	_	4	dep	4:dep	_

# sent_id = b
# text = 10 000 _ \\
0.1	on	olla	AUX	_	_	_	_	1:cop	_
1	10 000	_	_	_	_	0	root	0:root	_
2	_	_	_	_	_	1	dep	1:dep	_
3	\\	_	_	_	_	1	punct	1:punct	_
3.1	on	olla	AUX	_	_	_	_	1:cop	_

"""
TEXT = 'Hän sanoi, ettei kissa tule. Miksei?\n\nKirja\u00adkauppa on "auki" \\ \x1b[2J yö\n'


def annotate(folder, files, *flags):
    for name, content in files.items():
        (folder / name).write_text(content)
    inputs, output = [str(folder / name) for name in files], str(folder / "out")
    job = ["annotate", *inputs, "--model=fi", f"--output={output}", "--workers=1"]
    assert main([*job, *flags]) == 0
    return output


@pytest.fixture(scope="module")
def treebank(tmp_path_factory):
    return annotate(tmp_path_factory.mktemp("treebank"), {"a.conllu": TREEBANK})


@pytest.fixture(scope="module")
def prose(tmp_path_factory):
    documents = "".join(json.dumps({"id": f"doc {n}", "text": TEXT}) + "\n" for n in (1, 2))
    files = {"a.txt": unicodedata.normalize("NFD", TEXT), "b.jsonl": documents}
    return annotate(tmp_path_factory.mktemp("prose"), files, "--id-column=id")


@pytest.fixture
def printed(capfdbinary):
    def run(*arguments):
        capfdbinary.readouterr()
        assert main(arguments) == 0
        return capfdbinary.readouterr().out.decode()

    return run


def assert_valid(text, level=2):
    report = io.StringIO()
    validator = Validator(lang="ud", level=level, output=report)
    state = validator.validate_end(validator.validate_file_handle(io.StringIO(text)))
    assert state.passed(), report.getvalue()


def without_our_columns(text):
    rows = [line.split("\t") for line in text.split("\n")]
    return [[*row[:2], row[4], *row[6:]] if row[0].isdigit() else row for row in rows]


def test_a_treebank_comes_back_with_only_our_columns_changed(treebank, printed):
    text = printed("export", treebank)
    assert without_our_columns(text) == without_our_columns(TREEBANK)
    assert "\tkissa\tkissa\tNOUN\tN\tCase=Nom|Number=Sing\t0\t" in text
    assert_valid(text)


def test_xpos_is_ours_when_asked_for(treebank, printed):
    [sentence, _] = conllu.parse(printed("export", treebank, "--xpos"))
    tag = AnnotatedFolder(treebank).read()["analyses"][3][0]["tag"].as_py()
    assert sentence.filter(form="kissa")[0]["xpos"] == tag.replace(" ", "|")


def test_raw_text_becomes_valid_conllu(prose, printed):
    text = printed("export", prose)
    assert_valid(text)
    sentences = conllu.parse(text)
    assert [s.metadata["text"] for s in sentences[:2]] == [
        "Hän sanoi, ettei kissa tule.",
        "Miksei?",
    ]
    assert [word["form"] for word in sentences[0]][3:6] == ["ettei", "että", "ei"]
    documents = [s.metadata["newdoc id"] for s in sentences if "newdoc id" in s.metadata]
    assert documents[1:] == ["doc%201", "doc%202"]


@pytest.mark.parametrize("model", ["fi", "pl"])
def test_dirty_text_becomes_valid_conllu(tmp_path, printed, model):
    words = ["Kissa", "ettei", "Miksei", "chciałbym", "10 000", "EU:n", "m.in.", "a@b.fi", ":-)"]
    odd = '_#="|\\.!-a\t\r\n\x00\x1f\x85\xa0\xad\u0301\u0338\u200b\u200d\u2028\u212b\ufeff😀'
    text = "".join(random.Random(0).choices([*words, *odd, *" " * 12], k=6000))
    folder = annotate(tmp_path, {"a.jsonl": json.dumps({"text": text})}, f"--model={model}")
    assert_valid(printed("export", folder))


def test_the_placeholder_tree_can_be_left_out(prose, printed):
    text = printed("export", prose, "--no-tree")
    assert {word["head"] for sentence in conllu.parse(text) for word in sentence} == {None}
    assert_valid(text, level=1)


@pytest.mark.parametrize("name", ["prose", "treebank"])
def test_json_lines_hold_what_the_parquet_does(request, name, printed):
    folder = request.getfixturevalue(name)
    sentences = map(json.loads, printed("export", folder, "--format=jsonl").splitlines())
    words = [word | sentence for sentence in sentences for word in sentence["words"]]
    table = AnnotatedFolder(folder).read().drop_columns(["lines_before", "lines_after"])
    assert pa.Table.from_pylist(words, table.schema) == table


def test_cg3_has_a_cohort_for_each_word(treebank, printed):
    text = printed("export", treebank, "--format=cg3")
    table = AnnotatedFolder(treebank).read()
    cohorts = [line for line in text.splitlines() if line.startswith('"<')]
    assert cohorts[2:4] == ['"<">"', '"<kissa>"']
    assert (len(cohorts), text.count("\n\n")) == (len(table), 2)
    assert text.count('\n\t"') == sum(map(len, table["analyses"].to_pylist()))
    assert '"<kissa>"\n\t"kissa" NOUN Case=Nom Number=Sing <tag:' in text


def test_neither_layout_nor_cuts_change_the_text(tmp_path, printed, monkeypatch):
    files = {"a.txt": TEXT * 5, "b.conllu": TREEBANK, "c.txt": TEXT}
    whole = annotate(tmp_path, files)
    expected = [printed("export", whole, "--format", name) for name in ("conllu", "cg3", "jsonl")]
    assert_valid(expected[0], level=1)
    cut = annotate(tmp_path, files, "--overwrite", "--layout=compact", "--shard-size=100")
    monkeypatch.setattr(export, "BYTES_AT_ONCE", 3)
    assert [printed("export", cut, "--format", n) for n in ("conllu", "cg3", "jsonl")] == expected


def test_an_empty_corpus_exports_nothing(tmp_path, printed):
    assert printed("export", annotate(tmp_path, {"a.txt": ""})) == ""


def test_the_files_name_chooses_format_and_compression(prose, tmp_path, printed):
    printed("export", prose, "--output", str(tmp_path / "a.JSONL.gz"))
    text = gzip.decompress((tmp_path / "a.JSONL.gz").read_bytes()).decode()
    assert text == printed("export", prose, "--format=jsonl")


def test_an_export_says_that_it_lacks_the_rejects(tmp_path, capsys):
    folder = annotate(tmp_path, {"a.conllu": TREEBANK + "1\tshort\n\n"}, "--max-rejects=1")
    capsys.readouterr()
    assert main(["export", folder, "--output", str(tmp_path / "a.json")]) == 0
    assert "lacks what was rejected (1)" in capsys.readouterr().err
    assert len((tmp_path / "a.json").read_text().splitlines()) == 2


def test_nothing_is_overwritten_unasked(prose, treebank, tmp_path, capsys):
    gold = tmp_path / "gold.conllu"
    gold.write_text("precious")
    assert main(["export", prose, "--output", str(gold)]) == 1
    assert main(["export", prose, "--output", f"{prose}/a.conllu"]) == 1
    assert main(["export", prose, "--output", f"{treebank}/a.conllu"]) == 1
    assert gold.read_text() == "precious"
    assert "--overwrite" in capsys.readouterr().err
    assert main(["export", prose, "--output", str(gold), "--overwrite"]) == 0
    assert gold.read_text().startswith("# newdoc")


def test_show_finds_sentences(prose, printed):
    assert printed("show", prose).count("\n\n") == 3
    heading, *lines = printed("show", prose, "-n1", "--word=Tulla", "--skip=1", "--best").split(
        "\n"
    )
    assert "b.jsonl, doc 1" in heading
    assert lines[5].split()[:4] == ["6", "kissa", "kissa", "NOUN"]
    assert main(["show", prose, "--word=missing"]) == 1


def test_show_sends_no_control_characters_to_the_terminal(tmp_path, printed):
    folder = annotate(tmp_path, {"a.conllu": "1\ta\x1b[2J" + "\t_" * 8 + "\n\n"})
    text = printed("show", folder)
    assert "a\\x1b[2J" in text
    assert "\x1b" not in text


@settings(max_examples=60)
@given(st.lists(st.text(st.sampled_from('a"\\\n\x00\x1f\x85\u2028ä😀u')), min_size=1))
def test_json_escapes_round_trip(strings):
    escaped = escape(pa.array(["skipped\t", *strings])[1:], JsonLines.escapes).to_pylist()
    assert [json.loads(f'"{string}"') for string in escaped] == strings
    assert all(len(f"-{string}-".splitlines()) == 1 for string in escaped)


@settings(max_examples=60)
@given(st.lists(st.integers(1, 9), min_size=1), st.integers(1, 20))
def test_runs_cover_every_word_and_cut_no_sentence(lengths, size):
    ids = [number for length in lengths for number in range(1, length + 1)]
    words = pa.record_batch({"id": ids} | dict.fromkeys(export.SENTENCE_STRINGS, [""] * len(ids)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(export, "BYTES_AT_ONCE", size * export.BYTES_A_WORD)
        runs = [ids[rows] for rows in export._runs(words, pa.array([""]), [0] * len(ids))]
    assert sum(runs, []) == ids
    assert all(run[0] == 1 and len(run) < size + 9 for run in runs)


@pytest.mark.skipif(not shutil.which("vislcg3"), reason="needs the package cg3")
def test_vislcg3_keeps_our_sentences_and_matches_a_quote(tmp_path, printed):
    folder = annotate(tmp_path, {"a.txt": 'Otsikko\n\nKissa sanoi "miau" \\ eilen'})
    rules = """DELIMITERS = "<.>" ; ADD (FIRST) (*) IF (-1 (>>>)) ; ADD (QUOTE) ("<\\">") ;"""
    (tmp_path / "rules.cg3").write_text(rules)
    command = ["vislcg3", "--grammar", tmp_path / "rules.cg3"]
    text = subprocess.check_output(
        command, input=printed("export", folder, "--format=cg3"), text=True
    )
    cohorts = dict(re.findall(r'"<(.*)>"\n((?:\t.*\n)+)', text))
    assert [form for form, lines in cohorts.items() if "FIRST" in lines] == ["Otsikko", "Kissa"]
    assert [form for form, lines in cohorts.items() if "QUOTE" in lines] == ['"']
    assert len(cohorts) == 7


POSTS = [
    {
        "id": "a",
        "text": "Kissa <nukkui> & söi.\n\nSe heräsi.",
        "meta": {"by": 'A "B"'},
        "Vuosi": 2020,
    },
    {"id": "a", "text": "It\x92s ok.", "Vuosi": 2021, "note": "x\n# text = y"},
]


@pytest.fixture(scope="module")
def posts(tmp_path_factory):
    lines = "".join(json.dumps(post) + "\n" for post in POSTS)
    return annotate(tmp_path_factory.mktemp("posts"), {"a.jsonl": lines}, "--id-column=id")


def test_conllu_carries_fields_paragraphs_and_controls(posts, printed):
    assert_valid(text := printed("export", posts))
    first, second, third = (sentence.metadata for sentence in conllu.parse(text))
    assert (first["newdoc id"], first["meta::Vuosi"], first["meta::meta"]) == (
        "a",
        "2020",
        '{"by": "A \\"B\\""}',
    )
    assert "newpar" in second and "newdoc id" not in second
    assert (third["newdoc id"], third["meta::Vuosi"], third["text"]) == ("a", "2021", "It\x92s ok.")


def test_json_lines_carry_fields(posts, printed):
    sentences = map(json.loads, printed("export", posts, "--format=jsonl").splitlines())
    fields = [{name: post[name] for name in post.keys() - {"id", "text"}} for post in POSTS]
    assert [sentence["fields"] for sentence in sentences] == [fields[0], *fields]


def test_vrt_is_well_formed_and_reads_back(posts, printed, tmp_path):
    text = printed("export", posts, "--format=vrt")
    tree = etree.fromstring(f"<corpus>{text}</corpus>")
    assert [(each.get("vuosi"), len(each)) for each in tree.iter("text")] == [
        ("2020", 2),
        ("2021", 1),
    ]
    again = AnnotatedFolder(annotate(tmp_path, {"a.vrt": text}))
    columns = ["document", "id", "form", "lemma", "space_after"]
    assert again.read(columns) == AnnotatedFolder(posts).read(columns)
    assert again.documents()["meta"][0].as_py() == '{"by": "A \\"B\\""}'


def test_a_concordance_has_a_line_for_each_hit(prose, printed):
    lines = printed("show", prose, "--word=tulla", "--concordance").splitlines()
    assert len(lines) == 3 and len({line.index("tule") for line in lines}) == 1
    assert "sanoi, että ei kissa  tule  ." in lines[1] and "b.jsonl, doc 1" in lines[1]


def test_repeated_analyses_and_ids_bound_a_row_group(tmp_path, monkeypatch, printed):
    files = {"a.txt": TEXT, "b.jsonl": json.dumps({"text": TEXT, "n": 1})}
    whole = printed("export", annotate(tmp_path, files), "--format=jsonl")
    monkeypatch.setattr(annotator, "GROUP_SPELLED_BYTES", 1000)
    cut = annotate(tmp_path, files, "--overwrite")
    assert len(list(AnnotatedFolder(cut).tables())) >= 4
    assert printed("export", cut, "--format=jsonl") == whole
