"""Whether a line break ends a sentence, or only wraps it.

The answer depends on the two lines before the break and the two after it, and never on text
beyond a break that ends a sentence. So text may be cut at any such break.
"""

from morph._native.loader import kernel
from morph.arrays.buffers import Bytes
from morph.tokenizer.characters import (
    LINE_END,
    LOWER,
    MARK,
    SPACE,
    STOP,
    UPPER,
    kind_at,
    start_of_previous,
)

LINE_BREAKS = ("auto", "end", "space")
AUTO, END, ALWAYS_WRAPS = range(3)

NARROWEST, WIDEST = 25, 130  # in characters
FULL = 0.85  # of a neighbour's width; lines set in proportional type vary
REACH = 600  # bytes of a line that are looked at
CONTEXT = 4200  # more than is ever read on either side of a break, and than the longest word
CARRIAGE_RETURN, LINE_FEED, PARENTHESIS = b"\r\n)"


def _ends_pair(data: Bytes, position: int) -> bool:
    return position > 0 and data[position] == LINE_FEED and data[position - 1] == CARRIAGE_RETURN


def after_break(data: Bytes, position: int) -> int:
    if data[position] == CARRIAGE_RETURN and data[position + 1] == LINE_FEED:
        return position + 2
    return position + kind_at(data, position)[1]


def _line_before(data: Bytes, position: int) -> tuple[int, int, int]:
    """The width of the line that ends here, its last character's kind, and the break before it."""
    width = passed = 0
    last = SPACE
    limit = position - REACH
    while position > 0:
        position = start_of_previous(data, position)
        kind = kind_at(data, position)[0]
        if kind == LINE_END:
            return width, last, position - _ends_pair(data, position)
        if position < limit or width > WIDEST:
            return WIDEST + 1, last, -1
        if passed:
            passed += kind != MARK
            width = width if kind == SPACE else passed
        elif kind != SPACE and kind != MARK:
            width, passed, last = 1, 1, kind
    return width, last, -1


def _first_word(data: Bytes, size: int, position: int) -> tuple[int, bool]:
    """The width of the next line's first word, and whether it is an ordinary lower-case word."""
    position = after_break(data, position)
    width = 0
    lower = False
    limit = min(size, position + REACH)
    while position < limit:
        kind, length = kind_at(data, position)
        if kind == LINE_END or (kind == SPACE and width):
            break
        if kind != SPACE and kind != MARK:
            if width == 0:
                lower = kind == LOWER
            elif width == 1 and data[position] == PARENTHESIS:  # a) starts a list item
                lower = False
            width += 1
        position += length
    return width, lower


def _line_after(data: Bytes, size: int, position: int) -> tuple[int, int]:
    """The width of the line that starts after this break, and the break after it."""
    position = after_break(data, position)
    width = passed = 0
    limit = position + REACH
    while position < size:
        kind, length = kind_at(data, position)
        if kind == LINE_END:
            return width, position
        if position > limit or width > WIDEST:
            return WIDEST + 1, -1
        if passed or kind != SPACE:
            passed += kind != MARK
            width = width if kind == SPACE else passed
        position += length
    return width, -1


def _is_full(width: int, next_word: int, other_width: int) -> bool:
    """Whether the next word would not have fitted on a line, to judge by another line."""
    fits = width + 1 + next_word < FULL * other_width
    return NARROWEST <= width <= WIDEST and 0 < other_width <= WIDEST and not fits


def _runs_on(data: Bytes, size: int, position: int) -> bool:
    """Whether a full line ends without a stop, and the next starts in lower case."""
    if position < 0:
        return False
    next_word, lower = _first_word(data, size, position)
    if not lower:
        return False
    width, last, _ = _line_before(data, position)
    return last != STOP and _is_full(width, next_word, _line_after(data, size, position)[0])


def ends_in_hyphen(data: Bytes, position: int) -> bool:
    """Whether the line that ends here ends in a letter and a hyphen, be it a soft one."""
    limit = max(1, position - NARROWEST)
    while position > limit and data[position - 1] == ord(" "):
        position -= 1
    if position < 2:
        return False
    last = start_of_previous(data, position)
    is_soft = data[last] == 0xC2 and data[last + 1] == 0xAD
    is_typeset = data[last] == 0xE2 and data[last + 1] == 0x80 and data[last + 2] == 0x90
    if last == 0 or not (data[last] == ord("-") or is_soft or is_typeset):
        return False
    return kind_at(data, start_of_previous(data, last))[0] in (LOWER, UPPER, MARK)


def wraps(data: Bytes, size: int, position: int, mode: int) -> bool:
    """Whether the line break at `position` is just a space."""
    if mode == END:
        return False
    if ends_in_hyphen(data, position) and _first_word(data, size, position)[1]:
        return True
    width, _, previous_break = _line_before(data, position)
    if mode == AUTO and not NARROWEST <= width <= WIDEST:
        return False
    next_width, next_break = _line_after(data, size, position)
    if mode == ALWAYS_WRAPS:
        return width > 0 and next_width > 0
    next_word = _first_word(data, size, position)[0]
    if not _is_full(width, next_word, next_width):
        return False
    if _runs_on(data, size, position) or _runs_on(data, size, next_break):
        return True
    return _runs_on(data, size, previous_break) and _is_full(
        width, next_word, _line_before(data, previous_break)[0]
    )


@kernel
def find_cut(data: Bytes, size: int, begin: int, stop: int, mode: int) -> int:
    """The first place in `begin:stop` just after a line break that ends a sentence, or -1."""
    for position in range(max(0, begin - 3), stop):
        if kind_at(data, position)[0] != LINE_END or _ends_pair(data, position):
            continue
        cut = after_break(data, position)
        if begin <= cut < stop and not wraps(data, size, position, mode):
            return cut
    return -1
