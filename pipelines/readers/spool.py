"""A large file with no cuts, such as CSV or XML, rewritten so that many workers can read it."""

import json
from collections.abc import Iterable, Iterator
from typing import IO

from morph.pipelines.readers.jsonl import lines
from morph.pipelines.readers.source import Block, Format, Source
from morph.text.batch import Reject
from morph.text.documents import Document


def write(found: Iterable[Block], sink: IO[bytes]) -> None:
    """A line for each: its other members as JSON and, after a tab, a document's escaped text."""
    sink.write(b"\n")  # which tells `lines` how they end
    for item in found:
        if isinstance(item, Document):
            text = item.text.replace(b"\x10", b"\x10.").replace(b"\n", b"\x10n")
            sink.write(b"%b\t%b\n" % (json.dumps((*item[:4], *item[5:])).encode(), text))
        else:
            sink.write(json.dumps(item).encode() + b"\n")


def blocks(source: Source) -> Iterator[Block]:
    for _, line in lines(source, 1 << 62):  # type: ignore[misc]
        members, tab, text = line.partition(b"\t")
        if members:
            values = json.loads(members)
            text = text.replace(b"\x10n", b"\n").replace(b"\x10.", b"\x10")
            yield Document._make((*values[:4], text, *values[4:])) if tab else Reject(*values)


FORMAT = Format("spool", (), lambda _: False, blocks, set())
