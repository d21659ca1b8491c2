"""Builds a bundled model from a language's recipe."""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import accumulate, chain, compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

import morph
from morph.lexicon.compiler import compile_lexicon, distinct_patterns
from morph.lexicon.language import GoldWord, Language
from morph.lexicon.patterns import Pattern
from morph.model_folder.folder import ModelFolder
from morph.training.assembly import start_model
from morph.training.calibration import calibrate
from morph.training.context.scores import Sentences
from morph.training.data.agreement import agreement
from morph.training.guesser.classes import ClassedWords, WordSets
from morph.training.guesser.examples import Material
from morph.training.guesser.fit import Settings, add_guesser, write_guide
from morph.training.guesser.folds import lemma_folds
from morph.training.loop import Run
from morph.training.ranker import Lessons

STEPS = ("case", "diacritics", "compounds", "rare names", "as typed", "agreement", "small names")
GUESSER = Settings(letter=6, bag=16, hidden=96, width=24)
CANDIDATES = 12
CAPITALISED, TAILED = 0.1, 0.05  # shares of the guesser's words
FUSED = 0.3  # of the forms that can take a tail which is a word itself, as miał + em
GUESSER_WORDS = 700_000
FOLDS, FOLDS_USED = 5, 3
THRESHOLD = 0.05
LEAST_SHARE = 0.05


class _Cells(NamedTuple):
    """A pattern's prefixes and suffixes with their tags, and how likely text is to have them."""

    options: list[tuple[tuple[str, str], tuple[str, ...]]]
    cumulative: list[float]
    weight: float


def build(path: Path, language: Language, treebank: Sentences, card: str, run: Run) -> ModelFolder:
    """The lexicon and the guesser."""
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
    return folder


def add_scores(
    folder: ModelFolder,
    treebank: Sentences,
    other_genres: Sequence[bool],
    fused: Sequence[GoldWord],
    run: Run,
) -> None:
    """The ranker, calibrated on the `other_genres` while it has learnt only from the rest.

    It also needs the `fused` words that the treebank splits, or it learns that none has a tail.
    """
    lessons = Lessons(morph.load(folder.path), [*treebank, fused], run.seed)
    rest = compress(treebank, (not is_other for is_other in other_genres))
    lessons.teach(folder, [*rest, fused])
    calibrate(folder, list(chain.from_iterable(compress(treebank, other_genres))))
    lessons.teach(folder, [*treebank, fused])
    run.say(f"ranker: calibrated as {folder.manifest.calibration}")


def _tag_counts(analyzer: morph.Analyzer, treebank: Sentences) -> Counter[str]:
    """How often each tag fits a rare word. New words inflect as rare ones do."""
    counts = Counter(word for sentence in treebank for word in sentence)
    rare = [word for word, count in counts.items() if count <= 2]
    tags: Counter[str] = Counter()
    for word, analyses in zip(rare, analyzer.analyze([word.form for word in rare]), strict=True):
        tags[max(analyses, key=lambda each: agreement(word, *each[:3])).tag] += 1
    return tags


def _cells(pattern: Pattern, language: Language, tag_counts: Mapping[str, int]) -> _Cells:
    tags: dict[tuple[str, str], tuple[str, ...]] = {}
    for prefix, suffix, tag in pattern:
        if tag not in language.bound_tags:
            tags[prefix, suffix] = (*tags.get((prefix, suffix), ()), tag)
    counts = [sum(tag_counts.get(tag, 0) for tag in each) for each in tags.values()]
    cumulative = list(accumulate(count**0.8 + 0.3 for count in counts))
    return _Cells(list(tags.items()), cumulative, (bool(tags) + sum(counts)) ** 0.3)


def _sample_words(language: Language, tag_counts: Mapping[str, int], seed: int) -> WordSets:
    """Forms of random lexemes, in the inflections that text is likely to have."""
    chance, lexemes = random.Random(seed), language.lexemes
    cells = {id(each): _cells(each, language, tag_counts) for each in distinct_patterns(lexemes)}
    # Words that reach the guesser resemble simple words in use more than compounds and oddities.
    weights = [
        cells[id(each.pattern)].weight * (3 if each.frequency else 1) * (1 if each.parts else 3)
        for each in lexemes
    ]
    fusing = [tail for tail in language.tails if tail.words]
    words: dict[str, dict[str, tuple[str, ...]]] = {}
    for lemma, stem, pattern, *_ in chance.choices(lexemes, weights, k=GUESSER_WORDS):
        options, cumulative, _ = cells[id(pattern)]
        (prefix, suffix), tags = chance.choices(options, cum_weights=cumulative)[0]
        form = prefix + stem + suffix
        fused = [tail for tail in fusing if tags[0] in tail.tags]
        if language.tails and chance.random() < (FUSED if fused else TAILED):
            tail = chance.choice(fused or language.tails)
            tailed = tuple(tail.tags[tag] for tag in tags if tag in tail.tags)
            if tailed and tail.suits(form):
                form, tags = form + tail.text, tailed
        words.setdefault(form, {}).setdefault(lemma, tags)
    return {form: list(readings.items()) for form, readings in words.items()}
