"""The `morph` command. Each subcommand is a module with `configure(parser)` and `run(args)`."""

import argparse
import importlib
import os
import sys
from collections.abc import Sequence

import morph
from morph.errors import MorphError, UsageError
from morph.pipelines.cli.common import terminal
from morph.pipelines.cli.common.quick_start import hide_pandas, import_beam_quickly, reuse_memory

COMMANDS = {
    "annotate": "annotate a corpus and write Parquet",
    "evaluate": "score a model against gold data",
    "train": "learn a model from data",
    "analyze": "print the analyses of words",
    "generate": "print the forms of a lemma",
    "info": "print a model's card",
    "export": "turn annotated output into CoNLL-U, CG3, JSON Lines or VRT",
    "count": "make a frequency list of annotated output",
    "show": "print a few annotated sentences",
}
TAKE_BEAM_OPTIONS = ("annotate", "evaluate")
STREAM_A_CORPUS = (*TAKE_BEAM_OPTIONS, "export", "count")


def parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="morph", description="Morphological annotation.")
    parser.add_argument("--version", action="version", version=morph.__version__)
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
        if argv is None:
            argv = sys.argv[1:]
            terminal.take_over()
            if argv[:1] and argv[0] in STREAM_A_CORPUS:
                reuse_memory()
            if argv[:1] and argv[0] in TAKE_BEAM_OPTIONS and not _is_filter(argv):
                import_beam_quickly(argv[1:])
            elif argv[:1] != ["train"]:
                hide_pandas()
        args = parse(argv)
        status = args.run(args) or 0
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader left early, as `head` does; Python would complain again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (Exception, KeyboardInterrupt) as error:
        # A library that is loading may report an interrupt as some other error.
        if isinstance(error, KeyboardInterrupt) or terminal.was_interrupted:
            terminal.say("interrupted")
            return 130
        if not isinstance(error, MorphError | OSError):
            raise
        terminal.say(error)
        return 2 if isinstance(error, UsageError) else 1
    return status


def _is_filter(argv: Sequence[str]) -> bool:
    return not any(argument.startswith("--output") for argument in argv)
