"""The `morph` command. Each subcommand is a module with `configure(parser)` and `run(args)`."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence

from morph.errors import MorphError
from morph.pipelines.cli.quick_start import hide_pandas, import_beam_quickly

COMMANDS = {
    "annotate": "annotate a corpus and write Parquet",
    "evaluate": "score a model against gold data",
    "train": "learn a model from data",
    "analyze": "print the analyses of words",
    "generate": "print the forms of a lemma",
    "info": "print a model's card",
    "export": "turn annotated output into CoNLL-U, CG3 or JSON Lines",
    "show": "print a few annotated sentences",
}
TAKE_BEAM_OPTIONS = ("annotate", "evaluate")


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="morph", description="Morphological annotation.")
    if argv[:1] == ["--version"]:
        from importlib.metadata import version

        parser.add_argument("--version", action="version", version=version("morph-pipeline"))
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        subparser = subparsers.add_parser(
            name, help=summary, description=summary, allow_abbrev=False
        )
        # Only the chosen command is imported: Beam and torch take seconds to load.
        if name in argv[:1]:
            command = importlib.import_module(f"{__name__}.{name}")
            command.configure(subparser)
            subparser.set_defaults(run=command.run)
    args, beam_options = parser.parse_known_args(argv or ["--help"])
    if beam_options and args.command not in TAKE_BEAM_OPTIONS:
        parser.error(f"unrecognized arguments: {' '.join(beam_options)}")
    args.beam_options = beam_options
    return args


def main(argv: Sequence[str] | None = None) -> int:
    try:
        if argv is None and sys.argv[1:2] and sys.argv[1] in TAKE_BEAM_OPTIONS:
            import_beam_quickly(sys.argv[2:])
        elif argv is None and sys.argv[1:2] != ["train"]:
            hide_pandas()
        args = parse(sys.argv[1:] if argv is None else argv)
        status = args.run(args) or 0
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader left early, as `head` does; Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (MorphError, OSError) as error:
        print(f"morph: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("morph: interrupted", file=sys.stderr)
        return 130
    return status
