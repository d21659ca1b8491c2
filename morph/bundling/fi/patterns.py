"""Makes and rewrites patterns so that half a million lexemes share a few thousand of them."""

import re
from collections.abc import Callable, Hashable, Iterable
from functools import wraps
from os.path import commonprefix
from typing import Any

from morph.bundling.fi.tags import retag, upos_of
from morph.lexicon.patterns import (
    SHORTEST_STEM,
    Lexeme,
    Pattern,
    PatternInducer,
    Supplement,
    shared_length,
)

TELLING = re.compile(
    r"UPOS=(NOUN|ADJ\|CMP=POS)\|NUM=SG\|CASE=(GEN|INE|ELA|ADE)"
    r"|UPOS=VERB\|VOICE=(ACT.*PRESENT\|PERS=(SG1|PL3)|PSS\|MOOD=INDV\|TENSE=PRESENT)"
)

_patterns: dict[Pattern, Pattern] = {}
_induce = PatternInducer()


def per_pattern[Result](function: Callable[..., Result]) -> Callable[..., Result]:
    """Caches by a pattern's identity: hashing a verb's 1,500 supplements each time is slow."""
    results: dict[tuple[Hashable, ...], tuple[Pattern, Result]] = {}

    @wraps(function)
    def cached(pattern: Pattern, *arguments: Any) -> Result:
        key = (id(pattern), *arguments)
        if key not in results:
            results[key] = pattern, function(pattern, *arguments)  # holding it keeps the id taken
        return results[key][1]

    return cached


def pattern_of(endings: Iterable[tuple[str, str]]) -> Pattern:
    """The shared pattern of (suffix, tag) pairs. A standard form is not also a marked one."""
    pairs = set(endings)
    pattern = tuple(
        Supplement("", suffix, tag)
        for suffix, tag in sorted(pairs)
        if "STYLE=" not in tag or (suffix, retag(tag, STYLE="")) not in pairs
    )
    return _patterns.setdefault(pattern, pattern)


@per_pattern
def retagged(pattern: Pattern, *changes: tuple[str, str]) -> Pattern:
    return pattern_of(
        (suffix, tag if "BOUND" in tag else retag(tag, **dict(changes)))
        for _, suffix, tag in pattern
    )


@per_pattern
def suffixes_with(pattern: Pattern, *fields: str) -> list[str]:
    """The suffixes of the standard forms with these fields and no possessor, positive if any."""
    matching = [
        ("CMP=CMP" in tag or "CMP=SUP" in tag, suffix)
        for _, suffix, tag in pattern
        if all(field in tag for field in fields) and "POSS" not in tag and "STYLE" not in tag
    ]
    return [suffix for compared, suffix in matching if compared == min(matching)[0]]


def forms_with(lexeme: Lexeme, *fields: str) -> list[str]:
    return [lexeme.stem + suffix for suffix in suffixes_with(lexeme.pattern, *fields)]


@per_pattern
def telling_cells(pattern: Pattern) -> list[tuple[str, str]]:
    """The few suffixes, with their tags, that show a word's gradation and harmony."""
    return [(suffix, tag) for _, suffix, tag in pattern if TELLING.fullmatch(tag)]


def is_bound(lexeme: Lexeme) -> bool:
    """Whether the word only ever starts a compound: epä-, esi-."""
    return len(lexeme.pattern) == 1 and "BOUND" in lexeme.pattern[0].tag


def word_class(lexeme: Lexeme) -> str:
    return upos_of(lexeme.pattern[0].tag)


@per_pattern
def _common_start(pattern: Pattern) -> str:
    return commonprefix([suffix for _, suffix, _ in pattern])


@per_pattern
def _without_start(pattern: Pattern, length: int) -> Pattern:
    return pattern_of((suffix[length:], tag) for _, suffix, tag in pattern)


def lexemes_of(lemma: str, stem: str, pattern: Pattern, prior: float = 1.0) -> list[Lexeme]:
    """Lengthens the stem as far as the lemma allows; splits a word whose forms share too little."""
    if not pattern:
        return []
    longest = stem + _common_start(pattern)
    if len(longest) < min(SHORTEST_STEM, len(lemma)):
        readings = ((stem + suffix, tag) for _, suffix, tag in pattern)
        return [lexeme._replace(frequency=prior) for lexeme in _induce(lemma, readings)]
    length = max(shared_length(longest, lemma), len(stem), len(longest[:SHORTEST_STEM]))
    return [Lexeme(lemma, longest[:length], _without_start(pattern, length - len(stem)), prior)]
