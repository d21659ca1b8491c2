import gzip
import json
import tarfile
import textwrap
import tracemalloc

import conllu
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import morph
from morph.errors import MorphError
from morph.pipelines.readers import InputOptions, Span, jsonl, opened, read, source
from morph.text.batch import Reject
from morph.training.treebank import gold_word, read_treebank
from tests.pipelines.readers.reading import TOKENIZER, column

GOLD = ("lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")
PROPERTY = settings(max_examples=60)


def line(id, form, misc="_"):
    return f"{id}\t{form}\t{form.lower()}\tX\tx\tCase=Nom\t0\tdep\t_\t{misc}\n"


FIRST = (
    "# newdoc\n# sent_id = a-1\n# text = Ettei\u2028hän\n1-2\tEttei\t_\t_\t_\t_\t_\t_\t_\t_\n"
    + line(1, "Että")
    + line(2, "ei")
    + line("2.1", "ole")
    + line(3, "10 000", "SpaceAfter=No")
    + line("3.1", "ole")
    + "\n"
)
SECOND = (
    line("0.1", "on") + "".join(map(line, range(1, 5), ["_", "#", '"', "NA"], strict=False)) + "\n"
)
THIRD = "# sent_id = a-3\n" + line(1, "Hän") + "\n"
TREEBANK = FIRST + SECOND + THIRD
PROSE = "Hän sanoi, ettei tule.\nSelvä."


def written(words):
    """The CoNLL-U that these rows stand for."""
    text = ""
    for word in words:
        cells = [str(word["id"]), word["form"], *(word[f"gold_{name}"] for name in GOLD)]
        text += "\n" if word["id"] == 1 and text else ""
        text += (word["lines_before"] or "") + "\t".join(cells) + "\n" + (word["lines_after"] or "")
    return text + "\n" if text else ""


FORMS = st.sampled_from(["_", "#", '"', "NA", "1", "a b", "żółć", "x" * 30, "# sent_id = 1"])


@st.composite
def sentences(draw):
    text = draw(st.sampled_from(["", "# sent_id = s 1\n", "#x\n# sent_id=ä\n# text = a\n"]))
    forms = draw(st.lists(FORMS, min_size=1, max_size=12))
    for id, form in enumerate(forms, 1):
        if id % 2 and id < len(forms) and draw(st.booleans()):
            text += f"{id}-{id + 1}\tab" + "\t_" * 8 + "\n"
        text += line(id, form) + (line(f"{id}.1", "e") if draw(st.integers(0, 5)) == 0 else "")
    return text + "\n"


@PROPERTY
@given(st.lists(sentences(), max_size=6).map("".join))
def test_conllu_agrees_with_the_reference_and_loses_nothing(load, text):
    words, rejects = load("a.conllu", text)
    assert [(w["sent_id"], w["id"], w["form"], w["gold_lemma"]) for w in words] == [
        (sentence.metadata.get("sent_id"), token["id"], token["form"], token["lemma"])
        for sentence in conllu.parse(text)
        for token in sentence
        if isinstance(token["id"], int)
    ]
    assert (written(words), rejects) == (text, [])


@PROPERTY
@given(st.lists(sentences(), min_size=1, max_size=6).map("".join))
def test_both_readers_of_conllu_agree(load, tmp_path_factory, text):
    words, _ = load("a.conllu", text)
    (path := tmp_path_factory.getbasetemp() / "both.conllu").write_text(text)
    labels = ("form", "gold_lemma", "gold_upos", "gold_xpos", "gold_feats")
    assert [(word["id"], gold_word(*map(word.get, labels))) for word in words] == [
        pair for sentence in read_treebank(path) for pair in enumerate(sentence, 1)
    ]


SAVED = {
    "clean": lambda text: text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "crcrlf": lambda text: text.replace("\n", "\r\r\n"),
    "bom": lambda text: "\ufeff" + text.replace("\n\n", "\n\n\ufeff"),
    "no blank lines": lambda text: text.replace("\n\n", "\n"),
    "extra blank lines": lambda text: "\n\n" + text.replace("\n\n", "\n \n\t\n\n"),
    "double spaced": lambda text: text.replace("\n", "\n\n"),
    "no final newline": lambda text: text.rstrip(),
    "trailing tabs": lambda text: text.replace("_\n", "_\t \n"),
    "control-z": lambda text: text + "\x1a",
}


@pytest.mark.parametrize("name", ["a.conllu", "A.CONLLU", "a.txt", "a"])
@pytest.mark.parametrize("variant", SAVED)
def test_conllu_as_people_save_it(load, name, variant):
    words, rejects = load(name, SAVED[variant](TREEBANK), cuts=[0.3, 0.6, 0.9])
    assert (written(words), rejects) == (TREEBANK, [])
    assert column(words, "sent_id") == ["a-1"] * 3 + [None] * 4 + ["a-3"]


MALFORMED = [
    (line(1, "a") + line("2-2", "b") + line(2, "b"), 2, "the range 2-2"),
    (line("1-3", "a") + line(1, "a") + line(2, "b"), 2, "the range 1-3"),
    (line("1-2", "a") + line(1, "a") + line("2-3", "a") + line(2, "b") + line(3, "b"), 3, "2-3"),
    (line(1, "a") + line(3, "b"), 2, "the word 3 is out of order"),
    (line(1, "a") + line("x", "b"), 2, "'x' is not"),
    (line(1, "a") + line("9" * 30, "b"), 2, "is not a word's ID"),
    (line(1, ""), 1, "empty form"),
    (line(1, "a").replace("\t", " "), 1, "1 tab-separated columns, not 10"),
    (line(1, "a\tb\tc"), 1, "14 tab-separated columns"),
    (line(1, "a" * 5000), 1, "over 4096 bytes"),
    (line("0.1", "a"), 0, "no words"),
]


@pytest.mark.parametrize(("lines", "count", "cause"), MALFORMED)
def test_a_malformed_sentence_is_rejected_alone(load, lines, count, cause):
    bad = "# sent_id = bad\n" + lines
    words, (reject,) = load("a.conllu", FIRST + bad + "\n" + THIRD)
    assert written(words) == FIRST + THIRD
    assert (reject.offset, reject.text, reject.words) == (len(FIRST.encode()), bad[:-1], count)
    assert cause in reject.cause
    assert reject.place.startswith("byte ") and reject.place.endswith("sent_id bad")


def test_conllu_limits(load):
    words, (reject,) = load("a.conllu", "".join(line(n, "a") for n in range(1, 10_002)) + THIRD)
    assert (column(words), reject.words) == (["Hän"], 10_001)
    with pytest.raises(MorphError, match="a.conllu: byte .*over 16 MB"):
        load("a.conllu", THIRD + line(1, "a" * 10_000_000))


def test_conllu_plus_is_read_by_its_columns(load):
    header = "# global.columns = ID UPOS FORM NE MWE\n"
    body = "# sent_id = 1\n1-2\t_\tab\t_\t_\n1\tX\ta\tPER\t*\n2\tY\tb\tO\t1\n\n"
    words, _ = load("a.txt", header + body + header + body, cuts=[0.3])
    assert written(words) == 2 * (
        "# sent_id = 1\n1-2\tab\t_\t_\t_\t_\t_\t_\t_\t_\n"
        "1\ta\t_\tX\t_\t_\t_\t_\t_\t_\n2\tb\t_\tY\t_\t_\t_\t_\t_\t_\n\n"
    )
    assert column(words, "gold_other") == ["NE=PER\tMWE=*", "NE=O\tMWE=1"] * 2


def test_conllu_plus_without_ids(load):
    words, _ = load("a.conllup", "# global.columns = FORM UPOS\n1\tNUM\n#\tSYM\n\n1\tNUM\n", [0.5])
    assert [(word["id"], word["form"]) for word in words] == [(1, "1"), (2, "#"), (1, "1")]


def test_text_has_byte_offsets_and_tokens(load):
    words, _ = load("a.txt", "\ufeff" + PROSE)
    assert column(words) == ["Hän", "sanoi", ",", "että", "ei", "tule", ".", "Selvä", "."]
    data = ("\ufeff" + PROSE).encode()
    assert all(
        data[w["start_byte"] : w["end_byte"]].decode() == (w["token"] or w["form"]) for w in words
    )
    assert column(words, "key") == [3] * 7 + [27] * 2


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-32", "UTF8"])
@pytest.mark.parametrize("text", [PROSE * 4000, TREEBANK], ids=["prose", "treebank"])
def test_other_encodings(load, encoding, text):
    text = text.replace("\u2028", " ")
    assert load("a.txt", text.encode(encoding), encoding=encoding) == load("a.txt", text)


def test_compressed_input_equals_plain(load):
    assert load("A.CONLLU.GZ", gzip.compress(TREEBANK.encode())) == load("a.conllu", TREEBANK)


@pytest.mark.parametrize("name", ["a.txt", "a.conllu", "a.jsonl"])
@pytest.mark.parametrize("content", ["", "\ufeff\n\n"])
def test_empty_files(load, name, content):
    assert load(name, content) == ([], [])


def records(*items):
    return "".join(json.dumps(item) + "\n" for item in items)


BAD_FILES = [
    ("a.txt", b"abc \xe4x", {}, "byte 4: not utf-8.*--encoding"),
    ("a.txt", b"abc \xc3", {}, "byte 4: not utf-8"),
    ("a.txt", b"a b\n" * 600_000 + b"y\xf6t\n" * 9, {}, "byte 2400001: not utf-8"),
    ("a.conllu", THIRD.encode("cp1252"), {}, "byte 19: .*--encoding"),
    ("a.txt", PROSE.encode("utf-16"), {}, "--encoding utf-16"),
    ("a.txt", "abc".encode("utf-16-le"), {}, "--encoding utf-16"),
    ("a.txt", b"ab\x81", {"encoding": "cp1252"}, "byte 2: not cp1252"),
    ("a.txt", b"%PDF-1.7", {}, "a PDF file"),
    ("a.txt.gz", gzip.compress(PROSE.encode())[:-9], {}, "truncated"),
    ("a.txt", "Proosaa.\n" * 10_000 + TREEBANK, {}, "byte 900.*CoNLL-U"),
    ("a.conllu", THIRD + "# global.columns = ID FORM\n1\ta\n", {}, "changes in mid-file"),
    ("a.conllu", "# global.columns = ID UPOS\n1\tX\n", {}, "must name FORM"),
    ("a.json", '[{"text": "a"}]', {}, "not JSON Lines"),
    ("a.json", '{\r\n "text": "a"\r\n}', {}, "not JSON Lines"),
    ("a.jsonl", records({"body": "a"}), {}, "'body'.*--text-column"),
    ("a.jsonl", records({"text": "a"}), {"id_column": "url"}, "--id-column"),
    ("a.parquet", pa.table({"body": ["a"]}), {}, "'body'.*--text-column"),
    ("a.parquet", pa.table({"text": [1]}), {}, "holds int64"),
    ("a.parquet", b"PAR1\0 cut short", {}, "cannot be read as Parquet"),
]


@pytest.mark.parametrize(
    ("name", "content", "options", "cause"), BAD_FILES, ids=range(len(BAD_FILES))
)
def test_bad_files_are_explained(load, name, content, options, cause):
    with pytest.raises(MorphError, match=f"{name}: .*{cause}"):
        load(name, content, **options)


def test_an_unknown_encoding_is_explained():
    with pytest.raises(MorphError, match="--encoding rot13"):
        InputOptions(encoding="rot13")


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (SECOND, "conllu"),
        (SECOND.replace("\t", "    "), "conllu"),
        ("# Otsikko\n1 kg jauhoja ja noin 2 dl vettä tai maitoa\n", "text"),
        ('\ufeff{"text": "a"}', "jsonl"),
        ("{sulkeissa} PAR1", "text"),
    ],
)
def test_formats_are_told_by_content(tmp_path, content, expected):
    (tmp_path / "a.txt").write_text(content, "utf-8")
    for named in (None, "text"):
        with opened(Span(str(tmp_path / "a.txt"), "a.txt"), InputOptions(named)) as (format, _):
            assert format.name == (named or expected)


TEXTS = ["Hän tuli", None, "", "ja ettei. Äh", "loppu"]


@pytest.mark.parametrize("name", ["a.jsonl", "a.parquet", "a.bin"])
def test_documents(load, name):
    table = pa.table({"n": [7, 8, 9, 10, None], "body": pa.array(TEXTS).dictionary_encode()})
    content = records(*table.to_pylist()) if name == "a.jsonl" else table
    words, rejects = load(name, content, text_column="body", id_column="n")
    assert [(w["document"], w["id"], w["form"], w["start_byte"], w["end_byte"]) for w in words] == [
        ("7", 1, "Hän", 0, 4),
        ("7", 2, "tuli", 5, 9),
        ("10", 1, "ja", 0, 2),
        ("10", 2, "että", 3, 8),
        ("10", 3, "ei", 3, 8),
        ("10", 4, ".", 8, 9),
        ("10", 1, "Äh", 10, 13),
        (None, 1, "loppu", 0, 5),
    ]
    keys = column(words, "key")
    assert (keys, len(set(keys)), rejects) == (sorted(keys), 4, [])


def test_texts_in_memory_read_as_parquet_does(load):
    in_memory = morph.load("fi").annotate_texts(TEXTS).to_pylist()
    stored, _ = load("a.parquet", pa.table({"text": TEXTS}))
    for name in stored[0]:
        assert column(in_memory, "sentence" if name == "key" else name) == column(stored, name)
    assert column(in_memory, "document")[-1] == "4"


def test_bad_json_lines_are_rejected_alone(load, monkeypatch):
    monkeypatch.setattr(jsonl, "MAX_LINE_BYTES", 200_000)
    bad = ['{"text": "a b', "[1]", '{"x": 1}', '{"text": 5}', "[" * 100_000, "ab " * 2_000_000]
    lines = ['{"text": "yksi \\ud83d"}', *bad, "", '\ufeff{"text": "kaksi"}']
    words, rejects = load("a.jsonl", "\r\n".join(lines))
    assert column(words) == ["yksi", "\ufffd", "kaksi"]
    assert [reject.words for reject in rejects] == [3, 1, 2, 2, 1, 2_000_000]
    assert [reject.text.strip() for reject in rejects[:4]] == bad[:4]
    assert rejects[0].place == "byte 25" and "not JSON" in rejects[0].cause


CUTS = st.lists(st.floats(0, 1), max_size=6)
PART_SIZES = st.sampled_from([50, 700, 1 << 21])
WRAPPED = textwrap.fill("Tämä pitkä virke jatkuu Oulussa rivistä toiseen, " * 6 + "loppuun.", 50)
PASSAGES = [(WRAPPED, 50), ("Otsikko", 1), ("Hän sanoi, ettei tule.", 7), ("ö" * 3000, 1), ("", 0)]


def check_cuts(load, name, content, count, cuts, part_bytes, **options):
    whole = load(name, content, **options)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(source, "PART_BYTES", part_bytes)
        patch.setattr(source, "SEARCH_BYTES", part_bytes // 2)
        patch.setattr(source, "HEAD_BYTES", 100)
        words, rejects = load(name, content, cuts, **options)
    assert (words, rejects) == whole
    assert len(words) + sum(reject.words for reject in rejects) == count
    assert column(words, "key") == sorted(column(words, "key"))


@PROPERTY
@given(
    st.lists(st.sampled_from(PASSAGES), max_size=25),
    st.sampled_from(["\n", "\r\n", "\u2028"]),
    st.sampled_from(["auto", "end", "space"]),
    CUTS,
    PART_SIZES,
)
def test_text_words_in_are_words_out_or_rejected(load, parts, newline, mode, cuts, part_bytes):
    text = "\n".join(text for text, _ in parts).replace("\n", newline)
    count = sum(count for _, count in parts)
    check_cuts(load, "a.txt", text, count, cuts, part_bytes, line_breaks=mode)


@PROPERTY
@given(
    st.lists(
        st.sampled_from([(FIRST, 3), (SECOND, 4), (THIRD, 1)] * 3)
        | st.sampled_from([(f"#\n{lines}\n", count) for lines, count, _ in MALFORMED]),
        max_size=40,
    ),
    st.sampled_from(list(SAVED.values())),
    CUTS,
    PART_SIZES,
)
def test_conllu_words_in_are_words_out_or_rejected(load, parts, save, cuts, part_bytes):
    text = save("".join(text for text, _ in parts))
    check_cuts(load, "a.conllu", text, sum(count for _, count in parts), cuts, part_bytes)


@PROPERTY
@given(st.lists(st.sampled_from(PASSAGES), max_size=12), st.booleans(), CUTS, PART_SIZES)
def test_document_words_in_are_words_out_or_rejected(load, parts, as_json, cuts, part_bytes):
    table = pa.table({"text": pa.array([text for text, _ in parts], pa.string())})
    name, content = ("a.jsonl", records(*table.to_pylist())) if as_json else ("a.parquet", table)
    check_cuts(load, name, content, sum(count for _, count in parts), cuts, part_bytes)


@pytest.mark.parametrize(
    ("unit", "words", "rejects"),
    [(b"pitkasanainen ja", 6_250_001, 0), (b"x" * 16, 0, 1), (b" " * 16, 0, 0)],
)
def test_a_line_of_100_mb_is_read_in_bounded_memory(tmp_path, unit, words, rejects):
    with gzip.open(tmp_path / "a.gz", "wb", compresslevel=1) as file:
        for _ in range(100):
            file.write(unit * 62_500)
    tracemalloc.start()
    items = read([Span(str(tmp_path / "a.gz"), "a.gz")], InputOptions(), TOKENIZER)
    counts = [(0, 1) if isinstance(each, Reject) else (len(each.word_ids), 0) for each in items]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert tuple(map(sum, zip(*counts, strict=True))) == (words, rejects)
    assert peak < 80_000_000


@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_json_lines_may_end_in_any_way(load, end):
    words, rejects = load("a.jsonl", f'{{"text": "yksi"}}{end}{{"text": "kaksi"}}{end}', cuts=[0.3])
    assert (column(words, "form"), rejects) == (["yksi", "kaksi"], [])


@pytest.mark.parametrize("kind", [tarfile.PAX_FORMAT, tarfile.GNU_FORMAT])
def test_a_tar_archive_is_named_as_one(load, kind):
    with pytest.raises(MorphError, match="a tar archive; unpack it"):
        load("a.tar", tarfile.TarInfo("a.txt").tobuf(kind))
