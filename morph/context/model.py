"""Runs the context network over a stream of sentences."""

from collections.abc import Iterator

import numpy as np

from morph.arrays.ragged import Ids, Table
from morph.context.embeddings import Chosen, Described, Embeddings, choose_rows
from morph.lexicon.tagset import Tagset
from morph.model_folder.files import CONTEXT_FILE, EMBEDDINGS_FILE, require_context
from morph.model_folder.folder import ModelFolder
from morph.model_folder.network import onnx_network

GRID_TOKENS = 1024  # at a time, so that the layers stay in the processor's cache
LONGEST_PIECE = 256  # a longer sentence is read in pieces


def token_grids(
    sentence_offsets: Table, size: int, longest: int = LONGEST_PIECE
) -> Iterator[Table]:
    """Every token once, in grids of about `size`. A column is a sentence, so none is padded."""
    tokens = np.arange(sentence_offsets[-1])
    if len(sentence_offsets) == 2 and 0 < len(tokens) <= longest:
        yield tokens[:, None]  # a call on one sentence would spend a tenth of its time below
        return
    places = tokens - np.repeat(sentence_offsets[:-1], np.diff(sentence_offsets))
    starts = np.flatnonzero(places % longest == 0)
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
        embeddings = Embeddings(folder.read_arrays(EMBEDDINGS_FILE), tagset, letters)
        self.describe, self._tables = embeddings.describe, embeddings.tables
        self._network = onnx_network(folder.read(CONTEXT_FILE))

    def choose(self, described: Described, words: Ids, sentence_offsets: Table) -> Chosen:
        """`words` has each token's index among the described words."""
        chosen = Chosen(np.empty(len(words), np.int32), np.empty(len(words), np.float32))
        state = np.empty(described.vectors.shape[1], np.int16)
        for grid in token_grids(sentence_offsets, GRID_TOKENS):
            states = self._network(described.vectors.take(words.take(grid), axis=0))
            states = states.reshape(grid.size, -1)
            choose_rows(described, self._tables, words, grid.ravel(), states, state, *chosen)
        return chosen
