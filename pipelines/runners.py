"""Runs a pipeline where the user's Beam options say: here, on a Dask cluster or on Dataflow."""

import logging
import os
import re
import shutil
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import apache_beam as beam
from apache_beam.options.pipeline_options import PipelineOptions

from morph.errors import MorphError
from morph.pipelines import storage
from morph.pipelines.local_runner import LocalRunner
from morph.pipelines.model_spec import ModelSpec

Build = Callable[[beam.Pipeline, ModelSpec], object]

TICK_SECONDS = 0.5


class Runner:
    def __init__(self, beam_options: Sequence[str] = (), workers: int | None = None) -> None:
        self.options = PipelineOptions(list(beam_options))
        self.workers = workers or len(os.sched_getaffinity(0))
        self.is_local = True

    def check_paths(self, paths: Iterable[str]) -> None:
        pass

    def run(
        self, build: Build, spec: ModelSpec, output: str, tick: Callable[[], None] | None = None
    ) -> bool:
        logging.getLogger("apache_beam").setLevel(logging.CRITICAL)
        pipeline = beam.Pipeline(LocalRunner(self.workers, tick or (lambda: None)), self.options)
        build(pipeline, spec)
        try:
            pipeline.run().wait_until_finish()
        except MorphError as error:
            raise MorphError(re.sub(r" \[while running '.*'\]$", "", str(error))) from None
        return True
