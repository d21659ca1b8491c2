"""Undoes what typesetting and markup do to a word, before it is analysed."""

import html
import re
import unicodedata

from morph.lexicon.shapes import INVISIBLE, normalize

_DIRECTION_MARKS = (0x061C, 0x200E, 0x200F, *range(0x202A, 0x202F), *range(0x2066, 0x206A))
_LIGATURES = (0x132, 0x133, *range(0xFB00, 0xFB07))
_CHARACTERS = (
    dict.fromkeys(_DIRECTION_MARKS, "")
    | {code: unicodedata.normalize("NFKC", chr(code)) for code in _LIGATURES}
    | dict.fromkeys((0x2010, 0x2011), "-")
)
# html.unescape alone would also take the &copy of "?a=1&copy=2".
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][\da-fA-F]{1,6}|[a-zA-Z]{2,8}\d{0,2});")
_LINE_END = re.compile(r"(?<=\w)[-\u00ad]\s+(?=\w)")
# Nobody breaks a word between two equal vowels, beside a digit or before a capital.
_OWN_HYPHEN = re.compile(r"([aeiouyäö])-\s+\1|\d-\s|-\s+[\dA-ZÀ-ÖØ-Þ]")
_SUSPECT = re.compile(rf"[&{''.join(map(chr, _CHARACTERS | INVISIBLE))}]|-\s")


def is_plain(text: str) -> bool:
    """Whether there is nothing to repair or normalise. One call can clear many words."""
    return not _SUSPECT.search(text) and unicodedata.is_normalized("NFC", text)


def repaired(word: str) -> list[str]:
    """The word in plain characters. If a line ended in it: both ways, the likelier first."""
    plain = _ENTITY.sub(_unescaped, word) if "&" in word else word
    if not plain.isascii() and any(map(str.isalnum, plain)):  # punctuation is its own lemma
        plain = plain.translate(_CHARACTERS)
    if not _LINE_END.search(plain):
        return [normalize(plain)]
    joints = ("-", "") if _OWN_HYPHEN.search(plain) else ("", "-")
    return [normalize(_LINE_END.sub(joint, plain)) for joint in joints]


def _unescaped(entity: re.Match[str]) -> str:
    text = html.unescape(entity[0])
    return text if len(text) == 1 else entity[0]
