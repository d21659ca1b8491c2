"""The Beam pipeline that scores a model against gold files."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from typing import Any, NamedTuple

import apache_beam as beam
import pyarrow.parquet as pq

from morph.errors import MorphError
from morph.metrics import report
from morph.metrics.evaluation import Tally, summarize, tally
from morph.metrics.official import OfficialTally
from morph.pipelines import storage
from morph.pipelines.evaluate import gold_reader, sentence_scores
from morph.pipelines.model_spec import ModelSpec, as_spec
from morph.schemas import evaluation as schema

OFFICIAL = "official"


class _Mode(NamedTuple):
    from_text: bool
    in_context: bool


class Evaluate(beam.PTransform):
    """Scores a model on gold files, writes the results to a folder and yields their figures."""

    def __init__(
        self,
        gold: str | Sequence[str],
        model: str | ModelSpec,
        output: str,
        encoding: str = "utf-8",
        settings: dict[str, Any] | None = None,  # as the report should state them
        *,
        disambiguate: bool = False,
        from_text: bool = False,
    ) -> None:
        super().__init__()
        self._files = storage.expand([gold] if isinstance(gold, str) else gold)
        self._spec = as_spec(model)
        self._output = storage.absolute(output)
        self._encoding, self._mode = encoding, _Mode(from_text, disambiguate)
        self._settings = settings or asdict(self._spec)

    def expand(self, pipeline: beam.pvalue.PBegin) -> beam.PCollection:
        _refuse_others_files(self._output)
        names = [file.name for file in self._files]
        tasks = gold_reader.plan(self._files, self._encoding)
        for task in tasks:
            if any(self._mode) and not task.is_treebank:
                raise MorphError(f"{task.file.name}: --disambiguate and --from-text need CoNLL-U")
        return (
            pipeline
            | "Plan" >> beam.Create(tasks)
            | "Read" >> beam.FlatMap(_read, self._spec, self._mode)
            | "Gather parts" >> beam.GroupByKey()
            | "Score" >> beam.Map(_score, self._spec)
            | "Gather counts" >> beam.GroupByKey()
            | "Write" >> beam.Map(_write, self._output, names, self._settings, self._mode)
        )


def read_result(output: str) -> schema.Evaluation:
    return json.loads(storage.read_bytes(storage.join(output, schema.RESULT_FILE)))


def _refuse_others_files(output: str) -> None:
    """An earlier evaluation is replaced, but nothing else is."""
    taken = [name for name in schema.FILES if storage.exists(storage.join(output, name))]
    with suppress(ValueError, TypeError, KeyError):
        if schema.RESULT_FILE in taken and read_result(output)["format"] == schema.FORMAT:
            return
    if taken:
        raise MorphError(f"{output}: its {taken[0]} is not from an evaluation; use another folder")


def _read(task: gold_reader.Task, spec: ModelSpec, mode: _Mode) -> Iterator[tuple[str, Any]]:
    yield from gold_reader.read(task)
    if any(mode):
        yield OFFICIAL, sentence_scores.score(task, spec, *mode)


def _score(part: tuple[str, Iterable[Any]], spec: ModelSpec) -> tuple[int, tuple[str, Any]]:
    key, pieces = part
    if key == OFFICIAL:
        total = OfficialTally()
        for piece in pieces:
            total.add(piece)
        return 0, (key, total)
    if key == gold_reader.REJECTS:
        return 0, (key, Tally(rejects=[reject for piece in pieces for reject in piece]))
    unfiltered = replace(spec, threshold=0.0)
    return 0, (key, tally(gold_reader.assemble(pieces), spec.load(), unfiltered.load()))


def _write(
    parts: tuple[int, Iterable[tuple[str, Any]]],
    output: str,
    gold: list[str],
    settings: dict[str, Any],
    mode: _Mode,
) -> schema.Evaluation:
    tallies = dict(parts[1])
    official = tallies.pop(OFFICIAL, None)
    total = Tally.sum(tallies[key] for key in sorted(tallies))
    evaluation, errors = summarize(total, gold, settings)
    if official:
        evaluation["version"] = schema.VERSION_WITH_OFFICIAL
        evaluation["official"] = official.summary(*mode)
    if not evaluation["all"]["words"] and not total.rejects:
        raise MorphError(f"{', '.join(gold[:5])}: no word has a lemma or a tag to score")
    paths = {name: storage.join(output, name) for name in schema.FILES}
    stale = (paths[schema.SUCCESS_FILE], paths[schema.REJECTS_FILE])
    storage.delete(filter(storage.exists, stale))
    figures = json.dumps(evaluation, ensure_ascii=False, indent=1)
    storage.write_bytes(paths[schema.RESULT_FILE], f"{figures}\n".encode())
    with storage.create(paths[schema.ERRORS_FILE]) as sink:
        pq.write_table(errors, sink, compression="zstd")
    storage.write_bytes(paths[schema.REPORT_FILE], report.render(evaluation, errors).encode())
    if total.rejects:
        rejects = sorted(total.rejects, key=lambda reject: (reject["file"], reject["offset"]))
        lines = "".join(json.dumps(reject, ensure_ascii=False) + "\n" for reject in rejects)
        storage.write_bytes(paths[schema.REJECTS_FILE], lines.encode())
    storage.write_bytes(paths[schema.SUCCESS_FILE], b"")
    return evaluation
