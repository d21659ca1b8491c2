"""Tells the sentences that are not in the model's language, from the model's own evidence.

Each word has log odds of being foreign, and a sentence is foreign if theirs add up to enough.
A known word speaks against it. An unknown one speaks for it as much as the lexicon is large, and
as its letters are unlike the lexicon's.
"""

import math
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from morph._native.loader import kernel
from morph.analysis import AnalysisBatch, Origin
from morph.arrays.buffers import strings_of, take
from morph.arrays.ragged import Ids, Table, distinct
from morph.arrays.trie import Node
from morph.lexicon.letters import FOREIGN, LAST_LETTER, Letter, lower
from morph.lexicon.tables import Lexicon
from morph.lexicon.tagset import Tagset

# A letter's code. Those of the alphabet follow, and share codes if there are too many.
WORD_START, OTHER_LETTER, NO_LETTER, FIRST_LETTER = range(4)
MOST_CODES = 64
TRUSTED_LETTERS = 8000  # fewer than these in the lexicon's stems tell less of its spelling
FEW_LEXEMES = 300  # a lexicon k² times this size lacks about one word in k
CLOSED_CLASSES = strings_of(["ADP", "CCONJ", "SCONJ", "PRON"])

# How a word was analysed.
KNOWN, PIECED, NEW, NO_EVIDENCE = range(4)
KINDS = np.full(len(Origin), NEW, np.int32)
KINDS[[Origin.LEXICON, Origin.USER]] = KNOWN
KINDS[[Origin.COMPOUND, Origin.RESTORED]] = PIECED
KINDS[Origin.SHAPE] = NO_EVIDENCE

# In nats. Short words are known by chance in any language.
KNOWN_A_LETTER, MOST_KNOWN, CHANCE_LETTERS = 1.0, 6.0, 1.5
PIECED_SHARE = 0.4  # of what a known word counts for
SPELLING_WEIGHT, USUAL_FIT, MOST_SPELLING = 0.5, 0.3, 4.0
NAME_SHARE = 0.3  # of the evidence of a capitalised word, as names come from anywhere
ENOUGH = 3.0


class _Evidence(NamedTuple):
    codes: Table  # of each code point
    fits: Table  # the log odds of a letter after two others, against any letter of the alphabet
    surprise: float  # at a new word
    trust: float  # in the spelling


class ForeignFinder:
    def __init__(self, lexicon: Lexicon, tagset: Tagset) -> None:
        self._letters = lexicon.letters
        codes = _codes(lexicon.letters)
        size = int(codes.max()) + 1
        counts = np.zeros((size, size, size), np.int32)
        _count_letters(
            lexicon.stems, lexicon.letters, codes, np.zeros(len(lexicon.stems), np.int8), counts
        )
        # Inflection tables have no function words, so most of any text is new to them.
        is_for_text = pc.any(pc.is_in(tagset.upos, CLOSED_CLASSES)).as_py()
        surprise = math.log(max(1, len(lexicon.lexemes) / FEW_LEXEMES)) / 2 if is_for_text else 0.0
        trust = min(1.0, int(counts.sum()) / TRUSTED_LETTERS)
        self._evidence = _Evidence(codes, _fits(counts), surprise, trust)
        self._feats = tagset.feats
        self._is_name_tag = np.asarray(pc.equal(tagset.upos, "PROPN"))

    def __call__(
        self, forms: pa.StringArray, analyses: AnalysisBatch, form_ids: Ids, offsets: Ids
    ) -> NDArray[np.bool_]:
        """For each sentence. Its words are indices into the distinct forms."""
        return np.add.reduceat(take(self.odds(forms, analyses), form_ids), offsets[:-1]) > ENOUGH

    def odds(self, forms: pa.StringArray, analyses: AnalysisBatch) -> Table:
        firsts = analyses.offsets[:-1]
        kinds, tags = KINDS[analyses.origins[firsts]], analyses.tag_ids[firsts]
        used, places = distinct(tags, len(self._feats))  # a model may have far more tags
        kinds[np.asarray(pc.match_substring(self._feats.take(used), "Foreign=Yes"))[places]] = NEW
        _, bounds, text = forms.buffers()
        spelling = np.frombuffer(text, np.uint8), np.frombuffer(bounds, np.int32)[forms.offset :]
        odds = np.empty(len(forms), np.float32)
        _weigh(self._evidence, self._letters, *spelling, kinds, self._is_name_tag[tags], odds)
        return odds


def _codes(letters: Table) -> Table:
    has_case = (letters[:, Letter.to_lower] != 0) | (letters[:, Letter.to_upper] != 0)
    codes = np.where(has_case, OTHER_LETTER, NO_LETTER).astype(np.int8)
    codes[0x590:0x2000] = codes[0x3040:0xD7B0] = OTHER_LETTER  # scripts with no case
    own = np.flatnonzero((letters[:, Letter.kind] != FOREIGN) & (letters[:, Letter.to_lower] == 0))
    codes[own] = FIRST_LETTER + np.arange(len(own)) % (MOST_CODES - FIRST_LETTER)
    return codes


def _fits(counts: Table) -> Table:
    """Each context's counts are smoothed by those of the next shorter one."""
    chances = np.full(len(counts), 1 / len(counts))
    for seen in (counts.sum(axis=(0, 1)), counts.sum(axis=0), counts):
        kinds = 1 + np.count_nonzero(seen, axis=-1, keepdims=True)
        chances = (seen + kinds * chances) / (seen.sum(axis=-1, keepdims=True) + kinds)
    return np.log(chances * max(1, len(counts) - FIRST_LETTER)).astype(np.float32)


@kernel
def _count_letters(
    stems: Table, letters: Table, codes: Table, before: Table, counts: Table
) -> None:
    """Of the stems in lower case, so as to leave out names. `before` is -1 under the others."""
    for node in range(len(stems) - 1):
        last = codes[min(stems[node, Node.label], LAST_LETTER)] if node else WORD_START
        for child in range(stems[node, Node.first_child], stems[node + 1, Node.first_child]):
            letter = stems[child, Node.label]
            before[child] = -1 if before[node] < 0 or lower(letters, letter) != letter else last
            if before[child] >= 0:
                counts[before[node], last, codes[min(letter, LAST_LETTER)]] += 1


def _letter_at(text: Table, at: Any) -> tuple[Any, Any]:
    """The code point that starts at this byte of UTF-8, and where the next does."""
    if text[at] < 0x80:
        return np.int64(text[at]), at + 1
    if text[at] < 0xE0:
        return (np.int64(text[at]) & 0x1F) << 6 | np.int64(text[at + 1]) & 0x3F, at + 2
    if text[at] >= 0xF0:
        return LAST_LETTER, at + 4
    return (np.int64(text[at]) & 0xF) << 12 | (np.int64(text[at + 1]) & 0x3F) << 6 | np.int64(
        text[at + 2]
    ) & 0x3F, at + 3


@kernel
def _weigh(
    evidence: _Evidence,
    letters: Table,
    text: Table,
    bounds: Table,
    kinds: Table,
    is_name: Table,
    odds: Table,
) -> None:
    for word in range(len(kinds)):
        at, length, fit, is_capitalised = np.int64(bounds[word]), 0, 0.0, False
        first = second = WORD_START
        has_run = False  # of two letters or more: initials and a.b.c are of no language
        while at < bounds[word + 1] and kinds[word] != NO_EVIDENCE:
            letter, at = _letter_at(text, at)
            code = evidence.codes[lower(letters, letter)]
            is_capitalised |= length == 0 and lower(letters, letter) != letter
            if code == NO_LETTER:
                first = second = WORD_START
                continue
            has_run |= second != WORD_START
            fit += evidence.fits[first, second, code]
            first, second, length = second, code, length + 1
        known = min(MOST_KNOWN, KNOWN_A_LETTER * max(0.0, length - CHANCE_LETTERS))
        spelling = SPELLING_WEIGHT * evidence.trust * (USUAL_FIT * length - fit)
        spelling = max(-MOST_SPELLING, min(MOST_SPELLING, spelling))
        if not has_run:
            odds[word] = 0
        elif kinds[word] == KNOWN and is_name[word] and not is_capitalised:
            odds[word] = spelling
        elif kinds[word] == KNOWN:
            odds[word] = -known * (NAME_SHARE if is_name[word] else 1.0)
        elif kinds[word] == PIECED:
            odds[word] = spelling - PIECED_SHARE * known
        else:
            odds[word] = evidence.surprise + spelling
        if is_capitalised and odds[word] > 0:
            odds[word] *= NAME_SHARE
