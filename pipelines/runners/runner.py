"""Runs a pipeline where the user's Beam options say: here, on a Dask cluster or on Dataflow."""

import argparse
import importlib
import os
import time
from collections.abc import Iterable, Sequence
from types import ModuleType

import apache_beam as beam
from apache_beam.options import pipeline_options as beam_options
from apache_beam.options.pipeline_options import PipelineOptions

from morph.errors import MorphError, UsageError
from morph.pipelines import storage
from morph.pipelines.model_spec import ModelSpec
from morph.pipelines.runners.base import TICK_SECONDS, Build, Tick, quiet, usable_cores
from morph.pipelines.runners.beam_internals import LocalRunner, unknown_flags

LOCAL_RUNNERS = ("direct", "fnapi", "bundlebaseddirect", "switchingdirect")
# The module that runs jobs there, and the extra that it needs.
REMOTE_RUNNERS = {"dask": ("on_dask", "dask"), "dataflow": ("on_dataflow", "gcp")}
S3_VARIABLES = {
    "s3_access_key_id": "AWS_ACCESS_KEY_ID",
    "s3_secret_access_key": "AWS_SECRET_ACCESS_KEY",
    "s3_session_token": "AWS_SESSION_TOKEN",
    "s3_endpoint_url": "AWS_ENDPOINT_URL",
    "s3_region_name": "AWS_DEFAULT_REGION",
}


class Runner:
    """Make it before touching storage: it checks the options and applies those about S3."""

    def __init__(self, flags: Sequence[str] = (), workers: int | None = None) -> None:
        flags = _without_s3_options(flags)
        self.options = PipelineOptions(flags)
        name = self.options.view_as(beam_options.StandardOptions).runner or "DirectRunner"
        self.kind = name.rpartition(".")[2].lower().removesuffix("runner")
        self.is_local = self.kind in LOCAL_RUNNERS
        if not self.is_local:
            self._remote = _remote_module(name, self.kind)
        # Beam drops what it does not know, so a misspelt flag of ours would change the result.
        if unknown := flags and unknown_flags(flags):
            # Without their values, as one may be a secret.
            names = [each.partition("=")[0] for each in unknown if each.startswith("-")] or unknown
            raise UsageError(f"neither morph nor Beam knows these arguments: {' '.join(names)}")
        if self.kind == "dataflow":
            self._remote.check(self.options)
        if workers is not None and workers < 1:
            raise UsageError(f"--workers must be at least 1, not {workers}")
        if any(flag.startswith("--direct_num_workers") for flag in flags):
            workers = workers or self.options.view_as(beam_options.DirectOptions).direct_num_workers
        self._asked_workers = workers
        self.workers = workers or usable_cores()
        self.dry_run = bool(self.options.view_as(beam_options.TestOptions).dry_run)
        if self.dry_run and self.kind != "dataflow":
            raise UsageError("--dry_run needs --runner DataflowRunner")

    def check_paths(self, paths: Iterable[str]) -> None:
        """Refuses input or output that the workers could not reach."""
        for path in paths:
            if self.kind == "dataflow" and not self.dry_run and not storage.is_remote(path):
                raise MorphError(f"{path}: Dataflow's workers cannot reach it; use a gs:// path")

    def run(
        self, build: Build, spec: ModelSpec, output: str, tick: Tick | None = None, tasks: int = 1
    ) -> bool:
        """Runs a pipeline of about that many tasks. False if it was only to be built."""
        tick = _throttled(tick or (lambda: None))
        with quiet("apache_beam"):
            if not self.is_local:
                spec.load()  # a mistake in a lexicon must not wait for a cluster to start
                return self._remote.run(
                    build, spec, output, self.options, self._asked_workers, tick, tasks
                )
            direct = self.options.view_as(beam_options.DirectOptions)
            direct.direct_running_mode, direct.direct_num_workers = "in_memory", 1
            pipeline = beam.Pipeline(LocalRunner(self.workers, tick), self.options)
            build(pipeline, spec)
            pipeline.run(test_runner_api=False)  # which would pickle it all twice
            return True


def _without_s3_options(flags: Sequence[str]) -> list[str]:
    """Moves them to the environment. Dataflow shows a job's options to the whole project."""
    parser = argparse.ArgumentParser(allow_abbrev=False, add_help=False, prog="morph")
    for option, variable in S3_VARIABLES.items():
        parser.add_argument(f"--{option}", dest=variable)
    given, rest = parser.parse_known_args(flags)
    os.environ.update({variable: value for variable, value in vars(given).items() if value})
    return rest


def _remote_module(name: str, kind: str) -> ModuleType:
    if kind not in REMOTE_RUNNERS:
        raise UsageError(
            f"--runner {name}: choose DirectRunner, DaskRunner or DataflowRunner,"
            " or use morph's PTransforms in a pipeline of your own"
        )
    module, extra = REMOTE_RUNNERS[kind]
    try:
        return importlib.import_module(f"{__package__}.{module}")
    except ImportError as error:
        raise MorphError(f"--runner {name} needs morph's `{extra}` extra: {error}") from error


def _throttled(tick: Tick) -> Tick:
    last = time.monotonic()

    def throttled() -> None:
        nonlocal last
        if time.monotonic() - last >= TICK_SECONDS:
            tick()
            last = time.monotonic()

    return throttled
