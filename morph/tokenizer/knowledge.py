"""What the tokenizer asks of an analyser, about each entry of its vocabulary."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from morph.arrays.buffers import Bytes, Growing, Ints
from morph.arrays.vocabulary import Vocabulary


class FirstReadings(NamedTuple):
    rows: Ints  # for each entry, its place in the other columns
    tag_ids: Ints
    origins: Bytes
    scores: np.ndarray


class Enclitics(Protocol):
    """Knows which words end in an enclitic."""

    @property
    def tail_words(self) -> Sequence[tuple[str, ...]]: ...

    def tail_ids(self, start: int) -> Ints:
        """For each vocabulary entry from `start` on, an index into `tail_words`, or -1."""


@runtime_checkable
class Knowledge(Protocol):
    """Knows what the sentence network needs."""

    analyzer: Any

    def first_readings(self, start: int) -> FirstReadings:
        """Of each vocabulary entry from `start` on."""


class AnalyzedWords:
    """Asks an analyser once about each word, and keeps only what the tokenizer needs."""

    def __init__(self, analyzer: Any, vocabulary: Vocabulary) -> None:
        self.analyzer, self.tail_words = analyzer, analyzer.tail_words
        self._vocabulary, self._generation = vocabulary, -1
        self._columns: list[Growing] = []

    def tail_ids(self, start: int) -> Ints:
        return self._from(start)[0]

    def first_readings(self, start: int) -> FirstReadings:
        _, *columns = self._from(start)
        return FirstReadings(np.arange(len(columns[0]), dtype=np.int32), *columns)

    def _from(self, start: int) -> list[np.ndarray]:
        if self._generation != self._vocabulary.generation:
            self._generation = self._vocabulary.generation
            self._columns = list(map(Growing, (np.int32, np.int32, np.uint8, np.float32)))
        if len(self._columns[0]) < len(self._vocabulary):
            for column, values in zip(self._columns, self._ask(len(self._columns[0])), strict=True):
                column.extend(values)
        return [column.values[start:] for column in self._columns]

    def _ask(self, start: int) -> list[np.ndarray]:
        batch = self.analyzer.analyze_batch(self._vocabulary.texts_from(start))
        rows = batch.offsets[:-1]
        return [batch.tail_ids, batch.tag_ids[rows], batch.origins[rows], batch.scores[rows]]
