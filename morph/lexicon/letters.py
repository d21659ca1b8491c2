"""What kernels know about characters: case, diacritics and typographic twins."""

import functools
import unicodedata
from collections import Counter
from collections.abc import Mapping

import numpy as np

from morph.arrays.ragged import Table, columns

# Case is stored as a distance. Letter.accented chains a letter to its variants: z, ż, ź, 0.
Letter = columns("to_lower to_upper accented kind")
FOREIGN, PLAIN_LETTER, ACCENTED_LETTER = range(3)  # kinds: the last two are of the alphabet
LAST_LETTER = 0xFFFF  # later code points have no case for us
HYPHEN, APOSTROPHE, ZERO, NINE = map(ord, "-'09")
STROKED = {
    "ł": "l",
    "đ": "d",
    "ø": "o",
    "ŧ": "t",
    "ħ": "h",
    "ı": "i",
    "ς": "σ",
}  # Unicode has no NFD for them


def plain(letter: int) -> int:
    """The ASCII twin of a typographic apostrophe or hyphen."""
    if letter == 0x2019 or letter == 0x2BC or letter == 0xB4:
        return APOSTROPHE
    return HYPHEN if letter == 0x2010 or letter == 0x2011 else letter


PLAIN = {code: plain(code) for code in range(0x2020) if plain(code) != code}


def is_dash(letter: int) -> bool:
    return plain(letter) == HYPHEN or letter == 0x2013


def lower(letters: Table, letter: int) -> int:
    return letter + letters[min(letter, LAST_LETTER), Letter.to_lower]


def upper(letters: Table, letter: int) -> int:
    return letter + letters[min(letter, LAST_LETTER), Letter.to_upper]


def mix(state: int, value: int) -> int:
    """One step of a 31-bit hash, small enough never to overflow in compiled code."""
    state = ((state ^ value) & 0x7FFFFFFF) * 1540483477 + 1
    return (state ^ (state >> 29)) & 0x7FFFFFFF


def without_accent(letter: str) -> str:
    if stroked := STROKED.get(letter.lower()):
        return stroked if letter.islower() else stroked.upper()
    base, *marks = list(unicodedata.normalize("NFD", letter))
    return base if base.isalpha() and all(map(unicodedata.combining, marks)) else letter


class _Unaccented(dict[int, str]):
    def __missing__(self, code: int) -> str:
        return self.setdefault(code, without_accent(chr(code)))


UNACCENTED = _Unaccented()  # for str.translate


@functools.cache
def _cases() -> Table:
    table = np.zeros((LAST_LETTER + 1, len(Letter)), np.int32)
    for code in range(LAST_LETTER):
        for column, other in (
            (Letter.to_lower, chr(code).lower()),
            (Letter.to_upper, chr(code).upper()),
        ):
            if len(other) == 1:
                table[code, column] = ord(other) - code
    table[ord("İ"), Letter.to_lower] = ord("i") - ord("İ")  # Unicode adds a combining dot
    return table


def alphabet_of(text: str) -> str:
    """The lower-case letters that are more than strays in the text."""
    counts = Counter(text.lower())
    return "".join(sorted(c for c, n in counts.items() if c.isalpha() and n * 5000 > len(text)))


def letter_table(alphabet: str, stand_ins: Mapping[str, str]) -> Table:
    table = _cases().copy()
    for letter in (each for each in alphabet + alphabet.upper() if ord(each) < LAST_LETTER):
        base, code = ord(without_accent(letter)), ord(letter)
        if base != code and table[code, Letter.kind] == FOREIGN:
            table[code, Letter.accented], table[base, Letter.accented] = (
                table[base, Letter.accented],
                code,
            )
        table[code, Letter.kind] = PLAIN_LETTER if base == code else ACCENTED_LETTER
    for typed, meant in stand_ins.items():
        table[ord(typed), Letter.accented] = ord(meant)
        table[ord(typed.upper()), Letter.accented] = ord(meant.upper())
    return table
