"""Annotated sentences as the output's columns, each distinct value still held once."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from morph.analysis import ORIGIN_NAMES, AnalysisBatch, Origin
from morph.pipelines.parquet_encodings import Ids
from morph.schemas.annotate_metrics import Counts
from morph.schemas.output import NESTED
from morph.tagset import Tagset

GUESSED_WORDS_COUNTED = 200


@dataclass(frozen=True)
class RowGroup:
    forms: pa.StringArray  # distinct, in order of first use
    analyses: AnalysisBatch  # of the forms
    tagset: Tagset
    form_ids: Ids  # one for each word
    chosen: Ids  # each word's row of the analyses
    sentences: int
    input_columns: dict[str, pa.Array]  # where each word stood, and what came with it

    def flat_columns(self) -> dict[str, pa.Array]:
        fields = self._fields(self.chosen)
        return {
            "form": lookup(self.forms, self.form_ids),
            **fields,
            "choice": pa.array(self.chosen - self.analyses.offsets.take(self.form_ids)),
            **self.input_columns,
        }

    def nested_columns(self) -> dict[str, pa.Array]:
        return {**self.flat_columns(), "analyses": lookup(self.sets(), self.form_ids)}

    def sets(self) -> pa.ListArray:
        """Each distinct form's analyses."""
        batch = self.analyses
        lemma, upos, feats, origin = self._fields(np.arange(len(batch.tag_ids))).values()
        fields = {
            "lemma": lemma,
            "upos": upos,
            "feats": feats,
            "tag": lookup(self.tagset.native, batch.tag_ids),
            "score": pa.array(batch.scores),
            "origin": origin,
            "parts": lookup(batch.parts, batch.lemma_ids),
        }
        rows = pa.StructArray.from_arrays(list(fields.values()), list(fields))
        return pa.ListArray.from_arrays(batch.offsets, rows)

    def to_table(self) -> pa.Table:
        """Every value spelled out, as a reader of the nested layout gets it."""
        columns = self.flat_columns()
        sets = self.sets()
        fields = [_spelled_out(field) for field in sets.values.flatten()]
        kind = NESTED.field("analyses").type
        rows = pa.StructArray.from_arrays(fields, sets.values.type.names).cast(kind.value_type)
        columns["analyses"] = pa.ListArray.from_arrays(sets.offsets, rows, kind).take(self.form_ids)
        nulls = pa.nulls(len(self.form_ids))
        arrays = [_spelled_out(columns.get(name, nulls)) for name in NESTED.names]
        return pa.table(arrays, schema=NESTED)

    def counts(self) -> Counts:
        batch = self.analyses
        uses = np.bincount(self.form_ids, minlength=len(self.forms))
        sizes = np.diff(batch.offsets)
        totals = Counter(
            words=len(self.form_ids),
            sentences=self.sentences,
            analyses=int(uses @ sizes),
            ambiguous_words=int(uses @ (sizes > 1)),
        )
        origins = batch.origins.take(self.chosen)
        by_origin = np.bincount(origins, minlength=len(Origin)).tolist()
        guessed = np.bincount(self.form_ids[origins == Origin.GUESS])
        commonest = np.flatnonzero(guessed)
        commonest = commonest[np.argsort(-guessed[commonest], kind="stable")][
            :GUESSED_WORDS_COUNTED
        ]
        names = self.forms.take(commonest).to_pylist()
        return Counts(
            totals,
            Counter(dict(zip(ORIGIN_NAMES, by_origin, strict=True))),
            Counter(dict(zip(names, guessed[commonest].tolist(), strict=True))),
        )

    def _fields(self, rows: NDArray[np.integer]) -> dict[str, pa.Array]:
        """The fields that both a word and an analysis have."""
        batch = self.analyses
        tag_ids = batch.tag_ids.take(rows)
        return {
            "lemma": lookup(batch.lemmas, batch.lemma_ids.take(rows)),
            "upos": lookup(self.tagset.upos, tag_ids),
            "feats": lookup(self.tagset.feats, tag_ids),
            "origin": lookup(pa.array(ORIGIN_NAMES), batch.origins.take(rows)),
        }


def lookup(values: pa.Array, ids: NDArray[np.integer]) -> pa.DictionaryArray:
    """`values.take(ids)`, not yet carried out."""
    return pa.DictionaryArray.from_arrays(ids, values, safe=False)


def _spelled_out(array: pa.Array) -> pa.Array:
    is_lookup = pa.types.is_dictionary(array.type)
    return pc.take(array.dictionary, array.indices) if is_lookup else array
