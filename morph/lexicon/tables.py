"""The compiled lexicon: the tables that kernels search. `compiler` makes them."""

from typing import NamedTuple

from morph.arrays.ragged import Table, columns, text_of
from morph.arrays.trie import Node

MAX_LENGTH = 100  # letters; a longer word can only be a shape or unknown
MAX_PARTS = 6
PREFIX_SLOTS = 32  # a supplement's key is its ending's node times this, plus its prefix
NATS = 16  # logarithms and costs are integers, in sixteenths of a nat
PART_END = 0x1F  # closes each part in a compound's list of parts

# Columns. A string is an index into `text`, where its length precedes its letters.
EndingNode = columns("parent", after=Node)
LexemeRow = columns("pattern cut add frequency parts")  # the lemma is stem[:-cut] + add
PatternRow = columns("first_supplement first_modifier categories signature")
SupplementRow = columns("key tag")
ModifierRow = columns("ending cost")
TagRow = columns("category flags name_tag splitting_tails hash tailed_row")
TailRow = columns("text needs among negated bit")  # its bit in a tag's splitting_tails

# Tag flags.
FREE, HEAD, BOUND = 1, 2, 4


class Lexicon(NamedTuple):
    stems: Table  # a trie whose items are lexemes
    endings: Table  # a trie of reversed suffixes and tails, whose items are tails
    lexemes: Table
    patterns: Table
    supplements: Table  # pattern after pattern, each sorted by key
    modifiers: Table  # the supplements that may be a compound's non-final part
    prefixes: Table  # strings; the first is empty
    tails: Table
    tailed: Table  # for a tag's TagRow.tailed_row and a tail, the resulting tag or -1
    tags: Table
    letters: Table
    text: Table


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
