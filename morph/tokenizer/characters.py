"""The few kinds of character that the kernels tell apart."""

import unicodedata

import numpy as np

from morph._native.loader import inlined
from morph.arrays.buffers import Bytes

# In this order, so that a comparison picks out white space, letters or closing marks.
SPACE, LINE_END, LOWER, UPPER, MARK, DIGIT, OTHER, OPENING, QUOTE, CLOSING, STOP = range(11)

TABLED = 0x3100  # later scripts have no case, and are left to the regular expressions
BYTE_ORDER_MARK = 0xFEFF
FIRST_SELECTOR, LAST_SELECTOR = 0xFE00, 0xFE0F  # they choose how an emoji is drawn
# Soft hyphen, non-joiner, word joiner and direction marks: invisible inside a word.
INVISIBLE = "\xad\u200c\u2060\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"


def _kinds() -> Bytes:
    by_category = {"Ll": LOWER, "Lu": UPPER, "Lt": UPPER, "Lo": UPPER, "Zs": SPACE}
    by_category |= {"Mn": MARK, "Mc": MARK, "Me": MARK}
    categories = map(unicodedata.category, map(chr, range(TABLED)))
    kinds = np.array([by_category.get(category, OTHER) for category in categories], np.uint8)
    for kind, characters in (
        (SPACE, "\0\t\x1a\x1c\x1d\x1e\x1f\u200b"),  # other controls are tokens, and so are kept
        (LINE_END, "\n\r\v\f\x85\u2028\u2029"),
        (MARK, INVISIBLE),
        (DIGIT, "0123456789"),
        (OPENING, "([„"),
        (QUOTE, '"“”«»'),
        (CLOSING, ",)]"),
        (STOP, ".!?…:;"),
    ):
        kinds[[ord(character) for character in characters]] = kind
    return kinds


KINDS = _kinds()
SELECTORS = range(FIRST_SELECTOR, LAST_SELECTOR + 1)
# Characters that belong to the one before them.
MARKS = frozenset(map(chr, [*np.flatnonzero(KINDS == MARK).tolist(), *SELECTORS]))


def canonical(word: str) -> str:
    """The spelling under which a word is looked up in the rules."""
    return unicodedata.normalize("NFC", word.replace("\xad", ""))


@inlined
def kind_at(data: Bytes, position: int) -> tuple[int, int]:
    """The kind of the UTF-8 character that starts here, and its length in bytes."""
    lead = data[position]
    if lead < 0x80:
        return KINDS[lead], 1
    if lead < 0xC0:
        return OTHER, 1
    if lead < 0xE0:
        return KINDS[(lead & 0x1F) << 6 | data[position + 1] & 0x3F], 2
    if lead >= 0xF0:
        return OTHER, 4
    code = (lead & 0x0F) << 12 | (data[position + 1] & 0x3F) << 6 | data[position + 2] & 0x3F
    if code < TABLED:
        return KINDS[code], 3
    if FIRST_SELECTOR <= code <= LAST_SELECTOR:
        return MARK, 3
    return (SPACE if code == BYTE_ORDER_MARK else OTHER), 3


@inlined
def start_of_previous(data: Bytes, position: int) -> int:
    """Where the character that holds the byte before `position` starts."""
    position -= 1
    while position > 0 and data[position] & 0xC0 == 0x80:
        position -= 1
    return position
