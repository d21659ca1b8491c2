"""Scores a word's candidate readings without context, then prunes, sorts and writes them out."""

import math
from typing import NamedTuple

import numpy as np

from morph._native.loader import kernel
from morph.analysis import Origin
from morph.arrays.ragged import Table
from morph.cascade.workspace import (
    AS_NAME,
    AS_WRITTEN,
    CASING,
    CERTAIN,
    CHUNK,
    COMMONNESS,
    END,
    FEATURES,
    HASH,
    LEMMA,
    LEMMAS,
    LENGTH,
    LOWER,
    MAX_LEMMAS,
    MAX_READINGS,
    ORDER,
    ORIGIN,
    OUTPUT,
    PARTS_LENGTH,
    PENALTY,
    PROBABILITY,
    READINGS,
    SCORE,
    SHAPE,
    SHARE,
    SPELLING,
    START,
    TAG_ID,
    TEXT,
    Workspace,
    add_lemma,
    add_reading,
    copy,
    is_lemma,
    respell,
)
from morph.lexicon.letters import NINE, ZERO, lower, mix
from morph.lexicon.tables import (
    BIT,
    CATEGORY,
    MAX_LENGTH,
    NATS,
    SPLITTING_TAILS,
    TAG_HASH,
    TAIL_TEXT,
    Lexicon,
    stands_at,
)
from morph.lexicon.tagset import UNKNOWN_TAG_ID

WEIGHTS = 1 << 20  # hashed features; a weight for each tag follows them
LOGIT = 256  # logits and weights are integers, in this many steps a nat
USER_BONUS = 64 * LOGIT
USER, COMPOUND, GUESS, UNKNOWN = map(
    int, (Origin.USER, Origin.COMPOUND, Origin.GUESS, Origin.UNKNOWN)
)
RESTORED = int(Origin.RESTORED)


class Ranker(NamedTuple):
    """A word's best reading always stays; the others must pass these limits."""

    weights: Table  # empty where no treebank taught any
    least_score: int
    least_share: int  # of a doubtful lemma
    most: int


class Results(NamedTuple):
    words: Table  # where its readings end; the tail of its first reading
    readings: Table  # lemma, tag, score, origin
    lemmas: Table  # where it ends in `lemma_text`; and in `parts_text`
    lemma_text: Table
    parts_text: Table


def new_results(work: Workspace) -> Results:
    sizes = ((CHUNK, 2), (len(work.readings), 4), (len(work.lemmas), 2), *[len(work.pool)] * 2)
    return Results(*(np.empty(size, np.int32) for size in sizes))


def _hash_form(letters: Table, work: Workspace, start: int, end: int) -> int:
    hashed = 0
    for index in range(start, end):
        hashed = mix(hashed, lower(letters, work.text[index]))
    return hashed


def describe(lexicon: Lexicon, work: Workspace, word: int) -> None:
    """Sets each reading's ORDER to its prior logit, and lists its features in `work.features`."""
    lemmas, readings, words = work.lemmas, work.readings, work.words
    start, end = words[word, START], words[word, END]
    form = _hash_form(lexicon.letters, work, start, end)
    ending = _hash_form(lexicon.letters, work, max(start, end - 3), end)
    last = _hash_form(lexicon.letters, work, max(start, end - 1), end)
    numeric = end > start and ZERO <= work.text[start] <= NINE
    look = words[word, CASING] + 4 * (words[word, SHAPE] + 1) + 64 * numeric
    for index in range(words[word, READINGS]):
        row = word * MAX_READINGS + index
        entry, tag_id = readings[row, LEMMA], readings[row, TAG_ID]
        lemma, origin = lemmas[entry, HASH], lemmas[entry, ORIGIN]
        tag, category = lexicon.tags[tag_id, TAG_HASH], lexicon.tags[tag_id, CATEGORY]
        evidence = lemmas[entry, COMMONNESS] - lemmas[entry, PENALTY]
        doubt = 0
        if readings[row, PROBABILITY] < CERTAIN:
            doubt = int(math.log(CERTAIN / max(1, readings[row, PROBABILITY])) * NATS)
        prior = 3 * evidence - 4 * doubt
        readings[row, ORDER] = prior * LOGIT // (4 * NATS) + (USER_BONUS if origin == USER else 0)
        source = mix(origin + 8 * lemmas[entry, SPELLING], look << 8)
        unchanged = int(lemma == form)
        common = lemmas[entry, COMMONNESS] // NATS
        for slot, feature in enumerate((
            mix(lemma, 64),
            mix(lemma, category),
            mix(mix(lemma, category), source),
            mix(mix(form, lemma), category),
            mix(mix(form, lemma), tag),
            mix(ending, tag),
            mix(mix(last, tag), source),
            mix(ending, 2 * category + unchanged),
            source,
            mix(source, 2 * category + unchanged),
            mix(source, common // 2),
            mix(category, common << 5),
            mix(origin, (evidence // NATS + 1024) << 3),
            mix(source, doubt // (NATS // 2)),
            mix(source, 2 * min(end - start, 14) + unchanged),
        )):  # fmt: skip
            work.features[index, slot] = mix(feature, slot << 24) & (WEIGHTS - 1)
        work.features[index, FEATURES - 1] = WEIGHTS + tag_id


def _score(lexicon: Lexicon, work: Workspace, word: int, weights: Table) -> None:
    """Scores are shares of the word's uses if there are weights, or else probabilities."""
    readings, first, count = work.readings, word * MAX_READINGS, work.words[word, READINGS]
    if count > 1:
        describe(lexicon, work, word)
    best = -(1 << 30)
    for index in range(count):
        logit = readings[first + index, ORDER] if count > 1 else 0
        for slot in range(FEATURES if count > 1 and len(weights) else 0):
            logit += weights[work.features[index, slot]]
        readings[first + index, ORDER] = logit
        best = max(best, logit)
    total = 0.0
    for row in range(first, first + count):
        total += math.exp((readings[row, ORDER] - best) / LOGIT)
    for row in range(first, first + count):
        share = int(CERTAIN * math.exp((readings[row, ORDER] - best) / LOGIT) / total + 0.5)
        readings[row, SCORE] = max(1, share if len(weights) else readings[row, PROBABILITY])
        work.lemmas[readings[row, LEMMA], SHARE] += readings[row, SCORE]


def _is_doubtful(work: Workspace, word: int, lemma: int) -> bool:
    origin, spelling = work.lemmas[lemma, ORIGIN], work.lemmas[lemma, SPELLING]
    if origin == RESTORED:
        return work.words[word, CASING] != LOWER
    return origin in (COMPOUND, GUESS) or spelling == AS_NAME


def _merge_twins(work: Workspace, word: int, shares: bool) -> None:
    """Makes one of the readings that several steps proposed; the others get no score."""
    lemmas, readings, first = work.lemmas, work.readings, word * MAX_READINGS
    for later in range(word * MAX_LEMMAS + 1, word * MAX_LEMMAS + work.words[word, LEMMAS]):
        for earlier in range(word * MAX_LEMMAS, later):
            if lemmas[earlier, HASH] != lemmas[later, HASH] or not is_lemma(
                lemmas, work.pool, earlier, lemmas[later, TEXT], lemmas[later, LENGTH]
            ):
                continue
            for twin in range(first, first + work.words[word, READINGS]):
                for row in range(first, twin if readings[twin, LEMMA] == later else first):
                    same = readings[row, TAG_ID] == readings[twin, TAG_ID]
                    if same and readings[row, LEMMA] == earlier and readings[row, SCORE]:
                        if shares:
                            gain = min(readings[twin, SCORE], CERTAIN - readings[row, SCORE])
                            readings[row, SCORE] += gain
                            lemmas[earlier, SHARE] += gain
                        readings[twin, SCORE] = 0


def _sort(readings: Table, first: int, count: int, order: Table) -> None:
    for index in range(count):
        row, place = first + index, index
        while place:
            other = order[place - 1, 0]
            gap = readings[row, SCORE] - readings[other, SCORE]
            if gap < 0 or (gap == 0 and readings[row, ORDER] <= readings[other, ORDER]):
                break
            order[place, 0] = other
            place -= 1
        order[place, 0] = row


def _splitting_tail(lexicon: Lexicon, work: Workspace, word: int, tag: int) -> int:
    """The longest tail that gives this tag, ends the word and is a word itself; or -1."""
    start, end = work.words[word, START], work.words[word, END]
    found, longest, bits = -1, 0, lexicon.tags[tag, SPLITTING_TAILS]
    for tail in range(len(lexicon.tails) if bits and end - start <= MAX_LENGTH else 0):
        string = lexicon.tails[tail, TAIL_TEXT]
        length = lexicon.text[string]
        if not (bits & lexicon.tails[tail, BIT] and longest < length < end - start):
            continue
        respell(work, lexicon.letters, word, LOWER)
        if stands_at(lexicon.text, string, work.spelling, end - start - length, end - start):
            found, longest = tail, length
    return found


@kernel
def rank(
    lexicon: Lexicon,
    work: Workspace,
    count: int,
    ranker: Ranker,
    results: Results,
) -> tuple[int, int]:
    """Writes each word's kept readings, best first. Returns the numbers of readings and lemmas."""
    weights, least_score, least_share, most = ranker
    lemmas, readings, pool = work.lemmas, work.readings, work.pool
    written = lemma_count = lemma_end = parts_end = 0
    for word in range(count):
        if work.words[word, READINGS] == 0:
            end = copy(work.text, work.words[word, START], work.words[word, END], pool, pool[0])
            lemma = add_lemma(work, lexicon.letters, word, end, UNKNOWN, AS_WRITTEN)
            add_reading(work.words, readings, word, lemma, UNKNOWN_TAG_ID, CERTAIN)
        _score(lexicon, work, word, weights)
        _merge_twins(work, word, len(weights) > 0)
        _sort(readings, word * MAX_READINGS, work.words[word, READINGS], work.features)
        first = written
        for place in range(work.words[word, READINGS]):
            row = work.features[place, 0]
            lemma, score = readings[row, LEMMA], readings[row, SCORE]
            if place and (score < max(1, least_score) or written - first >= most):
                break
            if place and lemmas[lemma, SHARE] < least_share and _is_doubtful(work, word, lemma):
                continue
            if lemmas[lemma, OUTPUT] < 0:
                start, end = lemmas[lemma, TEXT], lemmas[lemma, TEXT] + lemmas[lemma, LENGTH]
                lemma_end = copy(pool, start, end, results.lemma_text, lemma_end)
                last = end + lemmas[lemma, PARTS_LENGTH]
                parts_end = copy(pool, end, last, results.parts_text, parts_end)
                results.lemmas[lemma_count, 0], results.lemmas[lemma_count, 1] = (
                    lemma_end,
                    parts_end,
                )
                lemmas[lemma, OUTPUT] = lemma_count
                lemma_count += 1
            results.readings[written, 0] = lemmas[lemma, OUTPUT]
            results.readings[written, 1] = readings[row, TAG_ID]
            results.readings[written, 2], results.readings[written, 3] = (
                score,
                lemmas[lemma, ORIGIN],
            )
            written += 1
        results.words[word, 0] = written
        results.words[word, 1] = _splitting_tail(lexicon, work, word, results.readings[first, 1])
    return written, lemma_count
