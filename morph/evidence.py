"""Describes an unknown word to the network: its letters, and what the lexicon knows of its kin.

Kin are the word in another case, the longest known word that it ends in, the stems that begin as
it does, and the lemmas that end as a candidate's lemma would.
"""

import math

from morph.analysis import Origin
from morph.candidates import (
    CASE_RULE,
    ENDS_LEMMA,
    FIRST_TAG,
    KEEPS_CASE,
    LEMMA_ADD,
    LEMMA_COUNT,
    LEMMA_DEPTH,
    LEMMA_END,
    LEMMA_START,
    TREE_EVIDENCE,
    WORD_CLASS,
    Guide,
    Inputs,
    guessable_length,
    key_letter,
)
from morph.letters import mix
from morph.lexicon import (
    CATEGORIES,
    CATEGORY,
    FREE,
    PATTERN,
    SIGNATURE,
    TAG_HASH,
    Lexicon,
    stands_at,
)
from morph.lookup import add_matches, find_ends
from morph.native import kernel
from morph.neighbours import (
    LONGEST_ENDING,
    NEIGHBOUR,
    OTHER_ENDING,
    OWN_ENDING,
    SHARED,
    SHORTEST_KIN,
    follow,
    list_neighbours,
)
from morph.trie import Table, child
from morph.workspace import (
    CASING,
    LEMMA,
    LEMMAS,
    LENGTH,
    LOWER,
    MAX_READINGS,
    PART_COUNT,
    PATH_COST,
    READINGS,
    SPARE,
    TAG_ID,
    TEXT,
    TITLE,
    Workspace,
    respell,
)

FEATURE_ROWS = 1 << 16
LETTER_ROWS = 256
LETTERS = 12
MOST_NEIGHBOURS = 10
LEXICON = int(Origin.LEXICON)

# Where each kind of feature starts in a word's row.
SUFFIXES, CASED, PREFIXES, CASE_KIN, HEAD_KIN, NEIGHBOURS, INNER_NEIGHBOURS = (
    0,
    7,
    11,
    14,
    18,
    22,
    38,
)
WORD_FEATURES = 46
FEATURES_A_NEIGHBOUR = 4

# The same for a candidate's evidence.
BY_CASE, BY_HEAD, BY_LEMMA, BY_NEIGHBOUR = (TREE_EVIDENCE + n for n in (0, 3, 6, 11))
EVIDENCE = BY_NEIGHBOUR + 5


def _note(features: Table, row: int, slot: int, kind: int, value: int) -> None:
    features[row, slot] = 1 + mix(value, kind << 24) % (FEATURE_ROWS - 1)


def _describe_letters(spelling: Table, length: int, casing: int, inputs: Inputs, row: int) -> None:
    features, suffix, prefix = inputs.features, 0, 0
    _note(features, row, CASED, CASED, 4 * min(length, 20) + casing)
    for index in range(min(length, LETTERS)):
        letter = key_letter(spelling[length - 1 - index])
        inputs.letters[row, index] = 1 + letter % (LETTER_ROWS - 1)
        suffix = mix(suffix, letter)
        if index < CASED - SUFFIXES:
            _note(features, row, SUFFIXES + index, SUFFIXES, suffix)
        if index < PREFIXES - CASED - 1 and casing != LOWER:
            _note(features, row, CASED + 1 + index, CASED + 1, suffix)
        prefix = mix(prefix, key_letter(spelling[index]))
        if 0 < index <= CASE_KIN - PREFIXES:
            _note(features, row, PREFIXES + index - 1, PREFIXES, prefix)


def _find_kin(lexicon: Lexicon, work: Workspace, start: int, length: int, end_count: int) -> bool:
    """Looks up `spelling[start:]`, into the spare slot."""
    work.words[SPARE, LEMMAS] = work.words[SPARE, READINGS] = 0
    work.joints[start, PATH_COST] = work.joints[start, PART_COUNT] = 0
    add_matches(lexicon, work, SPARE, start, length, end_count, LEXICON, LOWER, FREE)
    return work.words[SPARE, READINGS] > 0


def _describe_kin(
    lexicon: Lexicon,
    guide: Guide,
    work: Workspace,
    length: int,
    size: int,
    inputs: Inputs,
    row: int,
    count: int,
) -> None:
    """Compares the candidates with the readings of a known word, the last `size` letters."""
    slot, column = (CASE_KIN, BY_CASE) if size == length else (HEAD_KIN, BY_HEAD)
    readings, first = work.readings, SPARE * MAX_READINGS
    last = first + min(work.words[SPARE, READINGS], 24)
    categories = 0
    for reading in range(first, last):
        tag = readings[reading, TAG_ID]
        categories |= 1 << lexicon.tags[tag, CATEGORY]
        if reading - first < 3:
            _note(
                inputs.features, row, slot + 1 + reading - first, slot, lexicon.tags[tag, TAG_HASH]
            )
    _note(inputs.features, row, slot, slot + 1, mix(categories, min(size, 8) << 20))
    strength = 1.0 if size == length else min(size, 9) / 6
    for place in range(count):
        label = inputs.classes[row, place]
        begin, end = guide.classes[label, FIRST_TAG], guide.classes[label + 1, FIRST_TAG]
        append = inputs.rules[row, place, LEMMA_ADD]
        kept = inputs.rules[row, place, LEMMA_END] - inputs.rules[row, place, LEMMA_START]
        shared = in_class = same_lemma = 0
        for reading in range(
            first, last if categories >> guide.classes[label, WORD_CLASS] & 1 else 0
        ):
            tag, lemma = readings[reading, TAG_ID], readings[reading, LEMMA]
            if lexicon.tags[tag, CATEGORY] == guide.classes[label, WORD_CLASS]:
                in_class += 1
                for index in range(begin, end):
                    shared += guide.class_tags[index] == tag
                start, stop = work.lemmas[lemma, TEXT], work.lemmas[lemma, LENGTH]
                if kept + guide.strings[append] == stop:
                    same_lemma |= stands_at(
                        guide.strings, append, work.pool, start + kept, start + stop
                    )
        inputs.evidence[row, place, column] = strength * (min(1.0, shared / (end - begin)) - 0.25)
        inputs.evidence[row, place, column + 1] = strength * (shared == in_class == end - begin)
        inputs.evidence[row, place, column + 2] = strength * same_lemma


def _describe_lemmas(guide: Guide, spelling: Table, inputs: Inputs, row: int, count: int) -> None:
    for place in range(count):
        label = inputs.classes[row, place]
        start, append = inputs.rules[row, place, LEMMA_START], inputs.rules[row, place, LEMMA_ADD]
        kept, added = inputs.rules[row, place, LEMMA_END] - start, guide.strings[append]
        node = child(guide.lemmas, 0, 1 + guide.classes[label, WORD_CLASS])
        depth = whole = common = 0
        while node and depth < min(kept + added, LEMMA_DEPTH):
            if depth < added:
                letter = guide.strings[append + added - depth]
            else:
                letter = spelling[start + kept + added - 1 - depth]
            node = child(guide.lemmas, node, key_letter(letter))
            if node:
                depth, common = depth + 1, guide.lemmas[node, LEMMA_COUNT]
                whole = depth if guide.lemmas[node, ENDS_LEMMA] else whole
        evidence = inputs.evidence
        evidence[row, place, BY_LEMMA] = (depth - added) / 4
        evidence[row, place, BY_LEMMA + 1] = common / 8
        evidence[row, place, BY_LEMMA + 2] = max(0, whole - added) / 4
        evidence[row, place, BY_LEMMA + 3] = whole == min(kept + added, LEMMA_DEPTH)
        evidence[row, place, BY_LEMMA + 4] = 2 / max(2, kept)
        evidence[row, place, EVIDENCE - 1] = 1 - 2 * (guide.classes[label, CASE_RULE] == KEEPS_CASE)


def _describe_neighbours(
    lexicon: Lexicon,
    guide: Guide,
    work: Workspace,
    start: int,
    length: int,
    inputs: Inputs,
    row: int,
    count: int,
) -> None:
    """Notes how the word's end, from `start` on, differs from the ends of the nearest stems."""
    slot, stop = (INNER_NEIGHBOURS, WORD_FEATURES) if start else (NEIGHBOURS, INNER_NEIGHBOURS)
    kind, column, found = slot, BY_NEIGHBOUR + (2 if start else 0), work.features
    stems, ends = lexicon.stems, guide.stem_ends
    met = 0
    for each in range(
        list_neighbours(
            stems, ends, work.spelling, start, length, work.trail, found, 0, MOST_NEIGHBOURS
        )
    ):
        pattern, depth = lexicon.lexemes[found[each, NEIGHBOUR], PATTERN], found[each, SHARED]
        classes = lexicon.patterns[pattern, CATEGORIES]
        if slot < stop:
            own, other = found[each, OWN_ENDING], found[each, OTHER_ENDING]
            nearness = 16 * min(depth, 8) + length - start - depth
            _note(inputs.features, row, slot, 50, mix(mix(own, other), classes))
            _note(inputs.features, row, slot + 1, 51, mix(own, classes))
            _note(
                inputs.features, row, slot + 2, 52, mix(other, lexicon.patterns[pattern, SIGNATURE])
            )
            _note(inputs.features, row, slot + 3, kind, mix(classes, nearness << 20))
            slot += FEATURES_A_NEIGHBOUR
        new, met = classes & ~met, met | classes
        for place in range(count if new else 0):
            if new >> guide.classes[inputs.classes[row, place], WORD_CLASS] & 1:
                inputs.evidence[row, place, column] = math.sqrt(depth) / 2
                inputs.evidence[row, place, column + 1] = 2 / (2 + length - start - depth)


@kernel
def gather(lexicon: Lexicon, guide: Guide, work: Workspace, wanting: Table, inputs: Inputs) -> None:
    """Completes the network's inputs for the listed words, whose candidates are found."""
    for row in range(len(wanting)):
        word, pool_end = wanting[row], work.pool[0]
        if guessable_length(work, word) == 0:
            continue
        casing, length = work.words[word, CASING], respell(work, lexicon.letters, word, LOWER)
        _describe_letters(work.spelling, length, casing, inputs, row)
        count = 0
        while count < inputs.classes.shape[1] and inputs.classes[row, count]:
            count += 1
        _describe_lemmas(guide, work.spelling, inputs, row, count)
        end_count = find_ends(lexicon, work, length, False)
        inner, longest, head_found = 0, SHORTEST_KIN, False
        for start in range(1, length - SHORTEST_KIN + 1):
            depth = follow(lexicon.stems, work.spelling, start, length, work.trail)
            if depth > longest and start > 1 and length - start - depth <= LONGEST_ENDING:
                inner, longest = start, depth
            may_be_word = not head_found and length - start - depth <= LONGEST_ENDING and depth > 1
            if may_be_word and _find_kin(lexicon, work, start, length, end_count):
                _describe_kin(lexicon, guide, work, length, length - start, inputs, row, count)
                head_found = True
            if head_found and length - start <= longest:
                break
        if inner:
            _describe_neighbours(lexicon, guide, work, inner, length, inputs, row, count)
        whole = follow(lexicon.stems, work.spelling, 0, length, work.trail)
        other_case_found = casing != LOWER and _find_kin(lexicon, work, 0, length, end_count)
        respell(work, lexicon.letters, word, TITLE)
        if other_case_found or _find_kin(lexicon, work, 0, length, end_count):
            _describe_kin(lexicon, guide, work, length, length, inputs, row, count)
        as_name = follow(lexicon.stems, work.spelling, 0, length, work.trail)
        if as_name + (casing != LOWER) <= whole:
            respell(work, lexicon.letters, word, LOWER)
        _describe_neighbours(lexicon, guide, work, 0, length, inputs, row, count)
        work.pool[0] = pool_end
