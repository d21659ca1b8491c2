"""Files on the local disk, gs:// or s3://: finding, reading and writing them."""

from morph.pipelines.storage.access import (
    copy,
    create,
    create_stream,
    delete,
    exists,
    fetch,
    in_parallel,
    open_decoded,
    open_raw,
    open_stream,
    read_bytes,
    unpacked,
    write_bytes,
)
from morph.pipelines.storage.finding import File, expand, list_folder, names_in
from morph.pipelines.storage.paths import (
    PARTIAL_NAME,
    STAGED_FOLDER,
    STAGED_NAME,
    absolute,
    is_remote,
    join,
)

__all__ = [
    "PARTIAL_NAME",
    "STAGED_FOLDER",
    "STAGED_NAME",
    "File",
    "absolute",
    "copy",
    "create",
    "create_stream",
    "delete",
    "exists",
    "expand",
    "fetch",
    "in_parallel",
    "is_remote",
    "join",
    "list_folder",
    "names_in",
    "open_decoded",
    "open_raw",
    "open_stream",
    "read_bytes",
    "unpacked",
    "write_bytes",
]
