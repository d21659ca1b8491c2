"""The parts of the compounds that the teacher lists as whole words."""

import re
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from functools import cache
from itertools import chain
from math import log

from morph.bundling.fi.frequency import Index
from morph.bundling.fi.grammar import PLURAL_NOUNS
from morph.bundling.fi.patterns import is_bound, word_class
from morph.bundling.fi.transducer import load
from morph.lexicon.patterns import Lexeme

LISTED_SEAM = re.compile(r"\{[Ww]B\}")
GUESSED_SEAM = "{hyph?}"
FADED_SEAM = "{XB}"  # nobody takes maailma for a compound any more
SHORTEST_GUESSED_PART = 3
SUFFIXES = re.compile("[lm][aä]inen|.*llinen")  # the segmenter finds words in helve-tillinen
# Derivatives that end like words: kerran-nainen, tie-toinen, vähä-isyys.
FALSE_HEADS = re.compile(r"n\+nainen|.\+(toinen|isyys)")
MODIFIER = re.compile(r".*BOUND|UPOS=(NOUN|ADJ\|CMP=POS)\|(NUM=SG\|CASE=NOM|NUM=..\|CASE=GEN)$")
LEAST_PART_COUNT = 300  # in a billion words
RAREST_PART = 10  # how many times commoner than its rarer part a compound may be
PART_CREDIT = 0.1  # the share of a compound's frequency that each of its parts gains

Core = Container[tuple[str, str]]  # the lemma and UPOS of the teacher's sound words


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


class _Splitter:
    """Finds the seams that the segmenter does not vouch for: both sides must be common words."""

    def __init__(self, lexemes: Sequence[Lexeme], core: Core, counts: Mapping[str, float]) -> None:
        self._index = Index([lexeme for lexeme in lexemes if lexeme.lemma.islower()])
        self._core, self._counts = core, counts

    def __call__(self, lemma: str, upos: str) -> tuple[str, ...]:
        shortest, counts = SHORTEST_GUESSED_PART, self._counts
        splits = [
            (worth, (first, head))
            for seam in range(shortest, len(lemma) - shortest + 1)
            for first, head in [(lemma[:seam], lemma[seam:])]
            if (head, upos) in self._core and not SUFFIXES.fullmatch(head)
            if not FALSE_HEADS.fullmatch(first[-1] + "+" + head)
            if (worth := min(counts.get(first, 0), counts.get(head, 0))) > LEAST_PART_COUNT
            if worth * RAREST_PART > counts.get(lemma, 0)
            if any(MODIFIER.match(tag) for _, tag in self._index.whole(first))
        ]
        return max(splits)[1] if splits else ()


def with_pieces(lexemes: Sequence[Lexeme], core: Core, counts: Mapping[str, float]) -> list[Lexeme]:
    """Sets `parts` to the pieces of each lemma as they are spelled: lasten, kauppa."""
    segmenter, split = load("segment"), _Splitter(lexemes, core, counts)

    @cache
    def pieces(lemma: str, upos: str) -> tuple[str, ...]:
        if "-" in lemma:
            return tuple(piece for piece in lemma.split("-") if piece)
        segmentations = [text for text, _ in segmenter.lookup(lemma)]
        found = choose_seams(segmentations)
        # Given a word that it knows, the segmenter at least guesses at every true seam.
        may_split = not segmentations or any(GUESSED_SEAM in text for text in segmentations)
        may_split &= not any(FADED_SEAM in text for text in segmentations)
        return found or (split(lemma, upos) if may_split and upos != "VERB" else ())

    return [
        lexeme._replace(parts=pieces(lexeme.lemma, word_class(lexeme)))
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
    compounds = _flattened(compounds)
    uses: Counter[str] = Counter()
    for lexeme in compounds:
        uses.update(dict.fromkeys(lexeme.parts, lexeme.frequency))
    return [_credited(lexeme, uses[lexeme.lemma]) for lexeme in compounds]


def _flattened(lexemes: Sequence[Lexeme]) -> list[Lexeme]:
    """Replaces a part that is a compound by its own parts: työ, paikka, ruokala."""
    parts = {lexeme.lemma: lexeme.parts for lexeme in lexemes if len(lexeme.parts) > 1}

    @cache
    def flat(listed: tuple[str, ...], depth: int) -> tuple[str, ...]:
        nested = (flat(parts[p], depth - 1) if p in parts and depth else (p,) for p in listed)
        return tuple(chain.from_iterable(nested))

    return [each._replace(parts=flat(each.parts, 3)) if each.parts else each for each in lexemes]


def _credited(lexeme: Lexeme, uses: float) -> Lexeme:
    if not uses or word_class(lexeme) != "NOUN" or lexeme.lemma in PLURAL_NOUNS:
        return lexeme
    return lexeme._replace(
        frequency=lexeme.frequency + uses * (1 if is_bound(lexeme) else PART_CREDIT)
    )
