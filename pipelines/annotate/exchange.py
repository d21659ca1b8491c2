"""Lets forked workers tell each other their analyses, so that a word is analysed once a machine.

Half of a short job is spent on distinct words, and most of those occur in every worker's share.
"""

import mmap
import multiprocessing
import os
import pickle
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

BYTES = 64 << 20  # for the first few hundred thousand words, which are the commonest
HEADER = struct.Struct("qq")  # a message's length and its sender


class Exchange:
    """Messages in memory that forks share. Each process keeps its own place in them."""

    def __init__(self) -> None:
        self._memory = mmap.mmap(-1, BYTES + HEADER.size)
        # A worker that dies holding it hangs nobody: the driver then ends them all.
        self._lock = multiprocessing.get_context("fork").Lock()
        self._read = 0

    def send(self, message: Any) -> None:
        """Does nothing once the memory is full."""
        data = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
        with self._lock:
            start = self._unread()[1] + HEADER.size
            if start + len(data) <= BYTES:
                self._memory[start : start + len(data)] = data
                HEADER.pack_into(self._memory, start - HEADER.size, len(data), os.getpid())

    def receive(self) -> list[Any]:
        """What the others have sent since the last call."""
        with self._lock:
            spans, self._read = self._unread()
        return [pickle.loads(self._memory[span]) for span in spans]

    def _unread(self) -> tuple[list[slice], int]:
        spans, end = [], self._read
        while (header := HEADER.unpack_from(self._memory, end))[0]:
            start = end + HEADER.size
            end = start + header[0]
            if header[1] != os.getpid():
                spans.append(slice(start, end))
        return spans, end


current: Exchange | None = None


@contextmanager
def opened() -> Iterator[None]:
    """For the workers of one job that are forked inside this block."""
    global current
    current = Exchange()
    try:
        yield
    finally:
        current = None
