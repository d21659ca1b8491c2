"""Beam transforms over the analyser, and the reader of their output."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from morph.pipelines.annotate import Annotate
    from morph.pipelines.evaluate import Evaluate
    from morph.pipelines.model_spec import ModelSpec
    from morph.pipelines.output_reader import AnnotatedFolder
    from morph.pipelines.readers import InputOptions
    from morph.pipelines.transforms import AnalyzeWords, AnnotateTexts

__all__ = [
    "AnalyzeWords",
    "Annotate",
    "AnnotateTexts",
    "AnnotatedFolder",
    "Evaluate",
    "InputOptions",
    "ModelSpec",
]

# Imported when first used: `morph analyze` lives in this package, and must not wait for Beam.
_MODULES = {
    "AnalyzeWords": "transforms",
    "Annotate": "annotate",
    "AnnotateTexts": "transforms",
    "AnnotatedFolder": "output_reader",
    "Evaluate": "evaluate",
    "InputOptions": "readers",
    "ModelSpec": "model_spec",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
