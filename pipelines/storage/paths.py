"""Paths and URLs, and the names of our own temporary files."""

import os
import re
import uuid

from morph.errors import MorphError

# Exact, as a file that matches may be deleted.
PARTIAL_NAME = re.compile(r"_partial-[0-9a-f]{32}")
STAGED_FOLDER = "_staged"
STAGED_NAME = re.compile(rf"{STAGED_FOLDER}/[0-9a-f]{{16}}/(model|lexicon)/[^/]+")


def partial_name() -> str:
    return f"_partial-{uuid.uuid4().hex}"


def is_remote(path: str) -> bool:
    return "://" in path


def absolute(path: str) -> str:
    return path if is_remote(path) else os.path.abspath(path)


def join(folder: str, *names: str) -> str:
    return "/".join((folder.rstrip("/"), *names))


def cause_of(error: Exception) -> str:
    text = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return " ".join(text.split())


class explained:
    """Names the file in whatever a cloud client or a decompressor raises; they share no base."""

    def __init__(self, path: str, cause: str = "") -> None:
        self._path, self._cause = path, cause

    def __enter__(self) -> None:
        pass

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, Exception) and not isinstance(error, MorphError):
            raise MorphError(f"{self._path}: {self._cause}{cause_of(error)}") from error
