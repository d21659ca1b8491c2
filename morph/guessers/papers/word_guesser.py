"""A base for guessers that work on strings, as those of the two papers do."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from morph._native.loader import kernel
from morph.analysis import Origin
from morph.arrays.ragged import Table, code_points, columns, text_of
from morph.cascade.workspace import (
    AS_WRITTEN,
    CERTAIN,
    MAX_LEMMAS,
    Word,
    Workspace,
    add_lemma,
    add_reading,
    copy,
)
from morph.lexicon.tables import MAX_LENGTH, Lexicon

Guess = tuple[str, Sequence[int], float]  # a lemma, its tag ids and their probability

GUESS = int(Origin.GUESS)
Row = columns("word letters tags chance")  # of a guess; the middle two are counts


@kernel
def _add(letters: Table, work: Workspace, guesses: Table, text: Table, tags: Table) -> None:
    start = first = 0
    for row in range(len(guesses)):
        word, length, count = (
            guesses[row, Row.word],
            guesses[row, Row.letters],
            guesses[row, Row.tags],
        )
        end = copy(text, start, start + length, work.pool, work.pool[0])
        lemma = add_lemma(work, letters, word, end, GUESS, AS_WRITTEN)
        for index in range(first, first + count):
            add_reading(
                work.words, work.readings, word, lemma, tags[index], guesses[row, Row.chance]
            )
        start, first = start + length, first + count


class WordGuesser(ABC):
    def __init__(self, lexicon: Lexicon) -> None:
        self._letters = lexicon.letters

    @abstractmethod
    def guess(self, words: list[str], least: float) -> Sequence[Sequence[Guess]]:
        """For each word, its best guess and the others of probability `least` or more."""

    def add_guesses(self, work: Workspace, wanting: Table, least: int) -> None:
        spans = work.words[wanting][:, [Word.start, Word.end]].tolist()
        text = text_of(work.text[: spans[-1][1]])
        found = self.guess([text[start:end] for start, end in spans], least / CERTAIN)
        rows: list[int] = []
        lemmas: list[str] = []
        tag_ids: list[int] = []
        for word, guesses in zip(wanting.tolist(), found, strict=True):
            for lemma, tags, chance in guesses[:MAX_LEMMAS]:
                if len(lemma) <= 2 * MAX_LENGTH:
                    rows += word, len(lemma), len(tags), round(chance * CERTAIN)
                    lemmas.append(lemma)
                    tag_ids += tags
        table = np.array(rows, np.int32).reshape(-1, len(Row))
        _add(self._letters, work, table, code_points("".join(lemmas)), np.array(tag_ids, np.int32))
