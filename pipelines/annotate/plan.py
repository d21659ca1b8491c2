"""Checks what an annotate job was asked to do, and settles its tasks. Knows no Beam."""

import hashlib
import os
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field

from morph.errors import MorphError
from morph.model_folder.folder import resolve
from morph.pipelines import storage
from morph.pipelines.annotate.tasks import Task, choose_shard_size, plan_tasks
from morph.pipelines.model_spec import ModelSpec
from morph.pipelines.output.folder import OutputFolder, is_ours, stored_job
from morph.pipelines.readers import InputOptions
from morph.schemas.annotate_job import Job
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
        from morph.model_folder.files import require_context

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
