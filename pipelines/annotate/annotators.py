"""A worker's annotators, kept from task to task for their caches."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from morph.pipelines.model_spec import ModelSpec
from morph.text.annotator import Annotator

_idle: list[Annotator] = []


@contextmanager
def borrow_annotator(spec: ModelSpec, disambiguate: bool) -> Iterator[Annotator]:
    """An annotator with the caches that earlier tasks filled. One that fails is not used again."""
    settings = spec.load(), disambiguate
    annotator = None
    with suppress(IndexError):
        annotator = _idle.pop()
    if annotator is None or annotator.settings != settings:
        annotator = Annotator(*settings)
    yield annotator
    _idle.append(annotator)
