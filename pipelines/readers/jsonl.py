"""JSON Lines: an object a line, with a document's text in one of its fields."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from morph.arrays.buffers import to_utf8
from morph.pipelines.readers.source import BOM, Block, Format, Source
from morph.text.batch import Reject, count_words, excerpt
from morph.text.documents import Document
from morph.text.fields import as_text
from morph.text.utf8 import bad_byte_cause

MAX_LINE_BYTES = 1 << 25
JSON = re.compile(rb'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
WHOLE_JSON = re.compile(rb"\s*(\[|\{\s*?\n)")
# Tabs and other control characters are often left unescaped, and do no harm.
decode = json.JSONDecoder(strict=False).decode


def lines(source: Source, longest: int) -> Iterator[tuple[int, bytes] | Reject]:
    """Each line of the source's span, with its offset."""
    head = source.head
    end = b"\r" if b"\r" in head.rstrip() and b"\n" not in head else b"\n"
    for offset, content in source.parts(
        lambda data, begin, stop: data.find(end, max(begin - 1, 0), stop - 1) + 1 or -1
    ):
        yield from _split(source, content, offset, end, longest)


def _split(
    source: Source, content: Iterable[bytes], offset: int, end: bytes, longest: int
) -> Iterator[tuple[int, bytes] | Reject]:
    """Holds no more of a line than the limit."""
    kept: list[bytes] = []
    size = words_dropped = 0
    last = b""
    for piece in chain(content, [end]):
        *whole, rest = piece.split(end)
        for part, ends_line in (*((line, True) for line in whole), (rest, False)):
            if size <= longest:
                kept.append(part)
            else:
                words_dropped += count_words(part, last)
            size, last = size + len(part), part[-1:] or last
            if not ends_line:
                continue
            line = b"".join(kept)
            if size <= longest:
                yield offset, line
            else:
                cause = f"a line of over {longest >> 20} MB; save it as a text file"
                words = count_words(line) + words_dropped
                yield source.reject(offset, f"byte {offset}", cause, excerpt(line), words)
            offset += size + 1
            kept, size, words_dropped = [], 0, 0


def blocks(source: Source) -> Iterator[Block]:
    head = source.head.removeprefix(BOM)
    if WHOLE_JSON.match(head):
        raise source.error(
            "this is one JSON value, not JSON Lines;"
            " write one object a line, for example with jq -c"
        )
    first_line = len(source.head) - len(head.lstrip())
    for item in lines(source, MAX_LINE_BYTES):
        if isinstance(item, Reject):
            yield item
            continue
        start, line = item
        try:
            if text := line.decode().lstrip("\ufeff").strip(" \t\r\n\x1a"):
                yield _document(source, start, decode(text), len(line))
        except (ValueError, KeyError, RecursionError) as error:
            cause = _cause(error, line)
            # In a file's first record this is a wrong setting rather than a stray fault.
            if isinstance(error, KeyError) and start <= first_line:
                raise source.error(
                    f"byte {start}: {cause}; name one with {error.args[1]}"
                ) from None
            yield source.reject(start, f"byte {start}", cause, excerpt(line), count_words(line))


def _cause(error: Exception, line: bytes) -> str:
    if isinstance(error, UnicodeDecodeError):
        return bad_byte_cause(line[error.start])
    if isinstance(error, json.JSONDecodeError):
        return f"not JSON: {error.msg.removesuffix(' at')} at character {error.pos}"
    return error.args[0]


def _document(source: Source, offset: int, record: object, size: int) -> Document:
    if not isinstance(record, dict):
        raise ValueError("not a JSON object")
    text_column, id_column = source.options.text_column, source.options.id_column
    text = _field(record, text_column, "--text-column")
    if not isinstance(text, str | None):
        raise ValueError(f"the field {text_column!r} is not a string")
    name = str(offset) if id_column is None else as_text(_field(record, id_column, "--id-column"))
    if text_column in record:
        del record[text_column]
    else:
        holder, _, last = text_column.rpartition(".")
        del _field(record, holder, "--text-column")[last]
    record.pop(id_column, None)
    content = to_utf8(text or "")
    place = f"the line at byte {offset}"
    return Document(
        source.name,
        offset,
        place,
        name,
        content,
        record,
        is_cell=True,
        extra_bytes=size - len(content),
    )


def _field(record: dict[str, Any], name: str, flag: str) -> Any:
    """`meta.url` is a field of that name, or else the `url` inside `meta`."""
    if name in record:
        return record[name]
    value: Any = record
    for key in name.split("."):
        if not isinstance(value, dict) or key not in value:
            raise KeyError(f"no field {name!r} among {', '.join(map(repr, record))[:500]}", flag)
        value = value[key]
    return value


OPTIONS = {"encoding", "line_breaks", "text_column", "id_column"}
FORMAT = Format("jsonl", (".jsonl", ".ndjson", ".json"), JSON.match, blocks, OPTIONS)
