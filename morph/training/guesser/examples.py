"""The guesser's examples: words that are hidden, fold by fold, from the lexicon and suffix tree.

Hiding them matters: the network must see evidence as weak as it will be for a new word.
"""

import dataclasses
import functools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from morph.arrays.ragged import Table
from morph.cascade.steps import lay_out, propose, step_bits
from morph.cascade.workspace import CHUNK, new_workspace
from morph.guessers.candidates import Class, Guide, Inputs, LemmaRule
from morph.guessers.guesser import Describer
from morph.lexicon.compiler import Compiled, compile_lexicon
from morph.lexicon.language import Language
from morph.lexicon.letters import mix
from morph.lexicon.tables import MAX_LENGTH
from morph.training.guesser.analogies import learn_analogies
from morph.training.guesser.classes import ClassedWords
from morph.training.guesser.folds import Fold
from morph.training.loop import Run


class Examples(NamedTuple):
    features: Table
    letters: Table
    classes: Table
    evidence: Table  # in 16 bits, as it is most of the memory
    targets: Table

    def inputs(self, rows: Table) -> tuple[Table, Table, Table, Table]:
        evidence = self.evidence[rows].astype(np.float32)
        return self.features[rows], self.letters[rows], self.classes[rows], evidence


def joined(parts: Sequence[Examples]) -> Examples | None:
    if not any(len(part.targets) for part in parts):
        return None
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))


@dataclasses.dataclass(frozen=True)
class Material:
    """What a guesser is made from."""

    language: Language
    compiled: Compiled
    classed: ClassedWords
    candidates: int
    seeks_kin: bool = True
    capitalise: float = 0  # the share of words to show as if they began a sentence

    def describer(self, used: Table, compiled: Compiled) -> Describer:
        """One that knows only the `used` words, and the lexemes compiled."""
        guide, analogies = self.classed.guide(used, compiled), None
        if self.classed.by_analogy:
            tag_classes = self.classed.tag_classes()
            analogies = learn_analogies(compiled, guide, tag_classes, self.classed.has_lemmas)
        return Describer(compiled.lexicon, guide, analogies, self.candidates, self.seeks_kin)

    def examples(
        self, usable: Table, folds: Iterable[Fold], steps: Sequence[str], run: Run
    ) -> Examples | None:
        parts: list[Examples] = []
        random, forms = np.random.default_rng(run.seed), self.classed.forms
        for number, fold in enumerate(folds, 1):
            hidden = np.fromiter(map(fold.hides, forms), bool, len(forms))
            rest = dataclasses.replace(self.language, lexemes=fold.lexemes)
            describer = self.describer(usable & ~hidden, compile_lexicon(rest, self.compiled))
            words = np.flatnonzero(usable & hidden)
            parts += self.examples_of(describer, words, step_bits(steps), random)
            run.say(f"guesser: examples from fold {number}")
        return joined(parts)

    def examples_of(
        self, describer: Describer, words: Table, steps: int, random: np.random.Generator
    ) -> Iterator[Examples]:
        """Of those among the words that the cascade leaves to the guesser."""
        classed, lexicon, span = self.classed, describer.lexicon, len(self.classed.classes)
        right = np.sort(np.append(classed.owners * span + classed.labels, 1 << 62))
        work, room = new_workspace(CHUNK * MAX_LENGTH), describer.new_room(CHUNK)
        for start in range(0, len(words), CHUNK):
            chunk = words[start : start + CHUNK]
            forms = [classed.forms[word][-MAX_LENGTH:] for word in chunk.tolist()]
            for index in np.flatnonzero(random.random(len(forms)) < self.capitalise).tolist():
                forms[index] = forms[index][:1].upper() + forms[index][1:]
            lay_out(lexicon, work, forms)
            wanting = work.listed[: propose(lexicon, work, len(forms), steps)]
            inputs = describer.describe(work, wanting, *room)
            pairs = chunk[wanting, None] * span + inputs.classes
            targets = right[np.searchsorted(right, pairs)] == pairs
            if describer.has_variants:
                targets |= self._spelt_right(describer.guide, chunk[wanting], inputs)
            features, letters, classes = map(np.array, inputs[:3])
            yield Examples(features, letters, classes, inputs.evidence.astype(np.float16), targets)

    def _spelt_right(self, guide: Guide, words: Table, inputs: Inputs) -> Table:
        """A candidate that borrows its rule is right by the lemma that it spells."""
        classed, ids = self.classed, self.compiled.tagset.ids

        def key(row: Any, lemma: Any, tag: Any) -> Any:
            return (lemma * len(ids) + tag) * len(words) + row

        right = [
            key(row, functools.reduce(mix, map(ord, lemma), 0), ids[tag])
            for row, word in enumerate(words.tolist())
            for lemma, tags in classed.words[classed.forms[word]]
            for tag in tags
        ]
        tags = guide.class_tags[guide.classes[inputs.classes, Class.first_tag]]
        lemmas = inputs.rules[:, :, LemmaRule.spelt].astype(np.int64)
        found = np.isin(key(np.arange(len(words))[:, None], lemmas, tags), right)
        return found & (inputs.classes > 0)
