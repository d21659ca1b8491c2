"""Trains a model's context network on a treebank, whose labels may be partial."""

import copy
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from morph.analysis import AnalysisBatch
from morph.analyzer import Analyzer
from morph.context.embeddings import SLOTS, looked_up, quantised, slots_of
from morph.context.features import Features, Keys, features_of
from morph.context.files import EMBEDDINGS_FILE, NETWORK_FILE
from morph.context.model import neighbours_of
from morph.errors import MorphError
from morph.gold import spans
from morph.language import GoldWord
from morph.tagset import Tagset
from morph.training.agreement import agreement
from morph.training.context_network import WIDTH, Minibatch, Scorer, loss_of
from morph.training.context_scores import context_scores
from morph.training.export import export_onnx
from morph.training.loop import Run, fit
from morph.trie import Table, offsets_of

Sentences = Sequence[Sequence[GoldWord]]

TABLE_ROWS = 58_000  # with the network, under 5 MB
LEAST_COUNT = 2
BATCH_TOKENS = 800
USUAL_EPOCHS = 10
LEAST_STEPS = 300  # a small treebank gets more epochs
MOST_STEPS = 12_000  # and a huge one fewer
NETWORK_RATE = 3e-3
TABLE_RATE = 6e-3
HELD_OUT_EVERY = 50


class Corpus(NamedTuple):
    features: Features
    token_words: NDArray[np.int64]
    sentence_offsets: NDArray[np.int32]
    agreeing: NDArray[np.bool_]  # each token's rows, token after token
    token_offsets: NDArray[np.int32]  # into `agreeing`


def _agreeing(
    tagset: Tagset, batch: AnalysisBatch, tokens: NDArray[np.int64], gold: Sequence[GoldWord]
) -> NDArray[np.bool_]:
    """Marks the rows of each token that fit its labels best."""
    lemmas = batch.lemmas.to_pylist()
    offsets, lemma_ids, tag_ids = (column.tolist() for column in batch[:3])
    best: dict[GoldWord, bytes] = {}
    for labels, word in dict(zip(gold, tokens.tolist(), strict=True)).items():
        rows = range(offsets[word], offsets[word + 1])
        fits = [agreement(labels, lemmas[lemma_ids[r]], *tagset.rows[tag_ids[r]][1:]) for r in rows]
        best[labels] = bytes(map(max(fits).__eq__, fits))
    return np.frombuffer(b"".join(map(best.__getitem__, gold)), np.bool_)


def _corpus(analyzer: Analyzer, sentences: Sentences) -> Corpus:
    ids: dict[str, int] = {}
    gold = [word for sentence in sentences for word in sentence]
    tokens = np.array([ids.setdefault(word.form, len(ids)) for word in gold], np.int64)
    batch = analyzer.analyze_batch(list(ids))
    return Corpus(
        features_of(list(ids), batch, analyzer.tagset),
        tokens,
        offsets_of([len(sentence) for sentence in sentences]),
        _agreeing(analyzer.tagset, batch, tokens, gold),
        offsets_of(np.diff(batch.offsets)[tokens]),
    )


def _vocabulary(corpus: Corpus) -> Keys:
    """The commonest features, after a zero that stands for all the others."""
    features = corpus.features
    word_counts = np.bincount(corpus.token_words)
    # A word's rows are counted by their weights, or a lemma with many readings would seem common.
    row_counts = np.repeat(word_counts, np.diff(features.row_offsets)) * features.row_weights
    tag_counts = np.repeat(
        np.bincount(features.row_tags, row_counts), np.diff(features.tag_offsets)
    )
    tables = (features.word_keys, features.row_keys, features.tag_keys)
    keys, inverse = np.unique(np.concatenate([t.ravel() for t in tables]), return_inverse=True)
    counted = zip(tables, (word_counts, row_counts, tag_counts), strict=True)
    counts = np.bincount(inverse, np.concatenate([np.repeat(n, t.shape[1]) for t, n in counted]))
    order = np.argsort(-counts, kind="stable")
    keys = keys[order[counts[order] > LEAST_COUNT - 0.5]]
    _, first_in_slot = np.unique(keys % SLOTS, return_index=True)
    return np.insert(keys[np.sort(first_in_slot)][:TABLE_ROWS], 0, 0)


def _minibatch(corpus: Corpus, sentences: Table) -> Minibatch:
    features = corpus.features
    lengths = np.diff(corpus.sentence_offsets)[sentences]
    tokens = spans(corpus.sentence_offsets[sentences], lengths)
    words = corpus.token_words[tokens]
    sizes = features.row_offsets[words + 1] - features.row_offsets[words]
    rows, row_starts = spans(features.row_offsets[words], sizes), offsets_of(sizes)[:-1]
    row_tokens = np.repeat(np.arange(len(tokens)), sizes)
    agreeing = corpus.agreeing[spans(corpus.token_offsets[tokens], sizes)]
    right = np.bincount(row_tokens, agreeing)
    taught = np.flatnonzero(((right > 0) & (right < sizes))[row_tokens])

    tags, row_tags = np.unique(features.row_tags[rows], return_inverse=True)
    tag_sizes = np.diff(features.tag_offsets)[tags]
    tag_keys = features.tag_keys[spans(features.tag_offsets[tags], tag_sizes)].T
    word_keys, row_keys = features.word_keys[words], features.row_keys[rows]
    used = np.bincount(np.concatenate([k.ravel() for k in (word_keys, row_keys, tag_keys)])) > 0
    local = (np.cumsum(used) - 1).astype(np.int32)
    arrays = (
        np.flatnonzero(used),
        neighbours_of(np.repeat(np.arange(len(lengths)), lengths)),
        local[word_keys],
        row_starts,
        row_tokens,
        local[row_keys],
        row_tags.astype(np.int32),
        features.row_weights[rows],
        features.row_priors[rows],
        offsets_of(tag_sizes)[:-1],
        local[tag_keys],
        taught,
        agreeing[taught],
    )
    return Minibatch(*(torch.from_numpy(np.ascontiguousarray(array)) for array in arrays))


def _fit(corpus: Corpus, table_size: int, run: Run) -> Scorer:
    sentences = len(corpus.sentence_offsets) - 1
    steps = math.ceil(len(corpus.token_words) / BATCH_TOKENS)
    epochs = max(math.ceil(LEAST_STEPS / steps), min(USUAL_EPOCHS, MOST_STEPS // steps))
    torch.manual_seed(run.seed)
    scorer = Scorer(table_size)
    optimizers = (
        torch.optim.AdamW(scorer.encoder.parameters(), NETWORK_RATE, weight_decay=0.05, fused=True),
        torch.optim.SparseAdam(scorer.table.parameters(), TABLE_RATE),
    )

    def loss(indices: Table) -> torch.Tensor:
        batch = _minibatch(corpus, indices)
        return loss_of(scorer(batch), batch)

    size = math.ceil(sentences / steps)
    fit("context", scorer, optimizers, loss, sentences, size, run.epochs or epochs, run)
    return scorer


def _exported(scorer: Scorer) -> bytes:
    sentence_ids = np.repeat([0, 1], [3, 20])
    words = torch.randn(len(sentence_ids), WIDTH).numpy()
    return export_onnx(scorer.encoder, (words, neighbours_of(sentence_ids)))


def train_context(
    analyzer: Analyzer,
    sentences: Sentences,
    dev: Sentences | None = None,
    seed: int = 0,
    run: Run | None = None,
) -> dict[str, float]:
    """Adds a context model to the analyser's folder, and returns its accuracy on `dev`.

    Without `dev`, a few of the sentences are held out for that. A `run` brings its own seed.
    """
    training = [sentence for sentence in sentences if sentence]
    if not training:
        raise MorphError("a context model needs sentences to learn from, and there are none")
    if dev is None:
        dev = training[HELD_OUT_EVERY - 1 :: HELD_OUT_EVERY]
        del training[HELD_OUT_EVERY - 1 :: HELD_OUT_EVERY]
    corpus = _corpus(analyzer, training)
    keys = _vocabulary(corpus)
    corpus = corpus._replace(features=looked_up(corpus.features, keys, slots_of(keys)))
    scorer = _fit(corpus, len(keys), run or Run(seed))
    folder = analyzer.folder
    folder.write_arrays(EMBEDDINGS_FILE, quantised(keys, scorer.table.weight.detach().numpy()))
    folder.write(NETWORK_FILE, _exported(scorer))
    folder.save_manifest()
    return context_scores(copy.copy(analyzer), dev)  # a copy reads the folder afresh
