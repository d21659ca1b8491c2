"""Splits a word into modifiers from the lexicon and an inflected head."""

from morph.analysis import Origin
from morph.arrays.ragged import Table
from morph.arrays.trie import Node
from morph.cascade.lookup import add_matches, find_ends, walk
from morph.cascade.workspace import (
    AS_WRITTEN,
    LOWER,
    TITLE,
    Joint,
    Trail,
    Word,
    Workspace,
    copy,
    respell,
)
from morph.lexicon.letters import LAST_LETTER, Letter, is_dash, lower, plain
from morph.lexicon.tables import (
    FREE,
    HEAD,
    MAX_PARTS,
    NATS,
    EndingNode,
    LexemeRow,
    Lexicon,
    ModifierRow,
    PatternRow,
    letter_bit,
)

COMPOUND, RESTORED = int(Origin.COMPOUND), int(Origin.RESTORED)
SLASH = ord("/")
UNREACHED = 1 << 20
PART_COST = 18 * NATS  # less the part's log frequency, so that few and common parts win
SHORT_PART_COST = 3 * NATS  # for each letter under SAFE_PART; short words turn up by chance
UNLISTED_PART_COST = 10 * NATS
SAFE_PART = 4
SHORTEST_RESTORED_PART = 3
SHORTEST_HEAD = 2
SHORTEST_MODIFIER = 2


def _is_joint(letter: int) -> bool:
    return is_dash(letter) or letter == SLASH


def _fits(letters: Table, typed: int, letter: int, loose: bool) -> bool:
    while loose and typed and typed != letter:
        typed = letters[min(typed, LAST_LETTER), Letter.accented]
    return plain(typed) == letter


def _letter_bits(letters: Table, typed: int, loose: bool) -> int:
    """Those of all the letters that the typed one fits."""
    bits = letter_bit(plain(typed))
    while loose and typed:
        typed = letters[min(typed, LAST_LETTER), Letter.accented]
        bits |= letter_bit(typed)
    return bits


def _offer(
    lexemes: Table,
    joints: Table,
    start: int,
    stem_end: int,
    end: int,
    lexeme: int,
    cost: int,
    link: int,
) -> None:
    cost += joints[start, Joint.path_cost]
    if cost < joints[end, Joint.path_cost] and joints[start, Joint.part_count] < MAX_PARTS - 1:
        joints[end, Joint.path_cost], joints[end, Joint.lexeme] = cost, lexeme
        joints[end, Joint.part_start], joints[end, Joint.stem_end] = start, stem_end
        joints[end, Joint.link] = link  # the node of the modifier's ending
        # Copied, since the head may come from another lexicon: the user's, or the model's.
        joints[end, Joint.cut] = lexemes[lexeme, LexemeRow.cut] if lexeme >= 0 else 0
        joints[end, Joint.add] = lexemes[lexeme, LexemeRow.add] if lexeme >= 0 else 0
        joints[end, Joint.parts] = lexemes[lexeme, LexemeRow.parts] if lexeme >= 0 else 0
        joints[end, Joint.part_count] = joints[start, Joint.part_count] + 1
        size = end - start if lexeme >= 0 else SAFE_PART
        joints[end, Joint.shortest_part] = min(joints[start, Joint.shortest_part], size)


def _offer_modifiers(
    lexicon: Lexicon, work: Workspace, start: int, length: int, loose: bool
) -> None:
    stems, endings, spelling, trail = lexicon.stems, lexicon.endings, work.spelling, work.trail
    for step in range(1, walk(stems, lexicon.letters, spelling, start, length, loose, trail)):
        node, stem_end = trail[step, Trail.node], trail[step, Trail.position]
        if stem_end == length:
            continue
        initials = _letter_bits(lexicon.letters, spelling[stem_end], loose)
        for lexeme in range(stems[node, Node.first_item], stems[node + 1, Node.first_item]):
            pattern = lexicon.lexemes[lexeme, LexemeRow.pattern]
            first = lexicon.patterns[pattern, PatternRow.first_modifier]
            for modifier in range(first, lexicon.patterns[pattern + 1, PatternRow.first_modifier]):
                if not lexicon.initials[modifier] & initials:
                    continue
                # Climbing the trie of reversed endings spells the ending forwards.
                link = lexicon.modifiers[modifier, ModifierRow.ending]
                ending, end = link, stem_end
                while (
                    ending
                    and end < length
                    and _fits(lexicon.letters, spelling[end], endings[ending, Node.label], loose)
                ):
                    ending, end = endings[ending, EndingNode.parent], end + 1
                if ending == 0 and end < length and end - start >= SHORTEST_MODIFIER:
                    cost = PART_COST - lexicon.lexemes[lexeme, LexemeRow.frequency]
                    cost += lexicon.modifiers[modifier, ModifierRow.cost]
                    cost += SHORT_PART_COST * max(0, SAFE_PART - (end - start))
                    if _is_joint(spelling[end]):
                        end += 1
                    _offer(lexicon.lexemes, work.joints, start, stem_end, end, lexeme, cost, link)


def _find_joints(
    lexicon: Lexicon, other: Lexicon, both: bool, work: Workspace, length: int, loose: bool
) -> int:
    """Fills `work.joints`, and returns where the text after the last hyphen starts."""
    joints = work.joints
    for position in range(length + 1):
        joints[position, Joint.path_cost] = UNREACHED
    joints[0, Joint.path_cost], joints[0, Joint.part_count], joints[0, Joint.shortest_part] = (
        0,
        0,
        length,
    )
    segment = 0
    for position in range(length - 1):
        if joints[position, Joint.path_cost] < UNREACHED:
            _offer_modifiers(lexicon, work, position, length, loose)
            if both:
                _offer_modifiers(other, work, position, length, loose)
        if position > segment and _is_joint(work.spelling[position]):
            # Anything may stand before a hyphen: 1990-luku, EU-maa.
            _offer(
                lexicon.lexemes, joints, segment, position, position + 1, -1, UNLISTED_PART_COST, 0
            )
            segment = position + 1
    return segment


def add_compounds(lexicon: Lexicon, other: Lexicon, both: bool, work: Workspace, word: int) -> bool:
    """Adds the word's readings as a compound. Returns whether some split is beyond doubt.

    The head is from `lexicon`. With `both`, the other parts may also be from the `other`.
    """
    joints, letters = work.joints, lexicon.letters
    length = respell(work, letters, word, LOWER)
    segment = _find_joints(lexicon, other, both, work, length, False)
    end_count = find_ends(lexicon, work, length, False)
    unlisted = (
        segment
        and joints[segment, Joint.path_cost] < UNREACHED
        and joints[segment, Joint.lexeme] < 0
    )
    start = work.words[word, Word.start]
    if unlisted:
        copy(work.text, start, start + segment, work.spelling, 0)
    safe = False
    for head in range(max(1, segment), length - 1):
        after_hyphen = head == segment
        if joints[head, Joint.path_cost] < UNREACHED and (
            after_hyphen or length - head >= SHORTEST_HEAD
        ):
            known = work.words[word, Word.readings]
            flags = FREE if after_hyphen else HEAD
            joints[head, Joint.path_cost] += SHORT_PART_COST * max(0, SAFE_PART - (length - head))
            add_matches(lexicon, work, word, head, length, end_count, COMPOUND, LOWER, flags)
            shortest = min(joints[head, Joint.shortest_part], length - head)
            safe |= work.words[word, Word.readings] > known and (
                after_hyphen or shortest >= SAFE_PART
            )
    casing = work.words[word, Word.casing]
    if segment and joints[segment, Joint.path_cost] < UNREACHED and casing != LOWER:
        # The head may be a name: Etelä-Suomessa, ETELÄ-SUOMESSA.
        spelling = AS_WRITTEN if casing == TITLE else TITLE
        respell(work, letters, word, spelling)
        known = work.words[word, Word.readings]
        if lower(letters, work.spelling[segment]) != work.spelling[segment]:
            end_count = find_ends(lexicon, work, length, False)
            add_matches(lexicon, work, word, segment, length, end_count, COMPOUND, spelling, FREE)
        safe |= work.words[word, Word.readings] > known
    return safe


def add_restored_compounds(lexicon: Lexicon, work: Workspace, word: int) -> bool:
    """The same for a word that was typed without its diacritics: sahkoautoilija."""
    joints, length = work.joints, respell(work, lexicon.letters, word, LOWER)
    segment = _find_joints(lexicon, lexicon, False, work, length, True)
    end_count, safe = 0, False
    for head in range(max(1, segment), length - SHORTEST_RESTORED_PART + 1):
        if (
            joints[head, Joint.path_cost] < UNREACHED
            and joints[head, Joint.shortest_part] >= SHORTEST_RESTORED_PART
        ):
            end_count = end_count or find_ends(lexicon, work, length, True)
            known = work.words[word, Word.readings]
            _restore_modifiers(lexicon, work, head)
            add_matches(lexicon, work, word, head, length, end_count, RESTORED, LOWER, HEAD)
            respell(work, lexicon.letters, word, LOWER)
            shortest = min(joints[head, Joint.shortest_part], length - head)
            safe |= work.words[word, Word.readings] > known and shortest >= SAFE_PART
    return safe


def _restore_modifiers(lexicon: Lexicon, work: Workspace, joint: int) -> None:
    """Respells the parts before the joint as the lexicon spells them."""
    stems, joints, trail, spelling = lexicon.stems, work.joints, work.trail, work.spelling
    while joint:
        start, stem_end, lexeme = (
            joints[joint, Joint.part_start],
            joints[joint, Joint.stem_end],
            joints[joint, Joint.lexeme],
        )
        for last in range(walk(stems, lexicon.letters, spelling, start, stem_end, True, trail)):
            node, step = trail[last, Trail.node], last
            while (
                step and stems[node, Node.first_item] <= lexeme < stems[node + 1, Node.first_item]
            ):
                spelling[trail[step, Trail.position] - 1] = trail[step, Trail.letter]
                step = trail[step, Trail.previous]
        ending = joints[joint, Joint.link]
        while ending:
            spelling[stem_end] = lexicon.endings[ending, Node.label]
            ending, stem_end = lexicon.endings[ending, EndingNode.parent], stem_end + 1
        joint = start
