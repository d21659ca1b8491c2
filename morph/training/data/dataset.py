"""Training or gold data in memory, whatever format it came in."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
import pyarrow as pa

from morph.lexicon.language import GoldWord, Reading

SCHEMA = pa.schema(
    {"form": pa.string(), "lemma": pa.string(), "tags": pa.int32(), "count": pa.int64()}
)
ROWS_AT_A_TIME = 1 << 16

Row = tuple[str, str | None, tuple[str, ...], int]


def treebank_tag(word: GoldWord) -> str | None:
    """The tag that a treebank teaches: UPOS|FEATS, or XPOS where it has no UPOS."""
    if word.upos is None:
        return word.tag
    return word.upos if word.feats in (None, "_") else f"{word.upos}|{word.feats}"


@dataclass(frozen=True)
class Dataset:
    """One row for each dictionary line. A line's tags stay together, shared with its like."""

    table: pa.Table  # of SCHEMA; a null lemma means tags only, and count is tokens of the form
    tag_sets: list[tuple[str, ...]]
    sentences: list[list[GoldWord]] = field(default_factory=list)
    dictionary: Dataset | None = None  # where there are sentences, the rows that are not theirs

    @classmethod
    def of_readings(cls, readings: Iterable[Reading]) -> Dataset:
        ids: dict[str, int] = {}
        columns: dict[str, list[Any]] = {name: [] for name in SCHEMA.names}
        for form, lemma, tag, count in readings:
            columns["form"].append(form)
            columns["lemma"].append(lemma)
            columns["tags"].append(ids.setdefault(tag, len(ids)))
            columns["count"].append(count)
        return cls(pa.table(columns, SCHEMA), [(tag,) for tag in ids])

    @classmethod
    def of_sentences(cls, sentences: list[list[GoldWord]]) -> Dataset:
        words = [word for sentence in sentences for word in sentence]
        tokens = Counter(word.form for word in words)
        readings = (
            Reading(word.form, word.lemma, tag, tokens[word.form])
            for word in dict.fromkeys(words)
            if (tag := treebank_tag(word))
        )
        rows = cls.of_readings(dict.fromkeys(readings))
        return cls(rows.table, rows.tag_sets, sentences)

    @classmethod
    def join(cls, parts: Sequence[Dataset]) -> Dataset:
        ids: dict[tuple[str, ...], int] = {}
        tables = [SCHEMA.empty_table()]
        for part in parts:
            new_ids = np.array([ids.setdefault(tags, len(ids)) for tags in part.tag_sets], np.int32)
            tags = pa.array(new_ids[part.table["tags"].to_numpy()])
            tables.append(part.table.set_column(2, "tags", tags))
        sentences = [sentence for part in parts for sentence in part.sentences]
        others = [part.dictionary if part.sentences else part for part in parts if sentences]
        dictionary = cls.join(list(filter(None, others))) if any(others) else None
        return cls(pa.concat_tables(tables), list(ids), sentences, dictionary)

    def where(self, mask: Any) -> Dataset:
        """The rows that a boolean mask picks, without the sentences."""
        return Dataset(self.table.filter(mask), self.tag_sets)

    def readings(self) -> Iterator[Reading]:
        for form, lemma, tags, count in self._rows(self.table):
            for tag in tags:
                yield Reading(form, lemma, tag, count)

    def paradigms(self) -> Iterator[tuple[str | None, list[tuple[str, tuple[str, ...]]]]]:
        """Each lemma in sorted order, None last, with its forms and their tags."""
        for lemma, rows in groupby(self._rows(self.table.sort_by("lemma")), itemgetter(1)):
            yield lemma, [(form, tags) for form, _, tags, _ in rows]

    def _rows(self, table: pa.Table) -> Iterator[Row]:
        for batch in table.to_batches(ROWS_AT_A_TIME):
            forms, lemmas, tag_ids, counts = (
                column.to_numpy(zero_copy_only=False).tolist() for column in batch.columns
            )
            yield from zip(
                forms, lemmas, map(self.tag_sets.__getitem__, tag_ids), counts, strict=True
            )
