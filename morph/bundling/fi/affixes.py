"""What the engine adds to words: clitics, the endings of numbers and acronyms, compounds."""

import re
from collections.abc import Iterable, Iterator, Sequence

from morph.bundling.fi.patterns import pattern_of, word_class
from morph.bundling.fi.tags import FOREIGN, NAME, fields_of, retag
from morph.lexicon.language import OpenClass, Tail
from morph.lexicon.patterns import Lexeme, Pattern

FRONT = str.maketrans("aou", "äöy")
BACK = Tail("", {}, needs="aou", among="aouäöy")
# A model for each ending of a frequentative verb.
FREQUENTATIVES = {
    "lueskella": "skella",
    "käyskellä": "skellä",
    "odotella": "tella",
    "esitellä": "tellä",
    "arvostella": "stella",
    "väistellä": "stellä",
    "kuvailla": "ailla",
    "keräillä": "äillä",
}
RARE_CELLS = "STYLE|BOUND|CMP|PCP.*POSS|POTN"
# Patterns for the tags that a clitic follows. Each pair is a tag, so rare clitics have few hosts.
ANY = r"UPOS=(NOUN|PROPN|ADJ|VERB|AUX|PRON|NUM|ADV|ADP|SCONJ)(?!.*(ELIDED|BOUND))"
PLAIN = ANY + r"(?!.*(STYLE|ABBR.*NOM|CMP=(CMP|SUP).*PCP))"
FINITE_OR_SHORT = (
    r"UPOS=(PRON|ADV|SCONJ|(VERB|AUX)(?!.*(PCP|INF)))(?!.*(ARCHAIC|ELIDED|BOUND|POSS))"
)
QUESTION_OR_ORDER = r"(?!.*ARCHAIC).*(PRONTYPE=INT|MOOD=IMPV.PERS=(SG2|PL2)|UPOS=SCONJ$)"
# Forms that double the next consonant in speech, and often in writing: olekkaan, sinnekkin.
DOUBLING = r"(.*(NEG=CON|IMPV.PERS=SG2|INF=A.NUM=SG|ALL|REFLEXIVE.*NOM)|UPOS=ADV)(.STYLE=NONS.*)?$"
CLITICS = (  # text after back vowels, CLIT, STYLE, hosts
    ("kin", "KIN", "", ANY + "(?!.*SUBCAT=NEG)"),
    ("kaan", "KAAN", "", ANY),
    ("han", "HAN", "", ANY),
    ("ko", "KO", "", ANY),
    ("pa", "PA", "", ANY),
    ("kohan", "KO+HAN", "", FINITE_OR_SHORT),
    ("kos", "KO+S", "", FINITE_OR_SHORT),
    ("pas", "PA+S", "", FINITE_OR_SHORT),
    ("pahan", "PA+HAN", "", FINITE_OR_SHORT),
    ("kinko", "KIN+KO", "", FINITE_OR_SHORT),
    ("kinhan", "KIN+HAN", "", FINITE_OR_SHORT),
    ("kaanko", "KAAN+KO", "", FINITE_OR_SHORT),
    ("s", "S", "", QUESTION_OR_ORDER),
    ("ka", "KA", "", r".*(SUBCAT=NEG|PRONTYPE=(REL|INT))"),
    ("ks", "KO", "NONSTANDARD", FINITE_OR_SHORT),
    ("ki", "KIN", "NONSTANDARD", PLAIN + "(?!.*(PROPN|POSS|PCP|SUBCAT=NEG))"),
    ("kaa", "KAAN", "NONSTANDARD", FINITE_OR_SHORT),
    ("kkin", "KIN", "NONSTANDARD", DOUBLING),
    ("kki", "KIN", "NONSTANDARD", DOUBLING),
    ("kkaan", "KAAN", "NONSTANDARD", DOUBLING),
    ("kkaa", "KAAN", "NONSTANDARD", DOUBLING),
    ("ppa", "PA", "NONSTANDARD", DOUBLING),
    ("ppas", "PA+S", "NONSTANDARD", DOUBLING),
)
NEGATIVES = {"en": "SG1", "et": "SG2", "ei": "SG3", "emme": "PL1", "ette": "PL2", "eivät": "PL3"}
AFTER_NEGATIVES = {"": "", "kö": "KO", "hän": "HAN", "pä": "PA", "kä": "KA"}

# The endings after a colon, with back vowels: EU:ssa, 12:een.
SINGULAR = {
    "GEN": "n",
    "PAR": "a ta aa tta",
    "INE": "ssa",
    "ELA": "sta",
    "ILL": "an en in on un han hen hin hon hun aan een iin oon uun ään seen teen",
    "ADE": "lla",
    "ABL": "lta",
    "ALL": "lle",
    "ESS": "na",
    "TRA": "ksi",
}
PLURAL = {
    "NOM": "t",
    "GEN": "iden ien itten jen",
    "PAR": "ita ia ja",
    "ILL": "ihin",
    **{case: "i" + SINGULAR[case] for case in ("INE", "ELA", "ADE", "ABL", "ALL", "ESS", "TRA")},
}
ORDINAL = {
    "NOM": "s nen",
    "GEN": "nnen sen",
    "PAR": "tta",
    "ILL": "nteen",
    "ESS": "ntena",
    **{case: "nne" + SINGULAR[case] for case in ("INE", "ELA", "ADE", "ABL", "ALL", "TRA")},
}
# The first pattern that matches a tag gives its cost as a compound's modifier.
MODIFIER_COSTS = {
    r".*(POSS|STYLE|CMP=CMP|CMP=SUP)": None,
    r".*BOUND": 0.0,
    r"UPOS=NOUN.*ABBR.*CASE=NOM": 3.0,
    r".*ABBR": None,
    r"UPOS=NOUN.*NUM=SG\|CASE=NOM": 0.0,
    r"UPOS=NOUN.*NUM=SG\|CASE=GEN": 0.5,
    r"UPOS=NOUN.*NUM=PL\|CASE=GEN": 1.0,
    r"UPOS=(ADJ|NUM).*NUM=SG\|CASE=(NOM|GEN)": 1.5,
    r"UPOS=PROPN.*NUM=SG\|CASE=(NOM|GEN)": 2.5,
    r"UPOS=NOUN.*NUM=SG\|CASE=(INE|ELA|ILL|ADE|ALL)|UPOS=ADV$": 3.0,
}


def tails(tags: Sequence[str]) -> list[Tail]:
    return [*_clitics(tags), *_negatives(tags)]


def _clitics(tags: Sequence[str]) -> Iterator[Tail]:
    results: dict[str, dict[str, str]] = {}
    for text, clitic, style, hosts in CLITICS:
        changes = {"CLIT": clitic} | ({"STYLE": style} if style else {})
        results.setdefault(text, {}).update(
            (tag, retag(tag, **changes)) for tag in tags if re.match(hosts, tag)
        )
    for text, tagged in results.items():
        if text == text.translate(FRONT):
            yield Tail(text, tagged)
        else:
            back = BACK._replace(text=text, tags=tagged)
            yield from (back, back._replace(text=text.translate(FRONT), negated=True))


def _negatives(tags: Sequence[str]) -> Iterator[Tail]:
    """The negative verb in ettei and miksemme, a word of its own in running text."""
    hosts = [tag for tag in tags if "ELIDED" in tag]
    for verb, person in NEGATIVES.items():
        for text, clitic in AFTER_NEGATIVES.items():
            tagged = {tag: retag(tag, SUBCAT="NEG", PERS=person, CLIT=clitic) for tag in hosts}
            yield Tail(verb + text, tagged, words=(verb + text,))


def _after_colon(tag: str, number: str, endings: dict[str, str]) -> list[tuple[str, str]]:
    return [
        (f":{spelling}", retag(tag, NUM=number, CASE=case))
        for case, variants in endings.items()
        for variant in variants.split()
        for spelling in (variant, variant.translate(FRONT))
    ]


def shapes() -> dict[str, Pattern]:
    cardinal, ordinal = "UPOS=NUM|NUMTYPE=CARD", "UPOS=ADJ|NUMTYPE=ORD"
    ordinals = [(".", ordinal), *_after_colon(ordinal, "SG", ORDINAL)]
    abbreviation = "UPOS=NOUN|ABBR=YES"
    acronyms = []
    for tag in (abbreviation, "UPOS=PROPN|ABBR=YES"):
        acronyms += [(end, retag(tag, NUM="SG", CASE="NOM")) for end in ("", ":", "-")]
        acronyms += _after_colon(tag, "SG", SINGULAR) + _after_colon(tag, "PL", PLURAL)
    bare = [(end[1:], tag) for end, tag in acronyms if len(end) > 1]  # EUssa
    codes = [(end, retag(tag, ABBR="") if "PROPN" in tag else tag) for end, tag in acronyms]
    cardinals = [(end, cardinal) for end in ("", ".", ":", "-")]  # 4.5. is a date; 1900- ja
    return {
        "number": pattern_of([*cardinals, *_after_colon(cardinal, "SG", SINGULAR), *ordinals]),
        "roman": pattern_of([("", ordinal), *_after_colon(ordinal, "SG", SINGULAR), *ordinals]),
        "acronym": pattern_of([*acronyms, *bare]),
        "handle": pattern_of([("", NAME), *_after_colon(NAME, "SG", SINGULAR)]),
        "hashtag": pattern_of([("", retag(NAME, UPOS="NOUN"))]),  # UD tags one as a word
        "code": pattern_of([*codes, ("", "UPOS=NUM"), ("", "UPOS=SYM")]),
        "punctuation": pattern_of([("", "UPOS=PUNCT")]),
        "symbol": pattern_of(
            [("", "UPOS=SYM"), (":", abbreviation), *_after_colon(abbreviation, "SG", SINGULAR)]
        ),
        "address": pattern_of([("", "UPOS=SYM")]),
        "foreign": pattern_of([("", FOREIGN)]),
    }


def open_classes(lexemes: Sequence[Lexeme]) -> list[OpenClass]:
    """Any name, and the frequentatives that can be made from any verb or noun."""
    classes = [OpenClass(pattern_of([("", NAME)]), is_name=True)]
    for verb in lexemes:
        if (ending := FREQUENTATIVES.get(verb.lemma)) and word_class(verb) == "VERB":
            cut = len(verb.lemma) - len(ending)
            pattern = pattern_of(
                (form[cut:], tag) for form, tag in verb.forms() if not re.search(RARE_CELLS, tag)
            )
            harmony = BACK._replace(negated=ending.endswith("ä"))
            if ending[0] in "aä":  # it brings its own vowel: chillailla
                harmony = Tail("", {})
            classes += [OpenClass(pattern, ending, False, 0.1, harmony)] if pattern else []
    return classes


def agreement(tags: Iterable[str]) -> dict[str, str]:
    """The parts of a numeral agree in kind, number and case."""
    numerals = (fields_of(tag) | {"tag": tag} for tag in tags if "NUMTYPE" in tag)
    return {
        fields["tag"]: " ".join(fields[key] for key in ("NUMTYPE", "NUM", "CASE"))
        for fields in numerals
        if fields.keys() >= {"NUM", "CASE"} and fields.keys().isdisjoint(("CMP", "POSS", "ABBR"))
    }


def modifier_tags(tags: Iterable[str]) -> dict[str, float]:
    costs = {
        tag: next((cost for kind, cost in MODIFIER_COSTS.items() if re.match(kind, tag)), None)
        for tag in tags
    }
    return {tag: cost for tag, cost in costs.items() if cost is not None}


def head_tags(tags: Iterable[str]) -> frozenset[str]:
    heads = r"UPOS=(NOUN|ADJ|ADV\|DRV)(?!.*(BOUND|ABBR|STYLE))(?!$)"
    return frozenset(tag for tag in tags if re.match(heads, tag))


def name_tags(tags: Iterable[str]) -> dict[str, str]:
    common = r"UPOS=(NOUN|ADJ\|(DRV=\w+\|)?CMP=POS)(?!.*(BOUND|STYLE|POSS|CASE=(INS|COM|ABE)))"
    names = {tag: retag(tag, UPOS="PROPN", DRV="", CMP="") for tag in tags if re.match(common, tag)}
    return names | {FOREIGN: NAME}
