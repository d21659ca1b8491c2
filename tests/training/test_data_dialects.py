"""Training files as other tools really write them."""

import pytest

from morph.errors import MorphError
from morph.lexicon.universal import universal
from morph.training import lines
from morph.training.data import read_data

SGJP = "żab\tżaba\tsubst:pl:gen:f\tnazwa_pospolita\t\n" * 5
MORFOLOGIK = "żab\tżaba\tsubst:pl:gen:f\n" * 5
UNIMORPH = "käsi\tkäden\tN;GEN;SG\n" * 5


def read(tmp_path, text):
    (tmp_path / "data").write_text(text)
    return [tuple(each)[:3] for each in read_data([tmp_path / "data"]).readings()]


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("form lemma upos feats\nöin yö NOUN Case=Ins", ("NOUN", "Case=Ins")),
        ("feats lemma upos form\nCase=Ins yö NOUN öin", ("NOUN", "Case=Ins")),
        ("form lemma upos tag\nöin yö NOUN 27", ("NOUN", "_")),
        ("form lemma pos features\nöin yö N PL;INS", ("NOUN", "Case=Ins|Number=Plur")),
        ("lemma word features\nyö öin N;INS", ("NOUN", "Case=Ins")),
        ("form lemma xpos upos feats\nöin yö N ADV _", ("ADV", "_")),
    ],
)
def test_every_column_of_a_header_counts(tmp_path, text, meaning):
    [(form, lemma, tag)] = read(tmp_path, text.replace(" ", "\t"))
    assert (form, lemma, universal(tag)) == ("öin", "yö", meaning)


@pytest.mark.parametrize(
    ("start", "line"),
    [
        (SGJP, "ko\tta\tkot\tsubst:sg:gen:m2\tnazwa_pospolita\t"),
        (SGJP, "kota\tkot\tsubst:sg\t:gen:m2\tnazwa_pospolita\t"),
        (MORFOLOGIK, "tam\tta\tm\tadv"),
        (MORFOLOGIK, "kota\tkot\tsubst:sg:gen:\tm2"),
        (UNIMORPH, "yö\tö\tin\tN;INS;PL"),
        (UNIMORPH, "yö\töin\tN;INS\tPL"),
        ("form\tlemma\ttag\n" + "a\tb\tN\n" * 4, "ö\tin\työ\tN"),
    ],
)
def test_a_stray_tab_is_refused(tmp_path, start, line):
    with pytest.raises(MorphError, match="line 6: "):
        read(tmp_path, f"{start}{line}\n")


def test_extra_columns_are_no_stray_tabs(tmp_path):
    assert read(tmp_path, SGJP + "ano\tano\tpart\t\tpot.\n")[-1] == ("ano", "ano", "part")
    assert read(tmp_path, UNIMORPH + "EU\tEU\tN;NOM\tEU\n")[-1] == ("EU", "EU", "N;NOM")


@pytest.mark.parametrize(
    ("stream", "reading"),
    [
        ("^casas/casa<n><pl><W:0.000000>$", ("casas", "casa", "<n><pl>")),
        ("^casas/casa<n><pl>$[][\n]\0\0", ("casas", "casa", "<n><pl>")),
        ("[<a href=\n^x$\n>][[t:b:1]]^casas/casa<n><pl>$[[/]]", ("casas", "casa", "<n><pl>")),
        ("^va bien/ir<vblex># bien<W:1.5>$", ("va bien", "ir bien", "<vblex>")),
        ("^va bien/ir# bien<vblex>$", ("va bien", "ir bien", "<vblex>")),
        ("^lo-ve/lo<n>#-ve$", ("lo-ve", "lo-ve", "<n>")),
        ("^irse ya/ir<vblex>+se<prn># ya$", ("irse ya", "ir ya", "<vblex>+se<prn>")),
        ("^irse ya/ir<vblex># ya+se<prn>$", ("irse ya", "ir ya", "<vblex>+se<prn>")),
        ("^C#/C\\#<np>$", ("C#", "C#", "<np>")),
    ],
)
@pytest.mark.parametrize("block", [3, 1 << 22])
def test_apertium_s_options(tmp_path, monkeypatch, stream, reading, block):
    monkeypatch.setattr(lines, "BLOCK_CHARACTERS", block)
    assert read(tmp_path, f"^y/y<cnjcoo>$ {stream}\n") == [("y", "y", "<cnjcoo>"), reading]


def test_a_blank_that_never_ends_is_refused(tmp_path):
    with pytest.raises(MorphError, match="line 2: a blank"):
        read(tmp_path, "^y/y<cnjcoo>$\n[ ^a/a<pr>$\n")


@pytest.mark.parametrize(
    ("tag", "upos", "feats"),
    [
        ("V;V.CVB;PRS", "VERB", "Tense=Pres|VerbForm=Conv"),
        ("V.MSDR;NFIN", "VERB", "VerbForm=Vnoun"),
        ("V;V.MSDR", "VERB", "VerbForm=Vnoun"),
        ("V;NOM(3,SG);ACC(1;PL)", "VERB", "Number=Sing|Number[obj]=Plur|Person=3|Person[obj]=1"),
        ("N;DAT(PL;PSS(1,SG))", "NOUN", "Case=Dat|Number=Plur|Number[psor]=Sing|Person[psor]=1"),
    ],
)
def test_unimorph_s_nested_and_verbal_tags(tag, upos, feats):
    assert universal(tag) == (upos, feats)
