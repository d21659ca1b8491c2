"""What the guesser chooses among: the (lemma rule, tags) candidates that fit a word's ending."""

import math
from typing import NamedTuple

import numpy as np

from morph._native.loader import inlined, kernel
from morph.analysis import Origin
from morph.arrays.ragged import Table, columns
from morph.arrays.suffix_tree import Item, SuffixNode
from morph.arrays.trie import Node, child
from morph.cascade.workspace import (
    AS_WRITTEN,
    CERTAIN,
    LOWER,
    MAX_LEMMAS,
    MAX_READINGS,
    TITLE,
    UPPER,
    Lemma,
    Proposal,
    Word,
    Workspace,
    add_lemma,
    add_reading,
    copy_string,
    fetch_proposals,
    respell,
)
from morph.lexicon.letters import NINE, ZERO, lower, plain, upper
from morph.lexicon.tables import MAX_LENGTH, Lexicon, stands_at

GUESS = int(Origin.GUESS)
TREE_DEPTH = 10  # letters
WORD_START = 1  # ends a key, so that a whole word has a node of its own
ALL_WORDS = 2  # the first letter of a key: this, or its `group_of`

# A class is a lemma rule with the tags that it gives. Class.prefix and Class.append are strings.
Class = columns("prefix strip append case_rule word_class first_tag")
# Case rules. Data with tags only leaves words UNCHANGED; the last two have no lemma rule of
# their own: an analogy or variant BORROWS one, and NAMES does the same but keeps the case.
LOWERS, KEEPS_CASE, UNCHANGED, BORROWS, NAMES = range(5)
# A candidate's lemma is the string `lead`, spelling[start:end], and the string `add`.
# If `stress` is not -1, that is the one place in the spelling to have an accent.
# A guesser with variants also notes the lemma's hashes, as it is spelt and in lower case.
LemmaRule = columns("start end add lead stress spelt folded")
Inner = columns("lead accent")  # what a class changes before a word's ending
AS_IT_IS, NO_ACCENT = range(2)  # NO_ACCENT + n puts the accent on the stem's nth vowel from its end
Accent = columns("marked bare")
Start = columns("cut lead")  # a change at a word's start: the form's letters, and the lemma's

# What each of the two walks down the suffix tree says of a candidate.
TreeEvidence = columns("estimate log_estimate depth_lost log_count")
TREE_EVIDENCE = 8


class Guide(NamedTuple):
    """The guesser's tables."""

    nodes: Table  # the suffix tree, whose labels are classes
    items: Table
    classes: Table
    class_tags: Table
    strings: Table
    lemma_endings: Table  # a hash table of how the lemmas of each word class end
    stem_ends: Table  # for each lexeme, a byte for each of its stem's last four letters
    kin_lemmas: Table  # with analogies, each lexeme's lemma as a string; empty without lemmas
    starts: Table = np.zeros((0, len(Start)), np.int32)
    accents: Table = np.zeros((0, len(Accent)), np.int32)
    inner: Table = np.zeros((0, len(Inner)), np.int32)  # empty if only endings change
    # With accents, analogies search a trie of bare stems, whose items are these lexemes.
    bare_stems: Table = np.zeros((0, len(Node)), np.int32)
    bare_stem_ends: Table = np.zeros(0, np.int32)
    bare_lexemes: Table = np.zeros(0, np.int32)


class Inputs(NamedTuple):
    """A row for each word: the network's four inputs, and how to spell the candidates' lemmas."""

    features: Table
    letters: Table
    classes: Table  # 0 where there is no candidate
    evidence: Table
    rules: Table


def guessable_length(work: Workspace, word: int) -> int:
    length = work.words[word, Word.end] - work.words[word, Word.start]
    return length if length <= MAX_LENGTH else 0


def count_candidates(inputs: Inputs, row: int) -> int:
    count = 0
    while count < inputs.classes.shape[1] and inputs.classes[row, count]:
        count += 1
    return count


def key_letter(letter: int) -> int:
    return ZERO if ZERO <= letter <= NINE else plain(letter)


def group_of(prefix: int, capitalised: bool) -> int:
    """Capitalised words, and words with each prefix, also have a suffix tree of their own."""
    return ALL_WORDS + 2 * prefix + int(capitalised)


@inlined
def tag_of(guide: Guide, label: int) -> int:
    """With analogies, a class has only one."""
    return guide.class_tags[guide.classes[label, Class.first_tag]]


@inlined
def keeps_case(guide: Guide, label: int) -> bool:
    return guide.classes[label, Class.case_rule] in (KEEPS_CASE, NAMES)


def borrow(rule: Table, kept: int, lemma: int) -> None:
    """Makes it the rule for the word's first `kept` letters and then a known lemma."""
    rule[LemmaRule.start] = rule[LemmaRule.lead] = 0
    rule[LemmaRule.end], rule[LemmaRule.add], rule[LemmaRule.stress] = kept, lemma, -1


def lead_of(guide: Guide, label: int) -> int:
    return guide.inner[label, Inner.lead] if len(guide.inner) else 0


def _twin(accents: Table, letter: int, column: int) -> int:
    """The letter with its accent or without, or 0 if it never has one."""
    for row in range(len(accents)):
        if letter == accents[row, Accent.marked] or letter == accents[row, Accent.bare]:
            return accents[row, column]
    return 0


def _stress_of(guide: Guide, spelling: Table, end: int, label: int) -> int:
    accent = guide.inner[label, Inner.accent] if len(guide.inner) else AS_IT_IS
    if accent == AS_IT_IS:
        return -1
    stress = end
    for place in range(end - 1, -1, -1):  # a short stem has the accent as far back as it can
        if accent > NO_ACCENT and _twin(guide.accents, spelling[place], Accent.bare):
            accent, stress = accent - 1, place
    return stress


@inlined
def stem_letter(guide: Guide, spelling: Table, place: int, stress: int) -> int:
    """The letter that a lemma has for this one of the word's."""
    if stress < 0:
        return spelling[place]
    twin = _twin(guide.accents, spelling[place], Accent.marked if place == stress else Accent.bare)
    return twin or spelling[place]


def _fits(guide: Guide, spelling: Table, length: int, label: int) -> bool:
    prefix, strip = guide.classes[label, Class.prefix], guide.classes[label, Class.strip]
    stem = length - strip - guide.strings[prefix]
    if stem < (2 if strip and not lead_of(guide, label) else 1):
        return False
    return stands_at(guide.strings, prefix, spelling, 0, length)


def walk_tree(
    guide: Guide,
    work: Workspace,
    length: int,
    group: int,
    capitalised: bool,
    room: int,
    inputs: Inputs,
    row: int,
    places: Table,
) -> None:
    """Adds candidates until there are `room`, those of the longest ending first."""
    path, classes, evidence = work.path, inputs.classes, inputs.evidence
    column = 0 if group == ALL_WORDS else TREE_EVIDENCE // 2
    node, depth = child(guide.nodes, 0, group), 0
    while node:
        path[depth] = node
        depth += 1
        letter = key_letter(work.spelling[length - depth]) if depth <= length else WORD_START
        node = child(guide.nodes, node, letter) if depth <= length + 1 else 0
    count, weight = count_candidates(inputs, row), 1.0
    for level in range(depth - 1, -1, -1):
        node = path[level]
        first, last = guide.nodes[node, Node.first_item], guide.nodes[node + 1, Node.first_item]
        # Witten-Bell smoothing: an ending with many labels for its words earns less trust.
        unit = weight / (guide.nodes[node, SuffixNode.words] + (last - first + 1) / 2)
        weight -= unit * guide.nodes[node, SuffixNode.words]
        for item in range(first, last):
            label, seen = guide.items[item, Item.label], guide.items[item, Item.words]
            place = places[label] - 1
            if place < 0:
                if count == room or (
                    guide.classes[label, Class.case_rule] == KEEPS_CASE and not capitalised
                ):
                    continue
                if not _fits(guide, work.spelling, length, label):
                    continue
                place, count = count, count + 1
                classes[row, place], places[label] = label, count
                inputs.rules[row, place, LemmaRule.start] = guide.strings[
                    guide.classes[label, Class.prefix]
                ]
                inputs.rules[row, place, LemmaRule.end] = length - guide.classes[label, Class.strip]
                inputs.rules[row, place, LemmaRule.add] = guide.classes[label, Class.append]
                inputs.rules[row, place, LemmaRule.lead] = lead_of(guide, label)
                inputs.rules[row, place, LemmaRule.stress] = _stress_of(
                    guide, work.spelling, inputs.rules[row, place, LemmaRule.end], label
                )
            if evidence[row, place, column + TreeEvidence.log_count] == 0:
                evidence[row, place, column + TreeEvidence.depth_lost] = 2 / (2 + depth - 1 - level)
                evidence[row, place, column + TreeEvidence.log_count] = math.log(1 + seen) / 4
            evidence[row, place, column + TreeEvidence.estimate] += unit * seen
        if weight < 1e-4 and count == room:
            break
    for place in range(count):
        estimate = evidence[row, place, column + TreeEvidence.estimate]
        if estimate:
            evidence[row, place, column + TreeEvidence.log_estimate] = (
                1 + math.log(estimate + 1e-4) / 8
            )


@kernel
def find_candidates(
    lexicon: Lexicon,
    guide: Guide,
    work: Workspace,
    wanting: Table,
    room: int,
    inputs: Inputs,
    places: Table,
) -> None:
    """Starts each word's inputs afresh, with up to `room` candidates. `places` stays all zeros."""
    for row in range(len(wanting)):
        _clear(inputs, row)
        word = wanting[row]
        if guessable_length(work, word) == 0:
            continue
        prefix, length = 0, respell(work, lexicon.letters, word, LOWER)
        for index in range(1, len(lexicon.prefixes)):
            if stands_at(lexicon.text, lexicon.prefixes[index], work.spelling, 0, length):
                prefix = index
        for index in range(len(guide.starts)):
            if stands_at(guide.strings, guide.starts[index, Start.cut], work.spelling, 0, length):
                prefix = len(lexicon.prefixes) + index
        capitalised = work.words[word, Word.casing] != LOWER
        group = group_of(prefix, capitalised)
        if group != ALL_WORDS:
            walk_tree(guide, work, length, group, capitalised, room * 2 // 3, inputs, row, places)
        walk_tree(guide, work, length, ALL_WORDS, capitalised, room, inputs, row, places)
        for place in range(room):
            places[inputs.classes[row, place]] = 0


def _clear(inputs: Inputs, row: int) -> None:
    for column in range(inputs.features.shape[1]):
        inputs.features[row, column] = 0
    for column in range(inputs.letters.shape[1]):
        inputs.letters[row, column] = 0
    for place in range(inputs.classes.shape[1]):
        inputs.classes[row, place] = 0
        for column in range(inputs.evidence.shape[2]):
            inputs.evidence[row, place, column] = 0


@kernel
def add_guesses(
    lexicon: Lexicon,
    guide: Guide,
    work: Workspace,
    wanting: Table,
    inputs: Inputs,
    chances: Table,
    least: int,
    floor: float,
) -> None:
    """Adds the readings whose candidates together have the chance `least`, or else the best.

    A candidate under `floor` counts only if none is much likelier.
    """
    classes, rules = inputs.classes, inputs.rules
    for row in range(len(wanting)):
        word, best = wanting[row], 0.0
        fetch_proposals(work, wanting[min(row + 1, len(wanting) - 1)])
        for place in range(classes.shape[1]):
            best = max(best, chances[row, place] if classes[row, place] else 0.0)
        first = word * MAX_READINGS + work.words[word, Word.readings]
        for place in range(classes.shape[1]):
            label, chance = classes[row, place], chances[row, place]
            if label == 0 or chance < min(best / 4, floor):
                continue
            end = spell_lemma(lexicon, guide, work, word, label, rules[row, place])
            casing = _casing_of(lexicon, guide, work, word, label, rules[row, place])
            lemma = add_lemma(work, lexicon.letters, word, end, GUESS, casing)
            probability = max(1, int(CERTAIN * (0.0 + chance) + 0.5))
            if lemma >= 0:
                work.lemmas[lemma, Lemma.chance] += probability
            for tag in range(
                guide.classes[label, Class.first_tag], guide.classes[label + 1, Class.first_tag]
            ):
                tag_id = guide.class_tags[tag]
                add_reading(work.words, work.readings, word, lemma, tag_id, probability)
        _drop_unlikely(work, word, first, least)


def _casing_of(
    lexicon: Lexicon, guide: Guide, work: Workspace, word: int, label: int, rule: Table
) -> int:
    if not keeps_case(guide, label) and guide.classes[label, Class.case_rule] != UNCHANGED:
        return LOWER
    has_ending = rule[LemmaRule.end] < guessable_length(work, word)
    return TITLE if has_ending and _is_shouted(lexicon, work, word) else AS_WRITTEN


def spell_lemma(
    lexicon: Lexicon, guide: Guide, work: Workspace, word: int, label: int, rule: Table
) -> int:
    """Writes a candidate's lemma after what the pool holds, and returns where it ends."""
    pool, start = work.pool, rule[LemmaRule.start]
    respell(work, lexicon.letters, word, _casing_of(lexicon, guide, work, word, label, rule))
    end = copy_string(guide.strings, rule[LemmaRule.lead], pool, pool[0])
    for index in range(start, rule[LemmaRule.end]):
        pool[end] = stem_letter(guide, work.spelling, index, rule[LemmaRule.stress])
        end += 1
    if keeps_case(guide, label) and start and len(guide.inner):  # Nghaerdydd is Caerdydd
        pool[pool[0]] = upper(lexicon.letters, pool[pool[0]])
    return copy_string(guide.strings, rule[LemmaRule.add], pool, end)


def _is_shouted(lexicon: Lexicon, work: Workspace, word: int) -> bool:
    """HELSINGISSÄ is, but TASS-om is an acronym with an ending."""
    last = work.text[work.words[word, Word.end] - 1]
    return work.words[word, Word.casing] == UPPER and lower(lexicon.letters, last) != last


def _drop_unlikely(work: Workspace, word: int, first: int, least: int) -> None:
    """If none is likely, a word without readings keeps the best of its likeliest lemma."""
    readings, last = work.readings, word * MAX_READINGS + work.words[word, Word.readings]
    best, lemma, kept = 0, -1, first
    for row in range(first, last):
        best = max(best, readings[row, Proposal.probability])
    if best < least and first == word * MAX_READINGS:
        lemma, least = _likeliest_lemma(work, word), 0
        for row in range(first, last):
            least = max(
                least,
                readings[row, Proposal.probability]
                if readings[row, Proposal.lemma] == lemma
                else 0,
            )
    for row in range(first, last):
        if readings[row, Proposal.probability] >= least and (
            lemma < 0 or readings[row, Proposal.lemma] == lemma
        ):
            for column in range(Proposal.probability + 1):
                readings[kept, column] = readings[row, column]
            kept += 1
    work.words[word, Word.readings] -= last - kept


def _likeliest_lemma(work: Workspace, word: int) -> int:
    best = word * MAX_LEMMAS
    for row in range(best, best + work.words[word, Word.lemmas]):
        best = row if work.lemmas[row, Lemma.chance] > work.lemmas[best, Lemma.chance] else best
    return best
