"""The steps that a word passes before the guesser: lexicon, case, shapes, diacritics, compounds."""

from collections.abc import Sequence

import numpy as np

from morph._native.loader import kernel
from morph.analysis import Origin
from morph.cascade.agreement import add_agreeing
from morph.cascade.compounds import add_compounds, add_restored_compounds
from morph.cascade.lookup import (
    EXACT,
    add_matches,
    fetch_nodes,
    find_ends,
    first_supplement,
    look_up,
)
from morph.cascade.spellings import (
    ANY_COST,
    NO_FLOOR,
    add_accented,
    add_rewritten,
    add_shortened,
    ask,
    commonness,
    lacks_accents,
)
from morph.cascade.workspace import (
    AS_NAME,
    AS_WRITTEN,
    CERTAIN,
    LOWER,
    MAX_LEMMAS,
    MAX_READINGS,
    REWRITTEN,
    TITLE,
    UPPER,
    End,
    Lemma,
    Proposal,
    Word,
    Workspace,
    add_lemma,
    add_reading,
    copy,
    respell,
)
from morph.errors import MorphError
from morph.lexicon.letters import FOREIGN, LAST_LETTER, Letter, is_dash, lower
from morph.lexicon.shapes import ACRONYM, NO_SHAPE, ROMAN
from morph.lexicon.tables import (
    BOUND,
    FREE,
    MAX_LENGTH,
    NATS,
    PREFIX_SLOTS,
    Lexicon,
    PatternRow,
    SupplementRow,
    TagRow,
    with_tail,
)

# The optional steps, by their names in a model's manifest.
STEPS = {
    "case": 1,
    "diacritics": 2,
    "compounds": 4,
    "names": 8,
    "rare names": 16,
    "as typed": 32,
    "agreement": 64,
    "rare words": 128,
    "capitals": 256,
    "small names": 512,
    "gaps": 0,  # a step of generation alone
}
CASE, DIACRITICS, COMPOUNDS, NAMES, RARE_NAMES, AS_TYPED, AGREEMENT, *_ = STEPS.values()
RARE_WORDS, CAPITALS, SMALL_NAMES = STEPS["rare words"], STEPS["capitals"], STEPS["small names"]

LEXICON, SHAPED, RESTORED = int(Origin.LEXICON), int(Origin.SHAPE), int(Origin.RESTORED)
USER = int(Origin.USER)
FULL_STOP = ord(".")
WORDS_FETCHED = 32
RARE = 4 * NATS  # about 50 uses in a billion words
SHORTEST_RESTORED_COMPOUND = 9
SAFE_RESTORATION = 5  # letters; a shorter word may fit by chance
SMALL_LETTER_COST = 3 * NATS
RAREST_SMALL_NAME = 2 * NATS  # less that cost
SURE_RULE = NATS  # the cost of a rewrite rule that applies even to common words
LONGEST_RIVALLED = 9  # letters, of a rare word that may also be an irregular spelling


def step_bits(names: Sequence[str]) -> int:
    return sum(STEPS[name] for name in names)


def lay_out(lexicon: Lexicon, work: Workspace, chunk: Sequence[str]) -> list[int]:
    """Clears the workspace for these words. Returns those that may have a shape."""
    try:
        text = np.frombuffer("".join(chunk).encode("utf-32-le"), np.int32)
    except UnicodeEncodeError as error:
        raise MorphError(f"a word is not valid Unicode: {error.reason}") from error
    work.text[: len(text)] = text
    work.lengths[: len(chunk)] = list(map(len, chunk))
    unusual = _begin(lexicon, work, len(chunk))
    return work.listed[:unusual].tolist() if unusual else []


@kernel
def _begin(lexicon: Lexicon, work: Workspace, count: int) -> int:
    work.pool[0], start, unusual = 1, 0, 0
    for word in range(count):
        end, capitals, is_ordinary = start + work.lengths[word], 0, work.lengths[word] > 1
        for index in range(start, end):
            is_capital = lower(lexicon.letters, work.text[index]) != work.text[index]
            capitals += is_capital
            is_ordinary &= (
                lexicon.letters[min(work.text[index], LAST_LETTER), Letter.kind] != FOREIGN
            )
            is_ordinary &= index == start or not is_capital
        small = end - start - capitals
        casing = LOWER if capitals == 0 else UPPER if capitals > max(1, small) else TITLE
        work.words[word, Word.start], work.words[word, Word.end] = start, end
        work.words[word, Word.casing], work.words[word, Word.shape] = casing, NO_SHAPE
        work.words[word, Word.lemmas] = work.words[word, Word.readings] = 0
        work.words[word, Word.repaired] = 0
        ask(work, word, 0, NO_FLOOR)
        work.listed[unusual] = word
        start, unusual = end, unusual + (not is_ordinary)
    return unusual


def _look_up_cases(
    lexicon: Lexicon, work: Workspace, word: int, steps: int, origin: int, flags: int
) -> None:
    casing = work.words[word, Word.casing]
    for spelling in (AS_WRITTEN, LOWER, TITLE):
        # Tausta may be tausta, and HELSINKI may be Helsinki.
        if spelling == AS_WRITTEN or (steps & CASE and spelling < casing):
            look_up(lexicon, work, word, spelling, origin, flags)


@kernel
def add_user_entries(lexicon: Lexicon, work: Workspace, count: int) -> None:
    for word in range(count):
        if _fits(work, word):
            _look_up_cases(lexicon, work, word, CASE, USER, FREE)


@kernel
def add_user_compounds(lexicon: Lexicon, own: Lexicon, work: Workspace, count: int) -> None:
    """Splits the words that neither lexicon lists, with parts from both."""
    for word in range(count):
        if _fits(work, word) and not _is_listed(work, word):
            add_compounds(own, lexicon, True, work, word)
            add_compounds(lexicon, own, True, work, word)


def _has_origin(work: Workspace, word: int, origin: int) -> bool:
    found = False
    for row in range(word * MAX_LEMMAS, word * MAX_LEMMAS + work.words[word, Word.lemmas]):
        found |= work.lemmas[row, Lemma.origin] == origin
    return found


def _is_listed(work: Workspace, word: int) -> bool:
    return _has_origin(work, word, LEXICON) or _has_origin(work, word, USER)


def _add_shape(lexicon: Lexicon, work: Workspace, word: int) -> None:
    start, stem = work.words[word, Word.start], work.words[word, Word.shape_end]
    pattern = work.words[word, Word.shape_pattern]
    length = work.words[word, Word.end] - start - stem
    if length > MAX_LENGTH:
        return
    for index in range(length):
        work.spelling[index] = lower(lexicon.letters, work.text[start + stem + index])
    for end in range(find_ends(lexicon, work, length, False)):
        key, tail = work.ends[end, End.node] * PREFIX_SLOTS, work.ends[end, End.tail]
        row = first_supplement(lexicon, pattern, key) if work.ends[end, End.position] == 0 else -1
        stop = lexicon.patterns[pattern + 1, PatternRow.first_supplement]
        while 0 <= row < stop and lexicon.supplements[row, SupplementRow.key] == key:
            tag = with_tail(lexicon, lexicon.supplements[row, SupplementRow.tag], tail)
            if tag >= 0:
                # The full stop of an ordinal belongs to its lemma; a case ending does not.
                kept = stem + (length == 1 and work.spelling[0] == FULL_STOP)
                place = copy(work.text, start, start + kept, work.pool, work.pool[0])
                lemma = add_lemma(work, lexicon.letters, word, place, SHAPED, AS_WRITTEN)
                add_reading(work.words, work.readings, word, lemma, tag, CERTAIN)
            row += 1


def _add_names(lexicon: Lexicon, work: Workspace, word: int) -> None:
    """Offers a capitalised word's common nouns as names too: Kapela, Kuusi."""
    lemmas, pool = work.lemmas, work.pool
    first = word * MAX_READINGS
    for row in range(first, first + work.words[word, Word.readings]):
        common, tag = (
            work.readings[row, Proposal.lemma],
            lexicon.tags[work.readings[row, Proposal.tag], TagRow.name_tag],
        )
        if (
            tag < 0
            or lemmas[common, Lemma.spelling] != LOWER
            or lemmas[common, Lemma.origin] == USER
        ):
            continue
        start, length = lemmas[common, Lemma.text], lemmas[common, Lemma.length]
        end = copy(pool, start, start + length + lemmas[common, Lemma.parts_length], pool, pool[0])
        written = work.words[word, Word.start]
        for index in range(min(length, work.words[word, Word.end] - written)):
            letter = work.text[written + index]
            kept = index == 0 or work.words[word, Word.casing] == TITLE
            if kept and lower(lexicon.letters, letter) == pool[start + index]:
                pool[pool[0] + index] = letter
        known = work.words[word, Word.lemmas]
        origin = lemmas[common, Lemma.origin]
        name = add_lemma(work, lexicon.letters, word, pool[0] + length, origin, AS_NAME)
        if work.words[word, Word.lemmas] > known:
            for column in (Lemma.parts_length, Lemma.commonness, Lemma.penalty):
                lemmas[name, column] = lemmas[common, column]
            pool[0] = end
        add_reading(work.words, work.readings, word, name, tag, CERTAIN)


def _trim(work: Workspace, word: int) -> bool:
    """Drops the hyphen that stands for a shared part (keski- ja, -kauppa), or a full stop."""
    start, end = work.words[word, Word.start], work.words[word, Word.end]
    if end - start > 1 and (is_dash(work.text[end - 1]) or work.text[end - 1] == FULL_STOP):
        work.words[word, Word.end] = end - 1
    elif end - start > 1 and is_dash(work.text[start]):
        work.words[word, Word.start] = start + 1
    else:
        return False
    return True


def _may_be_new_name(work: Workspace, word: int, steps: int) -> bool:
    """Whether a capitalised word is known only in lower case, or only through rare lemmas."""
    lemmas, first, rare = work.lemmas, word * MAX_LEMMAS, True
    for row in range(first, first + work.words[word, Word.lemmas]):
        rare &= lemmas[row, Lemma.commonness] < RARE and lemmas[row, Lemma.origin] == LEXICON
    lowered = lemmas[first, Lemma.spelling] == LOWER and lemmas[first, Lemma.origin] != USER
    return bool(steps & NAMES and lowered or steps & RARE_NAMES and rare)


def _may_have_more(work: Workspace, word: int) -> bool:
    """Whether a treebank can have missed readings of the word, as it seldom had it."""
    for row in range(word * MAX_LEMMAS, word * MAX_LEMMAS + work.words[word, Word.lemmas]):
        origin = work.lemmas[row, Lemma.origin]
        is_common = origin == LEXICON and work.lemmas[row, Lemma.commonness] >= RARE
        if is_common or origin in (USER, SHAPED):
            return False
    return _fits(work, word)


def _length(work: Workspace, word: int) -> int:
    return work.words[word, Word.end] - work.words[word, Word.start]


def _fits(work: Workspace, word: int) -> bool:
    return 0 < _length(work, word) <= MAX_LENGTH


def _has_readings(work: Workspace, word: int) -> bool:
    return work.words[word, Word.readings] > 0


def _is_lower(work: Workspace, word: int) -> bool:
    return work.words[word, Word.casing] == LOWER


def _try_lexicon(lexicon: Lexicon, work: Workspace, word: int, steps: int) -> None:
    if _fits(work, word):
        _look_up_cases(lexicon, work, word, steps, LEXICON, FREE)


def _try_shape(lexicon: Lexicon, work: Workspace, word: int) -> None:
    shape = work.words[word, Word.shape]
    if shape in (ROMAN, ACRONYM) or (shape != NO_SHAPE and not _has_readings(work, word)):
        _add_shape(lexicon, work, word)


def _try_trimmed(lexicon: Lexicon, work: Workspace, word: int, steps: int) -> None:
    applies = steps & COMPOUNDS and _fits(work, word) and not _has_readings(work, word)
    if applies and _trim(work, word):
        _look_up_cases(lexicon, work, word, steps, LEXICON, FREE | BOUND)


def _try_capitals(lexicon: Lexicon, work: Workspace, word: int, steps: int) -> None:
    """A name or acronym that was typed in small letters."""
    if steps & CASE and not steps & NAMES and work.words[word, Word.casing] != UPPER:
        look_up(lexicon, work, word, TITLE, LEXICON, FREE)
        look_up(lexicon, work, word, UPPER, LEXICON, FREE)


def _hides_marks(work: Workspace, word: int) -> bool:
    """Capitals do even in careful text: ΧΩΡΑ is χώρα, and Işık is ışık."""
    is_dotless = work.text[work.words[word, Word.start]] == ord("I")
    return work.words[word, Word.casing] == UPPER or is_dotless


def _is_restorable(lexicon: Lexicon, work: Workspace, word: int, steps: int) -> bool:
    wanted = steps & DIACRITICS and not _has_readings(work, word)
    return bool(wanted) and (bool(steps & AS_TYPED) or lacks_accents(lexicon, work, word))


def _add_small_names(lexicon: Lexicon, work: Workspace, word: int) -> None:
    """Chat and queries have no capitals. The ranker keeps only the names that are likely."""
    ask(work, word, SMALL_LETTER_COST, RAREST_SMALL_NAME)
    length = respell(work, lexicon.letters, word, TITLE)
    end_count = find_ends(lexicon, work, length, False)
    add_matches(lexicon, work, word, 0, length, end_count, RESTORED, REWRITTEN, FREE | EXACT)


def _try_rivals(lexicon: Lexicon, work: Workspace, word: int, steps: int) -> None:
    """A listed word may still be another as it was typed: ze for że."""
    if not steps & AS_TYPED or _has_origin(work, word, USER) or _length(work, word) < 2:
        return
    own = commonness(work, word)
    is_word = _has_origin(work, word, LEXICON) or work.words[word, Word.shape] == ACRONYM
    if steps & DIACRITICS and is_word:
        add_accented(lexicon, work, word, True)
    if is_word:
        add_rewritten(lexicon, work, word, own - RARE, SURE_RULE)
    if own < RARE and _length(work, word) <= LONGEST_RIVALLED and _is_lower(work, word):
        add_rewritten(lexicon, work, word, own + RARE, ANY_COST)
    if steps & SMALL_NAMES and is_word and _is_lower(work, word) and _length(work, word) > 3:
        _add_small_names(lexicon, work, word)


def _try_rewrites(lexicon: Lexicon, work: Workspace, word: int, steps: int, is_safe: bool) -> None:
    if steps & AS_TYPED:
        add_rewritten(lexicon, work, word, NO_FLOOR, SURE_RULE if is_safe else ANY_COST)


# These return whether they found a reading that is beyond doubt.


def _try_diacritics(lexicon: Lexicon, work: Workspace, word: int, steps: int) -> bool:
    found = False
    if steps & CAPITALS and _hides_marks(work, word):
        found = add_accented(lexicon, work, word, False)
        for row in range(word * MAX_LEMMAS, word * MAX_LEMMAS + work.words[word, Word.lemmas]):
            work.lemmas[row, Lemma.penalty] = 0  # as nothing was mistyped
    elif steps & AS_TYPED and steps & DIACRITICS:
        found = add_accented(lexicon, work, word, False)
    elif _is_restorable(lexicon, work, word, steps):
        _look_up_cases(lexicon, work, word, steps, RESTORED, FREE)
        found = _has_readings(work, word)
    return found and _length(work, word) >= SAFE_RESTORATION


def _try_lengthening(lexicon: Lexicon, work: Workspace, word: int, steps: int) -> bool:
    return bool(steps & AS_TYPED) and add_shortened(lexicon, work, word)


def _try_agreement(lexicon: Lexicon, work: Workspace, word: int, steps: int) -> bool:
    return bool(steps & AGREEMENT) and add_agreeing(lexicon, work, word)


def _try_compounds(lexicon: Lexicon, work: Workspace, word: int, steps: int) -> bool:
    return bool(steps & COMPOUNDS) and add_compounds(lexicon, lexicon, False, work, word)


def _try_restored_compounds(lexicon: Lexicon, work: Workspace, word: int, steps: int) -> bool:
    if not steps & COMPOUNDS or _length(work, word) < SHORTEST_RESTORED_COMPOUND:
        return False
    ask(work, word, 0, NO_FLOOR)
    return _is_restorable(lexicon, work, word, steps) and add_restored_compounds(
        lexicon, work, word
    )


def _analyse(lexicon: Lexicon, work: Workspace, word: int, steps: int) -> bool:
    """Adds what the lexicon can say of the word. Returns whether the guesser can be spared."""
    _try_lexicon(lexicon, work, word, steps)
    _try_shape(lexicon, work, word)
    _try_trimmed(lexicon, work, word, steps)
    if not _fits(work, word):
        return True
    if _has_readings(work, word):
        is_settled = _is_lower(work, word) or not _may_be_new_name(work, word, steps)
        _try_rivals(lexicon, work, word, steps)
        return is_settled
    _try_capitals(lexicon, work, word, steps)
    is_safe = _try_diacritics(lexicon, work, word, steps)
    is_safe |= _try_lengthening(lexicon, work, word, steps)
    is_safe |= _try_agreement(lexicon, work, word, steps)
    is_safe |= _try_compounds(lexicon, work, word, steps)
    is_safe |= _try_restored_compounds(lexicon, work, word, steps)
    _try_rewrites(lexicon, work, word, steps, is_safe)
    return is_safe and _is_lower(work, word)


@kernel
def propose(lexicon: Lexicon, work: Workspace, count: int, steps: int) -> int:
    """Runs the cascade. Lists the words that the guesser should see, and returns their number."""
    wanted = 0
    for word in range(count):
        if word % WORDS_FETCHED == 0:
            fetch_nodes(lexicon, work, word, min(count, word + WORDS_FETCHED))
        is_settled = _analyse(lexicon, work, word, steps)
        if not is_settled or (steps & RARE_WORDS and _may_have_more(work, word)):
            work.listed[wanted] = word
            wanted += 1
        if steps & CASE and not _is_lower(work, word):
            _add_names(lexicon, work, word)
    return wanted
