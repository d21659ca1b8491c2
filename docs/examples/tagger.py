"""Trains one small UPOS tagger twice, without and with morph's features, and compares errors.

TRAIN and TEST are folders that `morph annotate` made from CoNLL-U files with gold UPOS.
"""

import argparse
import zlib
from functools import cache
from typing import Any

import torch
from torch import nn
from torch.utils.data import DataLoader

import morph
from morph.pipelines.torch_dataset import NO_LABEL, SentenceDataset, collate
from morph.tag_vocabulary import TagVocabulary

BUCKETS, WIDTH = 1 << 17, 64


@cache
def spelling(form: str) -> list[int]:
    """All that the plain tagger sees: the word, its first and last letters, and its shape."""
    word = form.lower()
    shape = f"{form[0].isupper()} {form.isupper()} {form.isalpha()} {form[0].isdigit()}"
    clues = [word, shape, word[:3], word[:5], *(word[-size:] for size in range(1, 6))]
    return [zlib.crc32(f"{n} {clue}".encode()) % BUCKETS for n, clue in enumerate(clues)]


class Tagger(nn.Module):
    def __init__(self, vocabulary: TagVocabulary, use_morph: bool) -> None:
        super().__init__()
        self.spelling = nn.EmbeddingBag(BUCKETS, WIDTH, mode="sum", sparse=True)
        nn.init.zeros_(self.spelling.weight)
        self.analyses = nn.Linear(2 * len(vocabulary.features), WIDTH) if use_morph else None
        self.context = nn.LSTM(WIDTH, WIDTH, batch_first=True, bidirectional=True)
        self.output = nn.Linear(2 * WIDTH, len(vocabulary.upos))
        self.dropout = nn.Dropout(0.3)

    def forward(self, batch: dict[str, Any]) -> torch.Tensor:
        is_word = batch["candidate_mask"][:, :, 0]
        clues = torch.tensor([spelling(form) for forms in batch["form"] for form in forms])
        kept = (torch.rand(clues.shape) > 0.3) / 0.7 if self.training else None
        words = torch.zeros(*is_word.shape, WIDTH)
        words[is_word] = self.spelling(clues, per_sample_weights=kept)
        if self.analyses:
            words = words + self.analyses(
                torch.cat([batch["features"], batch["feature_scores"]], 2)
            )
        packed = nn.utils.rnn.pack_padded_sequence(
            self.dropout(words), batch["lengths"], True, False
        )
        states, _ = nn.utils.rnn.pad_packed_sequence(self.context(packed)[0], True)
        return self.output(self.dropout(states))


def train(tagger: Tagger, data: SentenceDataset, epochs: int) -> None:
    sparse, *dense = tagger.parameters()
    optimizers = [torch.optim.SparseAdam([sparse]), torch.optim.Adam(dense)]
    for data.epoch in range(epochs):
        for optimizer in optimizers:
            optimizer.param_groups[0]["lr"] = 0.01 * (1 - data.epoch / epochs)
        for batch in DataLoader(data, batch_size=64, collate_fn=collate):
            tagger.zero_grad()
            nn.functional.cross_entropy(tagger(batch).mT, batch["gold_upos"]).backward()
            for optimizer in optimizers:
                optimizer.step()


@torch.no_grad()
def error_rate(tagger: Tagger, data: SentenceDataset) -> float:
    tagger.eval()
    errors = words = 0
    for batch in DataLoader(data, batch_size=256, collate_fn=collate):
        labelled = batch["gold_upos"] != NO_LABEL
        errors += int((tagger(batch).argmax(2) != batch["gold_upos"])[labelled].sum())
        words += int(labelled.sum())
    return errors / words


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", metavar="TRAIN")
    parser.add_argument("test", metavar="TEST")
    parser.add_argument("--model", default="fi")
    parser.add_argument("--epochs", type=int, default=5)
    args = parser.parse_args()
    vocabulary = TagVocabulary.of(morph.load(args.model))
    rates = []
    for use_morph in (False, True):
        torch.manual_seed(0)
        tagger = Tagger(vocabulary, use_morph)
        train(tagger, SentenceDataset(args.train, vocabulary, seed=0), args.epochs)
        rates.append(error_rate(tagger, SentenceDataset(args.test, vocabulary)))
        print(f"{'with' if use_morph else 'without'} morph: {rates[-1]:.2%} errors")
    if rates[0]:
        print(f"{1 - rates[1] / rates[0]:.0%} fewer errors")


if __name__ == "__main__":
    main()
