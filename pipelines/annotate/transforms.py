"""Transforms for words and texts that are already in a user's own pipeline."""

from collections.abc import Iterator

import apache_beam as beam
import pyarrow as pa
import pyarrow.compute as pc

from morph.analysis import Analysis
from morph.errors import MorphError
from morph.pipelines.annotate.annotators import borrow_annotator
from morph.pipelines.model_spec import ModelSpec, as_spec
from morph.text.batch import Reject
from morph.text.documents import ROW_SHIFT
from morph.text.texts import text_groups
from morph.tokenizer.tokenizer import line_break_mode

Text = str | tuple[object, str]

WORDS_A_BATCH = 10_000
CHARACTERS_A_BATCH = 2_000_000


class AnalyzeWords(beam.PTransform):
    """Turns each word into `(word, analyses)`, best first."""

    def __init__(self, model: str | ModelSpec) -> None:
        super().__init__()
        self._spec = as_spec(model)

    def expand(self, words: beam.PCollection) -> beam.PCollection:
        return (
            words
            | beam.BatchElements(WORDS_A_BATCH, WORDS_A_BATCH)
            | beam.FlatMap(_analyze, self._spec)
        )


class AnnotateTexts(beam.PTransform):
    """Turns texts, or `(id, text)` pairs, into Arrow tables in the nested layout.

    A word past the length limit fails the pipeline, unless `skip_rejects` lets it be left out and
    counted in the Beam counter `morph.rejects`.
    """

    def __init__(
        self,
        model: str | ModelSpec,
        *,
        disambiguate: bool = False,
        line_breaks: str = "auto",
        skip_rejects: bool = False,
    ) -> None:
        super().__init__()
        line_break_mode(line_breaks)
        self._settings = as_spec(model), disambiguate, line_breaks, skip_rejects

    def expand(self, texts: beam.PCollection) -> beam.PCollection:
        size = CHARACTERS_A_BATCH
        return (
            texts
            | beam.BatchElements(size, size, element_size_fn=lambda text: len(_pair(text)[1]) + 64)
            | beam.FlatMap(_annotate_texts, *self._settings)
        )


def _analyze(words: list[str], spec: ModelSpec) -> Iterator[tuple[str, list[Analysis]]]:
    yield from zip(words, spec.load().analyze(words), strict=True)


def _pair(text: Text) -> tuple[str, str]:
    return ("", text) if isinstance(text, str) else (str(text[0]), text[1])


def _annotate_texts(
    texts: list, spec: ModelSpec, disambiguate: bool, line_breaks: str, skip_rejects: bool
) -> Iterator[pa.Table]:
    pairs = list(map(_pair, texts))

    def rejected(reject: Reject) -> None:
        if not skip_rejects:
            raise MorphError(f"text {pairs[reject.offset >> ROW_SHIFT][0]!r}: {reject.cause}")
        beam.metrics.Metrics.counter("morph", "rejects").inc()

    with borrow_annotator(spec, disambiguate) as annotator:
        for group in text_groups(pairs, annotator, line_breaks, rejected):
            table = group.to_table()
            # A text's row in its batch is Beam's doing, and must not show in the result.
            for name in ("sentence", "paragraph"):
                keys = pc.bit_wise_and(table[name], (1 << ROW_SHIFT) - 1)
                table = table.set_column(table.column_names.index(name), table.field(name), keys)
            yield table
