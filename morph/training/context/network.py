"""The context model in torch. `morph.context` serves the same sums without it."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, embedding_bag

from morph.context.embeddings import UNIT
from morph.context.features import AVERAGED, LEMMA, LEMMA_AS_CLUE, POSSIBLE, PRIOR_NATS, SCORED
from morph.training.context.corpus import Minibatch
from morph.training.context.encoder import kept

MASKED_WEIGHT = 0.5
MISSING_WEIGHT = 0.5
INITIAL_SPREAD = 0.02
LARGEST = 127 / UNIT
TINY = 1e-20


class Verdict(NamedTuple):
    chances: Tensor  # the logarithm of each taught row's probability
    missing: Tensor  # for each token, the logit that none of its rows is right
    masked_loss: Tensor


class Scorer(nn.Module):
    """`masked` is the share of words whose tag must be guessed from their neighbours alone."""

    def __init__(
        self, table_size: int, width: int, encoder: nn.Module, feature_dropout: float, masked: float
    ) -> None:
        super().__init__()
        self.table = nn.Embedding(table_size, width, padding_idx=0, sparse=True)
        nn.init.normal_(self.table.weight[1:], std=INITIAL_SPREAD)
        self.encoder = encoder
        self.mask = nn.Parameter(0.1 * torch.randn(width))
        self.unmask = nn.Linear(width, width)
        self._feature_dropout, self._masked = feature_dropout, masked

    def stored_table(self) -> Tensor:
        return (self.table.weight.detach().clamp(-LARGEST, LARGEST) * UNIT).round().to(torch.int8)

    def encode(self, words: Tensor, batch: Minibatch) -> Tensor:
        grids = zip(words.split([grid.size for grid in batch.grids]), batch.grids, strict=True)
        return torch.cat([self.encoder(x.view(*grid.shape, -1)).flatten(0, 1) for x, grid in grids])

    def word_vectors(self, batch: Minibatch) -> Tensor:
        """In UNITs."""
        return UNIT * self._embedded(batch)[0]

    def _embedded(self, batch: Minibatch) -> tuple[Tensor, Tensor, Tensor]:
        """The vectors of the tokens, of the taught rows, and of the tags."""
        table = self.table(batch.table_rows).clamp(-LARGEST, LARGEST)
        averaged, possible, scored = (
            _sum(batch.tag_keys[use], table, None, batch.tag_starts)
            for use in (AVERAGED, POSSIBLE, SCORED)
        )
        starts, weights, taught = batch.row_starts, batch.row_weights, batch.taught
        ones = table.new_ones(len(starts), batch.word_keys.shape[1] + batch.row_keys.shape[1])
        factors = kept(ones, self._feature_dropout * self.training)
        kept_words, kept_rows = factors.tensor_split([batch.word_keys.shape[1]], dim=1)
        clue_weights = weights * kept_rows[batch.row_tokens, LEMMA_AS_CLUE]
        words = (
            _sum(batch.word_keys, table, kept_words)
            + _sum(batch.row_tags, averaged, weights, starts)
            + _sum(batch.row_keys[:, LEMMA_AS_CLUE], table, clue_weights, starts)
            + embedding_bag(batch.row_tags, possible, starts, mode="max")
        )
        factors = kept_rows[batch.row_tokens[taught], LEMMA:]
        factors[:, -1] *= batch.row_priors[taught]
        lexical = _sum(batch.row_keys[taught, LEMMA:], table, factors)
        return words, lexical + scored.index_select(0, batch.row_tags[taught]), scored

    def forward(self, batch: Minibatch) -> Verdict:
        (words, readings, scored), count = self._embedded(batch), len(batch.row_starts)
        masked = torch.rand(count, device=words.device) < self._masked * self.training
        encoded = self.encode(UNIT * torch.where(masked[:, None], self.mask, words), batch)
        states, missing = encoded[:, :-1], encoded[:, -1]

        tokens, priors = batch.row_tokens[batch.taught], batch.row_priors[batch.taught]
        scores = (readings * states.index_select(0, tokens)).sum(dim=1) + PRIOR_NATS * priors
        highest = missing.new_zeros(count).scatter_reduce(
            0, tokens, scores.detach(), "amax", include_self=False
        )
        scores = scores - highest[tokens]
        chances = scores - _totals(scores.exp(), tokens, count).log().index_select(0, tokens)
        guesses = self.unmask(states[masked]) @ scored.T
        return Verdict(chances, missing, _masked_loss(guesses, masked, batch))

    def loss(self, batch: Minibatch) -> Tensor:
        chances, missing, masked_loss = self(batch)
        wanted, tokens = batch.wanted[batch.taught], batch.row_tokens[batch.taught]
        is_gold = batch.missing >= 0
        # Any reading that fits a treebank's labels will do, in the shares that the network gives.
        wanted = wanted * torch.where(is_gold[tokens], chances.detach().exp() + 1e-12, 1)
        wanted = wanted / _totals(wanted, tokens, len(missing))[tokens]
        doubt = binary_cross_entropy_with_logits(
            missing, batch.missing, is_gold.float(), reduction="sum"
        )
        return -(wanted * chances).sum() + MASKED_WEIGHT * masked_loss + MISSING_WEIGHT * doubt


def _masked_loss(logits: Tensor, masked: Tensor, batch: Minibatch) -> Tensor:
    """Chooses among all the minibatch's tags, so that unambiguous words teach the network too."""
    rows = masked[batch.row_tokens].nonzero()[:, 0]
    tokens = (masked.cumsum(0) - 1)[batch.row_tokens[rows]]
    places = tokens * logits.shape[1] + batch.row_tags[rows]
    chances = logits.softmax(dim=1).flatten().index_select(0, places) * batch.wanted[rows]
    return -(_totals(chances, tokens, len(logits)) + 1e-9).log().sum()


def _totals(values: Tensor, tokens: Tensor, count: int) -> Tensor:
    return values.new_zeros(count).index_add(0, tokens, values) + TINY


def _sum(
    keys: Tensor, table: Tensor, weights: Tensor | None, starts: Tensor | None = None
) -> Tensor:
    return embedding_bag(keys, table, starts, mode="sum", per_sample_weights=weights)
