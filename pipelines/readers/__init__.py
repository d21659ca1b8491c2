"""From files to batches of words: one reader a format, over any byte range of a file."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any

from morph.archives import compression_of
from morph.pipelines import storage
from morph.pipelines.readers import (
    conllu,
    csv,
    html,
    jsonl,
    parquet,
    spool,
    srt,
    text,
    vertical,
    xml,
)
from morph.pipelines.readers.options import InputOptions
from morph.pipelines.readers.source import BOM, Block, Format, Source, Span
from morph.text.batch import Read
from morph.text.documents import read_documents
from morph.tokenizer import Tokenizer

__all__ = ["InputOptions", "Span", "blocks", "opened", "read", "read_blocks"]

# In the order in which they look at a file's beginning.
FORMATS = (
    *(parquet.FORMAT, jsonl.FORMAT, vertical.VRT, html.FORMAT, xml.FORMAT, srt.FORMAT),
    *(conllu.FORMAT, csv.FORMAT, vertical.TOKENS, text.FORMAT),
)
BY_NAME = {format.name: format for format in FORMATS}
BY_EXTENSION = {extension: format for format in FORMATS for extension in format.extensions}


def named_format(name: str, options: InputOptions) -> Format | None:
    """By `--format`, or else by the file's extension."""
    plain = os.path.splitext(name)[0] if compression_of(name) else name
    by_extension = BY_EXTENSION.get(os.path.splitext(plain)[1].lower())
    return BY_NAME[options.format] if options.format else by_extension


@contextmanager
def opened(
    span: Span, options: InputOptions, stream: IO[bytes] | None = None
) -> Iterator[tuple[Format, Source]]:
    with stream or storage.open_stream(span.path, span.version) as file:
        source = Source(span, file, InputOptions() if span.is_spool else options)
        format = spool.FORMAT if span.is_spool else named_format(span.source, options)
        if format is None:
            head = source.head.replace(BOM, b"").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
            format = next(each for each in FORMATS if each.recognises(head))
        if format not in (parquet.FORMAT, spool.FORMAT):
            source.check_is_text()
        yield format, source


def blocks(spans: Iterable[Span], options: InputOptions) -> Iterator[Block]:
    """What belongs to these byte ranges. Ranges that tile a file share out all of it."""
    for span in spans:
        with opened(span, options) as (format, source):
            yield from format.blocks(source)


def read(spans: Iterable[Span], options: InputOptions, tokenizer: Tokenizer) -> Iterator[Read]:
    return read_blocks(blocks(spans, options), options, tokenizer)


def read_blocks(
    found: Iterable[Block], options: InputOptions, tokenizer: Tokenizer
) -> Iterator[Read]:
    """Documents that follow one another are tokenized together, from whatever files."""
    rest, parse = iter(found), None

    def until_parse() -> Iterator[Any]:
        nonlocal parse
        parse = None
        for block in rest:
            if callable(block):
                parse = block
                return
            yield block

    while True:
        yield from read_documents(until_parse(), options.line_breaks, tokenizer)
        if parse is None:
            return
        yield from parse(tokenizer)
