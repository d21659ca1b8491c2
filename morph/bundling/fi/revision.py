"""Corrections that need the whole vocabulary in view: what to drop, to doubt and to add."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from itertools import product

from morph.bundling.fi import grammar
from morph.bundling.fi.frequency import Index
from morph.bundling.fi.patterns import (
    forms_with,
    is_bound,
    lexemes_of,
    pattern_of,
    per_pattern,
    retagged,
    word_class,
)
from morph.bundling.fi.tags import retag
from morph.lexicon.patterns import Lexeme, Pattern

CLOSED_CLASS_PRIOR = 1.3
TWIN_PRIOR = 0.7
PLURAL_PRIOR = 2.0
PLURALITY = 10  # how many times commoner its plural must be for a word to have a plural lemma
# Factors of a prior.
OUTSIDE_CORE = 0.75
OUTDONE = 0.65
# For each class, the readings of a lemma that are likelier than the word itself.
STRONGER_RIVALS = {
    "PROPN": "UPOS=(?!NOUN|ADJ)",  # frequencies come in lower case: On, Ole
    "NOUN": "UPOS=ADJ|PCP",  # iso, kiinnostunut
    "ADJ": "PCP=(?!NEG)|UPOS=PRON",  # tehty, muu
    "ADV": "UPOS=(?!ADV|ADP|INTJ)",  # vuoden, kuuluu
    "ADP": "UPOS=(?!ADV|ADP|INTJ)",
    "INTJ": "UPOS",  # että, aivan
}
NEGATIVE_VERB = re.compile(
    f"({'|'.join(grammar.ELIDED)})?(en|et|ei|emme|ette|eivät|älä)(kä|kö|pä|hän|s)*"
)
LOCAL_ENDINGS = ("ssa", "ssä", "lla", "llä", "lle")
UNITS = ["yksi", "kaksi", "kolme", "neljä", "viisi", "kuusi", "seitsemän", "kahdeksan", "yhdeksän"]
MULTIPLES = {
    "kymmentä": "kymmenen",
    "sataa": "sata",
    "tuhatta": "tuhat",
    "miljoonaa": "miljoona",
    "miljardia": "miljardi",
}
ORDINAL_UNITS = [
    "yhdes",
    "kahdes",
    "kolmas",
    "neljäs",
    "viides",
    "kuudes",
    "seitsemäs",
    "kahdeksas",
    "yhdeksäs",
]


def revise(
    lexemes: Sequence[Lexeme], core: Container[tuple[str, str]], counts: Mapping[str, float]
) -> list[Lexeme]:
    written = list(_closed_classes())
    replaced = {(lexeme.stem, word_class(lexeme)) for lexeme in written}
    # The teacher repeats many names in lower case, which the engine finds anyway.
    names = {lexeme.lemma for lexeme in lexemes if word_class(lexeme) == "PROPN"}
    replaced |= {(name.lower(), "PROPN") for name in names if name != name.lower()}
    replaced |= {(lexeme.lemma, "NOUN") for lexeme in written if lexeme.lemma.endswith(".")}
    listed = merged([word for word in lexemes if (word.lemma, word_class(word)) not in replaced])
    everything = [*listed, *written]
    index = Index(everything)
    kept = []
    for lexeme in listed:
        # The readings that other common words give to this word's lemma.
        rivals = [
            tag
            for number, tag in index.whole(lexeme.lemma.lower())
            if (rival := everything[number]).lemma.islower()
            and (rival.lemma, word_class(rival)) != (lexeme.lemma, word_class(lexeme))
        ]
        in_core = (lexeme.lemma, word_class(lexeme)) in core
        if not is_junk(lexeme, rivals, in_core):
            doubt = _doubt(word_class(lexeme), rivals, in_core)
            kept.append(lexeme._replace(frequency=lexeme.frequency * doubt))
    added = [*_compared_adverbs(kept), *_twins(kept), *_numerals(kept), *_negative_pronouns(kept)]
    added += [*plural_nouns(kept, counts), *_counted_units(kept)]
    return merged([*kept, *written, *added])


def merged(lexemes: Sequence[Lexeme]) -> list[Lexeme]:
    """One lexeme, with the best prior, for the variants of a word that share a stem."""
    words: dict[tuple[str, str, str], Lexeme] = {}
    unions = {}
    for lexeme in lexemes:
        key = lexeme.lemma, lexeme.stem, word_class(lexeme)
        other = words.setdefault(key, lexeme)
        if other is lexeme:
            continue
        pair = id(other.pattern), id(lexeme.pattern)
        if pair not in unions:
            supplements = other.pattern + lexeme.pattern
            unions[pair] = pattern_of((suffix, tag) for _, suffix, tag in supplements)
        prior = max(other.frequency, lexeme.frequency)
        words[key] = other._replace(pattern=unions[pair], frequency=prior)
    return list(words.values())


def is_junk(lexeme: Lexeme, rivals: Sequence[str], in_core: bool) -> bool:
    """Whether the teacher lists as a word what is only a form of another: talossa, isompi, sen."""
    upos, lemma = word_class(lexeme), lexeme.lemma

    def is_also(pattern: str) -> bool:
        return any(re.search(pattern, tag) for tag in rivals)

    if is_bound(lexeme):
        return is_also(r"^(?!.*ABBR).*(BOUND=YES|SG\|CASE=NOM|CASE=GEN)$")
    if upos == "ADV" and lemma not in grammar.PRONOMINAL_ADVERBS:
        function_word = is_also("UPOS=(PRON|.CONJ|AUX)(?!.*(STYLE|POSS|CASE=INS))")
        return function_word or bool(NEGATIVE_VERB.fullmatch(lemma))
    if upos in ("VERB", "AUX"):  # ettei is että and a tail; eikä is ei and a clitic
        return lemma != "ei" and bool(NEGATIVE_VERB.fullmatch(lemma))
    if upos == "ADJ":
        return is_also(r"CMP=CMP\|NUM=SG\|CASE=NOM$")
    if upos == "NOUN" and lemma.islower():
        if not in_core and len(lemma) > 6 and lemma.endswith(LOCAL_ENDINGS):
            return is_also("CASE=(INE|ADE|ALL)$")
        return is_also(r"(UPOS=PRON|NUMTYPE=ORD).*SG\|CASE=NOM$")
    return False


def _doubt(upos: str, rivals: Sequence[str], in_core: bool) -> float:
    if upos not in STRONGER_RIVALS:
        return 1.0
    outdone = any(
        re.search(STRONGER_RIVALS[upos], tag) and not re.search("STYLE|CASE=INS|BOUND", tag)
        for tag in rivals
    )
    return (1.0 if in_core or upos == "PROPN" else OUTSIDE_CORE) * (OUTDONE if outdone else 1.0)


def _closed_classes() -> Iterator[Lexeme]:
    for form, lemma, tag in grammar.closed_class_readings():
        prior = TWIN_PRIOR if "INTJ" in tag else CLOSED_CLASS_PRIOR
        yield Lexeme(lemma, form, pattern_of([("", tag)]), prior)


def _compared_adverbs(lexemes: Sequence[Lexeme]) -> Iterator[Lexeme]:
    """nopeammin and nopeimmin, which TDT lemmatises as nopeasti."""
    adverbs = {lexeme.lemma for lexeme in lexemes if word_class(lexeme) == "ADV"}
    for adjective in lexemes:
        if word_class(adjective) != "ADJ":
            continue
        genitives = forms_with(adjective, "CMP=POS", "NUM=SG", "CASE=GEN")
        for lemma in sorted({genitive[:-1] + "sti" for genitive in genitives} & adverbs):
            yield from lexemes_of(lemma, adjective.stem, _adverb_degrees(adjective.pattern))


@per_pattern
def _adverb_degrees(adjective: Pattern) -> Pattern:
    return pattern_of(
        (suffix, f"UPOS=ADV|CMP={degree}")
        for _, suffix, tag in adjective
        for degree in ("CMP", "SUP")
        if tag.endswith(f"CMP={degree}|NUM=PL|CASE=INS")
    )


def _twins(lexemes: Sequence[Lexeme]) -> Iterator[Lexeme]:
    """TDT calls an adposition without a complement an adverb, and marks the side that it is on."""
    for lexeme in lexemes:
        if word_class(lexeme) == "ADP":
            adverb = retagged(lexeme.pattern, ("UPOS", "ADV"), ("ADPTYPE", ""))
            yield lexeme._replace(pattern=adverb, frequency=lexeme.frequency * TWIN_PRIOR)
    for word in sorted(grammar.PREPOSITIONS):
        yield Lexeme(word, word, pattern_of([("", "UPOS=ADP|ADPTYPE=PREP")]), 1.0)


def _counted_units(lexemes: Sequence[Lexeme]) -> Iterator[Lexeme]:
    partitive = pattern_of([("", "UPOS=NOUN|ABBR=YES|NUM=SG|CASE=PAR")])
    for unit in lexemes:
        if unit.lemma in grammar.UNITS and word_class(unit) == "NOUN":
            yield unit._replace(stem=unit.lemma, pattern=partitive)


def _negative_pronouns(lexemes: Sequence[Lexeme]) -> Iterator[Lexeme]:
    for pronoun in lexemes:
        if pronoun.lemma in grammar.NEGATIVE_PRONOUNS:
            forms = pattern_of(
                (
                    form + ("kaan" if re.search("[aou]", form) else "kään"),
                    retag(tag, PRONTYPE="IND"),
                )
                for form, tag in pronoun.forms()
                if "PRONTYPE=INT" in tag and not re.search("CASE=(NOM|PAR|ACC)", tag)
            )
            yield from lexemes_of(grammar.NEGATIVE_PRONOUNS[pronoun.lemma], "", forms)


def plural_nouns(lexemes: Sequence[Lexeme], counts: Mapping[str, float]) -> Iterator[Lexeme]:
    """Words whose lemma is a plural: vaalit, eurovaalit, Filippiinit."""
    heads = tuple(grammar.PLURAL_NOUNS)
    for noun in lexemes:
        upos = word_class(noun)
        if upos == "NOUN" and noun.lemma.endswith(heads):
            is_plural = noun.lemma in heads or _is_mostly_plural(noun, counts)
        else:
            is_plural = upos == "PROPN" and _is_mostly_plural(noun, counts)
        for lemma in forms_with(noun, "NUM=PL", "CASE=NOM") if is_plural else ():
            yield from lexemes_of(lemma, noun.stem, _plural(noun.pattern), PLURAL_PRIOR)


def _is_mostly_plural(noun: Lexeme, counts: Mapping[str, float]) -> bool:
    def count(number: str, *cases: str) -> float:
        forms = {form for case in cases for form in forms_with(noun, number, f"CASE={case}")}
        return sum(counts.get(form.lower(), 0) for form in forms)

    if not count("NUM=PL", "NOM"):
        return False
    singular = count("NUM=SG", "GEN", "INE", "ADE")
    return min(count("NUM=PL", "GEN"), count("NUM=PL", "INE", "ADE")) > singular * PLURALITY


@per_pattern
def _plural(pattern: Pattern) -> Pattern:
    return pattern_of((end, tag) for _, end, tag in pattern if "NUM=SG" not in tag)


def _numerals(lexemes: Sequence[Lexeme]) -> Iterator[Lexeme]:
    """Numerals whose two parts agree: kahdenkymmenenviiden. The engine chains longer ones."""
    tens = [unit + "kymmentä" for unit in UNITS[1:]]
    teens = [unit + "toista" for unit in UNITS]
    hundreds = ["sata", *(unit + "sataa" for unit in UNITS[1:])]
    tenths = [unit + "kymmenes" for unit in ORDINAL_UNITS[1:]]
    pairs = [
        *product(tens, UNITS),
        *product(hundreds, [*UNITS, "kymmenen", *tens]),
        *product(["yksi", "kymmenen", *teens, *tens, *hundreds], list(MULTIPLES)[2:]),
        *product(["pari"], MULTIPLES),
        *product(tenths, [*ORDINAL_UNITS, "ensimmäinen", "toinen"]),
    ]
    forms: dict[str, set[tuple[str, str]]] = {word: set() for pair in pairs for word in pair}
    forms |= {word: set() for word in MULTIPLES.values()}
    for lexeme in lexemes:
        if lexeme.lemma in forms and lexeme.lemma not in MULTIPLES:
            forms[lexeme.lemma] |= {
                (form, tag)
                for form, tag in lexeme.forms()
                if "NUMTYPE" in tag and "NUM=SG" in tag and "POSS" not in tag and "STYLE" not in tag
            }
    for partitive, word in MULTIPLES.items():
        forms[partitive] = {(partitive if "NOM" in tag else form, tag) for form, tag in forms[word]}
    for first, last in pairs:
        agreeing = pattern_of(
            (start + end, tag)
            for (start, tag), (end, other) in product(forms[first], forms[last])
            if tag == other
        )
        yield from lexemes_of(first + last, "", agreeing)
