"""A language's conventions, read from the `tokenizer.json` in its model folder."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path

from morph.errors import MorphError

FILE_NAME = "tokenizer.json"
VERSION = 2
PATTERN_SETTINGS = ("joiners", "splitters", "word_starts", "word_ends", "tokens")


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
    # The rest came with version 2.
    endings: Mapping[str, Sequence[str]] = field(default_factory=dict)  # arlo: ar, lo
    splitters: Sequence[str] = ()  # expressions for what never joins two parts
    word_starts: Sequence[str] = ()  # for punctuation that belongs to the word after it
    word_ends: Sequence[str] = ()  # and to the word before it
    prefixes: Sequence[str] = ()  # tokens that are split from a word's start: l'
    suffixes: Sequence[str] = ()  # and from its end: 'r
    words: Sequence[str] = ()  # that stay whole, whatever punctuation they hold
    stops: Sequence[str] = ()  # further tokens that end sentences as ? does

    def to_json(self) -> str:
        """A setting a line, and a line for each entry of a table."""
        lines = [f'"version": {VERSION}']
        for name, value in asdict(self).items():
            text = json.dumps(value, ensure_ascii=False)
            if isinstance(value, dict) and value:
                rows = (json.dumps({key: value[key]}, ensure_ascii=False)[1:-1] for key in value)
                text = "{\n    " + ",\n    ".join(rows) + "\n  }"
            lines.append(f'"{name}": {text}')
        return "{\n  " + ",\n  ".join(lines) + "\n}\n"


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


def _is_ending(value: object) -> bool:
    is_list = isinstance(value, list) and len(value) > 1
    return is_list and isinstance(value[0], str) and _are_words(value[1:])  # type: ignore[index]


def _check(settings: object) -> None:
    if not isinstance(settings, dict) or "version" not in settings:
        raise ValueError(f'expected an object with "version": {VERSION}')
    if settings["version"] not in range(1, VERSION + 1):
        raise ValueError(f"version {settings['version']!r} is not 1 to {VERSION}; upgrade morph")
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
        elif name == "endings":
            fits = isinstance(value, dict) and all(map(_is_ending, value.values()))
            expected = "an object that gives each ending the first word's end, and further words"
        else:
            fits = isinstance(value, dict) and all(_are_words(v) and v for v in value.values())
            expected = "an object that gives each contraction a list of words"
        if not fits:
            raise ValueError(f"{name} must be {expected}")
    if "" in (*settings.get("contractions", ()), *settings.get("endings", ())):
        raise ValueError("a contraction or ending is empty")
    patterns = [each for name in PATTERN_SETTINGS for each in settings.get(name, ())]
    re.compile("|".join(f"(?:{pattern})" for pattern in patterns))  # they are used as one
    for pattern in patterns:
        if re.compile(f"(?:{pattern})").fullmatch(""):
            raise ValueError(f"the expression {pattern!r} matches empty text")
