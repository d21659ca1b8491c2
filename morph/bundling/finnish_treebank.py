"""The training part of TDT: gold UPOS, with what can be trusted of its pre-UD lemmas and tags."""

from pathlib import Path

from morph.bundling import finnish_grammar as grammar
from morph.bundling.finnish_tags import CASES, PERSONS, tag_of, universal
from morph.language import GoldWord
from morph.training.treebank import read_treebank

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


def treebank(data: Path) -> list[list[GoldWord]]:
    sentences = read_treebank(data / "fi" / "tdt-train-partial.conllu.gz")
    return [[modernise(word) for word in sentence] for sentence in sentences]


def modernise(word: GoldWord) -> GoldWord:
    """A word with its old tag as FEATS, and without the labels that its UPOS contradicts."""
    old_class, *labels = (word.tag or "_").split(",")
    upos = word.upos or ""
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
    if upos == "PRON":
        lemma = grammar.PRONOUN_LEMMAS.get(lemma or "", lemma)
    # The old lemma of a derivative is its base, and that of an unknown word often its form.
    if any(label.startswith(("DRV_", "OTHER_UNK")) for label in labels):
        lemma = None
    return GoldWord(word.form, lemma, word.upos, None if feats == "_" else feats)
