"""Named arrays in one file, compact on disk and with little memory spent in reading them.

A line of JSON lists each array's shape, type and columns, and the size of each piece. The pieces
follow as Zstandard frames. A piece is a whole array or, of an integer table, one column in the
narrowest type that holds it.
"""

import io
import json
from collections.abc import Iterator, Mapping
from compression import zstd

import numpy as np

from morph.arrays.ragged import Table

MOST_COLUMNS = 8
NARROW_TYPES = ("<u1", "<i2", "<u2", "<i4")


def pack_tables(arrays: Mapping[str, Table]) -> bytes:
    layouts, pieces = {}, []
    for name, array in arrays.items():
        columns = list(_columns(array))
        stored = [(values.dtype.str, rising) for values, rising in columns]
        layouts[name] = {"shape": array.shape, "dtype": array.dtype.str, "columns": stored}
        pieces += [values for values, _ in columns] or [array]
    frames = [zstd.compress(piece.tobytes(), 9) for piece in pieces]
    header = json.dumps({"arrays": layouts, "sizes": [len(frame) for frame in frames]})
    return b"".join([header.encode(), b"\n", *frames])


def _columns(array: Table) -> Iterator[tuple[Table, bool]]:
    """A column that only rises is stored as its steps."""
    is_table = array.ndim == 1 or (array.ndim == 2 and array.shape[1] <= MOST_COLUMNS)
    if array.dtype == np.int32 and array.size and is_table:
        for column in array.reshape(len(array), -1).T:
            steps = np.diff(column.astype(np.int64), prepend=0)
            rising = bool(steps.min() >= 0)
            values = steps if rising else column
            narrowed = (values.astype(narrow) for narrow in NARROW_TYPES)
            yield next(each for each in narrowed if (each == values).all()), rising


def unpack_tables(content: bytes) -> dict[str, Table]:
    stream = io.BytesIO(content)
    header = json.loads(stream.readline())
    pieces = (zstd.decompress(stream.read(size)) for size in header["sizes"])
    arrays = {}
    for name, layout in header["arrays"].items():
        array = arrays[name] = np.empty(layout["shape"], layout["dtype"])
        if not layout["columns"]:
            array.reshape(-1)[:] = np.frombuffer(next(pieces), array.dtype, array.size)
        for index, (narrow, rising) in enumerate(layout["columns"]):
            column = array.reshape(len(array), -1)[:, index]
            column[:] = np.frombuffer(next(pieces), narrow, len(array))
            if rising:
                np.cumsum(column, dtype=array.dtype, out=column)
    return arrays
