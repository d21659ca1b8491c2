"""Tokens that are several syntactic words: ettei is että + ei, chciałbym is chciał + by + m."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from morph.arrays.buffers import Growing, Ints, Ragged, take
from morph.arrays.vocabulary import Vocabulary
from morph.tokenizer.characters import MARKS, canonical
from morph.tokenizer.knowledge import Enclitics
from morph.tokenizer.roles import Spellings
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
        self._spellings = Spellings.of(self._contractions)
        self._endings = {canonical(k).lower(): v for k, v in rules.endings.items()}
        self._vocabulary = vocabulary
        self._enclitics = enclitics if enclitics and any(enclitics.tail_words) else None
        tails = enclitics.tail_words if enclitics else ()
        self._is_splitting_tail = np.array([*map(bool, tails), False])  # the last stands for -1
        self.forget()

    def forget(self) -> None:
        self._rows = Growing(np.int32)  # for each entry its row in `_words`, or -1
        self._words = Ragged()

    def __call__(self, ids: Ints) -> tuple[np.ndarray, Ints, Ints]:
        """Where among these tokens the multiword ones are, their lengths, and their words."""
        if len(self._rows) < len(self._vocabulary):
            self._catch_up()
        rows = take(self._rows.values, ids)
        [at] = (rows >= 0).nonzero()
        return (at, *self._words.take(rows[at])) if len(at) else (at, ids[:0], ids[:0])

    def _catch_up(self) -> None:
        tail_ids = self._enclitics.tail_ids(len(self._rows)) if self._enclitics else None
        texts = self._vocabulary.texts_from(len(self._rows))
        splits = {} if tail_ids is None else self._by_enclitic(texts, tail_ids)
        splits |= self._by_ending(texts) | self._by_list(texts)
        splits = {index: words for index, words in splits.items() if len(words) > 1}
        rows = np.full(len(texts), -1, np.int32)
        if splits:
            rows[list(splits)] = np.arange(len(splits)) + len(self._words)
            ids = iter(self._vocabulary.intern_texts(chain(*splits.values())).tolist())
            for words in splits.values():
                self._words.append(islice(ids, len(words)))
        self._rows.extend(rows)

    def _by_list(self, texts: list[str]) -> dict[int, list[str]]:
        found = ((index, texts[index]) for index in self._spellings.among(texts))
        return {
            index: expand(text, self._contractions.get(canonical(text).lower(), [text]))
            for index, text in found
        }

    def _by_ending(self, texts: list[str]) -> dict[int, list[str]]:
        if not self._endings:
            return {}
        tokens = self._vocabulary.strings(len(self._rows))
        typed = (*self._endings, *(unicodedata.normalize("NFD", each) for each in self._endings))
        pattern = f"(?:{'|'.join(map(re.escape, typed))})$"
        fits = pc.match_substring_regex(
            pc.utf8_lower(pc.replace_substring(tokens, "\xad", "")), pattern
        )
        found = np.flatnonzero(np.from_dlpack(fits.cast(pa.uint8())))
        return {index: split_ending(texts[index], self._endings) for index in found.tolist()}

    def _by_enclitic(self, texts: list[str], tail_ids: Ints) -> dict[int, list[str]]:
        tails = self._enclitics.tail_words if self._enclitics else ()
        [found] = self._is_splitting_tail[tail_ids].nonzero()
        return {index: cut_off(texts[index], tails[tail_ids[index]]) for index in found.tolist()}
