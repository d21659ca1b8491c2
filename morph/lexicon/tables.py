"""The compiled lexicon: the tables that kernels search. `compiler` makes them."""

from typing import NamedTuple

from morph.arrays.ragged import Table, text_of

MAX_LENGTH = 100  # letters; a longer word can only be a shape or unknown
MAX_PARTS = 6
PREFIX_SLOTS = 32  # a supplement's key is its ending's node times this, plus its prefix
NATS = 16  # logarithms and costs are integers, in sixteenths of a nat
PART_END = 0x1F  # closes each part in a compound's list of parts

# Columns. A string is an index into `text`, where its length precedes its letters.
PARENT = 3  # endings, after the trie's own columns
PATTERN, CUT, ADD, FREQUENCY, PARTS = range(5)  # lexemes: the lemma is stem[:-CUT] + ADD
FIRST_SUPPLEMENT, FIRST_MODIFIER, CATEGORIES, SIGNATURE = range(4)  # patterns
KEY, TAG = range(2)  # supplements
ENDING, COST = range(2)  # modifiers
CATEGORY, FLAGS, NAME_TAG, SPLITTING_TAILS, TAG_HASH, TAILED_ROW = range(6)  # tags
TAIL_TEXT, NEEDS, AMONG, NEGATED, BIT = range(5)  # tails; BIT is its bit in SPLITTING_TAILS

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
    tailed: Table  # for a tag's TAILED_ROW and a tail, the resulting tag or -1
    tags: Table
    letters: Table
    text: Table


def string_at(text: Table, string: int) -> str:
    return text_of(text[string + 1 : string + 1 + text[string]])


def prefixes_in(lexicon: Lexicon) -> list[str]:
    return [string_at(lexicon.text, string) for string in lexicon.prefixes]


def with_tail(lexicon: Lexicon, tag: int, tail: int) -> int:
    """The tag that a form gets from a tail, or -1 if it takes none such. Tail -1 is no tail."""
    return tag if tail < 0 else lexicon.tailed[lexicon.tags[tag, TAILED_ROW], tail]


def with_each_tail(lexicon: Lexicon, tags: list[int] | Table) -> Table:
    return lexicon.tailed[lexicon.tags[tags, TAILED_ROW]]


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
    needs, among = tails[tail, NEEDS], tails[tail, AMONG]
    if text[needs] == 0:
        return True
    while end > start and text[among] and not holds(text, among, host[end - 1]):
        end -= 1
    suits = end > start and holds(text, needs, host[end - 1])
    return suits != (tails[tail, NEGATED] != 0)
