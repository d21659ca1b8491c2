"""Serves Silfverberg & Hulden's guesser: letters and a word vector in, a set of tags out."""

from collections.abc import Sequence
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from morph.arrays.ragged import Table
from morph.guessers.base import load_network
from morph.guessers.papers.word_guesser import Guess, WordGuesser
from morph.guessers.papers.word_vectors import WordVectors
from morph.lexicon.tables import Lexicon
from morph.model_folder.files import GUIDE_FILE
from morph.model_folder.folder import ModelFolder
from morph.model_folder.network import Network

LEAST_CHANCE = 0.01


class Alphabet(NamedTuple):
    letters: str

    def encode(self, words: Sequence[str]) -> Table:
        """Words of one length as a matrix. A letter that training lacked is 0."""
        return np.array([[self.letters.find(letter) + 1 for letter in word] for word in words])


def by_length(words: Sequence[str]) -> list[list[int]]:
    """Groups that need no padding, which would reach the LSTM's final state."""
    groups: dict[int, list[int]] = {}
    for index, word in enumerate(words):
        groups.setdefault(len(word), []).append(index)
    return list(groups.values())


class BiLSTMGuesser(WordGuesser):
    def __init__(
        self, lexicon: Lexicon, alphabet: Alphabet, vectors: WordVectors, network: Network
    ) -> None:
        super().__init__(lexicon)
        self._alphabet, self._vectors, self._network = alphabet, vectors, network

    def guess(self, words: list[str], least: float) -> list[list[Guess]]:
        least = max(least, LEAST_CHANCE)
        guesses: list[list[Guess]] = [[] for _ in words]
        for group in by_length(words):
            alike = [words[index] for index in group]
            outputs = self._network(self._alphabet.encode(alike), *self._vectors.look_up(alike))
            # The network aims at -1 and 1, so the paper's rule y > 0 is a chance above a half.
            for index, chances in zip(group, ((outputs + 1) / 2).clip(0, 1), strict=True):
                tags = np.flatnonzero(chances >= min(least, chances.max()))
                tags = tags[np.argsort(-chances[tags], kind="stable")]
                guesses[index] = [(words[index], [tag], chances.item(tag)) for tag in tags.tolist()]
        return guesses


def load_guesser(folder: ModelFolder, lexicon: Lexicon, backend: str) -> BiLSTMGuesser:
    settings = folder.manifest.guesser or {}

    def build(modules: ModuleType) -> Any:
        return modules.Classifier(**settings["sizes"])

    network = load_network(folder, backend, build)
    vectors = WordVectors.from_arrays(folder.read_arrays(GUIDE_FILE))
    return BiLSTMGuesser(lexicon, Alphabet(settings["letters"]), vectors, network)
