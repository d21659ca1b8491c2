"""Serves Jędrzejowicz & Strychowski's analyser, up to any of its stages."""

import json
from collections.abc import Container, Sequence
from typing import Any

import numpy as np

from morph.guesser import GUIDE_FILE, NETWORK_FILE, WordGuesser
from morph.lexicon import Lexicon
from morph.model_folder import ModelFolder
from morph.network import Network, load_network
from morph.pattern_tree import Candidates, InflectionPattern, Leaf, PatternTree
from morph.suffix_tree import SuffixTree
from morph.trie import Table, code_points
from morph.word_vectors import unpack_lines

LEAST_CHANCE = 0.05  # of a runner-up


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

    def _weigh(self, words: list[str]) -> list[tuple[Sequence[Leaf], Sequence[float]]]:
        """Each word's remaining leaves with their weights. Of equals, the first is preferred."""
        offers = list(map(self._tree.candidates, words))
        if self._network is None:
            return [(each.leaves[:1], [each.share]) for each in offers]
        inputs = network_inputs(words, offers, self._patterns, self._alphabet)
        outputs = self._network(inputs.astype(np.float32))
        weighed: list[tuple[Sequence[Leaf], Sequence[float]]] = []
        for word, (leaves, patterns, _), output in zip(words, offers, outputs, strict=True):
            chances = output[patterns].tolist()
            if (known := self._base_forms) is not None:
                kept = [i for i, leaf in enumerate(leaves) if leaf.base_form(word) in known]
                if total := sum(chances[i] for i in kept):
                    leaves, chances = [leaves[i] for i in kept], [chances[i] / total for i in kept]
            weighed.append((leaves, chances))
        return weighed

    def guess(self, words: list[str]) -> list[list[tuple[str, int, float]]]:
        guesses = []
        for word, (leaves, chances) in zip(words, self._weigh(words), strict=True):
            readings: dict[tuple[str, int], float] = {}
            taken: set[int] = set()
            for leaf, chance in sorted(zip(leaves, chances, strict=False), key=lambda x: -x[1]):
                if leaf.pattern not in taken and (not taken or chance >= LEAST_CHANCE):
                    taken.add(leaf.pattern)
                    for tag in leaf.tags:
                        readings.setdefault((leaf.base_form(word), tag), chance)
            guesses.append([(*reading, chance) for reading, chance in readings.items()])
        return guesses


def load_guesser(folder: ModelFolder, lexicon: Lexicon, backend: str) -> PatternGuesser:
    """A model holds only the parts that its stage uses."""
    settings, arrays = folder.manifest.guesser or {}, folder.read_arrays(GUIDE_FILE)
    patterns = [InflectionPattern(*fields) for fields in json.loads(arrays["patterns"].tobytes())]
    roots = SuffixTree(arrays["nodes"], arrays["items"]) if "nodes" in arrays else None
    base_forms = set(unpack_lines(arrays["base_forms"])) if "base_forms" in arrays else None

    def build_module() -> Any:
        from morph.training.patterns import Selector

        return Selector(settings["patterns"], len(settings["letters"]))

    network = None
    if folder.has(NETWORK_FILE):
        network = load_network(folder.read(NETWORK_FILE), backend, build_module)
    return PatternGuesser(lexicon, PatternTree(patterns, roots), network, base_forms, settings)
