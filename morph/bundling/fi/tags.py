"""The Finnish tag set: OMorFi's names, with the distinctions that UD Finnish-TDT makes."""

import re
from functools import cache

Fields = dict[str, str]

ORDER = (
    *("UPOS", "SUBCAT", "PRONTYPE", "NUMTYPE", "ADPTYPE", "ABBR", "FOREIGN", "DRV", "CMP", "VOICE"),
    *("MOOD", "TENSE", "PERS", "NEG", "INF", "PCP", "NUM", "CASE", "POSS", "STYLE", "CLIT"),
    "BOUND",
)
CASES = (
    *("NOM", "GEN", "PAR", "ACC", "INE", "ELA", "ILL", "ADE"),
    *("ABL", "ALL", "ESS", "TRA", "ABE", "INS", "COM"),
)
NUMBERS = {"SG": "Sing", "PL": "Plur"}
PERSONS = ("SG1", "SG2", "SG3", "PL1", "PL2", "PL3")
FEATURES = {
    "SUBCAT=NEG": "Polarity=Neg",
    "SUBCAT=REFLEXIVE": "Reflex=Yes",
    **{
        f"PRONTYPE={kind}": f"PronType={kind.title()}"
        for kind in ("DEM", "IND", "INT", "PRS", "REL")
    },
    "PRONTYPE=REC": "PronType=Rcp",
    "NUMTYPE=CARD": "NumType=Card",
    "NUMTYPE=ORD": "NumType=Ord",
    "ADPTYPE=POST": "AdpType=Post",
    "ADPTYPE=PREP": "AdpType=Prep",
    "ABBR=YES": "Abbr=Yes",
    "FOREIGN=FOREIGN": "Foreign=Yes",
    **{f"CMP={degree}": f"Degree={degree.title()}" for degree in ("POS", "CMP", "SUP")},
    "VOICE=ACT": "Voice=Act",
    "VOICE=PSS": "Voice=Pass",
    "MOOD=INDV": "Mood=Ind",
    "MOOD=COND": "Mood=Cnd",
    "MOOD=IMPV": "Mood=Imp",
    "MOOD=POTN": "Mood=Pot",
    "MOOD=OPT": "Mood=Opt",
    "TENSE=PRESENT": "Tense=Pres",
    "TENSE=PAST": "Tense=Past",
    **{f"PERS={who}": f"Number={NUMBERS[who[:2]]}|Person={who[2]}" for who in (*PERSONS, "SG0")},
    "NEG=CON": "Connegative=Yes",
    "INF=A": "InfForm=1|VerbForm=Inf",
    "INF=E": "InfForm=2|VerbForm=Inf",
    "INF=MA": "InfForm=3|VerbForm=Inf",
    "INF=MAISILLA": "InfForm=5|VerbForm=Inf",
    "PCP=VA": "PartForm=Pres|VerbForm=Part",
    "PCP=NUT": "PartForm=Past|VerbForm=Part",
    "PCP=AGENT": "PartForm=Agt|VerbForm=Part",
    "PCP=NEG": "PartForm=Neg|VerbForm=Part",
    **{f"NUM={number}": f"Number={name}" for number, name in NUMBERS.items()},
    **{f"CASE={case}": f"Case={case.title()}" for case in CASES},
    **{f"POSS={who}": f"Number[psor]={NUMBERS[who[:2]]}|Person[psor]={who[2]}" for who in PERSONS},
    "POSS=3": "Person[psor]=3",
    "STYLE=NONSTANDARD": "Style=Coll",
    "STYLE=ARCHAIC": "Style=Arch",
}
LISTS = {"DRV": "Derivation", "CLIT": "Clitic"}  # several values are joined by +
STYLES = {"ARCHAIC": "ARCHAIC", "DIALECTAL": "NONSTANDARD", "NONSTANDARD": "NONSTANDARD"}
VERBS = ("VERB", "AUX")
FOREIGN = "UPOS=X|FOREIGN=FOREIGN"
NAME = "UPOS=PROPN|NUM=SG|CASE=NOM"
KEPT_SUBCATEGORIES = ("NEG", "REFLEXIVE")


def fields_of(tag: str) -> Fields:
    return {key: value for key, _, value in (field.partition("=") for field in tag.split("|"))}


def tag_of(fields: Fields) -> str:
    return "|".join(f"{key}={fields[key]}" for key in ORDER if fields.get(key))


@cache
def retag(tag: str, **changes: str) -> str:
    """The tag with some fields set; an empty value removes one."""
    return tag_of(fields_of(tag) | changes)


def upos_of(tag: str) -> str:
    return tag.partition("|")[0].removeprefix("UPOS=")


def universal(tag: str) -> tuple[str, str]:
    """A tag's UPOS and FEATS."""
    fields = fields_of(tag)
    features: Fields = {}
    if "VOICE" in fields or "MOOD" in fields:
        features["VerbForm"] = "Fin"
    for key, value in fields.items():
        if key in LISTS:
            features[LISTS[key]] = ",".join(sorted(value.title().split("+")))
        elif f"{key}={value}" in FEATURES:
            features |= fields_of(FEATURES[f"{key}={value}"])
    names = sorted(features, key=str.lower)
    return fields["UPOS"], "|".join(f"{name}={features[name]}" for name in names) or "_"


@cache
def convert(labels: str) -> str | None:
    """Our tag for OMorFi's [UPOS=NOUN][NUM=SG][CASE=INE], or None if TDT has no such reading."""
    pairs = re.findall(r"\[(\w+)=([^]]*)\]", labels)
    fields = dict(pairs)
    degrees = [value for key, value in pairs if key == "CMP" and value != "POS"]
    derivation = fields.pop("DRV", "")
    if len(degrees) > 1 or (degrees and fields["UPOS"] in VERBS and "PCP" not in fields):
        return None  # parempi compared again
    if degrees:
        fields["CMP"] = degrees[0]
    if fields.get("SUBCAT") not in KEPT_SUBCATEGORIES:
        fields["SUBCAT"] = ""
    fields["STYLE"] = STYLES.get(fields.get("STYLE", ""), "")
    if "ABBR" in fields:
        fields["ABBR"] = "YES"
    if "BOUNDARY" in fields:
        usable = "CASE" not in fields and "PCP" not in fields and not degrees
        return tag_of({"UPOS": fields["UPOS"], "BOUND": "YES"}) if usable else None
    if fields["UPOS"] in VERBS:
        return _verb(fields, derivation)
    _settle_nominal(fields)
    return tag_of(fields)


def _verb(fields: Fields, derivation: str) -> str | None:
    infinitive = fields.get("INF")
    if infinitive == "MINEN" or (infinitive == "A" and fields.get("NUM") == "PL"):
        return None
    if "NEG" in fields and fields.get("TENSE") == "PAST":
        return None  # "en tehnyt" has the participle
    if fields.get("CMP") == "POS":
        fields["CMP"] = ""
    if derivation == "NUT":  # as the teacher has it for olla alone
        fields |= {"VOICE": "ACT", "PCP": derivation}
    elif derivation == "MAISILLA":
        fields["INF"] = derivation
    if fields.get("PCP") in ("AGENT", "NEG"):
        fields["VOICE"] = "ACT"
    if infinitive:
        fields["NUM"] = "SG" if fields["VOICE"] == "ACT" else ""
    if fields.get("CASE") == "LAT":
        fields["CASE"] = ""
    if fields.get("PERS") == "SG0":
        return None  # the teacher has it for every verb, but only in some tenses
    if fields.get("PERS") == "PE4":
        fields["PERS"] = ""
    if "NEG" in fields and fields.get("VOICE") == "ACT":
        fields["VOICE"] = ""
    return tag_of(fields)


def _settle_nominal(fields: Fields) -> None:
    if fields.get("NUMTYPE") == "ORD":
        fields |= {"UPOS": "ADJ", "CMP": ""}
    elif fields["UPOS"] == "NUM":
        fields["NUMTYPE"] = "CARD"
    else:
        fields["NUMTYPE"] = ""
    if fields["UPOS"] != "PRON":
        fields["PRONTYPE"] = ""
    if fields["UPOS"] != "ADJ":
        fields["CMP"] = ""  # TDT gives no degree to an adverb that is its own lemma
    if fields["UPOS"] == "ADP":
        fields.setdefault("ADPTYPE", "POST")
