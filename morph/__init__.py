"""Morphological analysis learned from data: `morph.load("fi").analyze(["kisaan"])`."""

from morph.analysis import Analysis
from morph.errors import MorphError

__all__ = ["Analysis", "MorphError"]
