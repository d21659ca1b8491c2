"""The default recipe: a lexicon of the data, a guesser and, from a treebank, ranking and context."""

import dataclasses
import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

import morph
from morph.compiler import compile_lexicon
from morph.language import Language
from morph.letters import alphabet_of
from morph.metrics import Gold, compare, set_measures
from morph.model_folder import ModelFolder
from morph.patterns import Lexeme, PatternInducer
from morph.training.assembly import start_model, write_lexicon
from morph.training.classes import ClassedWords, WordSets
from morph.training.context import train_context
from morph.training.dataset import Dataset
from morph.training.folds import Fold, fold_number, lemma_folds
from morph.training.guesser import Settings, add_guesser, write_guide
from morph.training.induction import Paradigm, induce, paradigms_of, prefixes_of, shapes_of
from morph.training.loop import Run
from morph.training.ranker import add_ranker
from morph.training.universal import universal

FORMS_A_LEMMA_IN_DICTIONARY = 6
MOST_GUESSER_WORDS = 1_600_000
MOST_EXAMPLES = 800_000
MOST_DEV_WORDS = 20_000
FOLDS = 10
THRESHOLDS = [step / 20 for step in range(2, 15)]
WORD_LIST = Settings()
DICTIONARY = Settings(
    candidates=24, dropout=0.05, feature_dropout=0.2, batch_size=512, capitalise=0.03
)


def train(data: Dataset, dev: Dataset | None, path: Path, run: Run) -> ModelFolder:
    paradigms = list(paradigms_of(data))
    inducer = PatternInducer(prefixes_of(paradigms))
    lexemes = induce(paradigms, inducer)
    forms = pc.count_distinct(data.table["form"]).as_py()
    is_dictionary = forms >= FORMS_A_LEMMA_IN_DICTIONARY * len(paradigms)
    words = _word_sets(paradigms, math.ceil(forms / MOST_GUESSER_WORDS))
    listed = ((form, [tag for _, tags in each for tag in tags]) for form, each in words.items())
    shapes = shapes_of(listed, alphabet_of("".join(lemma for lemma, _ in paradigms)))
    language = Language(lexemes, universal, shapes=shapes)
    compiled = compile_lexicon(language)
    run.say(f"lexicon: {forms:,} forms, {len(lexemes):,} lexemes, {len(compiled.tagset):,} tags")

    def without(hides: Callable[[str], bool]) -> list[Lexeme]:
        kept = ((lemma, [each for each in rows if not hides(each[0])]) for lemma, rows in paradigms)
        return induce(kept, inducer)

    # Until the threshold is tuned, the model must not know the words that it is tuned on.
    held_out, known = set[str](), lexemes
    if dev is None and is_dictionary:
        fold = next(lemma_folds(lexemes, words, max(20, len(words) // MOST_DEV_WORDS), 1))
        held_out, known = set(filter(fold.hides, words)), list(fold.lexemes)
    elif dev is None or data.sentences:
        held_out = _rare_forms(data, 5 if data.sentences else 20)
        known = without(held_out.__contains__)
    if is_dictionary:
        used = min(5, math.ceil(5 * MOST_EXAMPLES / len(words)))
        folds = lemma_folds(known, words, 5, used)
    else:
        folds = _form_folds(
            held_out, without, min(FOLDS, math.ceil(FOLDS * MOST_EXAMPLES / len(words)))
        )
    partial = compile_lexicon(dataclasses.replace(language, lexemes=known), compiled)
    folder, classed = start_model(path, "default", partial), ClassedWords(words, compiled)
    usable = np.array([form not in held_out for form in classed.forms])
    settings = DICTIONARY if is_dictionary else WORD_LIST
    add_guesser(folder, language, compiled, classed, usable, folds, settings, run)
    write_guide(folder, classed, usable, partial, known)
    in_dev = pc.is_in(data.table["form"], pa.array(list(held_out), pa.string()))
    _tune(folder, Gold.of_dataset(dev or data.where(in_dev)), is_dictionary, run)
    if data.sentences:
        add_ranker(folder, data.sentences, run)
        train_context(morph.load(path), data.sentences, dev and dev.sentences or None, run=run)
        folder = ModelFolder.open(path)
    if held_out:
        write_lexicon(folder, compiled)
        write_guide(folder, classed, np.ones_like(usable), compiled, lexemes)
    return folder


def _word_sets(paradigms: Sequence[Paradigm], one_in: int) -> WordSets:
    words: dict[str, dict[str, tuple[str, ...]]] = {}
    for lemma, forms in paradigms:
        for form, tags in forms:
            if one_in == 1 or fold_number(form, one_in) == 0:
                readings = words.setdefault(form, {})
                readings[lemma] = readings[lemma] + tags if lemma in readings else tags
    return {form: list(readings.items()) for form, readings in words.items()}


def _rare_forms(data: Dataset, one_in: int) -> set[str]:
    """A sample of the rarer forms, which are the most like new words."""
    counts = data.table["count"].to_numpy()
    rare = pc.unique(data.table["form"].filter(counts <= np.median(counts))).to_pylist()
    one_in = max(one_in, len(rare) // MOST_DEV_WORDS)
    return {form for form in rare if fold_number(form + " dev", one_in) == 0}


def _form_folds(
    held_out: set[str], without: Callable[[Callable[[str], bool]], list[Lexeme]], used: int
) -> Iterator[Fold]:
    for fold in range(used):

        def hides(form: str, fold: int = fold) -> bool:
            return form in held_out or fold_number(form, FOLDS) == fold

        yield Fold(without(hides), hides)


def _tune(folder: ModelFolder, gold: Gold, is_dictionary: bool, run: Run) -> None:
    """Picks the steps and the threshold with the best F on the dev words that the model lacks."""
    # A dictionary lists words as they are spelt mid-sentence, so it cannot speak against "case".
    options = [["case", "names"]] if is_dictionary else [["case"], []]
    best = (-1.0, options[0], folder.manifest.threshold)
    for steps in options if gold.forms else ():
        folder.manifest.steps = steps
        folder.save_manifest()
        analyzer = morph.load(folder.path, threshold=0)
        sweep = compare(analyzer, gold).sweep(THRESHOLDS, ~analyzer.knows(gold.forms))
        # The steps help real text more than dev data may show, so they get a start.
        start = 0.3 if steps else 0.0
        for threshold, counts in zip(THRESHOLDS, sweep, strict=True):
            f_score = set_measures(counts, "both")["f"]
            if f_score is not None and f_score + start > best[0]:
                best = (f_score + start, steps, threshold)
    _, folder.manifest.steps, folder.manifest.threshold = best
    folder.save_manifest()
    run.say(f"threshold {best[2]:.2f}, tuned on {len(gold.forms):,} dev words")
