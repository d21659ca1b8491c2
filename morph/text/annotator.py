"""Turns readers' batches of words into annotated row groups."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from morph.analysis import AnalysisBatch
from morph.arrays.buffers import integer_array, lookup, strings_of, take
from morph.arrays.ragged import Ids, distinct, offsets_of, owners_of
from morph.text.batch import WordBatch
from morph.text.foreign import ForeignFinder
from morph.text.row_group import RowGroup
from morph.text.word_cache import WordCache
from morph.tokenizer import Tokenizer

if TYPE_CHECKING:
    from morph.analyzer import Analyzer

GROUP_WORDS = 800_000
GROUP_FORMS = 160_000  # distinct in each batch; bounds the cache where all words are new
GROUP_INPUT_BYTES = 16 << 20
# What a reader needs to spell a group out. Arrow cannot hold a nested field of over 2 GiB.
GROUP_SPELLED_BYTES = 800 << 20
BYTES_AN_ANALYSIS = 128
SMALL_BATCH = 10_000
CONFIDENCES = np.arange(10_001, dtype=np.float32) / 10_000


class Annotator:
    """Holds one thread's caches. Read its batches with its own tokenizer."""

    def __init__(self, analyzer: Analyzer, disambiguate: bool) -> None:
        self.settings = analyzer, disambiguate
        self._tagset = analyzer.tagset
        self._context = analyzer.context if disambiguate else None
        self._cache = WordCache(analyzer, self._context)
        self.tokenizer = Tokenizer(analyzer.folder.path, self._cache.vocabulary, self._cache)
        self._find_foreign = ForeignFinder(analyzer.lexicon, analyzer.tagset)

    def row_groups(self, batches: Iterable[WordBatch]) -> Iterator[RowGroup]:
        pending: list[WordBatch] = []
        words = forms = size = 0
        for batch in batches:
            if len(batch.word_ids):
                pending.append(batch)
                words, size = words + len(batch.word_ids), size + batch.size
                forms += _count_distinct(batch.word_ids, len(self._cache.vocabulary))
            if words >= GROUP_WORDS or forms >= GROUP_FORMS or size >= GROUP_INPUT_BYTES:
                yield from self._annotate(_joined(pending))
                pending, words, forms, size = [], 0, 0, 0
            if not pending:
                self._cache.make_room()
        if pending:
            yield from self._annotate(_joined(pending))
            self._cache.make_room()

    def _annotate(self, batch: WordBatch, may_cut: bool = True) -> Iterator[RowGroup]:
        vocabulary = self._cache.vocabulary
        word_ids, form_ids = distinct(batch.word_ids, len(vocabulary))
        forms, analyses = vocabulary.take(word_ids), self._cache.take(word_ids)
        if may_cut and len(cuts := _cuts(batch, forms, analyses, form_ids)) > 2:
            for first, last in pairwise(cuts):
                yield from self._annotate(_sliced(batch, first, last), may_cut=False)
            return
        lengths, columns = np.diff(batch.sentence_offsets), _input_columns(batch)
        is_foreign = self._find_foreign(forms, analyses, form_ids, batch.sentence_offsets)
        columns["foreign"] = pa.array(np.repeat(is_foreign, lengths))
        chosen = analyses.offsets[:-1], form_ids
        if self._context:
            described = self._cache.described()
            places, chances = self._context.choose(
                described, batch.word_ids, batch.sentence_offsets
            )
            chosen = distinct(take(analyses.offsets, form_ids) + places, len(analyses.tag_ids))
            steps = np.rint(chances * (len(CONFIDENCES) - 1)).astype(np.int32)
            used, steps = distinct(steps, len(CONFIDENCES))
            columns["confidence"] = lookup(pa.array(CONFIDENCES[used]), steps, are_distinct=True)
        yield RowGroup(forms, analyses, self._tagset, form_ids, *chosen, len(lengths), columns)


def _count_distinct(ids: np.ndarray, count: int) -> int:
    # A small file's words are all counted, as that spares a pass over the whole vocabulary.
    return len(ids) if len(ids) < SMALL_BATCH else len(distinct(ids, count)[0])


def _cuts(batch: WordBatch, forms: pa.Array, analyses: AnalysisBatch, form_ids: Ids) -> list[int]:
    """The sentences at which to start row groups that readers can hold."""
    offsets = batch.sentence_offsets
    sizes = np.diff(analyses.offsets) * (BYTES_AN_ANALYSIS + pc.binary_length(forms).to_numpy())
    sizes = np.add.reduceat(take(sizes, form_ids), offsets[:-1], dtype=np.int64)
    for column in batch.sentence_columns.values():
        if column.type == pa.string():
            sizes += np.diff(offsets) * pc.binary_length(column).fill_null(0).to_numpy().astype(
                np.int64
            )
    groups = (np.cumsum(sizes) - sizes) // GROUP_SPELLED_BYTES
    return [*np.flatnonzero(np.diff(groups, prepend=-1)).tolist(), len(sizes)]


def _sliced(batch: WordBatch, first: int, last: int) -> WordBatch:
    start, end = batch.sentence_offsets[[first, last]].tolist()
    names, counts = zip(*batch.sources, strict=True)
    kept = np.diff(offsets_of(counts).clip(first, last)).tolist()
    return batch._replace(
        word_ids=batch.word_ids[start:end],
        sentence_offsets=batch.sentence_offsets[first : last + 1] - np.int32(start),
        sentence_keys=batch.sentence_keys[first:last],
        sources=[(name, count) for name, count in zip(names, kept, strict=True) if count],
        sentence_columns={name: each[first:last] for name, each in batch.sentence_columns.items()},
        word_columns={name: each[start:end] for name, each in batch.word_columns.items()},
    )


def _input_columns(batch: WordBatch) -> dict[str, pa.Array]:
    offsets, (names, counts) = batch.sentence_offsets, zip(*batch.sources, strict=True)
    sentences = owners_of(np.diff(offsets), np.int32)
    columns = {
        "source": lookup(
            strings_of(names), owners_of(np.diff(offsets[offsets_of(counts)]), np.int32)
        ),
        "sentence": integer_array(take(batch.sentence_keys, sentences)),
        "id": integer_array(batch.positions()),
    }
    for name, column in batch.sentence_columns.items():
        if column.null_count < len(column):
            is_text = column.type == pa.string()
            columns[name] = lookup(column, sentences) if is_text else column.take(sentences)
    return columns | batch.word_columns


def _joined(batches: Sequence[WordBatch]) -> WordBatch:
    if len(batches) == 1:
        return batches[0]
    words = [len(batch.word_ids) for batch in batches]
    sentences = [len(batch.sentence_keys) for batch in batches]
    return WordBatch(
        word_ids=np.concatenate([batch.word_ids for batch in batches]),
        sentence_offsets=offsets_of(np.concatenate([np.diff(b.sentence_offsets) for b in batches])),
        sentence_keys=np.concatenate([batch.sentence_keys for batch in batches]),
        sources=[source for batch in batches for source in batch.sources],
        size=sum(batch.size for batch in batches),
        sentence_columns=_end_to_end([batch.sentence_columns for batch in batches], sentences),
        word_columns=_end_to_end([batch.word_columns for batch in batches], words),
    )


def _end_to_end(tables: list[dict[str, pa.Array]], sizes: list[int]) -> dict[str, pa.Array]:
    """Columns end to end, null where a batch was of a format that lacks them."""
    types = {name: column.type for table in tables for name, column in table.items()}
    return {
        name: pa.concat_arrays(
            [
                table[name] if name in table else pa.nulls(size, kind)
                for table, size in zip(tables, sizes, strict=True)
            ]
        )
        for name, kind in types.items()
    }
