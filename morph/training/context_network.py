"""The context model in torch. `morph.context` serves the same sums without it."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, embedding, embedding_bag, glu

from morph.context.features import AVERAGED, LEMMA, LEMMA_AS_CLUE, POSSIBLE, SCORED
from morph.context.model import DISTANCES

WIDTH = 64
DROPOUT = 0.15
FEATURE_DROPOUT = 0.25
INITIAL_SPREAD = 0.02


class Minibatch(NamedTuple):
    """Some sentences. Every token has rows of its own, and keys are indices into `table_rows`."""

    table_rows: Tensor
    neighbours: Tensor
    word_keys: Tensor
    row_starts: Tensor
    row_tokens: Tensor
    row_keys: Tensor
    row_tags: Tensor
    row_weights: Tensor
    row_priors: Tensor
    tag_starts: Tensor
    tag_keys: Tensor
    taught: Tensor  # the rows of the tokens whose labels rule out some reading
    agreeing: Tensor  # for each of those rows


class Encoder(nn.Module):
    """Gated convolutions that gather their neighbours by index, so sentences need no padding."""

    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(WIDTH)
        self.outside = nn.Parameter(torch.randn(len(DISTANCES), 1, WIDTH))
        self.layers = nn.ModuleList(nn.Linear(3 * WIDTH, 2 * WIDTH) for _ in DISTANCES)
        self.output = nn.Linear(WIDTH, WIDTH)

    def forward(self, words: Tensor, neighbours: Tensor) -> Tensor:
        states = dropout(self.norm(words), DROPOUT, self.training)
        for index, layer in enumerate(self.layers):
            windows = embedding(neighbours[:, index], torch.cat((self.outside[index], states)))
            states = states + dropout(glu(layer(windows.flatten(1))), DROPOUT, self.training)
        return self.output(states)


class Scorer(nn.Module):
    def __init__(self, table_size: int) -> None:
        super().__init__()
        self.table = nn.Embedding(table_size, WIDTH, padding_idx=0, sparse=True)
        nn.init.normal_(self.table.weight[1:], std=INITIAL_SPREAD)
        self.encoder = Encoder()

    def _kept(self, weights: Tensor) -> Tensor:
        return dropout(weights, FEATURE_DROPOUT, self.training)

    def forward(self, batch: Minibatch) -> Tensor:
        """The scores of the taught rows."""
        table = self.table(batch.table_rows)
        averaged, possible, scored = (
            embedding_bag(batch.tag_keys[use], table, batch.tag_starts, mode="sum")
            for use in (AVERAGED, POSSIBLE, SCORED)
        )
        starts, weights, taught = batch.row_starts, batch.row_weights, batch.taught
        lemmas = batch.row_keys[:, LEMMA_AS_CLUE]
        words = (
            _sum(batch.word_keys, table, self._kept(torch.ones(batch.word_keys.shape)))
            + _sum(batch.row_tags, averaged, weights, starts)
            + _sum(
                lemmas,
                table,
                weights * self._kept(torch.ones(len(starts)))[batch.row_tokens],
                starts,
            )
            + embedding_bag(batch.row_tags, possible, starts, mode="max")
        )
        states = self.encoder(words, batch.neighbours)
        keys = batch.row_keys[taught, LEMMA:]
        factors = self._kept(torch.ones(len(starts), keys.shape[1]))[batch.row_tokens[taught]]
        factors[:, -1] *= batch.row_priors[taught]
        readings = _sum(keys, table, factors) + scored.index_select(0, batch.row_tags[taught])
        return (readings * states.index_select(0, batch.row_tokens[taught])).sum(dim=1)


def _sum(keys: Tensor, table: Tensor, weights: Tensor, starts: Tensor | None = None) -> Tensor:
    return embedding_bag(keys, table, starts, mode="sum", per_sample_weights=weights)


def loss_of(scores: Tensor, batch: Minibatch) -> Tensor:
    """The negative log probability of choosing any of the readings that agree with the labels."""
    tokens, zeros = batch.row_tokens[batch.taught], torch.zeros(len(batch.row_starts))
    highest = zeros.scatter_reduce(0, tokens, scores.detach(), "amax", include_self=False)
    masses = (scores - highest[tokens]).exp()
    whole = zeros.index_add(0, tokens, masses) + 1e-20
    right = zeros.index_add(0, tokens, masses * batch.agreeing) + 1e-20
    return (whole.log() - right.log()).mean()
