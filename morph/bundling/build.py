"""Builds a bundled model from a language's recipe."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate
from pathlib import Path

import numpy as np

import morph
from morph.compiler import compile_lexicon, distinct_patterns
from morph.language import GoldWord, Language
from morph.model_folder import ModelFolder
from morph.training.agreement import agreement
from morph.training.assembly import start_model
from morph.training.classes import ClassedWords, WordSets
from morph.training.examples import Material
from morph.training.folds import lemma_folds
from morph.training.guesser import Settings, add_guesser, write_guide
from morph.training.loop import Run
from morph.training.ranker import add_ranker

STEPS = ("case", "diacritics", "compounds", "rare names")
GUESSER = Settings(
    letter=6,
    bag=16,
    hidden=96,
    width=24,
    dropout=0.05,
    epochs=3,
    batch_size=512,
)
CANDIDATES = 12
CAPITALISED = 0.1
GUESSER_WORDS = 700_000
FOLDS, FOLDS_USED = 5, 3
THRESHOLD = 0.05
LEAST_SHARE = 0.05

Treebank = Sequence[Sequence[GoldWord]]


def build(path: Path, language: Language, treebank: Treebank, card: str, run: Run) -> ModelFolder:
    compiled = compile_lexicon(language)
    folder = start_model(path, "default", compiled, STEPS, card)
    folder.manifest.threshold, folder.manifest.least_share = THRESHOLD, LEAST_SHARE
    run.say(f"lexicon: {len(language.lexemes):,} lexemes, {len(compiled.tagset):,} tags")
    words = _sample_words(language, _tag_counts(morph.load(path), treebank), run.seed)
    folds = lemma_folds(language.lexemes, words, FOLDS, FOLDS_USED)
    material = Material(
        language, compiled, ClassedWords(words, compiled), CANDIDATES, False, CAPITALISED
    )
    everything = np.ones(len(words), bool)
    add_guesser(folder, material, everything, folds, GUESSER, run)
    write_guide(folder, material, everything, compiled)
    add_ranker(folder, treebank, run)
    return folder


def _tag_counts(analyzer: morph.Analyzer, treebank: Treebank) -> Counter[str]:
    """How often each tag fits a rare word. New words inflect as rare ones do."""
    counts = Counter(word for sentence in treebank for word in sentence)
    rare = [word for word, count in counts.items() if count <= 2]
    tags: Counter[str] = Counter()
    for word, analyses in zip(rare, analyzer.analyze([word.form for word in rare]), strict=True):
        tags[max(analyses, key=lambda each: agreement(word, *each[:3])).tag] += 1
    return tags


def _sample_words(language: Language, tag_counts: Mapping[str, int], seed: int) -> WordSets:
    """Forms of random lexemes, in the inflections that text is likely to have."""
    chance = random.Random(seed)
    cells = {}
    for pattern in distinct_patterns(language.lexemes):
        tags: dict[tuple[str, str], list[str]] = {}
        for prefix, suffix, tag in pattern:
            if tag not in language.bound_tags:
                tags.setdefault((prefix, suffix), []).append(tag)
        weights = [
            sum(tag_counts.get(tag, 0) for tag in each) ** 0.8 + 0.3 for each in tags.values()
        ]
        cells[id(pattern)] = (
            [(*key, tuple(each)) for key, each in tags.items()],
            list(accumulate(weights)),
        )
    # Words that the lexicon lacks resemble those that are in use more than its oddities.
    lexemes = [lexeme for lexeme in language.lexemes if cells[id(lexeme.pattern)][0]]
    weights = [
        (3 if lexeme.frequency else 1) * min(len(lexeme.pattern), 100) ** 0.3 for lexeme in lexemes
    ]
    words: dict[str, dict[str, tuple[str, ...]]] = {}
    for lemma, stem, pattern, *_ in chance.choices(lexemes, weights, k=GUESSER_WORDS):
        options, cumulative = cells[id(pattern)]
        prefix, suffix, tags_of_form = chance.choices(options, cum_weights=cumulative)[0]
        form = prefix + stem + suffix
        if language.tails and chance.random() < 0.05:
            tail = chance.choice(language.tails)
            if tail.suits(form) and (
                tailed := [tail.tags[t] for t in tags_of_form if t in tail.tags]
            ):
                form, tags_of_form = form + tail.text, tuple(tailed)
        words.setdefault(form, {}).setdefault(lemma, tags_of_form)
    return {form: list(readings.items()) for form, readings in words.items()}
