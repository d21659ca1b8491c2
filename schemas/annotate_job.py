"""`_job.json`: everything that decides an annotated folder's content."""

import hashlib
import json
from dataclasses import asdict, dataclass, replace
from typing import Any

from .output import OUTPUT_VERSION

JOB_FORMAT = "morph-annotate"


@dataclass(frozen=True)
class Job:
    model: str  # as the user named it
    model_fingerprint: str  # of its files, the user lexicon and the analyser's settings
    layout: str
    disambiguate: bool
    input_options: dict[str, Any]
    input_fingerprint: str  # of the files' names, sizes and marks of change
    shard_size: int
    format: str = JOB_FORMAT
    version: int = OUTPUT_VERSION

    def to_json(self) -> bytes:
        return json.dumps(asdict(self), indent=1).encode()

    def fingerprint(self) -> str:
        return hashlib.sha256(replace(self, model="").to_json()).hexdigest()[:32]
