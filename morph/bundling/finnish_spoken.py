"""Regular forms of spoken Finnish that the teacher lacks, made from the written ones."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from morph.bundling.finnish_frequency import Index
from morph.bundling.finnish_patterns import pattern_of, per_pattern, retagged, word_class
from morph.bundling.finnish_tags import retag
from morph.patterns import Lexeme, Pattern

COMMON = 2000  # in a billion words; spoken forms of rarer words would mostly match by chance
RIVALRY = 10  # how many times rarer a written word may be and still keep its form to itself
INFLECTED = ("NOUN", "ADJ", "VERB", "AUX", "PRON", "NUM")
# A pattern for the tag, one for the end of the form, and what replaces the latter's match.
RULES = (
    (r"CASE=(INE|ADE)$", r"(s|l)\1[aä]$", r"\1"),  # talos, talol
    (r"CASE=(ELA|ABL)$", r"([sl]t)[aä]$", r"\1"),  # talost, talolt
    (r"CASE=TRA$", r"ksi$", "ks"),  # taloks
    (r"CASE=PAR$|INF=A\|NUM=SG$", r"([eiouyö])[aä]$", r"\1\1"),  # maitoo, lähtee
    (r"NUM=PL\|CASE=PAR$", r"j[aä]$", "i"),  # juttui
    (r"CASE=ILL$|PSS\|MOOD=INDV\|TENSE=PRESENT$", r"(.)\1n$", r"\1\1"),  # kouluu, mennää
    (r"INF=MA.*CASE=ILL$", r"(.)m(aa|ää)n$", r"\1\1n"),  # tekeen
    (r"TENSE=PAST\|PERS=SG3$", r"([ouyö])i$", r"\1"),  # sano, kysy
    (r"POSS=SG2$", r"si$", "s"),  # autos
)
# An unstressed diphthong loses its i: punanen, kirjottaa, julkasta.
WEAK_DIPHTHONG = re.compile(r"([aeiouyäö][^aeiouyäö]+[aoäö])i(?=$|[st])")


def spoken_lexemes(lexemes: Sequence[Lexeme]) -> Iterator[Lexeme]:
    """Further lexemes for the common words: their short endings, and their short stems."""
    common = [lexeme for lexeme in lexemes if lexeme.frequency >= COMMON]
    index = Index(common)
    for lexeme in common:
        if word_class(lexeme) not in INFLECTED:
            continue
        # A written word is not also a spoken form of another: taas is not takassa.
        endings = pattern_of(
            (suffix, tag)
            for _, suffix, tag in _short_endings(lexeme.pattern, lexeme.stem[-1:])
            if not any(
                common[number].frequency * RIVALRY > lexeme.frequency
                for number, _ in index.whole(lexeme.stem + suffix)
                if common[number].lemma.islower() and common[number].lemma != lexeme.lemma
            )
        )
        if endings:
            yield lexeme._replace(pattern=endings)
        yield from _with_short_stem(lexeme)


@cache
def _rules_for(tag: str) -> list[tuple[str, str]]:
    if re.search("STYLE|PCP|ABBR", tag):
        return []
    return [(ending, spoken) for tags, ending, spoken in RULES if re.search(tags, tag)]


@per_pattern
def _short_endings(pattern: Pattern, stem_end: str) -> Pattern:
    endings = []
    # Another case of the same word would be a second reading of a common form: kauppaa.
    written = {suffix for _, suffix, _ in pattern}
    for _, suffix, tag in pattern:
        for ending, replacement in _rules_for(tag):
            spoken = re.sub(ending, replacement, stem_end + suffix)[len(stem_end) :]
            if spoken != suffix and (spoken not in written or "TENSE=PAST" in tag):
                endings.append((spoken, retag(tag, STYLE="NONSTANDARD")))
    return pattern_of(endings)


def _with_short_stem(lexeme: Lexeme) -> Iterator[Lexeme]:
    stem = WEAK_DIPHTHONG.sub(r"\1", lexeme.stem)
    regular = re.search("(inen|itt[aä]+|itus|itys|ist[aä]|itell[aä])$", lexeme.lemma)
    if regular and stem != lexeme.stem and not lexeme.parts:
        yield lexeme._replace(stem=stem, pattern=_as_spoken(lexeme.pattern))


@per_pattern
def _as_spoken(pattern: Pattern) -> Pattern:
    usual = pattern_of(
        (suffix, tag) for _, suffix, tag in pattern if not re.search("ARCHAIC|BOUND|POSS", tag)
    )
    return retagged(usual, ("STYLE", "NONSTANDARD"))
