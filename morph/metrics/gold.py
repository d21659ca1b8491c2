"""The two sides of an evaluation, as columns: gold readings and a system's analyses."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from morph.analysis import AnalysisBatch, Origin
from morph.arrays.ragged import offsets_of, owners_of, spans
from morph.lexicon.language import GoldWord
from morph.lexicon.universal import universal
from morph.training.data.dataset import Dataset, treebank_tag

UNSCORED_UPOS = ("PUNCT", "SYM")
NO_TAG = -1

Ints = NDArray[np.int64]


class Tag(NamedTuple):
    native: str
    upos: str
    feats: str


def owners(offsets: NDArray[Any]) -> Ints:
    return owners_of(np.diff(offsets))


@dataclass(frozen=True)
class Gold:
    """Items to be scored. Item i owns the readings `offsets[i]:offsets[i + 1]`.

    An item is a dictionary's form with its whole set, or a treebank's word with its one reading.
    """

    forms: list[str]
    weights: Ints
    offsets: Ints
    lemmas: pa.StringArray  # null where there are tags only
    tag_ids: Ints  # into `tags`, or NO_TAG
    tags: Sequence[Tag]
    is_treebank: bool

    @classmethod
    def of_dataset(cls, data: Dataset) -> Gold:
        if data.sentences:
            return cls.of_words(word for sentence in data.sentences for word in sentence)
        forms = data.table["form"].combine_chunks().dictionary_encode()
        items = forms.indices.to_numpy()
        weights = np.zeros(len(forms.dictionary), np.int64)
        np.maximum.at(weights, items, data.table["count"].to_numpy())
        ids: dict[str, int] = {}
        members = [ids.setdefault(tag, len(ids)) for tags in data.tag_sets for tag in tags]
        set_offsets = offsets_of([len(tags) for tags in data.tag_sets])
        order = np.argsort(items, kind="stable")
        sets = data.table["tags"].to_numpy()[order]
        sizes = np.diff(set_offsets)[sets]
        return cls(
            forms.dictionary.to_pylist(),
            weights,
            offsets_of(np.bincount(items[order], sizes, len(weights)).astype(np.int64)),
            data.table["lemma"].combine_chunks().take(np.repeat(order, sizes)),
            np.array(members, np.int64)[spans(set_offsets[sets], sizes)],
            [Tag(tag, *universal(tag)) for tag in ids],
            is_treebank=False,
        )

    @classmethod
    def of_words(cls, words: Iterable[GoldWord]) -> Gold:
        return cls.of_counted_words(Counter(words))

    @classmethod
    def of_counted_words(cls, tokens: Mapping[GoldWord, int]) -> Gold:
        ids: dict[Tag, int] = {}
        items: Counter[tuple[str, str | None, int]] = Counter()
        for word, count in tokens.items():
            tag = _word_tag(word)
            if tag.upos not in UNSCORED_UPOS if tag else word.lemma is not None:
                tag_id = ids.setdefault(tag, len(ids)) if tag else NO_TAG
                items[word.form, word.lemma, tag_id] += count
        return cls(
            [form for form, _, _ in items],
            np.array(list(items.values()), np.int64),
            np.arange(len(items) + 1),
            pa.array([lemma for _, lemma, _ in items], pa.string()),
            np.array([tag_id for _, _, tag_id in items], np.int64),
            list(ids),
            is_treebank=True,
        )

    def chunks(self, size: int) -> Iterator[Gold]:
        for start in range(0, len(self.forms), size):
            items = slice(start, start + size)
            offsets = self.offsets[start : start + size + 1]
            rows = slice(offsets[0], offsets[-1])
            yield Gold(
                self.forms[items],
                self.weights[items],
                offsets - offsets[0],
                self.lemmas[rows],
                self.tag_ids[rows],
                self.tags,
                self.is_treebank,
            )


def _word_tag(word: GoldWord) -> Tag | None:
    if not (tag := treebank_tag(word)):
        return None
    return Tag(tag, word.upos, word.feats or "_") if word.upos else Tag(tag, *universal(tag))


@dataclass(frozen=True)
class Predicted:
    """The analyses of a Gold's forms, best first. Every item has at least one row."""

    offsets: Ints
    lemma_ids: NDArray[Any]  # into `lemmas`; UNKNOWN rows have the word itself
    lemmas: pa.StringArray
    tag_ids: Ints  # into `tags`, or NO_TAG
    tags: Sequence[Tag]
    scores: NDArray[np.float32]
    origins: NDArray[np.uint8]

    @classmethod
    def of_batch(cls, batch: AnalysisBatch, tagset: Any) -> Predicted:
        used, tag_ids = np.unique(batch.tag_ids, return_inverse=True)
        columns = (tagset.native, tagset.upos, tagset.feats)
        tags = list(map(Tag, *(column.take(used).to_pylist() for column in columns), strict=True))
        tag_ids = np.where(batch.origins == Origin.UNKNOWN, NO_TAG, tag_ids)
        offsets = batch.offsets.astype(np.int64)
        return cls(
            offsets, batch.lemma_ids, batch.lemmas, tag_ids, tags, batch.scores, batch.origins
        )

    @classmethod
    def of_lists(cls, analyses: Sequence[Sequence[Any]]) -> Predicted:
        """From lists of objects like `morph.Analysis`. An empty list is an unknown word."""
        ids: dict[Tag, int] = {}
        lemmas, tag_ids, scores, origins = [], [], [], []
        for row in (row for rows in analyses for row in rows or [None]):
            origin = Origin[getattr(row, "origin", "lexicon").upper()] if row else Origin.UNKNOWN
            if row is None or origin == Origin.UNKNOWN:
                tag_ids.append(NO_TAG)
            else:
                tag_ids.append(ids.setdefault(Tag(row.tag, row.upos, row.feats), len(ids)))
            lemmas.append(row.lemma if row else None)
            scores.append(row.score if row else 0)
            origins.append(origin)
        return cls(
            offsets_of([len(rows) or 1 for rows in analyses]),
            np.arange(len(lemmas)),
            pa.array(lemmas, pa.string()),
            np.array(tag_ids, np.int64),
            list(ids),
            np.array(scores, np.float32),
            np.array(origins, np.uint8),
        )
