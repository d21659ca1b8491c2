"""SGJP tags in Universal Dependencies terms, after the Polish PDB treebank.

Where UPOS or features depend on the lexeme, the tag ends in a qualifier: `adj:sg:nom:f:pos/dem`
is a demonstrative determiner. What stands before the slash is always a plain SGJP tag.
"""

from functools import cache
from itertools import product

from morph.lexicon.universal import format_features

FINITE = "Mood=Ind|VerbForm=Fin|Voice=Act"

# Each grammatical class, with its UPOS and the features that all its forms have.
CLASSES = {
    "adj": ("ADJ", ""),
    "adja": ("ADJ", "Hyph=Yes"),
    "adjc": ("ADJ", "Variant=Short"),
    "adjp": ("ADJ", "PrepCase=Pre"),
    "adv": ("ADV", ""),
    "aglt": ("AUX", ""),
    "bedzie": ("VERB", "Mood=Ind|Tense=Fut|VerbForm=Fin"),
    "brev": ("NOUN", "Abbr=Yes"),
    "comp": ("SCONJ", ""),
    "cond": ("VERB", "Mood=Cnd|VerbForm=Fin|Voice=Act"),
    "conj": ("CCONJ", ""),
    "depr": ("NOUN", "Polite=Depr"),
    "dig": ("X", "NumForm=Digit"),
    "fin": ("VERB", f"{FINITE}|Tense=Pres"),
    "frag": ("X", ""),
    "ger": ("NOUN", "VerbForm=Vnoun"),
    "ign": ("X", ""),
    "imps": ("VERB", f"{FINITE}|Person=0|Tense=Past"),
    "impt": ("VERB", "Mood=Imp|VerbForm=Fin|Voice=Act"),
    "inf": ("VERB", "VerbForm=Inf|Voice=Act"),
    "interj": ("INTJ", ""),
    "interp": ("PUNCT", ""),
    "num": ("NUM", "NumForm=Word"),
    "numcomp": ("NUM", "Hyph=Yes|NumForm=Word"),
    "pact": ("ADJ", "VerbForm=Part|Voice=Act"),
    "pacta": ("ADJ", "Hyph=Yes|VerbForm=Part|Voice=Act"),
    "pant": ("VERB", "Tense=Past|VerbForm=Conv|Voice=Act"),
    "part": ("PART", ""),
    "pcon": ("VERB", "Tense=Pres|VerbForm=Conv|Voice=Act"),
    "ppas": ("ADJ", "VerbForm=Part|Voice=Pass"),
    "ppron12": ("PRON", "PronType=Prs"),
    "ppron3": ("PRON", "PronType=Prs"),
    "praet": ("VERB", f"{FINITE}|Tense=Past"),
    "pred": ("VERB", "Mood=Ind|Tense=Pres|VerbForm=Fin|VerbType=Quasi"),
    "pref": ("X", "Hyph=Yes"),
    "prep": ("ADP", "AdpType=Prep"),
    "romandig": ("X", "NumForm=Roman"),
    "siebie": ("PRON", "PronType=Prs|Reflex=Yes"),
    "subst": ("NOUN", ""),
    "sym": ("SYM", ""),
    "winien": ("VERB", f"{FINITE}|Tense=Pres|VerbType=Mod"),
}

VALUES = {
    "sg": "Number=Sing",
    "pl": "Number=Plur",
    "pt": "Number=Ptan",
    "nom": "Case=Nom",
    "gen": "Case=Gen",
    "dat": "Case=Dat",
    "acc": "Case=Acc",
    "inst": "Case=Ins",
    "loc": "Case=Loc",
    "voc": "Case=Voc",
    "m1": "Animacy=Hum|Gender=Masc",
    "m2": "Animacy=Nhum|Gender=Masc",
    "m3": "Animacy=Inan|Gender=Masc",
    "f": "Gender=Fem",
    "n": "Gender=Neut",
    "pri": "Person=1",
    "sec": "Person=2",
    "ter": "Person=3",
    "pos": "Degree=Pos",
    "com": "Degree=Cmp",
    "sup": "Degree=Sup",
    "imperf": "Aspect=Imp",
    "perf": "Aspect=Perf",
    "aff": "Polarity=Pos",
    "neg": "Polarity=Neg",
    "akc": "Variant=Long",
    "nakc": "Variant=Short",
    "wok": "Variant=Long",
    "nwok": "Variant=Short",
    "praep": "PrepCase=Pre",
    "npraep": "PrepCase=Npr",
    "col": "NumType=Sets",
}

POSSESSIVE = "Poss=Yes|PronType=Prs"
PRONOUN_TYPES = {
    **{kind.lower(): f"PronType={kind}" for kind in ("Dem", "Ind", "Int", "Neg", "Rel", "Tot")},
    "poss-ind": "Poss=Yes|PronType=Ind",
    "poss-int": "Poss=Yes|PronType=Int",
    "poss-neg": "Poss=Yes|PronType=Neg",
    "poss-refl": f"{POSSESSIVE}|Reflex=Yes",
    "poss-1sg": f"{POSSESSIVE}|Number[psor]=Sing|Person=1",
    "poss-2sg": f"{POSSESSIVE}|Number[psor]=Sing|Person=2",
    "poss-1pl": f"{POSSESSIVE}|Number[psor]=Plur|Person=1",
    "poss-2pl": f"{POSSESSIVE}|Number[psor]=Plur|Person=2",
    "refl": "PronType=Prs|Reflex=Yes",
}
PRONOUN_UPOS = {"adj": "DET", "num": "DET", "subst": "PRON", "part": "PRON", "adv": "ADV"}

# The other qualifiers, each with the UPOS that it imposes, if any, and its features.
QUALIFIERS = {
    "name": ("PROPN", ""),
    "aux": ("AUX", ""),
    "adj": ("ADJ", ""),
    "adp": ("ADP", ""),
    "adv": ("ADV", ""),
    "part": ("PART", ""),
    "digit": ("", "NumForm=Digit"),
    "roman": ("", "NumForm=Roman"),
    "foreign": ("", "Foreign=Yes"),
    "comparison": ("", "ConjType=Comp"),
    "role": ("", "ConjType=Pred"),
    "operator": ("", "ConjType=Oper"),
    "negation": ("", "Polarity=Neg"),
    "question": ("", "PartType=Int"),
    "modal": ("", "PartType=Mod"),
    "post": ("", "AdpType=Post|Case=Acc"),
    "1sg": ("", "Number=Sing|Person=1"),
    "2sg": ("", "Number=Sing|Person=2"),
    "1pl": ("", "Number=Plur|Person=1"),
    "2pl": ("", "Number=Plur|Person=2"),
    "by": ("", "Mood=Cnd"),
    "on": ("", ""),
    "że": ("", ""),
    "open": ("", "PunctSide=Ini"),
    "close": ("", "PunctSide=Fin"),
    **{
        kind.lower(): ("", f"PunctType={kind}")
        for kind in "Brck Colo Comm Dash Elip Excl Peri Qest Quot Semi Slsh".split()  # noqa: SIM905
    },
}


def grammatical_class(tag: str) -> str:
    return tag.partition("/")[0].partition(":")[0]


@cache
def expand(tag: str) -> tuple[str, ...]:
    """The tags that one with dots stands for: subst:sg:gen.acc:m2 is two."""
    plain, slash, qualifiers = tag.partition("/")
    choices = product(*(position.split(".") for position in plain.split(":")))
    return tuple(":".join(values) + slash + qualifiers for values in choices)


def parse_features(text: str) -> dict[str, str]:
    return dict(feature.split("=") for feature in text.split("|") if "=" in feature)


@cache
def universal(tag: str) -> tuple[str, str]:
    """A tag's UPOS and FEATS."""
    plain, *qualifiers = tag.split("/")
    word_class, *values = plain.split(":")
    upos, class_features = CLASSES[word_class]
    features = parse_features("|".join([class_features, *(VALUES.get(v, "") for v in values)]))
    if word_class == "fin" and "perf" in values:
        features["Tense"] = "Fut"
    if word_class == "prep":
        features.pop("Case", None)  # the case that it governs is not its own
    for qualifier in qualifiers:
        if qualifier in PRONOUN_TYPES:
            upos = PRONOUN_UPOS[word_class]
            features |= parse_features(PRONOUN_TYPES[qualifier])
            features.pop("NumForm", None)
            if upos == "DET":
                features.pop("Degree", None)
            if word_class == "num" and qualifier != "ind":
                features.setdefault("NumType", "Card")
        else:
            imposed, extra = QUALIFIERS[qualifier]
            upos = imposed or upos
            features |= parse_features(extra)
            if qualifier in ("digit", "roman"):
                features["NumType"] = "Ord" if word_class == "adj" else "Card"
    return upos, format_features(features)
