"""Annotated words as Constraint Grammar cohorts."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from morph.pipelines.output.export import Format, Sentences
from morph.pipelines.output.text_arrays import (
    concat,
    ends_sentence,
    escape,
    join_lists,
)

SENTENCE_END = "<STREAMCMD:FLUSH>\n\n"  # without it vislcg3 finds its own


class Cg3(Format):
    escapes = {"\\": "\\\\", '"': '\\"', "\n": " ", "\r": " "}

    def prepare(self, sets: pa.ListArray) -> pa.Array:
        reading = sets.flatten().field
        feats = pc.if_else(pc.equal(reading("feats"), "_"), "", concat("|", reading("feats")))
        score = pc.round(reading("score").cast(pa.float64()), 4).cast(pa.string())
        lines = concat(
            *('\t"', self._quotable(reading("lemma")), '" ', reading("upos")),
            pc.replace_substring(feats, "|", " "),
            *(" <tag:", pc.replace_substring(reading("tag"), " ", "|"), ">"),
            *(" <", reading("origin"), "> <score:", score, ">\n"),
        )
        return join_lists(sets, lines)

    def format(self, run: Sentences, prepared: pa.Array) -> Iterator[pa.Array]:
        ends = pc.if_else(ends_sentence(run.words["id"]), SENTENCE_END, "")
        yield concat(
            '"<', self._quotable(run.words["form"]), '>"\n', prepared.take(run.set_ids), ends
        )

    def _quotable(self, words: pa.Array) -> pa.Array:
        """Grammars spell a quotation mark that stands alone with no escape."""
        return pc.if_else(pc.equal(words, '"'), words, escape(words, self.escapes))
