"""Streams annotated words as the text that other tools read."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from morph.arrays.buffers import spelled_out
from morph.pipelines.output.documents import DocumentFinder
from morph.pipelines.output.reader import SENTENCE_STRINGS, Chunk
from morph.pipelines.output.text_arrays import as_buffer, sentence_offsets
from morph.schemas.output import DOCUMENT_START, DOCUMENTS

BYTES_AT_ONCE = 4 << 20
BYTES_A_WORD = 200
OF_SENTENCE = (*SENTENCE_STRINGS, "sentence", "paragraph", "foreign")


class Sentences:
    """A run of whole sentences: `words` has a row for each word, and the rest for each sentence."""

    def __init__(
        self,
        words: pa.RecordBatch,
        set_ids: NDArray[np.int32],
        finder: DocumentFinder,
        before: Sentences | None,
    ) -> None:
        self.words, self.set_ids = words, set_ids
        self.offsets = sentence_offsets(words["id"])
        firsts = self.offsets[:-1]
        self.columns = pa.record_batch(
            {name: spelled_out(words[name].take(firsts)) for name in OF_SENTENCE}
        )
        self._documents, self.document_rows = finder(self.columns)
        # An id may repeat, but not the key at which a document starts.
        starts = self._documents[DOCUMENT_START].take(self.document_rows).combine_chunks()
        marks = self.columns["source"], self.columns["document"], starts, self.columns["paragraph"]
        earlier = before._last if before else [pa.nulls(1, mark.type) for mark in marks]
        changes = [_changes(mark, last) for mark, last in zip(marks, earlier, strict=True)]
        self._last: list[pa.Array] = [mark[-1:] for mark in marks]
        self.opens_document = changes[0] | changes[1] | changes[2]
        self.opens_paragraph = (self.opens_document | changes[3]) & np.asarray(marks[3].is_valid())

    def fields(self, sentences: NDArray[np.intp]) -> list[dict[str, Any]]:
        """The fields of these sentences' documents, less those that are null."""
        table = self._documents.drop_columns(DOCUMENTS.names)
        if not table.num_columns:
            return [{}] * len(sentences)
        records = table.take(self.document_rows.take(sentences)).to_pylist()
        return [
            {name: value for name, value in each.items() if value is not None} for each in records
        ]

    def chosen(self, prepared: pa.ListArray) -> pa.Array:
        """From a list for each set, the item of each word's chosen analysis."""
        firsts = prepared.offsets.to_numpy()[self.set_ids]
        return prepared.values.take(firsts + np.asarray(self.words["choice"]))

    @cached_property
    def is_glued(self) -> NDArray[np.bool_]:
        """Whether no space follows each word. Version 1 tells this only by its offsets."""
        words = self.words
        touches = np.asarray(words["end_byte"].fill_null(-1)) == np.roll(
            words["start_byte"].fill_null(-2), -1
        )
        return ~np.asarray(pc.coalesce(words["space_after"], pa.array(~touches)))


class Format(Protocol):
    """Keeps count as it goes, so use one for one export."""

    columns: Sequence[str] = ()  # beyond those that `Sentences` needs

    def prepare(self, sets: pa.ListArray) -> pa.Array:
        """Whatever can be done once for each distinct set of analyses."""

    def format(self, run: Sentences, prepared: pa.Array) -> Iterable[pa.Array]:
        """Strings that, put end to end, are the text of these sentences."""

    def end(self) -> bytes:
        return b""


def columns_for(target: Format) -> list[str]:
    needed = ("id", "form", "start_byte", "end_byte", "space_after", *OF_SENTENCE)
    return list(dict.fromkeys((*needed, *target.columns)))


def export(
    chunks: Iterable[tuple[Chunk, DocumentFinder]], target: Format
) -> Iterator[pa.Buffer | bytes]:
    run = None
    for chunk, finder in chunks:
        if len(chunk.words):
            prepared = target.prepare(chunk.sets)
            [words] = chunk.words.unify_dictionaries().combine_chunks().to_batches()
            for rows in _runs(words, prepared, chunk.set_ids):
                run = Sentences(words[rows], chunk.set_ids[rows], finder, run)
                yield from map(as_buffer, target.format(run, prepared))
    yield target.end()


def _runs(words: pa.RecordBatch, prepared: pa.Array, set_ids: NDArray[np.int32]) -> Iterator[slice]:
    """Whole sentences that make a bounded amount of text."""
    offsets = sentence_offsets(words["id"])
    sizes = np.diff(offsets).astype(np.int64) * BYTES_A_WORD
    if prepared.type == pa.string():
        sizes += np.add.reduceat(
            pc.binary_length(prepared).to_numpy()[set_ids], offsets[:-1], dtype=np.int64
        )
    for name in SENTENCE_STRINGS:
        encoded = words[name].take(offsets[:-1]).dictionary_encode()
        sizes += pc.binary_length(encoded.dictionary).take(encoded.indices).fill_null(0).to_numpy()
    cuts = np.flatnonzero(np.diff(np.cumsum(sizes) // BYTES_AT_ONCE, prepend=-1))
    return (slice(*pair) for pair in pairwise([*offsets[cuts].tolist(), len(words)]))


def _changes(column: pa.Array, last: pa.Array) -> NDArray[np.bool_]:
    previous = pa.concat_arrays([last, column[:-1]])
    differs = pc.coalesce(
        pc.not_equal(column, previous), pc.xor(column.is_null(), previous.is_null())
    )
    return np.asarray(differs)
