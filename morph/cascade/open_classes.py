"""Readings that a new word gets whatever the guesser thinks: a name may always be its own lemma."""

from morph._native.loader import kernel
from morph.analysis import Origin
from morph.cascade.lookup import find_ends, first_supplement
from morph.cascade.workspace import (
    AS_WRITTEN,
    CERTAIN,
    LOWER,
    MAX_LEMMAS,
    End,
    Lemma,
    Word,
    Workspace,
    add_lemma,
    add_reading,
    copy,
    copy_string,
    respell,
)
from morph.lexicon.tables import (
    MAX_LENGTH,
    NATS,
    PREFIX_SLOTS,
    Lexicon,
    OpenClassRow,
    PatternRow,
    SupplementRow,
    takes_tail,
    with_tail,
)

LEXICON, USER, GUESS = int(Origin.LEXICON), int(Origin.USER), int(Origin.GUESS)
SHAPE = int(Origin.SHAPE)
SHORTEST_STEM = 2
FAMILIAR = 7 * NATS  # about a thousand uses in a billion words


def _is_new(work: Workspace, word: int) -> bool:
    """A name that is spelt like a form of a rare word is new too."""
    length = work.words[word, Word.end] - work.words[word, Word.start]
    is_new = SHORTEST_STEM <= length <= MAX_LENGTH
    least = 0 if work.words[word, Word.casing] == LOWER else FAMILIAR
    for row in range(word * MAX_LEMMAS, word * MAX_LEMMAS + work.words[word, Word.lemmas]):
        origin, common = work.lemmas[row, Lemma.origin], work.lemmas[row, Lemma.commonness]
        is_listed = origin == LEXICON and (
            common >= least or work.lemmas[row, Lemma.length] == length
        )
        is_new &= origin != USER and origin != SHAPE and not is_listed
    return is_new


def _add_member(lexicon: Lexicon, work: Workspace, word: int, kind: int, end: int) -> None:
    """Adds the readings that the class has for one of the word's possible endings."""
    classes, supplements = lexicon.open_classes, lexicon.supplements
    pattern, key = classes[kind, OpenClassRow.pattern], work.ends[end, End.node] * PREFIX_SLOTS
    row, stem = first_supplement(lexicon, pattern, key), work.ends[end, End.position]
    if row < 0 or not takes_tail(classes, lexicon.text, kind, work.spelling, 0, stem):
        return
    stop, start = (
        lexicon.patterns[pattern + 1, PatternRow.first_supplement],
        work.words[word, Word.start],
    )
    while row < stop and supplements[row, SupplementRow.key] == key:
        tag = with_tail(lexicon, supplements[row, SupplementRow.tag], work.ends[end, End.tail])
        if tag >= 0:
            place = copy(work.text, start, start + stem, work.pool, work.pool[0])
            place = copy_string(lexicon.text, classes[kind, OpenClassRow.add], work.pool, place)
            casing = AS_WRITTEN if classes[kind, OpenClassRow.is_name] else LOWER
            lemma = add_lemma(work, lexicon.letters, word, place, GUESS, casing)
            if lemma >= 0:
                work.lemmas[lemma, Lemma.firm] = 1
            chance = CERTAIN * classes[kind, OpenClassRow.per_cent] // 100
            add_reading(work.words, work.readings, word, lemma, tag, chance)
        row += 1


@kernel
def add_open_classes(lexicon: Lexicon, work: Workspace, count: int) -> None:
    classes = lexicon.open_classes
    for word in range(count):
        if not _is_new(work, word):
            continue
        length, is_name = (
            respell(work, lexicon.letters, word, LOWER),
            work.words[word, Word.casing] != LOWER,
        )
        for end in range(find_ends(lexicon, work, length, False)):
            # A name takes no tail here: any name that ends in -pa or -ko would get a second lemma.
            is_usable = work.ends[end, End.position] >= SHORTEST_STEM and not (
                is_name and work.ends[end, End.tail] >= 0
            )
            for kind in range(len(classes) if is_usable else 0):
                if classes[kind, OpenClassRow.is_name] == is_name:
                    _add_member(lexicon, work, word, kind, end)
