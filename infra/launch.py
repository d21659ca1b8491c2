"""The Flex Template's entry point: turns its `--name=value` parameters into `morph annotate`."""

import argparse
import sys
from collections.abc import Sequence

from morph.pipelines.cli import main

SWITCHES = ("disambiguate", "no_guess", "overwrite", "update")
VALUES = (
    "model",
    "output",
    "lexicon",
    "layout",
    "format",
    "encoding",
    "text_column",
    "id_column",
    "threshold",
    "max_analyses",
)


def command(parameters: Sequence[str]) -> list[str]:
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--input", required=True)
    for name in SWITCHES:
        parser.add_argument(f"--{name}", choices=("true", "false"))
    for name in VALUES:
        parser.add_argument(f"--{name}")
    known, beam_options = parser.parse_known_args(parameters)
    given = vars(known)
    switches = [_flag(name) for name in SWITCHES if given[name] == "true"]
    values = [f"{_flag(name)}={given[name]}" for name in VALUES if given[name]]
    return ["annotate", known.input, *switches, *values, *beam_options]


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


if __name__ == "__main__":
    sys.exit(main(command(sys.argv[1:])))
