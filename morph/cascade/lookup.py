"""Finds a spelling in the lexicon as prefix + stem + suffix + tail."""

from typing import NamedTuple

from morph._native.intrinsics import prefetch
from morph._native.loader import inlined
from morph.analysis import Origin
from morph.arrays.ragged import Table, columns
from morph.arrays.trie import Node, branch, lower_bound
from morph.cascade.workspace import (
    CERTAIN,
    MAX_TRAIL,
    End,
    Joint,
    Lemma,
    Trail,
    Word,
    Workspace,
    add_lemma,
    add_reading,
    copy,
    copy_string,
    respell,
)
from morph.lexicon.letters import LAST_LETTER, Letter, lower, plain, upper
from morph.lexicon.tables import (
    PART_END,
    PREFIX_SLOTS,
    LexemeRow,
    Lexicon,
    PatternRow,
    SupplementRow,
    TagRow,
    sieve_place,
    stands_at,
    takes_tail,
    with_tail,
)

RESTORED = int(Origin.RESTORED)
# A look-up that restores may add these to its tag flags: some letter must change, or none may.
CHANGED, EXACT = 1 << 8, 1 << 9
Walker = columns("position node end")


def walk(
    trie: Table, letters: Table, spelling: Table, start: int, stop: int, loose: bool, trail: Table
) -> int:
    """Follows the spelling from `start` towards `stop`, either way, and returns the trail's size.

    A loose walk also tries each letter with diacritics.
    """
    step = 1 if stop >= start else -1
    trail[0, Trail.position], trail[0, Trail.node], trail[0, Trail.previous] = start, 0, -1
    trail[0, Trail.changed], size, reached = 0, 1, 0
    node, position = 0, start
    while not loose:  # one path, so each node need not be read back from the trail
        letter = spelling[min(position, position + step)] if position != stop else 0
        node = branch(trie, node, plain(letter)) if letter else 0
        if not node:
            return size
        position += step
        _note_step(trail, size, position, node, size - 1, letter, 0)
        size += 1
    while reached < size:
        position, parent = trail[reached, Trail.position], trail[reached, Trail.node]
        if position != stop:
            letter = typed = spelling[min(position, position + step)]
            while letter and size < MAX_TRAIL:
                node = branch(trie, parent, plain(letter))
                if node:
                    changed = trail[reached, Trail.changed] | (letter != typed)
                    _note_step(trail, size, position + step, node, reached, letter, changed)
                    size += 1
                letter = letters[min(letter, LAST_LETTER), Letter.accented]
        reached += 1
    return size


@inlined
def _note_step(
    trail: Table, row: int, position: int, node: int, previous: int, letter: int, changed: int
) -> None:
    trail[row, Trail.position], trail[row, Trail.node] = position, node
    trail[row, Trail.previous], trail[row, Trail.letter] = previous, letter
    trail[row, Trail.changed] = changed


def fetch_nodes(lexicon: Lexicon, work: Workspace, first: int, last: int) -> None:
    """Brings the words' stems and endings into the processor's cache, or look-ups would wait."""
    _fetch(lexicon.stems, lexicon.lexemes, lexicon.letters, work, first, last, 1, False)
    _fetch(lexicon.stems, lexicon.lexemes, lexicon.letters, work, first, last, 1, True)
    _fetch(lexicon.endings, lexicon.tails, lexicon.letters, work, first, last, -1, False)


@inlined
def _fetch(
    trie: Table,
    items: Table,
    letters: Table,
    work: Workspace,
    first: int,
    last: int,
    step: int,
    as_name: bool,
) -> None:
    """The words go down the trie side by side, so that they wait for memory together."""
    walkers, count = work.trail, last - first
    for walker in range(count):
        start, end = work.words[first + walker, Word.start], work.words[first + walker, Word.end]
        walkers[walker, Walker.position] = start if step > 0 else end - 1
        walkers[walker, Walker.end] = end if step > 0 else start - 1
        walkers[walker, Walker.node] = 0
    while count:
        walking = 0
        for walker in range(count):
            position, end = walkers[walker, Walker.position], walkers[walker, Walker.end]
            if position == end:
                continue
            node, letter = walkers[walker, Walker.node], lower(letters, work.text[position])
            node = branch(trie, node, upper(letters, letter) if as_name and not node else letter)
            prefetch(trie.ctypes.data + trie[node, Node.first_child] * trie.strides[0])
            prefetch(items.ctypes.data + trie[node, Node.first_item] * items.strides[0])
            walkers[walking, Walker.position] = position + step
            walkers[walking, Walker.node], walkers[walking, Walker.end] = node, end
            walking += node != 0
        count = walking


def find_ends(lexicon: Lexicon, work: Workspace, length: int, loose: bool) -> int:
    """Lists every suffix, with or without a tail, that the spelling ends in."""
    endings, ends, trail = lexicon.endings, work.ends, work.trail
    count, reached = 0, -1
    tail, last_tail, host_end = -1, 0, length
    bare = tail_changed = 0
    while True:
        size = walk(endings, lexicon.letters, work.spelling, host_end, 0, loose, trail)
        for step in range(min(size, MAX_TRAIL - count)):
            ends[count, End.position], ends[count, End.node] = (
                trail[step, Trail.position],
                trail[step, Trail.node],
            )
            ends[count, End.tail], ends[count, End.host_end] = tail, host_end
            ends[count, End.changed] = trail[step, Trail.changed] | tail_changed
            count += 1
        bare = bare or count
        # Tails share the trie with suffixes, so the first walk has found them all.
        tail += 1
        while tail >= last_tail:
            reached += 1
            if reached == bare:
                return count
            node, host_end = ends[reached, End.node], ends[reached, End.position]
            tail_changed = ends[reached, End.changed]
            tail, last_tail = endings[node, Node.first_item], endings[node + 1, Node.first_item]


@inlined
def first_supplement(lexicon: Lexicon, pattern: int, key: int) -> int:
    """The pattern's first supplement with this key, or -1."""
    place = sieve_place(lexicon.sieve, pattern, key)
    if not lexicon.sieve[place >> 3] >> (place & 7) & 1:
        return -1
    end = lexicon.patterns[pattern + 1, PatternRow.first_supplement]
    row = lower_bound(
        lexicon.supplements, lexicon.patterns[pattern, PatternRow.first_supplement], end, key
    )
    return row if row < end and lexicon.supplements[row, SupplementRow.key] == key else -1


class _Search(NamedTuple):
    """What is asked of a look-up."""

    word: int
    start: int  # what precedes it is the compound that `work.joints` describes
    origin: int
    spelling: int
    flags: int  # a tag must have one of them


def look_up(
    lexicon: Lexicon, work: Workspace, word: int, spelling: int, origin: int, flags: int
) -> None:
    length = respell(work, lexicon.letters, word, spelling)
    end_count = find_ends(lexicon, work, length, origin == RESTORED)
    add_matches(lexicon, work, word, 0, length, end_count, origin, spelling, flags)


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
    """Adds the readings of `work.spelling[start:]`: each prefix and stem that meet an ending."""
    stems, trail, text = lexicon.stems, work.trail, lexicon.text
    search = _Search(word, start, origin, spelling, flags)
    loose = origin == RESTORED and not flags & EXACT
    places = 0  # a bit for each position where some ending begins
    for end in range(end_count):
        places |= 1 << (work.ends[end, End.position] & 63)
    for prefix in range(len(lexicon.prefixes)):
        if not stands_at(text, lexicon.prefixes[prefix], work.spelling, start, length):
            continue
        stem_start = start + text[lexicon.prefixes[prefix]]
        for step in range(
            walk(stems, lexicon.letters, work.spelling, stem_start, length, loose, trail)
        ):
            if not places >> (trail[step, Trail.position] & 63) & 1:
                continue
            node = trail[step, Trail.node]
            first, last = stems[node, Node.first_item], stems[node + 1, Node.first_item]
            for end in range(end_count if first < last else 0):
                if _meets(lexicon, work, search, step, end):
                    for lexeme in range(first, last):
                        _add_readings(lexicon, work, search, prefix, step, lexeme, end)


@inlined
def _meets(lexicon: Lexicon, work: Workspace, search: _Search, step: int, end: int) -> bool:
    """Whether the ending begins where the stem stops, and any tail's harmony suits."""
    if work.ends[end, End.position] != work.trail[step, Trail.position]:
        return False
    if search.flags & CHANGED and not work.ends[end, End.changed] | work.trail[step, Trail.changed]:
        return False
    tail, host_end = work.ends[end, End.tail], work.ends[end, End.host_end]
    if tail < 0 or (search.origin == RESTORED and not search.flags & EXACT):
        return True
    return takes_tail(lexicon.tails, lexicon.text, tail, work.spelling, search.start, host_end)


@inlined
def _add_readings(
    lexicon: Lexicon,
    work: Workspace,
    search: _Search,
    prefix: int,
    step: int,
    lexeme: int,
    end: int,
) -> None:
    """Adds the tags that the lexeme's pattern has for this prefix and ending."""
    if search.origin == RESTORED:
        least = work.words[search.word, Word.floor] + work.words[search.word, Word.cost]
        if lexicon.lexemes[lexeme, LexemeRow.frequency] < least:
            return
    key = work.ends[end, End.node] * PREFIX_SLOTS + prefix
    pattern = lexicon.lexemes[lexeme, LexemeRow.pattern]
    row, lemma = first_supplement(lexicon, pattern, key), -1
    if row < 0:
        return
    stop = lexicon.patterns[pattern + 1, PatternRow.first_supplement]
    while row < stop and lexicon.supplements[row, SupplementRow.key] == key:
        host = lexicon.supplements[row, SupplementRow.tag]
        tag = with_tail(lexicon, host, work.ends[end, End.tail])
        if tag >= 0 and lexicon.tags[host, TagRow.flags] & search.flags:
            if lemma < 0:
                lemma = _add_lexeme(lexicon, work, search, lexeme, step)
            add_reading(work.words, work.readings, search.word, lemma, tag, CERTAIN)
        row += 1


def _add_lexeme(lexicon: Lexicon, work: Workspace, search: _Search, lexeme: int, step: int) -> int:
    word, start, origin, spelling, _ = search
    pool, trail, lexemes, lemmas = work.pool, work.trail, lexicon.lexemes, work.lemmas
    head = copy(work.spelling, 0, start, pool, pool[0])
    stem_length = trail[step, Trail.position] - trail[0, Trail.position]
    # The stem is read off the trail, where a loose walk has put the diacritics back.
    for index in range(stem_length):
        pool[head + stem_length - 1 - index] = trail[step, Trail.letter]
        step = trail[step, Trail.previous]
    kept = head + stem_length - lexemes[lexeme, LexemeRow.cut]
    end = copy_string(lexicon.text, lexemes[lexeme, LexemeRow.add], pool, kept)
    known = work.words[word, Word.lemmas]
    row = add_lemma(work, lexicon.letters, word, end, origin, spelling)
    if row < 0:
        return row
    frequency = lexemes[lexeme, LexemeRow.frequency]
    penalty = work.joints[start, Joint.path_cost] if start else 0
    penalty += work.words[word, Word.cost] if origin == RESTORED else 0
    is_new = work.words[word, Word.lemmas] > known
    if (
        not is_new
        and frequency - penalty <= lemmas[row, Lemma.commonness] - lemmas[row, Lemma.penalty]
    ):
        return row
    lemmas[row, Lemma.commonness], lemmas[row, Lemma.penalty] = frequency, penalty
    place = _write_modifiers(lexicon, work, start, end)
    if lexemes[lexeme, LexemeRow.parts]:
        place = copy_string(lexicon.text, lexemes[lexeme, LexemeRow.parts], pool, place)
    elif start:
        place = copy(pool, head, end, pool, place)
        pool[place] = PART_END
        place += 1
    # A lemma's parts follow it in the pool, so a better split moves the lemma too.
    if not is_new:
        lemmas[row, Lemma.text] = pool[0]
    lemmas[row, Lemma.parts_length], pool[0] = place - end, place
    return row


def _write_modifiers(lexicon: Lexicon, work: Workspace, head_start: int, place: int) -> int:
    joints, pool = work.joints, work.pool
    count = joints[head_start, Joint.part_count] if head_start else 0
    for part in range(count):
        joint = head_start
        for _ in range(count - 1 - part):
            joint = joints[joint, Joint.part_start]
        if joints[joint, Joint.parts]:
            place = copy_string(lexicon.text, joints[joint, Joint.parts], pool, place)
            continue
        end = joints[joint, Joint.stem_end] - joints[joint, Joint.cut]
        place = copy(work.spelling, joints[joint, Joint.part_start], end, pool, place)
        place = copy_string(lexicon.text, joints[joint, Joint.add], pool, place)
        pool[place] = PART_END
        place += 1
    return place
