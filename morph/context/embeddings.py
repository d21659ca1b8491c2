"""The context model's table of feature vectors, and the ragged sums over it.

The sums are of whole numbers, which the compiler may reorder into vector instructions.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from morph._native.loader import inlined, kernel
from morph.analysis import Origin
from morph.arrays.ragged import CACHE_LINE, Table, columns, fetch_row
from morph.cascade.ranking import Out, Results
from morph.context.features import (
    AVERAGED,
    LEMMA,
    LEMMA_AS_CLUE,
    POSSIBLE,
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

UNIT = 64  # the table holds a number in a byte, in this many steps a unit
SLOTS = 1 << 22  # a key's low bits are its slot, and no two keys of a table share one
# With an untrained network, a reading's odds are those that the analyser gave it.
USUAL_TRUST = round(PRIOR_NATS * WHOLE * UNIT)
USER = int(Origin.USER)
NEGLIGIBLE = 12  # nats
AHEAD = 3  # tokens

# The table's rows for the last four of `Features.row_keys`, and then the reading's own numbers.
Row = columns("lemma ending kind trust tag prior")


class Described(NamedTuple):
    """All that the context step needs of some distinct words."""

    vectors: Table  # a word's own features, plus the mean and the maximum of its readings, in UNITs
    choices: Table  # its first row, and how many it may choose from
    rows: Table


class Chosen(NamedTuple):
    places: Table  # of each token's likeliest analysis, in its word's set
    chances: Table


class Tables(NamedTuple):
    values: Table
    tags: Table  # filled as tags occur: a model may have far more of them than any text
    sharpness: float  # the factor of the logits that makes probabilities honest


class Vocabulary:
    """The features that a table has rows for. Row 0 stands for all the others."""

    def __init__(self, keys: Table) -> None:
        self.keys = keys
        self._slots = np.zeros(SLOTS, np.int32)
        self._slots[keys[1:] % SLOTS] = np.arange(1, len(keys))

    def rows(self, keys: Table) -> Table:
        rows = np.empty(keys.shape, np.int32)
        _find_rows(self._slots, self.keys, keys.ravel(), rows.ravel())
        return rows

    def looked_up(self, features: Features) -> Features:
        """The features with rows of the table in place of their keys."""
        word_keys, offsets, row_keys, *rest = features
        return Features(self.rows(word_keys), offsets, self.rows(row_keys), *rest)


@kernel
def _find_rows(slots: Table, known: Table, keys: Table, rows: Table) -> None:
    for place, key in enumerate(keys):
        row = slots[key & (SLOTS - 1)]
        rows[place] = row * (known[row] == key)


class Embeddings:
    """Thread-safe: threads that meet the same new tag write the same numbers."""

    def __init__(self, stored: Mapping[str, Table], tagset: Tagset, letters: Table) -> None:
        self._vocabulary, values = Vocabulary(stored["keys"]), stored["values"]
        self._tagset, self._letters = tagset, letters
        tags = np.zeros((len(tagset), TAG_COLUMNS, values.shape[1]), np.int16)
        self.tables = Tables(values, tags, float(stored.get("sharpness", [1])[0]))
        self._classes = np.zeros((len(tagset), 2), np.int32)
        self._filled: set[int] = set()

    def _features(self, words: Sequence[str], results: Results) -> Features:
        for tag in set(results.readings[:, Out.tag].tolist()) - self._filled:
            keys = tag_keys(*self._tagset.row(tag))
            vectors = self.tables.values.take(self._vocabulary.rows(keys), axis=0)
            self.tables.tags[tag] = np.add.reduce(vectors, 0, np.int16)
            self._classes[tag] = keys[:2, 0]
            self._filled.add(tag)
        return self._vocabulary.looked_up(features_of(words, results, self._letters, self._classes))

    def describe(self, words: Sequence[str], results: Results, first_row: int = 0) -> Described:
        """`first_row` is the number of rows that these will be put after."""
        features, width = self._features(words, results), self.tables.values.shape[1]
        described = Described(
            np.empty((len(words), width), np.int16),
            np.empty((len(words), 2), np.int32),
            np.empty((len(results.readings), len(Row)), np.int32),
        )
        room = np.empty(width, np.int32), np.empty(width, np.int16)
        _describe(features, self.tables, results, first_row, *room, described)
        return described


@kernel
def _describe(
    features: Features,
    tables: Tables,
    results: Results,
    first_row: int,
    sums: Table,
    most: Table,
    out: Described,
) -> None:
    values, tags, offsets, width = tables.values, tables.tags, features.row_offsets, len(sums)
    for word in range(len(offsets) - 1):
        for index in range(width):
            sums[index], most[index] = WHOLE // 2, -32768
        for column in range(WORD_COLUMNS):
            key = features.word_keys[word, column]
            for index in range(width):
                sums[index] += WHOLE * values[key, index]
        first, end, own = offsets[word], offsets[word + 1], 0
        for row in range(first, end):
            key, tag = features.row_keys[row, LEMMA_AS_CLUE], features.row_tags[row]
            weight = features.row_weights[row]
            for index in range(width):
                sums[index] += weight * (tags[tag, AVERAGED, index] + values[key, index])
            for index in range(width):
                most[index] = max(most[index], tags[tag, POSSIBLE, index])
            for column in range(Row.tag):
                out.rows[row, column] = features.row_keys[row, LEMMA + column]
            out.rows[row, Row.tag], out.rows[row, Row.prior] = tag, features.row_priors[row]
            own += results.readings[row, Out.origin] == USER
        for index in range(width):
            out.vectors[word, index] = sums[index] // WHOLE + most[index]
        # A user's own entries come first, and leave no other choice.
        out.choices[word, 0], out.choices[word, 1] = first_row + first, own if own else end - first


@inlined
def _match(state: Table, vector: Table) -> int:
    total = np.int32(0)
    for index in range(len(state)):
        total = np.int32(total + np.int32(state[index]) * np.int32(vector[index]))
    return int(total)


@inlined
def _fetch_ahead(
    described: Described, tables: Tables, words: Table, tokens: Table, at: int
) -> None:
    """Each table is reached through the one before it, so the first is fetched farthest ahead."""
    choices, rows, last = described.choices, described.rows, len(tokens) - 1
    fetch_row(choices, words[tokens[min(at + 3 * AHEAD, last)]], 0, 1)
    fetch_row(rows, choices[words[tokens[min(at + 2 * AHEAD, last)]], 0], 0, 2 * CACHE_LINE)
    word, size = words[tokens[min(at + AHEAD, last)]], tables.tags.strides[1]
    first, count = choices[word, 0], choices[word, 1]
    for row in range(first, first + count if count > 1 else first):
        fetch_row(tables.tags, rows[row, Row.tag], SCORED * size, size)
        if row == first or rows[row, Row.lemma] != rows[row - 1, Row.lemma]:
            fetch_row(tables.values, rows[row, Row.lemma], 0, tables.values.strides[0])


@kernel
def choose_rows(
    described: Described,
    tables: Tables,
    words: Table,
    tokens: Table,
    states: Table,
    state: Table,
    places: Table,
    chances: Table,
) -> None:
    """`tokens` and `states` are those of one grid. The earlier row wins a tie."""
    rows, values, width = described.rows, tables.values, len(state)
    for at, token in enumerate(tokens):
        _fetch_ahead(described, tables, words, tokens, at)
        first, count = described.choices[words[token], 0], described.choices[words[token], 1]
        best = 0
        total = 1.0  # the odds of the rows so far, against the best of them
        if count > 1:
            for index in range(width):
                steps = np.int32(states[at, index] * np.float32(WHOLE))
                state[index] = min(max(steps, -32767), 32767)
            trust = USUAL_TRUST + _match(state, values[rows[first, Row.trust]])
            lexical = highest = 0
            for row in range(first, first + count):
                same = row > first
                for column in range(Row.trust):
                    same = same and rows[row, column] == rows[row - 1, column]
                if not same:
                    lexical = 0
                    for column in range(Row.trust):
                        lexical += _match(state, values[rows[row, column]])
                score = lexical + _match(state, tables.tags[rows[row, Row.tag], SCORED])
                score += trust * rows[row, Row.prior] // WHOLE
                if row > first:
                    lead = abs(score - highest) * (tables.sharpness / (WHOLE * UNIT))
                    odds = math.exp(-lead) if lead < NEGLIGIBLE else 0.0
                    total = total * odds + 1 if score > highest else total + odds
                if row == first or score > highest:
                    best, highest = row - first, score
        if states.shape[1] > width:  # the logit that no row is right, which version 1 lacks
            total *= 1 + math.exp(min(states[at, width] * tables.sharpness, NEGLIGIBLE))
        places[token], chances[token] = best, 1 / total
