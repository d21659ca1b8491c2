"""Runs the context network over a stream of sentences."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from morph.analysis import AnalysisBatch, Origin
from morph.arrays.ragged import Table
from morph.context.embeddings import WIDTH, Embeddings
from morph.lexicon.tagset import Tagset
from morph.model_folder.files import CONTEXT_FILE, EMBEDDINGS_FILE, require_context
from morph.model_folder.folder import ModelFolder
from morph.model_folder.network import onnx_network

GRID_TOKENS = 1024  # at a time, so that the layers stay in the processor's cache
LONGEST_PIECE = 256  # a longer sentence is read in pieces


def token_grids(sentence_offsets: Table, size: int) -> Iterator[Table]:
    """Every token once, in grids of about `size`. A column is a sentence, so none is padded."""
    tokens = np.arange(sentence_offsets[-1])
    places = tokens - np.repeat(sentence_offsets[:-1], np.diff(sentence_offsets))
    starts = np.flatnonzero(places % LONGEST_PIECE == 0)
    lengths = np.diff(starts, append=len(tokens))
    for length in np.flatnonzero(np.bincount(lengths)).tolist():
        equal = starts[lengths == length]
        grids = min(len(equal), -(-len(equal) * length // size))
        for grid in range(grids):
            yield equal[grid::grids] + tokens[:length, None]


class ContextModel:
    """Picks one analysis for each token. Thread-safe."""

    def __init__(self, folder: ModelFolder, tagset: Tagset, letters: Table) -> None:
        require_context(folder.path)
        table = folder.read_arrays(EMBEDDINGS_FILE)
        self._embeddings = Embeddings(table["keys"], table["values"], tagset, letters)
        self._network = onnx_network(folder.read(CONTEXT_FILE))

    def choose(
        self,
        words: pa.StringArray | Sequence[str],
        batch: AnalysisBatch,
        token_words: ArrayLike,
        sentence_offsets: ArrayLike,
    ) -> tuple[Table, Table]:
        """The row of `batch` that suits each token, and its probability.

        Tokens are indices into the distinct words.
        """
        word_ids = np.asarray(token_words, np.int32)
        chosen, chances = np.empty(len(word_ids), np.int32), np.empty(len(word_ids), np.float32)
        if not len(word_ids):
            return chosen, chances
        embeddings, row_ends = self._embeddings, _ends_of_choices(batch)
        forms = words.to_pylist() if isinstance(words, pa.Array) else words
        features = embeddings.features(forms, batch)
        vectors = embeddings.word_vectors(features)
        for grid in token_grids(np.asarray(sentence_offsets), GRID_TOKENS):
            ids = word_ids.take(grid)
            states = self._network(vectors.take(ids, axis=0)).reshape(-1, WIDTH)
            best = embeddings.best_rows(features, row_ends, ids.ravel(), states)
            chosen[grid.ravel()], chances[grid.ravel()] = best
        return chosen, chances


def _ends_of_choices(batch: AnalysisBatch) -> Table:
    """A user's own entries come first, and leave no other choice."""
    starts = batch.offsets[:-1]
    own = np.add.reduceat(batch.origins == Origin.USER, starts, dtype=np.int32)
    return np.where(own, starts + own, batch.offsets[1:]).astype(np.int32)
