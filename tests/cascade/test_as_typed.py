"""Each step for words as they are typed, on a made-up language that is only data."""

import html.entities
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import morph
from morph.lexicon.compiler import compile_lexicon
from morph.lexicon.language import GoldWord, Language, OpenClass, Rewrite, Tail
from morph.lexicon.letters import without_accent
from morph.lexicon.patterns import Lexeme, Supplement
from morph.lexicon.universal import universal
from morph.training.assembly import start_model
from morph.training.calibration import calibrate
from morph.training.mistyping import with_bare_copies
from morph.training.ranker import Lessons

seeded = settings(max_examples=60)
STEPS = ("case", "diacritics", "compounds", "as typed", "agreement")
NOM, GEN = "NOUN|Case=Nom", "NOUN|Case=Gen"
COUNTED = {"NUM|Case=Nom": "Nom", "NUM|Case=Gen": "Gen"}


def pattern(*cells):
    return tuple(Supplement("", suffix, tag) for suffix, tag in cells)


NOUN = pattern(("", NOM), ("ám", GEN))
NUMERAL = pattern(*zip(("", "ám"), COUNTED, strict=True))
VERB = pattern(("et", "VERB|Tense=Past"), ("ot", "VERB|Style=Coll|Tense=Past"))
VARIANTS = pattern(("a", GEN), ("o", GEN))
NOUNS = {"bórkal": 1e4, "sum": 1e3, "súm": 1e5, "tel": 1e6, "tél": 5, "voss": 1e4, "fil": 1e4}
NOUNS |= {"λόγος": 1e3, "kız": 1e3, "ikız": 1e3, "on-lo": 1e3}
LANGUAGE = Language(
    [
        *(Lexeme(lemma, lemma, NOUN, uses) for lemma, uses in NOUNS.items()),
        *(Lexeme(lemma, lemma, NUMERAL, 1e4) for lemma in ("dwi", "tren", "hund")),
        Lexeme("gor", "gur", VERB[1:], 1e5),
        Lexeme("gor", "gor", VERB, 1e3),
        Lexeme("pik", "pik", VARIANTS, 1e3),
        Lexeme("pik", "pik", VERB, 1e3),
    ],
    universal,
    shapes={
        "acronym": pattern(("", "PROPN"), ("am", "PROPN|Case=Gen")),
        "code": pattern(("-am", GEN)),
        "number": pattern(("", "NUM")),
        "handle": pattern(("", "PROPN"), (":am", "PROPN|Case=Gen")),
    },
    modifier_tags={NOM: 0, GEN: 1},
    head_tags=frozenset({NOM, GEN}),
    agreement={NOM: "Nom", GEN: "Gen"} | COUNTED,
    joining_tags=frozenset(COUNTED),
    rewrites=[Rewrite("eth$", "et$"), Rewrite("^ph", "^f"), Rewrite("^pik", "^gor", 1)],
    stand_ins={"b": "v"},
    open_classes=[
        OpenClass(pattern(("", "PROPN")), is_name=True),
        OpenClass(pattern(("izet", "VERB")), "izar", harmony=Tail("", {}, (), "o", "oe")),
        OpenClass(pattern(("izet", "VERB")), "izer", harmony=Tail("", {}, (), "e", "oe")),
    ],
    counts={"piko": 900, "pika": 10},
)


def build(path, steps=STEPS):
    return start_model(path, "default", compile_lexicon(LANGUAGE), steps)


@pytest.fixture(scope="module")
def analyzer(tmp_path_factory):
    return morph.load(build(tmp_path_factory.mktemp("model")).path)


def found(analyzer, word):
    return {(each.lemma, each.origin) for each in analyzer.analyze([word])[0]}


@pytest.mark.parametrize(
    ("word", "lemma"),
    [
        *(("borkalam", "bórkal"), ("bórkalam", "bórkal"), ("Borkalám", "bórkal")),
        *(("ΛΟΓΟΣ", "λόγος"), ("KIZ", "kız"), ("İKIZ", "ikız")),
        *(("ﬁlám", "fil"), ("\u202bfil\u202c", "fil"), ("on\u2011loám", "on-lo")),
        *(("b&oacute;rkal", "bórkal"), ("b&#243;rkal", "bórkal")),
        *(("bór-\nkalám", "bórkal"), ("bór- kal", "bórkal"), ("on-\r\nlo", "on-lo")),
        *(("fiiiiil", "fil"), ("vooossss", "voss"), ("booorkal", "bórkal")),
        *(("goreth", "gor"), ("Philám", "fil"), ("boss", "voss")),
    ],
)
def test_the_word_that_was_meant_is_restored(analyzer, word, lemma):
    assert {each for each in found(analyzer, word) if each[0] != word} == {(lemma, "restored")}


@pytest.mark.parametrize("word", ["bórkalam", "ﬁlám", "fiiiiil", "goreth", "dwitren"])
def test_a_model_without_the_steps_is_as_before(tmp_path, word):
    analyzer = morph.load(build(tmp_path, ("case", "diacritics")).path, guess=False)
    assert found(analyzer, word) == {(word, "unknown")}


def test_a_listed_word_gains_only_a_plausible_twin(analyzer):
    assert found(analyzer, "sum") == {("sum", "lexicon"), ("súm", "restored")}
    assert found(analyzer, "tel") == {("tel", "lexicon")}
    assert found(analyzer, "súm") == {("súm", "lexicon")}


def test_a_sure_rule_applies_to_a_listed_word_too(analyzer):
    assert found(analyzer, "pikot") == {("pik", "lexicon"), ("gor", "restored")}


def test_a_rule_keeps_to_its_edge(analyzer):
    assert found(analyzer, "gorethe") == {("gorethe", "unknown")}


@seeded
@given(st.sampled_from(["bórkalám", "súmám", "vossám"]), st.data())
def test_any_mixture_of_faults_finds_the_lemma(analyzer, word, data):
    def spellings(letter):
        return [
            letter,
            without_accent(letter),
            f"&{html.entities.codepoint2name.get(ord(letter), f'#{ord(letter)}')};",
        ]

    typed = "".join(data.draw(st.sampled_from(spellings(letter))) for letter in word)
    assert word[:-2] in {lemma for lemma, _ in found(analyzer, typed)}


@seeded
@given(st.lists(st.sampled_from(["dwi", "tren", "hund"]), min_size=2, max_size=12))
def test_numerals_chain_only_if_they_agree(analyzer, parts):
    [[first, *_]] = analyzer.analyze(["ám".join(parts) + "ám"])
    assert (first.lemma, first.feats, first.parts) == ("".join(parts), "Case=Gen", tuple(parts))
    assert {origin for _, origin in found(analyzer, "ám".join(parts))} == {"unknown"}


def test_both_parts_of_a_double_name_are_lemmatised(analyzer):
    first = analyzer.analyze(["Vossám-Filám"])[0][0]
    assert (first.lemma, first.feats, first.parts) == ("Voss-Fil", "Case=Gen", ("Voss", "Fil"))


@pytest.mark.parametrize(
    ("word", "lemma", "origin"),
    [
        *(
            ("XQam", "XQ", "shape"),
            ("XiQam", "XiQ", "shape"),
            ("McRae", "McRae", "guess"),
            ("xqz-am", "xqz", "shape"),
            ("@fil_7:am", "@fil_7", "shape"),
        ),
        *(("1.–3.5.2020", "1.–3.5.2020", "shape"), ("Zorbám", "Zorbám", "guess")),
        *(("zonizet", "zonizar", "guess"), ("zenizet", "zenizer", "guess")),
    ],
)
def test_open_classes(analyzer, word, lemma, origin):
    assert found(analyzer, word) == {(lemma, origin)}


@seeded
@given(
    st.lists(st.sampled_from(["dwi", "ám", "-", "Fil", "ooo", "eth", "&amp;", "- "]), max_size=45)
)
def test_no_word_overruns_the_workspace(analyzer, pieces):
    first, second = analyzer.analyze(["".join(pieces), "filám"])
    assert first and [(each.lemma, each.origin) for each in second] == [("fil", "lexicon")]


@pytest.mark.parametrize(
    ("word", "parts"),
    [
        ("zugámvoss", ("zug", "voss")),
        ("vossámzugám", ("voss", "zug")),
        ("quxvoss", ("qux", "voss")),
    ],
)
def test_a_users_entries_are_parts_of_compounds(tmp_path, word, parts):
    (tmp_path / "mine.tsv").write_text("zug like fil\nqux\tqux\tNOUN\nk.p.\tkp\tX\n")
    analyzer = morph.load(build(tmp_path / "model").path, lexicon=tmp_path / "mine.tsv")
    first = analyzer.analyze([word])[0][0]
    assert (first.parts, first.origin, analyzer.user_forms) == (parts, "compound", ("k.p.",))


@pytest.mark.parametrize(
    ("lemma", "feats", "forms"),
    [
        ("gor", "Tense=Past", ["goret", "gurot", "gorot"]),
        ("gor", None, ["goret", "gurot", "gorot"]),
        ("pik", "Case=Gen", ["piko", "pika"]),
    ],
)
def test_the_standard_and_usual_form_is_generated_first(analyzer, lemma, feats, forms):
    assert [each.form for each in analyzer.generate(lemma, feats=feats)] == forms


def add_ranker(folder, sentences):
    Lessons(morph.load(folder.path), sentences, seed=0).teach(folder, sentences)


def test_a_ranker_prefers_the_word_as_written_to_a_commoner_twin(tmp_path):
    folder = build(tmp_path)
    add_ranker(folder, [50 * [GoldWord("sum", "sum")], 500 * [GoldWord("súm", "súm")]])
    first, second = morph.load(tmp_path).analyze(["sum"])[0]
    assert (first.lemma, second.lemma) == ("sum", "súm")
    assert 0.03 < second.score < 0.2


def test_a_listed_word_may_be_a_name_in_small_letters_if_the_ranker_finds_it_likely(tmp_path):
    named = pattern(("", "PROPN"))
    names = [Lexeme(name, name, named, 1e3) for name in ("Voss", "Bórkal")]
    language = replace(LANGUAGE, lexemes=[*LANGUAGE.lexemes, *names])
    folder = start_model(tmp_path, "default", compile_lexicon(language), (*STEPS, "small names"))
    folder.manifest.least_share = 0.05
    words = 900 * [GoldWord("Voss", "Voss", "PROPN")] + 50 * [GoldWord("voss", "voss", "NOUN")]
    add_ranker(folder, [words, 900 * [GoldWord("bórkal", "bórkal", "NOUN")]])
    found = morph.load(tmp_path).analyze(["voss", "bórkal"])
    assert [[each.lemma for each in word] for word in found] == [["voss", "Voss"], ["bórkal"]]


def test_scores_of_new_words_are_as_high_as_they_are_right(tmp_path):
    folder = build(tmp_path)
    add_ranker(folder, [[GoldWord("sum", "sum")]])
    calibrate(folder, 600 * [GoldWord("Zorb", "Zorb")] + 400 * [GoldWord("Zorbám", "Zorb")])
    [[name], [listed]] = morph.load(tmp_path).analyze(["Quux", "fil"])
    assert (name.score, listed.score) == (pytest.approx(0.57, abs=0.005), 1)


def test_context_training_also_sees_sentences_without_diacritics(analyzer):
    sentences = 100 * [[GoldWord("súm", "súm")], [GoldWord("fil", "fil")]]
    copies = with_bare_copies(analyzer, sentences, 0)[len(sentences) :]
    assert 10 < len(copies) < 30 and all(each == [GoldWord("sum", "súm")] for each in copies)
