"""Replaces two of the DaskRunner's private translations. Check it against each new Beam."""

from contextlib import AbstractContextManager
from typing import Any
from unittest.mock import patch

import distributed
from apache_beam.runners.dask.overrides import _GroupByKeyOnly, _Reshuffle
from apache_beam.runners.dask.transform_evaluator import TRANSLATIONS, DaskBagOp, GroupByKey

FEWEST_PARTITIONS = 16  # after a shuffle: workers may yet join


class _Spread(DaskBagOp):
    """Beam's Reshuffle does nothing on Dask, which would leave a huge archive to one worker."""

    def apply(self, input_bag: Any, side_inputs: Any = None) -> Any:
        return _spread(input_bag.repartition(1))


class _Group(GroupByKey):
    """We group only counts, so one task can. Dask's shuffle of 512 partitions takes 25,000."""

    def apply(self, input_bag: Any, side_inputs: Any = None) -> Any:
        return _spread(super().apply(input_bag.repartition(1)))


def _spread(bag: Any) -> Any:
    threads = sum(distributed.default_client().nthreads().values())
    return bag.repartition(max(4 * threads, FEWEST_PARTITIONS))


def spread_shuffles() -> AbstractContextManager[Any]:
    """For one job only: the user's own pipelines keep Beam's translations."""
    return patch.dict(TRANSLATIONS, {_Reshuffle: _Spread, _GroupByKeyOnly: _Group})
