"""The steps that a word passes before the guesser: lexicon, case, shapes, diacritics, compounds."""

from collections.abc import Sequence

import numpy as np

from morph._native.loader import kernel
from morph.analysis import Origin
from morph.arrays.ragged import Table
from morph.cascade.compounds import add_compounds, add_restored_compounds
from morph.cascade.lookup import add_matches, fetch_stems, find_ends, first_supplement
from morph.cascade.workspace import (
    AS_NAME,
    AS_WRITTEN,
    CASING,
    CERTAIN,
    COMMONNESS,
    END,
    LEMMA,
    LEMMAS,
    LENGTH,
    LOWER,
    MAX_LEMMAS,
    MAX_READINGS,
    NODE,
    ORIGIN,
    PARTS_LENGTH,
    PENALTY,
    POSITION,
    READINGS,
    SHAPE,
    SHAPE_END,
    SHAPE_PATTERN,
    SPELLING,
    START,
    TAG_ID,
    TAIL,
    TEXT,
    TITLE,
    UPPER,
    Workspace,
    add_lemma,
    add_reading,
    copy,
    respell,
)
from morph.errors import MorphError
from morph.lexicon.letters import ACCENTED_LETTER, FOREIGN, KIND, LAST_LETTER, is_dash, lower
from morph.lexicon.shapes import ACRONYM, NO_SHAPE, ROMAN
from morph.lexicon.tables import (
    BOUND,
    FIRST_SUPPLEMENT,
    FREE,
    KEY,
    MAX_LENGTH,
    NAME_TAG,
    NATS,
    PREFIX_SLOTS,
    TAG,
    Lexicon,
    with_tail,
)

# The optional steps, by their names in a model's manifest.
STEPS = {"case": 1, "diacritics": 2, "compounds": 4, "names": 8, "rare names": 16}
CASE, DIACRITICS, COMPOUNDS, NAMES, RARE_NAMES = STEPS.values()

LEXICON, SHAPED, RESTORED = int(Origin.LEXICON), int(Origin.SHAPE), int(Origin.RESTORED)
USER = int(Origin.USER)
FULL_STOP = ord(".")
WORDS_FETCHED = 32
RARE = 4 * NATS  # about 50 uses in a billion words
SHORTEST_RESTORED_COMPOUND = 9
SAFE_RESTORATION = 5  # letters; a shorter word may fit by chance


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
            is_ordinary &= lexicon.letters[min(work.text[index], LAST_LETTER), KIND] != FOREIGN
            is_ordinary &= index == start or not is_capital
        small = end - start - capitals
        casing = LOWER if capitals == 0 else UPPER if capitals > max(1, small) else TITLE
        work.words[word, START], work.words[word, END] = start, end
        work.words[word, CASING], work.words[word, SHAPE] = casing, NO_SHAPE
        work.words[word, LEMMAS] = work.words[word, READINGS] = 0
        work.listed[unusual] = word
        start, unusual = end, unusual + (not is_ordinary)
    return unusual


def look_up(
    lexicon: Lexicon, work: Workspace, word: int, spelling: int, origin: int, flags: int
) -> None:
    length = respell(work, lexicon.letters, word, spelling)
    end_count = find_ends(lexicon, work, length, origin == RESTORED)
    add_matches(lexicon, work, word, 0, length, end_count, origin, spelling, flags)


def _look_up_cases(
    lexicon: Lexicon, work: Workspace, word: int, steps: int, origin: int, flags: int
) -> None:
    casing = work.words[word, CASING]
    for spelling in (AS_WRITTEN, LOWER, TITLE):
        # Tausta may be tausta, and HELSINKI may be Helsinki.
        if spelling == AS_WRITTEN or (steps & CASE and spelling < casing):
            look_up(lexicon, work, word, spelling, origin, flags)


@kernel
def add_user_entries(lexicon: Lexicon, work: Workspace, count: int) -> None:
    for word in range(count):
        if 0 < work.words[word, END] - work.words[word, START] <= MAX_LENGTH:
            _look_up_cases(lexicon, work, word, CASE, USER, FREE)


def _add_shape(lexicon: Lexicon, work: Workspace, word: int) -> None:
    start, stem = work.words[word, START], work.words[word, SHAPE_END]
    pattern = work.words[word, SHAPE_PATTERN]
    length = work.words[word, END] - start - stem
    if length > MAX_LENGTH:
        return
    for index in range(length):
        work.spelling[index] = lower(lexicon.letters, work.text[start + stem + index])
    for end in range(find_ends(lexicon, work, length, False)):
        key, tail = work.ends[end, NODE] * PREFIX_SLOTS, work.ends[end, TAIL]
        row = first_supplement(lexicon, pattern, key) if work.ends[end, POSITION] == 0 else -1
        stop = lexicon.patterns[pattern + 1, FIRST_SUPPLEMENT]
        while 0 <= row < stop and lexicon.supplements[row, KEY] == key:
            tag = with_tail(lexicon, lexicon.supplements[row, TAG], tail)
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
    for row in range(first, first + work.words[word, READINGS]):
        common, tag = work.readings[row, LEMMA], lexicon.tags[work.readings[row, TAG_ID], NAME_TAG]
        if tag < 0 or lemmas[common, SPELLING] != LOWER or lemmas[common, ORIGIN] == USER:
            continue
        start, length = lemmas[common, TEXT], lemmas[common, LENGTH]
        end = copy(pool, start, start + length + lemmas[common, PARTS_LENGTH], pool, pool[0])
        written = work.words[word, START]
        for index in range(min(length, work.words[word, END] - written)):
            letter = work.text[written + index]
            kept = index == 0 or work.words[word, CASING] == TITLE
            if kept and lower(lexicon.letters, letter) == pool[start + index]:
                pool[pool[0] + index] = letter
        known = work.words[word, LEMMAS]
        origin = lemmas[common, ORIGIN]
        name = add_lemma(work, lexicon.letters, word, pool[0] + length, origin, AS_NAME)
        if work.words[word, LEMMAS] > known:
            for column in (PARTS_LENGTH, COMMONNESS, PENALTY):
                lemmas[name, column] = lemmas[common, column]
            pool[0] = end
        add_reading(work.words, work.readings, word, name, tag, CERTAIN)


def _trim(work: Workspace, word: int) -> bool:
    """Drops the hyphen that stands for a shared part (keski- ja, -kauppa), or a full stop."""
    start, end = work.words[word, START], work.words[word, END]
    if end - start > 1 and (is_dash(work.text[end - 1]) or work.text[end - 1] == FULL_STOP):
        work.words[word, END] = end - 1
    elif end - start > 1 and is_dash(work.text[start]):
        work.words[word, START] = start + 1
    else:
        return False
    return True


def _lacks_accents(letters: Table, work: Workspace, word: int) -> bool:
    accents = 0
    for index in range(work.words[word, START], work.words[word, END]):
        accents += letters[min(work.text[index], LAST_LETTER), KIND] == ACCENTED_LETTER
    return accents == 0


def _may_be_new_name(work: Workspace, word: int, steps: int) -> bool:
    """Whether a capitalised word is known only in lower case, or only through rare lemmas."""
    lemmas, first, rare = work.lemmas, word * MAX_LEMMAS, True
    for row in range(first, first + work.words[word, LEMMAS]):
        rare &= lemmas[row, COMMONNESS] < RARE and lemmas[row, ORIGIN] == LEXICON
    lowered = lemmas[first, SPELLING] == LOWER and lemmas[first, ORIGIN] != USER
    return bool(steps & NAMES and lowered or steps & RARE_NAMES and rare)


def _analyse(lexicon: Lexicon, work: Workspace, word: int, steps: int) -> bool:
    """Adds what the lexicon can say of the word. Returns whether that is beyond doubt."""
    words = work.words
    length, casing, shape = (
        words[word, END] - words[word, START],
        words[word, CASING],
        words[word, SHAPE],
    )
    fits = 0 < length <= MAX_LENGTH
    if fits:
        _look_up_cases(lexicon, work, word, steps, LEXICON, FREE)
    if shape != NO_SHAPE and (words[word, READINGS] == 0 or shape in (ROMAN, ACRONYM)):
        _add_shape(lexicon, work, word)
    if words[word, READINGS] == 0 and fits and steps & COMPOUNDS and _trim(work, word):
        _look_up_cases(lexicon, work, word, steps, LEXICON, FREE | BOUND)
    if words[word, READINGS] or not fits:
        return not fits or casing == LOWER or not _may_be_new_name(work, word, steps)
    if steps & CASE and not steps & NAMES and casing != UPPER:
        look_up(lexicon, work, word, TITLE, LEXICON, FREE)
        look_up(lexicon, work, word, UPPER, LEXICON, FREE)
    safe = False
    restorable = steps & DIACRITICS and _lacks_accents(lexicon.letters, work, word)
    if restorable and words[word, READINGS] == 0:
        _look_up_cases(lexicon, work, word, steps, RESTORED, FREE)
        safe = words[word, READINGS] > 0 and length >= SAFE_RESTORATION
    if steps & COMPOUNDS:
        safe |= add_compounds(lexicon, work, word)
        if restorable and length >= SHORTEST_RESTORED_COMPOUND and words[word, READINGS] == 0:
            safe = add_restored_compounds(lexicon, work, word)
    return safe and casing == LOWER


@kernel
def propose(lexicon: Lexicon, work: Workspace, count: int, steps: int) -> int:
    """Runs the cascade. Lists the words that the guesser should see, and returns their number."""
    wanted = 0
    for word in range(count):
        if word % WORDS_FETCHED == 0:
            fetch_stems(lexicon, work, word, min(count, word + WORDS_FETCHED))
        if not _analyse(lexicon, work, word, steps):
            work.listed[wanted] = word
            wanted += 1
        if steps & CASE and work.words[word, CASING] != LOWER:
            _add_names(lexicon, work, word)
    return wanted
