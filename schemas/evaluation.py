"""What `morph evaluate` writes."""

from typing import Any, NotRequired, TypedDict

import pyarrow as pa

FORMAT = "morph-evaluation"
VERSION = 1
VERSION_WITH_OFFICIAL = 2

RESULT_FILE = "evaluation.json"
ERRORS_FILE = "errors.parquet"
REPORT_FILE = "report.html"
REJECTS_FILE = "rejects.jsonl"
SUCCESS_FILE = "_SUCCESS"
FILES = (RESULT_FILE, ERRORS_FILE, REPORT_FILE, REJECTS_FILE, SUCCESS_FILE)

GOLD_READING = pa.struct({"lemma": pa.string(), "tag": pa.string()})
ANALYSIS = pa.struct({"lemma": pa.string(), "tag": pa.string(), "score": pa.float32()})
ERRORS = pa.schema(
    {
        "form": pa.string(),
        "tokens": pa.int64(),
        "seen": pa.bool_(),
        "origin": pa.string(),
        "gold": pa.list_(GOLD_READING),
        "analyses": pa.list_(ANALYSIS),
        "lemma_in_set": pa.bool_(),
        "reading_in_set": pa.bool_(),
        "first_lemma": pa.bool_(),
        "missed_tag": pa.string(),
        "missed_class": pa.string(),
        "extra_tag": pa.string(),
        "extra_class": pa.string(),
    },
    metadata={"format": f"{FORMAT}-errors", "version": str(VERSION)},
)

Measures = dict[str, Any]  # as described in docs/evaluation.md


class Band(TypedDict):
    """The analyses that score from `low` up to `high`."""

    low: float
    high: float
    analyses: int
    mean_score: float | None
    share_right: float | None


class Confusion(TypedDict):
    missed: str | None
    extra: str | None
    tokens: int
    share: float  # of the tokens of all errors, in per cent
    examples: list[str]


class Official(TypedDict):
    from_text: bool
    in_context: bool
    scores: dict[str, float]  # F, by the official names
    confusions: dict[str, list[Confusion]]  # of UPOS, UFeats and Lemmas
    confidence: NotRequired[list[Band]]  # of the choices in context; right if all three labels are


class Evaluation(TypedDict):
    format: str
    version: int
    gold: list[str]
    settings: dict[str, Any]
    rejects: int
    treebank_words: int  # the others come from dictionaries
    all: Measures
    seen: Measures
    unseen: Measures
    by_origin: dict[str, Measures]
    by_upos: dict[str, Measures]
    sweep: dict[str, list[Measures]]  # for all, seen and unseen words
    calibration: dict[str, list[Band]]  # likewise
    confusions: dict[str, list[Confusion]]  # of classes and of tags
    official: NotRequired[Official]
