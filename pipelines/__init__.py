"""Beam transforms over the analyser, and the reader of their output."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from morph.pipelines.annotate.job import Annotate
    from morph.pipelines.annotate.transforms import AnalyzeWords, AnnotateTexts
    from morph.pipelines.evaluate.job import Evaluate
    from morph.pipelines.model_spec import ModelSpec
    from morph.pipelines.output.reader import AnnotatedFolder
    from morph.pipelines.readers import InputOptions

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
    "AnalyzeWords": "annotate.transforms",
    "Annotate": "annotate.job",
    "AnnotateTexts": "annotate.transforms",
    "AnnotatedFolder": "output.reader",
    "Evaluate": "evaluate.job",
    "InputOptions": "readers",
    "ModelSpec": "model_spec",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
