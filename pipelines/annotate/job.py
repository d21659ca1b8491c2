"""The annotate job as Beam transforms. Their elements are tasks and counts, never words."""

import os
from collections.abc import Iterable, Sequence
from typing import Any

import apache_beam as beam

from morph.pipelines.annotate.plan import Plan, Settings, make_plan
from morph.pipelines.annotate.shards import run_task
from morph.pipelines.annotate.tasks import Task, unpack
from morph.pipelines.model_spec import ModelSpec
from morph.pipelines.output.folder import OutputFolder
from morph.schemas.annotate_metrics import Counts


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
    return 0, ((task.number, task.piece), run_task(task, folder, spec))


def _finish(gathered: tuple[int, Iterable[Any]], folder: OutputFolder) -> dict[str, Any]:
    by_task: dict[tuple[int, int], Counts] = dict(gathered[1])
    total = Counts()
    for task in sorted(by_task):
        total.add(by_task[task])
    return folder.finish(total)
