"""A model's tags, each with its Universal Dependencies reading."""

import functools
import itertools
import re
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from morph.arrays.ragged import Table, offsets_of

if TYPE_CHECKING:
    import pyarrow as pa

UNKNOWN_TAG = "X"
UNKNOWN_TAG_ID = 0
COLUMNS = ("native", "upos", "feats")


def components_of(tag: str) -> set[str]:
    return set(re.split(r"[|:+;,. <>]", tag)) - {""}


class Strings(dict[int, str]):
    """UTF-8 strings end to end, each decoded once and only if it is asked for."""

    def __init__(self, offsets: Table, utf8: Table) -> None:
        self.offsets, self.utf8 = offsets, utf8

    @classmethod
    def of(cls, texts: Iterable[str]) -> Strings:
        encoded = [text.encode() for text in texts]
        offsets = offsets_of([len(text) for text in encoded])
        return cls(offsets, np.frombuffer(b"".join(encoded), np.uint8))

    def __missing__(self, row: int) -> str:
        text = self.utf8[self.offsets[row] : self.offsets[row + 1]].tobytes().decode()
        return self.setdefault(row, text)

    def to_list(self) -> list[str]:
        utf8 = self.utf8.tobytes()
        return [
            utf8[start:end].decode() for start, end in itertools.pairwise(self.offsets.tolist())
        ]

    def to_arrow(self) -> pa.StringArray:
        # Analysing a few words needs no Arrow, which takes as long to load as a model.
        import pyarrow as pa

        buffers = map(pa.py_buffer, (self.offsets, self.utf8))
        return pa.StringArray.from_buffers(len(self.offsets) - 1, *buffers)


class Tagset:
    """The columns tag, UPOS and FEATS, indexed by tag id."""

    def __init__(self, columns: Iterable[Strings]) -> None:
        self.columns = tuple(columns)

    @classmethod
    def of(cls, rows: Sequence[tuple[str, str, str]]) -> Tagset:
        return cls(map(Strings.of, zip(*rows, strict=True)))

    @classmethod
    def describe(cls, tags: Iterable[str], universal: Callable[[str], tuple[str, str]]) -> Tagset:
        known = [(tag, *universal(tag)) for tag in sorted(set(tags) - {UNKNOWN_TAG})]
        return cls.of([(UNKNOWN_TAG, "X", "_"), *((t, u, f or "_") for t, u, f in known)])

    def __len__(self) -> int:
        return len(self.columns[0].offsets) - 1

    def row(self, tag: int) -> tuple[str, str, str]:
        native, upos, feats = self.columns
        return native[tag], upos[tag], feats[tag]

    @functools.cached_property
    def rows(self) -> list[tuple[str, str, str]]:
        return list(zip(*(column.to_list() for column in self.columns), strict=True))

    @functools.cached_property
    def ids(self) -> dict[str, int]:
        return {tag: index for index, tag in enumerate(self.columns[0].to_list())}

    @property
    def native(self) -> pa.StringArray:
        return self.columns[0].to_arrow()

    @property
    def upos(self) -> pa.StringArray:
        return self.columns[1].to_arrow()

    @property
    def feats(self) -> pa.StringArray:
        return self.columns[2].to_arrow()

    def to_arrays(self) -> dict[str, Table]:
        arrays = {}
        for name, column in zip(COLUMNS, self.columns, strict=True):
            arrays[f"{name}_offsets"], arrays[f"{name}_text"] = column.offsets, column.utf8
        return arrays

    @classmethod
    def from_arrays(cls, arrays: dict[str, Table]) -> Tagset:
        return cls(Strings(arrays[f"{name}_offsets"], arrays[f"{name}_text"]) for name in COLUMNS)
