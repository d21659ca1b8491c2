"""Finds the bytes that are not UTF-8."""

import re
from array import array

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

ESCAPED = re.compile("[\udc80-\udcff]")
SHORT = 4000  # bytes
NO_OFFSETS = np.empty(0, np.intp)


def is_utf8(data: bytes) -> bool:
    """Of a long text, Arrow tells this sooner than Python's decoder."""
    if len(data) < SHORT:
        try:
            data.decode()
        except UnicodeDecodeError:
            return False
        return True
    buffers = [None, pa.py_buffer(array("i", [0, len(data)])), pa.py_buffer(data)]
    try:
        pa.Array.from_buffers(pa.string(), 1, buffers).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return True


def bad_bytes(data: bytes) -> NDArray[np.intp]:
    """Their offsets."""
    if is_utf8(data):
        return NO_OFFSETS
    marked = ESCAPED.sub("?", data.decode(errors="surrogateescape")).encode()
    return np.flatnonzero(np.frombuffer(marked, np.uint8) != np.frombuffer(data, np.uint8))


def bad_byte_cause(byte: int) -> str:
    return f"the byte 0x{byte:02x} is not text in this encoding; see --encoding"
