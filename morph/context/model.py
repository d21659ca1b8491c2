"""Runs the context network over a stream of sentences."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from morph.analysis import AnalysisBatch
from morph.context.embeddings import Embeddings, best_rows, looked_up, tag_vectors, word_vectors
from morph.context.features import Indices, features_of
from morph.context.files import EMBEDDINGS_FILE, NETWORK_FILE, require_context
from morph.network import onnx_network

if TYPE_CHECKING:
    from morph.analyzer import Analyzer

DISTANCES = (1, 2, 1, 4)  # how far each layer looks to either side
REACH = sum(DISTANCES)
WINDOW = 1024  # tokens at a time, so that the layers stay in the processor's cache


def neighbours_of(sentence_ids: NDArray[np.integer]) -> NDArray[np.int64]:
    """For each token and layer, the positions that it reads, from 1. Outside its sentence is 0."""
    count = len(sentence_ids)
    positions = np.arange(1, count + 1)
    neighbours = np.zeros((count, len(DISTANCES), 3), np.int64)
    neighbours[:, :, 1] = positions[:, None]
    for layer, distance in enumerate(DISTANCES):
        together = sentence_ids[distance:] == sentence_ids[:-distance]
        neighbours[distance:, layer, 0] = positions[:-distance] * together
        neighbours[:-distance, layer, 2] = positions[distance:] * together
    return neighbours


class ContextModel:
    """Picks one analysis for each token. Thread-safe."""

    def __init__(self, analyzer: "Analyzer") -> None:
        folder = analyzer.folder
        require_context(folder.path)
        self._tagset = analyzer.tagset
        self._embeddings = Embeddings.of_arrays(**folder.read_arrays(EMBEDDINGS_FILE))
        self._network = onnx_network(folder.read(NETWORK_FILE))

    def choose(
        self,
        words: pa.StringArray | Sequence[str],
        batch: AnalysisBatch,
        token_words: ArrayLike,
        sentence_offsets: ArrayLike,
    ) -> Indices:
        """The row of `batch` that suits each token. Tokens are indices into the distinct words."""
        tokens = np.array(token_words, np.int32)
        chosen = np.empty(len(tokens), np.int32)
        if not len(tokens):
            return chosen
        keys, values, scales, slots = self._embeddings
        features = looked_up(features_of(words, batch, self._tagset), keys, slots)
        tags = tag_vectors(features, values, scales)
        vectors = word_vectors(features, values, scales, tags)
        lengths = np.diff(sentence_offsets)
        sentence_ids = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
        for start in range(0, len(tokens), WINDOW):
            end = min(start + WINDOW, len(tokens))
            seen = slice(max(0, start - REACH), end + REACH)
            states = self._network(vectors[tokens[seen]], neighbours_of(sentence_ids[seen]))
            states = states[start - seen.start :]
            chosen[start:end] = best_rows(features, values, scales, tags, tokens[start:end], states)
        return chosen
