"""The flags that choose a model and tune its answers, shared by several commands."""

import argparse
import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from morph.errors import UsageError


def number(flag: str, kind: type, least: int, most: float = math.inf) -> Callable[[str], Any]:
    """For a flag's `type`."""

    def parse(text: str) -> Any:
        with suppress(ValueError):
            if least <= (value := kind(text)) <= most:
                return value
        bounds = f"at least {least}" if most == math.inf else f"between {least} and {most}"
        raise UsageError(f"{flag} must be a number {bounds}, not {text!r}")

    return parse


def add_model_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("model")
    group.add_argument("--model", required=True, help="fi, pl or a model folder")
    group.add_argument("--lexicon", metavar="FILE", help="your own entries, tried first")
    group.add_argument(
        "--threshold",
        type=number("--threshold", float, 0, 1),
        help="drop analyses that score less; the best always stays",
    )
    group.add_argument(
        "--max-analyses",
        type=number("--max-analyses", int, 1),
        metavar="N",
        help="keep the best N of a word",
    )
    group.add_argument(
        "--no-guess", dest="guess", action="store_false", help="leave unknown words unanalysed"
    )
    group.add_argument(
        "--backend", choices=("onnx", "torch"), default="onnx", help="what runs the guesser"
    )


def model_options(args: argparse.Namespace) -> dict[str, Any]:
    """The arguments for `morph.load`."""
    names = ("model", "lexicon", "threshold", "max_analyses", "guess", "backend")
    return {name: getattr(args, name) for name in names}
