"""Splits an unusual run of characters between spaces, such as `(EU:n,`, into tokens."""

import re
from itertools import accumulate

from morph.lexicon.shapes import DOMAINS, EMOTICONS
from morph.tokenizer.characters import MARKS
from morph.tokenizer.rules import Rules

LETTER = r"[^\W\d_]"
PART = r"[^\W_]+"
HYPHEN = "[-‐‑]"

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
)


class ChunkSplitter:
    def __init__(self, rules: Rules) -> None:
        special = (URL, EMAIL, HANDLE, EMOTICON, *(f"(?:{each})" for each in rules.tokens))
        self._token = re.compile("|".join((*special, *_words(rules), EMOJI, PUNCTUATION, ".")))

    def __call__(self, chunk: str) -> list[int]:
        """The byte offsets at which each token starts and ends."""
        if chunk.isascii():
            return [bound for match in self._token.finditer(chunk) for bound in match.span()]
        offsets = [0, *accumulate(map(len, map(str.encode, chunk)))]
        if not MARKS.isdisjoint(chunk):
            # Accents and soft hyphens go with the character before them, unseen by the patterns.
            kept = [index for index, character in enumerate(chunk) if character not in MARKS]
            offsets = [*(offsets[index] for index in kept), offsets[-1]]
            chunk = "".join(chunk[index] for index in kept)
        return [offsets[bound] for match in self._token.finditer(chunk) for bound in match.span()]


def _words(rules: Rules) -> list[str]:
    joiner = "|".join(f"(?:{each})" for each in (*JOINERS, *rules.joiners))
    # A sign takes an ending as a word does: §:ssä, %:n.
    word = rf"(?:{PART}|°[CF]\b|[§%€$](?=:{LETTER}))(?:(?:{joiner}){PART})*(?:\+\+(?!\w))?"
    if rules.edge_hyphens:
        word = rf"(?:(?<![\w.,!?])[-‐‑–](?=[^\W_A-ZÀ-Þ]))?{word}(?:{HYPHEN}(?![\w-]))?"
    listed = (*rules.abbreviations, *rules.final_abbreviations)
    dotted = sorted((each for each in listed if "." in each), key=len, reverse=True)
    patterns = [rf"(?i:{'|'.join(map(re.escape, dotted))})(?!\w)"] if dotted else []
    if rules.attach_periods:
        patterns.append(rf"{LETTER}(?:\.-?{LETTER}){{1,11}}(?=\.(?!\w))")  # J.R.R, K.-H
    return [*patterns, word]
