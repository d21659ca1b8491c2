"""The annotate job as Beam transforms. Their elements are tasks and counts, never words."""

import os
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import apache_beam as beam
from apache_beam.transforms.window import GlobalWindows

from morph.pipelines.annotate.plan import Plan, Settings, make_plan
from morph.pipelines.annotate.shards import run_task
from morph.pipelines.annotate.tasks import Task, unpack
from morph.pipelines.model_spec import ModelSpec, as_spec
from morph.schemas.annotate_metrics import Counts
from morph.tokenizer import Tokenizer

GUESSED_WORDS_PASSED = 2000


class WriteShards(beam.PTransform):
    """Carries out a plan. Its one element is the metrics."""

    def __init__(self, plan: Plan, spec: ModelSpec) -> None:
        super().__init__()
        self._plan, self._spec = plan, spec

    def expand(self, pipeline: Any) -> beam.PCollection:
        folder = self._plan.folder
        # A worker readies the folder, so that a job that never starts deletes nothing.
        tasks = (
            pipeline
            | "Plan" >> beam.Create([None])
            | "Start" >> beam.FlatMap(_start, self._plan, self._spec)  # Create copies it more
            | "Share out" >> beam.Reshuffle()
        )
        if any(task.needs_unpacking for task in self._plan.tasks):
            tasks |= "Unpack" >> beam.FlatMap(unpack, folder)
            tasks |= "Spread" >> beam.Reshuffle()
        return (
            tasks
            | "Annotate" >> beam.Map(run_task, folder, self._spec)
            | "Count" >> SumCounts()
            | "Finish" >> beam.Map(folder.finish)
        )


class SumCounts(beam.PTransform):
    """In bounded memory. Beam's own Combine is not lifted on Dask, which would hold them all."""

    def expand(self, counts: beam.PCollection) -> beam.PCollection:
        return counts | beam.ParDo(_SumBundle()) | beam.GroupByKey() | beam.MapTuple(_total)


class _SumBundle(beam.DoFn):
    def start_bundle(self) -> None:
        self._total = Counts()

    def process(self, counts: Counts) -> None:
        self._total.add(counts)

    def finish_bundle(self) -> Iterator[Any]:
        self._total.keep_commonest(GUESSED_WORDS_PASSED)
        yield GlobalWindows.windowed_value((0, self._total))


class Annotate(beam.PTransform):
    """`pipeline | Annotate(["corpus/"], "out", "fi")` does what `morph annotate` does.

    The folder is checked when the transform is applied. The one element that comes out is the
    content of `_metrics.json`: look at its "rejects" and "foreign_share".
    """

    def __init__(
        self, inputs: str | Sequence[str], output: str, model: str | ModelSpec, **settings: Any
    ) -> None:
        super().__init__()
        patterns = [inputs] if isinstance(inputs, str | os.PathLike) else inputs
        self._inputs, self._output = list(map(os.fspath, patterns)), os.fspath(output)
        self._spec, self._settings = as_spec(model), Settings(**settings)

    def expand(self, pipeline: Any) -> beam.PCollection:
        plan = make_plan(self._inputs, self._output, self._spec, self._settings)
        return pipeline | WriteShards(plan, self._spec)


def _start(_: None, plan: Plan, spec: ModelSpec) -> list[Task]:
    Tokenizer.for_analyzer(spec.load())  # either may refuse what the user gave it
    plan.start()
    # Streams may be long, and one that started last would keep the other workers waiting.
    return sorted(plan.tasks, key=lambda task: not task.is_stream)


def _total(_: int, parts: Iterable[Counts]) -> Counts:
    total = Counts()
    for part in parts:
        total.add(part)
    return total
