"""Tells a file's format and hands it to that reader."""

import importlib
import os
import re
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import pyarrow as pa

from morph.errors import MorphError
from morph.pipelines import storage
from morph.pipelines.readers.options import InputOptions
from morph.pipelines.readers.source import BOM, Source, StreamReader
from morph.text.batch import Block, WordBatch

if TYPE_CHECKING:
    from morph.tokenizer import Tokenizer

EXTENSIONS = {
    ".conllu": "conllu",
    ".conllup": "conllu",
    ".conll": "conllu",
    ".cupt": "conllu",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".parquet": "parquet",
    ".pq": "parquet",
}
# A declaration of columns, or a first word: after a comment of the format's own, or with ten
# columns, or with what an editor left of them.
CONLLU = re.compile(
    rb"^#\s*global\.columns\s*="
    rb"|^# ?(sent_id|text) ?=.*\n\s{0,9}1(-\d+)?[\t ]"
    rb"|^1(\t[^\t\n]+){5}\t(\d+|_)(\t[^\t\n]+){3}\s{0,9}$"
    rb"|^1( +\S+){5} +(\d+|_) +\S+ +\S+ +(_|\S+=\S+)\s{0,9}$",
    re.MULTILINE,
)
JSON = re.compile(rb'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')


def _is_compressed(path: str) -> bool:
    return storage.File(path, path, 0, "").compression is not None


def _named_format(path: str, options: InputOptions) -> str | None:
    name = storage.File(path, path, 0, "").plain_name
    return options.format or EXTENSIONS.get(os.path.splitext(name)[1].lower())


def _format(source: Source, options: InputOptions) -> str:
    if named := _named_format(source.path, options):
        return named
    if source.is_parquet:
        return "parquet"
    head = source.head.replace(BOM, b"").replace(b"\r", b"\n")
    if JSON.match(head):
        return "jsonl"
    return "conllu" if CONLLU.search(head) else "text"


def detect_format(path: str, options: InputOptions) -> str:
    """By `--format`, then by the file's extension, then by its beginning."""
    if named := _named_format(path, options):
        return named
    with storage.open_stream(path) as file:
        return _format(Source(path, file, options), options)


def can_split(path: str, options: InputOptions) -> bool:
    """Whether a range of the file can be read without all that comes before it."""
    return options.is_utf8 and not _is_compressed(path)


def blocks(
    path: str, options: InputOptions, start: int = 0, end: int | None = None
) -> Iterator[Block]:
    """The parts of a file that belong to a byte range. Ranges that tile a file share all of it."""
    if _named_format(path, options) != "parquet":
        with storage.open_stream(path) as file:
            source = Source(path, file, options)
            name = _format(source, options)
            if name != "parquet":
                source.refuse_binary()
                module = importlib.import_module(f"{__package__}.{name}")
                reader: StreamReader = module.Reader(source, options)
                for offset, content in source.parts(start, end, reader.find_cut):
                    yield Block(offset, partial(reader.parse, content, offset))
                return
    if _is_compressed(path):
        raise MorphError(f"{path}: Parquet cannot be read inside an archive; unpack the file")
    from morph.pipelines.readers.parquet import row_groups

    yield from row_groups(path, options, start, end)


def read(
    path: str,
    options: InputOptions,
    tokenizer: Tokenizer,
    start: int = 0,
    end: int | None = None,
) -> Iterator[WordBatch]:
    """The sentences that belong to a byte range."""
    for block in blocks(path, options, start, end):
        yield from block.parse(tokenizer)


def read_texts(
    texts: pa.Array, ids: pa.Array | None, options: InputOptions, tokenizer: Tokenizer
) -> Iterator[WordBatch]:
    """The sentences of documents in memory, keyed as the rows of a Parquet file are."""
    from morph.pipelines.readers.documents import read_documents, rows

    return read_documents(rows(texts, ids, 0), options, tokenizer)
