"""Describes an unknown word to the network.

It is told the word's letters, the stems that begin as the word does, and whether known lemmas end
as each candidate's lemma would.
"""

import math
from typing import Any

from morph._native.intrinsics import prefetch
from morph._native.loader import kernel
from morph.arrays.ragged import Table
from morph.cascade.workspace import LOWER, TITLE, Word, Workspace, respell
from morph.guessers.candidates import (
    TREE_EVIDENCE,
    Class,
    Guide,
    Inputs,
    LemmaRule,
    count_candidates,
    guessable_length,
    keeps_case,
    key_letter,
    stem_letter,
)
from morph.guessers.neighbours import Neighbour, follow, list_neighbours
from morph.lexicon.letters import lower, mix
from morph.lexicon.tables import LexemeRow, Lexicon, PatternRow

FEATURE_ROWS = 1 << 16
LETTER_ROWS = 256
LETTERS = 12
FIRST_LETTERS = 3
MOST_NEIGHBOURS = 6
FEATURES_A_NEIGHBOUR = 4

# Where each kind of feature starts in a word's row, and each kind of evidence in a candidate's.
SUFFIXES, CASED, PREFIXES, NEIGHBOURS, WORD_FEATURES = 0, 7, 11, 14, 30
BY_LEMMA, BY_NEIGHBOUR, EVIDENCE = (TREE_EVIDENCE + n for n in (0, 6, 8))

# A cell of `Guide.lemma_endings`: a check of its hash, IS_WHOLE, and the log2 of its lemmas.
LEMMA_DEPTH = 11
IS_WHOLE, CHECK_SHIFT = 16, 5
USUAL_MATCH = 7  # letters
TWIN = LEMMA_DEPTH  # after a candidate's hashes: the first candidate with the same lemma


def check_of(hashed: Any) -> Any:
    return hashed & 0x7FF | 1


def note(features: Table, row: int, slot: int, kind: int, value: int) -> None:
    features[row, slot] = 1 + mix(value, kind << 24) % (FEATURE_ROWS - 1)


def _describe_letters(spelling: Table, length: int, casing: int, inputs: Inputs, row: int) -> None:
    features, suffix, prefix = inputs.features, 0, 0
    note(features, row, CASED, CASED, 4 * min(length, 20) + casing)
    for index in range(min(length, LETTERS)):
        letter = key_letter(spelling[length - 1 - index])
        inputs.letters[row, index] = 1 + letter % (LETTER_ROWS - 1)
        suffix = mix(suffix, letter)
        if index < CASED - SUFFIXES:
            note(features, row, SUFFIXES + index, SUFFIXES, suffix)
        if index < PREFIXES - CASED - 1 and casing != LOWER:
            note(features, row, CASED + 1 + index, CASED + 1, suffix)
        prefix = mix(prefix, key_letter(spelling[index]))
        if 0 < index <= NEIGHBOURS - PREFIXES:
            note(features, row, PREFIXES + index - 1, PREFIXES, prefix)


@kernel
def note_first_letters(lexicon: Lexicon, work: Workspace, wanting: Table, inputs: Inputs) -> None:
    """They take the places of the letters farthest from the word's end, which tell less."""
    for row in range(len(wanting)):
        start = work.words[wanting[row], Word.start]
        for index in range(min(FIRST_LETTERS, guessable_length(work, wanting[row]))):
            letter = key_letter(lower(lexicon.letters, work.text[start + index]))
            inputs.letters[row, LETTERS - 1 - index] = 1 + letter % (LETTER_ROWS - 1)


def _same_lemma_before(guide: Guide, inputs: Inputs, row: int, place: int) -> int:
    classes, rules, label = guide.classes, inputs.rules, inputs.classes[row, place]
    for earlier in range(place):
        other = inputs.classes[row, earlier]
        differs = classes[other, Class.word_class] ^ classes[label, Class.word_class]
        differs |= classes[other, Class.case_rule] ^ classes[label, Class.case_rule]
        for column in range(LemmaRule.spelt):
            differs |= rules[row, earlier, column] ^ rules[row, place, column]
        if not differs:
            return earlier
    return place


def _hash_lemmas(guide: Guide, work: Workspace, inputs: Inputs, row: int, count: int) -> None:
    """Hashes each candidate's endings into `work.features`, and starts to fetch their cells."""
    table, hashes = guide.lemma_endings, work.features
    for place in range(count):
        hashes[place, TWIN] = _same_lemma_before(guide, inputs, row, place)
        end, append = (
            inputs.rules[row, place, LemmaRule.end],
            inputs.rules[row, place, LemmaRule.add],
        )
        kept, added = end - inputs.rules[row, place, LemmaRule.start], guide.strings[append]
        lead = inputs.rules[row, place, LemmaRule.lead]
        stress = inputs.rules[row, place, LemmaRule.stress]
        size = guide.strings[lead] + kept + added
        hashed = mix(guide.classes[inputs.classes[row, place], Class.word_class], 0)
        for depth in range(min(size, LEMMA_DEPTH) if hashes[place, TWIN] == place else 0):
            if depth < added:
                hashed = mix(hashed, key_letter(guide.strings[append + added - depth]))
            elif depth < added + kept:
                letter = stem_letter(guide, work.spelling, end + added - 1 - depth, stress)
                hashed = mix(hashed, key_letter(letter))
            else:
                hashed = mix(hashed, key_letter(guide.strings[lead + size - depth]))
            hashes[place, depth] = hashed
            if depth < added + USUAL_MATCH:
                prefetch(table.ctypes.data + (hashed * len(table) >> 31) * table.itemsize)


def _describe_lemmas(guide: Guide, work: Workspace, inputs: Inputs, row: int, count: int) -> None:
    evidence, table, hashes = inputs.evidence, guide.lemma_endings, work.features
    _hash_lemmas(guide, work, inputs, row, count)
    for place in range(count):
        label, twin = inputs.classes[row, place], hashes[place, TWIN]
        if twin < place:
            for column in range(BY_LEMMA, BY_NEIGHBOUR):
                evidence[row, place, column] = evidence[row, twin, column]
            continue
        kept = inputs.rules[row, place, LemmaRule.end] - inputs.rules[row, place, LemmaRule.start]
        kept += guide.strings[inputs.rules[row, place, LemmaRule.lead]]
        added = guide.strings[inputs.rules[row, place, LemmaRule.add]]
        size = min(kept + added, LEMMA_DEPTH)
        longest = whole = common = 0
        for depth in range(size):
            if depth > longest + 1:  # one miss may be a collision
                break
            cell = table[hashes[place, depth] * len(table) >> 31]
            found = cell >> CHECK_SHIFT == check_of(hashes[place, depth])
            longest = depth + 1 if found else longest
            common = cell & (IS_WHOLE - 1) if found else common
            whole = depth + 1 if found & (cell & IS_WHOLE != 0) else whole
        evidence[row, place, BY_LEMMA] = (longest - added) / 4
        evidence[row, place, BY_LEMMA + 1] = common / 8
        evidence[row, place, BY_LEMMA + 2] = max(0, whole - added) / 4
        evidence[row, place, BY_LEMMA + 3] = whole == size
        evidence[row, place, BY_LEMMA + 4] = 2 / max(2, kept)
        evidence[row, place, BY_LEMMA + 5] = 1 - 2 * keeps_case(guide, label)


def describe_neighbours(
    lexicon: Lexicon,
    guide: Guide,
    work: Workspace,
    start: int,
    length: int,
    inputs: Inputs,
    row: int,
    slot: int,
    column: int,
) -> None:
    """Notes how the word's end, from `start` on, differs from the ends of the nearest stems."""
    stop = WORD_FEATURES if start == 0 else inputs.features.shape[1]
    kind, found, count = slot, work.features, count_candidates(inputs, row)
    stems, ends = lexicon.stems, guide.stem_ends
    met = 0
    for each in range(
        list_neighbours(
            stems, ends, work.spelling, start, length, work.path, found, 0, MOST_NEIGHBOURS
        )
    ):
        pattern, depth = (
            lexicon.lexemes[found[each, Neighbour.lexeme], LexemeRow.pattern],
            found[each, Neighbour.shared],
        )
        classes = lexicon.patterns[pattern, PatternRow.categories]
        if slot < stop:
            own, other = found[each, Neighbour.own_ending], found[each, Neighbour.other_ending]
            nearness = 16 * min(depth, 8) + length - start - depth
            note(inputs.features, row, slot, 50, mix(mix(own, other), classes))
            note(inputs.features, row, slot + 1, 51, mix(own, classes))
            note(
                inputs.features,
                row,
                slot + 2,
                52,
                mix(other, lexicon.patterns[pattern, PatternRow.signature]),
            )
            note(inputs.features, row, slot + 3, kind, mix(classes, nearness << 20))
            slot += FEATURES_A_NEIGHBOUR
        new, met = classes & ~met, met | classes
        for place in range(count if new else 0):
            if new >> guide.classes[inputs.classes[row, place], Class.word_class] & 1:
                inputs.evidence[row, place, column] = math.sqrt(depth) / 2
                inputs.evidence[row, place, column + 1] = 2 / (2 + length - start - depth)


@kernel
def gather(lexicon: Lexicon, guide: Guide, work: Workspace, wanting: Table, inputs: Inputs) -> None:
    """Fills in the network's inputs for the listed words, whose candidates are found."""
    for row in range(len(wanting)):
        word, casing = wanting[row], work.words[wanting[row], Word.casing]
        if guessable_length(work, word) == 0:
            continue
        length = respell(work, lexicon.letters, word, LOWER)
        _describe_letters(work.spelling, length, casing, inputs, row)
        _describe_lemmas(guide, work, inputs, row, count_candidates(inputs, row))
        in_lower_case = follow(lexicon.stems, work.spelling, 0, length, work.path)
        respell(work, lexicon.letters, word, TITLE)
        as_name = follow(lexicon.stems, work.spelling, 0, length, work.path)
        if as_name + (casing != LOWER) <= in_lower_case:
            respell(work, lexicon.letters, word, LOWER)
        describe_neighbours(lexicon, guide, work, 0, length, inputs, row, NEIGHBOURS, BY_NEIGHBOUR)
