"""The measures of an analyser, kept as counts so that parts of a corpus can be summed.

Against a dictionary, lemma and native tag must match exactly. Against a treebank, lemmas are
compared in lower case without # and -, and a tag is right if it has the gold UPOS and agrees on
each of CORE_FEATURES that the gold word has.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from morph.metrics.gold import NO_TAG, Gold, Ints, Predicted, Tag, owners

__all__ = ["Comparison", "Gold", "Predicted", "measures", "score"]
from morph.training.data.agreement import LEMMA_MARKS

CORE_FEATURES = ("Case", "Number", "Person", "Mood", "Tense", "VerbForm", "Gender")
VIEWS = ("tags", "lemmas", "both")
CALIBRATION_BINS = 10
SCORE_UNIT = 1_000_000  # scores are summed as integers, so that the order of summing is no matter
ITEMS_AT_A_TIME = 20_000

Mask = NDArray[np.bool_]


@lru_cache(maxsize=1 << 16)
def _core(tag: Tag) -> tuple[str, ...]:
    features = dict(feature.partition("=")[::2] for feature in tag.feats.split("|"))
    return tag.upos, *(features.get(name, "") for name in CORE_FEATURES)


def _lemma_keys(gold: Gold, predicted: Predicted) -> tuple[Ints, Ints]:
    """Numbers for the rows of both sides that are equal where lemmas match; 0 for none."""
    lemmas = pa.concat_arrays([gold.lemmas, predicted.lemmas, pa.array(gold.forms, pa.string())])
    if gold.is_treebank:
        lemmas = pc.replace_substring_regex(pc.utf8_lower(lemmas), LEMMA_MARKS.pattern, "")
    keys = lemmas.dictionary_encode().indices.fill_null(-1).to_numpy().astype(np.int64) + 1
    gold_keys, keys, form_keys = np.split(
        keys, np.cumsum([len(gold.lemmas), len(predicted.lemmas)])
    )
    keys = keys[predicted.lemma_ids]
    return gold_keys, np.where(keys > 0, keys, form_keys[owners(predicted.offsets)])


def _tag_keys(gold: Gold, predicted: Predicted) -> tuple[Ints, Ints, Ints]:
    """Likewise for tags. The third array tells predicted tags apart without the gold's help."""
    ids: dict[Any, int] = {"": 0}

    def numbered(values: Any) -> list[int]:
        return [ids.setdefault(value, len(ids)) for value in values]

    def row_keys(side: Gold | Predicted, values: Any) -> Ints:
        return np.array([*numbered(values), 0])[side.tag_ids]  # NO_TAG picks the last

    def features(side: Gold | Predicted) -> Ints:
        table = [numbered(_core(tag)) for tag in (*side.tags, Tag("", "", ""))]
        return np.array(table)[side.tag_ids]

    gold_keys = row_keys(gold, (tag.native for tag in gold.tags))
    native = row_keys(predicted, (tag.native for tag in predicted.tags))
    if not gold.is_treebank:
        return gold_keys, native, native
    items = owners(predicted.offsets)
    core = row_keys(predicted, map(_core, predicted.tags))
    wanted = features(gold)[items]
    agrees = ((wanted == 0) | (wanted == features(predicted))).all(axis=1)
    agrees |= native == gold_keys[items]
    return gold_keys, np.where(agrees, gold_keys[items], core), core


class _Sets:
    """Each item's predicted and gold sets of one kind of label. Label 0 is no label."""

    def __init__(self, gold: Gold, gold_labels: Ints, predicted: Predicted, labels: Ints) -> None:
        span = max(gold_labels.max(initial=0), labels.max(initial=0)) + 1
        self._size = len(gold.forms)
        gold_keys = owners(gold.offsets) * span + gold_labels
        wanted = np.unique(gold_keys[gold_labels > 0])
        self.gold_sizes = np.bincount(wanted // span, minlength=self._size)
        keys, self.row_labels = np.unique(
            owners(predicted.offsets) * span + labels, return_inverse=True
        )
        self._items = keys // span
        self._counted = (keys % span > 0) & (self.gold_sizes[self._items] > 0)
        self._right = np.isin(keys, wanted, assume_unique=True)
        self._scores = np.zeros(len(keys), np.float32)
        np.maximum.at(self._scores, self.row_labels, predicted.scores)
        self._scores[self.row_labels[predicted.offsets[:-1]]] = np.inf  # the best always stays
        self.right_rows: Mask = self._right[self.row_labels]
        self.counted_rows: Mask = self._counted[self.row_labels]
        places = np.searchsorted(keys, gold_keys).clip(max=len(keys) - 1)
        self.found_gold_rows: Mask = keys[places] == gold_keys

    def per_item(self, threshold: float = 0) -> dict[str, NDArray[Any]]:
        kept = self._counted & (self._scores >= np.float32(threshold))
        given = np.bincount(self._items[kept], minlength=self._size)
        right = np.bincount(self._items[kept & self._right], minlength=self._size)
        scored = self.gold_sizes > 0
        exact = scored & (right == given) & (right == self.gold_sizes)
        return {
            "words": scored,
            "gold": self.gold_sizes,
            "given": given,
            "right": right,
            "exact": exact,
        }


class Comparison:
    """A system's analyses beside the gold, item by item."""

    def __init__(self, gold: Gold, predicted: Predicted) -> None:
        self.gold, self.predicted = gold, predicted
        self._items = owners(predicted.offsets)
        gold_lemmas, lemmas = _lemma_keys(gold, predicted)
        gold_tags, tags, own_tags = _tag_keys(gold, predicted)
        # Where the gold lacks a word's lemma or its tag, "both" rests on the other alone.
        gold_items = owners(gold.offsets)
        has_lemma = np.bincount(gold_items, gold_lemmas == 0, len(gold.forms)) == 0
        has_tag = np.bincount(gold_items, gold_tags == 0, len(gold.forms)) == 0
        gold_lemmas, lemmas = gold_lemmas * has_lemma[gold_items], lemmas * has_lemma[self._items]
        tags, own_tags = tags * has_tag[self._items], own_tags * has_tag[self._items]
        span = max(keys.max(initial=0) for keys in (gold_tags, tags, own_tags)) + 1
        answered = (predicted.tag_ids != NO_TAG) | ~has_tag[self._items]
        self._own_readings = lemmas * span + own_tags
        self.sets = {
            "tags": _Sets(gold, gold_tags, predicted, tags),
            "lemmas": _Sets(gold, gold_lemmas, predicted, lemmas),
            "both": _Sets(
                gold, gold_lemmas * span + gold_tags, predicted, (lemmas * span + tags) * answered
            ),
        }
        first = predicted.offsets[:-1]
        self.per_item = self._set_counts(0)
        self.per_item |= {
            "words": np.ones(len(gold.forms), bool),
            "analyses": np.diff(predicted.offsets),
            "lemma_in_set": self.per_item["lemmas_right"] > 0,
            "reading_in_set": self.per_item["both_right"] > 0,
            "first_lemma": self.sets["lemmas"].right_rows[first],
            "first_reading": self.sets["both"].right_rows[first],
        }

    def _set_counts(self, threshold: float) -> dict[str, NDArray[Any]]:
        return {
            f"{view}_{name}": values
            for view, sets in self.sets.items()
            for name, values in sets.per_item(threshold).items()
        }

    def _weights(self, mask: Mask | None) -> Ints:
        return self.gold.weights if mask is None else self.gold.weights * mask

    def counts(self, mask: Mask | None = None) -> Counter[str]:
        """The sums over the items that the mask picks, each weighted by its tokens."""
        return _weigh(self.per_item, self._weights(mask))

    def sweep(self, thresholds: Sequence[float], mask: Mask | None = None) -> list[Counter[str]]:
        """The set counts as they would be if analyses under each threshold were dropped."""
        return [_weigh(self._set_counts(value), self._weights(mask)) for value in thresholds]

    def calibration(self, mask: Mask | None = None) -> list[Counter[str]]:
        """For each band of scores: its analyses, how many are right, and their summed score."""
        both = self.sets["both"]
        rows = np.flatnonzero(both.counted_rows)
        keys = self._items[rows] * (self._own_readings.max(initial=0) + 1)
        _, first, groups = np.unique(
            keys + self._own_readings[rows], return_index=True, return_inverse=True
        )
        # Analyses that differ only in what is not compared are one claim, with their summed score.
        scores = np.bincount(groups, self.predicted.scores[rows], len(first)).clip(0, 1)
        bins = np.minimum(scores * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(np.int64)
        weights = self._weights(mask)[self._items[rows[first]]]
        columns = {
            "analyses": np.ones(len(first), bool),
            "right": both.right_rows[rows[first]],
            "score": np.rint(scores * SCORE_UNIT).astype(np.int64),
        }
        return [_weigh(columns, weights * (bins == band)) for band in range(CALIBRATION_BINS)]


def _weigh(columns: Mapping[str, NDArray[Any]], weights: Ints) -> Counter[str]:
    return Counter({name: int(values @ weights) for name, values in columns.items()})


def ratio(part: float, whole: float, scale: float = 100) -> float | None:
    return round(scale * part / whole, 4) if whole else None


def set_measures(counts: Counter[str], view: str) -> dict[str, float | None]:
    right, given, gold = (counts[f"{view}_{name}"] for name in ("right", "given", "gold"))
    return {
        "accuracy": ratio(counts[f"{view}_exact"], counts[f"{view}_words"]),
        "precision": ratio(right, given),
        "recall": ratio(right, gold),
        "f": ratio(2 * right, given + gold),
    }


def measures(counts: Counter[str]) -> dict[str, Any]:
    """Shares in per cent, and means; None where there was nothing to count."""
    words, with_lemma = counts["words"], counts["lemmas_words"]
    return {
        "words": words,
        "lemma_in_set": ratio(counts["lemma_in_set"], with_lemma),
        "lemmas_a_word": ratio(counts["lemmas_given"], with_lemma, 1),
        "reading_in_set": ratio(counts["reading_in_set"], words),
        "first_lemma": ratio(counts["first_lemma"], with_lemma),
        "first_reading": ratio(counts["first_reading"], words),
        "analyses_a_word": ratio(counts["analyses"], words, 1),
        **{view: set_measures(counts, view) for view in VIEWS},
    }


def compare(analyzer: Any, gold: Gold) -> Comparison:
    batch = analyzer.analyze_batch(gold.forms)
    return Comparison(gold, Predicted.of_batch(batch, analyzer.tagset))


def by_novelty(seen: Mask) -> dict[str, Mask]:
    return {"all": np.ones_like(seen), "seen": seen, "unseen": ~seen}


def score(analyzer: Any, gold: Gold) -> dict[str, dict[str, Any]]:
    """An analyser's measures on all words, and on those that its lexicon has and lacks."""
    totals: dict[str, Counter[str]] = {name: Counter() for name in ("all", "seen", "unseen")}
    for chunk in gold.chunks(ITEMS_AT_A_TIME):
        comparison = compare(analyzer, chunk)
        for name, mask in by_novelty(analyzer.knows(chunk.forms)).items():
            totals[name].update(comparison.counts(mask))
    return {name: measures(counts) for name, counts in totals.items()}
