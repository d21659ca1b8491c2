"""Morphological analysis learned from data: `morph.load("fi").analyze(["kisaan"])`."""

import importlib
from typing import TYPE_CHECKING, Any

from morph.errors import MorphError

if TYPE_CHECKING:
    from morph.analysis import Analysis, AnnotatedWord, Form
    from morph.analyzer import Analyzer, load

__version__ = "0.2.0"
__all__ = ["Analysis", "Analyzer", "AnnotatedWord", "Form", "MorphError", "load"]

# Imported when first used, so that the command can handle Ctrl-C from its start.
_HOMES = dict.fromkeys(("Analysis", "AnnotatedWord", "Form"), "analysis")
_HOMES |= dict.fromkeys(("Analyzer", "load"), "analyzer")
_MODULES = ("metrics", "pipelines", "tag_vocabulary", "tokenizer")


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return importlib.import_module(f"{__name__}.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, *_MODULES]
