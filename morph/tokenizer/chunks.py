"""Splits an unusual run of characters between spaces, such as `(EU:n,`, into tokens."""

import html
import re
from collections.abc import Iterable
from itertools import accumulate

from morph.lexicon.shapes import DOMAINS, EMOTICONS
from morph.tokenizer.characters import MARKS, canonical
from morph.tokenizer.rules import Rules

LETTER = r"[^\W\d_]"
PART = r"[^\W_]+"
HYPHEN = "[-‐‑]"
APOSTROPHE = "['’]"
ENTITY = re.compile(r"&(?:#\d{2,6}|#[xX][\da-fA-F]{2,5}|[A-Za-z]{2,8});")
MOST_PIECES = 12  # of a listed word

URL_CHARACTER = r"""[^\s<>()\[\]"“”„«»]"""
URL = (
    r"(?i:(?:https?|ftps?|file)://|www\.)"
    rf"(?:{URL_CHARACTER}|\({URL_CHARACTER}{{1,200}}\))+(?<![.,;:!?…'’])"
)
EMAIL = r"\w[\w.+-]{0,63}@\w[\w-]*(?:\.\w[\w-]*)+"
HANDLE = rf"(?<!\w)[#@]\w{{0,99}}{LETTER}\w*(?::{LETTER}+)?"
EMOTICON = rf"(?:{EMOTICONS}|\*{LETTER}{{3,20}}\*)(?![\w/])"
PICTURE = "[\u2600-\u27bf\u2b00-\u2bff\U0001f000-\U0001faff][\U0001f3fb-\U0001f3ff]?"
EMOJI = f"[\U0001f1e6-\U0001f1ff]{{2}}|{PICTURE}(?:\u200d{PICTURE}|[\U000e0020-\U000e007f])*"
PUNCTUATION = (
    r"&(?:#\d{2,6}|[a-z]{2,6});|\.{2,}|[!?]+|[-=]+>|<-+|-{2,}|_{2,}|\*{2,}|={2,}|§§|''|’’|``|^,,"
)

EXTENSIONS = "html?|php|pdf|txt|docx?|xlsx?|jpe?g|png|gif|exe|zip|mp3|js|py"
JOINERS = (
    rf"['’´`](?={LETTER})",  # vaa'an, Harry'ego
    r"(?<=\d)[.,:/](?=\d)",
    r"(?<=\d)/(?=[A-Z])",  # 91/414/ETY
    r"(?<=[A-Z])&(?=[A-Z])",
    r"_+",
    "\u200d",
    rf"\.(?=(?:[a-z\d-]{{1,30}}\.){{0,3}}(?:{DOMAINS}|{EXTENSIONS})\b)",
    rf"\.(?=[A-Z]\w{{1,30}}\.(?:{EXTENSIONS})\b)",  # Report.Final.docx
    r"(?<=[A-Z]{2})\.(?=(?:NET|COM|ORG)\b)",
)


def _letter_of(entity: re.Match[str]) -> str:
    """What an entity stands for if that can be part of a word, and else the entity."""
    meant = html.unescape(entity[0])
    return meant if len(meant) == 1 and (meant.isalpha() or meant in "'’\xad") else entity[0]


def unescaped(text: str) -> str:
    return ENTITY.sub(_letter_of, text)


def folded(word: str) -> str:
    """The spelling under which a word is listed."""
    return canonical(word).lower().replace("’", "'")


def _any_of(words: Iterable[str]) -> str:
    escaped = map(re.escape, sorted(map(folded, words), key=len, reverse=True))
    return f"(?i:{'|'.join(escaped).replace("'", APOSTROPHE)})"


def _either(patterns: Iterable[str]) -> str:
    return "|".join(f"(?:{each})" for each in patterns)


class ChunkSplitter:
    def __init__(self, rules: Rules) -> None:
        special = (URL, EMAIL, HANDLE, EMOTICON, *(f"(?:{each})" for each in rules.tokens))
        self._token = re.compile("|".join((*special, *_words(rules), EMOJI, PUNCTUATION, ".")))
        self._whole = set(map(folded, rules.words))

    def __call__(self, chunk: str) -> list[int]:
        """The byte offsets at which each token starts and ends."""
        if chunk.isascii() and "&" not in chunk:
            return self._bounds(chunk)
        offsets = [0, *accumulate(map(len, map(str.encode, chunk)))]
        for entity in reversed(list(ENTITY.finditer(chunk))) if "&" in chunk else ():
            if len(letter := _letter_of(entity)) == 1:
                chunk = chunk[: entity.start()] + letter + chunk[entity.end() :]
                del offsets[entity.start() + 1 : entity.end()]
        if not MARKS.isdisjoint(chunk):
            # Accents and soft hyphens go with the character before them, unseen by the patterns.
            kept = [index for index, character in enumerate(chunk) if character not in MARKS]
            offsets = [*(offsets[index] for index in kept), offsets[-1]]
            chunk = "".join(chunk[index] for index in kept)
        return [offsets[bound] for bound in self._bounds(chunk)]

    def _bounds(self, chunk: str) -> list[int]:
        bounds = [bound for match in self._token.finditer(chunk) for bound in match.span()]
        first = 0
        while self._whole and first < len(bounds):
            for last in range(min(first + 2 * MOST_PIECES, len(bounds)) - 1, first + 1, -2):
                if folded(chunk[bounds[first] : bounds[last]]) in self._whole:
                    del bounds[first + 1 : last]
                    break
            first += 2
        return bounds


def _words(rules: Rules) -> list[str]:
    joiner, patterns = _either((*JOINERS, *rules.joiners)), []
    if rules.prefixes:
        patterns.append(rf"(?<!\w){_any_of(rules.prefixes)}")
    suffixes = [rf"{_any_of(rules.suffixes)}(?!\w)"] if rules.suffixes else []
    patterns += suffixes
    if rules.splitters or suffixes:
        joiner = f"(?!{_either((*rules.splitters, *suffixes))})(?:{joiner})"
    # A sign takes an ending as a word does: §:ssä, %:n.
    word = rf"(?:{PART}|°[CF]\b|[§%€$](?=:{LETTER}))(?:(?:{joiner}){PART})*(?:\+\+(?!\w))?"
    if rules.edge_hyphens:
        word = rf"(?:(?<![\w.,!?])[-‐‑–](?=[^\W_A-ZÀ-Þ]))?{word}(?:{HYPHEN}(?![\w-]))?"
    if rules.word_starts:
        word = f"(?:{_either(rules.word_starts)})?{word}"
    if rules.word_ends:
        word = f"{word}(?:(?!{_either(suffixes) or '(?!)'})(?:{_either(rules.word_ends)}))?"
    listed = (*rules.abbreviations, *rules.final_abbreviations)
    dotted = sorted((each for each in listed if "." in each), key=len, reverse=True)
    if dotted:
        patterns.append(rf"(?i:{'|'.join(map(re.escape, dotted))})(?!\w)")
    if rules.attach_periods:
        patterns.append(rf"{LETTER}(?:\.-?{LETTER}){{1,11}}(?=\.(?!\w))")  # J.R.R, K.-H
    return [*patterns, word]
