"""A worker's analyses of the words that it has met, by vocabulary id and in bounded memory."""

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from morph.analysis import Analysis, AnalysisBatch
from morph.arrays.buffers import Growing, lookup, take
from morph.arrays.ragged import Ids, distinct, rows_of
from morph.arrays.vocabulary import Vocabulary
from morph.cascade.results import to_sets
from morph.cascade.store import Columns, Store
from morph.cascade.workspace import CHUNK
from morph.context.embeddings import Described
from morph.tokenizer.knowledge import FirstReadings

if TYPE_CHECKING:
    from morph.analyzer import Analyzer
    from morph.context.model import ContextModel

CAPACITY, OBJECTS = 600_000, 300_000  # words
LEMMAS_A_WORD = 2


class _HeldVocabulary(Vocabulary):
    """Keeps its ids until told otherwise, so that several batches can make one row group."""

    def make_room(self) -> None:
        pass


class WordCache:
    """Also tells the tokenizer what the analyser knows. Not for several threads at once."""

    forms: list[str]  # by id, as are the sets; both stay empty unless it makes objects
    sets: list[tuple[Analysis, ...]]
    _store: Store
    _lemmas: Vocabulary

    def __init__(
        self, analyzer: Analyzer, context: ContextModel | None = None, makes_objects: bool = False
    ) -> None:
        self.analyzer, self._context, self._makes_objects = analyzer, context, makes_objects
        self.vocabulary: Vocabulary = _HeldVocabulary(OBJECTS if makes_objects else CAPACITY)
        self.tail_words = analyzer.tail_words
        self._forget()

    def tail_ids(self, start: int) -> Ids:
        return self._columns().tail_ids[start : len(self.vocabulary)]

    def first_readings(self, start: int) -> FirstReadings:
        columns = self._columns()
        rows = columns.offsets[start : len(self.vocabulary)]
        return FirstReadings(rows, columns.tag_ids, columns.origins, columns.scores)

    def first_scores(self, word_ids: Ids) -> NDArray[np.float32]:
        columns = self._columns()
        return columns.scores[columns.offsets[word_ids]]

    def described(self) -> Described:
        """All the words, for the context model."""
        self._columns()
        return Described(*[table.values for table in self._described])

    def take(self, word_ids: Ids) -> AnalysisBatch:
        """The analyses of these distinct words, with lemmas and parts as lookups."""
        columns = self._columns()
        bounds = columns.lemma_offsets[len(self._lemma_keys) : self._store.sizes.lemmas + 1]
        self._lemma_keys.extend(
            self._lemmas.intern_spans(columns.lemma_text, bounds[:-1], bounds[1:])
        )
        rows, offsets = rows_of(columns.offsets, word_ids)
        lemmas, lemma_ids = distinct(take(columns.lemma_ids, rows), len(self._lemma_keys))
        keys = take(self._lemma_keys.values, lemmas)
        return AnalysisBatch(
            offsets=offsets,
            lemma_ids=lemma_ids,
            tag_ids=take(columns.tag_ids, rows),
            scores=take(columns.scores, rows),
            origins=take(columns.origins, rows),
            lemmas=lookup(self._lemmas.strings(), keys, are_distinct=True),
            parts=lookup(self._store.compounds(), take(columns.compound_ids, lemmas)),
            tail_ids=take(columns.tail_ids, word_ids),
        )

    def make_room(self) -> None:
        """Starts afresh if full. Call it only when no word ids are in use."""
        # Guessed words have several lemmas each, which take more room than the words.
        lemmas = self._store.sizes.lemmas // LEMMAS_A_WORD
        if self.vocabulary.is_full() or self._lemmas.is_full() or lemmas > self.vocabulary.capacity:
            self.vocabulary.clear()
            self._forget()

    def _forget(self) -> None:
        self._store, self.forms, self.sets = Store(), [], []
        self._lemmas, self._lemma_keys = Vocabulary(CAPACITY), Growing(np.int32)
        self._described = Growing(np.int16), Growing(np.int32), Growing(np.int32)

    def _columns(self) -> Columns:
        """Of every word in the vocabulary."""
        if (known := self._store.sizes.words) < len(self.vocabulary):
            words = self.vocabulary.texts_from(known)
            for start in range(0, len(words), CHUNK):
                self._add(words[start : start + CHUNK])
        return self._store.columns

    def _add(self, words: list[str]) -> None:
        [results] = self.analyzer.ranked(words)
        if self._context:
            described = self._context.describe(words, results, self._store.sizes.readings)
            for table, values in zip(self._described, described, strict=True):
                table.extend(values)
        if self._makes_objects:
            self.forms += words
            self.sets += to_sets(results, self.analyzer.tagset)
        self._store.add(results)
