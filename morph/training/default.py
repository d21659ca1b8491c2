"""The default recipe: a lexicon and a guesser. A treebank gives more, in `annotator`."""

import dataclasses
import itertools
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

import morph
from morph.errors import MorphError
from morph.lexicon.compiler import Compiled, compile_lexicon
from morph.lexicon.language import Language, Reading
from morph.lexicon.letters import alphabet_of
from morph.lexicon.patterns import PatternInducer
from morph.lexicon.universal import universal
from morph.metrics.measures import Gold, compare, set_measures
from morph.model_folder.folder import ModelFolder
from morph.training.annotator import recipe
from morph.training.assembly import report_scores, start_model, write_lexicon
from morph.training.context.teacher import Teaching
from morph.training.data.dataset import Dataset, treebank_tag
from morph.training.extras import Extra, bare, choose_extras
from morph.training.guesser.classes import ClassedWords, WordSets
from morph.training.guesser.examples import Material
from morph.training.guesser.fit import Settings, add_guesser, list_settings, write_guide
from morph.training.guesser.folds import fold_number, form_folds, lemma_folds, without_forms
from morph.training.guesser.starts import StemChanges
from morph.training.induction import (
    Paradigm,
    induce,
    list_forms,
    paradigms_of,
    prefixes_of,
    shapes_of,
)
from morph.training.loop import Run

FORMS_A_LEMMA_IN_DICTIONARY = 6
MOST_GUESSER_WORDS = 1_600_000
MOST_EXAMPLES = 800_000
MOST_DEV_WORDS = 20_000
LEMMA_FOLDS, FORM_FOLDS = 5, 10
THRESHOLDS = [step / 20 for step in range(2, 15)]
# A list's network is less sure than it should be that a new word lacks a reading.
USUAL_THRESHOLD, LIST_THRESHOLD = 0.5, 0.6
PULL_TO_USUAL = 300
STEPS = ("case", "capitals", "names", "gaps")
MOST_PAIRS = 200_000
KNOWN_WORDS, BARE_WEIGHT = 1000, 0.01  # known words are scored too, without their diacritics
SET_MEASURES = {"accuracy": "Set accuracy", "precision": "Precision", "recall": "Recall", "f": "F"}
DICTIONARY = Settings(feature_dropout=0.2, epochs=4)


def train(
    data: Dataset, dev: Dataset | None, path: Path, run: Run, teaching: Teaching | None = None
) -> ModelFolder:
    if data.sentences and any(map(treebank_tag, itertools.chain(*data.sentences))):
        return recipe.train(data, dev, path, run, teaching)
    if teaching:
        raise MorphError("--teacher needs a CoNLL-U treebank among the data")
    paradigms = list(paradigms_of(data))
    inducer = PatternInducer(prefixes_of(paradigms))
    forms = pc.count_distinct(data.table["form"]).as_py()
    # A dictionary has whole paradigms. A word list has a few forms of each, linked by analogies.
    is_dictionary = forms >= FORMS_A_LEMMA_IN_DICTIONARY * len(paradigms)
    lexemes = induce(paradigms, inducer) if is_dictionary else list_forms(paradigms, inducer)
    words = _word_sets(paradigms, math.ceil(forms / MOST_GUESSER_WORDS))
    listed = ((form, [tag for _, tags in each for tag in tags]) for form, each in words.items())
    shapes = shapes_of(listed, alphabet_of("".join(lemma for lemma, _ in paradigms)))
    language = Language(lexemes, universal, shapes=shapes)
    compiled = compile_lexicon(language)
    run.say(f"lexicon: {forms:,} forms, {len(lexemes):,} lexemes, {len(compiled.tagset):,} tags")
    del paradigms

    # Until the threshold is tuned, the model must not know the words that it is tuned on.
    held_out, known = set[str](), lexemes
    if dev is None and is_dictionary:
        fold = next(lemma_folds(lexemes, words, max(20, len(words) // MOST_DEV_WORDS), 1))
        held_out, known = set(filter(fold.hides, words)), list(fold.lexemes)
    elif dev is None:
        held_out = _rare_forms(data, 20)
        known = without_forms(lexemes, held_out.__contains__)
    share = min(1, MOST_EXAMPLES / len(words))
    pairs = [(form, lemma) for form, each in words.items() for lemma, _ in each]
    changes = StemChanges.of(pairs[:: 1 + len(pairs) // MOST_PAIRS])
    classed = ClassedWords(words, compiled, not is_dictionary, changes)
    if is_dictionary:
        material = Material(language, compiled, classed, candidates=24, capitalise=0.01)
        settings = DICTIONARY
        folds = lemma_folds(known, words, LEMMA_FOLDS, math.ceil(LEMMA_FOLDS * share))
    else:
        material = Material(language, compiled, classed, candidates=48)
        settings = list_settings(len(words), DICTIONARY.epochs + MOST_EXAMPLES // len(words))
        folds = form_folds(known, FORM_FOLDS, math.ceil(FORM_FOLDS * share))
    partial = compiled
    if known is not lexemes:
        partial = compile_lexicon(dataclasses.replace(language, lexemes=known), compiled)
    folder = start_model(path, "default", partial, STEPS)
    usable = np.array([form not in held_out for form in classed.forms])
    add_guesser(folder, material, usable, folds, settings, run)
    write_guide(folder, material, usable, partial)
    in_dev = pc.is_in(data.table["form"], pa.array(list(held_out), pa.string()))
    gold = Gold.of_dataset(dev or data.where(in_dev))
    if gold.forms:
        _tune(folder, gold, USUAL_THRESHOLD if is_dictionary else LIST_THRESHOLD, run)
        known_language = dataclasses.replace(language, lexemes=known)
        extra = _add_extras(folder, known_language, partial, words, gold, run)
        compiled = compile_lexicon(extra.applied(language), compiled) if extra.fields else compiled
        source = "the dev file" if dev else "words that were held out"
        report_scores(path, _scores(path, gold), f"{source} ({len(gold.forms):,} forms)")
    if held_out:
        write_lexicon(folder, compiled)
        write_guide(folder, material, np.ones_like(usable), compiled)
    return folder


def _scores(model: Path, gold: Gold) -> dict[str, float]:
    """Of whole readings, lemma and tag together."""
    found = set_measures(compare(morph.load(model), gold).counts(), "both")
    return {title: found[name] or 0 for name, title in SET_MEASURES.items()}


def _add_extras(
    folder: ModelFolder, language: Language, plain: Compiled, words: WordSets, gold: Gold, run: Run
) -> Extra:
    written: Mapping[str, Any] = {}
    sample = itertools.islice(words.items(), 0, None, 1 + len(words) // KNOWN_WORDS)
    readings = (
        Reading(bare(form), lemma if lemma != form else None, tag)
        for form, lemmas in sample
        for lemma, tags in lemmas
        for tag in tags
    )
    typed = Gold.of_dataset(Dataset.of_readings(readings))

    def apply(extra: Extra) -> None:
        nonlocal written
        folder.manifest.steps = [*STEPS, *extra.steps]
        if extra.fields != written:
            written = extra.fields
            write_lexicon(
                folder, compile_lexicon(extra.applied(language), plain) if written else plain
            )
        folder.save_manifest()

    def score(extra: Extra) -> float:
        apply(extra)
        return _scores(folder.path, gold)["F"] + BARE_WEIGHT * _scores(folder.path, typed)["F"]

    chosen = choose_extras(words, list(plain.tagset.ids), score, len(gold.forms), run)
    apply(chosen)
    return chosen


def _word_sets(paradigms: Sequence[Paradigm], one_in: int) -> WordSets:
    words: dict[str, dict[str, tuple[str, ...]]] = {}
    for lemma, forms in paradigms:
        for form, tags in forms:
            # Names are few in a dictionary and many among new words, so all of them are kept.
            if one_in == 1 or form[0].isupper() or fold_number(form, one_in) == 0:
                readings = words.setdefault(form, {})
                readings[lemma] = readings[lemma] + tags if lemma in readings else tags
    return {form: list(readings.items()) for form, readings in words.items()}


def _rare_forms(data: Dataset, one_in: int) -> set[str]:
    """A sample of the rarer forms, which are the most like new words."""
    counts = data.table["count"].to_numpy()
    rare = pc.unique(data.table["form"].filter(counts <= np.median(counts))).to_pylist()
    one_in = max(one_in, len(rare) // MOST_DEV_WORDS)
    return {form for form in rare if fold_number(form + " dev", one_in) == 0}


def _tune(folder: ModelFolder, gold: Gold, usual: float, run: Run) -> None:
    """Picks the threshold with the best F on the dev words that the model lacks."""
    analyzer = morph.load(folder.path, threshold=0)
    sweep = compare(analyzer, gold).sweep(THRESHOLDS, ~analyzer.knows(gold.forms))
    f_scores = np.array([set_measures(counts, "both")["f"] or 0 for counts in sweep])
    if f_scores.any():
        # F is flat near its peak, where a small dev set would pick by chance.
        doubt = PULL_TO_USUAL * (np.array(THRESHOLDS) - usual) ** 2 / math.sqrt(len(gold.forms))
        folder.manifest.threshold = THRESHOLDS[int((f_scores - doubt).argmax())]
        folder.save_manifest()
        run.say(
            f"threshold {folder.manifest.threshold:.2f}, tuned on {len(gold.forms):,} dev words"
        )
