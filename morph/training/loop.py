"""The training loop that every network shares: seeded, reported, resumable, on a GPU if any."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch

from morph.arrays.ragged import Table

CHECKPOINT_SECONDS = 600  # within an epoch


@dataclass
class Run:
    """The circumstances of one training run."""

    seed: int = 0
    checkpoints: Path | None = None  # a folder that belongs to this data and these settings
    epochs: int | None = None  # None leaves the number to the recipe
    quiet: bool = False
    device: str = field(default_factory=lambda: "cuda" if torch.cuda.is_available() else "cpu")
    started: float = field(default_factory=time.monotonic)

    def say(self, message: str) -> None:
        if not self.quiet:
            print(f"[{time.monotonic() - self.started:4.0f} s] {message}", file=sys.stderr)


@contextmanager
def replacing(checkpoint: Path) -> Iterator[Path]:
    """Where to write a checkpoint, so that a killed run leaves a whole one."""
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    yield checkpoint.with_suffix(".new")
    checkpoint.with_suffix(".new").replace(checkpoint)


def fit(
    name: str,
    module: torch.nn.Module,
    optimizers: Sequence[torch.optim.Optimizer],
    loss_of: Callable[[Table], torch.Tensor],
    examples: int,
    batch_size: int,
    epochs: int,
    run: Run,
    decay: bool = True,
    warm_up: float = 0.0,
) -> None:
    """Minimises `loss_of(example indices)`.

    With `decay`, learning rates rise over the first `warm_up` of the run, and fall linearly to 0.
    """
    rates = [group["lr"] for each in optimizers for group in each.param_groups]
    checkpoint = run.checkpoints / f"{name}.pt" if run.checkpoints else None
    done, first, randomness, saved = 0, 0, None, time.monotonic()
    if checkpoint and checkpoint.exists():
        done, first, randomness, weights, states = torch.load(checkpoint, "cpu", weights_only=True)
        module.load_state_dict(weights)
        for optimizer, state in zip(optimizers, states, strict=True):
            optimizer.load_state_dict(state)
        run.say(f"{name}: resuming after epoch {done + first / max(1, examples):.3g}")

    def save(epoch: int, start: int) -> float:
        if checkpoint:
            states = [optimizer.state_dict() for optimizer in optimizers]
            with replacing(checkpoint) as path:
                torch.save((epoch, start, torch.get_rng_state(), module.state_dict(), states), path)
        return time.monotonic()

    groups = [group for each in optimizers for group in each.param_groups]
    module.train()
    for epoch in range(done, epochs):
        # Seeding each epoch afresh makes a resumed run end as an unbroken one.
        torch.manual_seed(run.seed * 1000 + epoch)
        order = np.random.default_rng([run.seed, epoch]).permutation(examples)
        if first and randomness is not None:
            torch.set_rng_state(randomness)
        total = 0.0
        for start in range(first, examples, batch_size):
            if time.monotonic() - saved > CHECKPOINT_SECONDS:
                saved = save(epoch, start)
            progress = (epoch + start / examples) / epochs
            factor = min(1 - progress, progress / warm_up if warm_up else 1)
            for group, rate in zip(groups, rates, strict=True) if decay else ():
                group["lr"] = rate * factor
            batch = order[start : start + batch_size]
            module.zero_grad()
            loss = loss_of(batch)
            loss.backward()
            for optimizer in optimizers:
                optimizer.step()
            total += loss.item() * len(batch)
        run.say(
            f"{name}: epoch {epoch + 1} of {epochs}, loss {total / max(1, examples - first):.4f}"
        )
        first, saved = 0, save(epoch + 1, 0)
    module.eval()
