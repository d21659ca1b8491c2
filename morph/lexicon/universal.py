"""UD's UPOS and FEATS for the tags of other schemes: exact for UD's own, else best effort."""

import re
from functools import lru_cache

UPOS = frozenset(
    "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()  # noqa: SIM905
)
UD_FEATURE = re.compile(r"[A-Z][A-Za-z0-9]*(\[[a-z0-9]+\])?=[A-Z0-9][A-Za-z0-9,]*")

# Each line is a meaning, then its spellings in OMorFi, NKJP, UniMorph, Giella and Apertium.
PARTS_OF_SPEECH = """
NOUN: n noun subst depr
PROPN: propn np prop proper
ADJ: a adj adja adjp adjc
ADV: adv adverb preadv
VERB: v verb vblex pred winien
VERB Mood=Ind VerbForm=Fin: fin
VERB Mood=Ind Tense=Past VerbForm=Fin: praet
VERB Mood=Imp VerbForm=Fin: impt
VERB Mood=Cnd VerbForm=Fin: cond
VERB Mood=Ind Person=0 Tense=Past VerbForm=Fin: imps
VERB VerbForm=Inf: inf
VERB VerbForm=Conv: pcon pant v.cvb
VERB VerbForm=Part: v.ptcp
VERB VerbForm=Vnoun: v.msdr
NOUN VerbForm=Vnoun: ger
ADJ VerbForm=Part Voice=Act: pact
ADJ VerbForm=Part Voice=Pass: ppas
AUX: aux vaux vbser vbhaver vbmod aglt bedzie
PRON: pron pro prn ppron12 ppron3 siebie
DET: det art
NUM: num numcol dig romandig
ADP: adp prep pr po post
CCONJ: cconj conj cc cnjcoo
SCONJ: sconj comp cs cnjsub cnjadv
PART: part qub pcle
INTJ: intj interj ij
PUNCT: punct interp clb sent cm lpar rpar guio
SYM: sym
X: x burk
X Abbr=Yes: brev
"""
FEATURES = """
Number=Sing: sg
Number=Plur: pl
Number=Dual: du
Case=Loc: loc
Case=Ins: ins inst instr
Case=Par: par prt
Case=Ine: ine in+ess
Case=Ela: ela in+abl
Case=Ill: ill in+all
Case=Ade: ade at+ess on+ess
Case=Abl: abl at+abl on+abl
Case=All: all at+all on+all
Case=Ess: ess frml
Case=Tra: tra trans
Case=Abe: abe priv
Gender=Masc: m masc msc
Gender=Masc Animacy=Hum: m1 p1
Gender=Masc Animacy=Nhum: m2
Gender=Masc Animacy=Inan: m3
Gender=Fem: f fem
Gender=Neut: n n1 n2 nt neu neut p2 p3
Person=0: sg0 pe4
Person=1: 1 pri
Person=2: 2 sec
Person=3: 3 ter
Tense=Pres: prs pres present
Tense=Past: pst past praet
Tense=Fut: fut
Mood=Ind VerbForm=Fin: ind indv fin
Mood=Imp VerbForm=Fin: imp impv imprt impt
Mood=Cnd VerbForm=Fin: cond cni
Mood=Pot VerbForm=Fin: pot potn
Mood=Sub VerbForm=Fin: sbjv
VerbForm=Inf: inf nfin
VerbForm=Part: pp pprs prfprc prsprc
VerbForm=Ger: ger
Voice=Act: act actv
Voice=Pass: pss pass pasv
Aspect=Imp: imperf ipfv impf
Aspect=Perf: perf pfv
Degree=Pos: pos
Degree=Cmp: cmp comp cmpr
Degree=Sup: sup superl sprl
Polarity=Pos: aff
Polarity=Neg: neg
Connegative=Yes: con conneg
Definite=Def: def
Definite=Ind: indf
NumType=Card: card
NumType=Ord: ord
Abbr=Yes: abbr acr acronym abbreviation
"""


def _table(text: str) -> dict[str, str]:
    rows = (line.split(": ") for line in text.strip().splitlines())
    return {spelling: meaning for meaning, spellings in rows for spelling in spellings.split()}


_CLASSES = _table(PARTS_OF_SPEECH)
_FEATURES = _table(FEATURES)
for _case in ("Nom", "Gen", "Dat", "Acc", "Voc", "Com", "Erg", "Abs", "Lat"):
    _FEATURES[_case.lower()] = f"Case={_case}"
for _person in "123":
    for _short, _number in (("sg", "Sing"), ("du", "Dual"), ("pl", "Plur")):
        _FEATURES[_short + _person] = f"Number={_number} Person={_person}"
        _owner = f"Number[psor]={_number} Person[psor]={_person}"
        _FEATURES[f"px{_short}{_person}"] = _FEATURES[f"px{_person}{_short}"] = _owner
        _FEATURES[f"pss{_person}{_short[0]}"] = _owner
    _FEATURES[f"px{_person}"] = _FEATURES[f"pss{_person}"] = f"Person[psor]={_person}"

# Spellings that mean something else in one scheme.
_NKJP = {"com": "Degree=Cmp", "pot": "Mood=Cnd VerbForm=Fin", "comp": ""}
_GIELLA = {"prt": "Tense=Past", "cmp": ""}
_UNIMORPH = {"pos": "Polarity=Pos"}
_APERTIUM = {
    "p1": "Person=1",
    "p2": "Person=2",
    "p3": "Person=3",
    "pri": "Mood=Ind Tense=Pres VerbForm=Fin",
    "prs": "Mood=Sub Tense=Pres VerbForm=Fin",
    "ind": "Definite=Ind",
    "pos": "",
    "cmp": "",
}
_OMORFI_KEYS = {"upos", "num", "case", "pers", "tense", "mood", "voice", "cmp", "neg", "numtype"}


def _omorfi_symbols(tag: str) -> list[str]:
    symbols = []
    for key, value in re.findall(r"(\w+)=(\w+)", tag.lower()):
        if key in _OMORFI_KEYS or key == "abbr" or (key, value) == ("subcat", "neg"):
            symbols.append(value)
        elif key in ("poss", "pcp", "inf"):
            symbols.append({"poss": f"px{value}", "pcp": "pp", "inf": "inf"}[key])
    return symbols


def _unimorph_symbols(tag: str) -> list[str]:
    """A nested symbol ends in its layer: ACC(1,SG) of a verb gives 1/obj and sg/obj."""
    is_verb = tag.startswith("v")
    symbols, layers = [], [""]
    for symbol, opens, closes in re.findall(r"([^;,()]+)(\(?)|(\))", tag):
        is_argument = is_verb and opens and len(layers) == 1
        if closes:
            layers = layers[:-1] or layers
        elif opens and symbol == "pss":
            layers.append("/psor")
        elif is_argument:
            layers.append({"nom": "", "acc": "/obj"}.get(symbol, f"/{symbol}"))
        else:
            symbols.append(symbol + layers[-1])
            layers += layers[-1:] * len(opens)
    return symbols


def _symbols(tag: str) -> tuple[list[str], dict[str, str]]:
    """A tag's symbols in lower case, with the meanings peculiar to its scheme."""
    if "UPOS=" in tag:
        return _omorfi_symbols(tag), {}
    tag = tag.lower()
    if tag.startswith("<"):
        return re.findall(r"<([^<>]+)>", tag.split(">+")[0] + ">"), _APERTIUM
    if ";" in tag:
        return _unimorph_symbols(tag), _UNIMORPH
    if ":" in tag:
        return tag.split(":"), _NKJP
    return re.split(r"[+|,\s_]+", tag), _GIELLA


def format_features(features: dict[str, str]) -> str:
    return "|".join(f"{name}={features[name]}" for name in sorted(features, key=str.lower)) or "_"


@lru_cache(maxsize=1 << 16)
def universal(tag: str) -> tuple[str, str]:
    """A tag's UPOS and FEATS; X and _ if its scheme is unknown."""
    head = tag.partition(" ")[0]  # `joined_tag` writes the data's own tag after a space
    upos, *rest = (head if "|" in head else tag).removesuffix("|_").split("|")
    if upos in UPOS and all(map(UD_FEATURE.fullmatch, rest)):
        return upos, format_features(dict(feature.split("=") for feature in rest))
    symbols, peculiar = _symbols(tag)
    classes = [symbol for symbol in symbols if symbol in _CLASSES]
    if not classes:
        return "X", "_"
    symbols.remove(classes[0])
    upos, *meanings = _CLASSES[classes[0]].split()
    if upos == "NOUN" and "prop" in symbols:
        upos = "PROPN"
    for symbol in symbols:
        plain, _, layer = symbol.partition("/") if peculiar is _UNIMORPH else (symbol, "", "")
        found = peculiar.get(plain, _FEATURES.get(plain, ""))
        meanings += (found.replace("=", f"[{layer}]=") if layer else found).split()
    # V;V.CVB;IND is a converb all the same.
    meanings += (_CLASSES[each].split()[1] for each in classes if each.startswith("v."))
    return upos, format_features(dict(meaning.split("=") for meaning in meanings))
