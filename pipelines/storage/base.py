"""What every kind of storage offers."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import IO, NamedTuple, Protocol

from morph.errors import MorphError

type Version = tuple[int, str]  # an entry's size and mark


class Entry(NamedTuple):
    path: str
    size: int
    modified: str
    is_link: bool = False


class Store(Protocol):
    def stat(self, path: str) -> Entry | None:
        """The file at exactly this path, if there is one."""

    def walk(self, folder: str) -> Iterator[Entry]:
        """Every file below a folder, whose name ends in a slash."""

    def open(self, path: str, version: Version | None) -> tuple[IO[bytes], bool]:
        """The stored bytes, and whether they have gzip content encoding."""

    def create(self, path: str) -> AbstractContextManager[IO[bytes]]:
        """A file that appears only once the block has ended without an exception."""

    def delete(self, path: str) -> None: ...


def changed(path: str) -> MorphError:
    return MorphError(f"{path}: the file changed while the job ran; run it again with --update")
