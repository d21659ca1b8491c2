"""How to read the input, and the flags that say so."""

import argparse
import codecs
from dataclasses import dataclass, fields

from morph.errors import MorphError

FORMATS = ("conllu", "text", "jsonl", "parquet")


@dataclass(frozen=True)
class InputOptions:
    format: str | None = None  # None: by each file's name and content
    encoding: str = "utf-8"
    text_column: str = "text"
    id_column: str | None = None
    line_breaks: str = "auto"

    def __post_init__(self) -> None:
        if self.format not in (None, *FORMATS):
            raise MorphError(f"--format {self.format}: choose from {', '.join(FORMATS)}")
        try:
            "a".encode(self.encoding)
        except (LookupError, UnicodeError) as error:
            raise MorphError(f"--encoding {self.encoding}: no such text encoding") from error

    @property
    def is_utf8(self) -> bool:
        return codecs.lookup(self.encoding).name in ("utf-8", "utf-8-sig")


def add_input_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("input")
    group.add_argument("--format", choices=FORMATS, help="default: by file name and content")
    group.add_argument("--encoding", default="utf-8", help="such as cp1250; default: utf-8")
    group.add_argument(
        "--text-column",
        default="text",
        metavar="NAME",
        help="where JSON Lines and Parquet keep a document's text; default: text",
    )
    group.add_argument("--id-column", metavar="NAME", help="where they keep a document's id")
    group.add_argument(
        "--line-breaks",
        choices=("auto", "end", "space"),
        default="auto",
        help="whether a single line break ends a sentence or is a space; "
        "default: it ends one unless the text is hard-wrapped there",
    )


def input_options(args: argparse.Namespace) -> InputOptions:
    return InputOptions(**{each.name: getattr(args, each.name) for each in fields(InputOptions)})
