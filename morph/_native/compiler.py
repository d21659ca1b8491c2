"""Compiles a kernel with Numba into an object file that needs nothing of Numba's to run."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import llvmlite.binding as llvm
import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic, overload, register_jitable

from morph._native import intrinsics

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
    """The `struct` format of the result, a line feed, and the object file."""
    for callee in callees:
        _register(callee)
    signature = tuple(map(_type, args))
    dispatcher = numba.njit(function, **OPTIONS)
    dispatcher.compile(signature)
    compiled: Any = dispatcher.overloads[signature]
    text = dispatcher.inspect_llvm(signature)
    target = llvm.parse_assembly(text).get_function(compiled.fndesc.mangled_name)
    module = llvm.parse_assembly(text + _entry(symbol, target))
    for each in (*module.functions, *module.global_variables):
        if each.is_declaration and each.name.startswith(("numba_", "NRT_", "Py")):
            raise TypeError(f"{function.__name__} needs {each.name} from Numba's runtime")
        if not each.is_declaration and each.name != symbol and not each.name.startswith("llvm."):
            each.linkage = "internal"  # kernels share callees, but one process loads them all
    # Now that nothing else can call them, the callees lose the tables that they do not read.
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(3))
    passes.getModulePassManager().run(module, passes)
    return _format(compiled.signature.return_type).encode() + b"\n" + machine.emit_object(module)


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


def _entry(symbol: str, target: Any) -> str:
    """LLVM code that calls the kernel with the words of a block, so that Python passes just one."""
    kinds = [str(argument.type) for argument in target.arguments][2:]
    loads = "".join(
        f"%at{i} = getelementptr i64, ptr %block, i64 {i}\n%word{i} = load {kind}, ptr %at{i}\n"
        for i, kind in enumerate(kinds)
    )
    words = "".join(f", {kind} %word{i}" for i, kind in enumerate(kinds))
    return f"""
        define i32 @{symbol}(ptr %result, ptr %block) {{
            %error = alloca ptr
            {loads}
            %status = call i32 @"{target.name}"(ptr %result, ptr %error{words})
            ret i32 %status
        }}"""


@intrinsic
def _prefetch(_: Any, address: Any) -> Any:
    def generate(_: Any, builder: Any, __: Any, arguments: Any) -> None:
        pointer, number = ir.IntType(8).as_pointer(), ir.IntType(32)
        signature = ir.FunctionType(ir.VoidType(), [pointer, number, number, number])
        prefetch = builder.module.declare_intrinsic("llvm.prefetch", [pointer], signature)
        to_read, to_keep, data = number(0), number(3), number(1)
        builder.call(prefetch, [builder.inttoptr(arguments[0], pointer), to_read, to_keep, data])

    return types.void(types.uintp), generate


def _implement(function: Callable, instruction: Any) -> None:
    overload(function, OPTIONS)(lambda value: lambda value: instruction(value))


_implement(intrinsics.prefetch, _prefetch)
_implement(intrinsics.trailing_zeros, trailing_zeros)
