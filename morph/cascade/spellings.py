"""Finds the word that was meant: one with diacritics, a shortened one, or a rewritten one."""

from morph.analysis import Origin
from morph.arrays.trie import Node, branch
from morph.cascade.lookup import CHANGED, EXACT, add_matches, find_ends, look_up
from morph.cascade.workspace import (
    AS_WRITTEN,
    LOWER,
    MAX_LEMMAS,
    REWRITTEN,
    TITLE,
    Lemma,
    Word,
    Workspace,
    copy,
    copy_string,
    respell,
)
from morph.lexicon.letters import ACCENTED_LETTER, LAST_LETTER, Letter, lower, upper
from morph.lexicon.tables import FREE, MAX_LENGTH, NATS, WORD_EDGE, Lexicon, RewriteRow

RESTORED = int(Origin.RESTORED)
NO_FLOOR, ANY_COST = -(1 << 20), 1 << 20
DIACRITICS_COST = 4 * NATS
LENGTHENING_COST = 2 * NATS
# How much rarer than the word as it is written the word with diacritics may be.
RAREST_RIVAL = 5 * NATS
RAREST_REWRITTEN = 2 * NATS  # less the rule's cost
COSTLIEST_IN_NAMES = 2 * NATS  # of a rule; the loose ones would turn any foreign name into a word
SHORT = 6  # letters
LONGEST_NAME = 14  # letters; a longer unknown word in lower case is most likely a compound
LONG_RUN = 3  # letters
MOST_RUNS = 3


def ask(work: Workspace, word: int, cost: int, floor: int) -> None:
    """Sets what restoring the word costs, and the least that a lexeme must be worth after that."""
    work.words[word, Word.cost], work.words[word, Word.floor] = cost, floor


def commonness(work: Workspace, word: int) -> int:
    """That of the word's commonest lemma so far."""
    best = 0
    for row in range(word * MAX_LEMMAS, word * MAX_LEMMAS + work.words[word, Word.lemmas]):
        best = max(best, work.lemmas[row, Lemma.commonness] - work.lemmas[row, Lemma.penalty])
    return best


def lacks_accents(lexicon: Lexicon, work: Workspace, word: int) -> bool:
    accents = 0
    for index in range(work.words[word, Word.start], work.words[word, Word.end]):
        letter = min(work.text[index], LAST_LETTER)
        accents += lexicon.letters[letter, Letter.kind] == ACCENTED_LETTER
    return accents == 0


def _may_gain_accents(lexicon: Lexicon, work: Workspace, word: int) -> bool:
    variants = 0
    for index in range(work.words[word, Word.start], work.words[word, Word.end]):
        letter = min(lower(lexicon.letters, work.text[index]), LAST_LETTER)
        variants |= lexicon.letters[letter, Letter.accented]
    return variants != 0


def add_accented(lexicon: Lexicon, work: Workspace, word: int, is_known: bool) -> bool:
    """Adds the words that differ only in having more diacritics. Returns whether there are any."""
    if not _may_gain_accents(lexicon, work, word):
        return False
    floor, known = NO_FLOOR, work.words[word, Word.lemmas]
    length = work.words[word, Word.end] - work.words[word, Word.start]
    if is_known:
        # Whoever typed one diacritic seldom left out another, and made a long word by it.
        margin = RAREST_RIVAL if lacks_accents(lexicon, work, word) else -NATS
        if margin < 0 and length > SHORT:
            return False
        floor = max(1, commonness(work, word) - margin) - DIACRITICS_COST
    ask(work, word, DIACRITICS_COST, floor)
    casing, may_be_name = work.words[word, Word.casing], not is_known and length <= LONGEST_NAME
    for spelling in (AS_WRITTEN, LOWER, TITLE):
        is_missed_name = spelling == TITLE and casing == LOWER and may_be_name
        if spelling == AS_WRITTEN or spelling < casing or is_missed_name:
            look_up(lexicon, work, word, spelling, RESTORED, FREE | CHANGED)
    for row in range(known, work.words[word, Word.lemmas]):
        work.lemmas[word * MAX_LEMMAS + row, Lemma.firm] = 1
    return work.words[word, Word.lemmas] > known


def _look_up_variant(lexicon: Lexicon, work: Workspace, word: int, length: int, flags: int) -> None:
    """Of `work.spelling`, which is in lower case; also as a name, if the word has capitals."""
    end_count = find_ends(lexicon, work, length, not flags & EXACT)
    add_matches(lexicon, work, word, 0, length, end_count, RESTORED, REWRITTEN, flags)
    if work.words[word, Word.casing] != LOWER:
        work.spelling[0] = upper(lexicon.letters, work.spelling[0])
        add_matches(lexicon, work, word, 0, length, end_count, RESTORED, REWRITTEN, flags)


def _keep_best(work: Workspace, word: int, known: int) -> bool:
    """Of the lemmas after the `known` ones, the best stays whatever its share."""
    lemmas, first = work.lemmas, word * MAX_LEMMAS
    best, worth = -1, NO_FLOOR
    for row in range(first + known, first + work.words[word, Word.lemmas]):
        if lemmas[row, Lemma.commonness] - lemmas[row, Lemma.penalty] > worth:
            best, worth = row, lemmas[row, Lemma.commonness] - lemmas[row, Lemma.penalty]
    if best >= 0:
        lemmas[best, Lemma.firm] = 1
    return best >= 0


def _shorten(lexicon: Lexicon, work: Workspace, word: int, doubled: int) -> tuple[int, int]:
    """Spells each long run with one letter, or two if its bit is set. Returns letters and runs."""
    spelling, length = work.spelling, respell(work, lexicon.letters, word, LOWER)
    start = size = runs = 0
    while start < length:
        end, letter = start + 1, spelling[start]
        while end < length and spelling[end] == letter:
            end += 1
        kept = end - start
        if kept >= LONG_RUN and upper(lexicon.letters, letter) != letter:
            kept, runs = 1 + (doubled >> min(runs, MOST_RUNS) & 1), runs + 1
        for _ in range(kept):
            spelling[size] = letter
            size += 1
        start = end
    return size, runs


def add_shortened(lexicon: Lexicon, work: Workspace, word: int) -> bool:
    """Adds the words that this one lengthens: nooo, gooood. Returns whether there are any."""
    known, runs = work.words[word, Word.lemmas], _shorten(lexicon, work, word, 0)[1]
    ask(work, word, LENGTHENING_COST, NO_FLOOR)
    for flags in (FREE | EXACT, FREE):
        wanted = runs and work.words[word, Word.lemmas] == known
        for doubled in range(1 << min(runs, MOST_RUNS) if wanted else 0):
            _look_up_variant(lexicon, work, word, _shorten(lexicon, work, word, doubled)[0], flags)
    return _keep_best(work, word, known)


def add_rewritten(lexicon: Lexicon, work: Workspace, word: int, floor: int, costliest: int) -> None:
    """Adds the words that one of the language's rules, up to a cost, turns this one into."""
    typed, trie, known = work.typed, lexicon.rewrite_trie, work.words[word, Word.lemmas]
    length = respell(work, lexicon.letters, word, LOWER)
    typed[0] = typed[copy(work.spelling, 0, length, typed, 1)] = WORD_EDGE
    is_lower = work.words[word, Word.casing] == LOWER
    costliest = costliest if is_lower else min(costliest, COSTLIEST_IN_NAMES)
    for start in range(length + 1):
        node = 0
        for last in range(start, length + 2):
            node = branch(trie, node, typed[last])
            if not node:
                break
            for rule in range(trie[node, Node.first_item], trie[node + 1, Node.first_item]):
                meant = lexicon.rewrites[rule, RewriteRow.meant]
                cost = lexicon.rewrites[rule, RewriteRow.cost]
                if cost <= costliest and length + lexicon.text[meant] <= MAX_LENGTH:
                    size = copy(typed, 1, start, work.spelling, 0)
                    size = copy_string(lexicon.text, meant, work.spelling, size)
                    size = copy(typed, last + 1, length + 1, work.spelling, size)
                    ask(work, word, cost, max(floor, RAREST_REWRITTEN))
                    _look_up_variant(lexicon, work, word, size, FREE | EXACT)
    if is_lower:
        _keep_best(work, word, known)
