"""Which of a word's analyses fit a treebank's labels, however partial those are."""

import functools
import re

from morph.lexicon.language import GoldWord

LEMMA_MARKS = re.compile("[#-]")


def loose_lemma(lemma: str) -> str:
    """Treebanks differ in case, and in how they mark a compound's parts."""
    return LEMMA_MARKS.sub("", lemma.lower()) or lemma


@functools.cache
def _features(feats: str | None) -> frozenset[str]:
    return frozenset((feats or "_").split("|")) - {"_"}


def agreement(gold: GoldWord, lemma: str, upos: str, feats: str) -> int:
    """How well an analysis fits. The best of a word's analyses are the ones to learn from."""
    same_lemma = gold.lemma is None or loose_lemma(gold.lemma) == loose_lemma(lemma)
    same_upos = gold.upos is None or gold.upos == upos
    fit = 100 * same_lemma + 100 * same_upos + len(_features(gold.feats) & _features(feats))
    return 2 * fit + (gold.lemma == lemma)
