"""A pytest plugin that runs every kernel under plain `numba.njit`, with bounds checks.

Our own loader checks nothing, so a read past either end of an array would otherwise go unseen.
"""

import importlib
import pkgutil
import sys
from types import FunctionType

import numba
from numba.extending import register_jitable

import morph
from morph._native import compiler, intrinsics, loader

OPTIONS = {"boundscheck": True, "error_model": "numpy"}


def pytest_configure():
    for module in pkgutil.walk_packages(morph.__path__, "morph."):
        if not module.name.startswith("morph.bundling"):
            importlib.import_module(module.name)
    scopes = [vars(module) for name, module in sys.modules.items() if name.startswith("morph.")]
    call = loader.kernel(len).__code__
    places = [
        (scope, name, value.__wrapped__)
        for scope in scopes
        for name, value in scope.items()
        if isinstance(value, FunctionType) and value.__code__ is call
    ]
    assert places
    checked = {function: numba.njit(function, **OPTIONS) for _, _, function in places}
    reached = set()
    for function in checked:
        list(loader._reached(function, reached))
    for callee in reached:
        if callee.__module__ != intrinsics.__name__:
            register_jitable(**OPTIONS)(callee)
    for dispatcher in checked.values():
        dispatcher.compile = compiler.indexing_from_start()(dispatcher.compile)
    for scope, name, function in places:
        scope[name] = checked[function]
