"""`_job.json`: everything that decides an annotated folder's content."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from .output import OUTPUT_VERSION

JOB_FORMAT = "morph-annotate"


class Unit(NamedTuple):
    """One large file or a run of small ones: what an update keeps or does again."""

    place: str  # in its shards' names
    serial: int  # in its set ids
    first_file: str
    files: int
    splitting: str  # how it is shared among workers
    key: str  # a fingerprint of its files and of the job's settings, which its shards hold too


@dataclass(frozen=True)
class Job:
    model: str  # as the user named it
    model_fingerprint: str  # of its files, the user lexicon and the analyser's settings
    layout: str
    disambiguate: bool
    input_options: dict[str, Any]
    input_fingerprint: str  # of the files' names, sizes and marks of change
    shard_size: int
    code_fingerprint: str = ""  # version 1 has none, and no units
    format: str = JOB_FORMAT
    version: int = OUTPUT_VERSION

    def to_json(self, units: Sequence[Unit]) -> bytes:
        settings = json.dumps(asdict(self), indent=1).removesuffix("\n}")
        listed = ",\n  ".join(map(json.dumps, units))
        return f'{settings},\n "units": [\n  {listed}\n ]\n}}\n'.encode()


def parse_job(stored: dict[str, Any]) -> tuple[Job, list[Unit]]:
    settings = dict(stored)
    units = [Unit(*unit) for unit in settings.pop("units", ())]
    return Job(**settings), units
