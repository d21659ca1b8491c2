"""Submits a pipeline to Dataflow, with what its workers need, and waits for it."""

import re
import sys
import tempfile
from pathlib import Path
from time import sleep

import apache_beam as beam
from apache_beam.options import pipeline_options as beam_options
from apache_beam.runners.dataflow.dataflow_runner import (
    DataflowPipelineResult,
    DataflowRunner,
)
from apache_beam.runners.runner import PipelineState
from google.api_core.exceptions import GoogleAPIError

from morph.errors import MorphError
from morph.pipelines import storage
from morph.pipelines.model_spec import ModelSpec
from morph.pipelines.runners.base import Build, Tick
from morph.pipelines.runners.beam_internals import dataflow_errors
from morph.pipelines.runners.own_wheel import write_wheel

POLL_SECONDS = 10.0
# Dataflow starts a process for each core; its default of 12 threads in each holds 12 shards.
THREADS_PER_PROCESS = 2
ARM_MACHINE = re.compile(r"[a-z]\da-")  # t2a-standard-4


def check(options: beam_options.PipelineOptions) -> None:
    cloud = options.view_as(beam_options.GoogleCloudOptions)
    missing = [f"--{name}" for name in ("project", "region") if not getattr(cloud, name)]
    if not storage.is_remote(cloud.temp_location or cloud.staging_location or ""):
        missing.append("--temp_location gs://...")
    if missing:
        raise MorphError(f"DataflowRunner needs {', '.join(missing)}")


def run(
    build: Build,
    spec: ModelSpec,
    output: str,
    options: beam_options.PipelineOptions,
    workers: int | None,
    tick: Tick,
    tasks: int,
) -> bool:
    cloud = options.view_as(beam_options.GoogleCloudOptions)
    dry_run = options.view_as(beam_options.TestOptions).dry_run
    if not dry_run:
        spec = spec.staged(storage.join(cloud.staging_location or cloud.temp_location, "morph"))
    with tempfile.TemporaryDirectory() as scratch:
        _equip_workers(options, workers, Path(scratch))
        try:
            pipeline = beam.Pipeline(DataflowRunner(), options)
        except ValueError as error:
            raise MorphError(" ".join(str(error).split())) from error
        build(pipeline, spec)
        try:
            result = pipeline.run()
        except GoogleAPIError as error:
            raise MorphError(f"Dataflow did not take the job: {error}") from error
    if dry_run or cloud.template_location:
        return False
    assert isinstance(result, DataflowPipelineResult)
    _wait(result, tick)
    return True


def _equip_workers(options: beam_options.PipelineOptions, count: int | None, scratch: Path) -> None:
    worker = options.view_as(beam_options.WorkerOptions)
    worker.max_num_workers = worker.max_num_workers or count
    debug = options.view_as(beam_options.DebugOptions)
    debug.number_of_worker_harness_threads = (
        debug.number_of_worker_harness_threads or THREADS_PER_PROCESS
    )
    if not worker.sdk_container_image:  # an image of the user's own has morph in it
        setup = options.view_as(beam_options.SetupOptions)
        is_arm = ARM_MACHINE.match(worker.machine_type or "")
        wheel = write_wheel(scratch, "linux_aarch64" if is_arm else "linux_x86_64")
        setup.extra_packages = [str(wheel), *(setup.extra_packages or ())]


def _wait(result: DataflowPipelineResult, tick: Tick) -> None:
    print(f"Dataflow job {result.job_id()} submitted; Ctrl-C cancels it", file=sys.stderr)
    try:
        while not PipelineState.is_terminal(state := result.state):
            sleep(POLL_SECONDS)
            tick()
    except KeyboardInterrupt:
        result.cancel()
        raise
    except GoogleAPIError as error:
        raise MorphError(
            f"lost touch with Dataflow job {result.job_id()}, which may still be running: {error}"
        ) from error
    if state != PipelineState.DONE:
        raise MorphError(f"Dataflow job {result.job_id()} ended as {state}{_cause(result)}")


def _cause(result: DataflowPipelineResult) -> str:
    """A worker's message for the user, if the job's log has one, or else its last error."""
    log = "\n".join(dataflow_errors(result)).strip()
    ours = re.search(r"MorphError: (.*?)(?: \[while running .*)?$", log, re.MULTILINE)
    cause = ours[1] if ours else log.rpartition("\n")[2]
    return f": {cause}" if cause else ""
