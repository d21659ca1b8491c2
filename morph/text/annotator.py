"""Turns readers' batches of words into annotated row groups. Knows no Beam."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from morph.arrays.buffers import lookup, spelled_out
from morph.arrays.ragged import distinct, offsets_of, owners_of
from morph.text.batch import WordBatch
from morph.text.row_group import RowGroup
from morph.text.word_cache import WordCache
from morph.tokenizer import Tokenizer

if TYPE_CHECKING:
    from morph.analyzer import Analyzer

Sourced = tuple[str, WordBatch]  # the name of a file, and words from it

GROUP_WORDS = 800_000
GROUP_FORMS = 160_000  # distinct in each batch; bounds the cache where all words are new
GROUP_BATCHES_OF_A_FILE = 8  # bounds a group's bytes where words are long
SMALL_BATCH = 10_000
RENAMED = {"start": "start_byte", "end": "end_byte"}


class Annotator:
    """Holds one thread's caches. Read its batches with its own tokenizer."""

    def __init__(self, analyzer: Analyzer, disambiguate: bool) -> None:
        self.settings = analyzer, disambiguate
        self._tagset = analyzer.tagset
        self._cache = WordCache(analyzer)
        self.tokenizer = Tokenizer(analyzer.folder.path, self._cache.vocabulary, self._cache)
        self._context = analyzer.context if disambiguate else None

    def row_groups(self, batches: Iterable[Sourced]) -> Iterator[RowGroup]:
        pending: list[Sourced] = []
        words = forms = 0
        for source, batch in batches:
            if len(batch.word_ids):
                pending.append((source, batch))
                words += len(batch.word_ids)
                forms += _count_distinct(batch.word_ids, len(self._cache.vocabulary))
            latest = [name for name, _ in pending[-GROUP_BATCHES_OF_A_FILE:]]
            is_full = words >= GROUP_WORDS or forms >= GROUP_FORMS
            if is_full or latest.count(source) == GROUP_BATCHES_OF_A_FILE:
                yield self._annotate(pending)
                pending, words, forms = [], 0, 0
            if not pending:
                self._cache.make_room()
        if pending:
            yield self._annotate(pending)
            self._cache.make_room()

    def _annotate(self, pending: Sequence[Sourced]) -> RowGroup:
        batches = [batch for _, batch in pending]
        vocabulary = self._cache.vocabulary
        words = np.concatenate([batch.word_ids for batch in batches])
        word_ids, form_ids = distinct(words, len(vocabulary))
        forms, analyses = vocabulary.take(word_ids), self._cache.take(word_ids)
        lengths = np.concatenate([np.diff(batch.sentence_offsets) for batch in batches])
        if self._context:
            lemmas, parts = spelled_out(analyses.lemmas), spelled_out(analyses.parts)
            plain = analyses._replace(lemmas=lemmas, parts=parts)
            rows, _ = self._context.choose(forms, plain, form_ids, offsets_of(lengths))
            chosen = distinct(rows, len(analyses.tag_ids))
        else:
            chosen = analyses.offsets[:-1], form_ids
        columns = _input_columns(pending, lengths)
        return RowGroup(forms, analyses, self._tagset, form_ids, *chosen, len(lengths), columns)


def _count_distinct(ids: np.ndarray, count: int) -> int:
    # A small file's words are all counted, as that spares a pass over the whole vocabulary.
    return len(ids) if len(ids) < SMALL_BATCH else len(distinct(ids, count)[0])


def _input_columns(pending: Sequence[Sourced], lengths: np.ndarray) -> dict[str, pa.Array]:
    sources, batches = zip(*pending, strict=True)
    words = [len(batch.word_ids) for batch in batches]
    sentences = [len(batch.sentence_keys) for batch in batches]
    keys = np.concatenate([batch.sentence_keys for batch in batches])
    columns = {
        "source": lookup(
            pa.array(map(_printable, sources), pa.string()), owners_of(words, np.int32)
        ),
        "sentence": pa.array(np.repeat(keys, lengths)),
        "id": pa.array(np.concatenate([batch.positions() for batch in batches])),
    }
    for name, column in _joined([batch.word_columns for batch in batches], words).items():
        columns[RENAMED.get(name, name)] = column
    for name, column in _joined([batch.sentence_columns for batch in batches], sentences).items():
        columns[name] = lookup(column, owners_of(lengths, np.int32))
    return columns


def _joined(tables: list[dict[str, pa.Array]], sizes: list[int]) -> dict[str, pa.Array]:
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


def _printable(name: str) -> str:
    """A file's name need not be valid UTF-8, but a Parquet string must."""
    return name.encode(errors="backslashreplace").decode()
