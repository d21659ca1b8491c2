"""Compiles a kernel with Numba into an object file that needs nothing of Numba's to run."""

import functools
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import llvmlite.binding as llvm
import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic, overload, register_jitable

from morph._native import intrinsics
from morph._native.entry import entry_code

# Without Numba's runtime, passing an array costs no reference counting.
OPTIONS: Any = {
    "_nrt": False,
    "error_model": "numpy",
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
}


def compile_kernel(
    function: Callable, callees: Sequence[Callable], args: tuple, symbol: str, machine: Any
) -> bytes:
    """The object file, with `symbol` as its entry."""
    for callee in callees:
        _register(callee)
    signature = tuple(map(_type, args))
    dispatcher = numba.njit(function, **OPTIONS)
    with indexing_from_start():
        dispatcher.compile(signature)
    compiled: Any = dispatcher.overloads[signature]
    text = dispatcher.inspect_llvm(signature)
    plain = llvm.parse_assembly(text)
    for each in (*plain.functions, *plain.global_variables):
        if each.is_declaration and each.name.startswith(("numba_", "NRT_", "Py")):
            raise TypeError(f"{function.__name__} needs {each.name} from Numba's runtime")
    target = plain.get_function(compiled.fndesc.mangled_name)
    returned = _format(compiled.signature.return_type)
    module = llvm.parse_assembly(text + entry_code(symbol, target, args, returned))
    for each in (*module.functions, *module.global_variables):
        if not each.is_declaration and each.name != symbol and not each.name.startswith("llvm."):
            each.linkage = "internal"  # kernels share callees, but one process loads them all
    # Now that nothing else can call them, the callees lose the tables that they do not read.
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(3))
    passes.getModulePassManager().run(module, passes)
    return machine.emit_object(module)


@contextmanager
def indexing_from_start() -> Iterator[None]:
    """Numba leaves out its test for negative indices, while no other thread can compile."""

    def widened(context: Any, builder: Any, kind: Any, index: Any, size: Any) -> Any:
        return context.cast(builder, index, kind, types.intp)

    with global_compiler_lock, patch("numba.np.arrayobj.fix_integer_index", widened):
        yield


@functools.cache
def _register(function: Callable) -> None:
    if function.__module__ != intrinsics.__name__:
        register_jitable(**OPTIONS, forceinline=hasattr(function, "is_inlined"))(function)


def _type(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        layout: Any = "C" if value.flags.c_contiguous else "A"
        aligned = value.flags.aligned
        return types.Array(numba.from_dtype(value.dtype), value.ndim, layout, aligned=aligned)
    if isinstance(value, tuple):
        return types.BaseTuple.from_types([*map(_type, value)], type(value))
    return numba.from_dtype(np.dtype(intrinsics.number_type(value)))


def _format(kind: Any) -> str:
    if items := getattr(kind, "types", None):
        return "".join(map(_format, items))
    return "" if kind == types.none else np.dtype(str(types.unliteral(kind))).char


@intrinsic
def _prefetch(_: Any, address: Any) -> Any:
    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> None:
        pointer, number = ir.IntType(8).as_pointer(), ir.IntType(32)
        signature = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch", [pointer], signature)
        to_read, to_keep, data = number(0), number(3), number(1)
        builder.call(prefetch, [builder.inttoptr(arguments[0], pointer), to_read, to_keep, data])

    return types.void(types.uintp), generate


@intrinsic
def _count_bits(_: Any, number: Any) -> Any:
    return types.int64(types.int64), lambda _, builder, __, arguments: builder.ctpop(arguments[0])


def _implement(function: Callable, instruction: Any) -> None:
    overload(function, OPTIONS)(lambda value: lambda value: instruction(value))


_implement(intrinsics.count_bits, _count_bits)
_implement(intrinsics.prefetch, _prefetch)
_implement(intrinsics.trailing_zeros, trailing_zeros)
