"""The compiled lexicon: the tables that kernels search. `compiler` makes them."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from morph._native.loader import Rows, inlined, kernel
from morph.arrays.ragged import Table, columns, text_of
from morph.arrays.trie import Node, with_branches

MAX_LENGTH = 100  # letters; a longer word can only be a shape or unknown
MAX_PARTS = 6
PREFIX_SLOTS = 32  # a supplement's key is its ending's node times this, plus its prefix
NATS = 16  # logarithms and costs are integers, in sixteenths of a nat
PART_END = 0x1F  # closes each part in a compound's list of parts
WORD_EDGE = 0x1E  # stands for a word's start or end in a rewrite rule

# Columns. A string is an index into `text`, where its length precedes its letters.
EndingNode = columns("parent", after=Node)
LexemeRow = columns("pattern cut add frequency parts")  # the lemma is stem[:-cut] + add
PatternRow = columns("first_supplement first_modifier categories signature joins")
SupplementRow = columns("key tag")
ModifierRow = columns("ending cost")
TagRow = columns("category flags name_tag splitting_tails hash tailed_row agreement modifier")
TailRow = columns("text needs among negated bit")  # its bit in a tag's splitting_tails
OpenClassRow = columns("add needs among negated pattern is_name per_cent")  # harmony as in a tail
RewriteRow = columns("meant cost")

# TagRow.modifier is 1 plus its cost in a compound, and tags that agree share a TagRow.agreement.
# Both are 0 for other tags. Tag flags:
FREE, HEAD, BOUND = 1, 2, 4
TRIES = ("stems", "endings", "rewrite_trie")


class Lexicon(NamedTuple):
    stems: Rows  # a trie whose items are lexemes
    endings: Rows  # a trie of reversed suffixes and tails, whose items are tails
    lexemes: Rows
    patterns: Rows
    supplements: Rows  # pattern after pattern, each sorted by key
    modifiers: Rows  # the supplements that may be a compound's non-final part
    prefixes: Table  # strings; the first is empty
    tails: Rows
    tailed: Table  # for a tag's TagRow.tailed_row and a tail, the resulting tag or -1
    tags: Rows
    letters: Rows
    text: Table
    rewrite_trie: Rows  # of what is typed; its items are rewrites
    rewrites: Rows
    open_classes: Rows
    rarities: Table  # for each supplement, minus the log of its share of a lexeme's uses
    # The rest are worked out on loading, and spare most searches that would fail.
    sieve: Table = np.zeros(0, np.uint8)  # a bit at each supplement's `sieve_place`
    initials: Table = np.zeros(0, np.int64)  # each modifier's first letter, as a `letter_bit`


STORED = [name for name in Lexicon._fields if name not in Lexicon._field_defaults]


def lexicon_of(arrays: Mapping[str, Table]) -> Lexicon:
    """A stored lexicon. What format 1 lacks is left empty, which switches it off."""
    if "rewrites" not in arrays:
        arrays = {
            **arrays,
            "patterns": _widened(arrays["patterns"], len(PatternRow)),
            "tags": _widened(arrays["tags"], len(TagRow)),
            "rewrite_trie": np.zeros((2, len(Node)), np.int32),
            "rewrites": np.zeros((0, len(RewriteRow)), np.int32),
            "open_classes": np.zeros((0, len(OpenClassRow)), np.int32),
            "rarities": np.zeros(0, np.uint8),
        }
    return searchable(Lexicon(*(arrays[name] for name in STORED)))


def searchable(stored: Lexicon) -> Lexicon:
    """With what is quicker to work out than to read."""
    sieve = np.zeros(1 << len(stored.supplements).bit_length(), np.uint8)
    _fill_sieve(stored.patterns, stored.supplements, sieve)
    endings = stored.modifiers[:, ModifierRow.ending]
    initials = np.where(endings, letter_bit(stored.endings[endings, Node.label]), -1)
    tries = {name: with_branches(getattr(stored, name)) for name in TRIES}
    return stored._replace(sieve=sieve, initials=initials, **tries)


def stored_arrays(lexicon: Lexicon) -> dict[str, Table]:
    arrays = {name: getattr(lexicon, name) for name in STORED}
    return arrays | {name: arrays[name][:, :-1] for name in TRIES}


@inlined
def letter_bit(letter: Any) -> Any:
    return np.int64(1) << (letter & 31)


@inlined
def sieve_place(sieve: Table, pattern: int, key: int) -> Any:
    """The patterns of one key lie side by side, as they are asked for together."""
    return ((np.int64(key) * 0x9E3779B1 >> 16) + pattern) & (8 * len(sieve) - 1)


@kernel
def _fill_sieve(patterns: Table, supplements: Table, sieve: Table) -> None:
    for pattern in range(len(patterns) - 1):
        end = patterns[pattern + 1, PatternRow.first_supplement]
        for row in range(patterns[pattern, PatternRow.first_supplement], end):
            place = sieve_place(sieve, pattern, supplements[row, SupplementRow.key])
            sieve[place >> 3] |= 1 << (place & 7)


def takes_new_parts(lexicon: Lexicon) -> bool:
    """Whether it says which tags may begin a compound, which format 1 does not."""
    return bool(lexicon.tags[:, TagRow.modifier].any())


def _widened(table: Table, width: int) -> Table:
    return np.pad(table, ((0, 0), (0, width - table.shape[1])))


def string_at(text: Table, string: int) -> str:
    return text_of(text[string + 1 : string + 1 + text[string]])


def prefixes_in(lexicon: Lexicon) -> list[str]:
    return [string_at(lexicon.text, string) for string in lexicon.prefixes]


def with_tail(lexicon: Lexicon, tag: int, tail: int) -> int:
    """The tag that a form gets from a tail, or -1 if it takes none such. Tail -1 is no tail."""
    return tag if tail < 0 else lexicon.tailed[lexicon.tags[tag, TagRow.tailed_row], tail]


def with_each_tail(lexicon: Lexicon, tags: list[int] | Table) -> Table:
    return lexicon.tailed[lexicon.tags[tags, TagRow.tailed_row]]


def stands_at(text: Table, string: int, spelling: Table, start: int, end: int) -> bool:
    """Whether `spelling[start:end]` begins with the string."""
    if start < 0 or start + text[string] > end:
        return False
    matched = 0
    while matched < text[string] and text[string + 1 + matched] == spelling[start + matched]:
        matched += 1
    return matched == text[string]


def holds(text: Table, string: int, letter: int) -> bool:
    index = 0
    while index < text[string] and text[string + 1 + index] != letter:
        index += 1
    return index < text[string]


def takes_tail(tails: Table, text: Table, tail: int, host: Table, start: int, end: int) -> bool:
    """Whether the tail's harmony suits `host[start:end]`."""
    needs, among = tails[tail, TailRow.needs], tails[tail, TailRow.among]
    if text[needs] == 0:
        return True
    while end > start and text[among] and not holds(text, among, host[end - 1]):
        end -= 1
    suits = end > start and holds(text, needs, host[end - 1])
    return suits != (tails[tail, TailRow.negated] != 0)
