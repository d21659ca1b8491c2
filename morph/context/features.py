"""Hashed features of words, readings and tags.

They are made from strings and never from ids, so a context model outlives a rebuilt lexicon and
works with users' own entries.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numba import njit
from numpy.typing import NDArray

from morph.analysis import AnalysisBatch
from morph.shapes import normalize
from morph.tagset import Tagset, strings

Keys = NDArray[np.uint32]
Indices = NDArray[np.int32]

# The columns of `Features.word_keys`, then the suffixes of one letter, of two letters and so on.
FORM, SHAPE, START, FIRST_SUFFIX = range(4)
LONGEST_SUFFIX = 4
START_LENGTH = 3
WORD_COLUMNS = FIRST_SUFFIX + LONGEST_SUFFIX

# The columns of `Features.row_keys`. The first tells neighbours what a word may be, and the rest
# score the reading. The last is scaled by the logarithm of the analyser's own score.
LEMMA_AS_CLUE, LEMMA, LEMMA_ENDING, KIND, PRIOR = range(5)
ROW_COLUMNS = 5
LEMMA_ENDING_LENGTH = 3

# The columns of `Features.tag_keys`: a feature has a vector for each way in which it is used.
AVERAGED, POSSIBLE, SCORED = range(3)
TAG_COLUMNS = 3

SMALLEST_SCORE = 1e-4
SEPARATOR = ord("|")
MAY_NEED_NORMALISING = r"[^\x00-\x7f\xc0-\x{2ff}]"


class Features(NamedTuple):
    word_keys: Keys
    row_offsets: Indices  # word i owns rows `row_offsets[i]:row_offsets[i + 1]`
    row_keys: Keys
    row_tags: Indices  # counted among the tags that occur
    row_weights: NDArray[np.float32]  # they sum to one for each word
    row_priors: NDArray[np.float32]  # from -1 to 0
    tag_offsets: Indices
    tag_keys: Keys


class Text(NamedTuple):
    """Arrow strings as Numba can read them."""

    offsets: Indices
    utf8: NDArray[np.uint8]


def text_of(array: pa.StringArray) -> Text:
    _, offsets, utf8 = array.buffers()
    ends = np.frombuffer(offsets, np.int32)[array.offset : array.offset + len(array) + 1]
    text = Text(ends, np.frombuffer(utf8 or b"", np.uint8))
    for part in text:
        part.flags.writeable = False  # so that Numba compiles for one type only
    return text


@njit(cache=True, nogil=True, inline="always")
def _mix(key: int, value: int) -> int:
    key = ((key ^ value) * 0x2C1B3C6D + 1) & 0xFFFFFFFF
    return key ^ (key >> 15)


@njit(cache=True, nogil=True, inline="always")
def _hash(utf8: NDArray[np.uint8], start: int, end: int, key: int) -> int:
    key = _mix(key, 0x9E3779B9)
    for index in range(start, end):
        key = _mix(key, utf8[index])
    return key


@njit(cache=True, nogil=True, inline="always")
def _step(utf8: NDArray[np.uint8], at: int, limit: int, letters: int) -> int:
    """Moves so many letters from `at` towards `limit`."""
    direction = 1 if limit > at else -1
    while letters and at != limit:
        at += direction
        letters -= at == limit or utf8[at] & 0xC0 != 0x80
    return at


@njit(cache=True, nogil=True)
def _word_keys(lower: Text, shapes: Indices) -> Keys:
    offsets, utf8 = lower
    keys = np.empty((len(shapes), WORD_COLUMNS), np.uint32)
    for word in range(len(shapes)):
        start, end = offsets[word], offsets[word + 1]
        keys[word, FORM] = _hash(utf8, start, end, FORM)
        keys[word, START] = _hash(utf8, start, _step(utf8, start, end, START_LENGTH), START)
        digits = 0
        for index in range(start, end):
            digits += 48 <= utf8[index] <= 57
        size = min(end - start, 5)
        keys[word, SHAPE] = _mix(_mix(_mix(SHAPE, shapes[word]), min(digits, 5)), size)
        at = end
        for column in range(FIRST_SUFFIX, WORD_COLUMNS):
            at = _step(utf8, at, start, 1)
            keys[word, column] = _hash(utf8, at, end, column)
    return keys


@njit(cache=True, nogil=True)
def _tag_keys(native: Text, upos: Text, feats: Text) -> tuple[Indices, Keys, Keys]:
    """A tag is its name, its UPOS, and each feature alone and with the UPOS."""
    count = len(upos.offsets) - 1
    most = 5 * count + 2 * np.count_nonzero(feats.utf8 == SEPARATOR)
    keys, offsets = np.empty(most, np.int64), np.zeros(count + 1, np.int32)
    classes = np.empty(count, np.uint32)
    size = 0
    for tag in range(count):
        word_class = _hash(upos.utf8, upos.offsets[tag], upos.offsets[tag + 1], 20)
        start, end = feats.offsets[tag], feats.offsets[tag + 1]
        classes[tag] = keys[size] = word_class
        keys[size + 1] = _hash(native.utf8, native.offsets[tag], native.offsets[tag + 1], 21)
        size += 2
        for index in range(start, end + 1):
            if index == end or feats.utf8[index] == SEPARATOR:
                keys[size] = _hash(feats.utf8, start, index, 22)
                keys[size + 1] = _mix(keys[size], word_class)
                size, start = size + 2, index + 1
        offsets[tag + 1] = size
    by_use = np.empty((size, TAG_COLUMNS), np.uint32)
    for index in range(size):
        for column in range(TAG_COLUMNS):
            by_use[index, column] = _mix(keys[index], column)
    return offsets, by_use, classes


@njit(cache=True, nogil=True)
def _row_keys(
    offsets: Indices,
    lemma_ids: Indices,
    classes: Keys,
    origins: NDArray[np.uint8],
    lemmas: Text,
    lemma_cases: Indices,
    words: Text,
) -> Keys:
    keys = np.empty((len(lemma_ids), ROW_COLUMNS), np.uint32)
    for word in range(len(offsets) - 1):
        form = _hash(words.utf8, words.offsets[word], words.offsets[word + 1], 30)
        lemma, whole, ending = -1, 0, 0
        for row in range(offsets[word], offsets[word + 1]):
            if lemma_ids[row] != lemma:
                lemma = lemma_ids[row]
                start, end = lemmas.offsets[lemma], lemmas.offsets[lemma + 1]
                whole = _hash(lemmas.utf8, start, end, 30)
                ending = _hash(
                    lemmas.utf8, _step(lemmas.utf8, end, start, LEMMA_ENDING_LENGTH), end, 31
                )
            kind = _mix(_mix(_mix(32, origins[row]), lemma_cases[lemma]), whole == form)
            keys[row, LEMMA_AS_CLUE] = _mix(_mix(whole, classes[row]), LEMMA_AS_CLUE)
            keys[row, LEMMA] = _mix(_mix(whole, classes[row]), LEMMA)
            keys[row, LEMMA_ENDING] = _mix(ending, classes[row])
            keys[row, KIND] = _mix(kind, classes[row])
            keys[row, PRIOR] = _mix(_mix(33, origins[offsets[word]]), PRIOR)
    return keys


def _cases(written: pa.StringArray, lower: pa.StringArray) -> Indices:
    """0 without capitals, 1 with some, 2 with nothing else."""
    tests = (pc.not_equal(written, lower), pc.utf8_is_upper(written))
    has_capital, all_capitals = (np.from_dlpack(test.cast(pa.int32())) for test in tests)
    return has_capital + all_capitals


def _as_analysed(words: pa.StringArray | Sequence[str]) -> pa.StringArray:
    if not isinstance(words, pa.Array):
        words = strings(words)
    unusual = pc.match_substring_regex(words, MAY_NEED_NORMALISING)
    normal = strings(map(normalize, words.filter(unusual).to_pylist()))
    return pc.replace_with_mask(words, unusual, normal) if len(normal) else words


def features_of(
    written: pa.StringArray | Sequence[str], batch: AnalysisBatch, tagset: Tagset
) -> Features:
    words = _as_analysed(written)
    occurs = np.bincount(batch.tag_ids, minlength=len(tagset)) > 0
    row_tags = (np.cumsum(occurs, dtype=np.int32) - 1)[batch.tag_ids]
    used = np.flatnonzero(occurs)
    indices = pa.Array.from_buffers(pa.int64(), len(used), [None, pa.py_buffer(used)])
    columns = (tagset.native, tagset.upos, tagset.feats)
    tag_offsets, tag_keys, classes = _tag_keys(*(text_of(each.take(indices)) for each in columns))

    offsets, firsts = batch.offsets.astype(np.int32), batch.offsets[:-1]
    lower_words, lower_lemmas = pc.utf8_lower(words), pc.utf8_lower(batch.lemmas)
    shapes = _cases(words, lower_words) + 4 * batch.origins[firsts].astype(np.int32)
    row_keys = _row_keys(
        offsets,
        batch.lemma_ids.astype(np.int32),
        classes[row_tags],
        batch.origins.astype(np.uint8),
        text_of(lower_lemmas),
        _cases(batch.lemmas, lower_lemmas),
        text_of(lower_words),
    )
    scores = np.maximum(batch.scores, np.float32(SMALLEST_SCORE))
    roots = np.sqrt(scores)  # so that an unlikely reading still shows
    return Features(
        word_keys=_word_keys(text_of(lower_words), shapes),
        row_offsets=offsets,
        row_keys=row_keys,
        row_tags=row_tags,
        row_weights=roots / np.repeat(np.add.reduceat(roots, firsts), np.diff(offsets)),
        row_priors=np.log(scores) / np.float32(-np.log(SMALLEST_SCORE)),
        tag_offsets=tag_offsets,
        tag_keys=tag_keys,
    )
