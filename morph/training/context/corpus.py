"""A treebank as the context network's features, and minibatches of them."""

import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

import morph
from morph.analyzer import Analyzer
from morph.arrays.ragged import Table, offsets_of, owners_of, spans
from morph.context.embeddings import SLOTS, Vocabulary
from morph.context.features import WHOLE, Features, features_of, tag_keys
from morph.model_folder.files import RANKER_FILE
from morph.model_folder.folder import ModelFolder
from morph.training.context.scores import Sentences
from morph.training.data.agreement import agreeing
from morph.training.loop import Run
from morph.training.mistyping import with_bare_copies
from morph.training.ranker import Lessons

TABLE_ROWS = 1 << 16  # with the network, under 5 MB
LEAST_COUNT = 1.5
FOLDS = 4
BLOCKS = 16  # of neighbouring sentences, so that a document's names are mostly in one fold


class Minibatch(NamedTuple):
    """Some grids. Every token has rows of its own, and keys are indices into `table_rows`."""

    shapes: list[tuple[int, ...]]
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
    agreeing: Tensor
    taught: Tensor  # the rows of the tokens whose labels rule out some reading


class Corpus:
    def __init__(self, folds: Iterable[tuple[Analyzer, Sentences]], least_folds: int = 1) -> None:
        """A feature must occur in `least_folds`, or it would let new words be learnt by heart."""
        parts, tokens, lengths, marks, words = [], [], [], [], 0
        for analyzer, sentences in folds:
            ids: dict[str, int] = {}
            gold = [word for sentence in sentences for word in sentence]
            word_ids = [ids.setdefault(word.form, len(ids)) for word in gold]
            batch, tagset = analyzer.analyze_batch(list(ids)), analyzer.tagset
            classes = np.zeros(len(tagset), np.int32)
            for tag in np.unique(batch.tag_ids):
                classes[tag] = tag_keys(*tagset.rows[tag])[0, 0]
            parts.append(features_of(list(ids), batch, analyzer.lexicon.letters, classes))
            tokens.append(np.array(word_ids) + words)
            lengths += [len(sentence) for sentence in sentences]
            marks.append(agreeing(tagset, batch, word_ids, gold))
            words += len(ids)
        self.sentence_offsets = offsets_of(lengths)
        self._token_words, self._agreeing = np.concatenate(tokens), np.concatenate(marks)
        self._sizes = np.concatenate([np.diff(part.row_offsets) for part in parts])
        self._token_offsets = offsets_of(self._sizes[self._token_words])  # into `_agreeing`

        features = Features(*map(np.concatenate, zip(*parts, strict=True)))
        tags, row_tags = np.unique(features.row_tags, return_inverse=True)
        features = features._replace(row_offsets=offsets_of(self._sizes), row_tags=row_tags)
        of_tags = [tag_keys(*tagset.rows[tag]) for tag in tags]
        self._tag_offsets, keys = offsets_of(list(map(len, of_tags))), np.concatenate(of_tags)
        own = (np.union1d(part.word_keys, part.row_keys) for part in parts if least_folds > 1)
        met, times = np.unique(np.concatenate([keys[:0, 0], *own]), return_counts=True)
        self.vocabulary = self._commonest(features, keys, met[times < least_folds])
        self._features = self.vocabulary.looked_up(features)
        self._tag_keys = self.vocabulary.rows(keys)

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

    def minibatch(self, grids: Sequence[Table]) -> Minibatch:
        features, tokens = self._features, np.concatenate([grid.ravel() for grid in grids])
        words = self._token_words[tokens]
        sizes = self._sizes[words]
        rows = spans(features.row_offsets[words], sizes)
        row_tokens = owners_of(sizes)
        agreeing = self._agreeing[spans(self._token_offsets[tokens], sizes)]

        tags, row_tags = np.unique(features.row_tags[rows], return_inverse=True)
        tag_sizes = self._tag_offsets[tags + 1] - self._tag_offsets[tags]
        of_tags = self._tag_keys[spans(self._tag_offsets[tags], tag_sizes)].T
        of_words, of_rows = features.word_keys[words], features.row_keys[rows]
        used = np.zeros(len(self.vocabulary.keys), bool)
        for keys in (of_words, of_rows, of_tags):
            used[keys] = True
        local = np.cumsum(used, dtype=np.int32) - 1
        arrays = (
            np.flatnonzero(used),
            local[of_words],
            offsets_of(sizes)[:-1],
            row_tokens,
            local[of_rows],
            row_tags.astype(np.int32),
            features.row_weights[rows].astype(np.float32) / WHOLE,
            features.row_priors[rows].astype(np.float32) / WHOLE,
            offsets_of(tag_sizes)[:-1],
            local[of_tags],
            agreeing,
            np.flatnonzero((np.bincount(row_tokens, agreeing) < sizes)[row_tokens]),
        )
        tensors = (torch.from_numpy(np.ascontiguousarray(array)) for array in arrays)
        return Minibatch([grid.shape for grid in grids], *tensors)


def ranked_as_new(
    analyzer: Analyzer, sentences: Sentences, run: Run
) -> Iterator[tuple[Analyzer, Sentences]]:
    """Parts of the treebank, each with an analyser whose ranker learnt from the other parts.

    The model's own ranker has seen the answers, so the network would trust its scores too much.
    """
    if not analyzer.folder.has(RANKER_FILE):
        yield analyzer, with_bare_copies(analyzer, sentences, run.seed)
        return
    folds = np.arange(len(sentences)) * min(BLOCKS, len(sentences)) // len(sentences) % FOLDS
    lessons = Lessons(analyzer, sentences, run.seed)
    with tempfile.TemporaryDirectory() as path:
        shutil.copytree(analyzer.folder.path, path, dirs_exist_ok=True)
        for fold in np.unique(folds):
            lessons.teach(ModelFolder.open(path), compress(sentences, folds != fold))
            run.say(f"context: part {fold + 1} of {folds.max() + 1} is ranked")
            own = list(compress(sentences, folds == fold))
            yield morph.load(path), with_bare_copies(analyzer, own, run.seed)
