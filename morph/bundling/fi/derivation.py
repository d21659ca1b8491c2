"""TDT's Derivation feature, which names a word's suffix whether or not the word is listed."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence

from morph.bundling.fi.patterns import forms_with, retagged, word_class
from morph.lexicon.patterns import Lexeme

# The first ending that fits the lemma gives its derivation. TDT marks -uus, but never -yys.
ENDINGS = {
    "ADJ": {
        "LLINEN": "llinen",
        "LAINEN": "(^|.{3}|l)l[aä]inen",
        "INEN": "inen",
        "TON": "..[aeiouyäö]t[oö]n",
    },
    "NOUN": {
        "LAINEN": "...l[aä]inen",
        "LLINEN+VS": "llisuus",
        "LAINEN+VS": "...laisuus",
        "INEN+VS": "isuus",
        "TON+VS": "tomuus",
        "VS": "(uu|eu|ey|..iu)s",
    },
    "ADV": {"STI": "..[aeiouyäö]sti", "TTAIN": "tt[aä]in"},
}
# They pass for a common verb's nouns, but are older than it, unrelated, or unmarked in TDT.
UNDERIVED = frozenset(
    [
        "luku",
        "katu",
        "laulu",
        "hylly",
        "pääty",
        "solu",
        "satu",
        "asu",
        "tukku",
        "sivu",
        "savu",
        "koulu",
    ]
)
MOST_OUTNUMBERED = 40  # how many times commoner than its verb's participles a derived noun may be


def verbal_nouns(stem: str) -> Iterator[tuple[str, str]]:
    """The nouns that a verb's strong stem (teke, laula) would give, with their derivations."""
    yield stem + "minen", "MINEN"
    for agent in ("ja", "jä"):
        yield re.sub("e$", "i", stem) + agent, "JA"
    for vowel in "uy":
        yield re.sub("[aäeuy]$", vowel, stem), "U"


def derivation_of(word: str, upos: str, verbal: Container[tuple[str, str]]) -> str:
    if upos == "NOUN":
        for kind in ("MINEN", "JA", "U"):
            if (word, kind) in verbal:
                return kind
    endings = ENDINGS.get(upos, {})
    return next((kind for kind, ending in endings.items() if re.search(ending + "$", word)), "")


def _gives(verb: Lexeme, noun: str, counts: Mapping[str, float]) -> bool:
    """Whether the noun comes from the verb. Koulu only resembles koulia, and tukku tukkia."""
    if noun in UNDERIVED or verb.lemma.endswith(("lla", "llä")):
        return noun not in UNDERIVED
    # The infinitive would not do, as it may be the noun's partitive: katua.
    uses = sum(counts.get(form, 0) for form in forms_with(verb, "VOICE=ACT|PCP=NUT", "CASE=NOM"))
    return uses * MOST_OUTNUMBERED >= counts.get(noun, 0)


def with_derivations(lexemes: Sequence[Lexeme], counts: Mapping[str, float]) -> list[Lexeme]:
    verbal = {
        (noun, kind)
        for verb in lexemes
        if word_class(verb) == "VERB"
        for participle in forms_with(verb, "PCP=AGENT", "NUM=SG", "CASE=NOM")
        for noun, kind in verbal_nouns(participle[:-2])
        if kind != "U" or (noun.endswith(("u", "y")) and _gives(verb, noun, counts))
    }
    marked = []
    for lexeme in lexemes:
        head = lexeme.parts[-1] if lexeme.parts else lexeme.lemma
        if kind := derivation_of(head, word_class(lexeme), verbal):
            lexeme = lexeme._replace(pattern=retagged(lexeme.pattern, ("DRV", kind)))
        marked.append(lexeme)
    return marked
