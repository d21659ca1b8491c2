"""Fine-tunes a pretrained transformer to choose among a model's readings, and labels text by it."""

import math
import random
from collections.abc import Iterable, Sequence
from itertools import islice, pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

from morph.analyzer import Analyzer
from morph.arrays.ragged import Table
from morph.context.model import token_grids
from morph.errors import MorphError
from morph.training.context.budget import BUDGETS, Budget
from morph.training.context.corpus import Corpus, Minibatch, Part
from morph.training.context.encoder import kept
from morph.training.context.network import Scorer
from morph.training.context.text import MOST_BLOCKS, sampled, text_sentences, varied
from morph.training.context.transformer import Reader, open_transformer
from morph.training.lines import Block
from morph.training.loop import Run, fit, replacing

WIDTH = 256
DROPOUT, FEATURE_DROPOUT = 0.2, 0.4
STEPS_AN_EPOCH, FEWEST_TOKENS = 160, 300  # about so many steps, if each can have as many tokens
FEWEST_STEPS, MOST_EPOCHS = 300, 14  # a tiny treebank needs more epochs than the usual
HEAD_RATE, TABLE_RATE = 1e-3, 2e-3
WARM_UP = 0.06
RARE_IN_GOLD, RARE_IN_TEXT = 0.08, 0.25  # shares of the sentences


class Teaching:
    """A transformer's name or folder, and the text for it to label. Faults show at once."""

    def __init__(self, name: str, text: Iterable[Block]) -> None:
        self.name, self.text = name, list(islice(text, MOST_BLOCKS))
        if all(block.text.isspace() for block in self.text):
            raise MorphError("the text for the teacher has no words")
        open_transformer(name)


class _Head(nn.Module):
    """Lets a word see its neighbours' readings too."""

    def __init__(self) -> None:
        super().__init__()
        self.lstm = nn.LSTM(WIDTH, WIDTH, bidirectional=True)
        self.out = nn.Linear(3 * WIDTH, WIDTH + 1)

    def forward(self, words: Tensor) -> Tensor:
        both = torch.cat([words, self.lstm(words)[0]], dim=2)
        return self.out(kept(both, DROPOUT * self.training))


class Teacher(Scorer):
    """Unless it `reads`, it goes by the words' own features alone."""

    def __init__(self, name: str, corpus: Corpus, budget: Budget) -> None:
        super().__init__(len(corpus.vocabulary.keys), WIDTH, _Head(), FEATURE_DROPOUT, masked=0)
        self.reader, self.reads = Reader(name, corpus.forms, budget), True
        self.norm = nn.LayerNorm(WIDTH)
        self.narrow = nn.Linear(self.reader.size, WIDTH, bias=False)
        nn.init.zeros_(self.narrow.weight)

    def encode(self, words: Tensor, batch: Minibatch) -> Tensor:
        rate = DROPOUT * self.training
        words = kept(self.norm(words), rate)
        if self.reads:
            words = words + self.narrow(kept(torch.cat(list(map(self.reader, batch.grids))), rate))
        return super().encode(words, batch)


def fit_teacher(name: str, corpus: Corpus, run: Run) -> Teacher:
    torch.manual_seed(run.seed)
    budget, offsets = BUDGETS[run.device], corpus.sentence_offsets[: corpus.gold_sentences + 1]
    teacher = Teacher(name, corpus, budget).to(run.device)
    size = int(np.clip(offsets[-1] // STEPS_AN_EPOCH, FEWEST_TOKENS, budget.step_tokens))
    grids = list(token_grids(offsets, size, teacher.reader.longest))
    random.Random(run.seed).shuffle(grids)
    most = np.clip(FEWEST_STEPS // len(grids), budget.usual_epochs, MOST_EPOCHS)
    passes = run.epochs or float(min(budget.teacher_tokens / offsets[-1], most))
    # What the transformer has no time to read still teaches the rest of the network, first.
    if unread := grids[math.ceil(passes * len(grids)) :]:
        teacher.reads = False
        _fit("teacher's head", teacher, corpus, unread, 1, run)
        teacher.reads = True
    _fit("teacher", teacher, corpus, grids[: len(grids) - len(unread)], max(1, round(passes)), run)
    return teacher


def _fit(
    name: str, teacher: Teacher, corpus: Corpus, grids: Sequence[Table], epochs: int, run: Run
) -> None:
    pretrained = list(teacher.reader.parameters())
    others = {teacher.table.weight, *pretrained}
    head = [each for each in teacher.parameters() if each not in others]
    groups = [
        {"params": pretrained, "lr": BUDGETS[run.device].rate},
        {"params": head, "lr": HEAD_RATE},
    ]
    optimizers = (
        torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True),
        torch.optim.SparseAdam(teacher.table.parameters(), TABLE_RATE),
    )
    optimizers[0].register_step_pre_hook(lambda *_: _clip(pretrained))
    size = max(grid.size for grid in grids)

    def loss(indices: Table) -> Tensor:
        return teacher.loss(corpus.minibatch([grids[indices[0]]], run.device)) / size

    fit(name, teacher, optimizers, loss, len(grids), 1, epochs, run, warm_up=WARM_UP)


def _clip(parameters: Sequence[Tensor]) -> None:
    nn.utils.clip_grad_norm_(parameters, 1.0)


def label(corpus: Corpus, teacher: Teacher, run: Run) -> None:
    """Makes the teacher's probabilities the targets of the text."""
    offsets = corpus.sentence_offsets[corpus.gold_sentences :]
    cuts = range(offsets[0], offsets[-1], BUDGETS[run.device].checkpoint_tokens)
    for first, last in pairwise(np.union1d(offsets.searchsorted(cuts), len(offsets) - 1)):
        own = offsets[first : last + 1]
        checkpoint = run.checkpoints / f"labels-{first}-{last}.pt" if run.checkpoints else None
        if checkpoint and checkpoint.exists():
            chances = torch.load(checkpoint, weights_only=True)
        else:
            chances = _chances(corpus, teacher, own, run.device)
            if checkpoint:
                with replacing(checkpoint) as path:
                    torch.save(chances, path)
            done, total = own[-1] - offsets[0], offsets[-1] - offsets[0]
            run.say(f"teacher: labelled {done:,} of {total:,} words")
        corpus.wanted[corpus.target_rows(np.arange(own[0], own[-1]))] = chances.numpy()


@torch.inference_mode()
def _chances(corpus: Corpus, teacher: Teacher, offsets: Table, device: str) -> Tensor:
    """Of the rows of some neighbouring sentences."""
    first, rows = offsets[0], corpus.target_rows(np.arange(offsets[0], offsets[-1]))
    chances = torch.empty(len(rows), dtype=torch.half)
    for grid in token_grids(offsets - first, BUDGETS[device].grid_tokens, teacher.reader.longest):
        batch = corpus.minibatch([grid + first], device)
        verdict = teacher(batch._replace(taught=torch.arange(len(batch.wanted), device=device)))
        own = corpus.target_rows(grid.ravel() + first) - rows[0]
        chances[own] = verdict.chances.exp().half().cpu()
    return chances


def distilled(
    teaching: Teaching, analyzer: Analyzer, folds: Iterable[Part], least_folds: int, run: Run
) -> Corpus:
    """The treebank, and the text as the teacher labels it, both with their altered copies."""
    text = varied(analyzer, text_sentences(analyzer, teaching.text), RARE_IN_TEXT, run.seed)
    text = sampled(text, BUDGETS[run.device].text_tokens, run.seed)
    parts = ((each, varied(each, own, RARE_IN_GOLD, run.seed)) for each, own in folds)
    corpus = Corpus(parts, (analyzer, text), least_folds)
    # cuDNN's attention would plan anew for each shape of grid.
    with sdpa_kernel([SDPBackend.EFFICIENT_ATTENTION, SDPBackend.FLASH_ATTENTION, SDPBackend.MATH]):
        label(corpus, fit_teacher(teaching.name, corpus, run), run)
    return corpus
