"""The context model's table of feature vectors, and the ragged sums over it.

The sums are of whole numbers, which the compiler may reorder into vector instructions.
"""

import math
from collections.abc import Sequence

import numpy as np

from morph._native.loader import kernel
from morph.analysis import AnalysisBatch
from morph.arrays.ragged import Table
from morph.context.features import (
    AVERAGED,
    LEMMA,
    LEMMA_AS_CLUE,
    POSSIBLE,
    PRIOR,
    PRIOR_NATS,
    SCORED,
    TAG_COLUMNS,
    WHOLE,
    WORD_COLUMNS,
    Features,
    features_of,
    tag_keys,
)
from morph.lexicon.tagset import Tagset

WIDTH = 64
UNIT = 64  # the table holds a number in a byte, in this many steps a unit
SLOTS = 1 << 22  # a key's low bits are its slot, and no two keys of a table share one
# With an untrained network, a reading's odds are those that the analyser gave it.
USUAL_TRUST = round(PRIOR_NATS * WHOLE * UNIT)


class Vocabulary:
    """The features that a table has rows for. Row 0 stands for all the others."""

    def __init__(self, keys: Table) -> None:
        self.keys = keys
        self._slots = np.zeros(SLOTS, np.uint16)
        self._slots[keys[1:] % SLOTS] = np.arange(1, len(keys))

    def rows(self, keys: Table) -> Table:
        rows = self._slots.take(keys & (SLOTS - 1))
        return rows * (self.keys.take(rows) == keys)

    def looked_up(self, features: Features) -> Features:
        """The features with rows of the table in place of their keys."""
        return features._replace(
            word_keys=self.rows(features.word_keys), row_keys=self.rows(features.row_keys)
        )


class Embeddings:
    """Thread-safe: threads that meet the same new tag write the same numbers."""

    def __init__(self, keys: Table, values: Table, tagset: Tagset, letters: Table) -> None:
        self._vocabulary, self._values = Vocabulary(keys), values
        self._tagset, self._letters = tagset, letters
        # Filled as tags occur: a model may have far more of them than any text.
        self._tags = np.zeros((len(tagset), TAG_COLUMNS, WIDTH), np.int16)
        self._classes = np.zeros(len(tagset), np.int32)
        self._filled = np.zeros(len(tagset), bool)

    def features(self, words: Sequence[str], batch: AnalysisBatch) -> Features:
        for tag in set(batch.tag_ids[~self._filled[batch.tag_ids]].tolist()):
            keys = tag_keys(*self._tagset.row(tag))
            self._tags[tag] = self._values[self._vocabulary.rows(keys)].sum(axis=0)
            self._classes[tag], self._filled[tag] = keys[0, 0], True
        return self._vocabulary.looked_up(features_of(words, batch, self._letters, self._classes))

    def word_vectors(self, features: Features) -> Table:
        """Each word's own features, plus the mean and the maximum of its readings, in UNITs."""
        vectors = np.empty((len(features.word_keys), WIDTH), np.int16)
        sums, most = np.empty(WIDTH, np.int32), np.empty(WIDTH, np.int16)
        _sum_words(features, self._values, self._tags, sums, most, vectors)
        return vectors

    def best_rows(
        self, features: Features, row_ends: Table, words: Table, states: Table
    ) -> tuple[Table, Table]:
        """Each token's likeliest row, and its probability. The earlier row wins a tie."""
        best, state = np.empty(len(words), np.int32), np.empty(WIDTH, np.int32)
        chances = np.ones(len(words), np.float32)
        tables = self._values, self._tags
        _choose_rows(features, *tables, row_ends, words, states, state, best, chances)
        return best, chances


@kernel
def _sum_words(
    features: Features, values: Table, tags: Table, sums: Table, most: Table, vectors: Table
) -> None:
    offsets = features.row_offsets
    for word in range(len(offsets) - 1):
        for index in range(WIDTH):
            sums[index], most[index] = WHOLE // 2, -32768
        for column in range(WORD_COLUMNS):
            key = features.word_keys[word, column]
            for index in range(WIDTH):
                sums[index] += WHOLE * values[key, index]
        for row in range(offsets[word], offsets[word + 1]):
            key, tag = features.row_keys[row, LEMMA_AS_CLUE], features.row_tags[row]
            weight = features.row_weights[row]
            for index in range(WIDTH):
                sums[index] += weight * (tags[tag, AVERAGED, index] + values[key, index])
            for index in range(WIDTH):
                most[index] = max(most[index], tags[tag, POSSIBLE, index])
        for index in range(WIDTH):
            vectors[word, index] = sums[index] // WHOLE + most[index]


def _match(state: Table, vector: Table) -> int:
    total = 0
    for index in range(WIDTH):
        total += state[index] * vector[index]
    return total


@kernel
def _choose_rows(
    features: Features,
    values: Table,
    tags: Table,
    row_ends: Table,
    words: Table,
    states: Table,
    state: Table,
    best: Table,
    chances: Table,
) -> None:
    keys = features.row_keys
    for token in range(len(words)):
        first, end = features.row_offsets[words[token]], row_ends[words[token]]
        best[token] = first
        if end - first == 1:
            continue
        for index in range(WIDTH):
            state[index] = np.int32(states[token, index] * np.float32(WHOLE))
        trust = USUAL_TRUST + _match(state, values[keys[first, PRIOR]])
        lexical = highest = 0
        total = 1.0  # the odds of the rows so far, against the best of them
        for row in range(first, end):
            same = row > first
            for column in range(LEMMA, PRIOR):
                same = same and keys[row, column] == keys[row - 1, column]
            if not same:
                lexical = 0
                for column in range(LEMMA, PRIOR):
                    lexical += _match(state, values[keys[row, column]])
            score = lexical + _match(state, tags[features.row_tags[row], SCORED])
            score += trust * features.row_priors[row] // WHOLE
            if row > first:
                odds = math.exp(-abs(score - highest) / (WHOLE * UNIT))
                total = total * odds + 1 if score > highest else total + odds
            if row == first or score > highest:
                best[token], highest = row, score
        chances[token] = 1 / total
