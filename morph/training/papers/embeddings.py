"""Trains word vectors on raw text: word2vec's bag of words, or fastText's with subwords."""

import itertools
import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import logsigmoid

from morph.arrays.ragged import Table, offsets_of, rows_of
from morph.errors import MorphError
from morph.guessers.papers.word_vectors import WordVectors, subword_hashes
from morph.training.lines import read_blocks

WIDTH = 200
WINDOW = 5
LEAST_COUNT = 5
EPOCHS = 5
COMMON_SHARE = 1e-3  # commoner words are thinned out
NEGATIVES = 5  # for each word, as a weight on those that its whole batch shares
SHARED_NEGATIVES = 128
BATCH_WORDS = 8192
LEARNING_RATE = 0.1
USUAL_LENGTH = 1.0  # as word2vec leaves them; longer ones drown the letters that they are added to
SUBWORD_BUCKETS = 50_000
SUBWORD_LENGTHS = 3, 6
TOKEN = re.compile(r"\w+(?:[-:'’]\w+)*|\S")


def _read_text(paths: Sequence[str]) -> tuple[list[str], Table]:
    """The words that are common enough, and the text as their ids."""
    ids: defaultdict[str, int] = defaultdict(itertools.count().__next__)
    blocks = (block for path in paths for block in read_blocks(path))
    tokens = (token for block in blocks for token in TOKEN.findall(block.text))
    text = np.fromiter(map(ids.__getitem__, tokens), np.int32)
    is_kept = np.bincount(text) >= LEAST_COUNT
    if not is_kept.any():
        raise MorphError(f"{', '.join(paths)}: no word occurs {LEAST_COUNT} times or more")
    new_ids = np.cumsum(is_kept, dtype=np.int32) - 1
    return list(itertools.compress(ids, is_kept)), new_ids[text[is_kept[text]]]


class _BagOfWords(nn.Module):
    """A word's vector is the mean of its own row and those of its subwords."""

    def __init__(self, words: Sequence[str], buckets: int) -> None:
        super().__init__()
        bags = [[row] for row in range(len(words))]
        for bag, word in zip(bags, words if buckets else (), strict=False):
            bag += (len(words) + each % buckets for each in subword_hashes(word, *SUBWORD_LENGTHS))
        self._offsets = offsets_of(list(map(len, bags)))
        self._rows = np.fromiter(itertools.chain(*bags), np.int64)
        self.inputs = nn.EmbeddingBag(len(words) + buckets, WIDTH, sparse=True)
        self.outputs = nn.Embedding(len(words), WIDTH, sparse=True)
        nn.init.uniform_(self.inputs.weight, -1 / WIDTH, 1 / WIDTH)
        nn.init.zeros_(self.outputs.weight)

    def vectors(self, words: Table) -> Tensor:
        places, offsets = rows_of(self._offsets, words)
        return self.inputs(torch.tensor(self._rows[places]), torch.tensor(offsets[:-1]).long())

    def loss(self, text: Table, negatives: Table) -> Tensor:
        words, places = map(torch.from_numpy, np.unique(text, return_inverse=True))
        # A window of random reach weighs each neighbour by its nearness.
        steps = torch.tensor([step for step in range(-WINDOW, WINDOW + 1) if step])
        nearness = (WINDOW + 1.0 - steps.abs()) / (WINDOW * (WINDOW + 1))
        around = places[(torch.arange(len(text))[:, None] + steps) % len(text)]
        contexts = nn.functional.embedding_bag(
            around,
            self.vectors(words.numpy()),
            mode="sum",
            per_sample_weights=nearness.repeat(len(text), 1),
        )
        right = (contexts * self.outputs(words).index_select(0, places)).sum(1)
        wrong = contexts @ self.outputs(torch.from_numpy(negatives)).T
        return -logsigmoid(right).sum() - NEGATIVES * logsigmoid(-wrong).mean(1).sum()


def train_vectors(paths: Sequence[str], subwords: bool, seed: int) -> WordVectors:
    words, text = _read_text(paths)
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    model = _BagOfWords(words, SUBWORD_BUCKETS if subwords else 0)
    optimizer = torch.optim.Adagrad(model.parameters(), LEARNING_RATE, eps=1e-2)
    counts = np.bincount(text)
    rarity = COMMON_SHARE * len(text) / counts
    chance_kept, noise = np.sqrt(rarity) + rarity, np.cumsum(counts**0.75)
    for _ in range(EPOCHS):
        kept = text[random.random(len(text)) < chance_kept[text]]
        for start in random.permutation(range(0, len(kept), BATCH_WORDS)):
            negatives = np.searchsorted(noise, random.random(SHARED_NEGATIVES) * noise[-1])
            optimizer.zero_grad()
            model.loss(kept[start : start + BATCH_WORDS], negatives).backward()
            with torch.sparse.check_sparse_tensor_invariants(False):
                optimizer.step()
    with torch.no_grad():
        vectors = model.vectors(np.arange(len(words), dtype=np.int32)).numpy()
        pieces = model.inputs.weight[len(words) :].numpy()
    scale = USUAL_LENGTH / np.median(np.linalg.norm(vectors, axis=1))
    return WordVectors(words, vectors * scale, pieces * scale, SUBWORD_LENGTHS)
