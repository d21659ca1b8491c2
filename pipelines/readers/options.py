"""How to read the input."""

import codecs
from dataclasses import dataclass
from functools import cache

from morph.errors import UsageError

FORMAT_NAMES = ("conllu", "text", "jsonl", "parquet", "csv", "xml", "html", "srt", "vrt", "tokens")


@dataclass(frozen=True)
class InputOptions:
    format: str | None = None  # None: by each file's name and content
    encoding: str = "utf-8"
    text_column: str = "text"
    id_column: str | None = None
    line_breaks: str = "auto"

    def __post_init__(self) -> None:
        if self.format not in (None, *FORMAT_NAMES):
            raise UsageError(f"--format {self.format}: choose from {', '.join(FORMAT_NAMES)}")
        try:
            "a".encode(self.encoding)
        except (LookupError, UnicodeError) as error:
            raise UsageError(f"--encoding {self.encoding}: no such text encoding") from error

    def given(self) -> set[str]:
        """The names of those that differ from their defaults and that some format ignores."""
        usual = vars(
            InputOptions(self.format, self.encoding if means_utf8(self.encoding) else "utf-8")
        )
        return {name for name, value in vars(self).items() if value != usual[name]}


@cache
def means_utf8(encoding: str) -> bool:
    return codecs.lookup(encoding).name in ("utf-8", "utf-8-sig")
