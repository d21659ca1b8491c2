"""`morph annotate`: a corpus in, a folder of Parquet out."""

import argparse
import json
import shutil
import sys
import tempfile
import time
from contextlib import ExitStack
from typing import Any

import pyarrow as pa

from morph.errors import UsageError
from morph.pipelines import storage
from morph.pipelines.annotate.plan import Plan, Settings, make_plan
from morph.pipelines.cli import pipe
from morph.pipelines.cli.common.input_options import add_input_options, input_options
from morph.pipelines.cli.common.model_options import add_model_options, model_options, number
from morph.pipelines.cli.common.terminal import escaped
from morph.pipelines.cli.common.verdict import counted, verdict
from morph.pipelines.model_spec import ModelSpec
from morph.pipelines.output.folder import locked
from morph.schemas import output

SECONDS_BETWEEN_LOG_LINES = 5


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Other options, such as --runner, go to Beam."
    parser.add_argument(
        "inputs", nargs="+", metavar="INPUT", help="files, folders or globs; - for standard input"
    )
    parser.add_argument(
        "--output", metavar="DIR", help="the folder to write; without it, - gives CoNLL-U"
    )
    parser.add_argument(
        "--workers",
        type=number("--workers", int, 1),
        metavar="N",
        help="default: one for each core",
    )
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
        "--update", action="store_true", help="redo what has changed in the input since"
    )
    parser.add_argument(
        "--max-rejects",
        type=number("--max-rejects", int, 0),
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
    pa.set_memory_pool(pa.system_memory_pool())  # which NumPy shares, so less lies idle
    spec = ModelSpec(**model_options(args))
    if args.output is None:
        return pipe.run(args, spec)

    from morph.pipelines.annotate.job import WriteShards
    from morph.pipelines.runners.runner import Runner

    runner = Runner(args.beam_options, args.workers)
    runner.check_paths([*args.inputs, args.output])
    settings = Settings(
        args.layout,
        args.disambiguate,
        input_options(args),
        args.shard_size,
        args.overwrite,
        args.update,
    )
    with ExitStack() as stack:
        inputs: list[str | storage.File] = list(args.inputs)
        if pipe.STANDARD_INPUT in inputs:
            if not runner.is_local:
                raise UsageError("a cluster cannot read standard input; save it to a file")
            saved = _saved_input(stack.enter_context(tempfile.TemporaryDirectory()))
            inputs = [saved if each == pipe.STANDARD_INPUT else each for each in inputs]
        if args.output and not runner.dry_run:
            stack.enter_context(locked(storage.absolute(args.output)))
        plan = make_plan(inputs, args.output, spec, settings)
        folder, progress = plan.folder.path, _Progress(plan)
        stack.callback(progress.clear)
        if not runner.run(
            lambda p, spec: p | WriteShards(plan, spec),
            spec,
            folder,
            progress.show,
            progress.expected,
        ):
            return 0
    metrics = json.loads(storage.read_bytes(storage.join(folder, output.METRICS_FILE)))
    print(_summary(metrics, escaped(args.output)))
    return verdict(metrics, args, f"kept in {storage.join(args.output, output.REJECTS_FOLDER)}")


def _saved_input(scratch: str) -> storage.File:
    path = storage.join(scratch, "input")
    with open(path, "wb") as sink:
        shutil.copyfileobj(pipe.standard_input(), sink)
    return storage.expand([path])[0]._replace(name=pipe.STANDARD_INPUT)


def _summary(metrics: dict[str, Any], folder: str) -> str:
    speed = metrics["speed"]
    kept = speed["words_from_earlier_runs"]
    pace = (
        f"{kept:,} kept from an earlier run" if kept else f"{speed['words_per_second']:,} words/s"
    )
    lines = [
        f"{counted(metrics['words'], 'word')} in {counted(metrics['sentences'], 'sentence')}"
        f" written to {folder} in {speed['seconds']:.1f} s ({pace})"
    ]
    if metrics["words"]:
        shares = [f"{name} {share:.1%}" for name, share in metrics["origins"].items() if share]
        ambiguity = metrics["ambiguity"]["analyses_a_word"]
        lines.append(f"{', '.join(shares)}; {ambiguity:.2f} analyses a word")
    return "\n".join(lines)


class _Progress:
    """Counts the shards in the folder, which every runner shows in the same way."""

    def __init__(self, plan: Plan) -> None:
        self._folder = plan.folder.path
        self.expected = sum(task.shards for task in plan.tasks)
        self._is_exact = not any(task.is_stream or task.needs_unpacking for task in plan.tasks)
        self._is_terminal = sys.stderr.isatty()
        self._started = time.monotonic()
        self._pause = 0 if self._is_terminal else SECONDS_BETWEEN_LOG_LINES
        self._due = self._started + self._pause
        megabytes = plan.input_bytes / 1e6
        print(
            f"annotating {counted(plan.folder.files, 'file')}, {megabytes:,.1f} MB", file=sys.stderr
        )

    def show(self) -> None:
        now = time.monotonic()
        if now < self._due:
            return
        done = sum(
            bool(output.SHARD_NAME.fullmatch(name)) for name in storage.names_in(self._folder)
        )
        expected = f"{'' if self._is_exact else 'about '}{max(self.expected, done):,}"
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
