import unicodedata

import pytest

import morph

ENTRIES = """\
# my words
blörppi\tlike keppi
zorkata like pakata VERB
jeppis\tjep\tINTJ
kuusi\tKuusi Oy\tPROPN\tCase=Nom|Number=Sing
#mörkö\t#mörkö\tHASHTAG
likes\tlike\tVERB
"""
WORDS = ["blörpeissäkin", "Zorkkasimme", "jeppis", "kuusi", "#mörkö", "likes"]


def load(tmp_path, content):
    (tmp_path / "mine.tsv").write_bytes(content)
    return morph.load("fi", lexicon=tmp_path / "mine.tsv")


@pytest.mark.parametrize(
    "content",
    [
        ENTRIES.encode(),
        ENTRIES.replace("\n", "\r\n").encode("utf-8-sig"),
        unicodedata.normalize("NFD", ENTRIES).encode(),
        ("Form\tLemma\tUPOS\tFeats\n" + ENTRIES.replace("\n", " \t\n\n")).encode(),
    ],
    ids=["clean", "windows", "decomposed", "spreadsheet"],
)
def test_entries_come_first(tmp_path, content):
    found = load(tmp_path, content).analyze(WORDS)
    assert [(each[0].lemma, each[0].upos, each[0].origin) for each in found] == [
        ("blörppi", "NOUN", "user"),
        ("zorkata", "VERB", "user"),
        ("jep", "INTJ", "user"),
        ("Kuusi Oy", "PROPN", "user"),
        ("#mörkö", "X", "user"),
        ("like", "VERB", "user"),
    ]
    assert found[0][0].feats == "Case=Ine|Clitic=Kin|Number=Plur"
    assert "NUM" in {each.upos for each in found[3]}


def test_entries_are_generated_and_chosen_in_context(tmp_path):
    analyzer = load(tmp_path, ENTRIES.encode())
    first = analyzer.generate("blörppi", feats="Case=Gen|Number=Sing")[0]
    assert (first.form, first.origin) == ("blörpin", "user")
    assert [each.lemma for each in analyzer.tag([["jeppis", "#mörkö"]])[0]] == ["jep", "#mörkö"]


def test_a_header_names_the_columns(tmp_path):
    content = b'"lemma"\t"note"\t"tag"\t"form"\n"jep"\t""\t"INTJ"\t"jeppis"\n'
    first = load(tmp_path, content).analyze(["jeppis"])[0][0]
    assert (first.lemma, first.tag, first.origin) == ("jep", "INTJ", "user")


def test_an_empty_lexicon_changes_nothing(tmp_path):
    assert load(tmp_path, b"\n").analyze(WORDS) == morph.load("fi").analyze(WORDS)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\nblorp\n", "line 2: write FORM, LEMMA and TAG"),
        (b"a\t\tNOUN\n", "line 1: write FORM, LEMMA and TAG"),
        (b"blorp like xyzzyx\n", "line 1: the model has no lemma 'xyzzyx'"),
        (b"blorp like keppi\n", "line 1: 'blorp' lacks the ending"),
        ("öllö like pallo".encode(), "line 1: .* in harmony"),
        (b"a" * 101 + b"\ta\tX\n", "at most 100"),
        (ENTRIES.encode("utf-16"), "must be saved as UTF-8"),
        (ENTRIES.encode("latin-1"), "must be saved as UTF-8"),
    ],
)
def test_a_bad_entry_is_named(tmp_path, content, message):
    with pytest.raises(morph.MorphError, match=f"mine.tsv.*{message}"):
        load(tmp_path, content)


@pytest.mark.parametrize(
    ("header", "row", "expected"),
    [
        ("lemma word tag", "jep jeppis INTJ", ("INTJ", "_", "INTJ")),
        ("Word_Form Base POS", "jeppis jep INTJ", ("INTJ", "_", "INTJ")),
        ("form lemma upos tag", "jeppis jep NOUN N1", ("NOUN", "_", "NOUN|_ N1")),
        (
            "form lemma tag feats upos",
            "jeppis jep N1 Case=Gen ADJ",
            ("ADJ", "Case=Gen", "ADJ|Case=Gen N1"),
        ),
        ("form lemma upos xpos", "jeppis jep NOUN N+Gen", ("NOUN", "Case=Gen", "N+Gen")),
    ],
)
def test_every_column_of_a_header_counts(tmp_path, header, row, expected):
    first = load(tmp_path, f"{header}\n{row}\n".replace(" ", "\t").encode()).analyze(["jeppis"])[0][
        0
    ]
    assert (first.lemma, first.upos, first.feats, first.tag) == ("jep", *expected)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"lemma\tspelling\ttag\n", "line 1: a header must name form"),
        (b"form\tword\tlemma\ttag\n", "two columns for the form: form and word"),
        (b"form\tlemma\ttag\na\tb\tc\tX\n", "line 2: more columns"),
    ],
)
def test_a_header_that_is_half_understood_is_refused(tmp_path, content, message):
    with pytest.raises(morph.MorphError, match=message):
        load(tmp_path, content)
