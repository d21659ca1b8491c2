"""The flags that choose a model and tune its answers, shared by several commands."""

import argparse
from typing import Any


def add_model_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("model")
    group.add_argument("--model", required=True, help="fi, pl or a model folder")
    group.add_argument("--lexicon", metavar="FILE", help="your own entries, tried first")
    group.add_argument(
        "--threshold", type=float, help="drop analyses that score less; the best always stays"
    )
    group.add_argument("--max-analyses", type=int, metavar="N", help="keep the best N of a word")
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
