"""Readings by analogy with known forms: if talon is a genitive, talonkin is one with a clitic.

An analogy says that where two forms differ by two endings, their tags differ by certain
components. A tag's code is the XOR of its components' hashes, so that difference is one number.
"""

import math
from typing import NamedTuple

import numpy as np

from morph._native.loader import inlined, kernel
from morph.arrays.ragged import Table, columns
from morph.arrays.trie import lower_bound
from morph.cascade.workspace import (
    CERTAIN,
    LOWER,
    TITLE,
    Word,
    Workspace,
    copy,
    copy_string,
    respell,
)
from morph.guessers.candidates import (
    KEEPS_CASE,
    Class,
    Guide,
    Inputs,
    LemmaRule,
    Start,
    borrow,
    guessable_length,
    stem_letter,
    tag_of,
)
from morph.guessers.kin import EVIDENCE_WITH_KIN
from morph.guessers.neighbours import LONGEST_ENDING, Neighbour, follow, list_neighbours
from morph.lexicon.letters import lower, mix
from morph.lexicon.tables import (
    MAX_LENGTH,
    LexemeRow,
    Lexicon,
    PatternRow,
    SupplementRow,
    stands_at,
)

Edit = columns("pair change reliability")
CodedTag = columns("code label")
Count = columns("key count")
# A tag's classes without a lemma rule: plain, keeping a capital, and as a proper noun. Then how it
# differs from the tag that a lemma itself has.
TagVariant = columns("label capitalised name change")
StartEdit = columns("change reliability categories", after=Start)
Kin = columns("lexeme shared pair start")  # what `list_kin` makes of a neighbour

KIN_A_SEARCH = 24
HEADS = 2  # places where a compound's last part may start
SHORTEST_HEAD = 4
CHANGES = 2  # of its start that are tried on a word
MOST_KIN = KIN_A_SEARCH * (2 + HEADS + CHANGES)
FIRST_CHANGE = 8  # among the kinds of pair
WORTH_PROPOSING = CERTAIN // 12

# A candidate's evidence from whole words, and the same again from last parts.
BEST, TOTAL, NEARNESS, NEAREST = range(EVIDENCE_WITH_KIN, EVIDENCE_WITH_KIN + 4)
ANALOGY_EVIDENCE = 8


class Analogies(NamedTuple):
    edits: Table  # sorted by the hash of the pair of endings
    tag_codes: Table
    coded_tags: Table  # sorted by code
    # These are empty if the guesser makes no variants.
    variants: Table = np.zeros((0, len(TagVariant)), np.int32)
    changes: Table = np.zeros((0, len(Count)), np.int32)  # of tag, between one lemma's forms
    beginnings: Table = np.zeros((0, len(Count)), np.int32)  # of forms, and with their lemmas'
    starts: Table = np.zeros((0, len(StartEdit)), np.int32)


@inlined
def changed_class(analogies: Analogies, tag: int, change: int) -> int:
    """The class of the tag that differs so from this one, or 0 if there is no such tag."""
    code, coded = analogies.tag_codes[tag] ^ change, analogies.coded_tags
    found = lower_bound(coded, 0, len(coded), code)
    if found < len(coded) and coded[found, CodedTag.code] == code:
        return coded[found, CodedTag.label]
    return 0


def list_kin(lexicon: Lexicon, guide: Guide, work: Workspace, word: int) -> int:
    """Lists in `work.features` the known forms like the word, in either case, or like its end."""
    stems = guide.bare_stems if len(guide.bare_lexemes) else lexicon.stems
    casing = work.words[word, Word.casing]
    start, count = 0, _list_unchanged(lexicon, guide, work, word)
    for search in range(2 + HEADS):
        length = respell(work, lexicon.letters, word, TITLE if search == 0 else LOWER)
        _drop_accents(guide, work.spelling, length)
        if search >= 2:
            start = _next_head(stems, work, max(2, start + 1), length)
            if start == 0:
                break
        # Pairs of words in different cases, and pairs with last parts, are learnt apart.
        kind = 2 if start else int((search == 0) != (casing != LOWER)) * (3 + search)
        count = _add_kin(lexicon, guide, work, start, length, kind, count)
    respell(work, lexicon.letters, word, LOWER)
    return count


def _drop_accents(guide: Guide, spelling: Table, length: int) -> None:
    for place in range(length if len(guide.bare_lexemes) else 0):
        spelling[place] = stem_letter(guide, spelling, place, length)


def _add_kin(
    lexicon: Lexicon, guide: Guide, work: Workspace, start: int, length: int, kind: int, count: int
) -> int:
    """Adds the neighbours of `work.spelling[start:]` to those listed, as pairs of this kind."""
    is_bare, found, most = len(guide.bare_lexemes) > 0, work.features, count + KIN_A_SEARCH
    stems = guide.bare_stems if is_bare else lexicon.stems
    ends = guide.bare_stem_ends if is_bare else guide.stem_ends
    last = list_neighbours(stems, ends, work.spelling, start, length, work.path, found, count, most)
    for row in range(count, last):
        if is_bare:
            found[row, Kin.lexeme] = guide.bare_lexemes[found[row, Neighbour.lexeme]]
        own, other = found[row, Neighbour.own_ending], found[row, Neighbour.other_ending]
        found[row, Kin.pair], found[row, Kin.start] = mix(mix(own, kind << 24), other), start
    return last


def _list_unchanged(lexicon: Lexicon, guide: Guide, work: Workspace, word: int) -> int:
    """Lists the forms like the word with a change of its start undone: for gathod, cathod."""
    strings, spelling, count, tried = guide.strings, work.spelling, 0, 0
    for change in range(len(guide.starts) - 1, -1, -1):
        length = respell(work, lexicon.letters, word, LOWER)
        cut, lead = guide.starts[change, Start.cut], guide.starts[change, Start.lead]
        fits = length + strings[lead] <= MAX_LENGTH and stands_at(strings, cut, spelling, 0, length)
        if tried == CHANGES or not fits:
            continue
        rest = copy(spelling, strings[cut], length, work.path, 0)
        length = copy(work.path, 0, rest, spelling, copy_string(strings, lead, spelling, 0))
        _drop_accents(guide, spelling, length)
        count = _add_kin(lexicon, guide, work, 0, length, FIRST_CHANGE + change, count)
        tried += 1
    return count


def _next_head(stems: Table, work: Workspace, first: int, length: int) -> int:
    for start in range(first, length - SHORTEST_HEAD + 1):
        depth = follow(stems, work.spelling, start, length, work.path)
        if depth >= SHORTEST_HEAD and length - start - depth <= min(depth, LONGEST_ENDING):
            return start
    return 0


@kernel
def add_analogies(
    lexicon: Lexicon,
    guide: Guide,
    analogies: Analogies,
    work: Workspace,
    wanting: Table,
    inputs: Inputs,
) -> None:
    """Supports the candidates that analogies yield, and adds those that the suffix tree missed."""
    for row in range(len(wanting)):
        add_analogies_of(lexicon, guide, analogies, work, wanting[row], inputs, row)


def add_analogies_of(
    lexicon: Lexicon,
    guide: Guide,
    analogies: Analogies,
    work: Workspace,
    word: int,
    inputs: Inputs,
    row: int,
) -> int:
    """Returns the number of the word's kin, which stay listed."""
    edits, kin = analogies.edits, work.features
    length = guessable_length(work, word)
    count = list_kin(lexicon, guide, work, word) if length else 0
    for each in range(count):
        pattern = lexicon.lexemes[kin[each, Neighbour.lexeme], LexemeRow.pattern]
        first = lexicon.patterns[pattern, PatternRow.first_supplement]
        last = lexicon.patterns[pattern + 1, PatternRow.first_supplement]
        edit = lower_bound(edits, 0, len(edits), kin[each, Kin.pair])
        while edit < len(edits) and edits[edit, Edit.pair] == kin[each, Kin.pair]:
            for supplement in range(first, last):
                tag = lexicon.supplements[supplement, SupplementRow.tag]
                label = changed_class(analogies, tag, edits[edit, Edit.change])
                if label:
                    chance = edits[edit, Edit.reliability]
                    _support(lexicon, guide, work, length, each, label, chance, inputs, row)
            edit += 1
    return count


def _support(
    lexicon: Lexicon,
    guide: Guide,
    work: Workspace,
    length: int,
    kin: int,
    label: int,
    reliability: int,
    inputs: Inputs,
    row: int,
) -> None:
    start, lemma = (
        work.features[kin, Kin.start],
        guide.kin_lemmas[work.features[kin, Neighbour.lexeme]],
    )
    tag = tag_of(guide, label)
    classes, room, place = inputs.classes, inputs.classes.shape[1], 0
    while place < room and classes[row, place]:
        same_tag = tag_of(guide, classes[row, place]) == tag
        if same_tag and _has_lemma(lexicon, guide, work, inputs, row, place, start, lemma):
            break
        place += 1
    if place == room:
        return
    if classes[row, place] == 0:
        if reliability < WORTH_PROPOSING:
            return
        classes[row, place] = label
        borrow(inputs.rules[row, place], start if lemma else length, lemma)
    evidence, column = inputs.evidence[row, place], ANALOGY_EVIDENCE // 2 if start else 0
    chance, nearness = (
        reliability / CERTAIN,
        math.sqrt(work.features[kin, Neighbour.shared] - 2) / 2,
    )
    evidence[column + BEST] = max(evidence[column + BEST], 2 * chance)
    evidence[column + TOTAL] += (2 - evidence[column + TOTAL]) * chance / 3
    evidence[column + NEARNESS] = max(evidence[column + NEARNESS], chance * nearness)
    evidence[column + NEAREST] = max(evidence[column + NEAREST], nearness)


def _has_lemma(
    lexicon: Lexicon,
    guide: Guide,
    work: Workspace,
    inputs: Inputs,
    row: int,
    place: int,
    start: int,
    lemma: int,
) -> bool:
    """Whether the candidate's lemma is `spelling[:start]` and then the string `lemma`."""
    if lemma == 0:
        return True
    strings, letters = guide.strings, lexicon.letters
    rule = inputs.rules[row, place]
    first, end, added = rule[LemmaRule.start], rule[LemmaRule.end], rule[LemmaRule.add]
    lead = rule[LemmaRule.lead]
    first -= strings[lead]
    if end - first + strings[added] != start + strings[lemma]:
        return False
    capital = guide.classes[inputs.classes[row, place], Class.case_rule] == KEEPS_CASE
    for index in range(start + strings[lemma]):
        if index < strings[lead]:
            own = strings[lead + 1 + index]
        elif first + index < end:
            own = stem_letter(guide, work.spelling, first + index, rule[LemmaRule.stress])
        else:
            own = strings[added + 1 + first + index - end]
        other = work.spelling[index] if index < start else strings[lemma + 1 + index - start]
        if own != other and not (capital and own == lower(letters, other)):
            return False
        if index == 0 and capital and own == other:
            return False
    return True
