"""Turns what the ranking kernel wrote into columns or objects."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa

from morph.analysis import ORIGIN_NAMES, Analysis, AnalysisBatch
from morph.lexicon import PART_END
from morph.ranking import Results
from morph.tagset import string_array
from morph.trie import Table, offsets_of, text_of
from morph.workspace import CERTAIN

_SEPARATOR = chr(PART_END)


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


def to_analyses(
    results: Results, tag_row: Callable[[int], tuple[str, str, str]]
) -> list[tuple[Analysis, ...]]:
    lemma_text, parts_text = text_of(results.lemma_text), text_of(results.parts_text)
    lemmas = []
    start = parts_start = 0
    for end, parts_end in results.lemmas.tolist():
        has_parts = parts_end > parts_start
        parts = parts_text[parts_start : parts_end - 1].split(_SEPARATOR) if has_parts else ()
        lemmas.append((lemma_text[start:end], tuple(parts)))
        start, parts_start = end, parts_end
    analyses = []
    new = tuple.__new__  # three times as fast as the named tuple's own constructor
    for lemma_id, tag_id, score, origin in zip(*results.readings.T.tolist(), strict=True):
        (lemma, parts), (tag, upos, feats) = lemmas[lemma_id], tag_row(tag_id)
        fields = (lemma, upos, feats, tag, score / CERTAIN, ORIGIN_NAMES[origin], parts)
        analyses.append(new(Analysis, fields))
    everything, ends = tuple(analyses), [0, *results.words[:, 0].tolist()]
    return [everything[start:end] for start, end in itertools.pairwise(ends)]


def to_batch(chunks: Sequence[Results]) -> AnalysisBatch:
    """Joins trimmed copies of one or more chunks."""
    starts = np.zeros(4, np.int32)
    for chunk in chunks:
        chunk.words[:, 0] += starts[0]
        chunk.readings[:, 0] += starts[1]
        chunk.lemmas[:] += starts[2:]
        starts += [len(table) for table in chunk[1:]]
    words, readings, lemmas, lemma_text, parts_text = map(np.concatenate, zip(*chunks, strict=True))
    separators = np.flatnonzero(parts_text == PART_END)
    parts = _strings(np.delete(parts_text, separators), separators - np.arange(len(separators)))
    part_offsets = np.append(0, np.searchsorted(separators, lemmas[:, 1])).astype(np.int32)
    return AnalysisBatch(
        offsets=np.append(0, words[:, 0]).astype(np.int32),
        lemma_ids=readings[:, 0].copy(),
        tag_ids=readings[:, 1].copy(),
        scores=(readings[:, 2] / CERTAIN).astype(np.float32),
        origins=readings[:, 3].astype(np.uint8),
        lemmas=_strings(lemma_text, lemmas[:, 0]),
        parts=pa.ListArray.from_buffers(
            pa.list_(pa.string()), len(lemmas), [None, pa.py_buffer(part_offsets)], children=[parts]
        ),
        tail_ids=words[:, 1].copy(),
    )


def _strings(letters: Table, ends: Table) -> pa.StringArray:
    sizes = np.ones(len(letters), np.uint8)
    for longer in (0x80, 0x800, 0x10000):
        sizes += letters >= longer
    return string_array(offsets_of(sizes)[np.append(0, ends)], text_of(letters).encode())
