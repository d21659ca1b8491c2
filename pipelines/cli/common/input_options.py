"""The flags that say how to read the input."""

import argparse
from dataclasses import fields

from morph.pipelines.readers.options import FORMAT_NAMES, InputOptions


def add_input_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("input")
    group.add_argument("--format", choices=FORMAT_NAMES, help="default: by file name and content")
    group.add_argument("--encoding", default="utf-8", help="such as cp1250; default: utf-8")
    group.add_argument(
        "--text-column",
        default="text",
        metavar="NAME",
        help="where JSON Lines, Parquet and CSV keep a document's text; default: text",
    )
    group.add_argument(
        "--id-column", metavar="NAME", help="where they keep its id, such as meta.url"
    )
    group.add_argument(
        "--line-breaks",
        choices=("auto", "end", "space"),
        default="auto",
        help="whether a single line break ends a sentence or is a space; "
        "default: it ends one unless the text is hard-wrapped there",
    )


def input_options(args: argparse.Namespace) -> InputOptions:
    return InputOptions(**{each.name: getattr(args, each.name) for each in fields(InputOptions)})
