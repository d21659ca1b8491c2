"""Turns what the ranking kernel wrote into objects."""

import itertools
from collections.abc import Sequence
from operator import itemgetter

import numpy as np

from morph.analysis import ORIGIN_NAMES, Analysis
from morph.arrays.ragged import text_of
from morph.cascade.ranking import Out, Results, WordOut
from morph.cascade.workspace import CERTAIN
from morph.lexicon.tables import PART_END
from morph.lexicon.tagset import Tagset

_SEPARATOR = chr(PART_END)
_SCORES = (np.arange(CERTAIN + 1) / CERTAIN).tolist()


def trimmed(results: Results, words: int, readings: int, lemmas: int) -> Results:
    """Views of the filled rows."""
    lemma_end, parts_end = results.lemmas[lemmas - 1].tolist() if lemmas else (0, 0)
    return Results(
        results.words[:words],
        results.readings[:readings],
        results.lemmas[:lemmas],
        results.lemma_text[:lemma_end],
        results.parts_text[:parts_end],
    )


def to_sets(results: Results, tagset: Tagset) -> list[tuple[Analysis, ...]]:
    analyses, ends = (
        to_analyses(results, tagset),
        [0, *results.words[:, WordOut.readings_end].tolist()],
    )
    return [analyses[start:end] for start, end in itertools.pairwise(ends)]


def to_analyses(results: Results, tagset: Tagset) -> tuple[Analysis, ...]:
    lemma_text, parts_text = text_of(results.lemma_text), text_of(results.parts_text)
    lemmas, parts = [], []
    start = parts_start = 0
    for end, parts_end in results.lemmas.tolist():
        lemmas.append(lemma_text[start:end])
        listed = parts_end > parts_start and parts_text[parts_start : parts_end - 1]
        parts.append(tuple(listed.split(_SEPARATOR)) if listed else ())
        start, parts_start = end, parts_end
    if not len(results.readings):
        return ()
    # With a spare index, since `itemgetter` gives a tuple only for several.
    of_lemma, of_tag, of_score, of_origin = [
        itemgetter(*column, 0) for column in results.readings.T.tolist()
    ]
    tag, upos, feats = map(of_tag, tagset.columns)
    columns = of_score(_SCORES), of_origin(ORIGIN_NAMES), of_lemma(parts)
    rows = zip(of_lemma(lemmas), upos, feats, tag, *columns, strict=True)
    # Three times as fast as the named tuple's own constructor.
    return tuple(map(tuple.__new__, itertools.repeat(Analysis, len(tag) - 1), rows, strict=False))


def joined(chunks: Sequence[Results]) -> Results:
    """Joins trimmed copies of one or more chunks."""
    if len(chunks) == 1:
        return chunks[0]
    starts = np.zeros(4, np.int32)
    for chunk in chunks:
        chunk.words[:, WordOut.readings_end] += starts[0]
        chunk.readings[:, Out.lemma] += starts[1]
        chunk.lemmas[:] += starts[2:]
        starts += [len(table) for table in chunk[1:]]
    return Results(*map(np.concatenate, zip(*chunks, strict=True)))
