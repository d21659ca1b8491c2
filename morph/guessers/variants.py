"""Candidates made from a word's other candidates, for what a small training set never showed whole.

If it has -ok for a plural and -nál for a case, then vállalat-ok-nál is offered too.
"""

import math

from morph._native.loader import kernel
from morph.arrays.ragged import Table, columns
from morph.cascade.workspace import CERTAIN, LOWER, Word, Workspace, copy, copy_string, respell
from morph.guessers.analogies import (
    ANALOGY_EVIDENCE,
    BEST,
    Analogies,
    Kin,
    StartEdit,
    TagVariant,
    add_analogies_of,
    changed_class,
)
from morph.guessers.candidates import (
    ALL_WORDS,
    BORROWS,
    TREE_EVIDENCE,
    Class,
    Guide,
    Inputs,
    LemmaRule,
    TreeEvidence,
    borrow,
    count_candidates,
    keeps_case,
    tag_of,
    walk_tree,
)
from morph.guessers.lemmas import (
    FIRST_VARIANT,
    PRIOR,
    KinLemma,
    describe_lemmas,
    hash_kin_lemmas,
    hash_lemma,
)
from morph.guessers.neighbours import LONGEST_ENDING
from morph.lexicon.letters import APOSTROPHE, HYPHEN, plain
from morph.lexicon.tables import MAX_LENGTH, Lexicon, TagRow, stands_at

Way = columns("chained borrowed unmarked restarted named")  # each has a column of evidence
WORTH_VARYING, WORTH_OFFERING = 0.02, 0.002  # priors
INNER_CANDIDATES = 8
LEMMAS_BORROWED = 2
BORROWING_DOUBT = 0.2
AFTER_HYPHEN = 3  # letters; more are a word of their own
COLON = ord(":")


def _offer(
    lexicon: Lexicon,
    guide: Guide,
    work: Workspace,
    word: int,
    inputs: Inputs,
    row: int,
    label: int,
    way: int,
    prior: float,
) -> None:
    """Offers the drafted rule. If all places are taken, a weaker variant makes room."""
    if label == 0 or prior < WORTH_OFFERING:
        return
    classes, rules, evidence = inputs.classes[row], inputs.rules[row], inputs.evidence[row]
    rule, tag = work.order, tag_of(guide, label)
    hash_lemma(lexicon, guide, work, word, label, rule)
    place, weakest = 0, -1
    while place < len(classes) and classes[place]:
        is_same = rules[place, LemmaRule.spelt] == rule[LemmaRule.spelt]
        if is_same and tag_of(guide, classes[place]) == tag:
            break
        is_variant = guide.classes[classes[place], Class.case_rule] >= BORROWS
        if is_variant and (weakest < 0 or evidence[place, PRIOR] < evidence[weakest, PRIOR]):
            weakest = place
        place += 1
    if place == len(classes):
        if weakest < 0 or evidence[weakest, PRIOR] >= prior:
            return
        place, classes[weakest] = weakest, 0
        for column in range(evidence.shape[1]):
            evidence[place, column] = 0
    if classes[place] == 0:
        classes[place] = label
        copy(rule, 0, len(LemmaRule), rules[place], 0)
    evidence[place, PRIOR] = max(evidence[place, PRIOR], prior)
    column = FIRST_VARIANT + way
    evidence[place, column] = max(evidence[place, column], 1.5 + math.log(prior) / 5)


def _draft(work: Workspace, rule: Table) -> None:
    """Copies a candidate's rule to `work.order`, to be changed and offered."""
    copy(rule, 0, len(LemmaRule), work.order, 0)


def _add_chained(
    lexicon: Lexicon,
    guide: Guide,
    analogies: Analogies,
    work: Workspace,
    word: int,
    inputs: Inputs,
    row: int,
    place: int,
    places: Table,
) -> None:
    """Reads the candidate's lemma as an inflected form in its turn."""
    outer, end = inputs.classes[row, place], inputs.rules[row, place, LemmaRule.end]
    added, spare = inputs.rules[row, place, LemmaRule.add], len(inputs.classes) - 1
    length = respell(work, lexicon.letters, word, LOWER)
    if end == length or end + guide.strings[added] > MAX_LENGTH:
        return
    length = copy_string(guide.strings, added, work.spelling, end)
    for each in range(INNER_CANDIDATES + 1):
        inputs.classes[spare, each] = 0
        for column in range(TREE_EVIDENCE):
            inputs.evidence[spare, each, column] = 0
    walk_tree(guide, work, length, ALL_WORDS, False, INNER_CANDIDATES, inputs, spare, places)
    change = analogies.variants[tag_of(guide, outer), TagVariant.change]
    rule, prior = work.order, inputs.evidence[row, place, PRIOR]
    for each in range(INNER_CANDIDATES):
        inner, kept = inputs.classes[spare, each], inputs.rules[spare, each, LemmaRule.end]
        places[inner] = 0
        if inner == 0 or not inputs.rules[row, place, LemmaRule.start] + 1 < kept < end:
            continue
        is_alike = guide.classes[inner, Class.word_class] == guide.classes[outer, Class.word_class]
        if not is_alike or inputs.rules[spare, each, LemmaRule.start]:
            continue
        _draft(work, inputs.rules[row, place])
        rule[LemmaRule.end], rule[LemmaRule.add] = kept, inputs.rules[spare, each, LemmaRule.add]
        chance = prior * inputs.evidence[spare, each, TreeEvidence.estimate]
        label = changed_class(analogies, tag_of(guide, inner), change)
        _offer(lexicon, guide, work, word, inputs, row, label, Way.chained, chance)


def _add_borrowed(
    lexicon: Lexicon,
    guide: Guide,
    analogies: Analogies,
    work: Workspace,
    word: int,
    inputs: Inputs,
    row: int,
    place: int,
    kin_count: int,
) -> None:
    """Gives the candidate's tag the lemmas of the nearest known forms of its word class."""
    kin, own, prior = work.features, inputs.classes[row, place], inputs.evidence[row, place, PRIOR]
    label, taken, last = analogies.variants[tag_of(guide, own), TagVariant.label], 0, 0
    for each in range(kin_count):
        lemma = guide.kin_lemmas[kin[each, Kin.lexeme]]
        fits = kin[each, KinLemma.categories] >> guide.classes[own, Class.word_class] & 1
        if taken == LEMMAS_BORROWED or lemma == last or not fits:
            continue
        if kin[each, Kin.start] == 0 and kin[each, Kin.shared] + 2 >= guide.strings[lemma]:
            taken, last = taken + 1, lemma
            borrow(work.order, 0, lemma)
            chance = prior * BORROWING_DOUBT
            _offer(lexicon, guide, work, word, inputs, row, label, Way.borrowed, chance)


def _last_mark(work: Workspace, word: int) -> int:
    """Where a mark may part a stem from its ending, as in NATO-ba and İzmir'de; or 0."""
    start, end = work.words[word, Word.start], work.words[word, Word.end]
    for index in range(end - 2, max(start, end - 2 - LONGEST_ENDING), -1):
        if plain(work.text[index]) in (HYPHEN, APOSTROPHE, COLON):
            return index - start
    return 0


def _add_unmarked(
    lexicon: Lexicon,
    guide: Guide,
    analogies: Analogies,
    work: Workspace,
    word: int,
    inputs: Inputs,
    row: int,
    place: int,
) -> None:
    """Ends the candidate's lemma at the word's mark."""
    own, mark = inputs.rules[row, place], _last_mark(work, word)
    is_hyphen = plain(work.text[work.words[word, Word.start] + mark]) == HYPHEN
    end = own[LemmaRule.end]
    if own[LemmaRule.start] < mark < end and (end <= mark + AFTER_HYPHEN or not is_hyphen):
        _draft(work, own)
        work.order[LemmaRule.end], work.order[LemmaRule.add] = mark, 0
        label = analogies.variants[tag_of(guide, inputs.classes[row, place]), TagVariant.label]
        prior = inputs.evidence[row, place, PRIOR]
        _offer(lexicon, guide, work, word, inputs, row, label, Way.unmarked, prior)


def _add_restarted(
    lexicon: Lexicon,
    guide: Guide,
    analogies: Analogies,
    work: Workspace,
    word: int,
    inputs: Inputs,
    row: int,
    place: int,
) -> None:
    """Undoes a change of the word's start as well: nhafarnau is a plural, and nasal."""
    own, tag = inputs.rules[row, place], tag_of(guide, inputs.classes[row, place])
    category, end = lexicon.tags[tag, TagRow.category], own[LemmaRule.end]
    for each in range(len(analogies.starts) if own[LemmaRule.start] == 0 else 0):
        start = analogies.starts[each]
        respell(work, lexicon.letters, word, LOWER)
        fits = stands_at(guide.strings, start[StartEdit.cut], work.spelling, 0, end)
        if fits and start[StartEdit.categories] >> category & 1:
            _draft(work, own)
            work.order[LemmaRule.start] = guide.strings[start[StartEdit.cut]]
            work.order[LemmaRule.lead] = start[StartEdit.lead]
            label = changed_class(analogies, tag, start[StartEdit.change])
            prior = inputs.evidence[row, place, PRIOR] * start[StartEdit.reliability] / CERTAIN
            _offer(lexicon, guide, work, word, inputs, row, label, Way.restarted, prior)


def _add_names(
    lexicon: Lexicon,
    guide: Guide,
    analogies: Analogies,
    work: Workspace,
    word: int,
    inputs: Inputs,
    row: int,
    place: int,
) -> None:
    """Names inflect as common words do, of which the data has many more."""
    rule, prior = work.order, inputs.evidence[row, place, PRIOR]
    _draft(work, inputs.rules[row, place])
    if rule[LemmaRule.end] > 0:
        variants = analogies.variants[tag_of(guide, inputs.classes[row, place])]
        for label in (variants[TagVariant.name], variants[TagVariant.capitalised]):
            _offer(lexicon, guide, work, word, inputs, row, label, Way.named, prior / 2)


@kernel
def add_variants(
    lexicon: Lexicon,
    guide: Guide,
    analogies: Analogies,
    work: Workspace,
    wanting: Table,
    inputs: Inputs,
    places: Table,
) -> None:
    """Adds analogies and then variants, and describes the lemmas. The last row is spare."""
    for row in range(len(wanting)):
        word, evidence = wanting[row], inputs.evidence[row]
        first_analogy = count_candidates(inputs, row)
        kin_count = add_analogies_of(lexicon, guide, analogies, work, word, inputs, row)
        hash_kin_lemmas(lexicon, guide, work, word, kin_count, work.order)
        for place in range(count_candidates(inputs, row)):
            label, rule = inputs.classes[row, place], inputs.rules[row, place]
            hash_lemma(lexicon, guide, work, word, label, rule)
            evidence[place, PRIOR] = max(
                evidence[place, TreeEvidence.estimate],
                evidence[place, TREE_EVIDENCE // 2 + TreeEvidence.estimate],
                evidence[place, BEST] / 2,
                evidence[place, ANALOGY_EVIDENCE // 2 + BEST] / 2,
            )
        for place in range(first_analogy):
            if evidence[place, PRIOR] >= WORTH_VARYING:
                _add_chained(lexicon, guide, analogies, work, word, inputs, row, place, places)
                _add_borrowed(lexicon, guide, analogies, work, word, inputs, row, place, kin_count)
        for place in range(count_candidates(inputs, row)):
            if evidence[place, PRIOR] >= WORTH_VARYING:
                _add_unmarked(lexicon, guide, analogies, work, word, inputs, row, place)
                _add_restarted(lexicon, guide, analogies, work, word, inputs, row, place)
        is_capitalised = work.words[word, Word.casing] != LOWER
        for place in range(count_candidates(inputs, row) if is_capitalised else 0):
            is_small = not keeps_case(guide, inputs.classes[row, place])
            if is_small and evidence[place, PRIOR] >= WORTH_VARYING:
                _add_names(lexicon, guide, analogies, work, word, inputs, row, place)
        describe_lemmas(lexicon, guide, analogies, work, word, inputs, row, kin_count)
