"""Scores a word's candidate readings without context, then prunes, sorts and writes them out."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from morph._native.loader import Rows, inlined, kernel
from morph.analysis import ORIGIN_NAMES, Origin
from morph.arrays.ragged import Table, columns
from morph.cascade.workspace import (
    AS_NAME,
    AS_WRITTEN,
    CERTAIN,
    CHUNK,
    FEATURES,
    LOWER,
    MAX_LEMMAS,
    MAX_READINGS,
    REWRITTEN,
    Lemma,
    Proposal,
    Word,
    Workspace,
    add_lemma,
    add_reading,
    copy,
    fetch_proposals,
    is_lemma,
    respell,
)
from morph.lexicon.letters import NINE, ZERO, lower, mix
from morph.lexicon.tables import MAX_LENGTH, NATS, Lexicon, TagRow, TailRow, stands_at
from morph.lexicon.tagset import UNKNOWN_TAG_ID

WEIGHTS = 1 << 20  # hashed features; a weight for each tag follows them
LOGIT = 256  # logits and weights are integers, in this many steps a nat
WORDS_AHEAD = 2
USER_BONUS = 64 * LOGIT
USER, COMPOUND, GUESS, UNKNOWN = map(
    int, (Origin.USER, Origin.COMPOUND, Origin.GUESS, Origin.UNKNOWN)
)
LEXICON, RESTORED = int(Origin.LEXICON), int(Origin.RESTORED)

# A word's kind is the origin of its best reading, and whether it has capitals. Its logits are
# scaled by its sharpness, and its scores add up to its ceiling. Both are in ten-thousandths.
Trust = columns("sharpness ceiling")
KINDS = [name + case for name in ORIGIN_NAMES for case in ("", ", capitalised")]


class Ranker(NamedTuple):
    """A word's best reading always stays; the others must pass these limits."""

    weights: Table  # empty where no treebank taught any
    least_score: int
    least_share: int  # of a doubtful lemma
    most: int
    trust: Table  # a row for each kind of word


def kind_of(origin: int, is_capitalised: bool) -> int:
    return 2 * origin + is_capitalised


def trust_table(calibration: Mapping[str, Sequence[float]]) -> Table:
    """From a manifest's figures, which it lists by the names in KINDS."""
    rows = [calibration.get(name, (1, 1)) for name in KINDS]
    return np.rint(np.array(rows) * CERTAIN).astype(np.int32)


WordOut = columns("readings_end tail")  # the tail is that of its first reading
Out = columns("lemma tag score origin")
LemmaOut = columns("text_end parts_end")  # in `lemma_text` and `parts_text`


class Results(NamedTuple):
    words: Rows
    readings: Rows
    lemmas: Rows
    lemma_text: Table
    parts_text: Table


def new_results(work: Workspace) -> Results:
    sizes = (CHUNK, len(WordOut)), (len(work.readings), len(Out)), (len(work.lemmas), len(LemmaOut))
    return Results(*(np.empty(size, np.int32) for size in (*sizes, *[len(work.pool)] * 2)))


def _hash_form(letters: Table, work: Workspace, start: int, end: int) -> int:
    hashed = 0
    for index in range(start, end):
        hashed = mix(hashed, lower(letters, work.text[index]))
    return hashed


def describe(lexicon: Lexicon, work: Workspace, word: int) -> None:
    """Sets each reading's order to its prior logit, and lists its features in `work.features`."""
    lemmas, readings, words = work.lemmas, work.readings, work.words
    start, end = words[word, Word.start], words[word, Word.end]
    form = _hash_form(lexicon.letters, work, start, end)
    ending = _hash_form(lexicon.letters, work, max(start, end - 3), end)
    last = _hash_form(lexicon.letters, work, max(start, end - 1), end)
    numeric = end > start and ZERO <= work.text[start] <= NINE
    look = words[word, Word.casing] + 4 * (words[word, Word.shape] + 1) + 64 * numeric
    last_entry = last_category = last_probability = -1
    for index in range(words[word, Word.readings]):
        row = word * MAX_READINGS + index
        entry, tag_id = readings[row, Proposal.lemma], readings[row, Proposal.tag]
        lemma, origin = lemmas[entry, Lemma.hash], lemmas[entry, Lemma.origin]
        tag, category = lexicon.tags[tag_id, TagRow.hash], lexicon.tags[tag_id, TagRow.category]
        source = mix(origin + 8 * lemmas[entry, Lemma.spelling], look << 8)
        probability = readings[row, Proposal.probability]
        if (entry, category, probability) == (last_entry, last_category, last_probability):
            # Most readings differ from the one before only in their tag.
            readings[row, Proposal.order] = readings[row - 1, Proposal.order]
            for slot in range(FEATURES):
                work.features[index, slot] = work.features[index - 1, slot]
        else:
            evidence = lemmas[entry, Lemma.commonness] - lemmas[entry, Lemma.penalty]
            doubt = 0
            if probability < CERTAIN:
                doubt = int(math.log(CERTAIN / max(1, probability)) * NATS)
            prior = (3 * evidence - 4 * doubt) * LOGIT // (4 * NATS)
            readings[row, Proposal.order] = prior + (USER_BONUS if origin == USER else 0)
            unchanged = int(lemma == form)
            common = lemmas[entry, Lemma.commonness] // NATS
            for slot, feature in (
                (0, mix(lemma, 64)),
                (1, mix(lemma, category)),
                (2, mix(mix(lemma, category), source)),
                (3, mix(mix(form, lemma), category)),
                (7, mix(ending, 2 * category + unchanged)),
                (8, source),
                (9, mix(source, 2 * category + unchanged)),
                (10, mix(source, common // 2)),
                (11, mix(category, common << 5)),
                (12, mix(origin, (evidence // NATS + 1024) << 3)),
                (13, mix(source, doubt // (NATS // 2))),
                (14, mix(source, 2 * min(end - start, 14) + unchanged)),
            ):
                _note(work, index, slot, feature)
        _note(work, index, 4, mix(mix(form, lemma), tag))
        _note(work, index, 5, mix(ending, tag))
        _note(work, index, 6, mix(mix(last, tag), source))
        work.features[index, FEATURES - 1] = WEIGHTS + tag_id
        last_entry, last_category, last_probability = entry, category, probability


@inlined
def _note(work: Workspace, index: int, slot: int, feature: int) -> None:
    work.features[index, slot] = mix(feature, slot << 24) & (WEIGHTS - 1)


def _score(lexicon: Lexicon, work: Workspace, word: int, weights: Table) -> None:
    """Scores are shares of the word's uses if there are weights, or else probabilities."""
    readings, first, count = work.readings, word * MAX_READINGS, work.words[word, Word.readings]
    if count > 1:
        describe(lexicon, work, word)
    best = -(1 << 30)
    for index in range(count):
        logit = readings[first + index, Proposal.order] if count > 1 else 0
        for slot in range(FEATURES if count > 1 and len(weights) else 0):
            logit += weights[work.features[index, slot]]
        readings[first + index, Proposal.order] = logit
        best = max(best, logit)
    total = 0.0
    for row in range(first, first + count):
        total += math.exp((readings[row, Proposal.order] - best) / LOGIT)
    for row in range(first, first + count):
        share = int(
            CERTAIN * math.exp((readings[row, Proposal.order] - best) / LOGIT) / total + 0.5
        )
        readings[row, Proposal.score] = max(
            1, share if len(weights) else readings[row, Proposal.probability]
        )
        work.lemmas[readings[row, Proposal.lemma], Lemma.share] += readings[row, Proposal.score]


def _calibrate(work: Workspace, word: int, trust: Table) -> None:
    """Leaves an unknown word room for the reading that nothing proposed."""
    readings, first = work.readings, word * MAX_READINGS
    last, best = first + work.words[word, Word.readings], first
    for row in range(first, last):
        best = row if readings[row, Proposal.order] > readings[best, Proposal.order] else best
    origin = work.lemmas[readings[best, Proposal.lemma], Lemma.origin]
    kind = kind_of(origin, work.words[word, Word.casing] != LOWER)
    if trust[kind, Trust.sharpness] == trust[kind, Trust.ceiling] == CERTAIN:
        return
    scale, top = trust[kind, Trust.sharpness] / (CERTAIN * LOGIT), readings[best, Proposal.order]
    total = 0.0
    for row in range(first, last):
        total += math.exp((readings[row, Proposal.order] - top) * scale)
    for row in range(first, last):
        share = math.exp((readings[row, Proposal.order] - top) * scale) / total
        readings[row, Proposal.score] = max(1, int(trust[kind, Trust.ceiling] * share + 0.5))


def _shown_origin(work: Workspace, word: int, lemma: int) -> int:
    origin = work.lemmas[lemma, Lemma.origin]
    is_restored = work.words[word, Word.repaired] and origin in (LEXICON, COMPOUND)
    return RESTORED if is_restored else origin


def _is_doubtful(work: Workspace, word: int, lemma: int) -> bool:
    origin, spelling = work.lemmas[lemma, Lemma.origin], work.lemmas[lemma, Lemma.spelling]
    if work.lemmas[lemma, Lemma.firm]:
        return False
    if origin == RESTORED:
        return spelling == REWRITTEN or work.words[word, Word.casing] != LOWER
    return origin in (COMPOUND, GUESS) or spelling == AS_NAME


def _merge_twins(work: Workspace, word: int, shares: bool) -> None:
    """Makes one of the readings that several steps proposed; the others get no score."""
    lemmas, readings, first = work.lemmas, work.readings, word * MAX_READINGS
    for later in range(word * MAX_LEMMAS + 1, word * MAX_LEMMAS + work.words[word, Word.lemmas]):
        for earlier in range(word * MAX_LEMMAS, later):
            if lemmas[earlier, Lemma.hash] != lemmas[later, Lemma.hash] or not is_lemma(
                lemmas, work.pool, earlier, lemmas[later, Lemma.text], lemmas[later, Lemma.length]
            ):
                continue
            for twin in range(first, first + work.words[word, Word.readings]):
                for row in range(first, twin if readings[twin, Proposal.lemma] == later else first):
                    same = readings[row, Proposal.tag] == readings[twin, Proposal.tag]
                    if (
                        same
                        and readings[row, Proposal.lemma] == earlier
                        and readings[row, Proposal.score]
                    ):
                        if shares:
                            gain = min(
                                readings[twin, Proposal.score],
                                CERTAIN - readings[row, Proposal.score],
                            )
                            readings[row, Proposal.score] += gain
                            lemmas[earlier, Lemma.share] += gain
                        readings[twin, Proposal.score] = 0
                        lemmas[earlier, Lemma.firm] |= lemmas[later, Lemma.firm]


def _sort(readings: Table, first: int, count: int, order: Table) -> None:
    for index in range(count):
        row, place = first + index, index
        while place:
            other = order[place - 1]
            gap = readings[row, Proposal.score] - readings[other, Proposal.score]
            if gap < 0 or (
                gap == 0 and readings[row, Proposal.order] <= readings[other, Proposal.order]
            ):
                break
            order[place] = other
            place -= 1
        order[place] = row


def _splitting_tail(lexicon: Lexicon, work: Workspace, word: int, tag: int) -> int:
    """The longest tail that gives this tag, ends the word and is a word itself; or -1."""
    start, end = work.words[word, Word.start], work.words[word, Word.end]
    found, longest, bits = -1, 0, lexicon.tags[tag, TagRow.splitting_tails]
    for tail in range(len(lexicon.tails) if bits and end - start <= MAX_LENGTH else 0):
        string = lexicon.tails[tail, TailRow.text]
        length = lexicon.text[string]
        if not (bits & lexicon.tails[tail, TailRow.bit] and longest < length < end - start):
            continue
        respell(work, lexicon.letters, word, LOWER)
        if stands_at(lexicon.text, string, work.spelling, end - start - length, end - start):
            found, longest = tail, length
    return found


@kernel
def rank(
    lexicon: Lexicon,
    work: Workspace,
    count: int,
    ranker: Ranker,
    results: Results,
) -> tuple[int, int]:
    """Writes each word's kept readings, best first. Returns the numbers of readings and lemmas."""
    weights, least_score, least_share, most, trust = ranker
    lemmas, readings, pool = work.lemmas, work.readings, work.pool
    written = lemma_count = lemma_end = parts_end = 0
    for word in range(count):
        fetch_proposals(work, min(word + WORDS_AHEAD, count))
        if work.words[word, Word.readings] == 0:
            end = copy(
                work.text, work.words[word, Word.start], work.words[word, Word.end], pool, pool[0]
            )
            lemma = add_lemma(work, lexicon.letters, word, end, UNKNOWN, AS_WRITTEN)
            add_reading(work.words, readings, word, lemma, UNKNOWN_TAG_ID, CERTAIN)
        _score(lexicon, work, word, weights)
        _calibrate(work, word, trust)
        _merge_twins(work, word, len(weights) > 0)
        _sort(readings, word * MAX_READINGS, work.words[word, Word.readings], work.order)
        first = written
        for place in range(work.words[word, Word.readings]):
            row = work.order[place]
            lemma, score = readings[row, Proposal.lemma], readings[row, Proposal.score]
            if place and (score < max(1, least_score) or written - first >= most):
                break
            if (
                place
                and lemmas[lemma, Lemma.share] < least_share
                and _is_doubtful(work, word, lemma)
            ):
                continue
            if lemmas[lemma, Lemma.output] < 0:
                start, end = (
                    lemmas[lemma, Lemma.text],
                    lemmas[lemma, Lemma.text] + lemmas[lemma, Lemma.length],
                )
                lemma_end = copy(pool, start, end, results.lemma_text, lemma_end)
                last = end + lemmas[lemma, Lemma.parts_length]
                parts_end = copy(pool, end, last, results.parts_text, parts_end)
                results.lemmas[lemma_count, LemmaOut.text_end] = lemma_end
                results.lemmas[lemma_count, LemmaOut.parts_end] = parts_end
                lemmas[lemma, Lemma.output] = lemma_count
                lemma_count += 1
            results.readings[written, Out.lemma] = lemmas[lemma, Lemma.output]
            results.readings[written, Out.tag] = readings[row, Proposal.tag]
            results.readings[written, Out.score] = score
            results.readings[written, Out.origin] = _shown_origin(work, word, lemma)
            written += 1
        results.words[word, WordOut.readings_end] = written
        tail = _splitting_tail(lexicon, work, word, results.readings[first, Out.tag])
        results.words[word, WordOut.tail] = tail
    return written, lemma_count
