"""Transforms for words and texts that are already in a user's own pipeline."""

from collections.abc import Iterator

import apache_beam as beam
import pyarrow as pa

from morph.analysis import Analysis
from morph.errors import MorphError
from morph.pipelines.annotate.job import as_spec
from morph.pipelines.model_spec import ModelSpec
from morph.pipelines.readers import InputOptions, WordBatch, read_texts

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
        options = InputOptions(line_breaks=line_breaks)
        self._settings = as_spec(model), disambiguate, options, skip_rejects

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
    texts: list, spec: ModelSpec, disambiguate: bool, options: InputOptions, skip_rejects: bool
) -> Iterator[pa.Table]:
    from morph.arrays.buffers import strings_of
    from morph.pipelines.annotate.annotators import borrow_annotator
    from morph.pipelines.readers.documents import ROW_SHIFT

    ids, contents = zip(*map(_pair, texts), strict=True)

    def checked(batch: WordBatch) -> tuple[str, WordBatch]:
        if batch.rejects and not skip_rejects:
            reject = batch.rejects[0]
            raise MorphError(f"text {ids[reject.offset >> ROW_SHIFT]!r}: {reject.cause}")
        beam.metrics.Metrics.counter("morph", "rejects").inc(len(batch.rejects))
        # A text's row in its batch is Beam's doing, and must not show in the result.
        return "", batch._replace(sentence_keys=batch.sentence_keys % (1 << ROW_SHIFT))

    with borrow_annotator(spec, disambiguate) as annotator:
        batches = read_texts(strings_of(contents), strings_of(ids), options, annotator.tokenizer)
        for group in annotator.row_groups(map(checked, batches)):
            yield group.to_table()
