"""Which of a word's analyses fit a treebank's labels, however partial those are."""

import functools
import re
from collections.abc import Iterable, Sequence

import numpy as np

from morph.analysis import AnalysisBatch
from morph.arrays.ragged import Table
from morph.lexicon.language import GoldWord
from morph.lexicon.tagset import Tagset

LEMMA_MARKS = re.compile("[#-]")

Labels = tuple[str, str, str, str]  # an analysis's lemma, UPOS, FEATS and tag


def _unmarked(lemma: str) -> str:
    return lemma.replace("-", "")


def loose_lemma(lemma: str) -> str:
    """Treebanks differ in case, and in how they mark a compound's parts."""
    return LEMMA_MARKS.sub("", lemma.lower()) or lemma


@functools.cache
def _features(feats: str | None) -> frozenset[str]:
    return frozenset((feats or "_").split("|")) - {"_"}


@functools.cache
def _names(upos: str | None, feats: str | None) -> frozenset[str]:
    return frozenset(f"{upos} {pair.partition('=')[0]}" for pair in _features(feats))


@functools.cache
def _values(tag: str | None) -> frozenset[str]:
    """Of a positional tag, such as prep:gen."""
    return frozenset(re.findall("[^:/]+", tag or ""))


def agreement(gold: GoldWord, lemma: str, upos: str, feats: str) -> int:
    """How well an analysis fits the universal labels."""
    same_lemma = gold.lemma is None or loose_lemma(gold.lemma) == loose_lemma(lemma)
    same_upos = gold.upos is None or gold.upos == upos
    return 100 * same_lemma + 100 * same_upos + len(_features(gold.feats) & _features(feats))


def labels_of(lemma: str, tag: str, upos: str, feats: str) -> Labels:
    """From a lemma and a row of a tagset."""
    return lemma, upos, feats, tag


class Judge:
    """Picks the analyses to learn from, for the words of one treebank."""

    def __init__(self, words: Iterable[GoldWord]) -> None:
        self._in_use = {name for word in words for name in _names(word.upos, word.feats)}

    def best(self, gold: GoldWord, analyses: Iterable[Labels]) -> list[bool]:
        fits = [self._fit(gold, *each) for each in analyses]
        return list(map(max(fits).__eq__, fits))

    def _fit(self, gold: GoldWord, lemma: str, upos: str, feats: str, tag: str) -> tuple[int, ...]:
        # A feature that the labels lack counts against a reading, unless the treebank never has it.
        extra = (_names(upos, feats) & self._in_use) - _names(upos, gold.feats)
        return (
            agreement(gold, lemma, upos, feats),
            len(_values(gold.tag) & _values(tag)),
            _unmarked(gold.lemma or "") == _unmarked(lemma),
            -len(extra) if gold.feats else 0,
        )


def agreeing(
    tagset: Tagset, batch: AnalysisBatch, word_ids: Sequence[int], gold: Sequence[GoldWord]
) -> Table:
    """Marks the rows of each token that fit its labels best."""
    lemmas = batch.lemmas.to_pylist()
    offsets, lemma_ids, tag_ids = (column.tolist() for column in batch[:3])
    words = dict(zip(gold, word_ids, strict=True))
    judge, best = Judge(words), {}

    def labels(row: int) -> Labels:
        return labels_of(lemmas[lemma_ids[row]], *tagset.rows[tag_ids[row]])

    for word, index in words.items():
        best[word] = bytes(judge.best(word, map(labels, range(*offsets[index : index + 2]))))
    return np.frombuffer(b"".join(map(best.__getitem__, gold)), np.bool_)
