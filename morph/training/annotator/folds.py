"""A model for each part of a treebank, which has learnt only from the other parts.

Later stages learn from what these say, so they meet as many new words, and as poor sets of
readings, as there will be in use.
"""

import dataclasses
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import morph
from morph.cascade.steps import step_bits
from morph.guessers.guesser import Describer
from morph.lexicon.compiler import Compiled, compile_lexicon
from morph.lexicon.language import GoldWord, Language
from morph.lexicon.letters import alphabet_of
from morph.lexicon.patterns import PatternInducer, find_prefixes
from morph.lexicon.universal import universal
from morph.model_folder.folder import ModelFolder
from morph.training.annotator.dictionary import Dictionary, Translator
from morph.training.annotator.lexicons import Triple, counted_lexemes, readings_in, sets_of
from morph.training.assembly import start_model, write_lexicon
from morph.training.calibration import calibrate, is_right
from morph.training.context.scores import Sentences
from morph.training.extras import Extra, as_typed, choose_extras
from morph.training.guesser.classes import ClassedWords
from morph.training.guesser.examples import Examples, Material, joined
from morph.training.guesser.fit import add_network, list_settings, write_describer
from morph.training.guesser.folds import fold_number
from morph.training.guesser.starts import StemChanges
from morph.training.induction import shapes_of
from morph.training.loop import Run
from morph.training.ranker import Decay, Lessons, teach_ranker

FOLDS = 12
GROUPS = 3  # of folds; a group shares the networks that the other groups taught
BLOCKS = 24  # of neighbouring sentences, so that a document's names are mostly in one fold
CANDIDATES = 48
STEPS = ("case", "capitals", "names", "rare words", "gaps")
LEAST_CHANCE = 0.005
EXAMPLES_SEEN, FEWEST_EPOCHS = 130_000, 4
# The guesser has weighed lemmas and endings already. A ranker that learnt them freely would do so
# by heart, and give new words the lemmas that are common.
RANKER_DECAY = Decay(lemma=30, form_and_lemma=1, ending=50, source=5, tag=30)
FOLD_DICTIONARY = 100_000  # forms; of a larger one, the folds get a sample


class Fold(NamedTuple):
    group: int  # -1 for the model itself, which knows every sentence
    sentences: Sentences  # those that it does not know
    folder: ModelFolder
    language: Language


def fold_numbers(count: int) -> list[int]:
    return [index * min(BLOCKS, count) // count % FOLDS for index in range(count)]


class Folds:
    def __init__(self, sentences: Sentences, dictionary: Dictionary, run: Run) -> None:
        self._sentences, self._dictionary, self._run = sentences, dictionary, run
        self._numbers = fold_numbers(len(sentences))
        readings = readings_in(sentences)
        pairs = [(form, lemma) for form, lemma, _ in readings]
        self._inducer, words = PatternInducer(find_prefixes(pairs)), sets_of(readings)
        listed = ((form, [tag for _, tags in each for tag in tags]) for form, each in words.items())
        shapes = shapes_of(listed, alphabet_of("".join(lemma for _, lemma in pairs)))
        lexemes = counted_lexemes(readings, self._translated(sentences, dictionary), self._inducer)
        language = Language(lexemes, universal, shapes=shapes)
        compiled = compile_lexicon(language)
        classed = ClassedWords(words, compiled, True, StemChanges.of(pairs))
        self._material = Material(language, compiled, classed, CANDIDATES)
        self.parts: list[Fold] = []
        self._fields: dict[Path, Mapping[str, Any]] = {}  # the extras in each model's lexicon
        run.say(f"lexicon: {len(lexemes):,} entries, {len(compiled.tagset):,} tags")

    def _translated(self, sentences: Iterable[Sequence[GoldWord]], of: Dictionary) -> list[Triple]:
        if not of:
            return []
        translate = Translator(of, sets_of(readings_in(sentences)), self._run.seed)
        return [each for form, entries in of.items() for each in translate(form, entries)]

    def _where(self, numbers: Iterable[int]) -> Sentences:
        return list(
            itertools.compress(self._sentences, map(set(numbers).__contains__, self._numbers))
        )

    def _dictionary_sample(self) -> Dictionary:
        """The treebank's own forms, and enough others to be their neighbours."""
        one_in, own = 1 + len(self._dictionary) // FOLD_DICTIONARY, self._material.classed.words
        small = set(map(str.lower, own))
        return {
            form: entries
            for form, entries in self._dictionary.items()
            if form.lower() in small or fold_number(entries[0][0], one_in) == 0
        }

    def build(self, path: Path, scratch: Path) -> None:
        """Writes the lexicon and guesser of the model, and of each fold."""
        whole, dictionary = self._material, self._dictionary_sample()
        self.whole = Fold(-1, (), self._start(path, whole, whole.compiled)[0], whole.language)
        examples: list[list[Examples]] = [[] for _ in range(GROUPS)]
        used = set(self._numbers)
        for group in range(GROUPS):
            own = sorted(number for number in used if number % GROUPS == group)
            extra = self._translated(self._where(used.difference(own)), dictionary) if own else []
            for number in own:
                examples[group] += self._add_part(number, used - {number}, extra, scratch)
        self._add_network([self.whole], examples, "guesser")
        for group in range(GROUPS):
            others = examples[:group] + examples[group + 1 :]
            self._add_network(self.group(group), others, f"guesser without group {group + 1}")

    def _add_part(
        self, number: int, others: set[int], extra: Sequence[Triple], scratch: Path
    ) -> Iterator[Examples]:
        whole, known, own = self._material, readings_in(self._where(others)), self._where([number])
        lexemes = counted_lexemes(known, extra, self._inducer)
        language = dataclasses.replace(whole.language, lexemes=lexemes)
        taught = dataclasses.replace(whole, classed=whole.classed.part(sets_of(known)))
        compiled = compile_lexicon(language, whole.compiled)
        folder, describer = self._start(scratch / str(number), taught, compiled)
        self.parts.append(Fold(number % GROUPS, own, folder, language))
        asked = dataclasses.replace(whole, classed=whole.classed.part(sets_of(readings_in(own))))
        words, random = np.arange(len(asked.classed.forms)), np.random.default_rng(self._run.seed)
        return asked.examples_of(describer, words, step_bits(STEPS), random)

    @staticmethod
    def _start(path: Path, material: Material, compiled: Compiled) -> tuple[ModelFolder, Describer]:
        folder = start_model(path, "default", compiled, STEPS)
        folder.manifest.threshold = LEAST_CHANCE
        describer = material.describer(np.ones(len(material.classed.forms), bool), compiled)
        write_describer(folder, describer)
        return folder, describer

    def _add_network(self, folds: Sequence[Fold], parts: list[list[Examples]], name: str) -> None:
        examples = joined(list(itertools.chain(*parts)))
        if examples and folds:
            epochs = max(FEWEST_EPOCHS, EXAMPLES_SEEN // len(examples.targets))
            settings = list_settings(len(self._material.classed.forms), epochs)
            settings = dataclasses.replace(settings, rivalry=1)
            folders = [fold.folder for fold in folds]
            add_network(folders, self._material, examples, settings, self._run, name)

    def group(self, number: int) -> list[Fold]:
        return [fold for fold in self.parts if fold.group == number]

    def add_extras(self) -> tuple[str, ...]:
        """Tries each on one group, with a ranker that another has taught."""
        scored, teachers, compiled = self.group(0), self.group(1), self._material.compiled

        def score(extra: Extra) -> float:
            self._apply(extra, scored + teachers)
            teach_ranker([fold.folder for fold in scored], self._lessons(teachers), RANKER_DECAY)
            right = [each for fold in scored for each in _first_readings_right(fold)]
            return 100 * sum(right) / len(right)

        if not teachers:
            return ()
        words, tags = self._material.classed.words, list(compiled.tagset.ids)
        size = sum(len(sentence) for fold in scored for sentence in fold.sentences)
        extra = choose_extras(words, tags, score, size, self._run)
        self._apply(extra, [self.whole, *self.parts])
        return extra.names

    def _apply(self, extra: Extra, folds: Iterable[Fold]) -> None:
        for fold in folds:
            fold.folder.manifest.steps = [*STEPS, *extra.steps]
            fold.folder.save_manifest()
            if self._fields.get(fold.folder.path, {}) != extra.fields:
                self._fields[fold.folder.path] = extra.fields
                language = extra.applied(fold.language)
                write_lexicon(fold.folder, compile_lexicon(language, self._material.compiled))

    def _lessons(self, folds: Iterable[Fold]) -> list[tuple[Lessons, Sentences]]:
        return [
            (Lessons(morph.load(fold.folder.path), fold.sentences, self._run.seed), fold.sentences)
            for fold in folds
        ]

    def add_rankers(self) -> None:
        """Each model's is learnt from the folds that are not of its group."""
        lessons = self._lessons(self.parts)
        for group in range(-1, GROUPS):
            taught = list(itertools.compress(lessons, (f.group != group for f in self.parts)))
            folds = [self.whole] if group < 0 else self.group(group)
            if taught and folds:
                teach_ranker([fold.folder for fold in folds], taught, RANKER_DECAY)
        first = self.parts[0]
        calibrate(first.folder, list(itertools.chain(*first.sentences)))
        for fold in (self.whole, *self.parts):
            fold.folder.manifest.calibration = first.folder.manifest.calibration
            fold.folder.save_manifest()
        self._run.say("ranker: trained")


def _first_readings_right(fold: Fold) -> Iterator[bool]:
    words = list(itertools.chain(*fold.sentences))
    forms = [as_typed(word.form, place) for place, word in enumerate(words)]
    found = morph.load(fold.folder.path, max_analyses=1).analyze(forms)
    return (is_right(word, best) for word, (best,) in zip(words, found, strict=True))
