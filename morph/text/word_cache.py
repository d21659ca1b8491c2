"""A worker's analyses of the words that it has met, by vocabulary id and in bounded memory."""

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from morph.analysis import AnalysisBatch
from morph.arrays.buffers import lookup, take
from morph.arrays.ragged import Ids, distinct, rows_of
from morph.arrays.vocabulary import Vocabulary
from morph.context.embeddings import Described
from morph.tokenizer.knowledge import FirstReadings

if TYPE_CHECKING:
    from morph.analyzer import Analyzer
    from morph.context.model import ContextModel

CAPACITY = 600_000
WORDS_A_CALL = 8192


class _HeldVocabulary(Vocabulary):
    """Keeps its ids until told otherwise, so that several batches can make one row group."""

    def make_room(self) -> None:
        pass


class _Growing:
    """An array that is appended to in amortised constant time."""

    def __init__(self, dtype: type) -> None:
        self._buffer: NDArray = np.empty(0, dtype)
        self.values = self._buffer

    def extend(self, values: NDArray) -> None:
        start, size = len(self.values), len(self.values) + len(values)
        if size > len(self._buffer):
            self._buffer = np.empty((2 * size, *values.shape[1:]), self._buffer.dtype)
            self._buffer[:start] = self.values.reshape(start, *values.shape[1:])
        self._buffer[start:size] = values
        self.values = self._buffer[:size]


class WordCache:
    """Also tells the tokenizer what the analyser knows. Not for several threads at once."""

    _parts: list[pa.Array]
    _lemmas: Vocabulary

    def __init__(self, analyzer: Analyzer, context: ContextModel | None = None) -> None:
        self.analyzer, self._context = analyzer, context
        self.vocabulary: Vocabulary = _HeldVocabulary(CAPACITY)
        self.tail_words = analyzer.tail_words
        self._forget()

    def tail_ids(self, start: int) -> Ids:
        self._catch_up()
        return self._tail_ids.values[start:]

    def first_readings(self, start: int) -> FirstReadings:
        self._catch_up()
        rows, columns = self._offsets.values[start:-1], (self._tag_ids, self._origins, self._scores)
        return FirstReadings(*(column.values[rows] for column in columns))

    def first_scores(self, word_ids: Ids) -> NDArray[np.float32]:
        self._catch_up()
        return self._scores.values[self._offsets.values[word_ids]]

    def described(self) -> Described:
        """All the words, for the context model."""
        self._catch_up()
        return Described(*(table.values for table in self._described))

    def take(self, word_ids: Ids) -> AnalysisBatch:
        """The analyses of these distinct words, with lemmas and parts as lookups."""
        self._catch_up()
        if len(self._parts) > 1:
            self._parts = [pa.concat_arrays(self._parts)]
        rows, offsets = rows_of(self._offsets.values, word_ids)
        lemma_keys, part_keys = self._lemma_keys.values, self._part_keys.values
        lemmas, lemma_ids = distinct(take(self._lemma_ids.values, rows), len(lemma_keys))
        return AnalysisBatch(
            offsets=offsets,
            lemma_ids=lemma_ids,
            tag_ids=take(self._tag_ids.values, rows),
            scores=take(self._scores.values, rows),
            origins=take(self._origins.values, rows),
            lemmas=lookup(self._lemmas.strings(), take(lemma_keys, lemmas), are_distinct=True),
            parts=lookup(self._parts[0], take(part_keys, lemmas)),
            tail_ids=take(self._tail_ids.values, word_ids),
        )

    def make_room(self) -> None:
        """Starts afresh if full. Call it only when no word ids are in use."""
        # Guessed words have several lemmas each, which take more room than the words.
        if self.vocabulary.is_full() or self._lemmas.is_full():
            self.vocabulary.clear()
            self._forget()

    def _forget(self) -> None:
        self._offsets, self._tail_ids = _Growing(np.int32), _Growing(np.int32)
        self._lemma_ids, self._tag_ids = _Growing(np.int32), _Growing(np.int32)
        self._scores, self._origins = _Growing(np.float32), _Growing(np.uint8)
        self._lemma_keys, self._part_keys = _Growing(np.int32), _Growing(np.int32)
        self._described = _Growing(np.int16), _Growing(np.int32), _Growing(np.int32)
        self._lemmas = Vocabulary(CAPACITY)
        self._parts = [pa.array([[]], pa.list_(pa.string()))]  # key 0 is for words without parts
        self._last_part_key = 0
        self._offsets.extend(np.zeros(1))

    def _catch_up(self) -> None:
        if len(self._tail_ids.values) < len(self.vocabulary):
            words = self.vocabulary.strings(len(self._tail_ids.values))
            for first in range(0, len(words), WORDS_A_CALL):
                self._add(words[first : first + WORDS_A_CALL].to_pylist())

    def _add(self, words: list[str]) -> None:
        batch = self.analyzer.analyze_batch(words)
        if self._context:
            described = self._context.describe(words, batch)
            described.choices[:, 0] += len(self._tag_ids.values)
            for table, values in zip(self._described, described, strict=True):
                table.extend(values)
        self._offsets.extend(batch.offsets[1:] + len(self._tag_ids.values))
        self._tail_ids.extend(batch.tail_ids)
        self._lemma_ids.extend(batch.lemma_ids + len(self._lemma_keys.values))
        self._tag_ids.extend(batch.tag_ids)
        self._scores.extend(batch.scores)
        self._origins.extend(batch.origins)
        self._lemma_keys.extend(self._lemmas.intern(batch.lemmas))
        bounds = np.frombuffer(batch.parts.buffers()[1], np.int32)
        has_parts = bounds[1:] > bounds[:-1]
        self._part_keys.extend(has_parts * (has_parts.cumsum() + self._last_part_key))
        if has_parts.any():
            self._parts.append(batch.parts.filter(has_parts))
            self._last_part_key += len(self._parts[-1])
