"""Analyses a treebank as if it were new to the model that has learnt from it."""

import shutil
import tempfile
from collections.abc import Iterator
from itertools import compress

import numpy as np

import morph
from morph.analyzer import Analyzer
from morph.model_folder.files import RANKER_FILE
from morph.model_folder.folder import ModelFolder
from morph.training.context.scores import Sentences
from morph.training.loop import Run
from morph.training.ranker import Lessons

FOLDS = 4
BLOCKS = 16  # of neighbouring sentences, so that a document's names are mostly in one fold


def ranked_as_new(
    analyzer: Analyzer, sentences: Sentences, run: Run
) -> Iterator[tuple[Analyzer, Sentences]]:
    """Parts of the treebank, each with an analyser whose ranker learnt from the other parts.

    The model's own ranker has seen the answers, so the network would trust its scores too much.
    """
    if not analyzer.folder.has(RANKER_FILE):
        yield analyzer, sentences
        return
    folds = np.arange(len(sentences)) * min(BLOCKS, len(sentences)) // len(sentences) % FOLDS
    lessons = Lessons(analyzer, sentences, run.seed)
    with tempfile.TemporaryDirectory() as path:
        shutil.copytree(analyzer.folder.path, path, dirs_exist_ok=True)
        for fold in np.unique(folds):
            lessons.teach(ModelFolder.open(path), compress(sentences, folds != fold))
            run.say(f"context: part {fold + 1} of {folds.max() + 1} is ranked")
            yield morph.load(path), list(compress(sentences, folds == fold))
