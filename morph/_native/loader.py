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
import operator
import os
import struct
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from morph._native.intrinsics import number_type

VERSION = 3  # of the files, and of the way that kernels are called
SHIPPED = Path(__file__).with_name("compiled")
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "morph")

_Entry = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_char_p, ctypes.c_char_p)
_Result = ctypes.c_char * 128
_WORD = struct.Struct("q").pack
_TUPLES_KEPT, _LEAST_KEPT = 16, 7  # fields; shorter ones are mostly made for one call
_CONTIGUOUS_AND_ALIGNED = 0x101  # NumPy's flags
_loaded: dict[str, bytes] = {}
_tuples: dict[int, tuple[tuple, Any, bytes]] = {}
_lock = threading.Lock()

# As a field of a named tuple: a table whose width is the same in every model, and so compiled in.
type Rows = np.ndarray


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """The function as machine code. It releases the GIL."""
    entries: dict[tuple, tuple[Any, Any]] = {}
    latest: tuple[tuple, Any, Any, bytes] = (), None, None, b""

    def prepare(args: tuple) -> tuple[tuple, Any, Any, bytes]:
        nonlocal latest
        kinds, block, has_arrays = _laid_out(args)
        if (loaded := entries.get(kinds)) is None:
            with _lock:
                loaded = entries[kinds] = _load(function, kinds, args)
        prepared = args, *loaded, block
        if not has_arrays:  # which would be kept alive
            latest = prepared
        return prepared

    @functools.wraps(function)
    def call(*args: Any) -> Any:
        known, entry, unpack, block = latest
        if len(args) != len(known) or not all(map(operator.is_, args, known, strict=False)):
            _, entry, unpack, block = prepare(args)
        if entry(result := _Result(), block) > 0:
            raise RuntimeError(f"{function.__name__} raised an exception")
        values = unpack(result)
        return values if len(values) > 1 else values[0] if values else None

    return call  # type: ignore[return-value]


def inlined[Function: Callable[..., Any]](function: Function) -> Function:
    """Marks a small function that must be compiled into each of its callers."""
    function.is_inlined = True  # type: ignore[attr-defined]
    return function


def save_loaded(folder: Path) -> None:
    """Writes the kernels that this process has run."""
    for symbol, stored in _loaded.items():
        _store(folder, symbol, stored)


def _laid_out(values: tuple) -> tuple[tuple, bytes, bool]:
    """The values' types, their 64-bit words, and whether any is an array.

    An array is passed as the address of its object.
    """
    kinds: list[Any] = []
    words, has_arrays = [], False
    for value in values:
        if isinstance(value, np.ndarray):
            kinds.append((value.dtype.char, value.ndim, value.flags.num & _CONTIGUOUS_AND_ALIGNED))
            words.append(_WORD(id(value)))
            has_arrays = True
        elif isinstance(value, tuple):
            _, name, block = _tuples.get(id(value)) or _laid_out_tuple(value)
            kinds.append(name)
            words.append(block)
        else:
            kinds.append(name := "int64" if type(value) is int else number_type(value))
            words.append(struct.pack("d", value) if name == "float64" else _WORD(int(value)))
    return tuple(kinds), b"".join(words), has_arrays


def _laid_out_tuple(value: tuple) -> tuple[tuple, str, bytes]:
    """A model's tables are passed again and again. Holding them keeps their ids unique."""
    kinds, block, _ = _laid_out(value)
    widths = tuple([value[field].shape[1] for field in fixed_fields(type(value))])
    known = value, _name_of(getattr(value, "_fields", ()), kinds, widths), block
    if len(value) >= _LEAST_KEPT:
        if len(_tuples) >= _TUPLES_KEPT:
            _tuples.clear()
        _tuples[id(value)] = known
    return known


@functools.cache
def _name_of(*kind: tuple) -> str:
    return repr(kind)  # a string keeps its hash


@functools.cache
def fixed_fields(kind: type) -> list[int]:
    """The places of a named tuple's `Rows`."""
    annotations = inspect.get_annotations(kind).values()
    return [place for place, annotation in enumerate(annotations) if annotation is Rows]


def _load(function: Any, kinds: tuple, args: tuple) -> tuple[Any, Any]:
    """The entry point for these types, and the function that unpacks its result."""
    import llvmlite.binding as llvm

    parts = list(_reached(function, set()))
    described = [_described(part) for part in (*parts, kinds)]
    key = repr((VERSION, sys.version_info[:2], llvm.get_process_triple(), _cpu(), described))
    symbol = f"{function.__name__.strip('_')}_{hashlib.sha256(key.encode()).hexdigest()[:20]}"
    stored = _stored(symbol)
    if stored is None:
        from morph._native.compiler import compile_kernel

        callees = [part for part in parts[1:] if isinstance(part, FunctionType)]
        stored = compile_kernel(function, callees, args, symbol, _machine())
        with suppress(OSError):  # without a cache, each run compiles
            _store(CACHE, symbol, stored)
    returned, _, code = stored.partition(b"\n")
    engine = _engine()
    if symbol not in _loaded:
        _loaded[symbol] = stored
        engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        engine.finalize_object()
    return _Entry(engine.get_function_address(symbol)), struct.Struct(returned).unpack_from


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
