"""Learns from a treebank how often each of a word's readings is the right one."""

import math
import random
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

import morph
from morph._native.loader import kernel
from morph.arrays.ragged import Table, offsets_of, spans, text_of
from morph.cascade.ranking import LOGIT, WEIGHTS, describe
from morph.cascade.workspace import CHUNK, FEATURES, MAX_READINGS, Lemma, Proposal, Word
from morph.lexicon.language import GoldWord
from morph.lexicon.tagset import Tagset
from morph.model_folder.files import RANKER_FILE
from morph.model_folder.folder import ModelFolder
from morph.training.data.agreement import Judge, labels_of
from morph.training.mistyping import mistyped

STEPS = 120

Sentences = Iterable[Iterable[GoldWord]]

_describe = kernel(describe)


class Decay(NamedTuple):
    """The L2 penalty on the weights of each kind of feature."""

    lemma: float = 0.5
    form_and_lemma: float = 0.5
    reading: float = 0.5  # of one form
    ending: float = 0.5
    source: float = 0.5
    tag: float = 0.5

    def by_slot(self) -> Table:
        """In the order that `describe` lists the features."""
        return np.repeat(self, (3, 1, 1, 3, 7, 1))


EVEN_DECAY = Decay()


class Choices(NamedTuple):
    """The readings of many words, end to end."""

    offsets: Table
    counts: Table  # of each word
    features: Table
    priors: Table
    right: Table


class Lessons:
    """A treebank's ambiguous words, analysed once, so that any part of it can teach a ranker."""

    def __init__(self, analyzer: morph.Analyzer, sentences: Sentences, seed: int) -> None:
        words = Counter(word for sentence in sentences for word in sentence)
        shown = [(word, word.form, 1.0) for word in words]
        shown += mistyped(analyzer, words, random.Random(seed))
        self.tag_parts = _tag_parts(analyzer.tagset)
        self._choices, kept = _choices(analyzer, [(word, form) for word, form, _ in shown])
        self._shares = [(shown[index][0], shown[index][2]) for index in kept]

    def teach(self, folder: ModelFolder, sentences: Sentences) -> None:
        """Gives the model the ranker that these of the sentences teach."""
        teach_ranker([folder], [(self, sentences)])

    def choices_in(self, sentences: Sentences) -> Choices:
        words, every = Counter(word for each in sentences for word in each), self._choices
        counts = np.array([words[word] * share for word, share in self._shares])
        used = np.flatnonzero(counts)
        sizes = np.diff(every.offsets)[used]
        rows = spans(every.offsets[used], sizes)
        return Choices(offsets_of(sizes), counts[used], *(each[rows] for each in every[2:]))


def teach_ranker(
    folders: Iterable[ModelFolder],
    parts: Sequence[tuple[Lessons, Sentences]],
    decay: Decay = EVEN_DECAY,
) -> None:
    """Gives the models one ranker. The parts' analysers may differ, but not in their tags."""
    offsets, *columns = zip(*(lessons.choices_in(each) for lessons, each in parts), strict=True)
    sizes = np.concatenate([np.diff(each) for each in offsets])
    choices = Choices(offsets_of(sizes), *map(np.concatenate, columns))
    steps = np.round(_fit(choices, *parts[0][0].tag_parts, decay) * LOGIT / 8)
    weights = np.clip(steps * 8, -30_000, 30_000).astype(np.int16)
    for folder in folders:
        folder.write_arrays(RANKER_FILE, {"weights": weights})
        folder.save_manifest()


def _choices(
    analyzer: morph.Analyzer, words: Sequence[tuple[GoldWord, str]]
) -> tuple[Choices, list[int]]:
    """Of the labelled forms whose labels prefer some readings; and which forms those are."""
    rows = analyzer.tagset.rows
    judge, kept = Judge(gold for gold, _ in words), []
    features, priors = [np.zeros((0, FEATURES), np.int32)], []
    right: list[bool] = []
    for start in range(0, len(words), CHUNK):
        chunk = words[start : start + CHUNK]
        work = analyzer.propose([form for _, form in chunk])
        for word, (gold, _) in enumerate(chunk):
            readings = work.readings[word * MAX_READINGS :][: work.words[word, Word.readings]]
            if len(readings) < 2:
                continue
            lemmas = {
                row: text_of(
                    work.pool[work.lemmas[row, Lemma.text] :][: work.lemmas[row, Lemma.length]]
                )
                for row in set(readings[:, Proposal.lemma].tolist())
            }
            pairs = readings[:, [Proposal.lemma, Proposal.tag]].tolist()
            fits = judge.best(gold, (labels_of(lemmas[row], *rows[tag]) for row, tag in pairs))
            if not all(fits):
                _describe(analyzer.lexicon, work, word)
                kept.append(start + word)
                features.append(work.features[: len(fits)].copy())
                priors += readings[:, Proposal.order].tolist()
                right += fits
    offsets = offsets_of([len(each) for each in features[1:]])
    table = np.concatenate(features)
    return Choices(
        offsets, np.ones(len(kept)), table, np.array(priors) / LOGIT, np.array(right, bool)
    ), kept


def _tag_parts(tagset: Tagset) -> tuple[Table, Table]:
    """Tags beside their parts. A tag weighs what its parts do, so unseen tags get a weight too."""
    ids: dict[str, int] = {}
    pairs = [
        (index, ids.setdefault(part, len(ids)))
        for index, (tag, upos, feats) in enumerate(tagset.rows)
        for piece in {*feats.split("|"), *(each.split("=")[0] for each in feats.split("|")), ""}
        for part in (piece or tag, f"{upos} {piece}")
    ]
    tags, parts = np.array(pairs).T
    return tags, parts


@kernel
def _add_errors(choices: Choices, weights: Table, odds: Table, gradient: Table) -> None:
    offsets, counts, features, priors, right = choices
    for word in range(len(counts)):
        first, size = offsets[word], offsets[word + 1] - offsets[word]
        highest, total, wanted = -1e9, 0.0, 0.0
        for index in range(size):
            odds[index] = priors[first + index]
            for slot in range(FEATURES):
                odds[index] += weights[features[first + index, slot]]
            highest = max(highest, odds[index])
        for index in range(size):
            odds[index] = math.exp(odds[index] - highest) + 1e-30
            total, wanted = total + odds[index], wanted + odds[index] * right[first + index]
        for index in range(size):
            error = counts[word] * odds[index] * (1 / total - right[first + index] / wanted)
            for slot in range(FEATURES):
                gradient[features[first + index, slot]] += error


def _fit(choices: Choices, tags: Table, parts: Table, decay: Decay) -> Table:
    """Maximises the probability of the right readings, by Adam on the whole data."""
    weights = np.zeros(WEIGHTS + tags.max() + 1)
    if not len(choices.counts):
        return weights
    used = np.flatnonzero(np.bincount(choices.features[:, :-1].ravel()))
    fitted, mean, square = np.zeros((3, len(used) + parts.max() + 1))
    penalties = np.zeros_like(weights)
    penalties[choices.features] = decay.by_slot()
    penalties = np.append(penalties[used], np.full(parts.max() + 1, decay.tag))
    odds, errors = np.empty(MAX_READINGS), np.empty_like(weights)
    for step in range(STEPS):
        errors[:] = 0
        _add_errors(choices, weights, odds, errors)
        of_parts = np.bincount(parts, errors[WEIGHTS + tags])
        gradient = penalties * fitted + np.append(errors[used], of_parts)
        mean, square = 0.8 * mean + 0.2 * gradient, 0.95 * square + 0.05 * gradient**2
        rate = 0.15 * (1 - step / STEPS)
        fitted -= rate * mean / (np.sqrt(square / (1 - 0.95 ** (step + 1))) + 0.05)
        weights[used] = fitted[: len(used)]
        weights[WEIGHTS:] = np.bincount(tags, fitted[len(used) + parts])
    return weights
