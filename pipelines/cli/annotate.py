"""`morph annotate`: a corpus in, a folder of Parquet out."""

import argparse
import json
import sys
import time
from contextlib import ExitStack
from typing import Any

import pyarrow as pa

from morph.errors import MorphError
from morph.pipelines import storage
from morph.pipelines.annotate.plan import Plan, Settings, make_plan
from morph.pipelines.cli.model_options import add_model_options, model_options
from morph.pipelines.model_spec import ModelSpec
from morph.pipelines.output.folder import locked
from morph.pipelines.readers import add_input_options, input_options
from morph.schemas import output

TOO_MANY_REJECTS = 3
SECONDS_BETWEEN_LOG_LINES = 5


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Other options, such as --runner, go to Beam."
    parser.add_argument("inputs", nargs="+", metavar="INPUT", help="files, folders or globs")
    parser.add_argument("--output", required=True, metavar="DIR", help="the folder to write")
    parser.add_argument("--workers", type=int, metavar="N", help="default: one for each core")
    parser.add_argument(
        "--layout",
        choices=output.LAYOUTS,
        default="nested",
        help="compact stores each distinct set of analyses apart, under an id",
    )
    parser.add_argument(
        "--disambiguate", action="store_true", help="choose each word's reading in context"
    )
    parser.add_argument(
        "--overwrite", action="store_true", help="replace earlier output; other files stay"
    )
    parser.add_argument(
        "--max-rejects",
        type=int,
        default=0,
        metavar="N",
        help="malformed sentences that may be left out with exit status 0",
    )
    parser.add_argument(
        "--shard-size", type=int, metavar="BYTES", help="of input; default: 2 to 16 MB"
    )
    add_model_options(parser)
    add_input_options(parser)


def run(args: argparse.Namespace) -> int:
    from morph.pipelines.runners.runner import Runner

    runner = Runner(args.beam_options, args.workers)

    from morph.pipelines.annotate.job import WriteShards

    if args.max_rejects < 0:
        raise MorphError(f"--max-rejects must be 0 or more, not {args.max_rejects}")
    pa.set_memory_pool(pa.system_memory_pool())  # which NumPy shares, so less lies idle
    runner.check_paths([*args.inputs, args.output])
    spec = ModelSpec(**model_options(args))
    settings = Settings(args.layout, args.disambiguate, input_options(args), args.shard_size)
    plan = make_plan(args.inputs, args.output, spec, settings)
    folder = plan.folder.path
    with ExitStack() as stack:
        if not runner.dry_run:
            stack.enter_context(locked(folder))
            plan.folder.claim(args.overwrite)
        progress = _Progress(plan)
        stack.callback(progress.clear)
        if not runner.run(lambda p, spec: p | WriteShards(plan, spec), spec, folder, progress.show):
            return 0
    metrics = json.loads(storage.read_bytes(storage.join(folder, output.METRICS_FILE)))
    print(_summary(metrics, args.output))
    if not metrics["rejects"]:
        return 0
    allowed = metrics["rejects"] <= args.max_rejects
    print(
        f"morph: left out {_counted(metrics['rejects'], 'malformed piece')} of input"
        f" ({_counted(metrics['rejected_words'], 'word')}), kept in"
        f" {storage.join(args.output, output.REJECTS_FOLDER)}"
        f"{'' if allowed else '; --max-rejects can allow that'}."
        f" The first: {metrics['first_reject']}",
        file=sys.stderr,
    )
    return 0 if allowed else TOO_MANY_REJECTS


def _summary(metrics: dict[str, Any], folder: str) -> str:
    speed = metrics["speed"]
    kept = speed["words_from_earlier_runs"]
    pace = (
        f"{kept:,} kept from an earlier run" if kept else f"{speed['words_per_second']:,} words/s"
    )
    lines = [
        f"{_counted(metrics['words'], 'word')} in {_counted(metrics['sentences'], 'sentence')}"
        f" written to {folder} in {speed['seconds']:.1f} s ({pace})"
    ]
    if metrics["words"]:
        shares = [f"{name} {share:.1%}" for name, share in metrics["origins"].items() if share]
        ambiguity = metrics["ambiguity"]["analyses_a_word"]
        lines.append(f"{', '.join(shares)}; {ambiguity:.2f} analyses a word")
    return "\n".join(lines)


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


class _Progress:
    """Counts the shards in the folder, which every runner shows in the same way."""

    def __init__(self, plan: Plan) -> None:
        self._folder = plan.folder.path
        self._expected = sum(task.shards for task in plan.tasks)
        self._is_exact = not any(task.is_stream for task in plan.tasks)
        self._is_terminal = sys.stderr.isatty()
        self._started = time.monotonic()
        self._pause = 0 if self._is_terminal else SECONDS_BETWEEN_LOG_LINES
        self._due = self._started + self._pause
        megabytes = sum(file.size for file in plan.files) / 1e6
        print(
            f"annotating {_counted(len(plan.files), 'file')}, {megabytes:,.1f} MB", file=sys.stderr
        )

    def show(self) -> None:
        now = time.monotonic()
        if now < self._due:
            return
        files = storage.list_folder(self._folder)
        done = sum(bool(output.SHARD_NAME.fullmatch(file.name)) for file in files)
        expected = f"{'' if self._is_exact else 'about '}{max(self._expected, done):,}"
        line = f"{done:,} of {expected} shards after {now - self._started:.0f} s"
        if self._is_terminal:
            print(f"\r{line}\033[K", end="", file=sys.stderr, flush=True)
        else:
            print(line, file=sys.stderr)
        # Listing a large folder is slow, and must not become the job's main work.
        pause = 50 * (time.monotonic() - now)
        self._due = now + max(pause, self._pause)

    def clear(self) -> None:
        if self._is_terminal:
            print("\r\033[K", end="", file=sys.stderr, flush=True)
