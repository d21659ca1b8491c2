"""Streams an annotated folder to a tagger as sentences of tensors."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import torch
from numpy.typing import NDArray
from torch.nn.utils.rnn import pad_sequence
from torch.utils.data import IterableDataset, get_worker_info

from morph.errors import MorphError
from morph.pipelines.output.reader import AnnotatedFolder, Chunk
from morph.pipelines.output.text_arrays import sentence_offsets
from morph.tag_vocabulary import Tag, TagVocabulary

NO_LABEL = -100  # what torch's losses ignore
SENTENCES_AT_ONCE = 256

Sentence = dict[str, Any]


class SentenceDataset(IterableDataset[Sentence]):
    """Yields each sentence once an epoch, however many loader workers and ranks share the work.

    With a `seed` the shards, and the sentences within each row group, come in random order;
    set `epoch` to get another one. `columns` names further columns to pass on as lists.
    """

    def __init__(
        self,
        folder: str,
        vocabulary: TagVocabulary,
        columns: Sequence[str] = (),
        max_candidates: int = 32,
        seed: int | None = None,
        rank: int = 0,
        world_size: int = 1,
    ) -> None:
        if not 0 <= rank < world_size:
            raise MorphError(f"the rank must be from 0 to {world_size - 1}, not {rank}")
        self.folder = AnnotatedFolder(str(folder))
        self.vocabulary = vocabulary
        self.columns = ("form", *columns)
        self.max_candidates = max_candidates
        self.seed, self.epoch = seed, 0
        self.rank, self.world_size = rank, world_size
        self._check_vocabulary()

    def _check_vocabulary(self) -> None:
        """Another model's vocabulary would number nearly every analysis 0, in silence."""
        chunks = (each for each in self.folder.chunks(["id"]) if len(each.sets.values))
        if (chunk := next(chunks, None)) is None:
            return
        columns = {name: chunk.sets.values.field(name) for name in Tag._fields}
        tags = pa.table(columns).group_by(Tag._fields).aggregate([]).to_pylist()
        lacking = [tag["tag"] for tag in tags if not self.vocabulary.tag_id(**tag)]
        if 2 * len(lacking) > len(tags):
            raise MorphError(
                f"the vocabulary lacks {len(lacking)} of the folder's first {len(tags)} tags, such"
                f" as {min(lacking)!r}: make it with TagVocabulary.of(the model that annotated it)"
            )

    def __iter__(self) -> Iterator[Sentence]:
        worker = get_worker_info()
        workers, number = (worker.num_workers, worker.id) if worker else (1, 0)
        readers, reader = workers * self.world_size, number * self.world_size + self.rank
        random = None if self.seed is None else np.random.default_rng([self.seed, self.epoch])
        shards = list(self.folder.shards)
        if random:
            random.shuffle(shards)
        # With too few shards to go round, all read every shard and share out its sentences.
        if len(shards) >= readers:
            shards, share = shards[reader::readers], slice(None)
        else:
            share = slice(reader, None, readers)
        for chunk in self.folder.chunks(list({*self.columns, "id", "gold_upos"}), shards):
            offsets = sentence_offsets(chunk.words["id"])
            spans = np.column_stack([offsets[:-1], offsets[1:]])[share]
            if len(spans):
                yield from self._sentences(chunk, random.permutation(spans) if random else spans)

    def _sentences(self, chunk: Chunk, spans: NDArray[np.int32]) -> Iterator[Sentence]:
        sets = _Sets(chunk.sets, self.vocabulary)
        upos = pa.array(self.vocabulary.upos)
        gold = pc.index_in(chunk.words["gold_upos"], upos).fill_null(NO_LABEL).to_numpy()
        texts = chunk.words.select(self.columns).combine_chunks()
        for first in range(0, len(spans), SENTENCES_AT_ONCE):
            starts, stops = spans[first : first + SENTENCES_AT_ONCE].T
            rows = _ranges(starts, stops - starts)
            arrays = sets.arrays(chunk.set_ids[rows], self.max_candidates)
            arrays["gold_upos"] = gold[rows].astype(np.int64)
            lists = texts.take(rows).to_pydict()
            for length, stop in zip(stops - starts, np.cumsum(stops - starts), strict=True):
                words = slice(stop - length, stop)
                # Copies: a loader worker would send a view's whole storage with it.
                tensors = {name: torch.from_numpy(a[words].copy()) for name, a in arrays.items()}
                yield tensors | {name: values[words] for name, values in lists.items()}


def collate(sentences: Sequence[Sentence]) -> dict[str, Any]:
    """Pads sentences into a batch, and adds their `lengths`."""
    batch: dict[str, Any] = {"lengths": torch.tensor([len(s["form"]) for s in sentences])}
    for name, example in sentences[0].items():
        batch[name] = [sentence[name] for sentence in sentences]
        if isinstance(example, torch.Tensor):
            padding = NO_LABEL if name == "gold_upos" else 0
            batch[name] = pad_sequence(batch[name], batch_first=True, padding_value=padding)
    return batch


class _Sets:
    """A chunk's distinct sets of analyses, in the vocabulary's numbers."""

    def __init__(self, sets: pa.ListArray, vocabulary: TagVocabulary) -> None:
        self._upos_count = len(vocabulary.upos)
        self._offsets = sets.offsets.to_numpy()
        field = sets.values.field
        self._scores = field("score").to_numpy()
        parts = (field(name) for name in ("upos", "feats", "origin", "tag"))
        kinds = pc.binary_join_element_wise(*parts, "\t").dictionary_encode()
        self._kinds = kinds.indices.to_numpy()
        self._tag_ids = np.zeros(len(kinds.dictionary), np.int64)
        self._features = np.zeros((len(kinds.dictionary), len(vocabulary.features)), np.float32)
        for number, kind in enumerate(kinds.dictionary.to_pylist()):
            upos, feats, origin, tag = kind.split("\t", 3)
            self._tag_ids[number] = vocabulary.tag_id(upos, feats, tag)
            self._features[number, vocabulary.feature_ids(upos, feats, origin)] = 1

    def arrays(self, set_ids: NDArray[np.int32], most: int) -> dict[str, NDArray[Any]]:
        starts = self._offsets[set_ids]
        counts = self._offsets[set_ids + 1] - starts
        rows = _ranges(starts, counts)
        kinds = self._kinds[rows]

        def summed(weights: NDArray[np.float32] | None) -> NDArray[np.float32]:
            return torch.nn.functional.embedding_bag(
                torch.from_numpy(kinds.astype(np.int64)),
                torch.from_numpy(self._features),
                torch.from_numpy(np.cumsum(counts) - counts),
                mode="sum",
                per_sample_weights=None if weights is None else torch.from_numpy(weights),
            ).numpy()

        present = summed(None) > 0
        mask = np.arange(most) < counts[:, None]
        candidates = np.zeros(mask.shape, np.int64)
        candidates[mask] = self._tag_ids[self._kinds[_ranges(starts, np.minimum(counts, most))]]
        return {
            "features": present.astype(np.float32),
            "feature_scores": summed(self._scores[rows]),
            "upos_mask": present[:, : self._upos_count],
            "candidates": candidates,
            "candidate_mask": mask,
        }


def _ranges(starts: NDArray[np.integer], lengths: NDArray[np.integer]) -> NDArray[np.int64]:
    """`range(start, start + length)` for each pair, end to end."""
    return np.arange(lengths.sum()) + np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
