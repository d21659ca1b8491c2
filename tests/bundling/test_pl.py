"""The rules of the Polish recipe, on a toy dictionary and sentences written for these tests."""

import gzip
from math import prod

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import morph
from morph.bundling.pl import recipe as polish
from morph.bundling.pl.classes import MEMBERS, qualified
from morph.bundling.pl.frequency import attribute
from morph.bundling.pl.sgjp import Homonym, headwords
from morph.bundling.pl.tags import CLASSES, VALUES, expand, universal
from morph.lexicon.compiler import compile_lexicon
from morph.lexicon.language import GoldWord
from morph.lexicon.patterns import Lexeme, PatternInducer, Supplement
from morph.training.assembly import start_model

induce = PatternInducer(("nie", "naj"))


def entry(lemma, readings, dated=False):
    return Homonym(induce(lemma, [each.split("=") for each in readings.split()]), dated)


DICTIONARY = [
    entry(
        "móc", "mógł=praet:sg:m1:imperf:nagl mogł=praet:sg:m1:imperf:agl mogła=praet:sg:f:imperf"
    ),
    entry("żeby", "żeby=comp"),
    entry("czy", "czy=part"),
    entry("do", "do=prep:gen"),
    entry("siebie", "sobie=siebie:dat.loc"),
    entry("soba", "soba=subst:sg:nom:f soby=subst:sg:gen:f sobie=subst:sg:dat.loc:f"),
    entry("zielony", "zielony=adj:sg:nom:m1:pos zielonego=adj:sg:gen:m1:pos zielon=adjc"),
    entry("zielony", "zielony=subst:sg:nom:m1 zielonego=subst:sg:gen:m1"),
    entry("pięciolatek", "pięciolatek=subst:sg:nom:m1 pięciolatka=subst:sg:gen:m1"),
    entry("dom", "dom=subst:sg:nom.acc:m3 domu=subst:sg:gen.loc:m3"),
]
FREQUENCIES = {"sobie": 2e6, "soba": 10.0, "zielony": 5e4, "zielonego": 3e4, "domu": 4e5}


@pytest.fixture(scope="module")
def analyzer(tmp_path_factory):
    path = tmp_path_factory.mktemp("pl")
    compiled = compile_lexicon(polish.language_of(DICTIONARY, FREQUENCIES))
    start_model(path, "default", compiled, ("case", "compounds"))
    return morph.load(path)


def readings(analyzer, form):
    return {(each.lemma, each.tag) for each in analyzer.analyze([form])[0]}


@pytest.mark.parametrize(
    ("form", "lemma", "tag"),
    [
        ("mogłem", "móc", "praet:sg:m1:pri:imperf"),
        ("mogłaś", "móc", "praet:sg:f:sec:imperf"),
        ("mógłbym", "móc", "cond:sg:m1:pri:imperf"),
        ("mogłaby", "móc", "cond:sg:f:ter:imperf"),
        ("żebyście", "żeby", "comp/2pl"),
        ("doń", "do", "prep:gen/on"),
        ("17-latka", "17-latek", "subst:sg:gen:m1"),
        ("ekodomu", "ekodom", "subst:sg:gen:m3"),
        ("Domu", "Dom", "subst:sg:gen:m3/name"),
        ("PKS-em", "PKS", "subst:sg:inst:m3/name"),
        ("3-go", "3", "adj:sg:gen:m3:pos/digit"),
    ],
)
def test_forms_that_the_dictionary_does_not_list(analyzer, form, lemma, tag):
    assert (lemma, tag) in readings(analyzer, form)


@pytest.mark.parametrize("form", ["mógłem", "mogłbym", "mogłaśmy", "czym"])
def test_an_ending_needs_the_right_host(analyzer, form):
    assert [each.origin for each in analyzer.analyze([form])[0]] == ["unknown"]


def test_a_rare_word_keeps_the_form_that_a_common_one_has_and_comes_last(analyzer):
    assert [each.lemma for each in analyzer.analyze(["sobie"])[0]] == 2 * ["siebie"] + 2 * ["soba"]
    assert readings(analyzer, "soby") == {("soba", "subst:sg:gen:f")}


def test_an_adjective_stays_beside_the_noun_that_has_its_forms(analyzer):
    assert "ADJ" in {each.upos for each in analyzer.analyze(["zielonego"])[0]}


@settings(max_examples=30)
@given(st.dictionaries(st.sampled_from(sorted(FREQUENCIES)), st.floats(1, 1e7), min_size=1))
def test_sharing_out_keeps_each_count(frequencies):
    cells, shares = attribute(DICTIONARY, frequencies)
    for number, count in enumerate(frequencies.values()):
        assert shares[cells.forms == number].sum() == pytest.approx(count)


@pytest.mark.parametrize(
    ("lemma", "tag", "upos", "feats"),
    [
        ("kot", "subst:sg:inst:m2", "NOUN", "Animacy=Nhum|Case=Ins|Gender=Masc|Number=Sing"),
        ("Tatry", "subst:pl:gen:n:pt", "PROPN", "Case=Gen|Gender=Neut|Number=Ptan"),
        ("żaden", "adj:sg:nom:f:pos", "DET", "Case=Nom|Gender=Fem|Number=Sing|PronType=Neg"),
        ("się", "part", "PRON", "PronType=Prs|Reflex=Yes"),
        ("z", "prep:gen:wok", "ADP", "AdpType=Prep|Variant=Long"),
        ("na_przykład", "brev:pun", "ADV", "Abbr=Yes"),
        ("(", "interp", "PUNCT", "PunctSide=Ini|PunctType=Brck"),
        (
            "dać",
            "fin:sg:pri:perf",
            "VERB",
            "Aspect=Perf|Mood=Ind|Number=Sing|Person=1|Tense=Fut|VerbForm=Fin|Voice=Act",
        ),
    ],
)
def test_tags_follow_the_treebank(lemma, tag, upos, feats):
    assert [universal(each) for each in qualified(lemma, tag)] == [(upos, feats)]


def test_every_listed_word_has_its_qualifier():
    for (word_class, qualifier), lemmas in MEMBERS.items():
        tag = f"{word_class}/{qualifier}".rstrip("/")
        assert all(tag in qualified(lemma, word_class) for lemma in lemmas.split())
        assert universal(tag)[0] != "X"


@settings(max_examples=100)
@given(
    st.sampled_from(sorted(CLASSES)),
    st.lists(
        st.lists(st.sampled_from(sorted(VALUES)), min_size=1, max_size=3, unique=True), max_size=4
    ),
)
def test_dotted_tags_expand_to_every_choice_with_sorted_features(word_class, positions):
    tags = expand(":".join([word_class, *map(".".join, positions)]) + "/name")
    assert len(set(tags)) == prod(map(len, positions))
    for tag in tags:
        names = [feature.split("=")[0].lower() for feature in universal(tag)[1].split("|")]
        assert names == sorted(set(names))


def labelled(tmp_path, sentence):
    """The word in brackets of a sentence of form=lemma=tag, as the recipe reads it."""
    words = [word.strip("[]").split("=") for word in sentence.split(" ")]
    rows = [f"{n}\t{form}\t{lemma}\t_\t{tag}" for n, (form, lemma, tag) in enumerate(words, 1)]
    (tmp_path / "pl").mkdir()
    path = tmp_path / "pl" / "nkjp-train.conllu.gz"
    path.write_bytes(gzip.compress("\n".join([*rows, "", ""]).encode()))
    (gold,) = polish.treebank(tmp_path)
    return gold[[word[0] for word in sentence.split(" ")].index("[")]


CAT, IS = "Kot=kot=subst:sg:nom:m2", "[jest=być=fin:sg:ter:imperf]"
COMMA, STOP = ",=,=interp", ".=.=interp"


@pytest.mark.parametrize(
    ("sentence", "upos"),
    [
        (f"{CAT} {IS} głodny=głodny=adj:sg:nom:m2:pos", "AUX"),
        (f"{CAT} {IS} łowcą=łowca=subst:sg:inst:m1", "AUX"),
        (f"{CAT} {IS} pod=pod=prep:inst stołem=stół=subst:sg:inst:m3", "VERB"),
        (f"Kotu=kot=subst:sg:dat:m2 {IS} ciepło=ciepło=adv:pos", "AUX"),
        (f"{CAT} {IS} {CAT}", None),
        ("[Być=być=inf:imperf] może=móc=fin:sg:ter:imperf miły=miły=adj:sg:nom:m2:pos", "VERB"),
        (f"Karmiony=karmić=ppas:sg:nom:m2:imperf:aff {IS} {CAT}", "AUX"),
        ("[Jak=jak=adv:pos] mówi=mówić=fin:sg:ter:imperf " + CAT, "SCONJ"),
        ("[Jak=jak=adv:pos] śpi=spać=fin:sg:ter:imperf ?=?=interp", "ADV"),
        (f"{CAT} [1980=1980=num:pl:nom:m3:congr] {STOP}", "X"),
        ("[:)=:)=subst:sg:nom:n]", "SYM"),
        ("[%=%=subst:sg:gen:m3]", "NOUN"),
        ("[de=de=subst:sg:nom:n]", "X"),
        (f"[Został=zostać=praet:sg:m2:perf] umyty=umyć=ppas:sg:nom:m2:perf:aff {CAT}", "AUX"),
        (f"{CAT} [został=zostać=praet:sg:m2:perf] {STOP}", "VERB"),
        (
            f"Wiem=wiedzieć=fin:sg:pri:imperf {COMMA} [jak=jak=adv] śpi=spać=fin:sg:ter:imperf",
            "ADV",
        ),
        (f"Śpi=spać=fin:sg:ter:imperf [jak=jak=adv] {CAT}", "SCONJ"),
        (f"[Nie=nie=qub] {COMMA} {CAT}", "INTJ"),
        (f"{CAT} [nie=nie=qub] śpi=spać=fin:sg:ter:imperf", "PART"),
        (f"art=artykuł=brev:pun {STOP} [5=5=adj:sg:nom:m3:pos]", "X"),
        ("[5=5=num:pl:nom:m2:rec] kotów=kot=subst:pl:gen:m2", "NUM"),
        ("[np=na\N{NO-BREAK SPACE}przykład=brev:pun] " + STOP, "ADV"),
        ("[Odra=Odra=subst:sg:nom:f] " + STOP, "PROPN"),
    ],
)
def test_the_clause_settles_what_the_corpus_does_not_label(tmp_path, sentence, upos):
    assert labelled(tmp_path, sentence).upos == upos


SLEEPS = "śpi=spać=fin:sg:ter:imperf"


@pytest.mark.parametrize(
    ("sentence", "tag", "feature"),
    [
        ("[na=na=prep:loc]", "prep:loc", "AdpType=Prep"),
        ("[należał=należeć=praet:sg:m1:imperf]", "praet:sg:m1:imperf", "Aspect=Imp"),
        (f"[Kiedy=kiedy=adv] {SLEEPS}", "adv/int", "PronType=Int"),
        (f"wtedy=wtedy=adv {COMMA} [kiedy=kiedy=adv] {SLEEPS}", "adv/rel", "PronType=Rel"),
        (f"{CAT} {COMMA} [jaki=jaki=adj:sg:nom:m2:pos]", "adj:sg:nom:m2:pos/rel", "PronType=Rel"),
        ("[oczy=oko=subst:pl:nom:n]", "subst:pl:nom:n:col", "NumType=Sets"),
        ("[danych=dana=subst:pl:gen:f]", "subst:pl:gen:n:pt", "Number=Ptan"),
        ("[pół=pół=subst:sg:acc:n]", "num:sg:acc", "Number=Sing"),
    ],
)
def test_labels_have_the_whole_tag_and_all_that_it_implies(tmp_path, sentence, tag, feature):
    word = labelled(tmp_path, sentence)
    assert word.tag == tag
    assert feature in word.feats.split("|")


def test_the_ranker_also_sees_the_words_that_the_corpus_splits():
    red = GoldWord("czerwonej", "czerwony", "ADJ", "Case=Gen")
    sentence = [GoldWord("Biało", "biały", "ADJ", tag="adja"), GoldWord("-"), red]
    assert polish.fused_words([sentence]) == [
        red._replace(form="Biało-czerwonej", lemma="biało-czerwony")
    ]


def test_a_noun_with_an_abbreviation_outweighs_the_name_that_it_spells():
    def entry(lemma, *cells):
        return Homonym([Lexeme(lemma, lemma[:2], tuple(Supplement("", *each) for each in cells))])

    noun = ("ica", "subst:sg:nom:f")
    entries = [entry("ulica", ("", "brev:pun"), noun), entry("Ulica", noun)]
    _, (_, common, name) = attribute(entries, {"ulica": 1000, "ul": 100})
    assert common > name


@pytest.mark.parametrize(
    ("word", "lemma"),
    [("mediach=medium=subst:pl:loc:n", "media"), ("medium=medium=subst:sg:nom:n", "medium")],
)
def test_some_plurals_are_words_of_their_own(tmp_path, word, lemma):
    assert labelled(tmp_path, f"[{word}] {STOP}").lemma == lemma


def test_the_walk_finds_the_words_that_morfeusz_generates():
    generator = pytest.importorskip("morfeusz2").Morfeusz(analyse=False)
    words = headwords()
    assert {"być", "źdźbło", "Łódź"} <= set(words)
    # The rest are combining forms such as biało, which Morfeusz lists without a tag.
    tagged = [generator.generate(word)[0][2] != "ign" for word in words[1000::5000]]
    assert sum(tagged) > 0.9 * len(tagged)
