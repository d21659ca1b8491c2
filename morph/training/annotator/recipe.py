"""The default recipe for a treebank: lexicon, guesser, ranker, context and tokenizer."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import morph
from morph.model_folder.folder import ModelFolder
from morph.tokenizer.rules import FILE_NAME
from morph.training.annotator.dictionary import entries_of
from morph.training.annotator.folds import Fold, Folds
from morph.training.annotator.scores import official_scores
from morph.training.assembly import report_scores
from morph.training.context import add_context
from morph.training.context.teacher import Teaching
from morph.training.data.dataset import Dataset
from morph.training.loop import Run
from morph.training.tokenizer.boundaries import Part, add_boundaries, inner_texts
from morph.training.tokenizer.rules import has_spacing, learn_rules, texts_of

FEWEST_SENTENCES = 100  # for a sentence network; with fewer, the rules do better
SCORING_EPOCHS = 5  # of a context network that serves only for the held-out scores
LARGE = 150_000  # words; a network that lacks one fold of so many is not worth training again


def train(
    data: Dataset, dev: Dataset | None, path: Path, run: Run, teaching: Teaching | None = None
) -> ModelFolder:
    dictionary = entries_of(data.dictionary) if data.dictionary else {}
    folds = Folds(data.sentences, dictionary, run)
    with tempfile.TemporaryDirectory() as scratch:
        folds.build(path, Path(scratch))
        folds.add_extras()
        folds.add_rankers()
        whole, (first, *others) = folds.whole, folds.parts
        has_dev = bool(dev and dev.sentences)
        holds_out = bool(others) and not has_dev
        is_slow = holds_out and (bool(teaching) or sum(map(len, data.sentences)) >= LARGE)
        _add_tokenizer(whole, folds.parts, run)  # first, as it splits a teacher's text
        if holds_out:
            models = [first, whole] if is_slow else [first]
            brief = run if is_slow else replace(run, epochs=run.epochs or SCORING_EPOCHS)
            _add_context(models, others, brief, "held-out context", teaching)
            _add_tokenizer(first, others, run)
        if not is_slow:
            _add_context([whole], folds.parts, run, "context", teaching)
        if holds_out:
            scores, size = official_scores(first.folder.path, first.sentences)
            report_scores(path, scores, f"a held-out part of the treebank ({size})")
    if dev and has_dev:
        scores, size = official_scores(path, dev.sentences)
        report_scores(path, scores, f"the dev file ({size})")
    return ModelFolder.open(path)


def _add_context(
    models: Sequence[Fold],
    folds: Sequence[Fold],
    run: Run,
    name: str,
    teaching: Teaching | None = None,
) -> None:
    parts = ((morph.load(fold.folder.path), fold.sentences) for fold in folds)
    add_context([model.folder for model in models], parts, run, name, min(2, len(folds)), teaching)


def _add_tokenizer(model: Fold, teachers: Sequence[Fold], run: Run) -> None:
    sentences = [sentence for fold in teachers for sentence in fold.sentences]
    if not has_spacing(sentences):
        return
    path = model.folder.path
    (path / FILE_NAME).write_text(learn_rules(texts_of(sentences)).to_json(), encoding="utf-8")
    if len(sentences) >= FEWEST_SENTENCES:
        parts = [Part(morph.load(f.folder.path), inner_texts(f.sentences)) for f in teachers]
        add_boundaries(path, [part for part in parts if part.texts], run.seed)
    run.say("tokenizer: trained")
