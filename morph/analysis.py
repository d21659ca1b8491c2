"""What the analyser returns: objects for people, columns for pipelines."""

from enum import IntEnum
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pyarrow as pa


class Origin(IntEnum):
    """The step of the cascade that proposed an analysis."""

    LEXICON = 0
    USER = 1
    SHAPE = 2
    COMPOUND = 3
    RESTORED = 4  # in the lexicon once its usual spelling is put back
    GUESS = 5
    UNKNOWN = 6  # nothing fitted, so the word is its own lemma


ORIGIN_NAMES = tuple(origin.name.lower() for origin in Origin)


class Analysis(NamedTuple):
    """One reading of a word."""

    lemma: str
    upos: str
    feats: str
    tag: str
    score: float
    origin: str
    parts: tuple[str, ...]  # the lemmas of a compound's parts; empty for other words


class AnnotatedWord(NamedTuple):
    """A word of a text, with the reading that was chosen for it."""

    form: str
    start: int  # in characters; the words of a multiword token share its span
    end: int
    lemma: str
    upos: str
    feats: str
    confidence: float
    analyses: list[Analysis]


class AnalysisBatch(NamedTuple):
    """The analyses of many words as columns. Word i owns rows `offsets[i]:offsets[i + 1]`."""

    offsets: NDArray[np.int32]
    lemma_ids: NDArray[np.int32]  # a row's index into `lemmas` and `parts`
    tag_ids: NDArray[np.int32]  # a row's index into the model's tagset
    scores: NDArray[np.float32]
    origins: NDArray[np.uint8]
    lemmas: pa.StringArray  # each word's distinct lemmas, word after word
    parts: pa.ListArray  # of strings
    tail_ids: NDArray[np.int32]  # for each word, the tail of its first analysis, or -1


class Form(NamedTuple):
    """One cell of a lemma's paradigm."""

    form: str
    upos: str
    feats: str
    tag: str
    origin: str
