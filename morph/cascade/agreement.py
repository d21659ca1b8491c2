"""Words whose parts all inflect, and agree: Bielsku-Białej, kahdensadanviiden.

A chain is the word's end from some position on, with its tag and its parts' lemmas. Chains grow
leftwards, so the first to reach the start has the fewest parts.
"""

from morph.analysis import Origin
from morph.arrays.trie import Node
from morph.cascade.lookup import add_matches, find_ends, walk
from morph.cascade.workspace import (
    AS_WRITTEN,
    CERTAIN,
    LOWER,
    MAX_CHAINS,
    MAX_READINGS,
    SPARE,
    Chain,
    Lemma,
    Proposal,
    Trail,
    Word,
    Workspace,
    add_lemma,
    add_reading,
    copy,
    respell,
)
from morph.lexicon.letters import HYPHEN, lower, plain, upper
from morph.lexicon.tables import (
    FREE,
    PART_END,
    LexemeRow,
    Lexicon,
    PatternRow,
    TagRow,
)

LEXICON, COMPOUND = int(Origin.LEXICON), int(Origin.COMPOUND)
SHORTEST_PART = 3
NO_TAG = -1


def _may_be_joined(lexicon: Lexicon, work: Workspace, word: int) -> bool:
    """Whether the word starts like one whose parts follow each other without hyphens."""
    stems, length = lexicon.stems, respell(work, lexicon.letters, word, LOWER)
    joins = 0
    for step in range(walk(stems, lexicon.letters, work.spelling, 0, length, False, work.trail)):
        node = work.trail[step, Trail.node]
        for lexeme in range(stems[node, Node.first_item], stems[node + 1, Node.first_item]):
            joins |= lexicon.patterns[lexicon.lexemes[lexeme, LexemeRow.pattern], PatternRow.joins]
    return joins != 0


def _look_up_part(lexicon: Lexicon, work: Workspace, start: int, end: int, is_name: bool) -> None:
    """Leaves the part's readings in the spare slot."""
    for index in range(start, end):
        work.spelling[index - start] = lower(lexicon.letters, work.text[index])
    work.words[SPARE, Word.lemmas] = work.words[SPARE, Word.readings] = 0
    end_count = find_ends(lexicon, work, end - start, False)
    for _ in range(2 if is_name else 1):
        add_matches(lexicon, work, SPARE, 0, end - start, end_count, LEXICON, LOWER, FREE)
        work.spelling[0] = upper(lexicon.letters, work.spelling[0])


def _grow(
    lexicon: Lexicon, work: Workspace, chain: int, start: int, is_name: bool, count: int
) -> int:
    """Adds a chain for each reading in the spare slot that agrees. Returns the number of chains."""
    chains, texts, tags = work.chains, work.chain_texts, lexicon.tags
    first, head, last_lemma = SPARE * MAX_READINGS, chains[chain, Chain.tag], -1
    for row in range(first, first + work.words[SPARE, Word.readings]):
        lemma, tag = work.readings[row, Proposal.lemma], work.readings[row, Proposal.tag]
        kind, length = tags[tag, TagRow.agreement], work.lemmas[lemma, Lemma.length]
        agrees = kind and (head == NO_TAG or kind == tags[head, TagRow.agreement])
        fits = count < MAX_CHAINS and length + chains[chain, Chain.length] < texts.shape[1]
        if not agrees or not fits or (head != NO_TAG and lemma == last_lemma):
            continue
        text, last_lemma = work.lemmas[lemma, Lemma.text], lemma
        for index in range(length):
            texts[count, index] = work.pool[text + index]
        texts[count, length] = PART_END
        for index in range(chains[chain, Chain.length]):
            texts[count, length + 1 + index] = texts[chain, index]
        if is_name:
            texts[count, 0] = upper(lexicon.letters, texts[count, 0])
            tag = tags[tag, TagRow.name_tag] if tags[tag, TagRow.name_tag] >= 0 else tag
        chains[count, Chain.start] = start
        chains[count, Chain.tag] = tag if head == NO_TAG else head
        chains[count, Chain.length] = length + 1 + chains[chain, Chain.length]
        chains[count, Chain.commonness] = min(
            chains[chain, Chain.commonness], work.lemmas[lemma, Lemma.commonness]
        )
        count += 1
    return count


def _add_chain(lexicon: Lexicon, work: Workspace, word: int, chain: int, hyphens: bool) -> None:
    pool, texts, length = work.pool, work.chain_texts, work.chains[chain, Chain.length]
    end, known = pool[0], work.words[word, Word.lemmas]
    for index in range(length - 1):
        if hyphens or texts[chain, index] != PART_END:
            pool[end] = HYPHEN if texts[chain, index] == PART_END else texts[chain, index]
            end += 1
    lemma = add_lemma(work, lexicon.letters, word, end, COMPOUND, AS_WRITTEN)
    if work.words[word, Word.lemmas] > known:
        pool[0] = copy(texts[chain], 0, length, pool, end)
        work.lemmas[lemma, Lemma.parts_length], work.lemmas[lemma, Lemma.firm] = length, 1
        work.lemmas[lemma, Lemma.commonness] = work.chains[chain, Chain.commonness]
    add_reading(work.words, work.readings, word, lemma, work.chains[chain, Chain.tag], CERTAIN)


def add_agreeing(lexicon: Lexicon, work: Workspace, word: int) -> bool:
    """Adds the word's readings as a chain of agreeing parts. Returns whether there are any."""
    first, last, hyphens = work.words[word, Word.start], work.words[word, Word.end], False
    for index in range(first, last):
        hyphens |= plain(work.text[index]) == HYPHEN
    if not hyphens and not _may_be_joined(lexicon, work, word):
        return False
    chains, known = work.chains, work.words[word, Word.readings]
    chains[0, Chain.start], chains[0, Chain.tag] = last + hyphens, NO_TAG
    chains[0, Chain.length], chains[0, Chain.commonness] = 0, 1 << 20
    chain, count, done = 0, 1, -1
    # Chains that start where the first whole one did are the same split's other readings.
    while chain < count and (hyphens or done < 0 or chains[chain, Chain.start] == done):
        end = chains[chain, Chain.start] - hyphens
        for start in range(first + (chain == 0), end - SHORTEST_PART + 1):
            if hyphens and start > first and plain(work.text[start - 1]) != HYPHEN:
                continue
            is_name = hyphens and lower(lexicon.letters, work.text[start]) != work.text[start]
            used = work.pool[0]
            _look_up_part(lexicon, work, start, end, is_name)
            grown = _grow(lexicon, work, chain, start, is_name, count)
            work.pool[0] = used
            if start > first:
                count = grown
            elif grown > count:
                for whole in range(count, grown):
                    _add_chain(lexicon, work, word, whole, hyphens)
                done = chains[chain, Chain.start]
                break
        chain += 1
    return work.words[word, Word.readings] > known
