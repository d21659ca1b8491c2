"""Learns how far to trust the scores of words that the lexicon lacks."""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

import morph
from morph.analysis import Analysis, Origin
from morph.arrays.ragged import offsets_of
from morph.cascade.ranking import KINDS, kind_of
from morph.lexicon.language import GoldWord
from morph.model_folder.folder import ModelFolder
from morph.training.data.agreement import agreement

UNSURE = (Origin.COMPOUND, Origin.RESTORED, Origin.GUESS)
SHARPNESSES = np.arange(0.3, 1.21, 0.05)
FEWEST_WORDS = 30
# Text in the wild is further from the treebank than any of its genres, so a ceiling is taken this
# many standard errors below its estimate.
CAUTION = 2

Example = tuple[list[float], list[bool]]  # a word's scores, and which readings are right


def calibrate(folder: ModelFolder, words: Sequence[GoldWord]) -> None:
    """The words must be new to the model's ranker, and are best of another genre."""
    folder.manifest.calibration = {}
    folder.save_manifest()
    labelled = [word for word in words if word.lemma is not None]
    found = morph.load(folder.path, threshold=0).analyze([word.form for word in labelled])
    examples: defaultdict[str, list[Example]] = defaultdict(list)
    for word, analyses in zip(labelled, found, strict=True):
        if (origin := Origin[analyses[0].origin.upper()]) in UNSURE:
            kind = KINDS[kind_of(origin, word.form != word.form.lower())]
            right = [is_right(word, each) for each in analyses]
            examples[kind].append(([each.score for each in analyses], right))
    folder.manifest.calibration = {
        kind: [_sharpness(listed), _ceiling(listed)]
        for kind, listed in sorted(examples.items())
        if sum(any(right) for _, right in listed) >= FEWEST_WORDS
    }
    folder.save_manifest()


def is_right(word: GoldWord, analysis: Analysis) -> bool:
    """Whether the analysis has every label that the word has."""
    whole = agreement(word, word.lemma or "", word.upos or "", word.feats or "_")
    return agreement(word, *analysis[:3]) == whole


def _ceiling(examples: Sequence[Example]) -> float:
    share = sum(any(right) for _, right in examples) / len(examples)
    return round(share - CAUTION * math.sqrt(share * (1 - share) / len(examples)), 3)


def _sharpness(examples: Sequence[Example]) -> float:
    """The power of the scores that makes the right readings likeliest."""
    solvable = [example for example in examples if any(example[1])]
    scores, right = (np.concatenate(column) for column in zip(*solvable, strict=True))
    starts = offsets_of([len(each) for each, _ in solvable])[:-1]
    odds = scores ** SHARPNESSES[:, None]
    shares = np.add.reduceat(odds * right, starts, axis=1) / np.add.reduceat(odds, starts, axis=1)
    return round(float(SHARPNESSES[np.log(shares).sum(axis=1).argmax()]), 2)
