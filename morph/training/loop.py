"""The training loop that every network shares: seeded, reported, resumable, on a GPU if any."""

import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch

from morph.arrays.ragged import Table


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
) -> None:
    """Minimises `loss_of(example indices)`. With `decay`, learning rates fall linearly to zero."""
    rates = [(group, group["lr"]) for each in optimizers for group in each.param_groups]
    checkpoint = run.checkpoints / f"{name}.pt" if run.checkpoints else None
    done = 0
    if checkpoint and checkpoint.exists():
        done, weights, states = torch.load(checkpoint, run.device, weights_only=True)
        module.load_state_dict(weights)
        for optimizer, state in zip(optimizers, states, strict=True):
            optimizer.load_state_dict(state)
        groups = [group for each in optimizers for group in each.param_groups]
        rates = [(group, rate) for group, (_, rate) in zip(groups, rates, strict=True)]
        run.say(f"{name}: resuming after epoch {done}")
    module.train()
    for epoch in range(done, epochs):
        # Seeding each epoch afresh makes a resumed run end as an unbroken one.
        torch.manual_seed(run.seed * 1000 + epoch)
        order = np.random.default_rng([run.seed, epoch]).permutation(examples)
        total = 0.0
        for start in range(0, examples, batch_size):
            for group, rate in rates if decay else ():
                group["lr"] = rate * (1 - (epoch + start / examples) / epochs)
            batch = order[start : start + batch_size]
            module.zero_grad()
            loss = loss_of(batch)
            loss.backward()
            for optimizer in optimizers:
                optimizer.step()
            total += loss.item() * len(batch)
        run.say(f"{name}: epoch {epoch + 1} of {epochs}, loss {total / max(1, examples):.4f}")
        if checkpoint:
            checkpoint.parent.mkdir(parents=True, exist_ok=True)
            states = [optimizer.state_dict() for optimizer in optimizers]
            torch.save((epoch + 1, module.state_dict(), states), checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
    module.eval()
