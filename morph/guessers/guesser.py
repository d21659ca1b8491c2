"""The last step of the cascade: a network chooses among the suffix tree's candidates."""

import threading
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

from morph.arrays.ragged import Table
from morph.cascade.workspace import CHUNK, Workspace
from morph.guessers.analogies import ANALOGY_EVIDENCE, Analogies, add_analogies
from morph.guessers.base import Guesser, load_network
from morph.guessers.candidates import Guide, Inputs, LemmaRule, add_guesses, find_candidates
from morph.guessers.evidence import EVIDENCE, LETTERS, WORD_FEATURES, gather, note_first_letters
from morph.guessers.kin import EVIDENCE_WITH_KIN, FEATURES_WITH_KIN, gather_kin
from morph.guessers.lemmas import LEMMA_EVIDENCE
from morph.guessers.variants import add_variants
from morph.lexicon.tables import Lexicon
from morph.model_folder.files import ANALOGY_FILE, GUIDE_FILE
from morph.model_folder.folder import ModelFolder
from morph.model_folder.network import Network

CANDIDATES_A_RUN = 3072  # so that the network's tensors stay in the processor's cache
# The chance under which a candidate is passed over, if the model's threshold is higher.
FLOOR = 0.02


@dataclass(frozen=True)
class Describer:
    """Makes the network's inputs, in training as in use."""

    lexicon: Lexicon
    guide: Guide
    analogies: Analogies | None
    candidates: int
    seeks_kin: bool

    @property
    def has_variants(self) -> bool:
        return self.analogies is not None and len(self.analogies.variants) > 0

    def new_room(self, words: int) -> tuple[Inputs, Table]:
        words += 1  # variants are drafted in a spare row
        features = FEATURES_WITH_KIN if self.seeks_kin else WORD_FEATURES
        evidence = EVIDENCE_WITH_KIN if self.seeks_kin else EVIDENCE
        evidence += ANALOGY_EVIDENCE if self.analogies else 0
        evidence += LEMMA_EVIDENCE if self.has_variants else 0
        inputs = Inputs(
            np.empty((words, features), np.int32),
            np.empty((words, LETTERS), np.int32),
            np.empty((words, self.candidates), np.int32),
            np.empty((words, self.candidates, evidence), np.float32),
            np.empty((words, self.candidates, len(LemmaRule)), np.int32),
        )
        return inputs, np.zeros(len(self.guide.classes), np.int8)

    def describe(self, work: Workspace, words: Table, inputs: Inputs, places: Table) -> Inputs:
        """The rows of `inputs` that it has filled."""
        lexicon, guide = self.lexicon, self.guide
        room = self.candidates * 3 // 4 if self.analogies else self.candidates
        room = self.candidates * 5 // 8 if self.has_variants else room
        find_candidates(lexicon, guide, work, words, room, inputs, places)
        if self.analogies and self.has_variants:
            add_variants(lexicon, guide, self.analogies, work, words, inputs, places)
        elif self.analogies:
            add_analogies(lexicon, guide, self.analogies, work, words, inputs)
        gather(lexicon, guide, work, words, inputs)
        if self.has_variants:
            note_first_letters(lexicon, work, words, inputs)
        if self.seeks_kin:
            gather_kin(lexicon, guide, work, words, inputs)
        return Inputs(*(table[: len(words)] for table in inputs))


class CandidateGuesser:
    def __init__(self, describer: Describer, network: Network, floor: float) -> None:
        self._describer, self._network, self._floor = describer, network, floor
        self._local = threading.local()

    def add_guesses(self, work: Workspace, wanting: Table, least: int) -> None:
        describer = self._describer
        if not hasattr(self._local, "room"):
            self._local.room = describer.new_room(CHUNK)
        inputs, places = self._local.room
        described = describer.describe(work, wanting, inputs, places)[:4]
        chances = np.empty((len(wanting), describer.candidates), np.float32)
        step = max(1, CANDIDATES_A_RUN // describer.candidates)
        for rows in (slice(start, start + step) for start in range(0, len(wanting), step)):
            chances[rows] = self._network(*[table[rows] for table in described])
        tables = describer.lexicon, describer.guide
        add_guesses(*tables, work, wanting, inputs, chances, least, self._floor)


def load_guesser(folder: ModelFolder, lexicon: Lexicon, backend: str) -> Guesser:
    guide, settings = Guide(**folder.read_arrays(GUIDE_FILE)), folder.manifest.guesser or {}
    analogies = Analogies(**folder.read_arrays(ANALOGY_FILE)) if folder.has(ANALOGY_FILE) else None

    def build(modules: ModuleType) -> Any:
        return modules.Scorer(len(guide.classes), **settings["sizes"])

    network = load_network(folder, backend, build)
    describer = Describer(lexicon, guide, analogies, settings["candidates"], settings["seeks_kin"])
    return CandidateGuesser(describer, network, min(FLOOR, folder.manifest.threshold))
