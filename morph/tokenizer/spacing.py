"""What lies between tokens: white space, the breaks between paragraphs, and colour codes."""

import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from morph._native.loader import kernel
from morph.arrays.buffers import Bytes, Ints
from morph.tokenizer.characters import LINE_END, MARK, kind_at, start_of_previous
from morph.tokenizer.sentences import MAX_GAP_BYTES, has_hard_break

LONG_RUN_BYTES = 3000  # with a gap, within what a stream keeps of earlier text
ESCAPE = b"\x1b"
CODE = rb"\x1b\[[0-9;]{0,40}[mK]"
LETTER = rb"[0-9A-Za-z\x80-\xff]"
COLOURED = re.compile(rb"(?<=%b)(?:(?:%b){1,4}%b{1,200}){1,20}|%b" % (LETTER, CODE, LETTER, CODE))


def without_colours(data: bytes) -> bytes:
    """Blanks a terminal's colour codes. Those inside a word, as grep puts them, move to its end."""
    if ESCAPE not in data:
        return data
    return COLOURED.sub(lambda found: re.sub(CODE, b"", found[0]).ljust(len(found[0]), b"\0"), data)


@kernel
def find_spaces(data: Bytes, ends: Ints, spaces: NDArray[np.bool_]) -> None:
    """Whether white space follows each token. A zero is padding or a blanked code."""
    for index, end in enumerate(ends):
        is_space = data[end] == ord(" ")
        if not is_space:
            position: Any = np.int64(end)
            while data[position] == 0 and position < min(end + MAX_GAP_BYTES, len(data) - 1):
                position += 1
            is_space = data[position] != 0 and kind_at(data, position)[0] <= LINE_END
        spaces[index] = is_space


def _ends_long_run(data: Bytes, end: int) -> bool:
    """Such a run may have been left out, and with it the start of its paragraph."""
    start = end
    while start > max(0, end - LONG_RUN_BYTES) and data[start - 1] > ord(" "):
        start -= 1
    return end - start == LONG_RUN_BYTES


@kernel
def find_paragraphs(
    data: Bytes, starts: Ints, mode: int, origin: int, latest: int, paragraphs: NDArray[np.int64]
) -> None:
    """Where each sentence's paragraph starts: after a line break that does not just wrap.

    `latest` is that of the sentence before these, or -1.
    """
    for index, start in enumerate(starts):
        gap: Any = np.int64(start)
        while gap > max(0, start - MAX_GAP_BYTES):
            kind = kind_at(data, start_of_previous(data, gap))[0]
            if kind > LINE_END and kind != MARK:
                break
            gap = start_of_previous(data, gap)
        is_far = start - gap >= MAX_GAP_BYTES or _ends_long_run(data, gap)
        if latest < 0 or is_far or has_hard_break(data, gap, np.int64(start), mode):
            latest = origin + start
        paragraphs[index] = latest
