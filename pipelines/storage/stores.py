"""The local disk, Google Cloud Storage and S3 behind the same five operations.

Buckets are reached through their vendors' clients. Beam's own file systems publish a partial
object when a write fails, and would make `morph show` wait for Beam to be imported.
"""

import os
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import IO, Any, NamedTuple, Protocol, cast

from morph.errors import MorphError

PARTIAL_PREFIX = "_partial-"
BUCKET_READ_BYTES = 4 << 20


class Entry(NamedTuple):
    path: str
    size: int
    modified: str


class Store(Protocol):
    def stat(self, path: str) -> Entry | None:
        """The file at exactly this path, if there is one."""

    def walk(self, folder: str) -> Iterator[Entry]:
        """Every file below a folder, whose name ends in a slash."""

    def open(self, path: str) -> IO[bytes]: ...

    def create(self, path: str) -> AbstractContextManager[IO[bytes]]:
        """A file that appears only once the block has ended without an exception."""

    def delete(self, path: str) -> None: ...


class Disk:
    def stat(self, path: str) -> Entry | None:
        if not os.path.isfile(path):
            return None
        status = os.stat(path)
        return Entry(path, status.st_size, str(status.st_mtime_ns))

    def walk(self, folder: str, ancestors: frozenset[str] = frozenset()) -> Iterator[Entry]:
        real = os.path.realpath(folder)
        if real in ancestors or not os.path.isdir(real):  # a link may lead back up the tree
            return
        for child in list(os.scandir(folder)):
            if child.is_dir():
                yield from self.walk(child.path, ancestors | {real})
            elif entry := self.stat(child.path):
                yield entry
            elif child.is_symlink() and not os.path.exists(child.path):
                yield Entry(child.path, 0, "")  # a broken link must fail when read, not vanish

    def open(self, path: str) -> IO[bytes]:
        return open(path, "rb")

    @contextmanager
    def create(self, path: str) -> Iterator[IO[bytes]]:
        if os.path.exists(path) and not os.path.isfile(path):  # a pipe or a device must stay one
            with open(path, "wb") as sink:
                yield sink
            return
        target = Path(os.path.realpath(path))
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(PARTIAL_PREFIX + uuid.uuid4().hex)
        try:
            with open(partial, "wb") as sink:
                with suppress(FileNotFoundError):  # a private file must stay private
                    shutil.copymode(target, partial)
                # A duplicate, because writers close the file that they are given.
                with open(os.dup(sink.fileno()), "wb") as duplicate:
                    yield duplicate
                os.fsync(sink)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)

    def delete(self, path: str) -> None:
        Path(path).unlink(missing_ok=True)


def _bucket_and_key(url: str) -> tuple[str, str]:
    bucket, _, key = url.partition("://")[2].partition("/")
    return bucket, key


class _Bucket:
    @contextmanager
    def create(self, path: str) -> Iterator[IO[bytes]]:
        with tempfile.TemporaryFile() as spool:
            with open(os.dup(spool.fileno()), "wb") as duplicate:
                yield duplicate
            spool.seek(0)
            self.upload(spool, path)

    def upload(self, source: IO[bytes], path: str) -> None:
        raise NotImplementedError


class Gcs(_Bucket):
    extra = "gcp"

    def __init__(self) -> None:
        from google.cloud.storage import Client

        self.client = Client(project=None)

    def _blob(self, path: str) -> Any:
        bucket, key = _bucket_and_key(path)
        return self.client.bucket(bucket).blob(key)

    def stat(self, path: str) -> Entry | None:
        bucket, key = _bucket_and_key(path)
        blob = self.client.bucket(bucket).get_blob(key) if key else None
        return Entry(path, blob.size, blob.crc32c) if blob else None

    def walk(self, folder: str) -> Iterator[Entry]:
        bucket, prefix = _bucket_and_key(folder)
        for blob in self.client.list_blobs(bucket, prefix=prefix):
            yield Entry(f"gs://{bucket}/{blob.name}", blob.size, blob.crc32c)

    def open(self, path: str) -> IO[bytes]:
        blob = self._blob(path)
        blob.reload()  # pins the generation, so that every chunk comes from the same object
        return blob.open("rb", chunk_size=BUCKET_READ_BYTES, raw_download=True)

    def upload(self, source: IO[bytes], path: str) -> None:
        self._blob(path).upload_from_file(source, size=os.fstat(source.fileno()).st_size)

    def delete(self, path: str) -> None:
        from google.cloud.exceptions import NotFound

        with suppress(NotFound):
            self._blob(path).delete()


class S3(_Bucket):
    extra = "aws"

    def __init__(self) -> None:
        import boto3

        self.client = boto3.Session().client("s3")

    def stat(self, path: str) -> Entry | None:
        bucket, key = _bucket_and_key(path)
        page = self.client.list_objects_v2(Bucket=bucket, Prefix=key, MaxKeys=1)
        return next((entry for entry in self._entries(bucket, page) if entry.path == path), None)

    def walk(self, folder: str) -> Iterator[Entry]:
        bucket, prefix = _bucket_and_key(folder)
        pages = self.client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=prefix)
        for page in pages:
            yield from self._entries(bucket, page)

    @staticmethod
    def _entries(bucket: str, page: dict[str, Any]) -> Iterator[Entry]:
        for item in page.get("Contents", ()):
            yield Entry(f"s3://{bucket}/{item['Key']}", item["Size"], item["ETag"])

    def open(self, path: str) -> IO[bytes]:
        import smart_open.s3

        file = smart_open.s3.open(*_bucket_and_key(path), "rb", client=self.client)
        return cast(IO[bytes], file)

    def upload(self, source: IO[bytes], path: str) -> None:
        self.client.upload_fileobj(source, *_bucket_and_key(path))

    def delete(self, path: str) -> None:
        bucket, key = _bucket_and_key(path)
        self.client.delete_object(Bucket=bucket, Key=key)


BUCKETS: dict[str, type[Gcs] | type[S3]] = {"gs": Gcs, "s3": S3}


def store_for(path: str) -> Store:
    scheme, is_url, _ = path.partition("://")
    if not is_url:
        return Disk()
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
