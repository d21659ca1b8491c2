"""The words that an analyser got wrong, and the confusions among them."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from morph.analysis import ORIGIN_NAMES
from morph.arrays.ragged import offsets_of, spans
from morph.metrics.gold import NO_TAG, Gold, Ints, Predicted, Tag, owners
from morph.metrics.measures import Comparison, Mask, ratio
from morph.schemas.evaluation import ANALYSIS, ERRORS, GOLD_READING, Confusion

CONFUSIONS_KEPT = 25
EXAMPLES_KEPT = 4


def _word_class(tag: Tag) -> str:
    return f"{tag.upos} participle" if "VerbForm=Part" in tag.feats else tag.upos


def _in_ud(tag: Tag) -> str:
    return tag.upos if tag.feats == "_" else f"{tag.upos}|{tag.feats}"


def _labels(tags: Sequence[Tag], ids: Ints, label: Callable[[Tag], str]) -> pa.StringArray:
    return pa.array(list(map(label, tags)), pa.string()).take(pa.array(ids, mask=ids == NO_TAG))


def _first_tag(side: Gold | Predicted, rows: Mask) -> Ints:
    """For each item, the tag of the first of its rows that the mask picks."""
    items, first = np.unique(owners(side.offsets)[rows], return_index=True)
    tag_ids = np.full(len(side.offsets) - 1, NO_TAG)
    tag_ids[items] = side.tag_ids[rows][first]
    return tag_ids


def _rows_of(side: Gold | Predicted, items: NDArray[Any]) -> tuple[pa.Array, Ints]:
    sizes = np.diff(side.offsets)[items]
    return pa.array(offsets_of(sizes), pa.int32()), spans(side.offsets[items], sizes)


def _mistaken_tags(comparison: Comparison) -> tuple[Ints, Ints]:
    """For each item, a gold tag that was missed and a tag that was given wrongly."""
    gold, predicted, tags = comparison.gold, comparison.predicted, comparison.sets["tags"]
    if not gold.is_treebank:
        wrong = tags.counted_rows & ~tags.right_rows
        return _first_tag(gold, ~tags.found_gold_rows), _first_tag(predicted, wrong)
    first = predicted.offsets[:-1]
    fine = tags.right_rows[first] | (gold.tag_ids == NO_TAG)
    return np.where(fine, NO_TAG, gold.tag_ids), np.where(fine, NO_TAG, predicted.tag_ids[first])


def error_table(comparison: Comparison, seen: Mask) -> pa.Table:
    """A dictionary's forms with an inexact set; a treebank's words with a wrong first reading."""
    gold, predicted, per_item = comparison.gold, comparison.predicted, comparison.per_item
    items = np.flatnonzero(~per_item["first_reading" if gold.is_treebank else "both_exact"])
    spelled: Callable[[Tag], str] = _in_ud if gold.is_treebank else lambda tag: tag.native
    gold_offsets, rows = _rows_of(gold, items)
    readings = [gold.lemmas.take(rows), _labels(gold.tags, gold.tag_ids[rows], spelled)]
    offsets, rows = _rows_of(predicted, items)
    analyses = [
        predicted.lemmas.take(predicted.lemma_ids[rows]),
        _labels(predicted.tags, predicted.tag_ids[rows], spelled),
        pa.array(predicted.scores[rows]),
    ]
    missed, extra = (tag_ids[items] for tag_ids in _mistaken_tags(comparison))
    no_lemma = ~per_item["lemmas_words"][items]
    columns = {
        "form": pa.array(gold.forms, pa.string()).take(items),
        "tokens": gold.weights[items],
        "seen": seen[items],
        "origin": pa.array(ORIGIN_NAMES).take(predicted.origins[predicted.offsets[items]]),
        "gold": pa.ListArray.from_arrays(
            gold_offsets, pa.StructArray.from_arrays(readings, type=GOLD_READING)
        ),
        "analyses": pa.ListArray.from_arrays(
            offsets, pa.StructArray.from_arrays(analyses, type=ANALYSIS)
        ),
        "lemma_in_set": pa.array(per_item["lemma_in_set"][items], mask=no_lemma),
        "reading_in_set": per_item["reading_in_set"][items],
        "first_lemma": pa.array(per_item["first_lemma"][items], mask=no_lemma),
        "missed_tag": _labels(gold.tags, missed, spelled),
        "missed_class": _labels(gold.tags, missed, _word_class),
        "extra_tag": _labels(predicted.tags, extra, spelled),
        "extra_class": _labels(predicted.tags, extra, _word_class),
    }
    return pa.table(columns, ERRORS)


def commonest_first(tables: Sequence[pa.Table]) -> pa.Table:
    errors = pa.concat_tables([ERRORS.empty_table(), *tables])
    return errors.sort_by([("tokens", "descending"), ("form", "ascending")])


def confusions(errors: pa.Table, level: str) -> list[Confusion]:
    """The commonest pairs of missed and extra labels, at the level "class" or "tag"."""
    keys = [f"missed_{level}", f"extra_{level}"]
    groups = errors.group_by(keys, use_threads=False).aggregate(
        [("tokens", "sum"), ("form", "list")]
    )
    groups = groups.sort_by([("tokens_sum", "descending"), *((key, "ascending") for key in keys)])
    total = errors["tokens"].to_numpy().sum()
    found = [
        Confusion(
            missed=row[keys[0]],
            extra=row[keys[1]],
            tokens=row["tokens_sum"],
            share=ratio(row["tokens_sum"], int(total)) or 0.0,
            examples=list(dict.fromkeys(row["form_list"]))[:EXAMPLES_KEPT],
        )
        for row in groups.slice(0, CONFUSIONS_KEPT + 1).to_pylist()
        if row[keys[0]] or row[keys[1]]  # with neither, only the lemma was wrong
    ]
    return found[:CONFUSIONS_KEPT]
