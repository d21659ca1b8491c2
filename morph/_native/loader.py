"""Runs loops as machine code, which Numba makes once and later runs load without it.

Importing Numba and reading its own cache takes half a second, and that cache cannot be filled
when the package is built. This one loads in 30 ms, and ships in the wheel.

A kernel takes arrays, numbers and named tuples of them, and returns nothing, a number or a tuple
of numbers. It may call other plain functions, but none of them may allocate, or index an array
from its end: the test for a negative index would cost more than most reads.
"""

import ctypes
import functools
import hashlib
import inspect
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from morph._native.intrinsics import number_type

VERSION = 4  # of the files, and of the way that kernels are called
SHIPPED = Path(__file__).with_name("compiled")
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "morph")

LAYOUT_FLAGS = 0x101  # NumPy's: contiguous and aligned
METH_FASTCALL = 0x80
_loaded: dict[str, bytes] = {}
_lock = threading.Lock()
_new_function = ctypes.PYFUNCTYPE(
    ctypes.py_object, ctypes.c_void_p, ctypes.py_object, ctypes.c_void_p
)(("PyCFunction_NewEx", ctypes.pythonapi))

# As a field of a named tuple: a table whose width is the same in every model, and so compiled in.
type Rows = np.ndarray


class _Method(ctypes.Structure):
    """CPython's PyMethodDef."""

    _fields_ = (
        ("name", ctypes.c_char_p),
        ("address", ctypes.c_void_p),
        ("flags", ctypes.c_int),
        ("doc", ctypes.c_char_p),
    )


class Context(NamedTuple):
    """The objects that a kernel's entry needs."""

    types: tuple[type, ...]  # of the arguments and all their items
    otherwise: Callable[..., Any]  # takes arguments of other kinds
    error: type
    message: str
    method: _Method  # which must outlive the function


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """The function as machine code. It releases the GIL."""
    entry: Callable[..., Any]  # each kind of arguments puts its own before the others

    def load_and_call(*args: Any) -> Any:
        nonlocal entry
        with _lock:
            entry = _load(function, args, entry)
        return entry(*args)

    entry = load_and_call

    @functools.wraps(function)
    def call(*args: Any) -> Any:
        return entry(*args)

    return call  # type: ignore[return-value]


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Marks a small function that must be compiled into each of its callers."""
    function.is_inlined = True  # type: ignore[attr-defined]
    return function


def save_loaded(folder: Path) -> None:
    """Writes the kernels that this process has run."""
    for symbol, stored in _loaded.items():
        _store(folder, symbol, stored)


def _kind(value: Any) -> Any:
    """All of an argument that decides the machine code."""
    if isinstance(value, np.ndarray):
        return value.dtype.char, value.ndim, value.flags.num & LAYOUT_FLAGS
    if isinstance(value, tuple):
        widths = [value[field].shape[1] for field in fixed_fields(type(value))]
        return getattr(value, "_fields", ()), [*map(_kind, value)], widths
    return number_type(value)


def _types(values: tuple) -> Iterator[type]:
    for value in values:
        yield type(value)
        yield from _types(value) if isinstance(value, tuple) else ()


@functools.cache
def fixed_fields(kind: type) -> list[int]:
    """The places of a named tuple's `Rows`."""
    annotations = inspect.get_annotations(kind).values()
    return [place for place, annotation in enumerate(annotations) if annotation is Rows]


def _load(function: Any, args: tuple, otherwise: Callable[..., Any]) -> Any:
    """A built-in function for arguments like these."""
    import llvmlite.binding as llvm

    parts = list(_reached(function, set()))
    described = [*map(_described, parts), _kind(args)]
    key = repr((VERSION, sys.version_info[:2], llvm.get_process_triple(), _cpu(), described))
    symbol = f"{function.__name__.strip('_')}_{hashlib.sha256(key.encode()).hexdigest()[:20]}"
    stored = _stored(symbol)
    if stored is None:
        from morph._native.compiler import compile_kernel

        callees = [part for part in parts[1:] if isinstance(part, FunctionType)]
        stored = compile_kernel(function, callees, args, symbol, _machine())
        with suppress(OSError):  # without a cache, each run compiles
            _store(CACHE, symbol, stored)
    engine = _engine()
    if symbol not in _loaded:
        _loaded[symbol] = stored
        engine.add_object_file(llvm.ObjectFileRef.from_data(stored))
        engine.finalize_object()
    method = _Method(symbol.encode(), engine.get_function_address(symbol), METH_FASTCALL)
    message = f"{function.__name__} raised an exception"
    context = Context(tuple(_types(args)), otherwise, RuntimeError, message, method)
    return _new_function(ctypes.byref(method), context, None)


def _stored(symbol: str) -> bytes | None:
    for folder in (SHIPPED, CACHE):
        with suppress(OSError):
            stored = (folder / f"{symbol}.bin").read_bytes()
            if stored[:32] == hashlib.sha256(stored[32:]).digest():
                return stored[32:]
    return None


def _store(folder: Path, symbol: str, stored: bytes) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    partial = folder / f"{symbol}.{os.getpid()}"
    partial.write_bytes(hashlib.sha256(stored).digest() + stored)
    partial.replace(folder / f"{symbol}.bin")


def _reached(function: FunctionType, seen: set[FunctionType]) -> Iterator[Any]:
    """The function, and every function and constant of ours that is compiled into it."""
    seen.add(function)
    yield function
    names, scope = _names(function.__code__), function.__globals__
    scopes = [scope, *(vars(scope[name]) for name in names if _is_ours(scope.get(name)))]
    for value in (each[name] for each in scopes for name in names if name in each):
        if not isinstance(value, FunctionType):
            yield value
        elif value not in seen:
            yield from _reached(value, seen)


def _names(code: CodeType) -> list[str]:
    inner = (_names(const) for const in code.co_consts if isinstance(const, CodeType))
    return [*code.co_names, *(name for names in inner for name in names)]


def _is_ours(value: Any) -> bool:
    return isinstance(value, ModuleType) and value.__name__.startswith("morph.")


def _described(value: Any) -> Any:
    """All of a value that decides the machine code, and nothing of where it is installed."""
    if isinstance(value, FunctionType):
        return _described((value.__code__, value.__defaults__)), vars(value)
    if isinstance(value, CodeType):
        constants = value.co_consts[bool(value.co_flags & inspect.CO_HAS_DOCSTRING) :]
        return value.co_name, value.co_code, value.co_names, _described(constants)
    if isinstance(value, np.ndarray):
        return value.dtype.str, value.shape, hashlib.sha256(value.tobytes()).digest()
    if isinstance(value, tuple):
        return getattr(value, "_fields", ()), [*map(_described, value)]
    if isinstance(value, ModuleType | type):
        return value.__name__, getattr(value, "_fields", ())
    return value


@functools.cache
def _cpu() -> str:
    """A whole class of processors, so that an image built on one runs on the others."""
    import llvmlite.binding as llvm

    features = llvm.get_host_cpu_features()
    return "x86-64-v3" if all(map(features.get, ("avx2", "bmi2", "fma", "movbe"))) else ""


def _machine() -> Any:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(cpu=_cpu(), opt=3, jit=True)


@functools.cache
def _engine() -> Any:
    import llvmlite.binding as llvm

    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())
