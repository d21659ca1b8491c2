"""Annotated sentences as the output's columns, each distinct value still held once."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from morph.analysis import ORIGIN_NAMES, AnalysisBatch, Origin
from morph.arrays.buffers import lookup, spelled_out, take
from morph.arrays.ragged import Ids, rows_of
from morph.lexicon.tagset import Tagset
from morph.schemas.annotate_metrics import Counts
from morph.schemas.output import ANALYSES, ANALYSIS, NESTED

GUESSED_WORDS_COUNTED = 200


@dataclass(frozen=True)
class RowGroup:
    forms: pa.StringArray  # distinct, in order of first use
    analyses: AnalysisBatch  # of the forms
    tagset: Tagset
    form_ids: Ids  # one for each word
    chosen: Ids  # the rows of the analyses that words use, each once
    chosen_ids: Ids  # one for each word
    sentences: int
    input_columns: dict[str, pa.Array]  # where each word stood, and what came with it

    def flat_columns(self) -> dict[str, pa.Array]:
        batch = self.analyses
        chosen = (take(ids, self.chosen) for ids in (batch.lemma_ids, batch.tag_ids, batch.origins))
        firsts = batch.offsets.take(self._chosen_forms())
        fields = {**self._fields(*chosen), "choice": pa.array(self.chosen - firsts)}
        return {
            "form": lookup(self.forms, self.form_ids, are_distinct=True),
            **{name: lookup(field, self.chosen_ids) for name, field in fields.items()},
            **self.input_columns,
        }

    def nested_columns(self) -> dict[str, pa.Array]:
        return {**self.flat_columns(), "analyses": lookup(self.sets(), self.form_ids)}

    def sets(self, forms: Ids | None = None) -> pa.ListArray:
        """The analyses of each distinct form, or of those at these rising indices."""
        batch = self.analyses
        offsets = batch.offsets
        columns: list[np.ndarray] = [batch.lemma_ids, batch.tag_ids, batch.origins, batch.scores]
        if forms is not None and len(forms) < len(self.forms):
            rows, offsets = rows_of(offsets, forms)
            columns = [take(column, rows) for column in columns]
        lemma_ids, tag_ids, origins, scores = columns
        fields = {
            **self._fields(lemma_ids, tag_ids, origins),
            "tag": lookup(self.tagset.native, tag_ids),
            "score": pa.array(scores),
            "parts": lookup(batch.parts, lemma_ids),
        }
        items = pa.StructArray.from_arrays(
            [fields[name] for name in ANALYSIS.names], ANALYSIS.names
        )
        return pa.ListArray.from_arrays(offsets, items)

    def spelled_sets(self) -> pa.ListArray:
        sets = self.sets()
        fields = [spelled_out(field) for field in sets.values.flatten()]
        rows = pa.StructArray.from_arrays(fields, ANALYSIS.names).cast(ANALYSIS)
        return pa.ListArray.from_arrays(sets.offsets, rows, ANALYSES.type)

    def to_table(self, names: Sequence[str] = NESTED.names) -> pa.Table:
        """These columns spelled out, as a reader of the nested layout gets them."""
        columns = self.flat_columns()
        if "analyses" in names:
            columns["analyses"] = self.spelled_sets().take(self.form_ids)
        nulls = pa.nulls(len(self.form_ids))
        arrays = [spelled_out(columns.get(name, nulls)) for name in names]
        return pa.table(arrays, schema=pa.schema(map(NESTED.field, names)))

    def counts(self) -> Counts:
        batch = self.analyses
        uses, forms = np.bincount(self.chosen_ids), self._chosen_forms()
        sizes = np.diff(batch.offsets).take(forms)
        totals = Counter(
            words=len(self.form_ids),
            sentences=self.sentences,
            foreign_words=self.input_columns["foreign"].true_count,
            analyses=int(uses @ sizes),
            ambiguous_words=int(uses @ (sizes > 1)),
        )
        origins = batch.origins.take(self.chosen)
        by_origin = [int(uses @ (origins == origin.value)) for origin in Origin]
        guessed = np.bincount(forms, uses * (origins == Origin.GUESS.value)).astype(np.int64)
        found = np.flatnonzero(guessed)
        commonest = found[np.argsort(-guessed[found], kind="stable")[:GUESSED_WORDS_COUNTED]]
        names = self.forms.take(commonest).to_pylist()
        return Counts(
            totals,
            Counter(dict(zip(ORIGIN_NAMES, by_origin, strict=True))),
            Counter(dict(zip(names, guessed[commonest].tolist(), strict=True))),
        )

    def _chosen_forms(self) -> Ids:
        if len(self.chosen) == len(self.forms):
            return np.arange(len(self.forms), dtype=np.int32)
        return (
            np.searchsorted(self.analyses.offsets, self.chosen, side="right").astype(np.int32) - 1
        )

    def _fields(self, lemma_ids: Ids, tag_ids: Ids, origins: np.ndarray) -> dict[str, pa.Array]:
        """The fields that both a word and an analysis have."""
        return {
            "lemma": lookup(self.analyses.lemmas, lemma_ids),
            "upos": lookup(self.tagset.upos, tag_ids),
            "feats": lookup(self.tagset.feats, tag_ids),
            "origin": lookup(pa.array(ORIGIN_NAMES), origins),
        }
