"""What the recipes learn or correct by rules that know no language."""

from morph.bundling.reinflection import Grammar, reinflected
from morph.bundling.sound_changes import sound_changes
from morph.lexicon.patterns import Lexeme, Supplement

GRAMMAR = Grammar(lambda _: "N", lambda pattern: [each[1:] for each in pattern], lambda _: None)
WEAK = (Supplement("", "ta", "Nom"), Supplement("", "an", "Gen"))
STRONG = (Supplement("", "", "Nom"), Supplement("", "n", "Gen"))
MODELS = [Lexeme(f"{start}otta", f"{start}ot", WEAK) for start in ("k", "l", "m", "p", "r", "s")]


def genitive(lemma, counts, parts=()):
    trusted = {(each.lemma, "N") for each in MODELS}
    *models, word = reinflected(
        [*MODELS, Lexeme(lemma, lemma, STRONG, 1, parts)], trusted, counts, GRAMMAR
    )
    assert models == MODELS
    return word.forms()[1][0]


def test_a_word_follows_its_last_part_or_the_words_that_end_like_it():
    assert genitive("isokotta", {}, ("iso", "kotta")) == "isokotan"
    assert genitive("zotta", {}) == "zotan"
    assert genitive("zutta", {}) == "zuttan"


def test_text_has_the_last_word():
    assert genitive("isokotta", {"isokottan": 50}, ("iso", "kotta")) == "isokottan"
    assert genitive("zotta", {"zottan": 50, "zotan": 900}) == "zotan"


def test_only_regular_sound_changes_are_learnt():
    stems = [start + vowel for start in "hjklmprstv" for vowel in "ae"]
    pairs = {(f"{stem}los", f"{stem}lossa") for stem in stems} | {("mä", "minä"), ("on", "on")}
    assert [rule[:2] for rule in sound_changes(pairs)] == [("s$", "ssa$")]
