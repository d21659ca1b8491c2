"""Evidence on each candidate's lemma: the known forms that have it, and its other candidates."""

import math

from morph.arrays.ragged import Table, columns
from morph.arrays.trie import Node, lower_bound
from morph.cascade.workspace import Word, Workspace
from morph.guessers.analogies import ANALOGY_EVIDENCE, Analogies, Count, Kin
from morph.guessers.candidates import (
    Guide,
    Inputs,
    LemmaRule,
    borrow,
    count_candidates,
    guessable_length,
    spell_lemma,
    tag_of,
)
from morph.guessers.kin import EVIDENCE_WITH_KIN
from morph.guessers.neighbours import follow
from morph.lexicon.letters import lower, mix
from morph.lexicon.tables import (
    MAX_LENGTH,
    LexemeRow,
    Lexicon,
    PatternRow,
    SupplementRow,
    stands_at,
)

KinLemma = columns("spelt folded categories", after=Kin)

# These columns follow the analogies'. The last five are the ways to make a variant.
(
    PRIOR,
    LEMMA_PRIOR,
    TAG_PRIOR,
    KIN_COUNT,
    KIN_NEARNESS,
    HEAD_NEARNESS,
    SAME_CASE,
    USUAL_CHANGE,
    OWN_FORM,
    OTHERS_FORM,
    CAPITAL,
    STRIPPED,
    KNOWN_START,
    FIRST_BEGINNING,
) = range(EVIDENCE_WITH_KIN + ANALOGY_EVIDENCE, EVIDENCE_WITH_KIN + ANALOGY_EVIDENCE + 14)
BEGINNING = 3  # letters
FIRST_VARIANT = FIRST_BEGINNING + BEGINNING
LEMMA_EVIDENCE = 21


def hash_lemma(
    lexicon: Lexicon, guide: Guide, work: Workspace, word: int, label: int, rule: Table
) -> None:
    """Notes in the rule the hashes of the lemma that it spells."""
    spelt = folded = 0
    for index in range(work.pool[0], spell_lemma(lexicon, guide, work, word, label, rule)):
        spelt = mix(spelt, work.pool[index])
        folded = mix(folded, lower(lexicon.letters, work.pool[index]))
    rule[LemmaRule.spelt], rule[LemmaRule.folded] = spelt, folded


def hash_kin_lemmas(
    lexicon: Lexicon, guide: Guide, work: Workspace, word: int, count: int, rule: Table
) -> None:
    """Adds to each listed kin the lemma that the word would borrow from it."""
    kin = work.features
    for each in range(count):
        borrow(rule, kin[each, Kin.start], guide.kin_lemmas[kin[each, Kin.lexeme]])
        hash_lemma(lexicon, guide, work, word, 0, rule)
        kin[each, KinLemma.spelt] = rule[LemmaRule.spelt]
        kin[each, KinLemma.folded] = rule[LemmaRule.folded]
        pattern = lexicon.lexemes[kin[each, Kin.lexeme], LexemeRow.pattern]
        kin[each, KinLemma.categories] = lexicon.patterns[pattern, PatternRow.categories]


def _count_of(counts: Table, key: int) -> int:
    found = lower_bound(counts, 0, len(counts), key)
    return (
        counts[found, Count.count] if found < len(counts) and counts[found, Count.key] == key else 0
    )


def _describe_beginning(
    lexicon: Lexicon, analogies: Analogies, work: Workspace, word: int, end: int, evidence: Table
) -> None:
    """How often forms that begin as the word does have lemmas that begin as the one just spelt."""
    start, own, pair, share = work.words[word, Word.start], 1, 0, 0.5
    for index in range(min(BEGINNING, guessable_length(work, word), end - work.pool[0])):
        letter = lower(lexicon.letters, work.text[start + index])
        own = mix(own, letter)
        pair = mix(mix(pair, letter), lower(lexicon.letters, work.pool[work.pool[0] + index]))
        share = (_count_of(analogies.beginnings, pair) + share) / (
            _count_of(analogies.beginnings, own) + 1
        )
        evidence[FIRST_BEGINNING + index] = math.log(share + 1e-3) / 2


def _usualness(lexicon: Lexicon, analogies: Analogies, lexeme: int, tag: int) -> float:
    """How often two forms of a lemma differ as this tag does from the lexeme's: never in gender."""
    pattern, most = lexicon.lexemes[lexeme, LexemeRow.pattern], 0
    starts = lexicon.patterns[:, PatternRow.first_supplement]
    for supplement in range(starts[pattern], starts[pattern + 1]):
        code = analogies.tag_codes[lexicon.supplements[supplement, SupplementRow.tag]]
        most = max(most, _count_of(analogies.changes, code ^ analogies.tag_codes[tag]))
    return math.log(1 + most) / 4


def _describe_as_form(
    lexicon: Lexicon, guide: Guide, work: Workspace, end: int, evidence: Table
) -> None:
    """The lemma just spelt may be a known form: its own lemma, or another's and so no lemma."""
    start, size = work.pool[0], end - work.pool[0]
    evidence[CAPITAL] = lower(lexicon.letters, work.pool[start]) != work.pool[start]
    depth = follow(lexicon.stems, work.pool, start, min(end, start + MAX_LENGTH), work.path)
    evidence[KNOWN_START] = math.log(1 + depth) - 1
    if depth < size:
        return
    firsts, node = lexicon.stems[:, Node.first_item], work.path[size]
    for lexeme in range(firsts[node], firsts[node + 1]):
        lemma = guide.kin_lemmas[lexeme]
        is_own = guide.strings[lemma] == size
        is_own = is_own and stands_at(guide.strings, lemma, work.pool, start, end)
        evidence[OWN_FORM if is_own else OTHERS_FORM] = 1


def describe_lemmas(
    lexicon: Lexicon,
    guide: Guide,
    analogies: Analogies,
    work: Workspace,
    word: int,
    inputs: Inputs,
    row: int,
    kin_count: int,
) -> None:
    classes, rules, kin = inputs.classes[row], inputs.rules[row], work.features
    count, length = count_candidates(inputs, row), guessable_length(work, word)
    for place in range(count):
        rule, evidence, tag = (
            rules[place],
            inputs.evidence[row, place],
            tag_of(guide, classes[place]),
        )
        of_lemma = of_tag = 0.0
        for other in range(count):
            prior = inputs.evidence[row, other, PRIOR]
            of_lemma += prior * (rules[other, LemmaRule.folded] == rule[LemmaRule.folded])
            of_tag += prior * (tag_of(guide, classes[other]) == tag)
        evidence[LEMMA_PRIOR] = 1 + math.log(of_lemma + 1e-3) / 5
        evidence[TAG_PRIOR] = 1 + math.log(of_tag + 1e-3) / 5
        for each in range(kin_count):
            if kin[each, KinLemma.folded] == rule[LemmaRule.folded]:
                column = HEAD_NEARNESS if kin[each, Kin.start] else KIN_NEARNESS
                nearness = math.sqrt(kin[each, Kin.shared] - 2) / 2
                usual = _usualness(lexicon, analogies, kin[each, Kin.lexeme], tag)
                evidence[column] = max(evidence[column], nearness)
                evidence[USUAL_CHANGE] = max(evidence[USUAL_CHANGE], usual)
                evidence[KIN_COUNT] += (2 - evidence[KIN_COUNT]) / 4
                if kin[each, KinLemma.spelt] == rule[LemmaRule.spelt]:
                    evidence[SAME_CASE] = 1
        end = spell_lemma(lexicon, guide, work, word, classes[place], rule)
        evidence[STRIPPED] = min(2, max(-1, (length - end + work.pool[0]) / 4))
        _describe_as_form(lexicon, guide, work, end, evidence)
        _describe_beginning(lexicon, analogies, work, word, end, evidence)
