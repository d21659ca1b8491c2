"""Scores of an analyser against gold data."""

from morph.metrics.gold import Gold
from morph.metrics.measures import score

__all__ = ["Gold", "score"]
