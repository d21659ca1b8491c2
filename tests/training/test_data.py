import gzip
import lzma
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from morph.errors import MorphError
from morph.lexicon.language import GoldWord, Reading
from morph.lexicon.universal import universal
from morph.training import lines
from morph.training.data import read_data

TREEBANK = (
    "# text = Ettei päämaja _\n"
    "1-2\tEttei\t_\t_\t_\t_\t_\t_\t_\t_\n"
    "1\tEttä\tettä\tSCONJ\tC\t_\t0\troot\t_\t_\n"
    "2\tei\tei\tAUX\tV\tPolarity=Neg\t1\tdep\t_\t_\n"
    "2.1\ton\tolla\tAUX\t_\t_\t_\t_\t_\t_\n"
    "\n"
    "1\tpäämaja\tpää#maja\tNOUN\t_\tCase=Nom\t0\troot\t_\t_\n"
    "2\t#\t#\tSYM\t_\t_\t1\tdep\t_\t_\n"
)
SAMPLES = {
    "readings": (
        'käsi\tkäsi\tN+Sg.Nom\t3\nNA\t_\tX\n#\t#\tSYM\n"\t"\tPUNCT\n',
        [
            ("käsi", "käsi", "N+Sg.Nom", 3),
            ("NA", None, "X"),
            ("#", "#", "SYM"),
            ('"', '"', "PUNCT"),
        ],
    ),
    "spreadsheet": (
        'Lemma\tForm\tTag\n\t\t\nkäsi\tkäsi\t"N|Number=Sing,Plur"\t\n""""\t""""\tP\n',
        [("käsi", "käsi", "N|Number=Sing,Plur"), ('"', '"', "P")],
    ),
    "pandas": ("form\tlemma\ttag\tcount\nöin\työ\t1\t3.0\n", [("öin", "yö", "1", 3)]),
    "lemma first": (
        "".join(f"yö\työ{index}\tN\n" for index in range(50)),
        [(f"yö{index}", "yö", "N") for index in range(50)],
    ),
    "homographs": (
        "mam\tmieć\tfin:sg\nmam\tmama\tsubst:pl\n",
        [("mam", "mieć", "fin:sg"), ("mam", "mama", "subst:pl")],
    ),
    "morfologik": (
        "żab\tżaba\tsubst:pl:gen.loc:f+adv\n",
        [("żab", "żaba", tag) for tag in ("subst:pl:gen:f", "subst:pl:loc:f", "adv")],
    ),
    "morfologik source": (
        "żaba;żab;subst:pl:gen:f\nżaba;żabą;subst:sg:inst:f\n",
        [("żab", "żaba", "subst:pl:gen:f"), ("żabą", "żaba", "subst:sg:inst:f")],
    ),
    "sgjp": (
        "#!DICT-ID x\n#<COPYRIGHT>\nFree; use; it\n#</COPYRIGHT>\n"
        "żab\tżaba:Sf~a\tsubst:pl:gen:f\tnazwa_pospolita\tpot.\n:D\t:D\temo:x\t\t\n",
        [("żab", "żaba", "subst:pl:gen:f"), (":D", ":D", "emo:x")],
    ),
    "unimorph": (
        "käsi\tkäden\tN;GEN;SG\n\nkäsi\tkädet\tN;NOM;PL\n",
        [("käden", "käsi", "N;GEN;SG"), ("kädet", "käsi", "N;NOM;PL")],
    ),
    "unimorph tags, form first": (
        "käden\tkäsi\tN;GEN;SG\nkädet\tkäsi\tN;NOM;PL\n",
        [("käden", "käsi", "N;GEN;SG"), ("kädet", "käsi", "N;NOM;PL")],
    ),
    "hfst": (
        "öin\työ+N+Pl+Ins\t0,000000\nöin\tö+N+Cmp#in+N\t9.0\n\nqq\tqq+?\tinf\n\n"
        "öin\työ+N+Pl+Ins\t0,000000\n\nC++\tC+++N@D.x@\t1.5\n\n"
        "yönkuuta\työ+N+Gen#kuu+N+Par\t0.0\n",
        [("öin", "yö", "N+Pl+Ins", 2), ("C++", "C++", "N"), ("yönkuuta", "yönkuu", "N+Par")],
    ),
    "omorfi": (
        "Yönkuuta\t[WORD_ID=yö][UPOS=NOUN][BOUNDARY=COMPOUND][WORD_ID=kuu_2][UPOS=NOUN][CASE=PAR]\n"
        "\nqq\tqq\t+?\n",
        [("Yönkuuta", "yönkuu", "[UPOS=NOUN][CASE=PAR]")],
    ),
    "apertium": (
        "^dáme/dar<vblex><imp>+me<prn>$ [^x$] ^qq/*qq$ \\^ ^\\//\\/<sym>$\n"
        "^took out/take<vblex><past># out$^dáme/dar<vblex><imp>+me<prn>/dama<n>$\n",
        [
            ("dáme", "dar", "<vblex><imp>+me<prn>", 2),
            ("dáme", "dama", "<n>", 2),
            ("/", "/", "<sym>"),
            ("took out", "take out", "<vblex><past>"),
        ],
    ),
    "conllu": (
        TREEBANK,
        [
            ("Että", "että", "SCONJ"),
            ("ei", "ei", "AUX|Polarity=Neg"),
            ("päämaja", "päämaja", "NOUN|Case=Nom"),
            ("#", "#", "SYM"),
        ],
    ),
    "conllu plus": (
        "# global.columns = ID UPOS FORM\n1\tNOUN\työ\n",
        [("yö", None, "NOUN")],
    ),
}
SAVED = {
    "clean.txt": str.encode,
    "bom.txt": lambda text: text.encode("utf-8-sig"),
    "crlf.txt": lambda text: text.replace("\n", "\r\n").encode(),
    "nfd.txt": lambda text: unicodedata.normalize("NFD", text).encode(),
    "blank lines.txt": lambda text: f"\n{text}\n\n".encode(),
    "unended.txt": lambda text: text.rstrip("\n").encode(),
    "packed.GZ": lambda text: gzip.compress(text.encode()),
    "packed.xz": lambda text: lzma.compress(text.encode()),
}


def read(tmp_path, content, name="data.tsv", **options):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_data([path], **options)


@pytest.mark.parametrize("name", SAVED)
@pytest.mark.parametrize("kind", SAMPLES)
def test_every_format_as_people_save_it(tmp_path, kind, name):
    text, expected = SAMPLES[kind]
    data = read(tmp_path, SAVED[name](text), name)
    assert list(data.readings()) == [Reading(*fields) for fields in expected]


def test_sentences_survive_a_missing_blank_line(tmp_path):
    sentences = read(tmp_path, TREEBANK.replace("\n\n", "\n")).sentences
    assert [len(sentence) for sentence in sentences] == [2, 2]
    assert sentences[0][0] == GoldWord("Että", "että", "SCONJ", "_", "C")


def test_files_of_several_formats_join_into_paradigms(tmp_path):
    paths = [tmp_path / kind for kind in ("unimorph", "morfologik")]
    for path in paths:
        path.write_text(SAMPLES[path.name][0], "utf-8")
    assert dict(read_data(paths).paradigms()) == {
        "käsi": [("käden", ("N;GEN;SG",)), ("kädet", ("N;NOM;PL",))],
        "żaba": [("żab", ("subst:pl:gen:f", "subst:pl:loc:f", "adv"))],
    }


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "a.tsv", "a.tsv: holds no words"),
        ("a\ta\tN\n\nb\tb\n", "a.tsv", "line 3: expected form, lemma"),
        ("a,a,N\n", "a.csv", "line 1: .* separated by tabs"),
        ("yö,öin,N;INS;PL\n", "a.csv", "line 1: .* separated by tabs"),
        ("öin\tNOUN\työ\nja\tCCONJ\tja\non\tAUX\tolla\n", "a.tsv", "third column holds no tags"),
        ("öin\työ\t12\n", "a.tsv", "third column holds no tags"),
        ("a\ta\tN\t1\nb\tb\tN\t1.5\n", "a.tsv", "line 2: the count"),
        ("a" * 2000 + "\ta\tN\n", "a.tsv", "line 1: a word is longer"),
        ("a\ta\tn" + ":a.b.c.d" * 30 + "\n", "a.tsv", "line 1: .* more than 10,000 tags"),
        (TREEBANK + "3\tx\tx\n", "a.conllu", "line 9: expected 10 tab-separated columns"),
        ("^a/a<n>$ ^b/b<n\n", "a.txt", r"line 1: expected \^form"),
        ("a\ta+N\nb\tb+N\nc\tc\n", "a.txt", "line 3: expected a form and its lemma"),
        ("ä\tä\tN\n".encode("latin-1"), "a.tsv", "--encoding"),
        ("a\ta\tN\n".encode("utf-16-le"), "a.tsv", "--encoding"),
        (gzip.compress(b"a\ta\tN\n" * 99)[:-9], "a.gz", "a.gz: cannot be read"),
        (b"not packed", "a.zst", "a.zst: cannot be read"),
    ],
    ids=range(16),
)
def test_bad_files_are_named_with_place_and_cause(tmp_path, content, name, message):
    with pytest.raises(MorphError, match=message):
        read(tmp_path, content, name)


def test_another_encoding(tmp_path):
    data = read(tmp_path, "żab\tżaba\tN\n".encode("cp1250"), encoding="cp1250")
    assert list(data.readings()) == [Reading("żab", "żaba", "N")]


def test_line_numbers_count_across_blocks(tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "BLOCK_CHARACTERS", 20)
    with pytest.raises(MorphError, match="line 31:"):
        read(tmp_path, "a\ta\tN\n" * 30 + "oops\n")


WORDS = st.text("aäż#.:+;'-1", min_size=1, max_size=5)
READINGS = st.builds(Reading, WORDS, WORDS, st.sampled_from(["N", "V+Sg"]), st.integers(1, 99))


@settings(max_examples=60)
@given(st.lists(READINGS, min_size=1, max_size=5))
def test_written_readings_come_back(tmp_path_factory, readings):
    text = "".join("\t".join(map(str, reading)) + "\n" for reading in readings)
    assert list(read(tmp_path_factory.mktemp("tsv"), text).readings()) == readings


@pytest.mark.parametrize(
    ("tag", "upos", "feats"),
    [
        ("NOUN|Number[psor]=Sing|Case=Gen", "NOUN", "Case=Gen|Number[psor]=Sing"),
        ("ADV", "ADV", "_"),
        ("UPOS=NOUN|NUM=SG|CASE=INE|POSS=3", "NOUN", "Case=Ine|Number=Sing|Person[psor]=3"),
        ("[UPOS=VERB][PCP=VA][CMP=POS]", "VERB", "Degree=Pos|VerbForm=Part"),
        ("subst:pl:inst:m1", "NOUN", "Animacy=Hum|Case=Ins|Gender=Masc|Number=Plur"),
        ("adv:com", "ADV", "Degree=Cmp"),
        ("N;IN+ESS;PL", "NOUN", "Case=Ine|Number=Plur"),
        ("N+Prop+Sg+Com", "PROPN", "Case=Com|Number=Sing"),
        ("V+Ind+Prt+Du1", "VERB", "Mood=Ind|Number=Dual|Person=1|Tense=Past|VerbForm=Fin"),
        ("<vblex><pri><p3>+me<prn><pl>", "VERB", "Mood=Ind|Person=3|Tense=Pres|VerbForm=Fin"),
        ("NNFS1-----A----", "X", "_"),
    ],
)  # fmt: skip
def test_universal(tag, upos, feats):
    assert universal(tag) == (upos, feats)
