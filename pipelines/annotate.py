"""The annotate job as Beam transforms. Their elements are tasks and counts, never words."""

import hashlib
import os
import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import apache_beam as beam

from morph.errors import MorphError
from morph.model_folder import resolve
from morph.pipelines import storage
from morph.pipelines.model_spec import ModelSpec
from morph.pipelines.output_folder import OutputFolder, is_ours, stored_job
from morph.pipelines.planning import Task, choose_shard_size, plan_tasks, unpack
from morph.pipelines.readers import InputOptions
from morph.schemas.annotate_job import Job
from morph.schemas.annotate_metrics import Counts
from morph.schemas.output import LAYOUTS


@dataclass(frozen=True)
class Settings:
    layout: str = "nested"
    disambiguate: bool = False
    options: InputOptions = field(default_factory=InputOptions)
    shard_size: int | None = None


@dataclass(frozen=True)
class Plan:
    files: list[storage.File]
    folder: OutputFolder
    tasks: list[Task]


def make_plan(inputs: Sequence[str], output: str, spec: ModelSpec, settings: Settings) -> Plan:
    """Checks all that can be checked without reading the input, and writes nothing."""
    if settings.layout not in LAYOUTS:
        raise MorphError(f"the layout must be {' or '.join(LAYOUTS)}, not {settings.layout!r}")
    if not output:
        raise MorphError("--output is empty; name a folder")
    output = storage.absolute(output)
    fingerprint = spec.fingerprint()
    if settings.disambiguate:
        from morph.context.files import require_context

        require_context(resolve(storage.fetch(spec.model)))
    files = _without_own_output(storage.expand(inputs), output)
    marks = repr([(file.name, file.size, file.modified) for file in files])
    job = Job(
        model=spec.model,
        model_fingerprint=fingerprint,
        layout=settings.layout,
        disambiguate=settings.disambiguate,
        input_options=asdict(settings.options),
        input_fingerprint=hashlib.sha256(marks.encode()).hexdigest(),
        shard_size=choose_shard_size(files, settings.shard_size),
    )
    tasks = plan_tasks(files, settings.options, job.shard_size, output)
    return Plan(files, OutputFolder(output, job, len(files), time.time()), tasks)


def _without_own_output(files: list[storage.File], output: str) -> list[storage.File]:
    """`annotate . --output out` must mean the same the second time."""
    if stored_job(output):
        real = str if storage.is_remote(output) else os.path.realpath
        prefix = storage.join(real(output), "")
        paths = ((file, real(file.path)) for file in files)
        files = [f for f, p in paths if not (p.startswith(prefix) and is_ours(p[len(prefix) :]))]
    if not files:
        raise MorphError(f"no input is named but the output in {output}")
    return files


class WriteShards(beam.PTransform):
    """Carries out a plan in a folder that was claimed for it. Its one element is the metrics."""

    def __init__(self, plan: Plan, spec: ModelSpec) -> None:
        super().__init__()
        self._plan, self._spec = plan, spec

    def expand(self, pipeline: Any) -> beam.PCollection:
        folder = self._plan.folder
        # Streams may be long, and one that started last would keep the other workers waiting.
        ordered = sorted(self._plan.tasks, key=lambda task: not task.is_stream)
        tasks = pipeline | "Plan" >> beam.Create(ordered)
        if any(task.unpack_to for task in ordered):
            tasks |= "Unpack" >> beam.FlatMap(unpack, folder.job.shard_size)
            tasks |= "Spread" >> beam.Reshuffle()
        return (
            tasks
            | "Annotate" >> beam.Map(_annotate, folder, self._spec)
            | "Gather" >> beam.GroupByKey()
            | "Finish" >> beam.Map(_finish, folder)
        )


class Annotate(beam.PTransform):
    """`pipeline | Annotate(["corpus/"], "out", "fi")` does what `morph annotate` does.

    The folder is checked and claimed when the transform is applied. The one element that comes
    out is the content of `_metrics.json`: look at its "rejects".
    """

    def __init__(
        self,
        inputs: str | Sequence[str],
        output: str,
        model: str | ModelSpec,
        *,
        overwrite: bool = False,
        **settings: Any,
    ) -> None:
        super().__init__()
        patterns = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
        self._inputs, self._output = list(map(os.fspath, patterns)), os.fspath(output)
        self._spec = as_spec(model)
        self._overwrite, self._settings = overwrite, Settings(**settings)

    def expand(self, pipeline: Any) -> beam.PCollection:
        plan = make_plan(self._inputs, self._output, self._spec, self._settings)
        plan.folder.claim(self._overwrite)
        return pipeline | WriteShards(plan, self._spec)


def as_spec(model: str | ModelSpec) -> ModelSpec:
    return model if isinstance(model, ModelSpec) else ModelSpec(os.fspath(model))


def _annotate(task: Task, folder: OutputFolder, spec: ModelSpec) -> tuple[int, Any]:
    from morph.pipelines.shards import run_task  # loads Numba, which a driver does not need

    return 0, ((task.number, task.piece), run_task(task, folder, spec))


def _finish(gathered: tuple[int, Iterable[Any]], folder: OutputFolder) -> dict[str, Any]:
    by_task: dict[tuple[int, int], Counts] = dict(gathered[1])
    total = Counts()
    for task in sorted(by_task):
        total.add(by_task[task])
    return folder.finish(total)
