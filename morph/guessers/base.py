"""What every recipe's guesser is, and how it loads its network."""

from collections.abc import Callable
from types import ModuleType
from typing import Any, Protocol

from morph.arrays.ragged import Table
from morph.cascade.workspace import Workspace
from morph.errors import MorphError
from morph.model_folder.files import GUESSER_FILE
from morph.model_folder.folder import ModelFolder
from morph.model_folder.network import Network, onnx_network

BACKENDS = ("onnx", "torch")


class Guesser(Protocol):
    def add_guesses(self, work: Workspace, wanting: Table, least: int) -> None:
        """Adds to the listed words their readings of probability `least`, or else their best."""


def load_network(folder: ModelFolder, backend: str, build: Callable[[ModuleType], Any]) -> Network:
    """`build` makes the module that was exported, given `torch_backend`."""
    model = folder.read(GUESSER_FILE)
    if backend == "onnx":
        return onnx_network(model)
    try:
        from morph.guessers import torch_backend
    except ImportError as error:
        raise MorphError(f"the torch backend needs morph's `train` extra ({error})") from error
    return torch_backend.torch_network(model, build(torch_backend))
