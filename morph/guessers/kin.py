"""Further evidence for the guesser: the word's own entry, and known words that it ends in.

A model whose cascade analyses compounds has used these already, and saves the time.
"""

from morph._native.loader import kernel
from morph.analysis import Origin
from morph.arrays.ragged import Table
from morph.cascade.lookup import add_matches, find_ends
from morph.cascade.workspace import (
    LOWER,
    MAX_READINGS,
    SPARE,
    TITLE,
    Joint,
    Lemma,
    Proposal,
    Word,
    Workspace,
    respell,
)
from morph.guessers.candidates import (
    Class,
    Guide,
    Inputs,
    LemmaRule,
    count_candidates,
    guessable_length,
)
from morph.guessers.evidence import EVIDENCE, WORD_FEATURES, describe_neighbours, note
from morph.guessers.neighbours import LONGEST_ENDING, SHORTEST_KIN, follow
from morph.lexicon.letters import mix
from morph.lexicon.tables import FREE, NATS, Lexicon, TagRow, stands_at

LEXICON = int(Origin.LEXICON)

# These columns follow those of `evidence`.
CASE_KIN, HEAD_KIN, HEAD_NEIGHBOURS, FEATURES_WITH_KIN = (WORD_FEATURES + n for n in (0, 4, 8, 16))
BY_CASE, BY_HEAD, BY_HEAD_NEIGHBOUR, EVIDENCE_WITH_KIN = (EVIDENCE + n for n in (0, 3, 6, 8))


def _find_kin(lexicon: Lexicon, work: Workspace, start: int, length: int, end_count: int) -> bool:
    """Looks up `spelling[start:]`, into the spare slot."""
    work.words[SPARE, Word.lemmas] = work.words[SPARE, Word.readings] = 0
    work.joints[start, Joint.path_cost] = work.joints[start, Joint.part_count] = 0
    add_matches(lexicon, work, SPARE, start, length, end_count, LEXICON, LOWER, FREE)
    return work.words[SPARE, Word.readings] > 0


def _describe_kin(
    lexicon: Lexicon,
    guide: Guide,
    work: Workspace,
    length: int,
    size: int,
    inputs: Inputs,
    row: int,
) -> None:
    """Compares the candidates with the readings of a known word, the last `size` letters."""
    slot, column = (CASE_KIN, BY_CASE) if size == length else (HEAD_KIN, BY_HEAD)
    readings, first = work.readings, SPARE * MAX_READINGS
    last = first + min(work.words[SPARE, Word.readings], 24)
    categories = uses = 0
    for reading in range(first, last):
        tag = readings[reading, Proposal.tag]
        categories |= 1 << lexicon.tags[tag, TagRow.category]
        uses = max(uses, work.lemmas[readings[reading, Proposal.lemma], Lemma.commonness])
        if reading - first < 3:
            note(
                inputs.features,
                row,
                slot + 1 + reading - first,
                slot,
                lexicon.tags[tag, TagRow.hash],
            )
    # How well the word itself is attested tells how likely it is to have further readings.
    uses = min(2 * uses // NATS, 7) if size == length else 0
    measure = uses << 24 if uses else min(size, 8) << 20
    note(inputs.features, row, slot, slot + 1, mix(categories, measure))
    strength = 1.0 if size == length else min(size, 9) / 6
    for place in range(count_candidates(inputs, row)):
        label = inputs.classes[row, place]
        begin, end = (
            guide.classes[label, Class.first_tag],
            guide.classes[label + 1, Class.first_tag],
        )
        append = inputs.rules[row, place, LemmaRule.add]
        kept = inputs.rules[row, place, LemmaRule.end] - inputs.rules[row, place, LemmaRule.start]
        kept += guide.strings[inputs.rules[row, place, LemmaRule.lead]]
        shared = in_class = same_lemma = 0
        for reading in range(
            first, last if categories >> guide.classes[label, Class.word_class] & 1 else 0
        ):
            tag, lemma = readings[reading, Proposal.tag], readings[reading, Proposal.lemma]
            if lexicon.tags[tag, TagRow.category] == guide.classes[label, Class.word_class]:
                in_class += 1
                for index in range(begin, end):
                    shared += guide.class_tags[index] == tag
                start, stop = work.lemmas[lemma, Lemma.text], work.lemmas[lemma, Lemma.length]
                if kept + guide.strings[append] == stop:
                    same_lemma |= stands_at(
                        guide.strings, append, work.pool, start + kept, start + stop
                    )
        inputs.evidence[row, place, column] = strength * (min(1.0, shared / (end - begin)) - 0.25)
        inputs.evidence[row, place, column + 1] = strength * (shared == in_class == end - begin)
        inputs.evidence[row, place, column + 2] = strength * same_lemma


@kernel
def gather_kin(
    lexicon: Lexicon, guide: Guide, work: Workspace, wanting: Table, inputs: Inputs
) -> None:
    for row in range(len(wanting)):
        word, pool_end = wanting[row], work.pool[0]
        if guessable_length(work, word) == 0:
            continue
        length = respell(work, lexicon.letters, word, LOWER)
        end_count = find_ends(lexicon, work, length, False)
        inner, longest, head_found = 0, SHORTEST_KIN, False
        for start in range(1, length - SHORTEST_KIN + 1):
            depth = follow(lexicon.stems, work.spelling, start, length, work.path)
            if depth > longest and start > 1 and length - start - depth <= LONGEST_ENDING:
                inner, longest = start, depth
            may_be_word = not head_found and length - start - depth <= LONGEST_ENDING and depth > 1
            if may_be_word and _find_kin(lexicon, work, start, length, end_count):
                _describe_kin(lexicon, guide, work, length, length - start, inputs, row)
                head_found = True
            if head_found and length - start <= longest:
                break
        if inner:
            describe_neighbours(
                lexicon, guide, work, inner, length, inputs, row, HEAD_NEIGHBOURS, BY_HEAD_NEIGHBOUR
            )
        found = _find_kin(lexicon, work, 0, length, end_count)
        respell(work, lexicon.letters, word, TITLE)
        if found or _find_kin(lexicon, work, 0, length, end_count):
            _describe_kin(lexicon, guide, work, length, length, inputs, row)
        work.pool[0] = pool_end
