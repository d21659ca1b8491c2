"""Checks what an annotate job was asked to do, and settles its tasks. Knows no Beam."""

import hashlib
import os
import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cache, partial
from itertools import islice
from pathlib import Path

import morph
from morph.errors import MorphError, UsageError
from morph.model_folder.files import require_context
from morph.model_folder.folder import resolve
from morph.pipelines import readers, storage
from morph.pipelines.annotate.tasks import Task, span_of, splitting_of, tasks_of
from morph.pipelines.annotate.units import (
    choose_pack_size,
    choose_shard_size,
    fingerprint,
    plan_units,
    weight,
)
from morph.pipelines.model_spec import ModelSpec
from morph.pipelines.output.folder import Contents, OutputFolder, is_ours, stored_job, survey
from morph.pipelines.readers import InputOptions, Span
from morph.schemas.annotate_job import Job, Unit
from morph.schemas.output import LAYOUTS
from morph.tokenizer import Tokenizer

FILES_TRIED = 1000
DECIDE_NO_ROW = ("bundling", "metrics", "training", "cli", "evaluate", "runners", "__pycache__")
SETTINGS = {
    "layout": "--layout",
    "disambiguate": "--disambiguate",
    "input_options": "the input options",
    "model_fingerprint": "the model, its lexicon or its settings",
    "shard_size": "--shard-size",
}


@dataclass(frozen=True)
class Settings:
    layout: str = "nested"
    disambiguate: bool = False
    options: InputOptions = field(default_factory=InputOptions)
    shard_size: int | None = None
    overwrite: bool = False
    update: bool = False


@dataclass(frozen=True)
class Plan:
    folder: OutputFolder
    tasks: list[Task]
    kept: frozenset[str]  # the places whose shards may stay
    to_try: list[Span]  # new input that must be readable before earlier output is deleted
    input_bytes: int

    def start(self) -> None:
        """Readies the folder, unless the job could not begin."""
        options, tokenizer = InputOptions(**self.folder.job.input_options), Tokenizer()
        for span in self.to_try:
            beginning = islice(readers.blocks([span._replace(end=8)], options), 1)
            next(readers.read_blocks(beginning, options, tokenizer), None)
        self.folder.claim([task.unit for task in self.tasks if not task.piece], self.kept)


@cache
def code_fingerprint() -> str:
    """Of the source that decides what a job writes, wherever it is installed."""
    digest = hashlib.sha256()
    for folder, children, names in Path(morph.__file__).parent.walk(follow_symlinks=True):
        children[:] = sorted(set(children).difference(DECIDE_NO_ROW))
        for name in sorted(name for name in names if name.endswith(".py")):
            digest.update((folder / name).read_bytes())
    return f"{morph.__version__}+{digest.hexdigest()[:16]}"


def make_plan(
    inputs: Sequence[str | storage.File], output: str, spec: ModelSpec, settings: Settings
) -> Plan:
    """Checks all that can be checked without annotating, and writes nothing."""
    if settings.layout not in LAYOUTS:
        raise UsageError(f"the layout must be {' or '.join(LAYOUTS)}, not {settings.layout!r}")
    if not output:
        raise UsageError("--output is empty; name a folder")
    if settings.overwrite and settings.update:
        raise UsageError("give --overwrite or --update, not both")
    output = storage.absolute(output)
    model_fingerprint = spec.fingerprint()
    if settings.disambiguate:
        require_context(resolve(storage.fetch(spec.model)))
    files = _without_own_output(storage.expand(inputs), output)
    check_options_apply(settings.options, (_applying(file, settings.options) for file in files))
    total_weight = sum(map(weight, files))
    job = Job(
        model=spec.model,
        model_fingerprint=model_fingerprint,
        layout=settings.layout,
        disambiguate=settings.disambiguate,
        input_options=asdict(settings.options),
        input_fingerprint=fingerprint(files),
        shard_size=choose_shard_size(total_weight, settings.shard_size),
        code_fingerprint=code_fingerprint(),
    )
    contents = survey(output, allows_others=settings.overwrite or settings.update)
    job, earlier = _continued(job, contents, settings, output)
    key = repr(replace(job, model="", input_fingerprint=""))
    splitting = partial(splitting_of, options=settings.options, total_weight=total_weight)
    pack_size = settings.shard_size or choose_pack_size(total_weight, job.shard_size)
    shares = plan_units(files, earlier, key, job.shard_size, pack_size, splitting)
    kept = frozenset(unit.place for unit in {share.unit for share in shares}.intersection(earlier))
    new = [file for share in shares if share.unit.place not in kept for file in share.files]
    to_try = new[:: 1 + len(new) // FILES_TRIED] if contents.has_shards else []
    return Plan(
        OutputFolder(output, job, len(files), time.time()),
        [task for share in shares for task in tasks_of(share, job.shard_size)],
        kept,
        list(map(span_of, to_try)),
        sum(file.size for file in files),
    )


def _continued(
    job: Job, contents: Contents, settings: Settings, output: str
) -> tuple[Job, list[Unit]]:
    """The job as it goes on from what the folder holds, and the units that it may keep."""
    earlier = contents.job
    # A job that failed before its first shard has left nothing to protect.
    if earlier is None or not contents.has_shards or (settings.overwrite and contents.is_finished):
        return job, []
    going_on = replace(job, shard_size=settings.shard_size or earlier.shard_size)
    is_upgraded = earlier.code_fingerprint != job.code_fingerprint
    if is_upgraded and earlier.model == job.model:  # a bundled model changes with the code
        earlier = replace(earlier, model_fingerprint=job.model_fingerprint)
    others = [
        what for name, what in SETTINGS.items() if getattr(earlier, name) != getattr(going_on, name)
    ]
    is_current = not is_upgraded and earlier.input_fingerprint == job.input_fingerprint
    if not others and (is_current or settings.update):
        return going_on, contents.units
    if settings.overwrite:
        return job, []
    if others:
        raise MorphError(
            f"{output} holds the output of another job, which differs in {others[0]};"
            " choose another folder, or add --overwrite to replace it"
        )
    change = "the version of morph" if is_upgraded else "the input files"
    raise MorphError(
        f"{output} holds a job that differs in {change};"
        " add --update to bring it up to date, or --overwrite to start afresh"
    )


def _applying(file: storage.File, options: InputOptions) -> set[str]:
    if format := readers.named_format(file.name, options):
        return format.options
    with readers.opened(span_of(file), options) as (format, _):
        return format.options


def check_options_apply(options: InputOptions, applying: Iterable[set[str]]) -> None:
    """`applying` has the options of each input's format, and is read only as far as needed."""
    idle, rest = options.given(), iter(applying)
    while idle and (each := next(rest, None)) is not None:
        idle -= each
    if idle:
        flag = "--" + min(idle).replace("_", "-")
        raise UsageError(f"{flag} applies to none of the input; leave it out, or name the --format")


def _without_own_output(files: list[storage.File], output: str) -> list[storage.File]:
    """`annotate . --output out` must mean the same the second time."""
    if stored_job(output):
        real_folder = cache(os.path.realpath)

        def real(path: str) -> str:
            if storage.is_remote(output):
                return path
            if os.path.islink(path):
                return os.path.realpath(path)
            folder, _, name = path.rpartition("/")
            return storage.join(real_folder(folder or "/"), name)

        prefix = storage.join(real(output), "")
        paths = ((file, real(file.path)) for file in files)
        files = [f for f, p in paths if not (p.startswith(prefix) and is_ours(p[len(prefix) :]))]
    if not files:
        raise MorphError(f"no input is named but the output in {output}")
    return files
