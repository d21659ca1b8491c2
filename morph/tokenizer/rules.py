"""A language's conventions, read from the `tokenizer.json` in its model folder."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path

from morph.errors import MorphError

FILE_NAME = "tokenizer.json"
VERSION = 1


@dataclass(frozen=True)
class Rules:
    """The defaults suit most languages that are written with spaces."""

    # Without their last period. These never end a sentence, and the final ones may.
    abbreviations: Sequence[str] = ("Dr", "Mr", "Mrs", "Ms", "St", "e.g", "i.e", "prof", "vs")
    final_abbreviations: Sequence[str] = ("etc",)
    attach_periods: bool = True  # `esim.`, `J.` and the ordinal `5.` are one word each
    spaced_numbers: bool = True  # `10 000` is one word
    edge_hyphens: bool = True  # `keski- ja` and `-niminen` keep their hyphens
    # Regular expressions for what may stand between two parts of one word.
    joiners: Sequence[str] = ("[-‐‑]", r":(?=[^\W\dA-Z_]{1,7}\b)")
    tokens: Sequence[str] = ()  # and for whole tokens, tried before words and punctuation
    contractions: Mapping[str, Sequence[str]] = field(default_factory=dict)  # ettei: että, ei


def load_rules(folder: Path) -> Rules:
    path = folder / FILE_NAME
    if not path.exists():
        return Rules()
    try:
        settings = json.loads(path.read_text("utf-8-sig"))
        _check(settings)
    except (ValueError, re.error) as error:
        raise MorphError(f"{path}: {error}") from error
    del settings["version"]
    return Rules(**settings)


def _are_words(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) and item for item in value)


def _check(settings: object) -> None:
    if not isinstance(settings, dict) or "version" not in settings:
        raise ValueError(f'expected an object with "version": {VERSION}')
    if settings["version"] != VERSION:
        raise ValueError(f"version {settings['version']!r} is not {VERSION}; upgrade morph")
    defaults = {each.name: each.default for each in fields(Rules)}
    for name, value in settings.items():
        if name == "version":
            continue
        if name not in defaults:
            raise ValueError(f"unknown setting {name!r}; the settings are {', '.join(defaults)}")
        if isinstance(defaults[name], bool):
            fits, expected = isinstance(value, bool), "true or false"
        elif isinstance(defaults[name], tuple):
            fits, expected = _are_words(value), "a list of strings"
        else:
            fits = isinstance(value, dict) and all(_are_words(v) and v for v in value.values())
            expected = "an object that gives each contraction a list of words"
        if not fits:
            raise ValueError(f"{name} must be {expected}")
    if "" in settings.get("contractions", ()):
        raise ValueError("a contraction is empty")
    patterns = *settings.get("joiners", ()), *settings.get("tokens", ())
    re.compile("|".join(f"(?:{pattern})" for pattern in patterns))  # they are used as one
    for pattern in patterns:
        if re.compile(f"(?:{pattern})").fullmatch(""):
            raise ValueError(f"the expression {pattern!r} matches empty text")
