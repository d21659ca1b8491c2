"""Reads word vectors as word2vec and fastText store them."""

import struct
from io import TextIOWrapper
from pathlib import Path
from typing import IO, Any

import numpy as np

from morph.arrays.ragged import Table
from morph.errors import MorphError
from morph.guessers.papers.word_vectors import WordVectors, subword_hashes
from morph.training.lines import open_local

FASTTEXT_MAGIC = 793712314


def load_vectors(path: str, subwords: bool) -> WordVectors:
    """word2vec's text format, its binary one if the name has .bin, or a fastText model."""
    is_binary = ".bin" in Path(path.lower()).suffixes
    read = _read_fasttext if subwords else _read_binary if is_binary else _read_text
    try:
        with open_local(path) as file:
            vectors = read(file)
    except (OSError, EOFError, ValueError, struct.error) as error:
        kind = "a fastText .bin model" if subwords else "vectors in word2vec's format"
        raise MorphError(f"{path}: cannot be read as {kind}: {error}") from error
    if vectors.width % 2:
        raise MorphError(f"{path}: the vectors' size must be even, not {vectors.width}")
    return vectors


def _read_text(file: IO[bytes]) -> WordVectors:
    lines = TextIOWrapper(file, "utf-8-sig")
    count, width = map(int, lines.readline().split())
    words, rows = [], []
    for line in filter(str.strip, lines):
        word, *numbers = line.rstrip().rsplit(" ", width)
        words.append(word)
        rows.append(np.array(numbers, np.float16))
    return WordVectors(words, np.array(rows).reshape(count, width))


def _read_binary(file: IO[bytes]) -> WordVectors:
    count, width = map(int, file.readline().split())
    words, rows = [], []
    for _ in range(count):
        words.append(_word(file, b" ").lstrip("\n"))
        rows.append(_floats(file, width))
    return WordVectors(words, np.array(rows).reshape(count, width))


def _read_fasttext(file: IO[bytes]) -> WordVectors:
    if _unpack(file, "<2i")[0] != FASTTEXT_MAGIC:
        raise ValueError("it does not begin like one")
    *_, buckets, shortest, longest, _, _ = _unpack(file, "<12id")
    _, count, labels, _, pruned = _unpack(file, "<3i2q")
    if labels or pruned > 0:
        raise ValueError("it is a classifier")
    words = []
    for _ in range(count):
        words.append(_word(file, b"\0"))
        _unpack(file, "<qb")  # its count and kind
    _, height, width = _unpack(file, "<?2q")
    matrix = _floats(file, height * width).reshape(count + buckets, width)
    vectors, subwords = matrix[:count].copy(), matrix[count:]
    for vector, word in zip(vectors, words if buckets else (), strict=False):
        rows = [each % buckets for each in subword_hashes(word, shortest, longest)]
        vector[:] = (vector + subwords[rows].sum(axis=0)) / (1 + len(rows))
    return WordVectors(words, vectors, subwords, (shortest, longest))


def _unpack(file: IO[bytes], layout: str) -> tuple[Any, ...]:
    return struct.unpack(layout, file.read(struct.calcsize(layout)))


def _floats(file: IO[bytes], count: int) -> Table:
    return np.frombuffer(file.read(4 * count), "<f4", count)


def _word(file: IO[bytes], end: bytes) -> str:
    word = bytearray()
    while (byte := file.read(1)) != end:
        if not byte:
            raise EOFError("it ends too soon")
        word += byte
    return word.decode(errors="replace")  # the tools cut long words at any byte
