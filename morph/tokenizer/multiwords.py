"""Tokens that are several syntactic words: ettei is että + ei, chciałbym is chciał + by + m."""

import re
import unicodedata
from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from morph.arrays.buffers import Ints, Ragged, integer_array, strings_of, take
from morph.arrays.vocabulary import Vocabulary
from morph.tokenizer.characters import MARKS, canonical
from morph.tokenizer.knowledge import Enclitics
from morph.tokenizer.roles import find_spellings, spellings
from morph.tokenizer.rules import Rules

SHORTEST_HOST = 2  # letters before an ending


def cut_off(token: str, tail: Sequence[str]) -> list[str]:
    """The host and the words of its tail as they are written, or nothing if no host is left."""
    end = len(token)
    words = []
    for word in reversed(tail):
        start, missing = end, len(word)
        while missing and start:
            start -= 1
            missing -= token[start] not in MARKS
        words.append(token[start:end])
        end = start
    return [token[:end], *reversed(words)] if end else []


def expand(token: str, words: Sequence[str]) -> list[str]:
    """The words of a listed contraction, in the token's case."""
    if len(words) > 1 and canonical(token).lower() == "".join(words):
        return cut_off(token, words[1:])
    if token.isupper():
        return [word.upper() for word in words]
    return [words[0].capitalize() if token[0].isupper() else words[0], *words[1:]]


def split_ending(token: str, endings: Mapping[str, Sequence[str]]) -> list[str]:
    """The words that the token's longest listed ending gives it, or else the token."""
    written = canonical(token)
    for start in range(SHORTEST_HOST, len(written)):
        if words := endings.get(written[start:].lower()):
            rest, *others = (word.upper() if written.isupper() else word for word in words)
            return [written[:start] + rest, *others]
    return [token]


class Multiwords:
    """The words of each vocabulary entry that has several."""

    def __init__(self, rules: Rules, vocabulary: Vocabulary, enclitics: Enclitics | None) -> None:
        self._contractions = {canonical(k).lower(): v for k, v in rules.contractions.items()}
        self._spellings = spellings(self._contractions)
        self._endings = {canonical(k).lower(): v for k, v in rules.endings.items()}
        self._vocabulary = vocabulary
        self._enclitics = enclitics if enclitics and any(enclitics.tail_words) else None
        self.forget()

    def forget(self) -> None:
        self._rows = np.empty(0, np.int32)  # for each entry its row in `_words`, or -1
        self._words = Ragged()

    def __call__(self, ids: Ints) -> tuple[np.ndarray, Ints, Ints]:
        """Where among these tokens the multiword ones are, their lengths, and their words."""
        if len(self._rows) < len(self._vocabulary):
            self._catch_up()
        rows = take(self._rows, ids)
        at = np.flatnonzero(rows >= 0)
        return at, *self._words.take(rows[at])

    def _catch_up(self) -> None:
        splits = self._by_enclitic()  # first, as it may add to the vocabulary
        tokens = self._vocabulary.strings(len(self._rows))
        splits |= self._by_ending(tokens) | self._by_list(tokens)
        splits = {index: words for index, words in splits.items() if len(words) > 1}
        rows = np.full(len(tokens), -1, np.int32)
        rows[list(splits)] = np.arange(len(splits)) + len(self._words)
        self._rows = np.concatenate((self._rows, rows))
        words = strings_of(word for words in splits.values() for word in words)
        ids = self._vocabulary.intern(words).tolist()
        used = 0
        for count in map(len, splits.values()):
            self._words.append(ids[used : used + count])
            used += count

    def _by_list(self, tokens: pa.StringArray) -> dict[int, list[str]]:
        found = find_spellings(tokens, self._spellings)
        texts = tokens.take(integer_array(found)).to_pylist()
        return {
            index: expand(text, self._contractions.get(canonical(text).lower(), [text]))
            for index, text in zip(found.tolist(), texts, strict=True)
        }

    def _by_ending(self, tokens: pa.StringArray) -> dict[int, list[str]]:
        if not self._endings:
            return {}
        typed = (*self._endings, *(unicodedata.normalize("NFD", each) for each in self._endings))
        pattern = f"(?:{'|'.join(map(re.escape, typed))})$"
        fits = pc.match_substring_regex(
            pc.utf8_lower(pc.replace_substring(tokens, "\xad", "")), pattern
        )
        found = np.flatnonzero(np.from_dlpack(fits.cast(pa.uint8())))
        texts = tokens.take(integer_array(found)).to_pylist()
        return {
            index: split_ending(text, self._endings)
            for index, text in zip(found.tolist(), texts, strict=True)
        }

    def _by_enclitic(self) -> dict[int, list[str]]:
        if self._enclitics is None:
            return {}
        tails = self._enclitics.tail_words
        tail_ids = self._enclitics.tail_ids(len(self._rows))
        splits = np.array([*map(bool, tails), False])  # the last stands for -1
        found = np.flatnonzero(splits[tail_ids])
        texts = self._vocabulary.take((found + len(self._rows)).astype(np.int32)).to_pylist()
        return {
            index: cut_off(text, tails[tail_id])
            for index, text, tail_id in zip(
                found.tolist(), texts, tail_ids[found].tolist(), strict=True
            )
        }
