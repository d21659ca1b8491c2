"""Superseded by `morph.native`."""

import functools

from morph import native
from morph.trie import viewed as interpretable  # noqa: F401

WORDS_WORTH_COMPILING = 0
_compiled = functools.cache(native.kernel)


def kernel(function):
    return function


def expect(words):
    pass


def run(function, *args):
    return _compiled(function)(*args)
