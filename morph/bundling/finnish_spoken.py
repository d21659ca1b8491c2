"""Regular endings of spoken Finnish that the teacher lacks, made from the written ones."""

import re

from morph.bundling.finnish_patterns import pattern_of, per_pattern
from morph.bundling.finnish_tags import retag
from morph.patterns import Pattern

# A pattern for the tag, one for the suffix, and what replaces the latter's match.
RULES = (
    (r"CASE=(INE|ADE)$", r"(s|l)\1[aä]$", r"\1"),  # talos, talol
    (r"CASE=(ELA|ABL)$", r"([sl]t)[aä]$", r"\1"),  # talost, talolt
    (r"CASE=TRA$", r"ksi$", "ks"),  # taloks
    (r"CASE=PAR$", r"([eiouyö])[aä]$", r"\1\1"),  # kauppoi, isompii, lunta but maitoo
    (r"NUM=PL\|CASE=PAR$", r"([oö])j[aä]$", r"\1i"),  # kauppoi
    (r"CASE=ILL$", r"([aeiouyäö])\1n$", r"\1\1"),  # kauppaa, tekemää
    (r"INF=MA.*CASE=ILL$", r"([aeiouyäö])m(aa|ää)n$", r"\1\1n"),  # tekeen
    (r"INF=A\|NUM=SG$", r"([eiouyö])[aä]$", r"\1\1"),  # lähtee, sanoo
    (r"VOICE=PSS\|MOOD=INDV\|TENSE=PRESENT$", r"n$", ""),  # mennää
    (r"POSS=SG2$", r"si$", "s"),  # kanssas
)
SPOKEN_CLASSES = ("UPOS=NOUN", "UPOS=ADJ", "UPOS=VERB", "UPOS=AUX", "UPOS=PRON", "UPOS=NUM")


@per_pattern
def with_spoken_forms(pattern: Pattern) -> Pattern:
    endings = [(suffix, tag) for _, suffix, tag in pattern]
    written = {suffix for suffix, _ in endings}
    for _, suffix, tag in pattern:
        if not tag.startswith(SPOKEN_CLASSES) or re.search("STYLE|PCP|ABBR", tag):
            continue
        for tags, suffixes, replacement in RULES:
            if re.search(tags, tag):
                spoken = re.sub(suffixes, replacement, suffix)
                if spoken not in written:
                    endings.append((spoken, retag(tag, STYLE="NONSTANDARD")))
    return pattern_of(endings)
