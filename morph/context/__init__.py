"""Chooses one of each word's analyses by its sentence."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from morph.context.model import ContextModel

__all__ = ["ContextModel"]


def __getattr__(name: str) -> Any:
    # Lazily, so that checking a folder for the model's files loads neither Numba nor ONNX Runtime.
    if name != "ContextModel":
        raise AttributeError(name)
    from morph.context.model import ContextModel

    return ContextModel
