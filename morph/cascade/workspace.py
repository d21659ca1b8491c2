"""Where kernels gather the candidate lemmas and readings of a chunk of words."""

from typing import NamedTuple

import numpy as np

from morph.arrays.ragged import Table
from morph.lexicon.letters import HYPHEN, lower, mix, plain, upper
from morph.lexicon.tables import MAX_LENGTH

CHUNK = 512
SPARE = CHUNK  # a slot for look-ups that are only evidence
MAX_LEMMAS = 32
MAX_READINGS = 512
MAX_TRAIL = 256
FEATURES = 16  # of a reading, for ranking
ROOM_FOR_LEMMA = 2048  # letters, with its parts
CERTAIN = 10_000  # probabilities and scores are integers, in ten-thousandths

# Columns.
START, END, SHAPE, SHAPE_PATTERN, SHAPE_END, CASING, LEMMAS, READINGS = range(8)
TEXT, LENGTH, PARTS_LENGTH, HASH, ORIGIN, SPELLING = range(6)  # lemmas
COMMONNESS, PENALTY, CHANCE, SHARE, OUTPUT = range(6, 11)
LEMMA, TAG_ID, PROBABILITY, SCORE, ORDER = range(5)
POSITION, NODE, PREVIOUS, LETTER = range(4)  # the trail
TAIL, HOST_END = 2, 3  # ends, after POSITION and NODE
PATH_COST, PART_START, STEM_END, LEXEME, PART_COUNT, SHORTEST_PART, LINK = range(7)  # joints

# How a word is cased, and how it was respelt for a look-up.
LOWER, TITLE, UPPER, AS_WRITTEN, AS_NAME = range(5)


class Workspace(NamedTuple):
    text: Table  # the words' letters
    lengths: Table  # of the words
    listed: Table  # the words that a kernel has picked out
    words: Table
    lemmas: Table  # MAX_LEMMAS rows for each word
    readings: Table  # MAX_READINGS rows for each word
    pool: Table  # the lemmas' letters; the first cell counts those in use
    spelling: Table  # the word in hand, in the case being tried
    trail: Table  # the nodes that a walk down a trie reached
    ends: Table  # where an ending may begin
    joints: Table  # for each position, the cheapest compound parts before it
    features: Table  # a row for each reading of the word in hand


def new_workspace(letters: int) -> Workspace:
    """Room for a chunk with this many letters. Pages that are never touched cost no memory."""
    slots = CHUNK + 1
    work = Workspace(
        *(np.empty(size, np.int32) for size in (
            letters,
            CHUNK,
            CHUNK,
            (slots, 8),
            (slots * MAX_LEMMAS, 11),
            (slots * MAX_READINGS, 5),
            slots * MAX_LEMMAS * ROOM_FOR_LEMMA + 2 * letters,
            MAX_LENGTH,
            (MAX_TRAIL, 4),
            (MAX_TRAIL, 4),
            (MAX_LENGTH + 1, 7),
            (MAX_READINGS, FEATURES),
        ))
    )  # fmt: skip
    work.pool[0] = 1
    return work


def respell(work: Workspace, letters: Table, word: int, casing: int) -> int:
    """Puts the word into `spelling` in the given case, and returns its length."""
    start, length = work.words[word, START], work.words[word, END] - work.words[word, START]
    for index in range(length):
        letter = work.text[start + index]
        begins = index == 0 or plain(work.spelling[index - 1]) == HYPHEN
        if casing == UPPER or (casing == TITLE and begins):
            letter = upper(letters, letter)
        elif casing != AS_WRITTEN:
            letter = lower(letters, letter)
        work.spelling[index] = letter
    return length


def copy(source: Table, start: int, end: int, target: Table, place: int) -> int:
    for index in range(start, end):
        target[place] = source[index]
        place += 1
    return place


def copy_string(text: Table, string: int, target: Table, place: int) -> int:
    return copy(text, string + 1, string + 1 + text[string], target, place)


def add_lemma(
    work: Workspace, letters: Table, word: int, end: int, origin: int, spelling: int
) -> int:
    """Keeps the lemma just written to the pool, up to `end`. Returns its row, or -1 if full.

    An equal lemma of the same origin is shared.
    """
    pool, lemmas = work.pool, work.lemmas
    start, length, hashed = pool[0], end - pool[0], 0
    for index in range(start, end):
        hashed = mix(hashed, lower(letters, pool[index]))
    row = word * MAX_LEMMAS
    for _ in range(work.words[word, LEMMAS]):
        if lemmas[row, HASH] == hashed and lemmas[row, ORIGIN] == origin:
            named = lemmas[row, SPELLING] == AS_NAME
            if named == (spelling == AS_NAME) and is_lemma(lemmas, pool, row, start, length):
                return row
        row += 1
    if work.words[word, LEMMAS] == MAX_LEMMAS:
        return -1
    work.words[word, LEMMAS] += 1
    pool[0] = end
    lemmas[row, TEXT], lemmas[row, LENGTH], lemmas[row, PARTS_LENGTH] = start, length, 0
    lemmas[row, HASH], lemmas[row, ORIGIN], lemmas[row, SPELLING] = hashed, origin, spelling
    lemmas[row, COMMONNESS] = lemmas[row, PENALTY] = 0
    lemmas[row, CHANCE] = lemmas[row, SHARE] = 0
    lemmas[row, OUTPUT] = -1
    return row


def is_lemma(lemmas: Table, pool: Table, row: int, start: int, length: int) -> bool:
    """Whether the row's lemma is spelt like `pool[start:start + length]`."""
    if lemmas[row, LENGTH] != length:
        return False
    same = 0
    while same < length and pool[lemmas[row, TEXT] + same] == pool[start + same]:
        same += 1
    return same == length


def add_reading(
    words: Table, readings: Table, word: int, lemma: int, tag: int, probability: int
) -> None:
    """Adds a reading, or adds to its probability if the word has it already."""
    row = word * MAX_READINGS
    for _ in range(words[word, READINGS]):
        if readings[row, TAG_ID] == tag and readings[row, LEMMA] == lemma:
            readings[row, PROBABILITY] = min(CERTAIN, readings[row, PROBABILITY] + probability)
            return
        row += 1
    if lemma >= 0 and words[word, READINGS] < MAX_READINGS:
        words[word, READINGS] += 1
        readings[row, LEMMA], readings[row, TAG_ID] = lemma, tag
        readings[row, PROBABILITY] = probability
