"""Annotates texts that are in memory, for `Analyzer.annotate` and `annotate_texts`."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from morph.analysis import AnnotatedWord
from morph.arrays.buffers import to_utf8
from morph.cascade.workspace import CERTAIN
from morph.errors import MorphError
from morph.model_folder.files import CONTEXT_FILE
from morph.schemas.output import NESTED
from morph.text.annotator import Annotator
from morph.text.batch import Reject, WordBatch
from morph.text.documents import ROW_SHIFT, Document, read_documents
from morph.text.row_group import RowGroup
from morph.text.word_cache import WordCache
from morph.tokenizer import Passage, Tokenizer

if TYPE_CHECKING:
    from morph.analyzer import Analyzer

ROWS_AT_ONCE = 4096


def text_groups(
    texts: Iterable[tuple[str, str]],
    annotator: Annotator,
    line_breaks: str,
    rejected: Callable[[Reject], None],
) -> Iterator[RowGroup]:
    """Annotates pairs of id and text, keyed as the rows of a Parquet file are."""
    documents = (
        Document("", row << ROW_SHIFT, f"text {row}", id, to_utf8(text), is_cell=True)
        for row, (id, text) in enumerate(texts)
    )

    def batches() -> Iterator[WordBatch]:
        for item in read_documents(documents, line_breaks, annotator.tokenizer):
            if isinstance(item, Reject):
                rejected(item)
            else:
                yield item

    return annotator.row_groups(batches())


class Sentences:
    """Annotates one text at a time, as objects. Holds one thread's caches."""

    def __init__(self, analyzer: Analyzer) -> None:
        self._context = analyzer.context if analyzer.folder.has(CONTEXT_FILE) else None
        self._cache = WordCache(analyzer, self._context, makes_objects=True)
        self._tokenizer = Tokenizer(analyzer.folder.path, self._cache.vocabulary, self._cache)

    def annotate(self, text: str) -> list[list[AnnotatedWord]]:
        if not isinstance(text, str):
            raise TypeError(f"expected a string, not {type(text).__name__}: see annotate_texts")
        sentences: list[list[AnnotatedWord]] = []
        new = tuple.__new__  # three times as fast as the named tuple's own constructor
        for passage, starts, ends in self._tokenizer.in_characters(text):
            choices, chances = self._choices(passage)
            forms, sets, words = self._cache.forms, self._cache.sets, []
            rows = zip(passage.word_ids.tolist(), starts, ends, choices, chances, strict=True)
            for id, start, end, choice, chance in rows:
                lemma, upos, feats, _, _, _, _ = sets[id][choice]
                confidence = round(chance * CERTAIN) / CERTAIN
                fields = forms[id], start, end, lemma, upos, feats, confidence, [*sets[id]]
                words.append(new(AnnotatedWord, fields))
            sentences += [words[a:b] for a, b in pairwise(passage.sentence_offsets.tolist())]
            self._cache.make_room()
        return sentences

    def _choices(self, passage: Passage) -> tuple[list[int], list[float]]:
        """For each word, the index of its chosen analysis and that one's probability."""
        ids, offsets = passage.word_ids, passage.sentence_offsets
        if self._context and len(ids):
            places, chances = self._context.choose(self._cache.described(), ids, offsets)
        else:
            places, chances = np.zeros_like(ids), self._cache.first_scores(ids)
        return places.tolist(), chances.tolist()


class Tables:
    """Annotates many texts, as a table. Holds one thread's caches."""

    def __init__(self, analyzer: Analyzer) -> None:
        self._annotator = Annotator(analyzer, disambiguate=analyzer.folder.has(CONTEXT_FILE))

    def annotate(self, texts: Any) -> pa.Table:
        pairs = ((str(row), _checked(row, text)) for row, text in enumerate(_values(texts)))
        groups = text_groups(pairs, self._annotator, "auto", _refuse)
        return pa.concat_tables([group.to_table() for group in groups] or [NESTED.empty_table()])


def _values(texts: Any) -> Iterable[Any]:
    if isinstance(texts, pa.Array | pa.ChunkedArray):
        starts = range(0, len(texts), ROWS_AT_ONCE)
        return (text for start in starts for text in texts.slice(start, ROWS_AT_ONCE).to_pylist())
    if hasattr(texts, "columns") or isinstance(texts, dict):
        raise TypeError("expected one column of texts, not a table")
    return texts.to_numpy(object, na_value=None) if hasattr(texts, "iloc") else texts


def _checked(row: int, text: Any) -> str:
    if text is None or (isinstance(text, float) and text != text):  # pandas' mark for none
        return ""
    if not isinstance(text, str):
        raise TypeError(f"text {row} is {type(text).__name__}, not a string")
    return text


def _refuse(reject: Reject) -> None:
    raise MorphError(f"{reject.place}: {reject.cause.partition(';')[0]}")
