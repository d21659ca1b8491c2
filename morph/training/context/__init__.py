"""Trains a model's context network on a treebank, whose labels may be partial."""

import math
from collections.abc import Iterable

import numpy as np
import torch

import morph
from morph.analyzer import Analyzer
from morph.arrays.ragged import Table
from morph.context.embeddings import UNIT, WIDTH
from morph.context.model import token_grids
from morph.errors import MorphError
from morph.model_folder.files import CONTEXT_FILE, EMBEDDINGS_FILE
from morph.model_folder.folder import ModelFolder
from morph.training.context.corpus import Corpus, ranked_as_new
from morph.training.context.labels import adopt_labels
from morph.training.context.network import Scorer
from morph.training.context.scores import Sentences, context_scores
from morph.training.export import export_onnx
from morph.training.loop import Run, fit

GRID_TOKENS = 250
GRIDS_A_STEP = 2  # so that a step sees sentences of more than one length
# A treebank is read until about so many tokens are seen, within these numbers of epochs.
TOKENS_SEEN = 2_800_000
FEWEST_EPOCHS, MOST_EPOCHS = 2, 14
NETWORK_RATE = 5e-3
TABLE_RATE = 7e-3


def train_context(
    analyzer: Analyzer, sentences: Sentences, dev: Sentences | None = None, run: Run | None = None
) -> dict[str, float]:
    """Adds a context model to the analyser's folder, and returns its accuracy on `dev`, if any."""
    run, sentences = run or Run(), [sentence for sentence in sentences if sentence]
    if not sentences:
        raise MorphError("a context model needs sentences to learn from, and there are none")
    analyzer = adopt_labels(analyzer, sentences, run)
    folder = analyzer.folder
    add_context([folder], Corpus(ranked_as_new(analyzer, sentences, run)), run)
    if not dev:
        return {}
    scores = context_scores(morph.load(folder.path), dev)
    run.say("context, on dev: " + ", ".join(f"{name} {n:.2f}" for name, n in scores.items()))
    return scores


def add_context(
    folders: Iterable[ModelFolder], corpus: Corpus, run: Run, name: str = "context"
) -> None:
    scorer = fit_scorer(corpus, run, name)
    table = {"keys": corpus.vocabulary.keys, "values": scorer.stored_table().numpy()}
    example = np.random.default_rng(0).integers(-UNIT, UNIT, (20, 3, WIDTH), np.int16)
    network = export_onnx(scorer.encoder, [example], varying_axes=(0, 1))
    for folder in folders:
        folder.write(CONTEXT_FILE, network)
        folder.write_arrays(EMBEDDINGS_FILE, table)
        folder.save_manifest()


def fit_scorer(corpus: Corpus, run: Run, name: str = "context") -> Scorer:
    grids = list(token_grids(corpus.sentence_offsets, GRID_TOKENS))
    epochs = math.floor(TOKENS_SEEN / corpus.sentence_offsets[-1])
    epochs = run.epochs or max(FEWEST_EPOCHS, min(epochs, MOST_EPOCHS))
    torch.manual_seed(run.seed)
    scorer = Scorer(len(corpus.vocabulary.keys))
    optimizers = (
        torch.optim.AdamW(
            scorer.dense_parameters(), NETWORK_RATE, (0.9, 0.99), weight_decay=0.05, fused=True
        ),
        torch.optim.SparseAdam(scorer.table.parameters(), TABLE_RATE),
    )

    def loss(indices: Table) -> torch.Tensor:
        batch = corpus.minibatch([grids[index] for index in indices])
        return scorer.loss(batch) / (GRID_TOKENS * GRIDS_A_STEP)

    fit(name, scorer, optimizers, loss, len(grids), GRIDS_A_STEP, epochs, run)
    return scorer
