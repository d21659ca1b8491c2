"""Learns what one tag set's tags are in another, from words that have a tag of each."""

import itertools
import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import torch
from torch.nn import functional

from morph.arrays.ragged import Table, offsets_of
from morph.lexicon.tagset import components_of

LIKELY = 0.12  # the chance that a counterpart needs, unless it is the best
WIDTH, STEPS, RATE, DECAY = 48, 120, 0.04, 0.6
TAGS_AT_A_TIME = 4096
NO_TAG = ""  # in a lesson: the treebank does not read the word so


def symbols_of(tag: str) -> list[str]:
    return re.findall(r"[\w=\[\]]+", tag) or [tag]


def _clues(tag: str) -> list[str]:
    first, *rest = symbols = symbols_of(tag)
    pairs = (f"{a} {b}" for a, b in itertools.pairwise([*symbols, "$"]))
    return [f"tag {tag}", f"first {first}", *rest, *pairs, *(f"{first}: {each}" for each in rest)]


class TagMap:
    """The chance of each of the treebank's tags, given one of the dictionary's.

    Tags are sums of their symbols on both sides, so that rare and unseen tags follow their like.
    """

    def __init__(self, lessons: Mapping[tuple[str, str], float], seed: int) -> None:
        sources = list(dict.fromkeys(source for source, _ in lessons))
        self.tags = list(dict.fromkeys([NO_TAG, *(target for _, target in lessons)]))
        rows, columns = ({x: n for n, x in enumerate(each)} for each in (sources, self.tags))
        counts = torch.zeros(len(sources), len(self.tags))
        for (source, target), count in lessons.items():
            counts[rows[source], columns[target]] = count
        parts = [[f"tag {tag}", *sorted(components_of(tag))] for tag in self.tags]
        self._clue_ids, part_ids = _numbered(map(_clues, sources)), _numbered(parts)
        random = torch.Generator().manual_seed(seed)
        weights = [
            (0.05 * torch.randn(len(ids) + 1, WIDTH, generator=random)).requires_grad_()
            for ids in (self._clue_ids, part_ids)
        ]
        asked, offered = _bags(map(_clues, sources), self._clue_ids), _bags(parts, part_ids)
        optimizer = torch.optim.Adam(weights, RATE)
        for _ in range(STEPS if lessons else 0):
            optimizer.zero_grad()
            logits = _summed(asked, weights[0]) @ _summed(offered, weights[1]).T
            penalty = sum(each.square().sum() for each in weights)
            (DECAY * penalty - (logits.log_softmax(1) * counts).sum()).backward()
            optimizer.step()
        self._clues, self._targets = weights[0].detach(), _summed(offered, weights[1].detach())

    def likeliest(self, sources: Iterable[str]) -> dict[str, list[tuple[float, str]]]:
        """For each tag its best counterpart, and then the other likely ones."""
        found = {}
        for batch in itertools.batched(sources, TAGS_AT_A_TIME, strict=False):
            vectors = _summed(_bags(map(_clues, batch), self._clue_ids), self._clues)
            chances: Table = (vectors @ self._targets.T).softmax(1).numpy()[:, 1:]
            for source, row in zip(batch, chances, strict=True):
                kept = np.flatnonzero(row >= min(LIKELY, row.max(initial=0)))
                found[source] = sorted(((row[n], self.tags[n + 1]) for n in kept), reverse=True)
        return found


def _numbered(lists: Iterable[Sequence[str]]) -> dict[str, int]:
    return {name: n for n, name in enumerate(dict.fromkeys(itertools.chain(*lists)))}


def _bags(lists: Iterable[Sequence[str]], ids: Mapping[str, int]) -> tuple[torch.Tensor, ...]:
    known = [[ids[name] for name in each if name in ids] for each in lists]
    starts = offsets_of([len(each) for each in known])[:-1]
    return torch.tensor([*itertools.chain(*known)]).long(), torch.from_numpy(starts).long()


def _summed(bags: tuple[torch.Tensor, ...], table: torch.Tensor) -> torch.Tensor:
    return functional.embedding_bag(bags[0], table, bags[1], mode="sum")
