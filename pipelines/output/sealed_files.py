"""Opens a job's Parquet files, having checked that they are whole and are that job's."""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from tempfile import SpooledTemporaryFile
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from morph.errors import MorphError
from morph.pipelines import storage
from morph.pipelines.parquet import seal
from morph.schemas.output import SHARD_KEY

HELD_BYTES = 256 << 20


class DamagedFile(MorphError):
    def __init__(self, path: str, what: str = "damaged") -> None:
        super().__init__(f"{path}: {what}; run `morph annotate` again to mend it")

    def __reduce__(self) -> tuple[Any, ...]:
        return MorphError, self.args


def owner_of(key: str, piece: int) -> str:
    """What a file says of the unit and shard that it belongs to."""
    return f"{key}-{piece}"


def record_of(file: pq.ParquetFile) -> dict[str, Any]:
    return json.loads((file.metadata.metadata or {}).get(SHARD_KEY.encode(), "{}"))


@contextmanager
def opened(path: str, owner: str | None, encoded: Sequence[str] = ()) -> Iterator[pq.ParquetFile]:
    """The files of version 1 have no checksum and no owner."""
    with ExitStack() as stack:
        source: IO[bytes] = stack.enter_context(storage.open_decoded(path))
        if storage.is_remote(path):  # so that it is fetched only once
            remote, source = source, stack.enter_context(SpooledTemporaryFile(HELD_BYTES))
            shutil.copyfileobj(remote, source, seal.BLOCK_BYTES)
        if owner and not seal.is_whole(source):
            raise DamagedFile(path)
        try:
            file = pq.ParquetFile(source, read_dictionary=encoded)
            if owner and record_of(file).get("owner") != owner:
                raise DamagedFile(path, "it belongs to another job or place")
            yield file
        except (pa.ArrowInvalid, OSError, UnicodeError) as error:
            raise DamagedFile(path) from error


def write_table(path: str, table: pa.Table, record: dict[str, Any]) -> None:
    sink = pa.BufferOutputStream()
    with pq.ParquetWriter(
        sink, table.schema, compression="zstd", write_page_checksum=True
    ) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({SHARD_KEY: json.dumps(record), seal.KEY: seal.BLANK})
    storage.write_bytes(path, seal.sealed(sink.getvalue().to_pybytes()))
