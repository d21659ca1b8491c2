"""Groups tokens into sentences, and joins the tokens that only context shows to be one.

The starts are those that `boundaries` has marked or, for a model without its network, those that
the rules here give. Nothing before a sentence's start affects it, so a stream can be taken up again
at the start of any sentence.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from morph._native.loader import inlined, kernel
from morph.arrays.buffers import PADDING, Bytes, Ints
from morph.arrays.ragged import columns
from morph.tokenizer.characters import LINE_END, kind_at
from morph.tokenizer.lines import after_break, wraps
from morph.tokenizer.roles import (
    ABBREVIATION,
    CAPITAL_WORD,
    CLOSER,
    DAY,
    ELLIPSIS,
    EXCLAMATION,
    FINAL_ABBREVIATION,
    INITIAL,
    LONG_SMALL_WORD,
    NUMBER,
    OPENER,
    PERIOD,
    QUOTE,
    SHORT_NUMBER,
    SMILEY,
    SYMBOL,
    THREE_DIGITS,
)
from morph.tokenizer.scanner import MAX_WORD_BYTES

MAX_SENTENCE_TOKENS = 2000
MAX_GAP_BYTES = 1024
MAX_OPENERS = 4
MAX_DIGIT_GROUPS = 6
# More than any decision reads past the end of a sentence.
LOOKAHEAD = (MAX_OPENERS + 3) * (MAX_WORD_BYTES + MAX_GAP_BYTES)
JOINED = -1
Token = columns("start end id")  # the id may be JOINED

# The marks of the gap before a token. After SHORTENED, the period is the word's before it.
GOES_ON, SHORTENED, HYPHENATED, STARTS, BY_LAYOUT = range(5)

# What follows a gap, and the weakest of these before which a sentence would end there.
NOTHING, BOUND, CAPITAL, FIGURE, SMALL, CONTINUATION = range(6)


@inlined
def is_bound(data: Bytes, starts: Ints, ends: Ints, index: int, mode: int) -> bool:
    """Whether the layout alone parts this token from the one before it."""
    if index == len(starts):
        return True
    position, stop = ends[index - 1], starts[index]
    longest = max(position - starts[index - 1], ends[index] - stop)
    if longest > MAX_WORD_BYTES or stop - position > MAX_GAP_BYTES:
        return True
    if stop - position == 1 and data[position] == ord(" "):
        return False
    return has_hard_break(data, np.int64(position), np.int64(stop), mode)


def has_hard_break(data: Bytes, position: Any, stop: Any, mode: int) -> bool:
    while position < stop:
        kind, length = kind_at(data, position)
        if kind != LINE_END:
            position += length
        elif wraps(data, len(data) - PADDING, position, mode):
            position = after_break(data, position)
        else:
            return True
    return False


def _what_follows(
    data: Bytes,
    starts: Ints,
    ends: Ints,
    ids: Ints,
    roles: Bytes,
    small: NDArray[np.bool_],
    first: int,
    mode: int,
) -> int:
    """How the text goes on at this token, past any dashes, quotes and brackets."""
    for index in range(first, first + MAX_OPENERS + 1):
        if is_bound(data, starts, ends, index, mode):
            return BOUND if index == first else CONTINUATION
        role = roles[ids[index]]
        if small[ids[index]]:
            return SMALL if index == first else CONTINUATION
        if SHORT_NUMBER <= role <= NUMBER or role == SYMBOL:
            return FIGURE
        if role <= INITIAL:
            return CAPITAL
        touches_next = index + 1 < len(starts) and starts[index + 1] == ends[index]
        if not (role in (OPENER, ELLIPSIS) or (role in (QUOTE, PERIOD) and touches_next)):
            return CONTINUATION
    return CONTINUATION


def _period_ends_before(role: int, place: int) -> int:
    """`role` is that of the token before the period, and `place` its number in the sentence."""
    if role in (ABBREVIATION, INITIAL) or (place == 1 and role in (SHORT_NUMBER, THREE_DIGITS)):
        return BOUND
    if role in (FINAL_ABBREVIATION, SHORT_NUMBER, DAY, PERIOD):
        return CAPITAL
    return SMALL if role == LONG_SMALL_WORD else FIGURE


def _is_one_space(data: Bytes, start: int, stop: int) -> bool:
    kind, length = kind_at(data, start)
    return start + length == stop and kind != LINE_END and data[start] >= ord(" ")


@kernel
def find_sentences(
    data: Bytes,
    starts: Ints,
    ends: Ints,
    ids: Ints,
    roles: Bytes,
    small: NDArray[np.bool_],
    dotted: NDArray[np.bool_],
    marks: Bytes,
    mode: int,
    attach_periods: bool,
    spaced_numbers: bool,
    tokens: Ints,
    firsts: Ints,
) -> tuple[int, int]:
    """Fills a row of `tokens` for each field of `Token`, and each sentence's first token.

    `dotted` tokens keep their period whatever follows, and `marks` is empty if the rules decide.
    Returns the numbers of tokens and sentences.
    """
    count = sentences = place = groups = 0
    ends_before = NOTHING
    previous = CAPITAL_WORD
    for index in range(len(starts)):
        role = roles[ids[index]]
        touches = index > 0 and starts[index] == ends[index - 1]
        if len(marks):
            place = 0 if marks[index] >= STARTS else place
        elif index and not touches:
            if place >= MAX_SENTENCE_TOKENS or is_bound(data, starts, ends, index, mode):
                place = 0
            elif ends_before > BOUND:
                follows = _what_follows(data, starts, ends, ids, roles, small, index, mode)
                place = 0 if follows <= ends_before else place
        if place == 0:
            firsts[sentences] = count
            sentences += 1
            previous, ends_before, groups = CAPITAL_WORD, NOTHING, 0

        joins = False
        if role == PERIOD:
            ends_before = _period_ends_before(previous, place) if touches else FIGURE
            if touches and place and dotted[ids[index - 1]]:
                joins = True
            elif attach_periods and touches and len(marks):
                after = marks[index + 1] if index + 1 < len(marks) else BY_LAYOUT
                is_cut = after == BY_LAYOUT and previous in (ABBREVIATION, INITIAL)
                joins = is_cut or (after == SHORTENED and not groups)
            elif attach_periods and touches:
                joins = previous in (ABBREVIATION, INITIAL)
                # A period that also ends the sentence stays a word of its own.
                if previous in (FINAL_ABBREVIATION, SHORT_NUMBER, THREE_DIGITS, DAY) and not groups:
                    follows = _what_follows(data, starts, ends, ids, roles, small, index + 1, mode)
                    joins = follows > ends_before
        elif role == EXCLAMATION:
            ends_before = FIGURE
        elif role in (ELLIPSIS, SMILEY):
            ends_before = max(ends_before, CAPITAL) if place else NOTHING
        elif role in (CLOSER, QUOTE):
            ends_before = min(ends_before, FIGURE if touches else CAPITAL)
        else:
            ends_before = NOTHING
            if spaced_numbers and role == THREE_DIGITS and place and groups < MAX_DIGIT_GROUPS:
                plain = ends[index - 1] - starts[index - 1] <= 3
                if previous in (SHORT_NUMBER, THREE_DIGITS) and plain:
                    joins = _is_one_space(data, ends[index - 1], starts[index])
            if len(marks) and marks[index] == HYPHENATED:
                # The hyphen may be a token of its own. A word is mended once, to bound its length.
                is_apart = previous > NUMBER and place > 1
                joins = tokens[Token.id, count - 1 - is_apart] != JOINED
                count -= joins and is_apart
        groups = groups + 1 if joins and role == THREE_DIGITS else 0

        if joins:
            tokens[Token.end, count - 1], tokens[Token.id, count - 1] = ends[index], JOINED
        else:
            tokens[Token.start, count], tokens[Token.end, count] = starts[index], ends[index]
            tokens[Token.id, count] = ids[index]
            count += 1
        previous = role
        place += 1
    return count, sentences
