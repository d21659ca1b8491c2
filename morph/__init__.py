"""Morphological analysis learned from data: `morph.load("fi").analyze(["kisaan"])`."""

from morph.analysis import Analysis, Form
from morph.analyzer import Analyzer, load
from morph.errors import MorphError

__all__ = ["Analysis", "Analyzer", "Form", "MorphError", "load"]
