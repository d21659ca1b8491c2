"""The kernels of the CoNLL-U reader: bytes to a table of lines, and lines to sentences."""

import numpy as np

from morph._native.intrinsics import trailing_zeros
from morph._native.loader import inlined, kernel
from morph.arrays.buffers import PADDING, Bytes, Ints, Octets
from morph.arrays.ragged import columns
from morph.tokenizer.characters import SPACE, kind_at
from morph.tokenizer.scanner import MAX_WORD_BYTES

MAX_SENTENCE_WORDS = 10_000

# A line's row. Field i is `row[Line.fields + i]:row[Line.fields + i + 1] - 1`.
Line = columns("kind after_blank first last width end fields")
COMMENT, RANGE, EMPTY_NODE, WORD, UNREADABLE = range(5)
UNNUMBERED = -1

# A sentence's row.
Sentence = columns("first_line fault faulty_line words id_start id_end")
SOUND, COLUMNS, BAD_ID, ORDER, BAD_RANGE, NO_FORM, LONG_WORD, LONG_SENTENCE, NO_WORDS = range(9)
BAD_BYTE = NO_WORDS + 1

TAB, LINE_FEED, CARRIAGE_RETURN, BLANK, HASH, HYPHEN, PERIOD, ZERO, EQUALS = b"\t\n\r #-.0="
SENT_ID = tuple(b"sent_id")
FOURTEENS, HIGH_BITS = np.uint64(0x0E0E0E0E0E0E0E0E), np.uint64(0x8080808080808080)


@inlined
def _next_control(wide: Octets, position: int) -> int:
    """The next byte below 14, such as a tab or a line end, looking at eight bytes at a time."""
    while True:
        found = (wide[position] - FOURTEENS) & ~wide[position] & HIGH_BITS
        if found:
            return position + int(np.int64(trailing_zeros(found))) // 8
        position += 8


def _number(data: Bytes, position: int) -> tuple[int, int]:
    value = 0
    limit = position + 9
    while position < limit and ZERO <= data[position] <= ZERO + 9:
        value = value * 10 + data[position] - ZERO
        position += 1
    return value, position


def _read_id(data: Bytes, start: int, end: int) -> tuple[int, int, int]:
    """The kind of line that this ID makes, and its one or two numbers."""
    first, middle = _number(data, start)
    if middle == start or (data[start] == ZERO and middle > start + 1):
        return UNREADABLE, 0, 0
    if middle == end:
        return WORD, first, first
    last, stop = _number(data, middle + 1)
    if stop != end or stop == middle + 1 or data[middle] not in (HYPHEN, PERIOD):
        return UNREADABLE, 0, 0
    return (RANGE if data[middle] == HYPHEN else EMPTY_NODE), first, last


@kernel
def find_lines(data: Bytes, wide: Octets, id_column: int, lines: Ints) -> int:
    """Fills a row for each line that is not blank, and returns their number."""
    size = len(data) - PADDING
    columns = lines.shape[1] - Line.fields - 1
    count = position = after_blank = 0
    while position < size:
        kind, length = kind_at(data, position)
        if kind == SPACE:  # indentation, or a byte-order mark
            position += length
            continue
        start = position
        width = 1
        while True:
            position = _next_control(wide, position)
            if data[position] == TAB:
                lines[count, Line.fields + min(width, columns)] = position + 1
                width += 1
            elif position == size or data[position] in (LINE_FEED, CARRIAGE_RETURN):
                break
            position += 1
        end = position
        position += 2 if data[end] == CARRIAGE_RETURN and data[end + 1] == LINE_FEED else 1
        if end == start:
            after_blank = 1
            continue

        kind, first, last = COMMENT, 0, 0
        lines[count, Line.fields] = start
        # Where ID is not the first column, a line may start with the word #.
        if data[start] != HASH or (id_column != 0 and width == columns > 1):
            while data[end - 1] <= BLANK and end > start + 1:
                end -= 1
                width -= data[end] == TAB
            lines[count, Line.fields + min(width, columns)] = end + 1
            if id_column < 0:
                kind, first = WORD, UNNUMBERED
            elif id_column < min(width, columns):
                field = Line.fields + id_column
                kind, first, last = _read_id(data, lines[count, field], lines[count, field + 1] - 1)
            else:
                kind = UNREADABLE
        lines[count, Line.kind], lines[count, Line.after_blank] = kind, after_blank
        lines[count, Line.first], lines[count, Line.last] = first, last
        lines[count, Line.width], lines[count, Line.end] = width, end
        after_blank = 0
        count += 1
    return count


def _skip_blanks(data: Bytes, position: int, end: int) -> int:
    while position < end and data[position] <= BLANK:
        position += 1
    return position


def _sent_id(data: Bytes, start: int, end: int) -> tuple[int, int]:
    """The span of the value in a comment `# sent_id = value`, or an empty one."""
    position = _skip_blanks(data, start + 1, end)
    for byte in SENT_ID:
        if data[position] != byte:
            return 0, 0
        position += 1
    value = _skip_blanks(data, position, end)
    if data[value] == EQUALS:
        value = _skip_blanks(data, value + 1, end)
    while end > value and data[end - 1] <= BLANK:
        end -= 1
    return (value, end) if value > position else (0, 0)


def _fault(lines: Ints, line: int, words: int, range_end: int, form_column: int) -> int:
    kind, first = lines[line, Line.kind], lines[line, Line.first]
    if lines[line, Line.width] != lines.shape[1] - Line.fields - 1:
        return COLUMNS
    if kind == UNREADABLE:
        return BAD_ID
    if kind == RANGE and not range_end < first == words + 1 < lines[line, Line.last]:
        return BAD_RANGE
    if kind != WORD:
        return SOUND
    length = lines[line, Line.fields + form_column + 1] - 1 - lines[line, Line.fields + form_column]
    if first not in (words + 1, UNNUMBERED):
        return ORDER
    if length == 0:
        return NO_FORM
    if length > MAX_WORD_BYTES:
        return LONG_WORD
    return LONG_SENTENCE if words == MAX_SENTENCE_WORDS else SOUND


def _sentence_end(lines: Ints, line: int) -> int:
    """The line after the last of the sentence that starts here, or 0 if only comments are left.

    Blank lines may be missing or doubled, so the numbering has its say too.
    """
    end = words = number = 0
    after_blank = False
    for index in range(line, len(lines)):
        kind, first = lines[index, Line.kind], lines[index, Line.first]
        after_blank |= lines[index, Line.after_blank] == 1
        if kind == COMMENT:
            continue
        starts_over = first == (0 if kind == EMPTY_NODE else 1) and words > 0
        follows = index == end and first == (number if kind == EMPTY_NODE else number + 1)
        if end and (starts_over or (after_blank and not follows)):
            break
        if kind >= WORD:
            words, number = words + 1, first
        elif kind == RANGE:
            number = first - 1
        end, after_blank = index + 1, False
    return end


@kernel
def find_sentences(data: Bytes, lines: Ints, form_column: int, sentences: Ints) -> int:
    """Fills a row for each sentence and the first line of one more. Returns their number."""
    count = start = 0
    end = _sentence_end(lines, start)
    while end:
        fault = faulty_line = words = range_end = range_line = id_start = id_end = 0
        for line in range(start, end):
            kind = lines[line, Line.kind]
            if kind == COMMENT:
                if id_start == id_end:
                    id_start, id_end = _sent_id(
                        data, lines[line, Line.fields], lines[line, Line.end]
                    )
                continue
            if not fault:
                fault, faulty_line = _fault(lines, line, words, range_end, form_column), line
            if kind == RANGE:
                range_end, range_line = lines[line, Line.last], line
            words += kind >= WORD
        if not fault and range_end > words:
            fault, faulty_line = BAD_RANGE, range_line
        elif not fault and not words:
            fault = NO_WORDS
        sentences[count, Sentence.first_line], sentences[count, Sentence.words] = start, words
        sentences[count, Sentence.fault], sentences[count, Sentence.faulty_line] = (
            fault,
            faulty_line,
        )
        sentences[count, Sentence.id_start], sentences[count, Sentence.id_end] = id_start, id_end
        count += 1
        start, end = end, _sentence_end(lines, end)
    sentences[count, Sentence.first_line] = start
    return count
