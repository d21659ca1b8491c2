"""Tables, markup, subtitles and vertical files, as their owners have them."""

import csv
import io
import json
import uuid
from datetime import date
from itertools import groupby
from xml.sax.saxutils import escape

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from morph import MorphError
from morph.pipelines.readers import markup, source
from morph.text import fields
from tests.pipelines.readers.reading import column, items_of

PROPERTY = settings(max_examples=50)


def paragraphs(words):
    return [" ".join(column(run)) for _, run in groupby(words, lambda word: word["paragraph"])]


@pytest.fixture
def documents(tmp_path):
    def read(name, content, **options):
        items = items_of(tmp_path / name, content, **options)
        table = fields.joined([item for item in items if isinstance(item, pa.Table)])
        return (
            fields.conformed(table, fields.own_schema(table))
            .drop_columns(["source", "_start"])
            .to_pylist()
        )

    return read


CELLS = st.lists(
    st.sampled_from(["yö", "a,b", ";", '"', "\n", "\t", " ", "kissa", "😀"]), max_size=6
).map("".join)


@PROPERTY
@given(
    st.lists(CELLS, min_size=1, max_size=6),
    st.sampled_from(",;\t"),
    st.sampled_from(["", "\ufeff", "Posts, 2020\r\n\r\n", "sep=;\n"]),
)
def test_a_spreadsheet_gives_what_json_lines_do(load, texts, delimiter, title):
    saved = io.StringIO()
    csv.writer(saved, delimiter=delimiter).writerows([("id", " Text"), *enumerate(texts)])
    lines = "".join(json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(texts))
    (table, rejects), (expected, _) = (
        load("a.csv", title + saved.getvalue(), id_column="id"),
        load("a.jsonl", lines, id_column="id"),
    )
    for name in ("document", "id", "form", "start_char", "end_char", "space_after"):
        assert column(table, name) == column(expected, name)
    for word in table:
        text, end = texts[int(word["document"])], word["end_char"]
        assert (text[word["start_char"] : end], text[end : end + 1].isspace()) == (
            word["form"],
            word["space_after"],
        )
    assert not rejects


def test_a_stray_quote_swallows_no_row(load):
    words, [reject] = load("a.csv", 'id,text\n1,"Yksi\n2,Kaksi\n3,"Kolme"\n')
    assert (column(words), reject.place) == (["Kaksi", "Kolme"], "line 2")
    words, rejects = load("a.tsv", 'id\ttext\n1\t"Yksi" sanoi\n2\t"Kaksi\n3\tKolme\n')
    assert ("".join(column(words)), rejects) == ('"Yksi"sanoi"KaksiKolme', [])


def test_a_row_of_another_width_is_rejected(load):
    words, rejects = load("a.csv", "id,text,\n1,Yksi\n2,Kaksi, kolme, neljä\n3\n,,\nid,text,\n")
    assert (column(words), [reject.place for reject in rejects]) == (["Yksi"], ["line 3", "line 4"])


def test_cells_get_the_types_that_lose_nothing(documents):
    content = "text;n;zip;price;day;ok;source;\nA;1;007;1.50;2020-02-29;TRUE;web;\nB;;10;2;2021-01-01;false;;\n"
    assert documents("a.csv", content) == [
        {
            "document": "0",
            "n": 1,
            "zip": "007",
            "price": 1.5,
            "day": date(2020, 2, 29),
            "ok": True,
            "source_field": "web",
        },
        {
            "document": "1",
            "n": None,
            "zip": "10",
            "price": 2.0,
            "day": date(2021, 1, 1),
            "ok": False,
            "source_field": None,
        },
    ]


def test_nested_fields_are_kept_and_may_be_the_id(documents):
    records = [
        {"text": "A", "meta": {"url": "u", "n": 1}},
        {"text": None, "meta": {"url": 7, "tags": ["x"]}},
    ]
    assert documents("a.jsonl", "\n".join(map(json.dumps, records)), id_column="meta.url") == [
        {"document": "u", "meta": {"url": "u", "n": 1, "tags": None}},
        {"document": "7", "meta": {"url": "7", "n": None, "tags": ["x"]}},
    ]
    key = uuid.UUID(int=5)
    table = pa.table(
        {"text": ["A"], "meta": [{"url": "u"}], "id": pa.array([key.bytes], pa.uuid())}
    )
    assert documents("a.parquet", table, id_column="meta.url")[0]["document"] == "u"
    assert documents("a.parquet", table, id_column="id") == [
        {"document": str(key), "meta": {"url": "u"}}
    ]


TEI = """<?xml version="1.0"?><!DOCTYPE teiCorpus [<!ENTITY o "ö">]>
<teiCorpus xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><fileDesc><titleStmt><title>Kaikki</title></titleStmt></fileDesc></teiHeader>
<TEI xml:id="a"><teiHeader><fileDesc><titleStmt><title>Y&o;</title>
<author><forename>Aino</forename><surname>Aho</surname></author></titleStmt>
<publicationStmt><date>2020</date></publicationStmt><sourceDesc><date when="1890">silloin</date></sourceDesc></fileDesc></teiHeader>
<text><body><head>Alku</head><p><hi>K</hi>is<x>s</x>a<note>Huom <hi>tämä</hi></note> nuk-
<lb break="no"/>kui <choice><sic>tiolla</sic><corr>tuolla</corr></choice><lb/>y&o;n</p>
<lg><l>Yksi</l><l>kaksi</l></lg><p><s><w>Se</w> <w>on</w></s><s><w>loppu</w></s></p></body></text></TEI>
<TEI><text><p>Toinen</p></text></TEI></teiCorpus>"""


def test_tei(load, documents):
    words, _ = load("a.xml", TEI)
    assert paragraphs(words) == [
        "Alku",
        "Kissa nukkui tuolla yön",
        "Huom tämä",
        "Yksi",
        "kaksi",
        "Se on loppu",
        "Toinen",
    ]
    assert documents("a", TEI) == [
        {"document": "a", "title": "Yö", "author": "Aino Aho", "date": "1890"},
        {"document": "1", "title": None, "author": None, "date": None},
    ]


def test_plain_xml(load, documents):
    content = '<all n="1"><doc id="d" year="1"><title>Otsikko</title><x><y>Ki</y>ssa <b>on</b></x><x>Koira</x></doc><doc>Yö</doc></all>'
    assert paragraphs(load("a.xml", content)[0]) == ["Otsikko", "Kissa on", "Koira", "Yö"]
    assert documents("a.xml", content) == [
        {"document": "d", "year": "1"},
        {"document": "1", "year": None},
    ]


@pytest.mark.parametrize("doctype", ['[<!ENTITY x SYSTEM "file://{}">]', 'SYSTEM "{}"'])
def test_no_external_entity_is_read(load, tmp_path, doctype):
    (tmp_path / "secret").write_text('<!ENTITY x "secret">' if doctype[0] == "S" else "secret")
    with pytest.raises(MorphError, match="a.xml: .*'x'"):
        load("a.xml", f"<!DOCTYPE a {doctype.format(tmp_path / 'secret')}><a>Yö &x;</a>")


PAGE = """<!DOCTYPE html><html><head><meta charset="{}"><title>Sivu</title><style>p {{ }}</style></head>
<body><script>if (a < b) "<p>ei"</script><h1>Yö&nbsp;tuli</h1><p>Kis<b>sa</b>
&auml;ksyili<!-- ei --><p>Yksi<br>kaksi<table><td>a<td>b</table>"""


@pytest.mark.parametrize(
    ("declared", "encoding"),
    [("utf-8", "utf-8"), ("ISO-8859-1", "latin-1"), ("ISO-8859-1", "utf-8")],
)
def test_html(load, documents, declared, encoding):
    content = PAGE.format(declared).encode(encoding)
    assert paragraphs(load("a.html", content)[0]) == [
        "Yö tuli",
        "Kissa äksyili",
        "Yksi",
        "kaksi",
        "a",
        "b",
    ]
    assert documents("page", content) == [{"document": "0", "title": "Sivu"}]


def subtitles(texts):
    return "".join(
        f"{n + 1}\r\n00:00:0{n},000 --> 00:00:0{n},900\r\n{text}\r\n\r\n"
        for n, text in enumerate(texts)
    )


def test_subtitles(load):
    content = subtitles(["{\\an8}<i>Kissa</i> täytti\r\n12", "vuotta.", "Onnea & iloa!"])
    assert paragraphs(load("film", content)[0]) == ["Kissa täytti 12 vuotta .", "Onnea & iloa !"]


WRITERS = {
    "a.xml": lambda texts: "<a>\n" + "".join(f"<p>{escape(text)}</p>\n" for text in texts) + "</a>",
    "a.html": lambda texts: "".join(f"<p>{escape(text)}\n" for text in texts),
    "a.srt": subtitles,
}


@PROPERTY
@given(
    st.lists(
        st.sampled_from(["Yö & päivä.", "Se on 12!", "Kissa nukkui nyt."]), min_size=1, max_size=9
    ),
    st.sampled_from(list(WRITERS)),
)
def test_markup_gives_the_text_s_words_in_parts_of_any_size(load, texts, name):
    whole, _ = load(name, WRITERS[name](texts))
    assert paragraphs(whole) == paragraphs(load("a.txt", "\n\n".join(texts))[0])
    with pytest.MonkeyPatch.context() as patch:
        for module, size in (
            (markup, "PART_BYTES"),
            (source, "PART_BYTES"),
            (source, "SEARCH_BYTES"),
            (source, "MARGIN"),
        ):
            patch.setattr(module, size, 30)
        assert load(name, WRITERS[name](texts), [0.5])[0] == whole


VRT = """<!-- #vrt positional-attributes: ref word spaces -->
<text id="t&amp;1" date='2020'>
<paragraph>
<sentence id="s1">
1\tEttei\t_
<ne type="x">
2\t&lt;3\tSpaceAfter=No
</ne>
3\t10 000\t_
</sentence>
<sentence>
1\työ
<g/>
2\t.
</sentence>
</paragraph>
<paragraph><!-- -->
<sentence>
1\tb
</sentence>
</paragraph>
</text>
"""


def test_vrt(load, documents):
    words, _ = load("a", VRT)
    assert [(w["sent_id"], w["id"], w["form"], w["space_after"]) for w in words] == [
        ("s1", 1, "Ettei", True), ("s1", 2, "<3", False), ("s1", 3, "10 000", True),
        (None, 1, "yö", False), (None, 2, ".", True), (None, 1, "b", True),
    ]  # fmt: skip
    assert paragraphs(words) == ["Ettei <3 10 000 yö .", "b"]
    assert documents("a.vrt", VRT) == [{"document": "t&1", "date": "2020"}]


@PROPERTY
@given(
    st.integers(1, 6),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.lists(st.floats(0, 1), max_size=4),
    st.booleans(),
)
def test_vertical_files_may_be_cut_anywhere(load, copies, end, cuts, has_tags):
    content, count = (VRT, 6) if has_tags else ("<s>\nEttei\tX\n\n&amp;\n\n", 3)
    content, format = (content * copies).replace("\n", end), "vrt" if has_tags else "tokens"
    whole = load("a.txt", content, format=format)
    assert len(whole[0]) == count * copies
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(source, "PART_BYTES", 40)
        patch.setattr(source, "SEARCH_BYTES", 20)
        assert load("a.txt", content, cuts, format=format) == whole


def test_conllu_tells_spacing_and_paragraphs(load):
    def line(id, form, misc="_"):
        return f"{id}\t{form}" + "\t_" * 7 + f"\t{misc}\n"

    glued = line("1-2", "ab", "SpaceAfter=No") + line(1, "a") + line(2, "b") + line(3, "c") + "\n"
    words, [reject] = load(
        "a.conllu", (f"# newpar\n{glued}#\n{glued}") * 2 + "# the end\n", [0.2, 0.4, 0.7]
    )
    assert paragraphs(words) == ["a b c a b c"] * 2
    assert (column(words, "space_after")[:3], reject.text) == ([False, False, True], "# the end")


SPOILT = {
    "a.txt": lambda texts: b"\n".join(texts),
    "a.jsonl": lambda texts: b"".join(b'{"text": "%b"}\n' % text for text in texts),
    "a.csv": lambda texts: b"\n".join([b"text", *texts]),
    "a.parquet": lambda texts: pa.table({"text": texts}),
    "a.conllu": lambda texts: b"".join(b"1\t%b%b\n\n" % (text, b"\t_" * 8) for text in texts),
    "a.xml": lambda texts: b"<a><p>%b</p></a>" % b"</p>\n<p>".join(texts),
    "a.html": lambda texts: b"\n<p>".join(texts),
    "a.vrt": lambda texts: b"\n".join(texts),
}


@pytest.mark.parametrize("name", SPOILT)
@pytest.mark.parametrize("good", ["yö", "yo"])
def test_one_bad_byte_costs_one_line(load, name, good):
    texts = [good.encode()] * 5
    words, [reject] = load(name, SPOILT[name]([*texts, b"ki\xffssa", *texts]))
    assert column(words) == [good] * 10 and "ki\ufffdssa" in reject.text and "byte" in reject.cause


def test_in_a_very_long_line_it_costs_one_word(load):
    words, [reject] = load("a.txt", "yö ".encode() * 30_000 + b"a\xffb " + "yö ".encode() * 30_000)
    assert (len(words), reject.text) == (60_000, "a\ufffdb")


def test_a_byte_order_mark_beats_the_encoding(load):
    assert column(load("a.txt", "\ufeffżółw", encoding="cp1250")[0]) == ["żółw"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "Title\nid;body\n1;Yö\n", "'text' among 'id', 'body'.*--text-column"),
        ("a.csv", "text,text\na,b\n", "no single column"),
        ("a.csv", b"PK\x03\x04\0", "xlsx"),
        ("a.html", b"%PDF-1.7", "a PDF file"),
        ("a.xml", "<a><p>Yö</a>", "not well-formed XML.*line 1"),
        ("a.srt", "Pelkkää proosaa.", "no subtitle's times"),
    ],
)
def test_what_cannot_be_read_is_explained(load, name, content, cause):
    with pytest.raises(MorphError, match=f"{name}: .*{cause}"):
        load(name, content)
