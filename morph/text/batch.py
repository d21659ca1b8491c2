"""What every reader's input becomes: sentences of word ids, and what was left out."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

MAX_REJECT_BYTES = 1 << 16


class Reject(NamedTuple):
    """A piece of input that was left out."""

    source: str
    offset: int  # on the scale of the sentence keys
    place: str
    cause: str
    text: str
    words: int


class WordBatch(NamedTuple):
    """Whole sentences as columns. Sentence i owns words `sentence_offsets[i:i + 2]`."""

    word_ids: NDArray[np.int32]  # into the tokenizer's vocabulary, until the next batch is read
    sentence_offsets: NDArray[np.int32]
    sentence_keys: NDArray[np.int64]  # rise through a file, wherever it was cut
    sources: list[tuple[str, int]]  # each file's name, and its number of sentences
    size: int  # about as many bytes of input as it was read from
    sentence_columns: dict[str, pa.Array]
    word_columns: dict[str, pa.Array]

    def positions(self) -> NDArray[np.int32]:
        """Each word's number in its sentence, from 1."""
        firsts = np.repeat(self.sentence_offsets[:-1], np.diff(self.sentence_offsets))
        return np.arange(1, len(self.word_ids) + 1, dtype=np.int32) - firsts


type Read = WordBatch | Reject | pa.Table  # the table has a row of fields for each document


def excerpt(data: bytes | memoryview) -> str:
    """The text to keep of rejected input."""
    return bytes(data[:MAX_REJECT_BYTES]).decode(errors="replace")


def count_words(data: bytes, before: bytes = b" ") -> int:
    """Runs between spaces, which is as near as input that cannot be read allows."""
    solid = np.frombuffer(before + data, np.uint8) > ord(" ")
    return int(np.count_nonzero(solid[1:] > solid[:-1]))
