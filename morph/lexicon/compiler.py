"""Compiles a language's lexemes into the lexicon's tables."""

import math
import re
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from morph.arrays.ragged import Table, code_points, columns_of, offsets_of, owners_of, table_of
from morph.arrays.trie import TrieBuilder, parents_of
from morph.errors import MorphError
from morph.lexicon.language import Language, Rewrite, Tail
from morph.lexicon.letters import PLAIN, alphabet_of, letter_table
from morph.lexicon.patterns import Lexeme, Pattern, shared_length
from morph.lexicon.tables import (
    BOUND,
    FREE,
    HEAD,
    MAX_LENGTH,
    NATS,
    PART_END,
    PREFIX_SLOTS,
    WORD_EDGE,
    Lexicon,
    OpenClassRow,
    TagRow,
    prefixes_in,
    searchable,
)
from morph.lexicon.tagset import Tagset

MAX_CATEGORIES = 31  # so that a set of them is one integer
WITNESSES = 12  # lexemes of a pattern, whose forms' counts tell which of its variants is usual
RAREST = 2e-7  # so that a rarity is a byte


class Compiled(NamedTuple):
    lexicon: Lexicon
    tagset: Tagset
    alphabet: str
    shapes: dict[str, int]  # the pattern of each
    tail_words: list[tuple[str, ...]]
    lexemes: list[Lexeme]  # in the order of their table


class StringPool:
    """Distinct strings, each stored as its length and then its letters."""

    def __init__(self, earlier: Table | None = None) -> None:
        """The strings of an `earlier` pool keep their places."""
        self._earlier = code_points("\0") if earlier is None else earlier
        self._places = {"": 0}
        self._size = len(self._earlier)

    def __call__(self, string: str) -> int:
        if string not in self._places:
            self._places[string] = self._size
            self._size += len(string) + 1
        return self._places[string]

    def table(self) -> Table:
        strings = (chr(len(string)) + string for string in self._places if string)
        return np.concatenate([self._earlier, code_points("".join(strings))])


def stable_hash(text: str) -> int:
    return zlib.crc32(text.encode()) >> 1


def distinct_patterns(lexemes: Sequence[Lexeme]) -> list[Pattern]:
    # By identity: hashing a verb's thousand supplements for every verb would be slow.
    return list({id(lexeme.pattern): lexeme.pattern for lexeme in lexemes}.values())


def _open_patterns(language: Language) -> list[Pattern]:
    return [*language.shapes.values(), *(each.pattern for each in language.open_classes)]


def tagset_of(language: Language) -> Tagset:
    patterns = [*distinct_patterns(language.lexemes), *_open_patterns(language)]
    tags = {supplement.tag for pattern in patterns for supplement in pattern}
    tags |= {language.name_tags[tag] for tag in tags & language.name_tags.keys()}
    tags |= {tail.tags[tag] for tail in language.tails for tag in tags & tail.tags.keys()}
    return Tagset.describe(tags, language.universal)


def categories_of(tagset: Tagset) -> Table:
    """Each tag's word class: its UPOS or, if that is unknown, its first component."""
    names = [upos if upos != "X" else re.split(r"\b\W", tag)[0] for tag, upos, _ in tagset.rows]
    ids = {name: index for index, name in enumerate(dict.fromkeys(names))}
    return np.array([ids[name] % MAX_CATEGORIES for name in names], np.int32)


def compile_lexicon(
    language: Language,
    like: Compiled | None = None,
    tagset: Tagset | None = None,
    strings: Table | None = None,
) -> Compiled:
    """A part of a lexicon, compiled `like` the whole, numbers its tags and prefixes alike.

    One that serves beside another shares its `tagset`, and adds to its `strings`.
    """
    tagset = like.tagset if like else tagset or tagset_of(language)
    text = StringPool(strings)
    lexemes = [lexeme for lexeme in language.lexemes if len(lexeme.lemma) <= MAX_LENGTH]
    patterns = [*distinct_patterns(lexemes), *_open_patterns(language)]
    pattern_ids = {id(pattern): index for index, pattern in enumerate(patterns)}
    prefixes = sorted({"", *(each.prefix for pattern in patterns for each in pattern)})
    if like:
        prefixes = prefixes_in(like.lexicon)
    if len(prefixes) > PREFIX_SLOTS:
        raise MorphError(f"a lexicon may have {PREFIX_SLOTS - 1} prefixes, not {len(prefixes) - 1}")

    suffixes = sorted({each.suffix for pattern in patterns for each in pattern})
    ending_keys = [*suffixes, *(tail.text for tail in language.tails)]
    endings = TrieBuilder([key.translate(PLAIN)[::-1] for key in ending_keys]).grow_all()
    ending_nodes = dict(zip(ending_keys, endings.nodes.tolist(), strict=True))
    tails = sorted(language.tails, key=lambda tail: ending_nodes[tail.text])
    ending_table = endings.table(endings.nodes[len(suffixes) :])

    stems = TrieBuilder([lexeme.stem.translate(PLAIN) for lexeme in lexemes]).grow_all()
    lexemes = [lexemes[index] for index in np.argsort(stems.nodes, kind="stable").tolist()]
    rows = [_lexeme_row(lexeme, pattern_ids[id(lexeme.pattern)], text) for lexeme in lexemes]
    tailed, tailed_rows = _tailed_table(tails, tagset)
    tags = _tag_table(language, tails, tagset, tailed_rows)
    pattern_table, supplements, modifiers, order = _pattern_tables(
        patterns, ending_nodes, prefixes, language, tagset, tags
    )
    rewrite_trie, rewrites = _rewrite_tables(language.rewrites, text)
    open_rows = [
        (text(add), text(harmony.needs), text(harmony.among), harmony.negated)
        + (pattern_ids[id(pattern)], is_name, round(100 * chance))
        for pattern, add, is_name, chance, harmony in language.open_classes
    ]
    counts = {} if like else language.counts  # only generation needs them
    tail_rows = [
        (text(tail.text), text(tail.needs), text(tail.among), tail.negated, bit)
        for tail, bit in zip(tails, _splitting_bits(tails), strict=True)
    ]
    prefix_strings = np.array([text(prefix) for prefix in prefixes], np.int32)
    alphabet = alphabet_of("".join(lexeme.lemma for lexeme in lexemes))
    alphabet = "".join(sorted({*alphabet, *alphabet_of("".join(suffixes))}))
    lexicon = Lexicon(
        stems=stems.table(stems.nodes),
        endings=columns_of(ending_table, parents_of(ending_table)),
        lexemes=table_of(rows, 5),
        patterns=pattern_table,
        supplements=supplements,
        modifiers=modifiers,
        prefixes=prefix_strings,
        tails=table_of(tail_rows, 5),
        tailed=tailed,
        tags=tags,
        letters=letter_table(alphabet, language.stand_ins),
        text=text.table(),
        rewrite_trie=rewrite_trie,
        rewrites=rewrites,
        open_classes=table_of(open_rows, len(OpenClassRow)),
        rarities=_rarities(patterns, lexemes, counts)[order],
    )
    shapes = {name: pattern_ids[id(pattern)] for name, pattern in language.shapes.items()}
    tail_words = [tail.words for tail in tails]
    return Compiled(searchable(lexicon), tagset, alphabet, shapes, tail_words, lexemes)


def _lexeme_row(lexeme: Lexeme, pattern: int, text: StringPool) -> tuple[int, ...]:
    lemma, stem, _, frequency, parts = lexeme
    kept = len(stem) if lemma.startswith(stem) else shared_length(lemma, stem)
    listed = "".join(part + chr(PART_END) for part in parts)
    return (
        pattern,
        len(stem) - kept,
        text(lemma[kept:]),
        round(math.log1p(frequency) * 4) * NATS // 4,  # finer steps would only fill the file
        text(listed if len(listed) <= 2 * MAX_LENGTH else ""),
    )


def _pattern_tables(
    patterns: Sequence[Pattern],
    ending_nodes: Mapping[str, int],
    prefixes: Sequence[str],
    language: Language,
    tagset: Tagset,
    tags: Table,
) -> tuple[Table, Table, Table, Table]:
    """The last is the order in which the patterns' supplements are stored."""
    modifier_tags = language.modifier_tags
    ids, prefix_ids = tagset.ids, {prefix: index for index, prefix in enumerate(prefixes)}
    flat = [supplement for pattern in patterns for supplement in pattern]
    starts = offsets_of([len(pattern) for pattern in patterns])
    owners = owners_of(np.diff(starts))
    keys = np.array([ending_nodes[s] * PREFIX_SLOTS + prefix_ids[p] for p, s, _ in flat], np.int32)
    tag_ids = np.array([ids[supplement.tag] for supplement in flat], np.int32)
    order = np.lexsort((tag_ids, keys, owners))

    modifiers: list[tuple[int, int]] = []
    first_modifiers = [0]
    for pattern in patterns:
        costs: dict[int, int] = {}
        for prefix, suffix, tag in pattern if modifier_tags else ():
            if tag in modifier_tags and not prefix:
                cost, node = round(modifier_tags[tag] * NATS), ending_nodes[suffix]
                costs[node] = min(cost, costs.get(node, cost))
        modifiers += costs.items()
        first_modifiers.append(len(modifiers))

    categories, signatures, joins = np.zeros((3, len(patterns) + 1), np.int32)
    joins[owners[np.isin(tag_ids, [ids[tag] for tag in language.joining_tags])]] = 1
    np.bitwise_or.at(categories, owners, 1 << tags[tag_ids, TagRow.category])
    np.bitwise_xor.at(signatures, owners, tags[tag_ids, TagRow.hash])
    table = columns_of(starts, first_modifiers, categories, signatures, joins)
    return table, columns_of(keys, tag_ids)[order], table_of(modifiers, 2), order


def _rewrite_tables(rewrites: Sequence[Rewrite], text: StringPool) -> tuple[Table, Table]:
    edges = str.maketrans("^$", 2 * chr(WORD_EDGE))
    trie = TrieBuilder([rule.typed.translate(edges) for rule in rewrites]).grow_all()
    rows = [(text(rule.meant.strip("^$")), round(rule.cost * NATS)) for rule in rewrites]
    return trie.table(trie.nodes), table_of(rows, 2)[np.argsort(trie.nodes, kind="stable")]


def _rarities(
    patterns: Sequence[Pattern], lexemes: Sequence[Lexeme], counts: Mapping[str, float]
) -> Table:
    """How seldom text has each supplement, going by the commonest lexemes of its pattern."""
    users: dict[int, list[Lexeme]] = {id(pattern): [] for pattern in patterns}
    for lexeme in sorted(lexemes, key=lambda each: -each.frequency) if counts else ():
        if lexeme.frequency >= 1 and len(users[id(lexeme.pattern)]) < WITNESSES:
            users[id(lexeme.pattern)].append(lexeme)
    shares: list[float] = []
    for pattern in patterns:
        witnesses = [(each.stem.lower(), each.frequency) for each in users[id(pattern)]]
        tags = Counter(supplement[:2] for supplement in pattern)  # which share their form's count
        # A form that is commoner than its whole lexeme is mostly some other word.
        shares += [
            sum(min(1, counts.get(prefix + stem + suffix, 0) / uses) for stem, uses in witnesses)
            / max(1, len(witnesses) * tags[prefix, suffix])
            for prefix, suffix, _ in pattern
        ]
    return np.rint(-np.log(np.maximum(shares, RAREST)) * 4).astype(np.uint8) * (NATS // 4)


def _splitting_bits(tails: Sequence[Tail]) -> list[int]:
    splitting = list(dict.fromkeys(tail.words for tail in tails if tail.words))
    if len(splitting) > 31:
        raise MorphError(f"a language may have 31 tails that are words, not {len(splitting)}")
    return [1 << splitting.index(tail.words) if tail.words else 0 for tail in tails]


def _tailed_table(tails: Sequence[Tail], tagset: Tagset) -> tuple[Table, Table]:
    """The table, whose first row is for tags that take no tail, and each tag's row."""
    table = np.full((len(tagset), len(tails)), -1, np.int32)
    for column, tail in zip(table.T, tails, strict=True):
        for host, result in tail.tags.items():
            if host in tagset.ids and result in tagset.ids:
                column[tagset.ids[host]] = tagset.ids[result]
    hosts = (table >= 0).any(axis=1)
    return np.pad(table[hosts], ((1, 0), (0, 0)), constant_values=-1), np.cumsum(hosts) * hosts


def _tag_table(
    language: Language, tails: Sequence[Tail], tagset: Tagset, tailed_rows: Table
) -> Table:
    names, agreement = dict(language.name_tags), dict(language.agreement)
    splitting = np.zeros(len(tagset), np.int64)
    for tail, bit in zip(tails, _splitting_bits(tails), strict=True):
        for tag in tail.tags.keys() & language.name_tags.keys():
            names[tail.tags[tag]] = tail.tags.get(names[tag], "")
        for tag in tail.tags.keys() & language.agreement.keys():
            agreement[tail.tags[tag]] = agreement[tag]
        splitting[[tagset.ids[tag] for tag in tail.tags.values() if tag in tagset.ids]] |= bit
    tags, costs = list(tagset.ids), language.modifier_tags
    kinds = {kind: number for number, kind in enumerate(sorted({"", *agreement.values()}))}
    return columns_of(
        categories_of(tagset),
        [
            (BOUND if tag in language.bound_tags else FREE)
            | (HEAD if tag in language.head_tags else 0)
            for tag in tags
        ],
        [tagset.ids.get(names.get(tag, ""), -1) for tag in tags],
        splitting,
        [stable_hash(tag) for tag in tags],
        tailed_rows,
        [kinds[agreement.get(tag, "")] for tag in tags],
        [1 + round(costs[tag] * NATS) if tag in costs else 0 for tag in tags],
    )
