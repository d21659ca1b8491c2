"""Serves Jędrzejowicz & Strychowski's analyser, up to any of its stages."""

import json
from collections.abc import Container, Sequence
from types import ModuleType
from typing import Any

import numpy as np

from morph.arrays.ragged import Table, code_points
from morph.arrays.suffix_tree import SuffixTree
from morph.guessers.base import load_network
from morph.guessers.papers.pattern_tree import Candidates, InflectionPattern, PatternTree
from morph.guessers.papers.word_guesser import Guess, WordGuesser
from morph.guessers.papers.word_vectors import unpack_lines
from morph.lexicon.tables import Lexicon
from morph.model_folder.files import GUESSER_FILE, GUIDE_FILE
from morph.model_folder.folder import ModelFolder
from morph.model_folder.network import Network

LEAST_CHANCE = 0.05  # of a runner-up
TINY = 1e-30


def network_inputs(
    words: Sequence[str], candidates: Sequence[Candidates], patterns: int, letters: str
) -> Table:
    """For each word, which patterns the tree offers and which of the sorted letters it has."""
    inputs = np.zeros((len(words), patterns + len(letters)), bool)
    rows = np.arange(len(words))
    offered = [each.patterns for each in candidates]
    inputs[np.repeat(rows, list(map(len, offered))), np.concatenate(offered)] = True
    alphabet, text = code_points(letters), code_points("".join(words))
    places = np.searchsorted(alphabet, text) % len(alphabet)
    known = alphabet[places] == text
    inputs[np.repeat(rows, list(map(len, words)))[known], patterns + places[known]] = True
    return inputs


class PatternGuesser(WordGuesser):
    def __init__(
        self,
        lexicon: Lexicon,
        tree: PatternTree,
        network: Network | None,
        base_forms: Container[str] | None,
        settings: dict[str, Any],
    ) -> None:
        super().__init__(lexicon)
        self._tree, self._network, self._base_forms = tree, network, base_forms
        self._patterns, self._alphabet = settings["patterns"], settings["letters"]

    def guess(self, words: list[str], least: float) -> list[list[Guess]]:
        offers = list(map(self._tree.candidates, words))
        if self._network is None:
            return [
                [(leaf.base_form(word), leaf.tags, each.share) for leaf in each.leaves[:1]]
                for word, each in zip(words, offers, strict=True)
            ]
        inputs = network_inputs(words, offers, self._patterns, self._alphabet)
        outputs = self._network(inputs.astype(np.float32))
        least = max(least, LEAST_CHANCE)
        return [
            self._choose(word, each, output[each.patterns], least) if each.leaves else []
            for word, each, output in zip(words, offers, outputs, strict=True)
        ]

    def _choose(self, word: str, offer: Candidates, chances: Table, least: float) -> list[Guess]:
        """Only the leaves with a known base form compete, if there are any."""
        if (known := self._base_forms) is not None:
            kept = [leaf.base_form(word) in known for leaf in offer.rules]
            if any(kept):
                weights = (chances + TINY) * np.array(kept)[offer.rule_ids]
                chances = weights / weights.sum()
        best = int(chances.argmax())
        guesses: dict[int, Guess] = {}
        for index in (best, *np.flatnonzero(chances >= least).tolist()):
            leaf = offer.leaves[index]
            guesses.setdefault(leaf.pattern, (leaf.base_form(word), leaf.tags, chances.item(index)))
        return list(guesses.values())


def load_guesser(folder: ModelFolder, lexicon: Lexicon, backend: str) -> PatternGuesser:
    """A model holds only the parts that its stage uses."""
    settings, arrays = folder.manifest.guesser or {}, folder.read_arrays(GUIDE_FILE)
    patterns = [InflectionPattern(*fields) for fields in json.loads(arrays["patterns"].tobytes())]
    roots = SuffixTree(arrays["nodes"], arrays["items"]) if "nodes" in arrays else None
    base_forms = set(unpack_lines(arrays["base_forms"])) if "base_forms" in arrays else None

    def build(modules: ModuleType) -> Any:
        return modules.Selector(settings["patterns"], len(settings["letters"]))

    network = None
    if folder.has(GUESSER_FILE):
        network = load_network(folder, backend, build)
    return PatternGuesser(lexicon, PatternTree(patterns, roots), network, base_forms, settings)
