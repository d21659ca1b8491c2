"""Streams an annotated folder as the text that other tools read."""

from collections.abc import Iterator, Sequence
from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from morph.pipelines.output.reader import AnnotatedFolder
from morph.pipelines.output.text_arrays import (
    as_buffer,
    concat,
    concat_present,
    ends_sentence,
    escape,
    join_groups,
    runs_of_sentences,
    sentence_offsets,
    spread,
)
from morph.schemas.output import GOLD_COLUMNS

WORDS_AT_ONCE = 16_384


class Format(Protocol):
    @property
    def columns(self) -> Sequence[str]: ...

    def prepare(self, sets: pa.ListArray) -> pa.Array:
        """Whatever can be done once for each distinct set of analyses."""

    def format(
        self, words: pa.RecordBatch, prepared: pa.Array, set_ids: NDArray[np.int32]
    ) -> pa.Array:
        """Strings that, put end to end, are the text of these whole sentences."""


def export(folder: AnnotatedFolder, target: Format) -> Iterator[pa.Buffer]:
    for chunk in folder.chunks(list(target.columns)):
        if not len(chunk.words):
            continue
        prepared = target.prepare(chunk.sets)
        [words] = chunk.words.combine_chunks().to_batches()
        for rows in runs_of_sentences(words["id"], WORDS_AT_ONCE):
            yield as_buffer(target.format(words[rows], prepared, chunk.set_ids[rows]))


def _by_set(sets: pa.ListArray, lines: pa.Array, separator: str = "") -> pa.Array:
    offsets = sets.offsets.to_numpy()
    return join_groups(lines, offsets - offsets[0], separator)


class Cg3:
    """Constraint Grammar cohorts, with a blank line after each sentence."""

    columns = ("id", "form")
    escapes = {"\\": "\\\\", '"': '\\"', "\n": " ", "\r": " "}

    def prepare(self, sets: pa.ListArray) -> pa.Array:
        reading = sets.flatten().field
        feats = pc.if_else(pc.equal(reading("feats"), "_"), "", concat("|", reading("feats")))
        score = pc.round(reading("score").cast(pa.float64()), 4).cast(pa.string())
        lines = concat(
            *('\t"', escape(reading("lemma"), self.escapes), '" ', reading("upos")),
            pc.replace_substring(feats, "|", " "),
            *(" <tag:", pc.replace_substring(reading("tag"), " ", "|"), ">"),
            *(" <", reading("origin"), "> <score:", score, ">\n"),
        )
        return _by_set(sets, lines)

    def format(
        self, words: pa.RecordBatch, prepared: pa.Array, set_ids: NDArray[np.int32]
    ) -> pa.Array:
        is_last = ends_sentence(words["id"])
        form = escape(words["form"], self.escapes)
        return concat('"<', form, '>"\n', prepared.take(set_ids), pc.if_else(is_last, "\n", ""))


class JsonLines:
    """One object a sentence. A member that does not apply is left out."""

    of_sentence = ("source", "document", "sentence", "sent_id")
    of_word = (
        *("id", "form", "lemma", "upos", "feats", "origin", "choice"),
        *("start_byte", "end_byte", "token", *GOLD_COLUMNS, "gold_other"),
    )
    columns = (*of_sentence, *of_word)
    # The last three are legal in JSON, but many readers take them for the end of a line.
    escapes = {"\\": "\\\\", '"': '\\"'} | {
        chr(code): f"\\u{code:04x}" for code in (*range(0x20), 0x85, 0x2028, 0x2029)
    }

    def prepare(self, sets: pa.ListArray) -> pa.Array:
        readings = pa.RecordBatch.from_struct_array(sets.flatten())
        parts = readings["parts"]
        listed = _by_set(parts, concat('"', escape(parts.flatten(), self.escapes), '"'), ",")
        members = self._members(readings, ("lemma", "upos", "feats", "tag", "score", "origin"))
        return _by_set(sets, concat("{", *members, '"parts":[', listed, "]}"), ",")

    def format(
        self, words: pa.RecordBatch, prepared: pa.Array, set_ids: NDArray[np.int32]
    ) -> pa.Array:
        offsets = sentence_offsets(words["id"])
        firsts = words.select(self.of_sentence).take(offsets[:-1])
        openings = concat_present("{", *self._members(firsts, self.of_sentence), '"words":[')
        is_last = ends_sentence(words["id"])
        return concat_present(
            spread(openings, offsets[:-1], len(words)),
            *("{", *self._members(words, self.of_word), '"analyses":[', prepared.take(set_ids)),
            pc.if_else(is_last, "]}]}\n", "]},"),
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
