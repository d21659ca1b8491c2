"""Hashed features of words, readings and tags.

They are made from strings and never from ids, so a context model outlives a rebuilt lexicon and
works with users' own entries.
"""

import functools
import math
import zlib
from array import array
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from morph._native.loader import inlined, kernel
from morph.analysis import Origin
from morph.arrays.ragged import Table, offsets_of
from morph.cascade.ranking import LemmaOut, Out, Results, WordOut
from morph.cascade.workspace import CERTAIN
from morph.lexicon.letters import (
    ACCENTED_LETTER,
    LAST_LETTER,
    NINE,
    ZERO,
    Letter,
    lower,
    mix,
    plain,
)
from morph.lexicon.shapes import normalize

# The columns of `Features.word_keys`, then the suffixes of one letter, of two letters and so on.
FORM, SHAPE, START, FIRST_SUFFIX = range(4)
LONGEST_SUFFIX = 4
START_LENGTH = 3
# Whether the word has diacritics, or seems to lack them: it tells how its neighbours were typed.
TYPING = FIRST_SUFFIX + LONGEST_SUFFIX
LONG_SUFFIX, TAG_SET = TYPING + 1, TYPING + 2  # the last stands for all of the word's likely tags
LONG_SUFFIX_LENGTH = 6
WORD_COLUMNS = TAG_SET + 1

# The columns of `Features.row_keys`. The first tells neighbours what a word may be, and the rest
# score the reading. The last is scaled by the row's prior.
LEMMA_AS_CLUE, LEMMA, LEMMA_ENDING, KIND, PRIOR = range(5)
ROW_COLUMNS = 5
LEMMA_ENDING_LENGTH = 3

# The columns of `tag_keys`: a feature has a vector for each way in which it is used.
AVERAGED, POSSIBLE, SCORED = range(3)
TAG_COLUMNS = 3
# The features in which words agree, so that a tag has a key for each group's values together.
AGREEING = ("Animacy Case Gender Number", "Case Number", "Gender Number", "Number Person")

_GROUPS = [group.split() for group in AGREEING]

LEXICON, USER, RESTORED = int(Origin.LEXICON), int(Origin.USER), int(Origin.RESTORED)
WHOLE = 256  # weights and priors are whole numbers, in this many steps a unit
SMALLEST_SCORE = 1e-4
PRIOR_NATS = -math.log(SMALLEST_SCORE)  # the size of a prior's unit
LIKELY_PRIOR = -WHOLE // 2  # that of a score of 0.01

# For each score that a reading can have.
_SCORES = np.maximum(np.arange(CERTAIN + 1) / CERTAIN, SMALLEST_SCORE).astype(np.float32)
_ROOTS = np.sqrt(_SCORES)  # so that an unlikely reading still shows
_PRIORS = np.rint(np.log(_SCORES) * (WHOLE / PRIOR_NATS)).astype(np.int32)


class Features(NamedTuple):
    word_keys: Table
    row_offsets: Table  # word i owns rows `row_offsets[i]:row_offsets[i + 1]`
    row_keys: Table
    row_tags: Table
    row_weights: Table  # they sum to about WHOLE for each word
    row_priors: Table  # the logarithm of the analyser's own score, from -WHOLE to 0


class Text(NamedTuple):
    """Strings end to end, as code points."""

    offsets: Table
    letters: Table


def tag_keys(native: str, upos: str, feats: str) -> Table:
    """Rows for the UPOS, the tag's name, each feature alone and with the UPOS, and the groups."""
    features = feats.split("|")
    names = [upos, f"\t{native}", *features, *[f"{upos}\t{feature}" for feature in features]]
    for group in _GROUPS:
        values = [each for each in features if each.partition("=")[0] in group]
        names += ["\n".join(["", *group, *values])] * (len(values) > 1)
    return np.frombuffer(bytearray().join(map(_keys_of, names)), np.int32).reshape(-1, TAG_COLUMNS)


@functools.lru_cache(1 << 12)
def _keys_of(name: str) -> bytes:
    return array("i", [zlib.crc32(name.encode(), use) >> 1 for use in range(TAG_COLUMNS)]).tobytes()


def features_of(words: Sequence[str], results: Results, letters: Table, classes: Table) -> Features:
    """`letters` is the lexicon's table of cases, and `classes` has each tag's first two keys."""
    scores, offsets = results.readings[:, Out.score], np.zeros(len(words) + 1, np.int32)
    offsets[1:], roots = results.words[:, WordOut.readings_end], _ROOTS.take(scores)
    features = Features(
        word_keys=np.empty((len(words), WORD_COLUMNS), np.int32),
        row_offsets=offsets,
        row_keys=np.empty((len(scores), ROW_COLUMNS), np.int32),
        row_tags=results.readings[:, Out.tag].copy(),
        row_weights=np.empty(len(scores), np.int32),
        row_priors=_PRIORS.take(scores),
    )
    forms, totals = _text(list(map(normalize, words))), np.add.reduceat(roots, offsets[:-1])
    _hash_features(letters, classes, forms, results, roots, totals, features)
    return features


def _text(strings: Sequence[str]) -> Text:
    letters = np.frombuffer("".join(strings).encode("utf-32-le", "surrogatepass"), np.int32)
    return Text(offsets_of(list(map(len, strings))), letters)


def _hash(letters: Table, text: Table, start: int, end: int, key: int) -> int:
    """Blind to case, to typography and to which digits a number has."""
    key = mix(key, 1 << 24)
    for index in range(start, end):
        letter = plain(lower(letters, text[index]))
        key = mix(key, ZERO if ZERO <= letter <= NINE else letter)
    return key


def _casing(letters: Table, text: Table, start: int, end: int) -> int:
    """0 without capitals, 1 with one at the start, 2 with one elsewhere, 3 with several."""
    capitals = 0
    for index in range(start, end):
        if lower(letters, text[index]) != text[index]:
            capitals += 1 if index == start else 2
    return min(capitals, 3)


def _has_accents(letters: Table, text: Table, start: int, end: int) -> bool:
    found = False
    for index in range(start, end):
        found |= letters[min(text[index], LAST_LETTER), Letter.kind] == ACCENTED_LETTER
    return found


@inlined
def _origin(results: Results, row: int) -> int:
    """No treebank has users' entries, so they pass for the lexicon's."""
    origin = results.readings[row, Out.origin]
    return LEXICON if origin == USER else origin


@kernel
def _hash_features(
    letters: Table,
    classes: Table,
    forms: Text,
    results: Results,
    roots: Table,
    totals: Table,
    features: Features,
) -> None:
    word_keys, offsets, row_keys = features.word_keys, features.row_offsets, features.row_keys
    lemmas = results.lemma_text
    for word in range(len(offsets) - 1):
        text, start, end = forms.letters, forms.offsets[word], forms.offsets[word + 1]
        form, origin = _hash(letters, text, start, end, FORM), _origin(results, offsets[word])
        casing = _casing(letters, text, start, end)
        word_keys[word, FORM] = form
        word_keys[word, SHAPE] = mix(mix(mix(SHAPE, casing << 4), origin), min(end - start, 5))
        word_keys[word, START] = _hash(letters, text, start, min(end, start + START_LENGTH), START)
        for column in range(FIRST_SUFFIX, TYPING):
            suffix = max(start, end - 1 - (column - FIRST_SUFFIX))
            word_keys[word, column] = _hash(letters, text, suffix, end, column)
        typing = _has_accents(letters, text, start, end) + 2 * (origin == RESTORED)
        word_keys[word, TYPING] = mix(mix(TYPING << 16, typing), TYPING)
        suffix = max(start, end - LONG_SUFFIX_LENGTH)
        word_keys[word, LONG_SUFFIX] = _hash(letters, text, suffix, end, LONG_SUFFIX)
        lemma = -1
        whole = ending = look = tag_set = 0
        for row in range(offsets[word], offsets[word + 1]):
            features.row_weights[row] = np.rint(roots[row] / totals[word] * np.float32(WHOLE))
            if results.readings[row, Out.lemma] != lemma:
                lemma = results.readings[row, Out.lemma]
                start = results.lemmas[lemma - 1, LemmaOut.text_end] if lemma else 0
                end = results.lemmas[lemma, LemmaOut.text_end]
                whole = _hash(letters, lemmas, start, end, FORM)
                ending = _hash(letters, lemmas, max(start, end - LEMMA_ENDING_LENGTH), end, 16)
                look = 2 * _casing(letters, lemmas, start, end) + int(whole == form)
            word_class = classes[features.row_tags[row], 0]
            if features.row_priors[row] >= LIKELY_PRIOR:
                tag_set += mix(classes[features.row_tags[row], 1], TAG_SET)
            group = mix(whole, word_class)
            row_keys[row, LEMMA_AS_CLUE] = mix(group, LEMMA_AS_CLUE)
            row_keys[row, LEMMA] = mix(group, LEMMA)
            row_keys[row, LEMMA_ENDING] = mix(ending, word_class)
            row_keys[row, KIND] = mix(mix(word_class, _origin(results, row)), look)
            row_keys[row, PRIOR] = mix(mix(PRIOR << 8, origin), PRIOR)
        word_keys[word, TAG_SET] = mix(tag_set, TAG_SET)
