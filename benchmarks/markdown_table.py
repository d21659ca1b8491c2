"""Prints a benchmark's results as a Markdown table."""

from collections.abc import Mapping, Sequence
from typing import Any


def _cell(value: Any) -> str:
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:,.2f}"
    return "" if value is None else str(value)


def print_table(rows: Sequence[Mapping[str, Any]]) -> None:
    """The rows' keys are the headings."""
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    lines = [headings, ["---"] * len(headings)]
    lines += [[_cell(row.get(heading)) for heading in headings] for row in rows]
    print(*(f"| {' | '.join(line)} |" for line in lines), "", sep="\n", flush=True)
