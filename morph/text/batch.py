"""What every reader yields."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

if TYPE_CHECKING:
    from morph.tokenizer import Tokenizer

MAX_REJECT_BYTES = 1 << 16


class Reject(NamedTuple):
    """A piece of input that was left out."""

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
    sentence_columns: dict[str, pa.Array]
    word_columns: dict[str, pa.Array]
    rejects: list[Reject]

    def positions(self) -> NDArray[np.int32]:
        """Each word's number in its sentence, from 1."""
        firsts = np.repeat(self.sentence_offsets[:-1], np.diff(self.sentence_offsets))
        return np.arange(1, len(self.word_ids) + 1, dtype=np.int32) - firsts


class Block(NamedTuple):
    """A part of a file that can be parsed alone or passed over, before the next is asked for."""

    offset: int
    parse: Callable[[Tokenizer], Iterator[WordBatch]]


def excerpt(data: bytes | memoryview) -> str:
    """The text to keep of rejected input."""
    return bytes(data[:MAX_REJECT_BYTES]).decode(errors="replace")
