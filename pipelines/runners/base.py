"""What the runners share."""

import logging
import math
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import apache_beam as beam

from morph.pipelines.model_spec import ModelSpec

Build = Callable[[beam.Pipeline, ModelSpec], object]


Tick = Callable[[], None]


TICK_SECONDS = 0.5


def usable_cores() -> int:
    """The cores that this process may use, within a container's quota."""
    cores = os.process_cpu_count() or 1
    with suppress(OSError, ValueError):  # no such file, or "max"
        quota, period = map(int, Path("/sys/fs/cgroup/cpu.max").read_text().split())
        cores = min(cores, math.ceil(quota / period))
    return cores


@contextmanager
def quiet(logger_name: str) -> Iterator[None]:
    """Beam and Dask log a traceback for each error that they then raise."""
    logger = logging.getLogger(logger_name)
    level = logger.level
    logger.setLevel(logging.CRITICAL + 1)
    try:
        yield
    finally:
        logger.setLevel(level)
