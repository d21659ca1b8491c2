"""The training part of TDT: its UD labels or, where those are lost, the sound pre-UD ones."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import zip_longest
from pathlib import Path

from morph.bundling.fi.affixes import NEGATIVES
from morph.bundling.fi.frequency import Index, rarity_of
from morph.bundling.fi.grammar import ASKING, ELIDED, PLURAL_NOUNS
from morph.bundling.fi.tags import CASES, PERSONS, VERBS, fields_of, tag_of, universal, upos_of
from morph.bundling.genres import sentences_with
from morph.lexicon.language import GoldWord, Language
from morph.training.data.agreement import loose_lemma
from morph.training.treebank import read_treebank

IMPLAUSIBLE = 2  # how many times likelier another lemma must be to replace the old one
# The old word classes that agree with each UPOS.
AGREEING = {
    "NOUN": ("N",),
    "PROPN": ("N",),
    "ADJ": ("A", "Num", "Pron"),
    "PRON": ("Pron", "A"),
    "NUM": ("Num",),
    "VERB": ("V",),
    "AUX": ("V",),
    "ADV": ("Adv", "Adp"),
    "ADP": ("Adp", "Adv"),
    "CCONJ": ("C",),
    "SCONJ": ("C",),
}
OLD_LABELS = {
    "NUM_Sg": ("NUM", "SG"),
    "NUM_Pl": ("NUM", "PL"),
    **{f"CASE_{case.title()}": ("CASE", case) for case in CASES},
    **{f"PRS_{person.title()}": ("PERS", person) for person in PERSONS},
    **{f"POSS_Px{person.title()}": ("POSS", person) for person in (*PERSONS, "3")},
    "VOICE_Act": ("VOICE", "ACT"),
    "VOICE_Pass": ("VOICE", "PSS"),
    "MOOD_Ind": ("MOOD", "INDV"),
    "MOOD_Cond": ("MOOD", "COND"),
    "MOOD_Imprt": ("MOOD", "IMPV"),
    "MOOD_Pot": ("MOOD", "POTN"),
    "TENSE_Prs": ("TENSE", "PRESENT"),
    "TENSE_Prt": ("TENSE", "PAST"),
    "NEG_ConNeg": ("NEG", "CON"),
    "INF_Inf1": ("INF", "A"),
    "INF_Inf2": ("INF", "E"),
    "INF_Inf3": ("INF", "MA"),
    "PCP_PrsPrc": ("PCP", "VA"),
    "PCP_PrfPrc": ("PCP", "NUT"),
    "PCP_AgPcp": ("PCP", "AGENT"),
    "CMP_Comp": ("CMP", "CMP"),
    "CMP_Superl": ("CMP", "SUP"),
    "SUBCAT_Po": ("ADPTYPE", "POST"),
    "SUBCAT_Pr": ("ADPTYPE", "PREP"),
    "SUBCAT_Rel": ("PRONTYPE", "REL"),
    "SUBCAT_Interr": ("PRONTYPE", "INT"),
}
PROGRESSIVES = {"tulossa": "tulla", "menossa": "mennä"}
ONLY_IN_OLD_TAGS = ("AdpType", "PronType", "Connegative")
# The fields of the old tags that still hold for each UPOS.
NOMINAL = ("NUM", "CASE", "POSS")
VERBAL = (*NOMINAL, "PERS", "VOICE", "MOOD", "TENSE", "NEG", "INF", "PCP")
TRUSTED = {
    **dict.fromkeys(("NOUN", "PROPN", "NUM"), NOMINAL),
    **dict.fromkeys(("VERB", "AUX"), VERBAL),
    "ADJ": (*NOMINAL, "CMP"),
    "PRON": (*NOMINAL, "PRONTYPE"),
    "ADP": ("ADPTYPE",),
}


def training_sentences(path: Path, language: Language) -> list[list[GoldWord]]:
    correct, sentences = cache(LemmaCorrector(language)), []
    has_ud_labels = sentences_with(path, "gold", ".*feats")
    for sentence, is_ud in zip(read_treebank(path), has_ud_labels, strict=True):
        labelled = map(completed if is_ud else modernise, sentence)
        words = [part for word in labelled for part in syntactic_words(word)]
        if not is_ud:
            words = list(map(without_third_person, with_connegatives(list(map(correct, words)))))
        sentences.append(list(with_questions(list(map(updated, words)))))
    return sentences


@cache
def completed(word: GoldWord) -> GoldWord:
    """A word with UD's lemma and core features, and those that they or its old tag imply."""
    features = fields_of(word.feats or "_")
    features.pop("_", None)
    old = modernise(word)
    implied = fields_of(old.feats or "")
    features |= {name: implied[name] for name in ONLY_IN_OLD_TAGS if name in implied}
    if "Mood" in features and features.keys().isdisjoint(("Person", "Voice")):
        features["Connegative"] = "Yes"
    if word.upos == "ADJ" and "Case" in features and "Ord" not in (word.tag or ""):
        features.setdefault("Degree", "Pos")
    feats = "|".join(f"{name}={features[name]}" for name in sorted(features, key=str.lower))
    if old.upos != word.upos:  # eikä
        return GoldWord(word.form, "ei", old.upos, feats or None)
    # This release still gives vaalit the lemma vaali.
    is_dated = "Number=Plur" in feats and (word.lemma or "").endswith(tuple(PLURAL_NOUNS))
    return GoldWord(word.form, None if is_dated else word.lemma, word.upos, feats or None)


def with_connegatives(sentence: Sequence[GoldWord]) -> Iterator[GoldWord]:
    """The old tags take the conditional in "ei olisi" for a third person."""
    negated = False
    for word in sentence:
        if negated and "Mood=Cnd|Number=Sing|Person=3" in (word.feats or ""):
            word = word._replace(feats="Connegative=Yes|Mood=Cnd|VerbForm=Fin")
        negated = word.lemma == "ei" or (negated and word.upos not in ("PUNCT", "SCONJ"))
        yield word


def without_third_person(word: GoldWord) -> GoldWord:
    """The old tags have no zero person, so their third may be either."""
    if word.upos in VERBS and "Number=Sing|Person=3" in (word.feats or ""):
        return word._replace(feats=(word.feats or "").replace("|Person=3", ""))
    return word


def updated(word: GoldWord) -> GoldWord:
    """Mends the labels that later releases changed."""
    form, feats = word.form.lower(), word.feats or ""
    if form in PROGRESSIVES and word.upos == "NOUN":
        return GoldWord(word.form, PROGRESSIVES[form], "VERB", "Case=Ine|VerbForm=Inf")
    if form == "ollut" and "Voice=Pass" in feats:  # not the plural of oltu
        return word._replace(feats=feats.replace("Plur", "Sing").replace("Pass", "Act"))
    return word


def with_questions(sentence: Sequence[GoldWord]) -> Iterator[GoldWord]:
    """The old tags often take the mikä of an indirect question for a relative pronoun."""
    before = None
    for word, after in zip_longest(sentence, sentence[1:]):
        asks = before is None or before.lemma in ASKING or (after and after.form == "tahansa")
        if word.lemma == "mikä" and word.feats and asks:
            yield word._replace(feats=word.feats.replace("PronType=Rel", "PronType=Int"))
        else:
            yield word
        before = before if word.upos in ("PUNCT", "ADV") else word


def syntactic_words(word: GoldWord) -> Iterator[GoldWord]:
    """Splits ettei, which this release of the treebank mostly leaves whole."""
    for host, (lemma, upos) in ELIDED.items():
        if word.form.lower().startswith(host) and word.form[len(host) :] in NEGATIVES:
            yield GoldWord(word.form[: len(host)], lemma, upos)
            yield GoldWord(word.form[len(host) :], "ei", "AUX")
            return
    yield word


class LemmaCorrector:
    """Within a word class a program chose the old labels, blind to frequency: vuosi as vuo + si."""

    def __init__(self, language: Language) -> None:
        self._lexemes = language.lexemes
        self._index = Index(language.lexemes, language.tails)

    def __call__(self, word: GoldWord) -> GoldWord:
        if word.lemma is None or word.upos is None:
            return word
        form, old = word.form.lower(), loose_lemma(word.lemma)
        listed = any(upos_of(tag) == word.upos for _, tag in self._index.readings(form))
        readings = [
            ((lexeme.frequency + 1) * rarity_of(tag), lexeme.lemma, tag)
            for number, tag in self._index.head_readings(form, word.upos)
            for lexeme in [self._lexemes[number]]
        ]
        if not readings or (word.upos == "PROPN" and not listed):
            return word
        fits = str.__eq__ if listed else str.endswith
        odds = max(
            (odds for odds, lemma, _ in readings if fits(old, loose_lemma(lemma))), default=0
        )
        best_odds, best, _ = max(readings)
        if word.upos == "ADV" and form.endswith(("kaan", "kään")) and listed:
            return word._replace(lemma=max(readings, key=lambda each: len(each[1]))[1])  # ainakaan
        if odds * IMPLAUSIBLE > best_odds or (odds and old == form):
            return word
        old_features = set((word.feats or "").split("|"))
        holds = any(
            lemma == best and old_features <= set(universal(tag)[1].split("|"))
            for _, lemma, tag in readings
        )
        return word._replace(lemma=best if listed else None, feats=word.feats if holds else None)


def modernise(word: GoldWord) -> GoldWord:
    """A word with its old tag as FEATS, and without the labels that its UPOS contradicts."""
    old_class, *labels = (word.tag or "_").split(",")
    upos = word.upos or ""
    if upos == "VERB" and re.fullmatch(f"({'|'.join(NEGATIVES)})kä", word.form.lower()):
        upos, word = "AUX", word._replace(upos="AUX")
    if old_class not in AGREEING.get(upos, ()):
        return GoldWord(word.form, upos=word.upos)
    fields = dict(OLD_LABELS[label] for label in labels if label in OLD_LABELS)
    fields = {key: value for key, value in fields.items() if key in TRUSTED.get(upos, ())}
    if "NEG" in fields:
        fields.pop("VOICE", None)
    if not word.form[:1].isalpha():
        fields = {}  # UD gives digits no case
    feats = universal(tag_of({"UPOS": upos, **fields}))[1]
    lemma = word.lemma
    # The old lemma of a derivative is its base, and that of an unknown word often its form.
    if any(label.startswith(("DRV_", "OTHER_UNK")) for label in labels):
        lemma = None
    return GoldWord(word.form, lemma, word.upos, None if feats == "_" else feats)
