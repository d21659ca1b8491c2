"""Runs a pipeline on a Dask cluster whose workers have morph installed."""

import logging
import posixpath
import time
from concurrent.futures import CancelledError
from contextlib import ExitStack, suppress
from pathlib import Path

import apache_beam as beam
import distributed
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.dask.dask_runner import DaskOptions, DaskRunner, DaskRunnerResult

from morph.errors import MorphError
from morph.pipelines import storage
from morph.pipelines.model_spec import ModelSpec
from morph.pipelines.runners.base import TICK_SECONDS, Build, Tick, quiet, usable_cores
from morph.pipelines.runners.dask_patch import spread_shuffles

# Beam's default would give 128 shards to each task, and so most jobs to one worker.
PARTITIONS = 512
SECONDS_WITHOUT_WORKERS = 300


def run(
    build: Build,
    spec: ModelSpec,
    output: str,
    options: PipelineOptions,
    workers: int | None,
    tick: Tick,
    tasks: int,
) -> bool:
    dask = options.view_as(DaskOptions)
    if not dask.partition_size:
        dask.npartitions = dask.npartitions or PARTITIONS
    partitions = (
        -(-tasks // dask.partition_size) if dask.partition_size else min(tasks, dask.npartitions)
    )
    with ExitStack() as stack:
        stack.enter_context(quiet("distributed"))
        if not dask.address and not dask.scheduler_file:
            dask.address = stack.enter_context(local_cluster(workers)).scheduler_address
        # The output is the one place that every worker is known to reach.
        staged = storage.join(storage.absolute(output), storage.STAGED_FOLDER)
        stack.callback(_remove, staged)
        stack.enter_context(spread_shuffles(partitions))
        pipeline = beam.Pipeline(DaskRunner(), options)
        build(pipeline, spec.staged(staged))
        result = pipeline.run()
        assert isinstance(result, DaskRunnerResult)
        stack.callback(result.client.close)  # which also cancels what is still running
        _wait(result, tick)
    return True


def local_cluster(workers: int | None) -> distributed.LocalCluster:
    """Dask's own default serves a dashboard on every interface."""
    return distributed.LocalCluster(
        n_workers=workers or usable_cores(),
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=logging.CRITICAL,
    )


def _wait(result: DaskRunnerResult, tick: Tick) -> None:
    last_seen = time.monotonic()
    while not _is_over(result):
        tick()
        if result.client.nthreads():
            last_seen = time.monotonic()
        elif time.monotonic() - last_seen > SECONDS_WITHOUT_WORKERS:
            raise MorphError(f"the Dask cluster has had no worker for {SECONDS_WITHOUT_WORKERS} s")
    try:
        result.wait_until_finish()
    except distributed.KilledWorker as error:
        raise MorphError(
            "every Dask worker that took one of the tasks died; give them more memory"
        ) from error


def _is_over(result: DaskRunnerResult) -> bool:
    try:
        distributed.wait(result.futures, timeout=TICK_SECONDS)
    except TimeoutError:
        return False
    except CancelledError as error:
        raise MorphError("the Dask cluster dropped the job; run the command again") from error
    return True


def _remove(folder: str) -> None:
    """Only what a job staged: the user may have a folder of this name too."""
    names = (storage.join(storage.STAGED_FOLDER, name) for name in storage.names_in(folder))
    paths = [
        storage.join(posixpath.dirname(folder), name)
        for name in names
        if storage.STAGED_NAME.fullmatch(name)
    ]
    storage.delete(paths)
    for path in () if storage.is_remote(folder) else paths:
        for parent in Path(path).parents[:3]:
            with suppress(OSError):  # unless it is empty
                parent.rmdir()
