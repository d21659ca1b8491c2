"""The small network that reads a sentence. It has no recurrence, so it runs well in 8 bits."""

import torch
from torch import Tensor, nn
from torch.nn.functional import max_pool2d, pad

REACH = 12  # words
SIDE_WIDTH = 32


def kept(values: Tensor, rate: float) -> Tensor:
    """Dropout. On a CPU, torch's own is several times as slow."""
    return values * ((torch.rand_like(values) > rate) / (1 - rate)) if rate else values


def _near(width: int, distance: int) -> nn.Module:
    """Sets a word beside the two at this distance, which shows whether they agree."""
    window = nn.Conv2d(width, width, (3, 1), padding=(distance, 0), dilation=(distance, 1))
    return nn.Sequential(window, nn.ReLU())


class _Sides(nn.Module):
    """Tells a word what stands anywhere within REACH on each side, such as a verb or a negation."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.left, self.right = (nn.Conv2d(width, SIDE_WIDTH, 1) for _ in range(2))
        self.both = nn.Conv2d(2 * SIDE_WIDTH, width, 1)

    def forward(self, words: Tensor) -> Tensor:
        left = pad(self.left(words).relu(), (0, 0, REACH - 1, 0))
        right = pad(self.right(words).relu(), (0, 0, 0, REACH - 1))
        return self.both(torch.cat([max_pool2d(side, (REACH, 1), 1) for side in (left, right)], 1))


class Encoder(nn.Module):
    """From a grid of word vectors to each token's state, and the logit that no reading fits it."""

    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        layers = _near(width, 1), _Sides(width), _near(width, 2), _near(width, 1)
        self.layers, self.out = nn.ModuleList(layers), nn.Conv2d(width, width + 1, 1)
        self._dropout = dropout

    def forward(self, words: Tensor) -> Tensor:
        rate = self._dropout * self.training
        # The grid is one image, whose columns are sentences.
        states = kept(self.norm(words.float()), rate)[None].permute(0, 3, 1, 2)
        for layer in self.layers:
            states = states + kept(layer(states), rate)
        return self.out(states).permute(0, 2, 3, 1)[0]
