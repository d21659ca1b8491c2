"""The default recipe for a treebank: lexicon, guesser, ranker, context and tokenizer."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import morph
from morph.model_folder.folder import ModelFolder
from morph.tokenizer.rules import FILE_NAME
from morph.training.annotator.dictionary import entries_of
from morph.training.annotator.folds import Fold, Folds
from morph.training.annotator.scores import official_scores
from morph.training.assembly import report_scores
from morph.training.context import add_context
from morph.training.context.corpus import Corpus
from morph.training.data.dataset import Dataset
from morph.training.loop import Run
from morph.training.mistyping import with_bare_copies
from morph.training.tokenizer.boundaries import Part, add_boundaries, inner_texts
from morph.training.tokenizer.rules import has_spacing, learn_rules, texts_of

FEWEST_SENTENCES = 100  # for a sentence network; with fewer, the rules do better
LARGE = 150_000  # words; a network that lacks one fold of so many is not worth training again


def train(data: Dataset, dev: Dataset | None, path: Path, run: Run) -> ModelFolder:
    dictionary = entries_of(data.dictionary) if data.dictionary else {}
    folds = Folds(data.sentences, dictionary, run)
    with tempfile.TemporaryDirectory() as scratch:
        folds.build(path, Path(scratch))
        folds.add_extras()
        folds.add_rankers()
        whole, (first, *others) = folds.whole, folds.parts
        has_dev = bool(dev and dev.sentences)
        holds_out = bool(others) and not has_dev
        is_large = holds_out and sum(map(len, data.sentences)) >= LARGE
        if holds_out:
            _add_context([first, whole] if is_large else [first], others, run, "held-out context")
            _add_tokenizer(first, others, run)
        if not is_large:
            _add_context([whole], folds.parts, run, "context")
        _add_tokenizer(whole, folds.parts, run)
        if holds_out:
            scores, size = official_scores(first.folder.path, first.sentences)
            report_scores(path, scores, f"a held-out part of the treebank ({size})")
    if dev and has_dev:
        scores, size = official_scores(path, dev.sentences)
        report_scores(path, scores, f"the dev file ({size})")
    return ModelFolder.open(path)


def _add_context(models: Sequence[Fold], teachers: Sequence[Fold], run: Run, name: str) -> None:
    analyzers = [(morph.load(fold.folder.path), fold.sentences) for fold in teachers]
    parts = [(each, with_bare_copies(each, own, run.seed)) for each, own in analyzers]
    corpus = Corpus(parts, least_folds=min(2, len(parts)))
    add_context([model.folder for model in models], corpus, run, name)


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
