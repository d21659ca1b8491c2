"""The LLVM code that lets Python call a kernel as it calls a built-in function.

It checks that the arguments are of the kinds that the kernel was compiled for, and passes any
others on. In Python the same checks would take longer than most kernels do on a sentence.
"""

import functools
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np

from morph._native.intrinsics import number_type
from morph._native.loader import LAYOUT_FLAGS, Context, fixed_fields

# Offsets in bytes, which are part of CPython's and NumPy's ABI.
TYPE, SIZE, ITEMS = 8, 16, tuple.__basicsize__
DATA, AXES, SHAPE, STRIDES, DTYPE, FLAGS, DTYPE_CHAR = 16, 24, 32, 40, 56, 64, 25

DECLARED = """
    declare ptr @PyObject_Vectorcall(ptr, ptr, i64, ptr)
    declare i64 @PyLong_AsLongLong(ptr)
    declare double @PyFloat_AsDouble(ptr)
    declare i32 @PyObject_IsTrue(ptr)
    declare ptr @PyEval_SaveThread()
    declare void @PyEval_RestoreThread(ptr)
    declare void @PyErr_SetObject(ptr, ptr)
    declare ptr @PyBool_FromLong(i64)
    declare ptr @Py_BuildValue(ptr, ...)
"""


class _Body:
    def __init__(self, parameters: list[str]) -> None:
        self.lines: list[str] = []
        self.passed: list[str] = []
        self._parameters = iter(parameters)
        self._types = self.context("types")
        self._checked = 0

    def line(self, instruction: str) -> str:
        self.lines.append(f"%v{len(self.lines)} = {instruction}")
        return f"%v{len(self.lines) - 1}"

    def load(self, kind: str, base: str, offset: int) -> str:
        return self.line(
            f"load {kind}, ptr {self.line(f'getelementptr i8, ptr {base}, i64 {offset}')}"
        )

    def context(self, field: str) -> str:
        return self.load("ptr", "%context", ITEMS + 8 * Context._fields.index(field))

    def require(self, kind: str, value: str, expected: Any) -> None:
        same, label = self.line(f"icmp eq {kind} {value}, {expected}"), f"b{len(self.lines)}"
        self.lines.append(f"br i1 {same}, label %{label}, label %other\n{label}:")

    def take_items(self, items: str, start: int, values: tuple) -> None:
        """Checks the objects that stand where these values did, and lists their words."""
        for place, value in enumerate(values):
            item = self.load("ptr", items, start + 8 * place)
            expected = self.load("ptr", self._types, ITEMS + 8 * self._checked)
            self.require("ptr", self.load("ptr", item, TYPE), expected)
            self._checked += 1
            if isinstance(value, tuple):
                self.require("i64", self.load("i64", item, SIZE), len(value))
                self.take_items(item, ITEMS, value)
                continue
            is_fixed = place in fixed_fields(type(values))
            is_array = isinstance(value, np.ndarray)
            words = self._array(item, value, is_fixed) if is_array else [self._number(item, value)]
            self.passed += [f"{next(self._parameters)} {word}" for word in words]

    def _array(self, item: str, value: np.ndarray, is_fixed: bool) -> list[Any]:
        char = self.load("i8", self.load("ptr", item, DTYPE), DTYPE_CHAR)
        flags = self.line(f"and i32 {self.load('i32', item, FLAGS)}, {LAYOUT_FLAGS}")
        self.require("i8", char, ord(value.dtype.char))
        self.require("i32", flags, value.flags.num & LAYOUT_FLAGS)
        self.require("i32", self.load("i32", item, AXES), value.ndim)
        shape, strides = (
            [
                self.load("i64", self.load("ptr", item, field), 8 * axis)
                for axis in range(value.ndim)
            ]
            for field in (SHAPE, STRIDES)
        )
        if is_fixed:
            self.require("i64", shape[1], value.shape[1])
            shape[1] = str(value.shape[1])
        size = functools.reduce(lambda a, b: self.line(f"mul i64 {a}, {b}"), shape, "1")
        return [
            "null",
            "null",
            size,
            value.itemsize,
            self.load("ptr", item, DATA),
            *shape,
            *strides,
        ]

    def _number(self, item: str, value: Any) -> str:
        if number_type(value) == "bool":
            return self.line(
                f"trunc i32 {self.line(f'call i32 @PyObject_IsTrue(ptr {item})')} to i8"
            )
        is_float = number_type(value) == "float64"
        function = "double @PyFloat_AsDouble" if is_float else "i64 @PyLong_AsLongLong"
        return self.line(f"call {function}(ptr {item})")

    def results(self, chars: str) -> Iterator[tuple[str, str]]:
        """Each number of the result as Py_BuildValue takes it: a code and an argument."""
        for place, dtype in enumerate(map(np.dtype, chars)):
            offset = struct.calcsize(chars[: place + 1]) - dtype.itemsize
            kind = {"f": "float", "d": "double"}.get(dtype.char, f"i{8 * dtype.itemsize}")
            value = self.load(kind, "%result", offset)
            wide = "double" if dtype.kind == "f" else "i64"
            if kind != wide:
                widen = {"f": "fpext", "i": "sext"}.get(dtype.kind, "zext")
                value = self.line(f"{widen} {kind} {value} to {wide}")
            if dtype.kind == "b":
                yield "N", f"ptr {self.line(f'call ptr @PyBool_FromLong(i64 {value})')}"
            else:
                yield {"f": "d", "i": "L", "u": "K"}[dtype.kind], f"{wide} {value}"


def entry_code(symbol: str, target: Any, args: tuple, returned: str) -> str:
    """A METH_FASTCALL function whose `self` is a Context. `returned` is a `struct` format."""
    body = _Body([str(argument.type) for argument in target.arguments][2:])
    otherwise, error, message = map(body.context, ("otherwise", "error", "message"))
    body.require("i64", "%count", len(args))
    body.take_items("%args", 0, args)
    checks, body.lines = "\n".join(body.lines), [""] * len(body.lines)
    results = list(body.results(returned))
    codes = "".join(code for code, _ in results)
    passed = ", ".join(["ptr %result", "ptr %error", *body.passed])
    return f"""{DECLARED}
        @{symbol}.codes = private constant [{len(codes) + 1} x i8] c"{codes}\\00"
        define ptr @{symbol}(ptr %context, ptr %args, i64 %count) {{
            %error = alloca ptr
            %result = alloca [{len(returned) + 1} x i64]
            {checks}
            %thread = call ptr @PyEval_SaveThread()
            %status = call i32 @"{target.name}"({passed})
            call void @PyEval_RestoreThread(ptr %thread)
            %failed = icmp sgt i32 %status, 0
            br i1 %failed, label %raise, label %done
        done:
            {"\n".join(body.lines)}
            %built = call ptr (ptr, ...) @Py_BuildValue(
                {", ".join([f"ptr @{symbol}.codes", *(value for _, value in results)])})
            ret ptr %built
        raise:
            call void @PyErr_SetObject(ptr {error}, ptr {message})
            ret ptr null
        other:
            %its = call ptr @PyObject_Vectorcall(ptr {otherwise}, ptr %args, i64 %count, ptr null)
            ret ptr %its
        }}"""
