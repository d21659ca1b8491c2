"""Jędrzejowicz & Strychowski: inflection patterns, two trees, a network and two dictionaries."""

import functools
import json
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from morph.arrays.ragged import Table, owners_of
from morph.arrays.suffix_tree import build_suffix_tree
from morph.errors import MorphError
from morph.guessers.papers.pattern_guesser import network_inputs
from morph.guessers.papers.pattern_tree import ROOT_LETTERS, InflectionPattern, PatternTree
from morph.guessers.papers.word_vectors import pack_lines
from morph.guessers.torch_backend import Selector
from morph.lexicon.compiler import compile_lexicon, tagset_of
from morph.lexicon.language import Language
from morph.lexicon.patterns import Lexeme, shared_length
from morph.lexicon.universal import universal
from morph.model_folder.files import GUESSER_FILE, GUIDE_FILE
from morph.model_folder.folder import ModelFolder
from morph.training.assembly import start_model
from morph.training.data.dataset import Dataset
from morph.training.export import export_onnx
from morph.training.induction import lexemes_of
from morph.training.loop import Run, fit
from morph.training.papers.flags import STAGES

MOST_PATTERNS = 512  # the words of rarer ones are exceptions
MOST_LETTERS = 128
MOST_EXAMPLES = 1_000_000
LEAST_EXAMPLES = 100_000  # a small dictionary is passed several times to reach this
MOST_EPOCHS = 100
BATCH_SIZE = 256
LEARNING_RATE = 0.02


def _base_rule(lexeme: Lexeme) -> tuple[int, str]:
    kept = shared_length(lexeme.lemma, lexeme.stem)
    return len(lexeme.stem) - kept, lexeme.lemma[kept:]


class PatternTrainer:
    """Learns each part once, when the first stage that uses it is written."""

    def __init__(self, data: Dataset, run: Run) -> None:
        if data.table["lemma"].null_count == data.table.num_rows:
            raise MorphError("--recipe patterns learns from lemmas, and the data has tags only")
        language = Language(lexemes_of(data), universal)
        self._language, self._run = language, run
        self._tagset = tagset_of(language)
        groups: dict[tuple[int, int, str], list[Lexeme]] = {}
        for lexeme in language.lexemes:
            groups.setdefault((id(lexeme.pattern), *_base_rule(lexeme)), []).append(lexeme)
        ranked = sorted(groups.values(), key=len, reverse=True)
        self._groups = ranked[:MOST_PATTERNS]
        self._exceptions = [lexeme for group in ranked[MOST_PATTERNS:] for lexeme in group]
        self._patterns = [self._pattern_of(group) for group in self._groups]
        run.say(f"{len(ranked):,} patterns; {len(self._exceptions):,} roots are exceptions")

        roots = [lexeme.stem[::-1][:ROOT_LETTERS] for group in self._groups for lexeme in group]
        labels = owners_of(list(map(len, self._groups)))
        depths = np.zeros(len(self._groups), np.int64)
        self._roots = build_suffix_tree(roots, np.arange(len(roots)), labels, depths, MOST_PATTERNS)
        letters = Counter("".join(lexeme.lemma for lexeme in language.lexemes))
        letters.update("".join(p + s for each in self._patterns for p, s, _ in each.supplements))
        self._letters = "".join(sorted(letter for letter, _ in letters.most_common(MOST_LETTERS)))

    def _pattern_of(self, group: Sequence[Lexeme]) -> InflectionPattern:
        tags: dict[tuple[str, str], list[int]] = {}
        for prefix, suffix, tag in group[0].pattern:
            tags.setdefault((prefix, suffix), []).append(self._tagset.ids[tag])
        supplements = [(*affixes, ids) for affixes, ids in tags.items()]
        return InflectionPattern(*_base_rule(group[0]), len(group), supplements)

    def _examples(self) -> tuple[Table, Table]:
        """The network's inputs, packed as bits, and the valid pattern of each."""
        tree = PatternTree(self._patterns, self._roots)
        random = np.random.default_rng(self._run.seed)
        rate = MOST_EXAMPLES / sum(each.words * len(each.supplements) for each in self._patterns)
        inputs, labels = [], []
        for label, (group, pattern) in enumerate(zip(self._groups, self._patterns, strict=True)):
            for prefix, suffix, _ in pattern.supplements:
                chosen = np.flatnonzero(random.random(len(group)) < rate).tolist()
                if words := [prefix + group[index].stem + suffix for index in chosen]:
                    offers = list(map(tree.candidates, words))
                    rows = network_inputs(words, offers, len(self._patterns), self._letters)
                    inputs.append(np.packbits(rows[rows[:, label]], axis=1))
                    labels.append(np.full(len(inputs[-1]), label))
        return np.concatenate(inputs), np.concatenate(labels)

    @functools.cached_property
    def _network(self) -> bytes:
        run, (packed, labels) = self._run, self._examples()
        selector = Selector(len(self._patterns), len(self._letters)).to(run.device)

        def inputs(batch: Table) -> Table:
            bits = np.unpackbits(packed[batch], axis=1, count=selector.sums.in_features)
            return bits.astype(np.float32)

        def loss_of(batch: Table) -> Tensor:
            signals = selector.signals(torch.from_numpy(inputs(batch)).to(run.device))
            return nn.functional.cross_entropy(
                signals, torch.from_numpy(labels[batch]).to(run.device)
            )

        epochs = run.epochs or min(MOST_EPOCHS, math.ceil(LEAST_EXAMPLES / max(1, len(labels))))
        optimizer = torch.optim.Adam(selector.parameters(), LEARNING_RATE, fused=True)
        fit("patterns", selector, [optimizer], loss_of, len(labels), BATCH_SIZE, epochs, run)
        return export_onnx(selector, [inputs(np.arange(min(BATCH_SIZE, len(labels))))])

    def write(self, path: Path, stage: str = STAGES[-1]) -> ModelFolder:
        """A model that has the parts up to the stage, and none of the later ones."""
        stages = STAGES[: STAGES.index(stage) + 1]
        listed = {"base-forms": self._exceptions, "lexicon": self._language.lexemes}.get(stage, [])
        compiled = compile_lexicon(replace(self._language, lexemes=listed), tagset=self._tagset)
        folder = start_model(path, "patterns", compiled)
        patterns = json.dumps(self._patterns, ensure_ascii=False, separators=(",", ":"))
        arrays = {"patterns": np.frombuffer(patterns.encode(), np.uint8)}
        if "extended" in stages:
            arrays |= self._roots._asdict()
        if "network" in stages:
            folder.write(GUESSER_FILE, self._network)
        if "base-forms" in stages:
            lemmas = {lexeme.lemma for lexeme in self._language.lexemes}
            arrays["base_forms"] = pack_lines(sorted(lemmas))
        folder.write_arrays(GUIDE_FILE, arrays)
        settings = {"stage": stage, "patterns": len(self._patterns), "letters": self._letters}
        folder.manifest.guesser = settings
        folder.manifest.threshold = 1  # only the best pattern's readings stay
        folder.save_manifest()
        return folder


def train(
    data: Dataset, dev: Dataset | None, path: Path, run: Run, stage: str = STAGES[-1]
) -> ModelFolder:
    """Nothing is tuned, so all of the data is the dictionary and `dev` has no use."""
    return PatternTrainer(data, run).write(path, stage)
