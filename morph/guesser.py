"""The last step of the cascade: a network chooses among the suffix tree's candidates."""

import importlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, Protocol

from morph.analysis import Origin
from morph.candidates import Guide, add_guesses, new_places
from morph.evidence import gather, new_inputs
from morph.lexicon import MAX_LENGTH, Lexicon
from morph.model_folder import ModelFolder
from morph.network import Network, load_network
from morph.trie import Table, code_points, text_of, viewed
from morph.workspace import AS_WRITTEN, CERTAIN, END, START, Workspace, add_lemma, add_reading

GUIDE_FILE = "guesser.arrow"
NETWORK_FILE = "guesser.onnx"
WORDS_A_RUN = 64  # so that the network's tensors stay in the processor's cache

# The module of each recipe's `load_guesser(folder, lexicon, backend)`.
GUESSERS = {"default": __name__, "bilstm": "morph.bilstm", "patterns": "morph.pattern_guesser"}


class Guesser(Protocol):
    def add_guesses(self, work: Workspace, wanting: Table, least: int) -> None:
        """Adds to the listed words their readings of probability `least`, or else their best."""


def guesser_of(folder: ModelFolder, lexicon: Lexicon, backend: str) -> Guesser:
    module = importlib.import_module(GUESSERS[folder.manifest.recipe])
    return module.load_guesser(folder, lexicon, backend)


class CandidateGuesser:
    def __init__(self, lexicon: Lexicon, guide: Guide, network: Network, candidates: int) -> None:
        self._lexicon, self._guide = lexicon, guide
        self._network, self._candidates = network, candidates

    def add_guesses(self, work: Workspace, wanting: Table, least: int) -> None:
        lexicon, guide, places = self._lexicon, self._guide, new_places(self._guide)
        for start in range(0, len(wanting), WORDS_A_RUN):
            words = wanting[start : start + WORDS_A_RUN]
            inputs = new_inputs(len(words), self._candidates)
            gather(lexicon, guide, work, words, inputs, places)
            chances = self._network(*inputs)
            add_guesses(lexicon, guide, work, words, inputs.classes, chances, least)


def load_guesser(folder: ModelFolder, lexicon: Lexicon, backend: str) -> Guesser:
    guide, settings = Guide(**folder.read_arrays(GUIDE_FILE)), folder.manifest.guesser or {}

    def build_module() -> Any:
        from morph.training.scorer import Scorer

        return Scorer(len(guide.classes), **settings["sizes"])

    network = load_network(folder.read(NETWORK_FILE), backend, build_module)
    return CandidateGuesser(lexicon, guide, network, settings["candidates"])


class WordGuesser(ABC):
    """A base for guessers that work on strings, as those of the two papers do."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._letters = viewed(lexicon.letters)

    @abstractmethod
    def guess(self, words: list[str]) -> Sequence[Sequence[tuple[str, int, float]]]:
        """For each word, its candidates as (lemma, tag id, probability)."""

    def add_guesses(self, work: Workspace, wanting: Table, least: int) -> None:
        spans = work.words[wanting][:, [START, END]].tolist()
        guesses = self.guess([text_of(work.text[start:end]) for start, end in spans])
        view = viewed(work)
        for word, candidates in zip(wanting.tolist(), guesses, strict=True):
            chances = [round(candidate[2] * CERTAIN) for candidate in candidates]
            enough = min(max(least, 1), max(chances, default=0))
            for (lemma, tag, _), chance in zip(candidates, chances, strict=True):
                if chance >= enough and len(lemma) <= 2 * MAX_LENGTH:
                    end = work.pool[0] + len(lemma)
                    work.pool[work.pool[0] : end] = code_points(lemma)
                    row = add_lemma(view, self._letters, word, int(end), Origin.GUESS, AS_WRITTEN)
                    add_reading(view.words, view.readings, word, row, tag, chance)
