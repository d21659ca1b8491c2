"""A model's tags, each with its Universal Dependencies reading."""

import functools
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from morph.trie import Table, offsets_of

UNKNOWN_TAG = "X"
UNKNOWN_TAG_ID = 0


def components_of(tag: str) -> set[str]:
    return set(re.split(r"[|:+;,. <>]", tag)) - {""}


def string_array(offsets: Table, utf8: bytes | Table) -> pa.StringArray:
    # pa.array() would import pandas, which costs more than loading a model.
    return pa.StringArray.from_buffers(len(offsets) - 1, pa.py_buffer(offsets), pa.py_buffer(utf8))


def strings(texts: Iterable[str]) -> pa.StringArray:
    encoded = [text.encode() for text in texts]
    return string_array(offsets_of([len(text) for text in encoded]), b"".join(encoded))


@dataclass(frozen=True, eq=False)
class Tagset:
    """Three columns, indexed by tag id."""

    native: pa.StringArray
    upos: pa.StringArray
    feats: pa.StringArray

    @classmethod
    def of(cls, rows: Sequence[tuple[str, str, str]]) -> "Tagset":
        return cls(*(strings(row[column] for row in rows) for column in range(3)))

    @classmethod
    def describe(cls, tags: Iterable[str], universal: Callable[[str], tuple[str, str]]) -> "Tagset":
        known = [(tag, *universal(tag)) for tag in sorted(set(tags) - {UNKNOWN_TAG})]
        return cls.of([(UNKNOWN_TAG, "X", "_"), *((t, u, f or "_") for t, u, f in known)])

    def __len__(self) -> int:
        return len(self.native)

    def row(self, tag: int) -> tuple[str, str, str]:
        return self.native[tag].as_py(), self.upos[tag].as_py(), self.feats[tag].as_py()

    @functools.cached_property
    def rows(self) -> list[tuple[str, str, str]]:
        columns = (self.native.to_pylist(), self.upos.to_pylist(), self.feats.to_pylist())
        return list(zip(*columns, strict=True))

    @functools.cached_property
    def ids(self) -> dict[str, int]:
        return {tag: index for index, tag in enumerate(self.native.to_pylist())}

    def to_arrays(self) -> dict[str, Table]:
        arrays = {}
        for name in ("native", "upos", "feats"):
            _, offsets, utf8 = getattr(self, name).buffers()
            arrays[f"{name}_offsets"] = np.frombuffer(offsets, np.int32)
            arrays[f"{name}_text"] = np.frombuffer(utf8, np.uint8)
        return arrays

    @classmethod
    def from_arrays(cls, arrays: dict[str, Table]) -> "Tagset":
        names = ("native", "upos", "feats")
        return cls(*(string_array(arrays[f"{n}_offsets"], arrays[f"{n}_text"]) for n in names))
