"""Replaces two of the DaskRunner's private translations. Check it against each new Beam."""

from contextlib import AbstractContextManager
from typing import Any
from unittest.mock import patch

import distributed
from apache_beam.runners.dask.overrides import _GroupByKeyOnly, _Reshuffle
from apache_beam.runners.dask.transform_evaluator import TRANSLATIONS, DaskBagOp, GroupByKey

FEWEST_PARTITIONS = 16  # after a shuffle: workers may yet join


def spread_shuffles(partitions: int = 1) -> AbstractContextManager[Any]:
    """For one job only: the user's own pipelines keep Beam's translations."""

    def spread(bag: Any, wanted: int) -> Any:
        threads = sum(distributed.default_client().nthreads().values())
        return bag.repartition(max(4 * threads, FEWEST_PARTITIONS, wanted))

    class Spread(DaskBagOp):
        """Beam's Reshuffle does nothing on Dask, which would leave all the tasks to one worker."""

        def apply(self, input_bag: Any, side_inputs: Any = None) -> Any:
            return spread(input_bag.repartition(1), partitions)

    class Group(GroupByKey):
        """We group only counts, so one task can. Dask's shuffle of 512 partitions takes 25,000."""

        def apply(self, input_bag: Any, side_inputs: Any = None) -> Any:
            return spread(super().apply(input_bag.repartition(1)), 1)

    return patch.dict(TRANSLATIONS, {_Reshuffle: Spread, _GroupByKeyOnly: Group})
