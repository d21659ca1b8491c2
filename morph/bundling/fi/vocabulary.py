"""OMorFi's entries and their productive derivatives as lexemes, by the conventions of TDT.

Until frequencies are estimated, a lexeme's `frequency` is its prior: how much we trust it.
"""

import re
from collections.abc import Container, Iterator
from functools import cache

from morph.bundling.fi import grammar
from morph.bundling.fi.participles import is_compared, split_compared
from morph.bundling.fi.patterns import (
    forms_with,
    lexemes_of,
    pattern_of,
    per_pattern,
    retagged,
    suffixes_with,
    word_class,
)
from morph.bundling.fi.tags import VERBS, convert, retag
from morph.bundling.fi.transducer import Entry, Transducer
from morph.lexicon.patterns import Lexeme, Pattern

# Shapes and the closed-class tables cover these; FGK marks fragments such as "tule" as a noun.
UNWANTED = re.compile("ROMAN|FGK|FOREIGN|UPOS=(PUNCT|SYM|X|DET|.CONJ)")
# The first label that matches sets an entry's prior.
PRIORS = {
    "SUBCAT=SUFFIX": 0.6,
    "PROPN.*SEM=COUNTRY": 1.4,
    "PROPER=FIRST": 0.7,
    "UPOS=PROPN": 0.5,
    "ABBR=": 0.6,
    "UPOS=INTJ": 0.7,
    "UPOS=PRON": 1.5,
    "UPOS=AUX": 1.2,
}
DERIVED_PRIOR = 0.7
HEADWORD_PRIOR = 0.5
ABBREVIATION = "UPOS=NOUN|ABBR=YES|NUM=SG|CASE=NOM"
CARDINALS = ("kymmenen", "yks", "kaks", "viis", "kuus")  # they only look like ordinals
# Every base has these derivatives, so each is a lexeme.
REGULAR_DERIVATIONS = {"MINEN": "NOUN", "JA": "NOUN", "STI": "ADV"}
# The teacher overgenerates these, so they are lexemes only if their lemma occurs in text.
OTHER_DERIVATIONS = {
    **dict.fromkeys(("LAINEN", "LLINEN", "MAINEN", "INEN", "TON", "HKO"), "ADJ"),
    **dict.fromkeys(("UUS", "U", "TAR"), "NOUN"),
    "TTAIN": "ADV",
}
DIGRAPHS = str.maketrans({"š": "sh", "ž": "zh", "Š": "Sh", "Ž": "Zh"})
LINKS = ("VA", "TAVA")  # only steps towards other derivatives: tekevyys


class Vocabulary:
    def __init__(self, transducer: Transducer, attested: Container[str]) -> None:
        self._transducer = transducer
        self._attested = attested
        self._pattern = cache(self._convert_endings)
        self._derivations = cache(self._find_derivations)

    def lexemes(self) -> list[Lexeme]:
        entries = [
            entry
            for entry in dict.fromkeys(self._transducer.entries())
            if not UNWANTED.search(entry.labels)
        ]
        entries = [spelled for entry in entries for spelled in as_spelled(entry)]
        listed = [lexeme for entry in entries for lexeme in self._listed(entry)]
        known = {(lexeme.lemma, word_class(lexeme)) for lexeme in listed}
        derived = [lexeme for entry in entries for lexeme in self._derived(entry)]
        derived += [adjective for verb in listed for adjective in _negative_adjectives(verb)]
        return listed + [
            lexeme for lexeme in derived if (lexeme.lemma, word_class(lexeme)) not in known
        ]

    def _convert_endings(self, head: str, state: int) -> Pattern:
        endings = {
            (ending.suffix, tag)
            for ending in self._transducer.endings(state)
            if ending.derived is None and (tag := convert(head + ending.labels))
        }
        if "NOUN" in head and all("STYLE" in tag for _, tag in endings if "BOUND" not in tag):
            # The teacher marks all of äiti as dialect, for the sake of a few forms.
            endings = {(suffix, tag.removesuffix("|STYLE=NONSTANDARD")) for suffix, tag in endings}
        words = {suffix for suffix, tag in endings if "BOUND" not in tag}
        return pattern_of(
            (suffix, tag)
            for suffix, tag in endings
            if "BOUND" not in tag or not (suffix in words or suffix.endswith(("-", ":")))
        )

    def _listed(self, entry: Entry) -> Iterator[Lexeme]:
        head, prior = _read_labels(entry.labels)
        pattern = self._pattern(head, entry.state)
        upos = head.partition("]")[0].removeprefix("[UPOS=")
        if upos == "PRON" or (upos == "ADJ" and entry.lemma in grammar.ADJECTIVAL_PRONOUNS):
            yield from _pronouns(entry, _without(pattern, "CMP=CMP", "CMP=SUP"), prior)
        if upos in VERBS:
            pattern, compared = split_compared(pattern)
            yield from (Lexeme(entry.lemma, entry.stem + infix, rest) for infix, rest in compared)
        if upos != "PRON":
            lemma, pattern = _conformed(entry, upos, pattern)
            yield from _with_headword(lemma, entry, pattern, prior)

    def _find_derivations(self, state: int) -> list[tuple[str, Pattern, str, bool]]:
        """For each derivative its infix, pattern and lemma's suffix, and whether it is regular."""
        found = []
        for infix, labels, derived in self._transducer.endings(state):
            if derived is None or "STYLE" in labels or "MPI" in labels or "IN²" in labels:
                continue
            kind = labels.rpartition("[DRV=")[2].rstrip("]")
            if kind in LINKS:
                found += [
                    (infix + more, pattern, suffix, False)
                    for more, pattern, suffix, _ in self._derivations(derived)
                ]
            elif upos := (REGULAR_DERIVATIONS | OTHER_DERIVATIONS).get(kind):
                pattern = self._pattern(f"[UPOS={upos}]", derived)
                citation = () if upos == "ADV" else ("NUM=SG", "CASE=NOM")
                regular = kind in REGULAR_DERIVATIONS and "PCP" not in labels
                for suffix in suffixes_with(pattern, *citation)[-1:]:
                    found.append((infix, pattern, suffix, regular))
        return found

    def _derived(self, entry: Entry) -> Iterator[Lexeme]:
        if "ABBR" in entry.labels:
            return
        for infix, pattern, suffix, regular in self._derivations(entry.state):
            stem = (entry.stem + infix).lower() if "PROPN" in entry.labels else entry.stem + infix
            if regular or stem + suffix in self._attested:
                yield from lexemes_of(stem + suffix, stem, pattern, DERIVED_PRIOR)


def as_spelled(entry: Entry) -> Iterator[Entry]:
    """Gives shakki its own lemma. Sakki for šakki is left to the restoring of diacritics."""
    lemma = entry.lemma
    if not re.search("[šž]", lemma.lower()) or re.search("[šž]", entry.stem.lower()):
        yield entry
    elif re.search("[sz]h", entry.stem.lower()):
        yield entry._replace(lemma=lemma.translate(DIGRAPHS))


def _with_headword(lemma: str, entry: Entry, pattern: Pattern, prior: float) -> Iterator[Lexeme]:
    yield from lexemes_of(lemma, entry.stem, pattern, prior)
    if entry.lemma in grammar.HEADWORDS and entry.lemma != lemma:
        yield from lexemes_of(entry.lemma, entry.stem, pattern, prior * HEADWORD_PRIOR)


def core_words(transducer: Transducer) -> set[tuple[str, str]]:
    """The lemma and UPOS of each word in OMorFi's smaller lexicon, which is far cleaner."""
    return {
        (entry.lemma, upos)
        for entry in transducer.entries()
        for upos in re.findall(r"UPOS=(\w+)", entry.labels)
    }


@cache
def _read_labels(labels: str) -> tuple[str, float]:
    """The labels that belong in tags, and the entry's prior."""
    head = "".join(re.findall(r"\[(?:UPOS|ABBR)=\w+\]", labels))
    return head, next((prior for label, prior in PRIORS.items() if re.search(label, labels)), 1.0)


def _conformed(entry: Entry, upos: str, pattern: Pattern) -> tuple[str, Pattern]:
    """An entry's lemma and pattern as TDT would have them."""
    lemma = entry.lemma
    if lemma.endswith("-"):
        return lemma[:-1], _bound_forms(pattern)
    if upos in VERBS and lemma in grammar.IMPERSONAL_VERBS:
        return lemma, _with_zero_person(pattern)
    if upos == "ADV" and ("ABBR" in entry.labels or lemma.endswith(".")):
        # The teacher calls every abbreviation an adverb; those that are have a table.
        return lemma, pattern_of([("", ABBREVIATION)])
    if upos == "ADV":
        return lemma, _frozen(pattern, lemma[len(entry.stem) :])
    if upos == "NUM" and re.search("s(toista)?$|nen$", lemma) and lemma not in CARDINALS:
        return lemma, retagged(pattern, ("UPOS", "ADJ"), ("NUMTYPE", "ORD"))
    if upos == "ADJ" and lemma in grammar.SUPPLETIVE:
        positive, degree = grammar.SUPPLETIVE[lemma]
        return positive, retagged(_own_degree(pattern), ("CMP", degree))
    if upos in ("NOUN", "PROPN") and lemma.isupper():
        return lemma, retagged(pattern, ("ABBR", "YES"))
    return lemma, pattern


@per_pattern
def _without(pattern: Pattern, *fields: str) -> Pattern:
    return pattern_of(
        (suffix, tag) for _, suffix, tag in pattern if not any(field in tag for field in fields)
    )


@per_pattern
def _frozen(pattern: Pattern, citation: str) -> Pattern:
    """The suffix that an adverb's lemma has is no possessor: mielellään, but mielelläni."""
    return pattern_of(
        (suffix, retag(tag, POSS="") if suffix == citation else tag) for _, suffix, tag in pattern
    )


def _own_degree(pattern: Pattern) -> Pattern:
    """The forms of parempi or parhain without those that compare it again."""
    positive = _without(pattern, "CMP=CMP", "CMP=SUP", "BOUND")
    return positive or _without(pattern, "BOUND")


@per_pattern
def _with_zero_person(pattern: Pattern) -> Pattern:
    generic = [
        (suffix, retag(tag, PERS="SG0"))
        for _, suffix, tag in pattern
        if tag.endswith("PERS=SG3") and "IMPV" not in tag
    ]
    return pattern_of([(suffix, tag) for _, suffix, tag in pattern] + generic)


@per_pattern
def _bound_forms(pattern: Pattern) -> Pattern:
    return pattern_of(
        (suffix, "UPOS=NOUN|BOUND=YES") for _, suffix, tag in pattern if "BOUND" in tag
    )


def _pronouns(entry: Entry, pattern: Pattern, prior: float) -> Iterator[Lexeme]:
    lemma = grammar.PRONOUN_LEMMAS.get(entry.lemma, entry.lemma)
    endings = [
        # The teacher gives mikä no number, as most of its forms serve for both.
        (suffix, tag if "NUM=" in tag or "CASE=COM" in tag else retag(tag, NUM="SG"))
        for _, suffix, tag in pattern
        if "CASE=" in tag
    ]
    pattern = retagged(pattern_of(endings), ("UPOS", "PRON"), ("CMP", ""), ("PRONTYPE", ""))
    if entry.lemma in grammar.REFLEXIVES:
        yield from lexemes_of(lemma, entry.stem, retagged(pattern, ("SUBCAT", "REFLEXIVE")), prior)
    for kind in grammar.pronoun_types(entry.lemma):
        yield from _with_headword(lemma, entry, retagged(pattern, ("PRONTYPE", kind)), prior)


@per_pattern
def _negative_participles(pattern: Pattern) -> Pattern:
    return pattern_of(
        (suffix, retag(tag, UPOS="ADJ", VOICE="", PCP="", CMP="POS"))
        for _, suffix, tag in pattern
        if "PCP=NEG" in tag
    )


def _negative_adjectives(verb: Lexeme) -> Iterator[Lexeme]:
    """TDT takes nearly every -maton participle for an adjective."""
    if word_class(verb) == "VERB" and not is_compared(verb):
        for lemma in forms_with(verb, "PCP=NEG", "NUM=SG", "CASE=NOM")[-1:]:
            yield from lexemes_of(lemma, verb.stem, _negative_participles(verb.pattern))
