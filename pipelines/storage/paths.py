"""Paths and URLs, and the names of our own temporary files."""

import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager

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


@contextmanager
def explained(path: str, cause: str = "") -> Iterator[None]:
    """Names the file in whatever a cloud client or a decompressor raises; they share no base."""
    try:
        yield
    except MorphError:
        raise
    except Exception as error:
        raise MorphError(f"{path}: {cause}{cause_of(error)}") from error
