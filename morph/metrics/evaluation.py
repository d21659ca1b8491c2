"""A full evaluation: every measure broken down, swept and calibrated, as sums."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa

from morph.analysis import ORIGIN_NAMES
from morph.metrics.error_table import commonest_first, confusions, error_table
from morph.metrics.gold import Gold, owners
from morph.metrics.measures import (
    CALIBRATION_BINS,
    ITEMS_AT_A_TIME,
    SCORE_UNIT,
    VIEWS,
    Mask,
    by_novelty,
    compare,
    measures,
    ratio,
    set_measures,
)
from morph.schemas.evaluation import FORMAT, VERSION, Band, Evaluation, Measures

THRESHOLDS = (0.0, 0.001, 0.003, 0.01, 0.02, *(step / 20 for step in range(1, 20)), 0.99)
NOVELTIES = ("all", "seen", "unseen")


@dataclass
class Tally:
    """What scoring a part of the gold yields. Tallies add up."""

    counts: dict[tuple[Any, ...], Counter[str]] = field(default_factory=dict)
    errors: list[pa.Table] = field(default_factory=list)
    rejects: list[dict[str, Any]] = field(default_factory=list)

    def __getitem__(self, key: tuple[Any, ...]) -> Counter[str]:
        return self.counts.setdefault(key, Counter())

    @classmethod
    def sum(cls, parts: Iterable[Tally]) -> Tally:
        total = cls()
        for part in parts:
            for key, counts in part.counts.items():
                total[key].update(counts)
            total.errors += part.errors
            total.rejects += part.rejects
        return total


def _by_upos(gold: Gold) -> dict[str, Mask]:
    """A dictionary's form counts under each part of speech that it has."""
    names, ids = np.unique([*(tag.upos for tag in gold.tags), "_"], return_inverse=True)
    rows, items = ids[gold.tag_ids], owners(gold.offsets)
    return {
        str(names[upos]): np.bincount(items[rows == upos], minlength=len(gold.forms)) > 0
        for upos in np.unique(rows)
    }


def tally(gold: Gold, analyzer: Any, unfiltered: Any) -> Tally:
    """`unfiltered` is the same model at threshold 0, whose candidates are swept."""
    result = Tally()
    result["gold",]["treebank_words"] = int(gold.weights.sum()) * gold.is_treebank
    for chunk in gold.chunks(ITEMS_AT_A_TIME):
        seen = analyzer.knows(chunk.forms)
        given, candidates = compare(analyzer, chunk), compare(unfiltered, chunk)
        for name, mask in by_novelty(seen).items():
            result["words", name].update(given.counts(mask))
            for step, counts in enumerate(candidates.sweep(THRESHOLDS, mask)):
                result["sweep", name, step].update(counts)
            for band, counts in enumerate(candidates.calibration(mask)):
                result["calibration", name, band].update(counts)
        origins = given.predicted.origins[given.predicted.offsets[:-1]]
        for origin in np.unique(origins):
            result["origin", ORIGIN_NAMES[origin]].update(given.counts(origins == origin))
        for upos, mask in _by_upos(chunk).items():
            result["upos", upos].update(given.counts(mask))
        result.errors.append(error_table(given, seen))
    return result


def _breakdown(total: Tally, kind: str) -> dict[str, Measures]:
    groups = {key[1]: counts for key, counts in total.counts.items() if key[0] == kind}
    order = sorted(groups, key=lambda name: (-groups[name]["words"], name))
    return {name: measures(groups[name]) for name in order}


def _sweep(total: Tally, name: str) -> list[Measures]:
    return [
        {"threshold": threshold}
        | {view: set_measures(total["sweep", name, step], view) for view in VIEWS}
        for step, threshold in enumerate(THRESHOLDS)
    ]


def _band(total: Tally, name: str, band: int) -> Band:
    counts = total["calibration", name, band]
    return Band(
        low=band / CALIBRATION_BINS,
        high=(band + 1) / CALIBRATION_BINS,
        analyses=counts["analyses"],
        mean_score=ratio(counts["score"], counts["analyses"], 1 / SCORE_UNIT),
        share_right=ratio(counts["right"], counts["analyses"], 1),
    )


def summarize(
    total: Tally, gold: list[str], settings: dict[str, Any]
) -> tuple[Evaluation, pa.Table]:
    """The figures, and the errors with the commonest first."""
    errors = commonest_first(total.errors)
    evaluation = Evaluation(
        format=FORMAT,
        version=VERSION,
        gold=gold,
        settings=settings,
        rejects=len(total.rejects),
        treebank_words=total["gold",]["treebank_words"],
        all=measures(total["words", "all"]),
        seen=measures(total["words", "seen"]),
        unseen=measures(total["words", "unseen"]),
        by_origin=_breakdown(total, "origin"),
        by_upos=_breakdown(total, "upos"),
        sweep={name: _sweep(total, name) for name in NOVELTIES},
        calibration={
            name: [_band(total, name, band) for band in range(CALIBRATION_BINS)]
            for name in NOVELTIES
        },
        confusions={"classes": confusions(errors, "class"), "tags": confusions(errors, "tag")},
    )
    return evaluation, errors
