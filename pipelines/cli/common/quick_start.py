"""Saves time on imports and on memory. Only for a process that is all ours."""

import ctypes
import gc
import importlib
import logging
import sys
from collections.abc import Sequence

# Beam imports these whenever they are installed, for connectors that a local job never uses.
UNUSED_CLIENTS = (
    "apitools",
    "boto3",
    "botocore",
    "bson",
    "google.api_core",
    "google.auth",
    "google.cloud.storage",
    "pymongo",
    "requests",
)

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # settings of glibc's allocator
LARGEST_REUSED, MOST_IDLE = 32 << 20, 256 << 20


class _Hider:
    def __init__(self, *names: str) -> None:
        self._names = names

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name in self._names:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


def reuse_memory() -> None:
    """glibc would give each large array back to the system, and fault the next in page by page."""
    import numpy as np

    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(M_MMAP_THRESHOLD, LARGEST_REUSED)
        mallopt(M_TRIM_THRESHOLD, MOST_IDLE)
        # NumPy asks for huge pages under a large array, and the heap keeps them when it is freed.
        [np.empty(LARGEST_REUSED // 2, np.uint8) for _ in range(MOST_IDLE // LARGEST_REUSED)]


def hide_pandas() -> None:
    """Beam and Arrow import it whenever it is installed."""
    sys.meta_path.insert(0, _Hider("pandas"))


def import_beam_quickly(argv: Sequence[str]) -> None:
    if any(argument.startswith("--runner") for argument in argv):
        return
    hide_pandas()
    clients = _Hider(*UNUSED_CLIENTS)
    sys.meta_path.insert(0, clients)
    gc.disable()
    logging.disable(logging.WARNING)  # about the clients being missing
    try:
        importlib.import_module("apache_beam")
    finally:
        logging.disable(logging.NOTSET)
        gc.freeze()  # spares every later collection, and keeps forked workers' pages shared
        gc.enable()
        sys.meta_path.remove(clients)
