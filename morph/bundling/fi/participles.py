"""Compared participles (käytetympi, loistavin), kept apart from their verbs.

In a verb's own pattern they would be most of the lexicon. With stems of their own, a few
patterns serve every verb.
"""

from collections.abc import Iterator, Sequence
from os.path import commonprefix

from morph.bundling.fi.patterns import pattern_of, per_pattern, word_class
from morph.bundling.fi.tags import VERBS, fields_of
from morph.lexicon.patterns import Lexeme, Pattern

COMPARED_SHARE = 1e-4  # of a verb's uses


def is_compared(lexeme: Lexeme) -> bool:
    return word_class(lexeme) in VERBS and "CMP=" in lexeme.pattern[0].tag


@per_pattern
def split_compared(verb: Pattern) -> tuple[Pattern, list[tuple[str, Pattern]]]:
    """The rest of a verb's pattern, and each compared participle's infix and pattern."""
    groups: dict[tuple[str, str], list[tuple[str, str]]] = {}
    for _, suffix, tag in verb:
        if "CMP=" in tag and tag.startswith("UPOS=VERB"):
            fields = fields_of(tag)
            groups.setdefault((fields.get("VOICE", ""), fields["PCP"]), []).append((suffix, tag))
    compared = []
    for endings in groups.values():
        infix = commonprefix([suffix for suffix, _ in endings])
        compared.append((infix, pattern_of((end[len(infix) :], tag) for end, tag in endings)))
    return pattern_of((suffix, tag) for _, suffix, tag in verb if "CMP=" not in tag), compared


def with_frequencies(compared: Sequence[Lexeme], lexemes: Sequence[Lexeme]) -> Iterator[Lexeme]:
    """Those whose verb is among the lexemes, each with a share of its frequency."""
    verbs = {verb.lemma: verb.frequency for verb in lexemes if word_class(verb) == "VERB"}
    for lexeme in compared:
        if lexeme.lemma in verbs:
            yield lexeme._replace(frequency=round(verbs[lexeme.lemma] * COMPARED_SHARE))
