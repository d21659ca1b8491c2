"""The rules of the Finnish recipe, on a toy transducer and made-up words. No teacher is needed."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from morph.bundling.fi import affixes, tags
from morph.bundling.fi.compounds import choose_seams, with_parts
from morph.bundling.fi.derivation import with_derivations
from morph.bundling.fi.english import english_lexemes
from morph.bundling.fi.frequency import Index, estimate
from morph.bundling.fi.grammar import closed_class_readings
from morph.bundling.fi.participles import split_compared, with_frequencies
from morph.bundling.fi.patterns import lexemes_of, pattern_of
from morph.bundling.fi.revision import is_junk, plural_nouns
from morph.bundling.fi.spoken import spoken_lexemes
from morph.bundling.fi.transducer import Entry, Transducer
from morph.bundling.fi.treebank import (
    LemmaCorrector,
    completed,
    modernise,
    syntactic_words,
    updated,
    with_connegatives,
    with_questions,
    without_third_person,
)
from morph.bundling.fi.vocabulary import Vocabulary, as_spelled
from morph.lexicon.language import GoldWord, Language
from morph.lexicon.patterns import Lexeme

NOM, GEN, INE = (f"UPOS=NOUN|NUM=SG|CASE={case}" for case in ("NOM", "GEN", "INE"))


def labels(text):
    return "".join(f"[{label}]" for label in text.split())


def word(lemma, stem, endings, frequency=1.0):
    return Lexeme(lemma, stem, pattern_of(endings), frequency)


def noun(lemma, frequency=1.0):
    return word(lemma, lemma, [("", NOM), ("n", GEN), ("ssa", INE)], frequency)


@pytest.mark.parametrize(
    ("teacher", "upos", "feats"),
    [
        ("UPOS=PROPN PROPER=GEO NUM=SG CASE=INE", "PROPN", "Case=Ine|Number=Sing"),
        (
            "UPOS=NOUN NUM=PL CASE=GEN POSS=SG1",
            "NOUN",
            "Case=Gen|Number=Plur|Number[psor]=Sing|Person[psor]=1",
        ),
        ("UPOS=ADJ CMP=CMP CMP=POS NUM=SG CASE=NOM", "ADJ", "Case=Nom|Degree=Cmp|Number=Sing"),
        ("UPOS=NUM NUMTYPE=ORD NUM=SG CASE=NOM", "ADJ", "Case=Nom|Number=Sing|NumType=Ord"),
        ("UPOS=ADV CMP=CMP LEX=LOC", "ADV", "_"),
        (
            "UPOS=VERB VOICE=ACT INF=A NUM=SG CASE=LAT",
            "VERB",
            "InfForm=1|Number=Sing|VerbForm=Inf|Voice=Act",
        ),
        (
            "UPOS=VERB VOICE=PSS INF=E NUM=SG CASE=INE",
            "VERB",
            "Case=Ine|InfForm=2|VerbForm=Inf|Voice=Pass",
        ),
        (
            "UPOS=VERB PCP=AGENT CMP=POS NUM=SG CASE=ADE",
            "VERB",
            "Case=Ade|Number=Sing|PartForm=Agt|VerbForm=Part|Voice=Act",
        ),
        (
            "UPOS=VERB VOICE=PSS MOOD=INDV TENSE=PAST PERS=PE4 STYLE=DIALECTAL",
            "VERB",
            "Mood=Ind|Style=Coll|Tense=Past|VerbForm=Fin|Voice=Pass",
        ),
        (
            "UPOS=VERB VOICE=ACT MOOD=COND NEG=CON",
            "VERB",
            "Connegative=Yes|Mood=Cnd|VerbForm=Fin",
        ),
        (
            "UPOS=AUX SUBCAT=NEG VOICE=ACT PERS=PL1",
            "AUX",
            "Number=Plur|Person=1|Polarity=Neg|VerbForm=Fin|Voice=Act",
        ),
    ],
)
def test_tags_follow_the_treebank(teacher, upos, feats):
    assert tags.universal(tags.convert(labels(teacher))) == (upos, feats)


@pytest.mark.parametrize(
    "teacher",
    [
        "UPOS=VERB INF=MINEN",
        "UPOS=VERB VOICE=ACT INF=A NUM=PL CASE=LAT",
        "UPOS=VERB VOICE=ACT MOOD=INDV TENSE=PAST NUM=SG NEG=CON",
        "UPOS=ADJ CMP=CMP DRV=IN² CMP=SUP NUM=SG CASE=NOM",
        "UPOS=NOUN NUM=SG CASE=GEN BOUNDARY=COMPOUND",
    ],
)
def test_readings_that_the_treebank_lacks_are_dropped(teacher):
    assert tags.convert(labels(teacher)) is None


@settings(max_examples=100)
@given(st.lists(st.sampled_from(sorted(tags.FEATURES)), max_size=8))
def test_features_are_sorted_and_distinct(fields):
    tag = tags.tag_of(tags.fields_of("|".join(["UPOS=VERB", *fields])))
    assert tags.tag_of(tags.fields_of(tag)) == tag
    names = [feature.split("=")[0].lower() for feature in tags.universal(tag)[1].split("|")]
    assert names == sorted(set(names))


@settings(max_examples=100)
@given(st.text("ab", min_size=1, max_size=4), st.text("ab", max_size=3), st.data())
def test_moving_the_stem_keeps_the_forms(lemma, stem, data):
    suffixes = data.draw(st.sets(st.text("ab", min_size=1, max_size=4), min_size=1, max_size=4))
    lexemes = lexemes_of(lemma, stem, pattern_of((suffix, NOM) for suffix in suffixes))
    forms = {form for lexeme in lexemes for form, _ in lexeme.forms()}
    assert forms == {stem + suffix for suffix in suffixes}


def test_closed_classes_use_tags_in_their_usual_order():
    for _, _, tag in closed_class_readings():
        assert tags.tag_of(tags.fields_of(tag)) == tag


def toy_transducer():
    """talo with two cases, a clitic, a compound loop and two derivatives."""
    arcs = """0 1 _ [WORD_ID=; 1 2 t t; 2 3 a a; 3 4 l l; 4 5 o o; 5 6 _ ]; 6 7 _ [UPOS=NOUN];
        7 8 _ [NUM=SG]; 8 9 _ [CASE=NOM]; 8 9 n [CASE=GEN]; 9 10 kin [CLIT=KIN];
        9 11 _ [BOUNDARY=COMPOUND]; 11 1 _ [WORD_ID=;
        7 12 ton [DRV=TON]; 7 12 mainen [DRV=MAINEN]; 12 13 _ [CMP=POS]; 13 8 _ [NUM=SG]"""
    rows = [
        ["@_EPSILON_SYMBOL_@" if x == "_" else x for x in arc.split()] for arc in arcs.split(";")
    ]
    return Transducer("\n".join([*map("\t".join, rows), "9", "10"]))


def test_the_walk_stops_at_clitics_and_compounds_and_keeps_attested_derivatives():
    talo, taloton = Vocabulary(toy_transducer(), attested={"taloton"}).lexemes()
    assert (talo.lemma, talo.forms()) == ("talo", [("talo", NOM), ("talon", GEN)])
    assert taloton.lemma == "taloton"
    assert ("taloton", "UPOS=ADJ|CMP=POS|NUM=SG|CASE=NOM") in taloton.forms()


@pytest.mark.parametrize(
    ("lemma", "tag", "rival", "in_core", "junk"),
    [
        ("talossa", NOM, INE, False, True),
        ("perusta", NOM, "UPOS=NOUN|NUM=SG|CASE=ELA", True, False),
        ("isompi", "UPOS=ADJ|CMP=POS", "UPOS=ADJ|CMP=CMP|NUM=SG|CASE=NOM", False, True),
        ("tuon", "UPOS=ADV", "UPOS=PRON|PRONTYPE=DEM|NUM=SG|CASE=GEN", True, True),
        ("siksi", "UPOS=ADV", "UPOS=PRON|PRONTYPE=DEM|NUM=SG|CASE=TRA", True, False),
        ("harvoin", "UPOS=ADV", "UPOS=PRON|PRONTYPE=IND|NUM=PL|CASE=INS", True, False),
        ("eiköhän", "UPOS=ADV", "", False, True),
    ],
)
def test_forms_listed_as_words_are_junk(lemma, tag, rival, in_core, junk):
    assert is_junk(word(lemma, lemma, [("", tag)]), [rival], in_core) == junk


def test_an_ambiguous_form_goes_to_the_word_whose_other_forms_occur():
    kala, kalan = estimate([noun("kala"), noun("kalan")], [], {"kala": 900, "kalan": 500})
    assert kala.frequency + kalan.frequency == pytest.approx(1400)
    assert kala.frequency > 2 * kalan.frequency


def test_priors_divide_words_with_the_same_forms():
    common, name = estimate([noun("kivi"), noun("Kivi", 0.5)], [], {"kivi": 1000, "kiven": 300})
    assert 0 < name.frequency < common.frequency / 10


def test_clitics_have_both_harmonies_and_the_negative_verb_is_a_word():
    tails = {tail.text: tail for tail in affixes.tails([INE, "UPOS=SCONJ|SUBCAT=ELIDED"])}
    assert tails["kin"].tags[INE] == INE + "|CLIT=KIN"
    assert (tails["han"].negated, tails["hän"].negated, tails["kin"].needs) == (False, True, "")
    assert tails["emme"].words == ("emme",)
    että = word("että", "ett", [("", "UPOS=SCONJ|SUBCAT=ELIDED")])
    ((_, tag),) = Index([että], list(tails.values())).readings("ettemme")
    assert tags.universal(tag) == ("SCONJ", "Number=Plur|Person=1|Polarity=Neg")


def test_spoken_forms_leave_written_words_alone():
    taas = word("taas", "taas", [("", "UPOS=ADV")], 1e6)
    spoken = spoken_lexemes([noun("talo", 1e5), noun("taa", 1e4), noun("harvo", 5), taas])
    assert [lexeme.forms() for lexeme in spoken] == [[("talos", INE + "|STYLE=NONSTANDARD")]]


@pytest.mark.parametrize(
    ("segmentations", "pieces"),
    [
        (["yö{WB}paita", "yö{hyph?}pa{MB}i{MB}ta"], ("yö", "paita")),
        (["marja{MB}n{hyph?}poimija"], ("marjan", "poimija")),
        (["kerra{MB}n{hyph?}nainen", "kerrannainen"], ()),
        (["peru{hyph?}lainen"], ()),
        ([], ()),
    ],
)
def test_seams(segmentations, pieces):
    assert choose_seams(segmentations) == pieces


def test_parts_are_lemmas_and_gain_from_their_compounds():
    compound = noun("talonmies", 100)._replace(parts=("talon", "mies"))
    talo, talonmies = with_parts([noun("talo", 0), compound], affixes.modifier_tags([NOM, GEN]))
    assert talonmies.parts == ("talo", "mies")
    assert talo.frequency > 0


def test_derivations_need_their_verb():
    verb = word("tehdä", "te", [("kemä", "UPOS=VERB|VOICE=ACT|PCP=AGENT|NUM=SG|CASE=NOM")])
    nouns = [noun(lemma) for lemma in ("tekijä", "tekeminen", "ihminen", "marja", "mahdollisuus")]
    marked = with_derivations([verb, *nouns], {})[1:]
    kinds = [tags.fields_of(lexeme.pattern[0].tag).get("DRV") for lexeme in marked]
    assert kinds == ["JA", "MINEN", None, None, "LLINEN+VS"]


@pytest.mark.parametrize(
    ("form", "lemma", "upos", "tag", "new_lemma", "feats"),
    [
        ("kissoilla", "kissa", "NOUN", "N,NUM_Pl,CASE_Ade", "kissa", "Case=Ade|Number=Plur"),
        (
            "uiminen",
            "uida",
            "NOUN",
            "N,DRV_Der_minen,NUM_Sg,CASE_Nom",
            None,
            "Case=Nom|Number=Sing",
        ),
        ("illalla", "ilta", "ADV", "N,NUM_Sg,CASE_Ade", None, None),
        ("kissa", None, "NOUN", None, None, None),
    ],
)
def test_old_labels_stay_only_where_they_agree(form, lemma, upos, tag, new_lemma, feats):
    assert modernise(GoldWord(form, lemma, upos, None, tag)) == GoldWord(
        form, new_lemma, upos, feats
    )


def corrector(*lexemes):
    return LemmaCorrector(Language(lexemes, tags.universal))


def test_an_old_lemma_gives_way_to_a_far_commoner_word():
    correct = corrector(noun("kalan", 10), noun("kala", 1000))
    old = GoldWord("Kalanssa", "kalan", "NOUN", "Case=Ine")
    assert correct(old) == old  # no other word has this form
    rival = corrector(
        word("kanna", "kanna", [("n", GEN)], 1), word("kanta", "kan", [("nan", GEN)], 99)
    )
    assert rival(GoldWord("kannan", "kanna", "NOUN", "Case=Gen")) == GoldWord(
        "kannan", "kanta", "NOUN", "Case=Gen"
    )
    # A compound's lemma is unknown, and features that only the old lemma had go with it.
    assert rival(GoldWord("puukannan", "puukanna", "NOUN", "Case=Nom")) == GoldWord(
        "puukannan", None, "NOUN"
    )


def test_an_old_lemma_stays_if_it_is_the_form_or_the_rival_is_of_another_class():
    correct = corrector(noun("kalan", 10), noun("kala", 1000))
    for old in (GoldWord("kalan", "kalan", "NOUN"), GoldWord("kalan", "kalata", "VERB")):
        assert correct(old) == old


def test_a_conjunction_and_its_negative_verb_are_two_words():
    assert list(syntactic_words(GoldWord("Vaikkemme", upos="VERB"))) == [
        GoldWord("Vaikk", "vaikka", "SCONJ"),
        GoldWord("emme", "ei", "AUX"),
    ]
    assert list(syntactic_words(GoldWord("ettone"))) == [GoldWord("ettone")]


def test_a_conditional_is_connegative_only_in_a_negated_clause():
    verb = GoldWord("uisi", "uida", "VERB", "Mood=Cnd|Number=Sing|Person=3")
    sentence = [GoldWord("ei", "ei", "AUX"), verb, GoldWord(",", upos="PUNCT"), verb]
    _, negated, _, plain = with_connegatives(sentence)
    assert (negated.feats, plain) == ("Connegative=Yes|Mood=Cnd|VerbForm=Fin", verb)


@pytest.mark.parametrize(
    ("lemma", "stem", "suffix", "tag", "spoken"),
    [
        ("kapea", "kape", "an", "UPOS=ADJ|CMP=POS|NUM=SG|CASE=GEN", "kapeen"),
        ("kapea", "kape", "aa", "UPOS=ADJ|CMP=POS|NUM=SG|CASE=PAR", "kapeeta"),
        ("ostaa", "ost", "aisi", "UPOS=VERB|VOICE=ACT|MOOD=COND|PERS=SG3", "ostas"),
        ("kadota", "ka", "toaa", "UPOS=VERB|VOICE=ACT|MOOD=INDV|TENSE=PRESENT|PERS=SG3", "katoo"),
        ("maalata", "maala", "si", "UPOS=VERB|VOICE=ACT|MOOD=INDV|TENSE=PAST|PERS=SG3", "maalas"),
        ("etsiä", "etsi", "n", "UPOS=VERB|VOICE=ACT|MOOD=INDV|TENSE=PRESENT|PERS=SG1", "ettin"),
        ("keltainen", "keltai", "sen", "UPOS=ADJ|CMP=POS|NUM=SG|CASE=GEN", "keltasen"),
        ("nopeasti", "nopeasti", "", "UPOS=ADV", "nopeesti"),
        ("kotiin", "kotiin", "", "UPOS=ADV", "kotii"),
    ],
)
def test_spoken_forms(lemma, stem, suffix, tag, spoken):
    lexemes = spoken_lexemes([word(lemma, stem, [(suffix, tag)], 1e5)])
    readings = {(lexeme.lemma, *form) for lexeme in lexemes for form in lexeme.forms()}
    assert (lemma, spoken, tag + "|STYLE=NONSTANDARD") in readings


def test_a_spoken_form_that_the_teacher_lists_prefers_the_written_lemma():
    written, listed = (word(each, each, [("", "UPOS=ADV")]) for each in ("nopeasti", "nopeesti"))
    (spoken,) = spoken_lexemes([written._replace(frequency=1e5), listed._replace(frequency=5e3)])
    assert (spoken.lemma, spoken.stem) == ("nopeasti", "nopeesti")
    assert spoken.frequency > 5e3


def test_a_clitic_doubles_its_consonant_only_after_some_forms():
    connegative = "UPOS=VERB|MOOD=INDV|TENSE=PRESENT|NEG=CON"
    (tail,) = (tail for tail in affixes.tails([INE, connegative]) if tail.text == "kkaan")
    assert tail.tags == {connegative: connegative + "|STYLE=NONSTANDARD|CLIT=KAAN"}


def test_a_name_that_is_used_in_the_plural_gets_a_plural_lemma():
    cells = {"": "SG|CASE=NOM", "n": "SG|CASE=GEN", "t": "PL|CASE=NOM", "en": "PL|CASE=GEN"}
    endings = [(end, f"UPOS=PROPN|NUM={cell}") for end, cell in cells.items()]
    name = word("Alppi", "Alppi", [*endings, ("lla", "UPOS=PROPN|NUM=PL|CASE=ADE")])
    counts = {"alppit": 500, "alppien": 300, "alppilla": 200}
    (plural,) = plural_nouns([name], counts)
    assert plural.lemma == "Alppit"
    assert {form for form, _ in plural.forms()} == {"Alppit", "Alppien", "Alppilla"}
    assert not list(plural_nouns([name], counts | {"alppin": 100}))


@pytest.mark.parametrize(
    ("stem", "lemmas"), [("šamaan", ["šamaani"]), ("shamaan", ["shamaani"]), ("samaan", [])]
)
def test_a_lemma_is_spelled_like_its_forms(stem, lemmas):
    assert [entry.lemma for entry in as_spelled(Entry("šamaani", stem, "", 0))] == lemmas


def test_english_words_are_foreign_unless_finnish_has_borrowed_them():
    english = {"the": 5e7, "window": 5e4, "video": 3e5, "seldom": 5e3}
    lexemes = english_lexemes({"the": 2e5, "window": 400, "video": 2e5}, english)
    classes = {each.lemma: {tags.upos_of(tag) for _, tag in each.forms()} for each in lexemes}
    assert classes == {"the": {"X", "PROPN"}, "The": {"X"}, "window": {"X"}}


def test_compared_participles_get_stems_of_their_own():
    kinds = [("va", "POS"), ("vampi", "CMP"), ("vin", "SUP")]
    teacher = "UPOS=VERB VOICE=ACT PCP=VA CMP={} NUM=SG CASE=NOM"
    verb = pattern_of((end, tags.convert(labels(teacher.format(kind)))) for end, kind in kinds)
    rest, ((infix, compared),) = split_compared(verb)
    assert [suffix for _, suffix, _ in rest] == ["va"]
    assert [infix + suffix for _, suffix, _ in compared] == ["vampi", "vin"]
    assert "Degree=Sup" in tags.universal(compared[1].tag)[1]
    participles = [Lexeme(lemma, "sopiv", compared) for lemma in ("sopia", "dropped")]
    (kept,) = with_frequencies(participles, [Lexeme("sopia", "sopi", rest, 1e6)])
    assert kept.lemma == "sopia"
    assert 0 < kept.frequency < 1e4


def test_a_noun_is_not_derived_from_a_far_rarer_verb():
    cells = {
        "uma": "UPOS=VERB|VOICE=ACT|PCP=AGENT|NUM=SG|CASE=NOM",
        "unut": "UPOS=VERB|VOICE=ACT|PCP=NUT|NUM=SG|CASE=NOM",
    }
    lexemes = [word("hukua", "huk", cells.items()), noun("huku")]
    for uses, kind in ((500, "U"), (5, None)):
        _, marked = with_derivations(lexemes, {"huku": 1000, "hukunut": uses})
        assert tags.fields_of(marked.pattern[0].tag).get("DRV") == kind


def test_a_part_that_is_a_compound_gives_its_own_parts():
    inner = noun("talomies")._replace(parts=("talo", "mies"))
    outer = noun("talomiesvuoro")._replace(parts=("talomies", "vuoro"))
    _, found = with_parts([inner, outer], affixes.modifier_tags([NOM]))
    assert found.parts == ("talo", "mies", "vuoro")


@pytest.mark.parametrize(
    ("gold", "feats"),
    [
        (("ui", "uida", "VERB", "Mood=Ind|Tense=Pres"), "Connegative=Yes|Mood=Ind|Tense=Pres"),
        (("iso", "iso", "ADJ", "Case=Nom"), "Case=Nom|Degree=Pos"),
        (("ilman", "ilman", "ADP", "_", "Adp,SUBCAT_Pr"), "AdpType=Prep"),
        (("aina", "aina", "ADV", "_"), None),
    ],
)
def test_core_features_gain_those_that_they_imply(gold, feats):
    assert completed(GoldWord(*gold)) == GoldWord(*gold[:3], feats)


def test_an_old_third_person_may_be_the_zero_person():
    old = GoldWord("voi", "voida", "AUX", "Mood=Ind|Number=Sing|Person=3|Tense=Pres")
    assert without_third_person(old).feats == "Mood=Ind|Number=Sing|Tense=Pres"
    pronoun = GoldWord("hän", "hän", "PRON", "Number=Sing|Person=3")
    assert without_third_person(pronoun) == pronoun


def test_dated_labels_are_updated():
    assert updated(GoldWord("tulossa", "tulo", "NOUN"))[1:3] == ("tulla", "VERB")
    been = GoldWord("ollut", "olla", "AUX", "Number=Plur|Voice=Pass")
    assert updated(been).feats == "Number=Sing|Voice=Act"


@pytest.mark.parametrize(("before", "kind"), [("tietää", "Int"), ("kaikki", "Rel")])
def test_an_indirect_question_has_an_interrogative(before, kind):
    what = GoldWord("mitä", "mikä", "PRON", "PronType=Rel")
    *_, found = with_questions([GoldWord(before, before), GoldWord(",", upos="PUNCT"), what])
    assert found.feats == f"PronType={kind}"
