"""Trains a model's context network on a treebank, whose labels may be partial."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import torch

import morph
from morph.analyzer import Analyzer
from morph.context.model import GRID_TOKENS, token_grids
from morph.errors import MorphError
from morph.model_folder.files import CONTEXT_FILE, EMBEDDINGS_FILE
from morph.model_folder.folder import ModelFolder
from morph.training.context.corpus import Corpus, Part
from morph.training.context.folds import ranked_as_new
from morph.training.context.labels import adopt_labels
from morph.training.context.network import Scorer
from morph.training.context.scores import Sentences, context_scores
from morph.training.context.student import fit_student, schedule_of
from morph.training.context.teacher import Teaching, distilled
from morph.training.export import export_onnx, quantized
from morph.training.loop import Run
from morph.training.mistyping import with_bare_copies

SAMPLED_GRIDS = 20  # which show the ranges of the network's numbers


def train_context(
    analyzer: Analyzer,
    sentences: Sentences,
    dev: Sentences | None = None,
    run: Run | None = None,
    teaching: Teaching | None = None,
) -> dict[str, float]:
    """Adds a context model to the analyser's folder, and returns its accuracy on `dev`, if any."""
    run, sentences = run or Run(), [sentence for sentence in sentences if sentence]
    if not sentences:
        raise MorphError("a context model needs sentences to learn from, and there are none")
    analyzer = adopt_labels(analyzer, sentences, run)
    folder = analyzer.folder
    add_context([folder], ranked_as_new(analyzer, sentences, run), run, teaching=teaching)
    if not dev:
        return {}
    scores = context_scores(morph.load(folder.path), dev)
    run.say("context, on dev: " + ", ".join(f"{name} {n:.2f}" for name, n in scores.items()))
    return scores


def add_context(
    folders: Sequence[ModelFolder],
    folds: Iterable[Part],
    run: Run,
    name: str = "context",
    least_folds: int = 1,
    teaching: Teaching | None = None,
) -> None:
    """A teacher's text is analysed by the last of the models."""
    if teaching:
        # Each kind of device has a teacher and a text of its own.
        run = replace(run, checkpoints=run.checkpoints and run.checkpoints / run.device)
        corpus = distilled(teaching, morph.load(folders[-1].path), folds, least_folds, run)
    else:
        parts = ((each, with_bare_copies(each, own, run.seed)) for each, own in folds)
        corpus = Corpus(parts, least_folds=least_folds)
    store(fit_student(corpus, run, name), corpus, folders)


@torch.no_grad()
def store(student: Scorer, corpus: Corpus, folders: Iterable[ModelFolder]) -> None:
    grids = list(token_grids(corpus.sentence_offsets, GRID_TOKENS))
    samples = [
        student.word_vectors(corpus.minibatch([grid])).view(*grid.shape, -1).short().numpy()
        for grid in grids[:: -(-len(grids) // SAMPLED_GRIDS)]
    ]
    network = quantized(export_onnx(student.encoder, samples[-1:], (0, 1), half=False), samples)
    table = {
        "keys": corpus.vocabulary.keys,
        "values": student.stored_table().numpy(),
        "sharpness": np.array([schedule_of(corpus).sharpness]),
    }
    for folder in folders:
        folder.write(CONTEXT_FILE, network)
        folder.write_arrays(EMBEDDINGS_FILE, table)
        folder.save_manifest()
