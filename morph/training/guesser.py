"""Trains the guesser on words that are hidden, fold by fold, from the lexicon and suffix tree.

Hiding them matters: the network must see evidence as weak as it will be for a new word.
"""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from morph import cascade
from morph.candidates import Guide, Inputs, new_places
from morph.compiler import Compiled, compile_lexicon
from morph.evidence import gather, new_inputs
from morph.guesser import GUIDE_FILE, NETWORK_FILE
from morph.language import Language
from morph.lexicon import MAX_LENGTH, Lexicon
from morph.model_folder import ModelFolder
from morph.patterns import Lexeme
from morph.training.classes import ClassedWords
from morph.training.export import export_onnx
from morph.training.folds import Fold
from morph.training.loop import Run, fit
from morph.training.scorer import Scorer
from morph.trie import Table, offsets_of
from morph.workspace import CHUNK, new_workspace


@dataclasses.dataclass(frozen=True)
class Settings:
    candidates: int = 32
    bag: int = 32
    hidden: int = 256
    width: int = 48
    dropout: float = 0.2
    feature_dropout: float = 0.3
    epochs: int = 8
    batch_size: int = 256
    learning_rate: float = 4e-3
    feature_rate: float = 0.05
    capitalise: float = 0.0  # the share of lower-case examples to show as if they began a sentence


class Examples(NamedTuple):
    inputs: Inputs
    targets: Table


def add_guesser(
    folder: ModelFolder,
    language: Language,
    compiled: Compiled,
    classed: ClassedWords,
    usable: Table,
    folds: Iterator[Fold],
    settings: Settings,
    run: Run,
) -> None:
    """Trains the network on the `usable` words. `write_guide` completes the guesser."""
    run.say(f"guesser: {len(classed.forms):,} words in {len(classed.classes) - 1:,} classes")
    steps = sum(cascade.STEPS[step] for step in folder.manifest.steps)
    examples = _joined(
        list(_examples(classed, usable, language, compiled, folds, steps, settings, run))
    )
    if not len(examples.targets):
        return
    scorer = _train(examples, classed.components(), settings, run)
    folder.write(NETWORK_FILE, export_onnx(scorer, _batch(examples.inputs, np.arange(64))))
    sizes = {name: getattr(settings, name) for name in ("bag", "hidden", "width")}
    folder.manifest.guesser = {"candidates": settings.candidates, "sizes": sizes}
    folder.save_manifest()


def write_guide(
    folder: ModelFolder,
    classed: ClassedWords,
    used: Table,
    compiled: Compiled,
    lexemes: Sequence[Lexeme],
) -> None:
    folder.write_arrays(GUIDE_FILE, classed.guide(used, compiled, lexemes)._asdict())
    folder.save_manifest()


def _examples(
    classed: ClassedWords,
    usable: Table,
    language: Language,
    compiled: Compiled,
    folds: Iterator[Fold],
    steps: int,
    settings: Settings,
    run: Run,
) -> Iterator[Examples]:
    random = np.random.default_rng(run.seed)
    span = len(classed.classes)
    right = np.sort(np.append(classed.owners * span + classed.labels, 1 << 62))
    for number, fold in enumerate(folds, 1):
        hidden = np.fromiter(map(fold.hides, classed.forms), bool, len(classed.forms))
        rest = compile_lexicon(dataclasses.replace(language, lexemes=fold.lexemes), compiled)
        guide = classed.guide(usable & ~hidden, rest, fold.lexemes)
        words = np.flatnonzero(usable & hidden)
        forms = [classed.forms[word] for word in words.tolist()]
        for index in np.flatnonzero(random.random(len(forms)) < settings.capitalise).tolist():
            forms[index] = forms[index][:1].upper() + forms[index][1:]
        count = 0
        for unknown, inputs in _describe(rest.lexicon, guide, forms, steps, settings.candidates):
            pairs = words[unknown, None] * span + inputs.classes
            compact = inputs._replace(evidence=inputs.evidence.astype(np.float16))
            yield Examples(compact, right[np.searchsorted(right, pairs)] == pairs)
            count += len(unknown)
        run.say(f"guesser: {count:,} examples from fold {number}")


def _describe(
    lexicon: Lexicon, guide: Guide, forms: Sequence[str], steps: int, candidates: int
) -> Iterator[tuple[Table, Inputs]]:
    """The indices of the forms that would reach the guesser, with the network's inputs."""
    work, places = new_workspace(CHUNK * MAX_LENGTH), new_places(guide)
    for start in range(0, len(forms), CHUNK):
        chunk = [form[-MAX_LENGTH:] for form in forms[start : start + CHUNK]]
        cascade.lay_out(lexicon.letters, work, chunk)
        wanting = np.empty(CHUNK, np.int32)
        wanting = wanting[: cascade.propose(lexicon, work, len(chunk), steps, wanting)]
        inputs = new_inputs(len(wanting), candidates)
        gather(lexicon, guide, work, wanting, inputs, places)
        yield start + wanting, inputs


def _joined(parts: list[Examples]) -> Examples:
    if not parts:
        return Examples(new_inputs(0, 0), np.zeros(0))
    inputs = map(np.concatenate, zip(*(part.inputs for part in parts), strict=True))
    return Examples(Inputs(*inputs), np.concatenate([part.targets for part in parts]))


def _batch(inputs: Inputs, rows: Table) -> Inputs:
    chosen = Inputs(*(table[rows % len(table)] for table in inputs))
    return chosen._replace(evidence=chosen.evidence.astype(np.float32))


class _Trainee(nn.Module):
    """The scorer, with each class vector composed from the class's components."""

    def __init__(self, components: list[list[str]], settings: Settings) -> None:
        super().__init__()
        self.scorer = Scorer(len(components) + 1, settings.bag, settings.hidden, settings.width)
        self.scorer.dropout.p = settings.dropout
        ids: dict[str, int] = {}
        listed = [[ids.setdefault(name, len(ids)) for name in each] for each in components]
        self.members = np.concatenate(listed)
        self.starts = offsets_of([len(each) for each in listed])
        self.parts = nn.Parameter(torch.randn(len(ids), settings.width) * 0.03)

    def class_vectors(self, classes: Table) -> Tensor:
        sizes = self.starts[classes + 1] - self.starts[classes]
        offsets = offsets_of(sizes)
        members = self.members[
            np.repeat(self.starts[classes] - offsets[:-1], sizes) + np.arange(offsets[-1])
        ]
        indices, bags = (
            torch.from_numpy(each).long().to(self.parts.device) for each in (members, offsets)
        )
        return functional.embedding_bag(indices, self.parts, bags[:-1], mode="sum")


class _RowAdagrad(torch.optim.Optimizer):
    """Adagrad for the few rows of a large table that a batch touches, with one scale a row."""

    def __init__(self, table: nn.Parameter, rate: float) -> None:
        super().__init__([table], {"lr": rate})
        self._table = table
        self.state[table]["squares"] = torch.full((len(table),), 1e-9, device=table.device)

    def take(self, rows: Tensor) -> Tensor:
        self._rows, self._taken = rows, self._table.detach()[rows].requires_grad_()
        return self._taken

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        squares, gradient = self.state[self._table]["squares"], self._taken.grad
        assert gradient is not None
        squares[self._rows] += gradient.square().mean(1)
        scale = self.param_groups[0]["lr"] / squares[self._rows].sqrt()
        self._table.index_add_(0, self._rows, gradient * -scale[:, None])


def _train(examples: Examples, components: list[list[str]], settings: Settings, run: Run) -> Scorer:
    torch.manual_seed(run.seed)
    trainee = _Trainee(components, settings).to(run.device)
    scorer = trainee.scorer
    dense = [
        p for p in trainee.parameters() if p is not scorer.features and p is not scorer.classes
    ]
    table = _RowAdagrad(scorer.features, settings.feature_rate)
    optimizers = [
        torch.optim.AdamW(dense, settings.learning_rate, weight_decay=0.05, fused=True),
        table,
    ]

    def tensor(array: Table) -> Tensor:
        return torch.from_numpy(array).to(run.device)

    def loss_of(rows: Table) -> Tensor:
        features, letters, classes, evidence = _batch(examples.inputs, rows)
        used, where = np.unique(features, return_inverse=True)
        present = functional.dropout(tensor(features > 0).float(), settings.feature_dropout)
        vectors = table.take(tensor(used).long())
        bags = functional.embedding_bag(
            tensor(where), vectors, mode="sum", per_sample_weights=present
        )
        used, where = np.unique(classes, return_inverse=True)
        vectors = functional.embedding(tensor(where), trainee.class_vectors(used))
        logits = scorer.logits(bags, tensor(letters), vectors, tensor(evidence))
        targets, real = tensor(examples.targets[rows]).float(), tensor(classes > 0).float()
        loss = functional.binary_cross_entropy_with_logits(logits, targets, real, reduction="sum")
        return loss / len(rows)

    count = len(examples.targets)
    batch_size = min(settings.batch_size, max(8, count // 50))  # tiny data still needs many steps
    fit(
        "guesser",
        trainee,
        optimizers,
        loss_of,
        count,
        batch_size,
        run.epochs or settings.epochs,
        run,
    )
    scorer.classes.data[:-1] = trainee.class_vectors(np.arange(len(components))).detach()
    return scorer
