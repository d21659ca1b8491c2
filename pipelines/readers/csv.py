"""CSV and TSV as spreadsheets save them: a document a row.

Python's reader is used for its strict mode. Arrow's lets one stray quote swallow the next rows.
"""

import csv
import io
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from morph.pipelines.readers.source import Block, Format, Source, lines_of
from morph.text.batch import count_words, excerpt
from morph.text.documents import ROW_SHIFT, Document
from morph.text.utf8 import ESCAPED, bad_byte_cause

DELIMITERS = ",;\t"
BLANKS = DELIMITERS + ' "\r\n\x1a'
MAX_ROW_BYTES = 1 << 25
TITLE_ROWS = 30  # the most that may stand above the header


class Header(NamedTuple):
    delimiter: str
    row: int
    cells: list[str]


class Row(NamedTuple):
    line: int
    cells: list[str] | None  # None if its quotes are unbalanced
    text: str  # as it was written


def _lines(source: Source) -> Iterator[str]:
    for piece in lines_of(source.whole(), MAX_ROW_BYTES):
        if len(piece) > MAX_ROW_BYTES and not piece.endswith((b"\n", b"\r")):
            raise source.error(f"a line of over {MAX_ROW_BYTES >> 20} MB; save it as a text file")
        yield from _split(piece)


def _split(data: bytes) -> Iterator[str]:
    text = data.decode(errors="surrogateescape")
    return (line.lstrip("\ufeff") for line in io.StringIO(text, newline=""))


def _rows(lines: Iterator[str], delimiter: str) -> Iterator[Row]:
    """After a quote that never closes as it should, reading goes on at the next line."""
    again: deque[str] = deque()
    taken: list[str] = []

    def take() -> str | None:
        line = again.popleft() if again else next(lines, None)
        taken.extend(() if line is None else (line,))
        return line

    csv.field_size_limit(max(MAX_ROW_BYTES, csv.field_size_limit()))
    number, reader = 1, csv.reader(iter(take, None), delimiter=delimiter, strict=True)
    while True:
        try:
            cells: list[str] | None = next(reader)
        except StopIteration:
            return
        except csv.Error:
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
            # Programs write TSV with no quoting at all.
            cells = taken[0].rstrip("\r\n").split("\t") if delimiter == "\t" else None
            reader = csv.reader(iter(take, None), delimiter=delimiter, strict=True)
        yield Row(number, cells, "".join(taken))
        number += len(taken)
        taken.clear()


def _column(cells: list[str], name: str) -> int | None:
    """Where the name stands alone, as it is spelt or else in another case."""
    names = [cell.strip() for cell in cells]
    for spelt, wanted in ((names, name), ([each.casefold() for each in names], name.casefold())):
        if spelt.count(wanted) == 1:
            return spelt.index(wanted)
    return None


def _header(source: Source) -> Header:
    """The first row that names the text column, under the delimiter that best fits the rest."""
    found = []
    widest: list[str] = []
    for delimiter in DELIMITERS:
        rows = [
            row.cells or []
            for row in islice(_rows(_split(source.head), delimiter), 10 * TITLE_ROWS)
        ]
        for index, cells in enumerate(rows[:TITLE_ROWS]):
            widest = max(widest, [cell for cell in cells if cell], key=len)
            if _column(cells, source.options.text_column) is not None:
                fitting = sum(len(row) == len(cells) for row in rows[index:])
                found.append(
                    ((len(cells) > 1, fitting, len(cells), -index), Header(delimiter, index, cells))
                )
    if not found:
        names = ", ".join(repr(name[:40]) for name in widest[:50])
        raise source.error(
            f"no single column {source.options.text_column!r} among {names}; name the one with"
            " the text in a header row and with --text-column"
        )
    return max(found, key=lambda each: each[0])[1]


def _field_names(cells: list[str]) -> list[str]:
    names: list[str] = []
    for number, cell in enumerate(cells, 1):
        name = cell.strip() or "column"
        names.append(f"{name}_{number}" if name in names or not cell.strip() else name)
    return names


def blocks(source: Source) -> Iterator[Block]:
    if source.span.start or not source.head.decode(errors="replace").strip("\ufeff \t\r\n"):
        return
    header, id_column = _header(source), source.options.id_column
    names, width = _field_names(header.cells), len(header.cells)
    text_at = _column(header.cells, source.options.text_column)
    id_at = None if id_column is None else _column(header.cells, id_column)
    if id_column is not None and id_at is None:
        listed = ", ".join(map(repr, names))
        raise source.error(f"no single column {id_column!r} among {listed}; use --id-column")
    assert text_at is not None
    kept = [(at, name) for at, name in enumerate(names) if at not in (text_at, id_at)]
    unnamed = [name for at, name in kept if not header.cells[at].strip()]
    least = max(at for at, cell in enumerate(header.cells) if cell.strip()) + 1
    rows = islice(_rows(_lines(source), header.delimiter), header.row + 1, None)
    # Joined files repeat their header.
    filled = (row for row in rows if row.cells != header.cells and row.text.strip(BLANKS))
    for number, (line, cells, written) in enumerate(filled):
        key, place, cause = number << ROW_SHIFT, f"line {line}", ""
        if bad := not written.isascii() and ESCAPED.search(written):
            cause = bad_byte_cause(ord(bad[0]) & 0xFF)
        elif cells is None:
            cause = "a quoted cell is not closed where it ends"
        elif len(cells) < least or any(map(str.strip, cells[width:])):
            cause = f"the row has {len(cells)} cells, and the header {width}"
        else:
            cells += [""] * (width - len(cells))
            fields = {name: cells[at].strip() or None for at, name in kept}
            for name in unnamed:
                if fields[name] is None:
                    del fields[name]
            id = str(number) if id_at is None else cells[id_at].strip() or None
            text, extra = cells[text_at].encode(), len(written) - len(cells[text_at])
            yield Document(
                source.name,
                key,
                place,
                id,
                text,
                fields,
                is_cell=True,
                is_untyped=True,
                extra_bytes=extra,
            )
            continue
        data = written.encode(errors="surrogateescape")
        yield source.reject(key, place, cause, excerpt(data), count_words(data))


OPTIONS = {"encoding", "line_breaks", "text_column", "id_column"}
FORMAT = Format("csv", (".csv", ".tsv", ".tab"), lambda _: False, blocks, OPTIONS, has_cuts=False)
