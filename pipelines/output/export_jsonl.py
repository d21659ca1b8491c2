"""Annotated words as JSON Lines."""

import json
import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from morph.arrays.buffers import strings_of
from morph.pipelines.output.export import Format, Sentences
from morph.pipelines.output.text_arrays import (
    concat,
    concat_present,
    ends_sentence,
    escape,
    join_groups,
    join_lists,
)
from morph.schemas.output import GOLD_COLUMNS

FIELD_BYTES_AT_ONCE = 16 << 20
# These are legal in JSON, but many readers take them for the end of a line.
LINE_ENDS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


class JsonLines(Format):
    """One object a sentence. A member that does not apply is left out."""

    of_sentence = ("source", "document", "sentence", "sent_id", "paragraph", "foreign")
    of_word = (
        *("id", "form", "lemma", "upos", "feats", "origin", "choice"),
        *("start_byte", "end_byte", "token", *GOLD_COLUMNS, "gold_other"),
        *("space_after", "start_char", "end_char", "confidence"),
    )
    columns = of_word
    escapes = {"\\": "\\\\", '"': '\\"'} | {
        chr(code): f"\\u{code:04x}" for code in (*range(0x20), *LINE_ENDS)
    }

    def prepare(self, sets: pa.ListArray) -> pa.Array:
        readings = pa.RecordBatch.from_struct_array(sets.flatten())
        parts = readings["parts"]
        listed = join_lists(parts, concat('"', escape(parts.flatten(), self.escapes), '"'), ",")
        members = self._members(readings, ("lemma", "upos", "feats", "tag", "score", "origin"))
        return join_lists(sets, concat("{", *members, '"parts":[', listed, "]}"), ",")

    def format(self, run: Sentences, prepared: pa.Array) -> Iterator[pa.Array]:
        words = run.words
        members = self._members(words, self.of_word)
        is_last = ends_sentence(words["id"])
        listed = concat_present(
            "{",
            *members,
            '"analyses":[',
            prepared.take(run.set_ids),
            pc.if_else(is_last, "]}", "]},"),
        )
        bodies = join_groups(listed, run.offsets)
        openings = concat_present("{", *self._members(run.columns, self.of_sentence))
        starts_anew = run.opens_document | (np.arange(len(bodies)) == 0)
        fields = strings_of(map(_fields_member, run.fields(np.flatnonzero(starts_anew))))
        owners = np.cumsum(starts_anew) - 1
        # Each sentence repeats its document's fields, however long those are.
        step = 1 + FIELD_BYTES_AT_ONCE // (1 + pc.max(pc.binary_length(fields)).as_py())
        for rows in (slice(first, first + step) for first in range(0, len(bodies), step)):
            yield concat(
                openings[rows], fields.take(owners[rows]), '"words":[', bodies[rows], "]}\n"
            )

    def _members(self, rows: pa.RecordBatch, names: Sequence[str]) -> Iterator[pa.Array | str]:
        for name in names:
            values = rows[name]
            if values.null_count and values.null_count == len(values):
                continue
            if values.type == pa.string():
                member = (f'"{name}":"', escape(values, self.escapes), '",')
            else:
                member = (f'"{name}":', values.cast(pa.string()), ",")
            yield from [concat(*member)] if values.null_count else member


def _fields_member(fields: dict[str, Any]) -> str:
    if not fields:
        return ""
    text = json.dumps(_finite(fields), ensure_ascii=False, separators=(",", ":"), default=str)
    return f'"fields":{text.translate(LINE_ENDS)},'


def _finite(value: Any) -> Any:
    """JSON has no NaN."""
    if isinstance(value, dict):
        return {name: _finite(each) for name, each in value.items()}
    if isinstance(value, list):
        return list(map(_finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value
