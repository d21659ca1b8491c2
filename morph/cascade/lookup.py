"""Finds a spelling in the lexicon as prefix + stem + suffix + tail."""

from morph._native.intrinsics import prefetch
from morph.analysis import Origin
from morph.arrays.ragged import Table
from morph.arrays.trie import FIRST_CHILD, FIRST_ITEM, child, lower_bound
from morph.cascade.workspace import (
    CERTAIN,
    COMMONNESS,
    END,
    HOST_END,
    LEMMAS,
    LETTER,
    LEXEME,
    MAX_TRAIL,
    NODE,
    PART_COUNT,
    PART_START,
    PARTS_LENGTH,
    PATH_COST,
    PENALTY,
    POSITION,
    PREVIOUS,
    START,
    STEM_END,
    TAIL,
    TEXT,
    Workspace,
    add_lemma,
    add_reading,
    copy,
    copy_string,
)
from morph.lexicon.letters import ACCENTED, LAST_LETTER, plain
from morph.lexicon.tables import (
    ADD,
    CUT,
    FIRST_SUPPLEMENT,
    FLAGS,
    FREQUENCY,
    KEY,
    PART_END,
    PARTS,
    PATTERN,
    PREFIX_SLOTS,
    TAG,
    Lexicon,
    stands_at,
    takes_tail,
    with_tail,
)

RESTORED = int(Origin.RESTORED)


def walk(
    trie: Table, letters: Table, spelling: Table, start: int, stop: int, loose: bool, trail: Table
) -> int:
    """Follows the spelling from `start` towards `stop`, either way, and returns the trail's size.

    A loose walk also tries each letter with diacritics.
    """
    step = 1 if stop >= start else -1
    trail[0, POSITION], trail[0, NODE], trail[0, PREVIOUS] = start, 0, -1
    size, reached = 1, 0
    while reached < size:
        position = trail[reached, POSITION]
        if position != stop:
            letter = spelling[min(position, position + step)]
            while letter and size < MAX_TRAIL:
                node = child(trie, trail[reached, NODE], plain(letter))
                if node:
                    trail[size, POSITION], trail[size, NODE] = position + step, node
                    trail[size, PREVIOUS], trail[size, LETTER] = reached, letter
                    size += 1
                letter = letters[min(letter, LAST_LETTER), ACCENTED] if loose else 0
        reached += 1
    return size


def fetch_stems(lexicon: Lexicon, work: Workspace, first: int, last: int) -> None:
    """Brings the words' stems into the processor's cache, where look-ups spend most of their time.

    The words go down the trie side by side, so that they wait for memory together.
    """
    stems, lexemes, walkers = lexicon.stems, lexicon.lexemes, work.trail
    for word in range(first, last):
        walker = word - first
        walkers[walker, POSITION], walkers[walker, NODE] = work.words[word, START], 0
        walkers[walker, HOST_END] = work.words[word, END]
    count = last - first
    while count:
        walking = 0
        for walker in range(count):
            position, end = walkers[walker, POSITION], walkers[walker, HOST_END]
            node = child(stems, walkers[walker, NODE], work.text[position]) if position < end else 0
            if node:
                prefetch(stems.ctypes.data + stems[node, FIRST_CHILD] * stems.strides[0])
                prefetch(lexemes.ctypes.data + stems[node, FIRST_ITEM] * lexemes.strides[0])
                walkers[walking, POSITION], walkers[walking, NODE] = position + 1, node
                walkers[walking, HOST_END] = end
                walking += 1
        count = walking


def find_ends(lexicon: Lexicon, work: Workspace, length: int, loose: bool) -> int:
    """Lists every suffix, with or without a tail, that the spelling ends in."""
    endings, ends, trail = lexicon.endings, work.ends, work.trail
    count, reached = 0, -1
    tail, last_tail, host_end = -1, 0, length
    bare = 0
    while True:
        size = walk(endings, lexicon.letters, work.spelling, host_end, 0, loose, trail)
        for step in range(min(size, MAX_TRAIL - count)):
            ends[count, POSITION], ends[count, NODE] = trail[step, POSITION], trail[step, NODE]
            ends[count, TAIL], ends[count, HOST_END] = tail, host_end
            count += 1
        bare = bare or count
        # Tails share the trie with suffixes, so the first walk has found them all.
        tail += 1
        while tail >= last_tail:
            reached += 1
            if reached == bare:
                return count
            node, host_end = ends[reached, NODE], ends[reached, POSITION]
            tail, last_tail = endings[node, FIRST_ITEM], endings[node + 1, FIRST_ITEM]


def first_supplement(lexicon: Lexicon, pattern: int, key: int) -> int:
    """The pattern's first supplement with this key, or -1."""
    end = lexicon.patterns[pattern + 1, FIRST_SUPPLEMENT]
    row = lower_bound(lexicon.supplements, lexicon.patterns[pattern, FIRST_SUPPLEMENT], end, key)
    return row if row < end and lexicon.supplements[row, KEY] == key else -1


def add_matches(
    lexicon: Lexicon,
    work: Workspace,
    word: int,
    start: int,
    length: int,
    end_count: int,
    origin: int,
    spelling: int,
    flags: int,
) -> None:
    """Adds the readings of `work.spelling[start:]` whose tags have one of the flags.

    What precedes `start` is the compound that `work.joints` describes.
    """
    stems, trail, ends, text = lexicon.stems, work.trail, work.ends, lexicon.text
    loose = origin == RESTORED
    for prefix in range(len(lexicon.prefixes)):
        if not stands_at(text, lexicon.prefixes[prefix], work.spelling, start, length):
            continue
        stem_start = start + text[lexicon.prefixes[prefix]]
        size = walk(stems, lexicon.letters, work.spelling, stem_start, length, loose, trail)
        for step in range(size):
            node = trail[step, NODE]
            first, last = stems[node, FIRST_ITEM], stems[node + 1, FIRST_ITEM]
            for end in range(end_count if first < last else 0):
                if ends[end, POSITION] != trail[step, POSITION]:
                    continue
                tail, host_end = ends[end, TAIL], ends[end, HOST_END]
                if tail >= 0 and not (
                    loose or takes_tail(lexicon.tails, text, tail, work.spelling, start, host_end)
                ):
                    continue
                key = ends[end, NODE] * PREFIX_SLOTS + prefix
                for lexeme in range(first, last):
                    pattern = lexicon.lexemes[lexeme, PATTERN]
                    row, lemma = first_supplement(lexicon, pattern, key), -1
                    stop = lexicon.patterns[pattern + 1, FIRST_SUPPLEMENT]
                    while 0 <= row < stop and lexicon.supplements[row, KEY] == key:
                        host = lexicon.supplements[row, TAG]
                        tag = with_tail(lexicon, host, tail)
                        if tag >= 0 and lexicon.tags[host, FLAGS] & flags:
                            if lemma < 0:
                                lemma = _add_lexeme(
                                    lexicon, work, word, lexeme, start, step, origin, spelling
                                )
                            add_reading(work.words, work.readings, word, lemma, tag, CERTAIN)
                        row += 1


def _add_lexeme(
    lexicon: Lexicon,
    work: Workspace,
    word: int,
    lexeme: int,
    start: int,
    step: int,
    origin: int,
    spelling: int,
) -> int:
    pool, trail, lexemes, lemmas = work.pool, work.trail, lexicon.lexemes, work.lemmas
    head = copy(work.spelling, 0, start, pool, pool[0])
    stem_length = trail[step, POSITION] - trail[0, POSITION]
    # The stem is read off the trail, where a loose walk has put the diacritics back.
    for index in range(stem_length):
        pool[head + stem_length - 1 - index] = trail[step, LETTER]
        step = trail[step, PREVIOUS]
    kept = head + stem_length - lexemes[lexeme, CUT]
    end = copy_string(lexicon.text, lexemes[lexeme, ADD], pool, kept)
    known = work.words[word, LEMMAS]
    row = add_lemma(work, lexicon.letters, word, end, origin, spelling)
    if row < 0:
        return row
    frequency = lexemes[lexeme, FREQUENCY]
    penalty = work.joints[start, PATH_COST] if start else 0
    is_new = work.words[word, LEMMAS] > known
    if not is_new and frequency - penalty <= lemmas[row, COMMONNESS] - lemmas[row, PENALTY]:
        return row
    lemmas[row, COMMONNESS], lemmas[row, PENALTY] = frequency, penalty
    place = _write_modifiers(lexicon, work, start, end)
    if lexemes[lexeme, PARTS]:
        place = copy_string(lexicon.text, lexemes[lexeme, PARTS], pool, place)
    elif start:
        place = copy(pool, head, end, pool, place)
        pool[place] = PART_END
        place += 1
    # A lemma's parts follow it in the pool, so a better split moves the lemma too.
    if not is_new:
        lemmas[row, TEXT] = pool[0]
    lemmas[row, PARTS_LENGTH], pool[0] = place - end, place
    return row


def _write_modifiers(lexicon: Lexicon, work: Workspace, head_start: int, place: int) -> int:
    joints, pool = work.joints, work.pool
    count = joints[head_start, PART_COUNT] if head_start else 0
    for part in range(count):
        joint = head_start
        for _ in range(count - 1 - part):
            joint = joints[joint, PART_START]
        start, end, lexeme = (
            joints[joint, PART_START],
            joints[joint, STEM_END],
            joints[joint, LEXEME],
        )
        if lexeme >= 0 and lexicon.lexemes[lexeme, PARTS]:
            place = copy_string(lexicon.text, lexicon.lexemes[lexeme, PARTS], pool, place)
            continue
        if lexeme >= 0:
            place = copy(work.spelling, start, end - lexicon.lexemes[lexeme, CUT], pool, place)
            place = copy_string(lexicon.text, lexicon.lexemes[lexeme, ADD], pool, place)
        else:
            place = copy(work.spelling, start, end, pool, place)
        pool[place] = PART_END
        place += 1
    return place
