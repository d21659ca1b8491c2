"""Runs a command as a process of its own, and measures all of it."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

Command = Sequence[str | Path | int]

MORPH = Path(shutil.which("morph", path=Path(sys.executable).parent) or "morph")


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: int  # the peak of its largest process
    printed: str


def measure(command: Command, cores: int = 1, statuses: Sequence[int] = (0,)) -> Run:
    """Keep the caller small: Linux counts its memory into the peak of a child."""
    allowed = sorted(os.sched_getaffinity(0))[-cores:]
    with tempfile.TemporaryFile("w+") as printed:
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)),
            stdout=printed,
            stderr=printed,
            preexec_fn=lambda: os.sched_setaffinity(0, allowed),
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        printed.seek(0)
        text = printed.read()
    if process.returncode not in statuses:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{text}")
    return Run(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024, text)


def annotate(source: Path, model: str, output: Path, *flags: str | int) -> Command:
    return [MORPH, "annotate", source, "--model", model, "--output", output, *flags]


def annotate_afresh(
    source: Path, model: str, output: Path, flags: Sequence[str] = (), workers: int = 1
) -> Run:
    shutil.rmtree(output, ignore_errors=True)
    os.sync()  # so that the job does not wait for what others wrote
    return measure(annotate(source, model, output, *flags, "--workers", workers), workers)


def redirected(command: Command, source: Path | str, target: Path | str) -> Command:
    return ["sh", "-c", 'target=$1; shift; exec "$@" <"$0" >"$target"', source, target, *command]


def in_turn(
    runs: Mapping[str, Callable[[], Run]], repeats: int, once: Collection[str] = ()
) -> dict[str, Run]:
    """The median of each. They take turns, so that a slow spell of the machine hits them all."""
    done: dict[str, list[Run]] = {name: [] for name in runs}
    for turn in range(repeats):
        for name in (name for name in runs if not turn or name not in once):
            done[name].append(run := runs[name]())
            print(f"{name}: {run.seconds:.3g} s, {run.cpu_seconds:.1f} s of CPU", file=sys.stderr)
    return {name: sorted(each)[len(each) // 2] for name, each in done.items()}


def timing_parser(about: str, rows: Sequence[str], repeats: int = 1) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=about)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=rows, default=rows, help="these rows")
    parser.add_argument("--repeats", type=int, default=repeats, help="for a median")
    parser.add_argument("--page", type=Path, metavar="FILE.md", help="whose tables to replace")
    return parser
