"""Trains the network that a model serves, on a treebank's labels or a teacher's."""

from typing import NamedTuple

import numpy as np
import torch

from morph.arrays.ragged import Table
from morph.context.model import token_grids
from morph.training.context.budget import BUDGETS
from morph.training.context.corpus import Corpus
from morph.training.context.encoder import Encoder
from morph.training.context.network import Scorer
from morph.training.loop import Run, fit

WIDTH = 96
GRIDS_A_STEP = 2  # so that a step sees sentences of more than one length
GRIDS_AN_EPOCH = 800  # about, within these sizes
FEWEST_TOKENS, MOST_TOKENS = 250, 8000
GOLD_TOKENS_SEEN = 2_800_000  # about, within these numbers of epochs
FEWEST_EPOCHS, MOST_EPOCHS = 4, 14
WARM_UP = 0.02


class Schedule(NamedTuple):
    network_rate: float
    table_rate: float
    dropout: float
    feature_dropout: float
    masked: float
    sharpness: float  # of the logits, when served


ON_GOLD = Schedule(6e-3, 3e-3, 0.25, 0.33, 0.18, 0.8)
DISTILLED = Schedule(6e-3, 7e-3, 0.1, 0.22, 0.08, 0.75)


def schedule_of(corpus: Corpus) -> Schedule:
    return DISTILLED if corpus.has_text else ON_GOLD


def fit_student(corpus: Corpus, run: Run, name: str = "context") -> Scorer:
    schedule, offsets = schedule_of(corpus), corpus.sentence_offsets
    size = int(np.clip(offsets[-1] // GRIDS_AN_EPOCH, FEWEST_TOKENS, MOST_TOKENS))
    grids = list(token_grids(offsets, size))
    seen = BUDGETS[run.device].student_tokens if corpus.has_text else GOLD_TOKENS_SEEN
    epochs = int(np.clip(seen // offsets[-1], FEWEST_EPOCHS, MOST_EPOCHS))
    torch.manual_seed(run.seed)
    encoder, rows = Encoder(WIDTH, schedule.dropout), len(corpus.vocabulary.keys)
    student = Scorer(rows, WIDTH, encoder, schedule.feature_dropout, schedule.masked).to(run.device)
    dense = [each for each in student.parameters() if each is not student.table.weight]
    optimizers = (
        torch.optim.AdamW(dense, schedule.network_rate, (0.9, 0.99), weight_decay=0.05, fused=True),
        torch.optim.SparseAdam(student.table.parameters(), schedule.table_rate),
    )

    def loss(indices: Table) -> torch.Tensor:
        batch = corpus.minibatch([grids[index] for index in indices], run.device)
        return student.loss(batch) / (size * GRIDS_A_STEP)

    with torch.backends.cudnn.flags(enabled=False):  # it would plan anew for each shape of grid
        epochs = run.epochs or epochs
        fit(name, student, optimizers, loss, len(grids), GRIDS_A_STEP, epochs, run, warm_up=WARM_UP)
    return student.cpu()
