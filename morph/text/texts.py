"""Annotates texts that are in memory, for `Analyzer.annotate` and `annotate_texts`."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import pyarrow as pa

from morph.analysis import AnnotatedWord

if TYPE_CHECKING:
    from morph.analyzer import Analyzer


class Texts:
    def __init__(self, analyzer: Analyzer) -> None:
        raise NotImplementedError

    def annotate(self, text: str) -> list[list[AnnotatedWord]]:
        raise NotImplementedError

    def annotate_texts(self, texts: Iterable[str | None]) -> pa.Table:
        raise NotImplementedError
