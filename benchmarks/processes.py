"""Runs a command as a process of its own, and measures all of it."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

Command = Sequence[str | Path | int]

MORPH = Path(sys.executable).with_name("morph")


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
