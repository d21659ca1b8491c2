"""Google Cloud Storage and S3, through their vendors' clients.

Beam's own file systems publish a partial object when a write fails, and would make `morph show`
wait for Beam to be imported.
"""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from morph.pipelines.storage.base import Entry, Version, changed

BUCKET_READ_BYTES = 4 << 20


UPLOAD_PART_BYTES = 32 << 20  # S3 takes 10,000 parts


def _bucket_and_key(url: str) -> tuple[str, str]:
    bucket, _, key = url.partition("://")[2].partition("/")
    return bucket, key


class _Ranges(io.RawIOBase):
    """An object that is read by requests for ranges of one version of it."""

    def __init__(self, size: int, request: Callable[[int, int], bytes]) -> None:
        self._size, self._request = size, request
        self._position = self._start = 0
        self._held = b""

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        if self._position >= self._size:
            return 0
        if not 0 <= self._position - self._start < len(self._held):
            # The first request is short, as often only a file's beginning is wanted.
            wanted = max(len(buffer), BUCKET_READ_BYTES if self._held else 0)
            last = min(self._position + wanted, self._size) - 1
            self._start, self._held = self._position, self._request(self._position, last)
        data = memoryview(self._held)[self._position - self._start :][: len(buffer)]
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


class _Upload(io.RawIOBase):
    """Sends a large object in parts, so that it needs no disk. Closing it publishes nothing."""

    def __init__(self, begin: Callable[[], Any]) -> None:
        self._begin, self._size = begin, 0
        self.held, self.parts = io.BytesIO(), None

    def writable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._size

    def write(self, data: Any) -> int:
        if self.parts is None and self._size >= UPLOAD_PART_BYTES:
            self.parts = parts = self._begin()
            parts.write(self.held.getvalue())
            self.held = io.BytesIO()
        (self.held if self.parts is None else self.parts).write(data := bytes(data))
        self._size += len(data)
        return len(data)


class _Bucket:
    @contextmanager
    def create(self, path: str) -> Iterator[Any]:
        upload = _Upload(lambda: self._begin_parts(path))
        try:
            yield upload
        except BaseException:
            if upload.parts is not None:
                with suppress(Exception):  # an upload that is never ended publishes nothing
                    upload.parts.terminate()
            raise
        if upload.parts is None:
            self._put(path, upload.held.getvalue())
        else:
            upload.parts.close()

    def _put(self, path: str, data: bytes) -> None:
        raise NotImplementedError

    def _begin_parts(self, path: str) -> Any:
        """A writer that publishes the object on `close`, and drops it on `terminate`."""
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

    def open(self, path: str, version: Version | None) -> tuple[Any, bool]:
        from google.api_core.exceptions import NotFound, PreconditionFailed

        blob = self._blob(path)
        blob.reload()
        if version and version != (blob.size, blob.crc32c):
            raise changed(path)
        generation = blob.generation

        def request(first: int, last: int) -> bytes:
            try:
                return blob.download_as_bytes(
                    start=first,
                    end=last,
                    raw_download=True,
                    if_generation_match=generation,
                    checksum=None,
                )
            except (NotFound, PreconditionFailed) as error:
                raise changed(path) from error

        return _Ranges(blob.size, request), blob.content_encoding == "gzip"

    def _put(self, path: str, data: bytes) -> None:
        self._blob(path).upload_from_file(io.BytesIO(data), size=len(data))

    def _begin_parts(self, path: str) -> Any:
        return self._blob(path).open("wb", chunk_size=UPLOAD_PART_BYTES, ignore_flush=True)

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
        try:
            head = key and self.client.head_object(Bucket=bucket, Key=key)
        except self.client.exceptions.ClientError as error:
            if _status(error) == 404:
                return None
            if _status(error) != 403:
                raise
            # Where listing is allowed under a prefix only, a missing key is forbidden too.
            page = self.client.list_objects_v2(Bucket=bucket, Prefix=key, MaxKeys=1)
            return next((each for each in self._entries(bucket, page) if each.path == path), None)
        return Entry(path, head["ContentLength"], head["ETag"]) if head else None

    def walk(self, folder: str) -> Iterator[Entry]:
        bucket, prefix = _bucket_and_key(folder)
        pages = self.client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=prefix)
        for page in pages:
            yield from self._entries(bucket, page)

    @staticmethod
    def _entries(bucket: str, page: dict[str, Any]) -> Iterator[Entry]:
        for item in page.get("Contents", ()):
            yield Entry(f"s3://{bucket}/{item['Key']}", item["Size"], item["ETag"])

    def open(self, path: str, version: Version | None) -> tuple[Any, bool]:
        place = dict(zip(("Bucket", "Key"), _bucket_and_key(path), strict=True))
        head = self.client.head_object(**place)
        if version and version != (head["ContentLength"], head["ETag"]):
            raise changed(path)

        def request(first: int, last: int) -> bytes:
            wanted = {"Range": f"bytes={first}-{last}", "IfMatch": head["ETag"]}
            try:
                return self.client.get_object(**place, **wanted)["Body"].read()
            except self.client.exceptions.ClientError as error:
                if _status(error) in (404, 412):
                    raise changed(path) from error
                raise

        return _Ranges(head["ContentLength"], request), "gzip" in head.get("ContentEncoding", "")

    def _put(self, path: str, data: bytes) -> None:
        bucket, key = _bucket_and_key(path)
        self.client.put_object(Bucket=bucket, Key=key, Body=data)

    def _begin_parts(self, path: str) -> Any:
        from smart_open.s3 import MultipartWriter

        bucket, key = _bucket_and_key(path)
        return MultipartWriter(bucket, key, part_size=UPLOAD_PART_BYTES, client=self.client)

    def delete(self, path: str) -> None:
        bucket, key = _bucket_and_key(path)
        self.client.delete_object(Bucket=bucket, Key=key)


def _status(error: Any) -> int:
    return error.response["ResponseMetadata"]["HTTPStatusCode"]
