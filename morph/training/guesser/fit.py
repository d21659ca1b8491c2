"""Trains the guesser's network and stores it with its tables."""

import dataclasses
from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from morph.arrays.ragged import Table, offsets_of, spans
from morph.guessers.guesser import Describer
from morph.guessers.torch_backend import Scorer
from morph.lexicon.compiler import Compiled
from morph.model_folder.files import ANALOGY_FILE, GUESSER_FILE, GUIDE_FILE
from morph.model_folder.folder import ModelFolder
from morph.training.export import export_onnx
from morph.training.guesser.examples import Examples, Material
from morph.training.guesser.folds import Fold
from morph.training.loop import Run, fit


@dataclasses.dataclass(frozen=True)
class Settings:
    letter: int = 12
    bag: int = 32
    hidden: int = 256
    width: int = 48
    dropout: float = 0.05
    feature_dropout: float = 0.3
    epochs: int = 3
    batch_size: int = 512
    learning_rate: float = 4e-3
    feature_rate: float = 0.05
    weight_decay: float = 0.05
    evidence_scale: float = 1  # of its first weights
    rivalry: float = 0  # the weight of choosing one right candidate, beside judging each alone


# With so few words, the network would rather learn them by heart than heed the evidence.
LONG_LIST = Settings(width=64, dropout=0.35, feature_dropout=0.7, epochs=16, batch_size=256)
SHORT_LIST = dataclasses.replace(
    LONG_LIST,
    dropout=0.45,
    feature_dropout=0.85,
    batch_size=128,
    learning_rate=8e-3,
    weight_decay=0.3,
    evidence_scale=3,
)
SHORT_LIST_FORMS = 25_000


def list_settings(forms: int, most_epochs: int) -> Settings:
    """For a word list or a treebank, which has a few forms of each lemma."""
    settings = SHORT_LIST if forms <= SHORT_LIST_FORMS else LONG_LIST
    return dataclasses.replace(settings, epochs=min(settings.epochs, most_epochs))


def add_guesser(
    folder: ModelFolder,
    material: Material,
    usable: Table,
    folds: Iterable[Fold],
    settings: Settings,
    run: Run,
) -> None:
    """Trains the network on the `usable` words. `write_guide` completes the guesser."""
    classed = material.classed
    run.say(f"guesser: {len(classed.forms):,} words in {len(classed.classes) - 1:,} classes")
    examples = material.examples(usable, folds, folder.manifest.steps, run)
    add_network([folder], material, examples, settings, run)


def add_network(
    folders: Iterable[ModelFolder],
    material: Material,
    examples: Examples | None,
    settings: Settings,
    run: Run,
    name: str = "guesser",
) -> None:
    if examples is None:
        return
    sizes = {name: getattr(settings, name) for name in ("letter", "bag", "hidden", "width")}
    sizes["evidence"] = examples.evidence.shape[2]
    scorer = _train(name, examples, material.classed.components(), sizes, settings, run)
    sample = examples.inputs(np.arange(64) % len(examples.targets))
    network = export_onnx(scorer, sample)
    for folder in folders:
        folder.write(GUESSER_FILE, network)
        folder.manifest.guesser = {
            "candidates": material.candidates,
            "seeks_kin": material.seeks_kin,
            "sizes": sizes,
        }
        folder.save_manifest()


def write_guide(folder: ModelFolder, material: Material, used: Table, compiled: Compiled) -> None:
    write_describer(folder, material.describer(used, compiled))


def write_describer(folder: ModelFolder, describer: Describer) -> None:
    folder.write_arrays(GUIDE_FILE, describer.guide._asdict())
    if describer.analogies:
        folder.write_arrays(ANALOGY_FILE, describer.analogies._asdict())
    folder.save_manifest()


class _Trainee(nn.Module):
    """The scorer, with each class vector composed from the class's components."""

    def __init__(self, components: list[list[str]], sizes: dict[str, int]) -> None:
        super().__init__()
        self.scorer = Scorer(len(components) + 1, **sizes)
        ids: dict[str, int] = {}
        listed = [[ids.setdefault(name, len(ids)) for name in each] for each in components]
        self.members = np.concatenate(listed)
        self.starts = offsets_of([len(each) for each in listed])
        self.parts = nn.Parameter(torch.randn(len(ids), sizes["width"]) * 0.03)

    def class_vectors(self, classes: Table) -> Tensor:
        sizes = self.starts[classes + 1] - self.starts[classes]
        offsets = offsets_of(sizes)
        members = self.members[spans(self.starts[classes], sizes)]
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


def _choice_loss(logits: Tensor, targets: Tensor, real: Tensor) -> Tensor:
    shares = targets / targets.sum(1, keepdim=True).clamp(min=1)
    return -(shares * (logits - 30 * (1 - real)).log_softmax(1)).sum()


def _train(
    name: str,
    examples: Examples,
    components: list[list[str]],
    sizes: dict[str, int],
    settings: Settings,
    run: Run,
) -> Scorer:
    torch.manual_seed(run.seed)
    trainee = _Trainee(components, sizes).to(run.device)
    scorer = trainee.scorer
    scorer.dropout.p = settings.dropout
    scorer.weigh.weight.data *= settings.evidence_scale
    dense = [
        p for p in trainee.parameters() if p is not scorer.features and p is not scorer.classes
    ]
    table = _RowAdagrad(scorer.features, settings.feature_rate)
    optimizers = [
        torch.optim.AdamW(
            dense, settings.learning_rate, weight_decay=settings.weight_decay, fused=True
        ),
        table,
    ]

    def tensor(array: Table) -> Tensor:
        return torch.from_numpy(array).to(run.device)

    def loss_of(rows: Table) -> Tensor:
        features, letters, classes, evidence = examples.inputs(rows)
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
        if settings.rivalry:
            loss = loss + settings.rivalry * _choice_loss(logits, targets, real)
        return loss / len(rows)

    count = len(examples.targets)
    batch_size = min(settings.batch_size, max(8, count // 50))  # tiny data still needs many steps
    fit(
        name,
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
