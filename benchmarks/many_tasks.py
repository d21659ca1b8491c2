"""The memory that summing the counts of a very large job takes: `many_tasks.py [TASKS]`."""

import resource
import sys
import time
from collections import Counter

import apache_beam as beam

from morph.pipelines.annotate.job import SumCounts
from morph.pipelines.model_spec import ModelSpec
from morph.pipelines.runners.runner import Runner
from morph.schemas.annotate_metrics import Counts
from morph.text.row_group import GUESSED_WORDS_COUNTED


def simulated(task: int) -> Counts:
    """Half of a task's guessed words are its own."""
    words = [f"{task if n % 2 else task % 10}-{n}" for n in range(GUESSED_WORDS_COUNTED)]
    return Counts(Counter(words=2_500_000, shards=1), guessed=Counter(words))


def build(pipeline: beam.Pipeline, _: ModelSpec) -> object:
    tasks = pipeline | beam.Create([int(sys.argv[1]) if sys.argv[1:] else 500_000])
    counts = tasks | beam.FlatMap(lambda n: list(range(n))) | beam.Reshuffle() | beam.Map(simulated)
    return counts | SumCounts() | "Print" >> beam.Map(lambda total: print(dict(total.totals)))


if __name__ == "__main__":
    started = time.monotonic()
    Runner(workers=1).run(build, ModelSpec("fi"), "")
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{time.monotonic() - started:.0f} s, peak {megabytes} MB")
