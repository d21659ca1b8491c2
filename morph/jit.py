"""Loops that are written once and run two ways: interpreted at first, by Numba in bulk.

Loading Numba takes longer than interpreting a few hundred words, so a short run never loads it.
Interpreted loops read their tables through memoryviews, which give plain Python numbers.
"""

import functools
import os
import threading
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

WORDS_WORTH_COMPILING = 400
# Without Numba's runtime, passing a table costs no reference counting.
OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

_kernels: list[Callable[..., Any]] = []
_registered: set[Callable[..., Any]] = set()
_lock = threading.Lock()
_words_seen = 0


def kernel(function: Function) -> Function:
    """Marks a function that compiled code may call. It must not allocate."""
    _kernels.append(function)
    return function


def expect(words: int) -> None:
    """Announces work, so that kernels are compiled from the moment when that pays."""
    global _words_seen
    _words_seen += words


def run(function: Callable[..., Any], *args: Any) -> Any:
    """Calls a kernel on arrays, named tuples of arrays and numbers."""
    if _words_seen >= WORDS_WORTH_COMPILING:
        return _compiled(function)(*args)
    return function(*map(interpretable, args))


def interpretable(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return memoryview(value)
    if isinstance(value, tuple):
        return type(value)(*map(interpretable, value))
    return value


@functools.cache
def _compiled(function: Callable[..., Any]) -> Callable[..., Any]:
    import numba.extending

    with _lock:
        for helper in set(_kernels) - _registered:
            numba.extending.register_jitable(**OPTIONS, no_cpython_wrapper=True)(helper)
            _registered.add(helper)
    # Numba's cache watches one source file, but it also keys on closure variables.
    folder = os.path.dirname(function.__code__.co_filename)
    sources = sorted(file.path for file in os.scandir(folder) if file.name.endswith(".py"))
    stamp = hash(tuple(os.path.getmtime(path) for path in sources if _has_kernels(path)))

    def entry(*args: Any) -> Any:
        _ = stamp
        return function(*args)

    entry.__qualname__ = function.__name__
    return numba.njit(entry, cache=True, nogil=True, **OPTIONS)


def _has_kernels(path: str) -> bool:
    with open(path, "rb") as source:
        return b"\n@kernel" in source.read()
