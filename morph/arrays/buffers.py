"""Spans of bytes and ragged lists, moved about with no Python for each element."""

import re
from array import array
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from morph._native.loader import kernel
from morph.arrays.ragged import offsets_of, spans

Bytes = NDArray[np.uint8]
Ints = NDArray[np.int32]
Octets = NDArray[np.uint64]

PADDING = 16
FEW = 2000  # elements, for which calling a kernel costs more than it saves
SURROGATE = re.compile("[\ud800-\udfff]")


def to_utf8(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError:  # half an emoji, as JSON escapes can spell
        return SURROGATE.sub("\ufffd", text).encode()


def padded(data: bytes | pa.Buffer) -> Bytes:
    """A copy that kernels may read a little past its end."""
    result = np.zeros(len(data) + PADDING, np.uint8)
    result[: len(data)] = np.frombuffer(data, np.uint8)
    return result


def octets(data: Bytes) -> Octets:
    """A view of padded data whose element i is bytes i to i + 7."""
    return np.ndarray((len(data) - 7,), np.uint64, data, strides=(1,))


def integer_array(values: NDArray[np.integer]) -> pa.Array:
    """Unlike `pa.array`, this and `string_array` do not import pandas."""
    kind = pa.from_numpy_dtype(values.dtype)
    return pa.Array.from_buffers(kind, len(values), [None, pa.py_buffer(values)])


def string_array(
    data: Bytes | bytes, offsets: Ints, valid: NDArray[np.bool_] | None = None
) -> pa.StringArray:
    bitmap = None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))
    buffers = [bitmap, pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(offsets) - 1, buffers)


def buffers_of(strings: pa.StringArray) -> tuple[Bytes, Ints]:
    """Copies for kernels: the padded text, and the offsets."""
    _, offsets, data = strings.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(strings) + 1, 4 * strings.offset)
    return padded(data or b""), bounds.copy()


def strings_of(texts: Iterable[str | None]) -> pa.StringArray:
    encoded = [None if text is None else to_utf8(text) for text in texts]
    valid = np.array([each is not None for each in encoded], np.bool_)
    lengths = np.array([len(each or b"") for each in encoded], np.int32)
    return string_array(b"".join(filter(None, encoded)), offsets_of(lengths), valid)


def sparse_strings(data: Bytes, lengths: Ints, rows: NDArray[np.integer], size: int) -> pa.Array:
    """`size` strings, null except at the rising `rows`. Pieces for the same row are joined."""
    totals = np.zeros(size, np.int32)
    np.add.at(totals, rows, lengths)
    return string_array(data, offsets_of(totals), totals > 0)


@kernel
def _take(values: np.ndarray, index: Ints, result: np.ndarray) -> None:
    for position in range(len(index)):
        result[position] = values[index[position]]


def take(values: np.ndarray, index: Ints) -> np.ndarray:
    """`values[index]` in a third of the time, as the indices are neither widened nor checked."""
    if len(index) < FEW:
        return values.take(index)
    result = np.empty(len(index), values.dtype)
    _take(values, index, result)
    return result


@kernel
def _gather(source: Octets, starts: Ints, ends: Ints, target: Octets, offsets: Ints) -> None:
    position = 0
    for index in range(len(starts)):
        start, length = starts[index], ends[index] - starts[index]
        target[position] = source[start]
        for step in range(8, length, 8):
            target[position + step] = source[start + step]
        position += length
        offsets[index + 1] = position


def gather(data: Bytes, starts: Ints, ends: Ints) -> tuple[Bytes, Ints]:
    """Spans of padded data laid end to end, with their offsets."""
    target = np.empty(int((ends - starts).sum()) + PADDING, np.uint8)
    offsets = np.zeros(len(starts) + 1, np.int32)
    _gather(octets(data), starts, ends, octets(target), offsets)
    return target, offsets


@kernel
def _splice(values: Ints, at: NDArray[np.intp], counts: Ints, pieces: Ints, result: Ints) -> None:
    read = written = used = 0
    for index in range(len(at) + 1):
        stop = at[index] if index < len(at) else len(values)
        for step in range(stop - read):
            result[written + step] = values[read + step]
        written += stop - read
        read = stop + 1
        for _ in range(counts[index] if index < len(at) else 0):
            result[written] = pieces[used]
            written += 1
            used += 1


def splice(values: Ints, at: NDArray[np.intp], counts: Ints, pieces: Ints) -> Ints:
    """Replaces each `values[at[i]]` with the next `counts[i]` pieces."""
    result = np.empty(len(values) - len(at) + len(pieces), np.int32)
    _splice(values, at, counts, pieces, result)
    return result


class Growing:
    """An array that is appended to in amortised constant time."""

    def __init__(self, dtype: type) -> None:
        self._buffer: NDArray = np.empty(0, dtype)
        self.values = self._buffer

    def __len__(self) -> int:
        return len(self.values)

    def extend(self, values: NDArray) -> None:
        start, size = len(self.values), len(self.values) + len(values)
        if size > len(self._buffer):
            self._buffer = np.empty((2 * size, *values.shape[1:]), self._buffer.dtype)
            self._buffer[:start] = self.values.reshape(start, *values.shape[1:])
        self._buffer[start:size] = values
        self.values = self._buffer[:size]


class Ragged:
    """A growing list of lists of integers."""

    def __init__(self) -> None:
        self._offsets = array("i", [0])
        self._values = array("i")

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def append(self, values: Iterable[int]) -> None:
        self._values.extend(values)
        self._offsets.append(len(self._values))

    def take(self, rows: Ints) -> tuple[Ints, Ints]:
        """The lengths of these rows, and their values end to end."""
        offsets = np.frombuffer(self._offsets, np.int32)
        counts = offsets[rows + 1] - offsets[rows]
        return counts, np.frombuffer(self._values, np.int32)[spans(offsets[rows], counts)]


def lookup(values: pa.Array, ids: NDArray[np.integer], are_distinct: bool = False) -> pa.Array:
    """`values.take(ids)`, not yet carried out. Values known to be distinct need no hashing."""
    return pa.DictionaryArray.from_arrays(ids, values, ordered=are_distinct, safe=False)


def spelled_out(array: pa.Array) -> pa.Array:
    """Carries out a lookup."""
    if pa.types.is_dictionary(array.type):
        return spelled_out(array.dictionary.take(array.indices))
    return array
