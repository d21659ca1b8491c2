"""The context model in torch. `morph.context` serves the same sums without it."""

import math

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding_bag

from morph.context.embeddings import UNIT, WIDTH
from morph.context.features import AVERAGED, LEMMA, LEMMA_AS_CLUE, POSSIBLE, PRIOR_NATS, SCORED
from morph.training.context.corpus import Minibatch

DROPOUT = 0.25
FEATURE_DROPOUT = 0.3
MASKED = 0.12  # the share of words whose tag must be guessed from their neighbours alone
MASKED_WEIGHT = 0.5
INITIAL_SPREAD = 0.02
LARGEST = 127 / UNIT


def _kept(shape: tuple[int, ...], rate: float, training: bool) -> Tensor:
    """Dropout's factors. On a CPU, torch's own are several times as slow to draw."""
    return (torch.rand(shape) > rate) / (1 - rate) if training else torch.ones(shape)


class Encoder(nn.Module):
    """From a grid of word vectors, in UNITs, to each token's state."""

    def __init__(self) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(WIDTH)
        self.lstm = nn.LSTM(WIDTH, WIDTH, bidirectional=True)
        self.own = nn.Linear(WIDTH, WIDTH)
        self.around = nn.Linear(2 * WIDTH, WIDTH)

    def _dropped(self, values: Tensor) -> Tensor:
        return values * _kept(values.shape, DROPOUT, True) if self.training else values

    def forward(self, words: Tensor) -> Tensor:
        words = self._dropped(self.norm(words.float()))
        return self.own(words) + self.around(self._dropped(self.lstm(words)[0]))


class Scorer(nn.Module):
    def __init__(self, table_size: int) -> None:
        super().__init__()
        self.table = nn.Embedding(table_size, WIDTH, padding_idx=0, sparse=True)
        nn.init.normal_(self.table.weight[1:], std=INITIAL_SPREAD)
        self.encoder = Encoder()
        self.mask = nn.Parameter(0.1 * torch.randn(WIDTH))
        self.unmask = nn.Linear(WIDTH, WIDTH)

    def dense_parameters(self) -> list[nn.Parameter]:
        return [each for each in self.parameters() if each is not self.table.weight]

    def stored_table(self) -> Tensor:
        return (self.table.weight.detach().clamp(-LARGEST, LARGEST) * UNIT).round().to(torch.int8)

    def forward(self, batch: Minibatch) -> tuple[Tensor, Tensor]:
        """The scores of the taught rows, and the loss on the masked words."""
        table = self.table(batch.table_rows).clamp(-LARGEST, LARGEST)
        averaged, possible, scored = (
            _sum(batch.tag_keys[use], table, None, batch.tag_starts)
            for use in (AVERAGED, POSSIBLE, SCORED)
        )
        starts, weights, count = batch.row_starts, batch.row_weights, len(batch.row_starts)
        kept = _kept(
            (count, batch.word_keys.shape[1] + batch.row_keys.shape[1]),
            FEATURE_DROPOUT,
            self.training,
        )
        kept_words, kept_rows = kept.tensor_split([batch.word_keys.shape[1]], dim=1)
        clue_weights = weights * kept_rows[batch.row_tokens, LEMMA_AS_CLUE]
        words = (
            _sum(batch.word_keys, table, kept_words)
            + _sum(batch.row_tags, averaged, weights, starts)
            + _sum(batch.row_keys[:, LEMMA_AS_CLUE], table, clue_weights, starts)
            + embedding_bag(batch.row_tags, possible, starts, mode="max")
        )
        masked = torch.rand(count) < MASKED * self.training
        words = UNIT * torch.where(masked[:, None], self.mask, words)
        grids = zip(words.split(list(map(math.prod, batch.shapes))), batch.shapes, strict=True)
        states = torch.cat([self.encoder(x.view(*shape, -1)).flatten(0, 1) for x, shape in grids])

        taught, tokens = batch.taught, batch.row_tokens[batch.taught]
        factors, priors = kept_rows[tokens, LEMMA:], batch.row_priors[taught]
        factors[:, -1] *= priors
        readings = _sum(batch.row_keys[taught, LEMMA:], table, factors)
        readings = readings + scored.index_select(0, batch.row_tags[taught])
        scores = (readings * states.index_select(0, tokens)).sum(dim=1) + PRIOR_NATS * priors
        return scores, _masked_loss(self.unmask(states[masked]) @ scored.T, masked, batch)

    def loss(self, batch: Minibatch) -> Tensor:
        """The negative log probability of choosing any reading that agrees with the labels."""
        scores, masked_loss = self(batch)
        tokens, zeros = batch.row_tokens[batch.taught], torch.zeros(len(batch.row_starts))
        highest = zeros.scatter_reduce(0, tokens, scores.detach(), "amax", include_self=False)
        odds = (scores - highest[tokens]).exp()
        whole = zeros.index_add(0, tokens, odds) + 1e-20
        right = zeros.index_add(0, tokens, odds * batch.agreeing[batch.taught]) + 1e-20
        return (whole.log() - right.log()).sum() + MASKED_WEIGHT * masked_loss


def _masked_loss(logits: Tensor, masked: Tensor, batch: Minibatch) -> Tensor:
    """Chooses among all the minibatch's tags, so that unambiguous words teach the network too."""
    rows = (masked[batch.row_tokens] & batch.agreeing).nonzero()[:, 0]
    tokens = (masked.cumsum(0) - 1)[batch.row_tokens[rows]]
    chances = logits.softmax(dim=1)[tokens, batch.row_tags[rows]]
    return -(torch.zeros(len(logits)).index_add(0, tokens, chances) + 1e-9).log().sum()


def _sum(
    keys: Tensor, table: Tensor, weights: Tensor | None, starts: Tensor | None = None
) -> Tensor:
    return embedding_bag(keys, table, starts, mode="sum", per_sample_weights=weights)
