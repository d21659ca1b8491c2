"""What each distinct token means for the bounds of a sentence."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import compress, count

import numpy as np
from numpy.typing import NDArray

from morph._native.loader import kernel
from morph.arrays.buffers import Bytes, Ints
from morph.tokenizer.characters import LOWER, MARK, UPPER, canonical, kind_at
from morph.tokenizer.chunks import EMOJI, EMOTICON, unescaped
from morph.tokenizer.rules import Rules

(
    SMALL_WORD,
    LONG_SMALL_WORD,  # too long to be an abbreviation that the rules lack
    CAPITAL_WORD,
    ABBREVIATION,
    FINAL_ABBREVIATION,
    INITIAL,
    SHORT_NUMBER,
    THREE_DIGITS,
    DAY,  # 24.12, to which a period may belong
    NUMBER,
    PERIOD,
    ELLIPSIS,
    EXCLAMATION,
    SMILEY,
    COMMA,
    CLOSER,
    QUOTE,
    OPENER,
    SYMBOL,
) = range(19)
LONG_WORD = 7

SHAPES = {
    SHORT_NUMBER: r"\d\d?",
    THREE_DIGITS: r"\d{3}(?:,\d+|[:-][^\W\d]+)?",
    DAY: r"(?:[0-3]?\d(?:\.|\.\d\d?\.)?[-–])?[0-3]?\d\.(?:0?[1-9]|1[0-2])|\d\d?\.[-–]\d\d?",
    NUMBER: r"\d.*",
    PERIOD: r"\.",
    ELLIPSIS: r"\.+|…",
    EXCLAMATION: r"[!?]+|[。！？؟।]",
    SMILEY: rf"{EMOTICON}|(?:{EMOJI}).*",
    COMMA: r"[,;:]",
    CLOSER: r"[)\]}]",
    QUOTE: r"""["”“»«'’]|''|’’""",
    OPENER: r"[-–—−(\[{„‘•*]+|,,|``",
}
SHAPE = re.compile("|".join(f"({pattern})" for pattern in SHAPES.values()))
SHAPE_ROLES = (SYMBOL, *SHAPES)
INITIALS = re.compile(r"[^\W\d_](?:\.-?[^\W\d_])+")
PERIOD_BYTE = ord(".")


class Spellings(frozenset[str]):
    """Listed words as they may be typed, apart from soft hyphens."""

    @classmethod
    def of(cls, words: Iterable[str]) -> Spellings:
        cased = {each for w in words for each in (w, w[0].upper() + w[1:], w.upper())}
        return cls(cased | {unicodedata.normalize("NFD", word) for word in cased})

    def among(self, tokens: list[str]) -> list[int]:
        if not self:
            return []
        if "\xad" in "".join(tokens):
            tokens = [token.replace("\xad", "") for token in tokens]
        return list(compress(count(), map(self.__contains__, tokens)))


@kernel
def _word_roles(data: Bytes, offsets: Ints, roles: Bytes) -> None:
    """Classes words by their case and length. All that needs a closer look becomes SYMBOL."""
    for index in range(len(roles)):
        position, end = offsets[index], offsets[index + 1]
        first = kind_at(data, position)[0]
        characters = 0
        dotted = False
        while position < end and characters < LONG_WORD:
            dotted |= data[position] == PERIOD_BYTE
            kind, length = kind_at(data, position)
            characters += kind != MARK
            position += length
        if dotted or first not in (LOWER, UPPER):
            roles[index] = SYMBOL
        elif first == LOWER:
            roles[index] = LONG_SMALL_WORD if characters == LONG_WORD else SMALL_WORD
        else:
            roles[index] = INITIAL if characters == 1 else CAPITAL_WORD


class RoleFinder:
    def __init__(self, rules: Rules) -> None:
        self._listed = dict.fromkeys(rules.abbreviations, ABBREVIATION)
        self._listed |= dict.fromkeys(rules.final_abbreviations, FINAL_ABBREVIATION)
        self._listed |= dict.fromkeys(rules.stops, EXCLAMATION)
        self._spellings = Spellings.of(self._listed)

    def __call__(
        self, written: tuple[Bytes, Ints], texts: list[str]
    ) -> tuple[Bytes, NDArray[np.bool_]]:
        """Each token's role, and whether it starts in lower case. `texts` are the same tokens."""
        roles = np.empty(len(texts), np.uint8)
        _word_roles(*written, roles)
        small = roles <= LONG_SMALL_WORD
        closer = [*(roles == SYMBOL).nonzero()[0].tolist(), *self._spellings.among(texts)]
        for index in closer:
            text = unescaped(texts[index]) if texts[index][:1] == "&" else texts[index]
            roles[index], small[index] = self._role(canonical(text)), text[:1].islower()
        return roles, small

    def _role(self, token: str) -> int:
        if not token[:1].isalpha():
            match = SHAPE.fullmatch(token)
            return self._listed.get(token, SHAPE_ROLES[match.lastindex or 0] if match else SYMBOL)
        if token in self._listed:
            return self._listed[token]
        if token.isupper() and (len(token) == 1 or INITIALS.fullmatch(token)):
            return INITIAL
        if INITIALS.fullmatch(token):
            return FINAL_ABBREVIATION
        if token[0].islower():
            return SMALL_WORD
        # `Esim.` starts a sentence, but `EM.` is an acronym that ends one.
        fallback = token.lower() if token[1:].islower() else ""
        return self._listed.get(fallback, CAPITAL_WORD)
