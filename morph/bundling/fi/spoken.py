"""Regular forms of spoken Finnish that the teacher lacks, made from the written ones."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from morph.bundling.fi.frequency import Index
from morph.bundling.fi.patterns import pattern_of, per_pattern, retagged, word_class
from morph.bundling.fi.tags import retag
from morph.lexicon.patterns import Lexeme, Pattern

COMMON = 2000  # in a billion words; spoken forms of rarer words would mostly match by chance
RIVALRY = 10  # how many times rarer a written word may be and still keep its form to itself
SPOKEN_SHARE = 0.02  # of a word's uses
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
    (r"TENSE=PAST\|PERS=SG3$", r"([sl])i$", r"\1"),  # tykkäs, tul
    (r"POSS=SG2$", r"si$", "s"),  # autos
    (r"MOOD=COND", r"([aouäöy])isi(in)?$", r"\1s"),  # pitäs, tehtäs
    (r"MOOD=COND", r"([aouäöy])isi(n|t|)$", r"\1si\2"),  # sanosin
    (r"MOOD=COND", r"([euy])[aä]is(?:i$|(i[nt])$)", r"\1is\2"),  # haluis, tajuisin
    (r"TENSE=PRESENT.(PERS|NEG)", r"([eiouyö])[aä]{1,2}(n|t|tte|)$", r"\1\1\2"),  # tajuu, rupeen
    (r"UPOS=ADJ(?!.*POSS)", r"^e[aä](?![aä])", "ee"),  # hirveen
    (r"UPOS=ADJ.*SG\|CASE=PAR$", r"^e([aä])\1$", r"eet\1"),  # hirveetä
    (r"UPOS=(ADJ|PRON).*SG\|CASE=NOM$", r"nen$", "ne"),  # sellaine
    (r"UPOS=PRON", r"(h.|aa|ää)n$", r"\1"),  # siihe, ketää
    (r"UPOS=(NUM|VERB)(?!.*POSS)", r"hd", "h"),  # kahen, tehään
)
# A pattern for the UPOS and lemma, one for the stem, and what replaces the latter's match.
STEM_RULES = (
    (  # An unstressed diphthong loses its i: punanen, kirjottaa, julkasta.
        "(inen|isesti|itt[aä]+|itus|itys|ist[aä]|itell[aä])$",
        r"([aeiouyäö][^aeiouyäö]+[aeoäö])i(?=$|[st])",
        r"\1",
    ),
    ("^(VERB|NUM)", r"(?<=[aeiouyäö])ts", "tt"),  # kattella
    ("^(VERB|ADJ|ADV|NUM)", r"hd", "h"),  # mahollinen
    ("^ADV", r"e[aä]sti$", "eesti"),  # hirveesti
    ("^AD[VP]", r"(.)\1n$", r"\1\1"),  # koskaa, jälkee
    ("^AD[VP]", r"(..[^aeiouyäö].)in$", r"\1i"),  # alaspäi
)
# What is typed and what is meant, with the cost. A corpus of dialects teaches further rules.
SPELLINGS = {
    # Old print: talohon, saapi, caikki
    " ".join(f"{v}h{v}n$>{v}{v}n$" for v in "aeiouyäö"): 2.0,
    "pi$>$ tz>ts x>ks ch>k c>k dh>d": 3.0,
    # The teacher lists some of these as words of their own: semmonen, tommosta.
    "mmone>mmoine mmöne>mmöine mmos>mmois mmös>mmöis ommone>uommoine ommos>uommois": 1.0,
    # Chat: tuukko, tiiäksä, kuustoist, seiskyt
    "kko$>tko$ kkö$>tkö$ ks$>ko$ ks$>kö$ ks$>tko$ ks$>tkö$ ksä$>tko$ ksä$>tkö$ tsä$>t$": 2.0,
    "st$>sta$ st$>stä$ lt$>lta$ lt$>ltä$ kyt>kymmentä ii$>ia$ ii$>iä$ uu$>ua$ yy$>yä$": 2.0,
}


def spoken_lexemes(lexemes: Sequence[Lexeme]) -> Iterator[Lexeme]:
    """Further lexemes for the common words: their short endings, and their short stems."""
    common = [lexeme for lexeme in lexemes if lexeme.frequency >= COMMON]
    index = Index(common)
    frequencies = {(lexeme.lemma, word_class(lexeme)): lexeme.frequency for lexeme in common}

    def is_taken(form: str, lexeme: Lexeme) -> bool:
        """A written word is not also a spoken form of another: taas is not takassa."""
        return any(
            common[number].frequency * RIVALRY > lexeme.frequency
            for number, _ in index.whole(form)
            if common[number].lemma.islower() and common[number].lemma != lexeme.lemma
        )

    for lexeme in common:
        spoken = lexeme._replace(frequency=lexeme.frequency * SPOKEN_SHARE)
        if word_class(lexeme) in INFLECTED:
            endings = pattern_of(
                (suffix, tag)
                for _, suffix, tag in _short_endings(lexeme.pattern, lexeme.stem[-1:])
                if not is_taken(lexeme.stem + suffix, lexeme)
            )
            if endings:
                yield spoken._replace(pattern=endings)
        for stem in _short_stems(lexeme):
            form = stem + lexeme.lemma[len(lexeme.stem) :]
            # The teacher has some as words of their own (oikeesti), which must come second.
            twin = frequencies.get((form, word_class(lexeme)), 0)
            if twin < lexeme.frequency and (twin or not is_taken(form, lexeme)):
                frequency = max(spoken.frequency, twin * RIVALRY)
                yield Lexeme(lexeme.lemma, stem, _as_spoken(lexeme.pattern), frequency)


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


def _short_stems(lexeme: Lexeme) -> list[str]:
    if lexeme.parts or not lexeme.lemma.islower():
        return []
    stems = {
        re.sub(written, spoken, lexeme.stem)
        for words, written, spoken in STEM_RULES
        if re.search(words, f"{word_class(lexeme)} {lexeme.lemma}")
    }
    return sorted(stems - {lexeme.stem})


@per_pattern
def _as_spoken(pattern: Pattern) -> Pattern:
    usual = pattern_of(
        (suffix, tag) for _, suffix, tag in pattern if not re.search("ARCHAIC|BOUND|POSS", tag)
    )
    return retagged(usual, ("STYLE", "NONSTANDARD"))
