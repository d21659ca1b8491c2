"""A small network decides at each candidate gap whether a sentence starts there.

It sees the sentence so far and the next few tokens, but nothing past a break in the layout. So its
answers do not depend on where a text was cut.
"""

import zlib
from compression import zstd
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from morph._native.intrinsics import prefetch
from morph._native.loader import Rows, inlined, kernel
from morph.arrays.buffers import Bytes, Ints
from morph.arrays.ragged import Table, columns
from morph.errors import MorphError
from morph.lexicon.letters import mix
from morph.model_folder.table_file import unpack_tables
from morph.tokenizer.characters import LINE_END, kind_at
from morph.tokenizer.lines import ends_in_hyphen
from morph.tokenizer.roles import (
    ABBREVIATION,
    CAPITAL_WORD,
    CLOSER,
    COMMA,
    ELLIPSIS,
    EXCLAMATION,
    INITIAL,
    LONG_SMALL_WORD,
    NUMBER,
    OPENER,
    PERIOD,
    QUOTE,
)
from morph.tokenizer.scanner import MAX_WORD_BYTES
from morph.tokenizer.sentences import (
    BY_LAYOUT,
    GOES_ON,
    HYPHENATED,
    MAX_SENTENCE_TOKENS,
    SHORTENED,
    STARTS,
    is_bound,
)
from morph.tokenizer.traits import (
    CONJUNCTION,
    COORDINATOR,
    FINITE,
    NAME,
    ORDINARY,
    SMALL,
    Trait,
)

FILE_NAME = "sentences.tables"
VERSION = 1  # of the features
WIDTH = 16
# Features that name a word have rows of their own, so that they do not blur the others.
GENERAL_ROWS, LEXICAL_ROWS = 1 << 13, 1 << 14
GENERAL, FEATURES = 25, 37
MOST_MARKS = 4  # that are read on either side of a gap
TOKENS_AHEAD, BYTES_AHEAD = 14, 250
TOKENS_FETCHED = 32  # ahead, into the processor's cache
ZERO, LANES = 128, 0x00FF_00FF_00FF_00FF
GAP_KINDS = 4  # after a word, a period, another stop, and any other mark
NOTHING = 0  # the row of `traits` for a token that is out of sight; token ids are one more

# The sentence so far: where it starts, its finite verbs and those of its last clause, its open
# brackets and quotes, and how many of its words are small.
Seen = columns("first verbs clause_verbs brackets quotes small")


class Network(NamedTuple):
    rows: Rows  # a vector for each feature, as two words of bytes that are each ZERO too high
    output: Table  # the weight of each positive sum, and then a bias for each kind of gap


class Tokens(NamedTuple):
    data: Bytes
    starts: Ints
    ends: Ints
    ids: Ints
    traits: Rows
    marks: Bytes  # what the gap before each token is


def load_network(folder: Path) -> Network | None:
    path = folder / FILE_NAME
    if not path.exists():
        return None
    try:
        tables = unpack_tables(path.read_bytes())
        if tables["version"][0] > VERSION:
            raise MorphError(f"{path} is of a later version than this morph reads: upgrade morph")
        network = Network(tables["rows"], tables["output"])
        if (network.rows.shape, len(network.output)) != (
            (GENERAL_ROWS + LEXICAL_ROWS, WIDTH // 8),
            WIDTH + GAP_KINDS,
        ) or tables["checksum"][0] != checksum_of(network):
            raise ValueError("its checksum is wrong")
    except (ValueError, KeyError, TypeError, zstd.ZstdError) as error:
        raise MorphError(
            f"{path} is damaged ({error}): reinstall the model or train it again"
        ) from error
    return network


def checksum_of(network: Network) -> int:
    return zlib.crc32(network.output.tobytes(), zlib.crc32(network.rows.tobytes()))


@inlined
def _row(tokens: Tokens, index: int, low: int, high: int) -> int:
    return tokens.ids[index] + 1 if low <= index < high else NOTHING


@inlined
def _trait(tokens: Tokens, index: int, column: int) -> int:
    return tokens.traits[tokens.ids[index] + 1, column]


@inlined
def _touches(tokens: Tokens, index: int) -> bool:
    return tokens.starts[index] == tokens.ends[index - 1]


@inlined
def begin(seen: Table, index: int) -> None:
    for column in range(len(seen)):
        seen[column] = 0
    seen[Seen.first] = index


@inlined
def take_in(tokens: Tokens, index: int, seen: Table) -> None:
    role, flags = _trait(tokens, index, Trait.role), _trait(tokens, index, Trait.flags)
    is_finite = flags & FINITE != 0
    seen[Seen.verbs] += is_finite
    seen[Seen.small] += flags & SMALL
    if role == COMMA or flags & CONJUNCTION:
        seen[Seen.clause_verbs] = 0
    seen[Seen.clause_verbs] += is_finite
    if CLOSER <= role <= OPENER:
        lead = tokens.data[tokens.starts[index]]
        is_low_quote = lead == 0xE2 and tokens.data[tokens.starts[index] + 2] == 0x9E
        seen[Seen.quotes] ^= role == QUOTE or is_low_quote
        opens = lead == ord("(") or lead == ord("[")
        seen[Seen.brackets] = max(0, seen[Seen.brackets] + opens - (role == CLOSER))


@inlined
def _opens_small_word(tokens: Tokens, index: int) -> bool:
    """As the dash in `— Go! — she said` does."""
    if index + 1 == len(tokens.ids) or tokens.marks[index + 1] == BY_LAYOUT:
        return False
    return _trait(tokens, index + 1, Trait.flags) & SMALL != 0


@inlined
def is_candidate(tokens: Tokens, index: int) -> bool:
    before, role = _trait(tokens, index - 1, Trait.role), _trait(tokens, index, Trait.role)
    is_small = _trait(tokens, index, Trait.flags) & SMALL
    if is_small and before <= NUMBER:
        return False
    if _touches(tokens, index):
        if not PERIOD <= before <= EXCLAMATION or role > INITIAL or is_small:
            return False
    elif role in (COMMA, CLOSER):
        return False
    if before == OPENER and not (index > 1 and _touches(tokens, index - 1)):  # or a footnote's *
        return False
    if role == OPENER and before != PERIOD and _opens_small_word(tokens, index):
        return False
    if before == PERIOD and index > 1 and _touches(tokens, index - 1):
        return _trait(tokens, index - 2, Trait.role) != ABBREVIATION
    return not (is_small and tokens.data[tokens.starts[index - 1]] == ord(","))


@inlined
def _bucket(count: int) -> int:
    return count if count < 5 else 5 if count < 7 else 6 if count < 10 else 7 if count < 16 else 8


@inlined
def _look_ahead(tokens: Tokens, index: int) -> tuple[int, int]:
    """Where sight ends, and what comes before the next stop: how soon a verb, and the stop."""
    limit, verb, stop, clauses = tokens.starts[index] + BYTES_AHEAD, 0, 0, 0
    end, last = index, min(len(tokens.ids), index + TOKENS_AHEAD)
    while end < last and tokens.starts[end] <= limit and tokens.marks[end] != BY_LAYOUT:
        role, flags = _trait(tokens, end, Trait.role), _trait(tokens, end, Trait.flags)
        end += 1
        if PERIOD <= role <= EXCLAMATION and not stop:
            stop = _bucket(end - index)
        clauses |= role == COMMA or flags & CONJUNCTION != 0
        if flags & FINITE and not stop and not verb:
            verb = 4 if clauses else 1 if end == index + 1 else 2 if end <= index + 3 else 3
        if (stop or verb) and end > index + MOST_MARKS + 2:
            break
    return end, verb + 8 * (0 if verb else stop)


@inlined
def _marks_of(tokens: Tokens, index: int, step: int, low: int, high: int) -> tuple[int, int, int]:
    """Reads punctuation from here on, either way. Returns where it ends, its text and roles."""
    text = roles = 0
    for _ in range(MOST_MARKS):
        if not low <= index < high or _trait(tokens, index, Trait.role) <= NUMBER:
            break
        touches = low < index + (step > 0) < high and _touches(tokens, index + (step > 0))
        text = mix(text + touches, _trait(tokens, index, Trait.form))
        roles = 64 * roles + 2 * _trait(tokens, index, Trait.role) + touches
        index += step
    return index, text, roles


def describe(tokens: Tokens, index: int, seen: Table, features: Table) -> int:
    """Lists the rows of the gap before this token, and returns its kind."""
    traits, first = tokens.traits, seen[Seen.first]
    end, ahead = _look_ahead(tokens, index)
    back, tail, tail_roles = _marks_of(tokens, index - 1, -1, first, end)
    on, head, head_roles = _marks_of(tokens, index, 1, first, end)
    # The three tokens before the gap's punctuation, nearest first, and the three after it.
    a, b = _row(tokens, back, first, end), _row(tokens, back - 1, first, end)
    c, x = _row(tokens, back - 2, first, end), _row(tokens, on, first, end)
    y, z = _row(tokens, on + 1, first, end), _row(tokens, on + 2, first, end)
    stop = _trait(tokens, index - 1, Trait.role)
    stop = 0 if stop <= NUMBER else 1 if stop == PERIOD else 2 if stop <= EXCLAMATION else 3
    length, verbs = _bucket(back + 1 - first), min(seen[Seen.verbs], 2)
    clause = 4 * verbs + min(seen[Seen.clause_verbs], 1)
    nesting = 2 * min(seen[Seen.brackets], 1) + seen[Seen.quotes]
    opening, spaced = tokens.ids[first] + 1, int(not _touches(tokens, index))
    following = 64 * traits[x, Trait.role] + (traits[x, Trait.flags] & (SMALL | NAME | ORDINARY))
    sort, form, status = Trait.sort, Trait.form, Trait.status
    for slot, feature in enumerate((
        0,
        tail + spaced,
        head,
        mix(tail_roles, head_roles << 4) + spaced + 2 * following,
        mix(tail, traits[a, Trait.role]) + 2 * (traits[x, Trait.flags] & SMALL),
        mix(tail_roles, nesting << 26) + head_roles,
        mix(traits[opening, sort], length << 8),
        mix(traits[opening, Trait.role], head_roles << 8) + (seen[Seen.small] == 0),
        16 * length + clause,
        16 * ahead + clause,
        mix(ahead, following << 8),
        traits[a, sort] + clause,
        np.int64(traits[a, Trait.tag]),
        mix(traits[a, status], traits[a, Trait.size]),
        mix(traits[a, Trait.last], traits[a, Trait.flags] & ORDINARY),
        mix(traits[a, Trait.role], following << 8),
        mix(traits[b, sort], traits[a, Trait.role]) + int(b != NOTHING and _touches(tokens, back)),
        np.int64(traits[c, sort]),
        traits[x, sort] + verbs,
        np.int64(traits[x, Trait.tag]),
        traits[x, status] + spaced,
        mix(traits[x, Trait.size], tail_roles),
        mix(traits[y, sort], following),
        np.int64(traits[z, sort]),
        mix(traits[a, sort], traits[x, sort] >> 1),
    )):  # fmt: skip
        _note(features, slot, feature, stop)
    for slot, feature in enumerate((
        np.int64(traits[a, form]),
        np.int64(traits[a, Trait.ending]),
        np.int64(traits[b, form]),
        mix(traits[b, sort], traits[a, sort] >> 1),
        mix(traits[a, Trait.tag], traits[x, Trait.tag] >> 1),
        mix(traits[x, Trait.tag], traits[y, Trait.tag] >> 1),
        traits[x, form] + (traits[x, Trait.flags] & SMALL),
        traits[x, Trait.ending] + (traits[x, Trait.flags] & SMALL),
        np.int64(traits[y, form]),
        mix(traits[opening, form], min(length, 6)),
        mix(tail, head >> 1) + (traits[x, Trait.flags] & (SMALL | FINITE)),
    )):  # fmt: skip
        _note(features, GENERAL + slot, feature, stop)
    _note(features, FEATURES - 1, traits[x, form] + (traits[x, Trait.flags] & SMALL), 0)
    return stop


@inlined
def _note(features: Table, slot: int, feature: Any, stop: int) -> None:
    """A feature means one thing after a period and another after a word, so it has a row each."""
    hashed = mix(feature + (4 * slot + stop) * 7_368_787, 0) >> 7
    lexical = GENERAL_ROWS + (hashed & (LEXICAL_ROWS - 1))
    features[slot] = hashed & (GENERAL_ROWS - 1) if slot < GENERAL else lexical


def score_of(network: Network, features: Table, kind: int) -> int:
    """Positive where a sentence starts."""
    score: Any = np.int64(network.output[WIDTH + kind])
    for half in range(WIDTH // 8):
        even = odd = 0  # four sums each, side by side in one register
        for slot in range(FEATURES):
            eight = network.rows[features[slot], half]
            even, odd = even + (eight & LANES), odd + (eight >> 8 & LANES)
        for lane in range(4):
            unit, shift = 8 * half + 2 * lane, 16 * lane
            score += max(0, (even >> shift & 0xFFFF) - FEATURES * ZERO) * network.output[unit]
            score += max(0, (odd >> shift & 0xFFFF) - FEATURES * ZERO) * network.output[unit + 1]
    return score


@kernel
def mark_layout(tokens: Tokens, mode: int) -> None:
    """Marks the breaks in the layout, and the words that a line's end has broken in two."""
    data, starts, ends, _, _, marks = tokens
    for index in range(len(starts)):
        if index and _is_plain_gap(tokens, index):
            marks[index] = GOES_ON
        elif index == 0 or is_bound(data, starts, ends, index, mode):
            marks[index] = BY_LAYOUT
        else:
            marks[index] = HYPHENATED if _is_broken(tokens, index) else GOES_ON


@inlined
def _is_plain_gap(tokens: Tokens, index: int) -> bool:
    """One space or none, between tokens of a usual length."""
    gap = tokens.starts[index] - tokens.ends[index - 1]
    is_space = tokens.data[tokens.ends[index - 1]] == ord(" ")
    return (gap <= is_space) & (tokens.ends[index] - tokens.starts[index - 1] <= MAX_WORD_BYTES)


@inlined
def _is_broken(tokens: Tokens, index: int) -> bool:
    """kau- passa is, across a line's end, but keski- ja is not."""
    for position in range(tokens.ends[index - 1], tokens.starts[index]):
        if tokens.data[position] != ord(" ") and kind_at(tokens.data, position)[0] == LINE_END:
            flags = _trait(tokens, index, Trait.flags) & (SMALL | COORDINATOR)
            return flags == SMALL and ends_in_hyphen(tokens.data, position)
    return False


def mark(tokens: Tokens, network: Network, mode: int) -> None:
    mark_layout(tokens, mode)
    seen, features = np.zeros(len(Seen), np.int32), np.empty(FEATURES, np.int32)
    _mark_starts(tokens, network, seen, features)


@kernel
def _mark_starts(tokens: Tokens, network: Network, seen: Table, features: Table) -> None:
    """Adds the network's sentence starts to the marks of the layout."""
    marks = tokens.marks
    for index in range(len(marks)):
        ahead = tokens.ids[min(index + TOKENS_FETCHED, len(marks) - 1)] + 1
        prefetch(tokens.traits.ctypes.data + ahead * tokens.traits.strides[0])
        is_full = index - seen[Seen.first] >= MAX_SENTENCE_TOKENS and not _touches(tokens, index)
        if marks[index] == GOES_ON and is_full:
            marks[index] = STARTS
        elif marks[index] == GOES_ON and is_candidate(tokens, index):
            starts = _is_plain_start(tokens, index, seen)
            if not starts:
                kind = describe(tokens, index, seen, features)
                starts = score_of(network, features, kind) > 0
            marks[index] = STARTS if starts else GOES_ON
        if marks[index] >= STARTS:
            begin(seen, index)
        elif marks[index] == GOES_ON and _follows_shortening(tokens, index, seen[Seen.first]):
            marks[index] = SHORTENED
        take_in(tokens, index, seen)


@inlined
def _is_plain_start(tokens: Tokens, index: int, seen: Table) -> bool:
    """A known small word, a period and a capital: so common that it pays to spare the network."""
    if index < seen[Seen.first] + 4 or seen[Seen.brackets] or seen[Seen.quotes]:
        return False
    if _trait(tokens, index - 1, Trait.role) != PERIOD or _touches(tokens, index):
        return False
    if _trait(tokens, index - 2, Trait.role) != LONG_SMALL_WORD:
        return False
    is_known = _trait(tokens, index - 2, Trait.flags) & ORDINARY != 0
    return is_known and _trait(tokens, index, Trait.role) == CAPITAL_WORD


@inlined
def _follows_shortening(tokens: Tokens, index: int, first: int) -> bool:
    """Whether the period before this token, which ends no sentence, is an abbreviation's."""
    if index < first + 2 or _trait(tokens, index - 1, Trait.role) != PERIOD:
        return False
    role = _trait(tokens, index - 2, Trait.role)
    if role > NUMBER or not _touches(tokens, index - 1):
        return False
    if role >= ABBREVIATION:
        return _trait(tokens, index, Trait.role) not in (PERIOD, ELLIPSIS) or role <= INITIAL
    is_spaced = not _touches(tokens, index) or _trait(tokens, index, Trait.role) == COMMA
    return is_spaced and not _trait(tokens, index - 2, Trait.flags) & ORDINARY
