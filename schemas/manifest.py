"""`manifest.json`: what a model folder holds and how its cascade is set."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

MANIFEST_FILE = "manifest.json"
MODEL_FORMAT = 2  # 2 added the calibration, and tables to the lexicon


@dataclass
class Manifest:
    recipe: str
    steps: list[str] = field(default_factory=list)  # the cascade's optional steps
    alphabet: str = ""
    shapes: dict[str, int] = field(default_factory=dict)  # each shape's pattern in the lexicon
    tail_words: list[list[str]] = field(default_factory=list)
    guesser: dict[str, Any] | None = None  # the settings of the recipe's guesser
    threshold: float = 0.5  # the probability that a guessed reading needs
    least_share: float = 0.0  # of a word's score, that a lemma outside the lexicon needs
    # For some kinds of unknown word, the factor of its logits and what its scores add up to.
    calibration: dict[str, list[float]] = field(default_factory=dict)
    checksums: dict[str, int] = field(default_factory=dict)  # CRC-32, by file name
    format_version: int = MODEL_FORMAT

    def to_json(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False, indent=1) + "\n"
