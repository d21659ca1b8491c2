"""Turns what the ranking kernel wrote into columns or objects."""

import itertools
from collections.abc import Sequence

import numpy as np

from morph._native.loader import kernel
from morph.analysis import ORIGIN_NAMES, Analysis, AnalysisBatch
from morph.arrays.ragged import Table, text_of
from morph.cascade.ranking import LemmaOut, Out, Results, WordOut
from morph.cascade.workspace import CERTAIN
from morph.lexicon.tables import PART_END
from morph.lexicon.tagset import Strings, Tagset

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
    lemma_ids, tag_ids, scores, origins = results.readings.T.tolist()
    tag, upos, feats = (column.__getitem__ for column in tagset.columns)
    rows = zip(
        map(lemmas.__getitem__, lemma_ids),
        map(upos, tag_ids),
        map(feats, tag_ids),
        map(tag, tag_ids),
        map(_SCORES.__getitem__, scores),
        map(ORIGIN_NAMES.__getitem__, origins),
        map(parts.__getitem__, lemma_ids),
        strict=True,
    )
    # Three times as fast as the named tuple's own constructor.
    return tuple(map(tuple.__new__, itertools.repeat(Analysis), rows))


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


def to_batch(results: Results) -> AnalysisBatch:
    import pyarrow as pa

    words, readings, lemmas, lemma_text, parts_text = results
    is_end = parts_text == PART_END
    [separators] = is_end.nonzero()
    parts = _strings(parts_text[~is_end], separators - np.arange(len(separators)))
    part_offsets = _after_zero(separators.searchsorted(lemmas[:, LemmaOut.parts_end]))
    return AnalysisBatch(
        offsets=_after_zero(words[:, WordOut.readings_end]),
        lemma_ids=readings[:, Out.lemma].copy(),
        tag_ids=readings[:, Out.tag].copy(),
        scores=(readings[:, Out.score] / CERTAIN).astype(np.float32),
        origins=readings[:, Out.origin].astype(np.uint8),
        lemmas=_strings(lemma_text, lemmas[:, LemmaOut.text_end]).to_arrow(),
        parts=pa.ListArray.from_buffers(
            pa.list_(pa.string()),
            len(lemmas),
            [None, pa.py_buffer(part_offsets)],
            children=[parts.to_arrow()],
        ),
        tail_ids=words[:, WordOut.tail].copy(),
    )


def _after_zero(ends: Table) -> Table:
    offsets = np.zeros(len(ends) + 1, np.int32)
    offsets[1:] = ends
    return offsets


def _strings(letters: Table, ends: Table) -> Strings:
    offsets = _after_zero(ends)
    utf8 = np.frombuffer(text_of(letters).encode(), np.uint8)
    if len(utf8) > len(letters):
        _count_bytes(letters, offsets)
    return Strings(offsets, utf8)


@kernel
def _count_bytes(letters: Table, offsets: Table) -> None:
    """Turns offsets among the letters into offsets in their UTF-8."""
    start = size = 0
    for row in range(1, len(offsets)):
        for place in range(start, offsets[row]):
            letter = letters[place]
            size += 1 + (letter >= 0x80) + (letter >= 0x800) + (letter >= 0x10000)
        start, offsets[row] = offsets[row], size
