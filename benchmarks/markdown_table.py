"""Prints a benchmark's results as a Markdown table."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any


def _cell(value: Any) -> str:
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:,.2f}"
    return "" if value is None else str(value)


def print_table(rows: Sequence[Mapping[str, Any]], page: Path | None = None) -> None:
    """The rows' keys are the headings. They replace the page's table that has the same ones."""
    if not rows:
        return
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    lines = [headings, ["---"] * len(headings)]
    lines += [[_cell(row.get(heading)) for heading in headings] for row in rows]
    table = [f"| {' | '.join(line)} |" for line in lines]
    print(*table, "", sep="\n", flush=True)
    if page:
        blocks = page.read_text(encoding="utf-8").rstrip().split("\n\n")
        old = [block for block in blocks if block.startswith(f"{table[0]}\n")]
        if not old or len(old[0].splitlines()) > len(table):
            raise SystemExit(f"{page} has no such table, or has more rows in it: left as it was")
        blocks[blocks.index(old[0])] = "\n".join(table)
        page.write_text("\n\n".join(blocks) + "\n", encoding="utf-8")
