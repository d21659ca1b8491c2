"""Pretrained word vectors as plain tables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from morph.arrays.ragged import Table


def pack_lines(lines: Iterable[str]) -> Table:
    return np.frombuffer("".join(f"{line}\n" for line in lines).encode(), np.uint8)


def unpack_lines(packed: Table) -> list[str]:
    return packed.tobytes().decode().split("\n")[:-1]


def subword_hashes(word: str, shortest: int, longest: int) -> Iterator[int]:
    """fastText's hash of each letter n-gram: FNV-1a, over bytes that it reads as signed."""
    marked = f"<{word}>"
    for start in range(len(marked)):
        hashed = 2166136261
        for length, letter in enumerate(marked[start : start + longest], 1):
            for byte in letter.encode():
                hashed = (hashed ^ (byte - 256 if byte > 127 else byte)) * 16777619 & 0xFFFFFFFF
            if length >= shortest and not (length == 1 and start in (0, len(marked) - 1)):
                yield hashed


class WordVectors:
    """Vectors of whole words and, if `subwords` has rows, of hashed n-grams for all others."""

    def __init__(
        self,
        words: Sequence[str],
        vectors: Table,
        subwords: Table | None = None,
        lengths: Sequence[int] = (0, 0),
    ) -> None:
        self._rows = {word: row for row, word in enumerate(words)}
        self._vectors = vectors.astype(np.float16, copy=False)
        self._subwords = (vectors[:0] if subwords is None else subwords).astype(
            np.float16, copy=False
        )
        self._lengths = [int(length) for length in lengths]
        self.width: int = vectors.shape[1]

    def look_up(self, words: Sequence[str]) -> tuple[Table, Table]:
        """The words' vectors, and a column that is 1 where a word has none."""
        vectors = np.zeros((len(words), self.width), np.float32)
        missing = np.zeros((len(words), 1), np.float32)
        buckets = len(self._subwords)
        for index, word in enumerate(words):
            if word in self._rows:
                vectors[index] = self._vectors[self._rows[word]]
            elif buckets and (rows := [h % buckets for h in subword_hashes(word, *self._lengths)]):
                vectors[index] = self._subwords[rows].mean(axis=0, dtype=np.float32)
            else:
                missing[index] = 1
        return vectors, missing

    def without(self, words: Iterable[str]) -> WordVectors:
        dropped = set(words)
        kept = {word: row for word, row in self._rows.items() if word not in dropped}
        return WordVectors([*kept], self._vectors[[*kept.values()]], self._subwords, self._lengths)

    def to_arrays(self) -> dict[str, Table]:
        return {
            "words": pack_lines(self._rows),
            "vectors": self._vectors,
            "subwords": self._subwords,
            "lengths": np.array(self._lengths, np.int32),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Table]) -> WordVectors:
        words = unpack_lines(arrays["words"])
        return cls(words, arrays["vectors"], arrays["subwords"], arrays["lengths"].tolist())
