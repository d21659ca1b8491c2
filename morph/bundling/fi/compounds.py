"""The parts of the compounds that the teacher lists as whole words."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from math import log

from morph.bundling.fi.frequency import Index
from morph.bundling.fi.grammar import PLURAL_NOUNS
from morph.bundling.fi.patterns import is_bound, word_class
from morph.bundling.fi.transducer import load
from morph.lexicon.patterns import Lexeme

LISTED_SEAM = re.compile(r"\{[Ww]B\}")
GUESSED_SEAM = "{hyph?}"
SHORTEST_GUESSED_PART = 3
SUFFIXES = re.compile("[lm][aä]inen|.*llinen")  # the segmenter finds words in helve-tillinen
PART_CREDIT = 0.1  # the share of a compound's frequency that each of its parts gains


def choose_seams(segmentations: Sequence[str]) -> tuple[str, ...]:
    """A lemma's pieces by OMorFi's segmenter, which marks listed seams and guesses at others."""
    listed = [text for text in segmentations if GUESSED_SEAM not in text]
    if listed:
        pieces = max((LISTED_SEAM.split(text) for text in listed), key=len)
    else:
        guesses = (
            LISTED_SEAM.sub(GUESSED_SEAM, text).split(GUESSED_SEAM) for text in segmentations
        )
        pieces = min(guesses, key=len, default=[])
    plain = tuple(re.sub(r"\{\w+\}", "", piece).strip("-") for piece in pieces)
    shortest = 1 if listed else SHORTEST_GUESSED_PART
    if len(plain) < 2 or min(map(len, plain)) < shortest:
        return ()
    return plain if listed or not SUFFIXES.fullmatch(plain[-1]) else ()


def with_pieces(lexemes: Sequence[Lexeme]) -> list[Lexeme]:
    """Sets `parts` to the pieces of each lemma as they are spelled: lasten, kauppa."""
    segmenter = load("segment")

    @cache
    def pieces(lemma: str) -> tuple[str, ...]:
        if "-" in lemma:
            return tuple(piece for piece in lemma.split("-") if piece)
        return choose_seams([text for text, _ in segmenter.lookup(lemma)])

    return [
        lexeme._replace(parts=pieces(lexeme.lemma))
        if word_class(lexeme) in ("NOUN", "ADJ", "VERB") and lexeme.lemma.replace("-", "").isalpha()
        else lexeme
        for lexeme in lexemes
    ]


def with_parts(lexemes: Sequence[Lexeme], costs: Mapping[str, float]) -> list[Lexeme]:
    """Turns pieces into lemmas (lasten into lapsi), and credits them with their compounds' use."""
    index = Index(lexemes)

    @cache
    def lemma_of(piece: str) -> str:
        candidates = [
            (log(lexemes[number].frequency + 1) - 2 * costs[tag], lexemes[number].lemma)
            for number, tag in index.whole(piece)
            if tag in costs and lexemes[number].lemma.islower()
        ]
        return max(candidates)[1] if candidates else piece

    compounds = [
        lexeme._replace(parts=(*map(lemma_of, lexeme.parts[:-1]), lexeme.parts[-1]))
        if lexeme.parts
        else lexeme
        for lexeme in lexemes
    ]
    uses: Counter[str] = Counter()
    for lexeme in compounds:
        uses.update(dict.fromkeys(lexeme.parts, lexeme.frequency))
    return [_credited(lexeme, uses[lexeme.lemma]) for lexeme in compounds]


def _credited(lexeme: Lexeme, uses: float) -> Lexeme:
    if not uses or word_class(lexeme) != "NOUN" or lexeme.lemma in PLURAL_NOUNS:
        return lexeme
    return lexeme._replace(
        frequency=lexeme.frequency + uses * (1 if is_bound(lexeme) else PART_CREDIT)
    )
