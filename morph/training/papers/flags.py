"""The options of the two papers' recipes. Light enough for the command line to import."""

import argparse
from typing import Any

from morph.errors import MorphError

STAGES = ("simple", "extended", "network", "base-forms", "lexicon")  # each adds to the one before
FLAGS = {
    "bilstm": ("embedding_text", "embeddings", "subwords", "published_schedule"),
    "patterns": ("stage",),
}


def add_paper_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("--recipe bilstm")
    source = group.add_mutually_exclusive_group()
    source.add_argument(
        "--embedding-text",
        action="append",
        metavar="FILE",
        help="raw UTF-8 text to train word vectors on; may be repeated",
    )
    source.add_argument("--embeddings", metavar="FILE", help="word vectors in word2vec's format")
    group.add_argument(
        "--subwords", action="store_true", help="fastText vectors, which unknown words have too"
    )
    group.add_argument(
        "--published-schedule",
        action="store_true",
        help="one token a step at a learning rate of 0.0001; far slower",
    )
    group = parser.add_argument_group("--recipe patterns")
    group.add_argument("--stage", choices=STAGES, help="stop at this stage (default: lexicon)")


def paper_flags(args: argparse.Namespace) -> dict[str, Any]:
    """The further arguments of the chosen recipe's `train`."""
    given = {}
    for recipe, names in FLAGS.items():
        for name in filter(vars(args).get, names):
            if recipe != args.recipe:
                raise MorphError(f"--{name.replace('_', '-')} needs --recipe {recipe}")
            given[name] = getattr(args, name)
    if args.subwords and not (args.embeddings or args.embedding_text):
        raise MorphError("--subwords needs --embedding-text or --embeddings")
    return given
