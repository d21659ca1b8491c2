"""Builds text out of Arrow string arrays, with no Python for each word."""

from collections.abc import Callable, Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

type Text = pa.Array | str


def concat(*parts: Text) -> pa.Array:
    """Row by row. Null where any part is."""
    return pc.binary_join_element_wise(*parts, "")


def concat_present(*parts: Text) -> pa.Array:
    """Row by row, leaving out the parts that are null."""
    return pc.binary_join_element_wise(*parts, "", null_handling="replace")


def join_groups(items: pa.Array, offsets: NDArray[np.int32], separator: str = "") -> pa.Array:
    """One string for each run `items[offsets[i]:offsets[i + 1]]`."""
    return pc.binary_join(pa.ListArray.from_arrays(offsets, items), separator)


def spread(values: pa.Array, rows: NDArray[np.integer], length: int) -> pa.Array:
    """An array with `values` at `rows`, and null elsewhere."""
    indices = np.full(length, -1)
    indices[rows] = np.arange(len(rows))
    return values.take(pa.array(indices, mask=indices < 0))


def escape(strings: pa.Array, escapes: Mapping[str, str]) -> pa.Array:
    content = as_buffer(strings).to_pybytes()
    for character, replacement in escapes.items():
        if character.encode() in content:
            strings = pc.replace_substring(strings, character, replacement)
    return strings


def map_distinct(strings: pa.Array, change: Callable[[str], str]) -> pa.Array:
    encoded = strings.dictionary_encode()
    changed = [change(string) for string in encoded.dictionary.to_pylist()]
    return pa.array(changed, pa.string()).take(encoded.indices)


def as_buffer(strings: pa.Array) -> pa.Buffer:
    """All the strings, one after another, without a copy."""
    _, offsets, content = strings.buffers()
    bounds = np.frombuffer(offsets, np.int32)[[strings.offset, strings.offset + len(strings)]]
    return content[bounds[0] : bounds[1]] if content else pa.py_buffer(b"")


def sentence_offsets(ids: pa.Array) -> NDArray[np.int32]:
    """Where each sentence starts, and then where the last one ends."""
    return np.append(np.flatnonzero(np.asarray(ids) == 1), len(ids)).astype(np.int32)


def ends_sentence(ids: pa.Array) -> NDArray[np.bool_]:
    return np.append(np.asarray(ids)[1:] == 1, True)


def join_lists(lists: pa.ListArray, items: pa.Array, separator: str = "") -> pa.Array:
    """One string for each list, from a string for each of its flattened items."""
    offsets = lists.offsets.to_numpy()
    return join_groups(items, offsets - offsets[0], separator)
