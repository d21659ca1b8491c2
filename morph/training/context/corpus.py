"""Sentences as the context network's features and targets, and minibatches of them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from morph.analyzer import Analyzer
from morph.arrays.ragged import Table, offsets_of, owners_of, spans
from morph.cascade.store import Store
from morph.context.embeddings import SLOTS, Vocabulary
from morph.context.features import WHOLE, Features, features_of, tag_keys
from morph.lexicon.language import GoldWord
from morph.training.calibration import is_right
from morph.training.context.scores import Sentences
from morph.training.data.agreement import agreeing

TABLE_ROWS = 160_000  # so that a whole bundled model is under 25 MB
LEAST_COUNT = 1.5

Part = tuple[Analyzer, Sentences]


class Minibatch(NamedTuple):
    """Some grids. Every token has rows of its own, and keys are indices into `table_rows`."""

    table_rows: Tensor
    word_keys: Tensor
    row_starts: Tensor
    row_tokens: Tensor
    row_keys: Tensor
    row_tags: Tensor
    row_weights: Tensor
    row_priors: Tensor
    tag_starts: Tensor
    tag_keys: Tensor
    wanted: Tensor
    missing: Tensor
    taught: Tensor  # the rows of the tokens whose targets favour some reading
    grids: Sequence[Table]  # of the tokens' words


class Corpus:
    """A treebank's folds and then any unlabelled text, each with its own analyser.

    For each row of each token, `wanted` says whether it fits the labels or, in the text, how
    likely a teacher finds it. For each token, `missing` is 1 if none is right, and -1 in the text.
    """

    def __init__(self, folds: Iterable[Part], text: Part | None = None, least_folds: int = 1):
        """A feature must occur in `least_folds`, or it would let new words be learnt by heart."""
        self.forms: list[str] = []
        self.has_text = text is not None
        self._tags: dict[int, Table] = {}
        parts = [self._described(*fold, is_labelled=True) for fold in folds]
        barred = np.zeros(0, np.int32)
        if least_folds > 1:
            own = [np.union1d(part.word_keys, part.row_keys) for part, *_ in parts]
            met, times = np.unique(np.concatenate(own), return_counts=True)
            barred = met[times < least_folds]
        self.gold_sentences = sum(len(lengths) for _, lengths, *_ in parts)
        if text:
            parts.append(self._described(*text, is_labelled=False))
            barred = np.setdiff1d(barred, np.union1d(parts[-1][0].word_keys, parts[-1][0].row_keys))
        described, *columns = zip(*parts, strict=True)
        lengths, self._token_words, self.wanted, self.missing = map(np.concatenate, columns)
        self.sentence_offsets = offsets_of(lengths)
        self._sizes = np.concatenate([np.diff(each.row_offsets) for each in described])
        self._token_offsets = offsets_of(self._sizes[self._token_words])  # into `wanted`

        features = Features(*map(np.concatenate, zip(*described, strict=True)))
        tags, row_tags = np.unique(features.row_tags, return_inverse=True)
        features = features._replace(row_offsets=offsets_of(self._sizes), row_tags=row_tags)
        of_tags = [self._tags[tag] for tag in tags]
        self._tag_offsets, keys = offsets_of(list(map(len, of_tags))), np.concatenate(of_tags)
        self.vocabulary = self._commonest(features, keys, barred)
        self._features = self.vocabulary.looked_up(features)
        self._tag_keys = self.vocabulary.rows(keys)

    def _described(
        self, analyzer: Analyzer, sentences: Sentences, is_labelled: bool
    ) -> tuple[Features, Table, Table, Table, Table]:
        ids: dict[str, int] = {}
        gold = [word for sentence in sentences for word in sentence]
        word_ids = [ids.setdefault(word.form, len(ids)) for word in gold]
        results, tagset = analyzer.results(list(ids)), analyzer.tagset
        batch = Store([results]).to_batch()
        classes = np.zeros((len(tagset), 2), np.int32)
        for tag in np.unique(batch.tag_ids).tolist():
            self._tags[tag] = tag_keys(*tagset.row(tag))
            classes[tag] = self._tags[tag][:2, 0]
        features = features_of(list(ids), results, analyzer.lexicon.letters, classes)
        if is_labelled:
            wanted, missing = agreeing(tagset, batch, word_ids, gold), _missing(analyzer, gold)
        else:
            wanted = np.ones(np.diff(batch.offsets)[word_ids].sum(), bool)
            missing = np.full(len(gold), -1)
        tokens = np.array(word_ids, np.int32) + len(self.forms)
        self.forms += ids
        lengths = np.array(list(map(len, sentences)))
        return features, lengths, tokens, wanted.astype(np.float16), missing.astype(np.int8)

    def _commonest(self, features: Features, of_tags: Table, barred: Table) -> Vocabulary:
        words = np.bincount(self._token_words)
        # Rows are counted by their weights, or a lemma with many readings would seem common.
        rows = np.repeat(words, self._sizes) * features.row_weights / WHOLE
        tags = np.repeat(np.bincount(features.row_tags, rows), np.diff(self._tag_offsets))
        counted = ((features.word_keys, words), (features.row_keys, rows), (of_tags, tags))
        every = np.concatenate([table.ravel() for table, _ in counted])
        keys, inverse = np.unique(every, return_inverse=True)
        weights = np.concatenate([np.repeat(count, table.shape[1]) for table, count in counted])
        counts = np.bincount(inverse, weights) * ~np.isin(keys, barred)
        order = np.argsort(-counts, kind="stable")
        keys = keys[order[counts[order] > LEAST_COUNT]]
        _, first_in_slot = np.unique(keys % SLOTS, return_index=True)
        return Vocabulary(np.insert(keys[np.sort(first_in_slot)], 0, 0)[:TABLE_ROWS])

    def target_rows(self, tokens: Table) -> Table:
        """Where the tokens' rows are in `wanted`."""
        return spans(self._token_offsets[tokens], self._sizes[self._token_words[tokens]])

    def minibatch(self, grids: Sequence[Table], device: str = "cpu") -> Minibatch:
        features, tokens = self._features, np.concatenate([grid.ravel() for grid in grids])
        words = self._token_words[tokens]
        sizes = self._sizes[words]
        rows, starts = spans(features.row_offsets[words], sizes), offsets_of(sizes)[:-1]
        row_tokens, wanted = owners_of(sizes), self.wanted[self.target_rows(tokens)].astype("f")
        teaches = np.minimum.reduceat(wanted, starts) < 1

        tags, (row_tags,) = _renumbered(len(self._tag_offsets), features.row_tags[rows])
        tag_sizes = self._tag_offsets[tags + 1] - self._tag_offsets[tags]
        table_rows, (of_words, of_rows, of_tags) = _renumbered(
            len(self.vocabulary.keys),
            features.word_keys.take(words, axis=0),
            features.row_keys.take(rows, axis=0),
            self._tag_keys[spans(self._tag_offsets[tags], tag_sizes)].T,
        )
        arrays = (
            table_rows,
            of_words,
            starts,
            row_tokens,
            of_rows,
            row_tags,
            features.row_weights[rows].astype(np.float32) / WHOLE,
            features.row_priors[rows].astype(np.float32) / WHOLE,
            offsets_of(tag_sizes)[:-1],
            of_tags,
            wanted,
            self.missing[tokens].astype(np.float32),
            np.flatnonzero(teaches[row_tokens]),
        )
        tensors = [torch.from_numpy(np.ascontiguousarray(array)).to(device) for array in arrays]
        return Minibatch._make([*tensors, list(map(self._token_words.take, grids))])


def _renumbered(count: int, *tables: Table) -> tuple[Table, list[Table]]:
    """The numbers below `count` that the tables use, and the tables as places among those."""
    used, places = np.zeros(count, bool), np.empty(count, np.int32)
    for table in tables:
        used[table] = True
    numbers = np.flatnonzero(used)
    places[numbers] = np.arange(len(numbers))
    return numbers, list(map(places.take, tables))


def _missing(analyzer: Analyzer, gold: Sequence[GoldWord]) -> Table:
    words = list(dict.fromkeys(gold))
    sets = zip(words, analyzer.analyze(word.form for word in words), strict=True)
    found = {word: any(is_right(word, each) for each in analyses) for word, analyses in sets}
    return ~np.fromiter(map(found.__getitem__, gold), bool)
