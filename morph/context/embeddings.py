"""The context model's table of feature vectors, and the ragged sums over it."""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from morph.context.features import (
    AVERAGED,
    LEMMA,
    LEMMA_AS_CLUE,
    POSSIBLE,
    PRIOR,
    SCORED,
    TAG_COLUMNS,
    Features,
    Indices,
    Keys,
)

Vectors = NDArray[np.float32]

SLOTS = 1 << 20  # a key's low bits are its slot, and no two keys of a table share one


class Embeddings(NamedTuple):
    """Row 0 is zero, and stands for every feature that the table lacks."""

    keys: Keys
    values: NDArray[np.int8]
    scales: Vectors
    slots: NDArray[np.uint16]

    @classmethod
    def of_arrays(cls, keys: Keys, values: NDArray[np.int8], scales: Vectors) -> "Embeddings":
        return cls(keys, values, scales, slots_of(keys))


def quantised(keys: Keys, vectors: Vectors) -> dict[str, NDArray[Any]]:
    """The arrays that are stored: a byte for each number, and a scale for each row."""
    scales = np.abs(vectors).max(axis=1) / np.float32(127)
    values = np.rint(vectors / np.maximum(scales, 1e-20)[:, None]).astype(np.int8)
    return {"keys": keys, "values": values, "scales": scales}


def slots_of(keys: Keys) -> NDArray[np.uint16]:
    slots = np.zeros(SLOTS, np.uint16)
    slots[keys[1:] % SLOTS] = np.arange(1, len(keys))
    return slots


@njit(cache=True, nogil=True)
def _rows_of(keys: Keys, known: Keys, slots: NDArray[np.uint16]) -> Keys:
    rows = np.empty_like(keys)
    for item in range(keys.shape[0]):
        for column in range(keys.shape[1]):
            row = slots[keys[item, column] & (SLOTS - 1)]
            rows[item, column] = row if known[row] == keys[item, column] else 0
    return rows


def looked_up(features: Features, known: Keys, slots: NDArray[np.uint16]) -> Features:
    """The features with rows of the table in place of their keys."""
    return features._replace(
        word_keys=_rows_of(features.word_keys, known, slots),
        row_keys=_rows_of(features.row_keys, known, slots),
        tag_keys=_rows_of(features.tag_keys, known, slots),
    )


@njit(cache=True, nogil=True, fastmath=True)
def tag_vectors(features: Features, values: NDArray[np.int8], scales: Vectors) -> Vectors:
    offsets, keys, width = features.tag_offsets, features.tag_keys, values.shape[1]
    vectors = np.zeros((TAG_COLUMNS, len(offsets) - 1, width), np.float32)
    for tag in range(len(offsets) - 1):
        for item in range(offsets[tag], offsets[tag + 1]):
            for use in range(TAG_COLUMNS):
                key = keys[item, use]
                scale = scales[key]
                for index in range(width):
                    vectors[use, tag, index] += scale * np.float32(values[key, index])
    return vectors


@njit(cache=True, nogil=True, fastmath=True)
def word_vectors(
    features: Features, values: NDArray[np.int8], scales: Vectors, tags: Vectors
) -> Vectors:
    """Each word's own features, plus the mean and the maximum of its readings."""
    word_keys, offsets, row_keys, row_tags, weights = features[:5]
    width = values.shape[1]
    vectors = np.zeros((len(word_keys), width), np.float32)
    most = np.empty(width, np.float32)
    for word in range(len(word_keys)):
        for column in range(word_keys.shape[1]):
            key = word_keys[word, column]
            scale = scales[key]
            for index in range(width):
                vectors[word, index] += scale * np.float32(values[key, index])
        for index in range(width):
            most[index] = -1e30
        for row in range(offsets[word], offsets[word + 1]):
            key, tag, weight = row_keys[row, LEMMA_AS_CLUE], row_tags[row], weights[row]
            scale = scales[key]
            for index in range(width):
                reading = tags[AVERAGED, tag, index] + scale * np.float32(values[key, index])
                vectors[word, index] += weight * reading
            for index in range(width):
                most[index] = max(most[index], tags[POSSIBLE, tag, index])
        for index in range(width):
            vectors[word, index] += most[index]
    return vectors


@njit(cache=True, nogil=True, fastmath=True)
def best_rows(
    features: Features,
    values: NDArray[np.int8],
    scales: Vectors,
    tags: Vectors,
    token_words: Indices,
    states: Vectors,
) -> Indices:
    """For each token, the row whose vector best matches its state. The earlier row wins a tie."""
    offsets, keys, width = features.row_offsets, features.row_keys, values.shape[1]
    row_tags, priors = features.row_tags, features.row_priors
    best = np.empty(len(token_words), np.int32)
    matches = np.zeros(PRIOR + 1, np.float32)
    for token in range(len(token_words)):
        first, end = offsets[token_words[token]], offsets[token_words[token] + 1]
        best[token], highest = first, np.float32(-1e30)
        for row in range(first, end if end - first > 1 else first):
            score, tag = np.float32(0), row_tags[row]
            for index in range(width):
                score += states[token, index] * tags[SCORED, tag, index]
            for column in range(LEMMA, PRIOR + 1):
                key = keys[row, column]
                if row == first or key != keys[row - 1, column]:
                    match = np.float32(0)
                    for index in range(width):
                        match += states[token, index] * np.float32(values[key, index])
                    matches[column] = match * scales[key]
                score += matches[column] * (priors[row] if column == PRIOR else np.float32(1))
            if score > highest:
                best[token], highest = row, score
    return best
