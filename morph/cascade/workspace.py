"""Where kernels gather the candidate lemmas and readings of a chunk of words."""

from typing import NamedTuple

import numpy as np

from morph._native.loader import Rows, inlined
from morph.arrays.ragged import CACHE_LINE, Table, columns, fetch_row
from morph.lexicon.letters import HYPHEN, lower, mix, plain, upper
from morph.lexicon.tables import MAX_LENGTH

CHUNK = 2048  # words. Each step of the cascade then keeps its tables in the cache for longer.
SPARE = CHUNK  # a slot for look-ups that are only evidence
MAX_LEMMAS = 32
MAX_READINGS = 512
MAX_TRAIL = 256
MAX_CHAINS = 96
FEATURES = 16  # of a reading, for ranking
ROOM_FOR_LEMMA = 2048  # letters, with its parts
CERTAIN = 10_000  # probabilities and scores are integers, in ten-thousandths

# The columns of the tables below.
Word = columns("start end shape shape_pattern shape_end casing lemmas readings repaired cost floor")
Lemma = columns(
    "text length parts_length hash origin spelling commonness penalty chance share output firm"
)  # a firm lemma stays however small its share
Proposal = columns("lemma tag probability score order")  # a reading, until it is ranked
Trail = columns("position node previous letter changed")
End = columns("position node tail host_end changed")
Joint = columns("path_cost part_start stem_end lexeme part_count shortest_part link cut add parts")
Chain = columns("start tag length commonness")

# How a word is cased, and how it was respelt for a look-up.
LOWER, TITLE, UPPER, AS_WRITTEN, AS_NAME, REWRITTEN = range(6)


class Workspace(NamedTuple):
    text: Table  # the words' letters
    lengths: Table  # of the words
    listed: Table  # the words that a kernel has picked out
    words: Rows
    lemmas: Rows  # MAX_LEMMAS rows for each word
    readings: Rows  # MAX_READINGS rows for each word
    pool: Table  # the lemmas' letters; the first cell counts those in use
    spelling: Table  # the word in hand, in the case being tried
    trail: Rows  # the nodes that a walk down a trie reached
    ends: Rows  # where an ending may begin
    joints: Rows  # for each position, the cheapest compound parts before it
    features: Rows  # a row for each reading of the word in hand
    order: Table  # those readings, best first
    path: Table  # the nodes of a walk that never branches
    typed: Table  # the word in hand between two WORD_EDGEs, while rules rewrite it
    chains: Rows  # of parts that agree
    chain_texts: Rows  # their lemmas, each closed by PART_END


def new_workspace(letters: int) -> Workspace:
    """Room for a chunk with this many letters. Pages that are never touched cost no memory."""
    slots = CHUNK + 1
    work = Workspace(
        *(np.empty(size, np.int32) for size in (
            letters,
            CHUNK,
            CHUNK,
            (slots, len(Word)),
            (slots * MAX_LEMMAS, len(Lemma)),
            (slots * MAX_READINGS, len(Proposal)),
            slots * MAX_LEMMAS * ROOM_FOR_LEMMA + 2 * letters,
            MAX_LENGTH,
            (MAX_TRAIL, len(Trail)),
            (MAX_TRAIL, len(End)),
            (MAX_LENGTH + 1, len(Joint)),
            (MAX_READINGS, FEATURES),
            MAX_READINGS,
            MAX_TRAIL,
            MAX_LENGTH + 2,
            (MAX_CHAINS, len(Chain)),
            (MAX_CHAINS, 2 * MAX_LENGTH),
        ))
    )  # fmt: skip
    work.pool[0] = 1
    return work


@inlined
def fetch_proposals(work: Workspace, word: int) -> None:
    """Words' rows lie far apart, so the processor would not fetch the next by itself."""
    fetch_row(work.lemmas, word * MAX_LEMMAS, 0, 3 * CACHE_LINE)
    fetch_row(work.readings, word * MAX_READINGS, 0, 3 * CACHE_LINE)


def respell(work: Workspace, letters: Table, word: int, casing: int) -> int:
    """Puts the word into `spelling` in the given case, and returns its length."""
    start, length = (
        work.words[word, Word.start],
        work.words[word, Word.end] - work.words[word, Word.start],
    )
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
    for _ in range(work.words[word, Word.lemmas]):
        if lemmas[row, Lemma.hash] == hashed and lemmas[row, Lemma.origin] == origin:
            named = lemmas[row, Lemma.spelling] == AS_NAME
            if named == (spelling == AS_NAME) and is_lemma(lemmas, pool, row, start, length):
                return row
        row += 1
    if work.words[word, Word.lemmas] == MAX_LEMMAS:
        return -1
    work.words[word, Word.lemmas] += 1
    pool[0] = end
    lemmas[row, Lemma.text], lemmas[row, Lemma.length], lemmas[row, Lemma.parts_length] = (
        start,
        length,
        0,
    )
    lemmas[row, Lemma.hash], lemmas[row, Lemma.origin], lemmas[row, Lemma.spelling] = (
        hashed,
        origin,
        spelling,
    )
    lemmas[row, Lemma.commonness] = lemmas[row, Lemma.penalty] = 0
    lemmas[row, Lemma.chance] = lemmas[row, Lemma.share] = lemmas[row, Lemma.firm] = 0
    lemmas[row, Lemma.output] = -1
    return row


def is_lemma(lemmas: Table, pool: Table, row: int, start: int, length: int) -> bool:
    """Whether the row's lemma is spelt like `pool[start:start + length]`."""
    if lemmas[row, Lemma.length] != length:
        return False
    same = 0
    while same < length and pool[lemmas[row, Lemma.text] + same] == pool[start + same]:
        same += 1
    return same == length


def add_reading(
    words: Table, readings: Table, word: int, lemma: int, tag: int, probability: int
) -> None:
    """Adds a reading, or adds to its probability if the word has it already."""
    row = word * MAX_READINGS
    for _ in range(words[word, Word.readings]):
        if readings[row, Proposal.tag] == tag and readings[row, Proposal.lemma] == lemma:
            readings[row, Proposal.probability] = min(
                CERTAIN, readings[row, Proposal.probability] + probability
            )
            return
        row += 1
    if lemma >= 0 and words[word, Word.readings] < MAX_READINGS:
        words[word, Word.readings] += 1
        readings[row, Proposal.lemma], readings[row, Proposal.tag] = lemma, tag
        readings[row, Proposal.probability] = probability
