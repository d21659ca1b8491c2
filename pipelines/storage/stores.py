"""Which storage a path is in."""

import os
from functools import cache

from morph.errors import MorphError
from morph.pipelines.storage.base import Store
from morph.pipelines.storage.buckets import S3, Gcs
from morph.pipelines.storage.disk import Disk

BUCKETS: dict[str, type[Gcs] | type[S3]] = {"gs": Gcs, "s3": S3}


def store_for(path: str) -> Store:
    scheme, is_url, rest = path.partition("://")
    if not is_url:
        return Disk()
    if "@" in rest.partition("/")[0]:
        raise MorphError(
            f"a {scheme}:// URL must not hold credentials; put them in the environment"
        )
    if scheme not in BUCKETS:
        raise MorphError(f"{path}: only local paths, gs:// and s3:// can be used")
    return _connect(scheme, os.getpid())


@cache
def _connect(scheme: str, process_id: int) -> Store:
    """One client a process: a forked worker must not share its parent's connections."""
    try:
        return BUCKETS[scheme]()
    except ImportError as error:
        extra = BUCKETS[scheme].extra
        raise MorphError(f"{scheme}:// needs morph's `{extra}` extra to be installed") from error
