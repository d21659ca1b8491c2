"""The lines of a training file, freed of what editors and operating systems add."""

import codecs
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from io import TextIOWrapper
from pathlib import Path
from typing import IO, Any, NamedTuple

from morph.archives import compression_of, decompressed
from morph.errors import MorphError

BLOCK_CHARACTERS = 1 << 22
MAX_LINE_CHARACTERS = 1 << 24
MAX_WORD_CHARACTERS = 1000
NULL_FLUSH = re.compile(r"(?<![^\]$\s])\0+")  # as `lt-proc -z` ends each piece of its output

Opener = Callable[[str], IO[bytes]]  # gives a file's bytes, decompressed


class Block(NamedTuple):
    """Whole lines, joined by line feeds."""

    path: str
    first_line: int
    text: str

    def error(self, index: int, cause: str) -> MorphError:
        return line_error(self.path, self.first_line + index, cause)


def line_error(path: str, line: int, cause: str) -> MorphError:
    return MorphError(f"{path}, line {line}: {cause}")


def open_local(path: str) -> IO[bytes]:
    return decompressed(Path(path).open("rb"), compression_of(path))


def clean(text: str) -> str:
    text = text.replace("\ufeff", "").replace("\xad", "").replace("\xa0", " ")
    return unicodedata.normalize("NFC", text)


def read_blocks(path: str, encoding: str = "utf-8", opener: Opener = open_local) -> Iterator[Block]:
    line = 1
    try:
        file: Any = opener(path)
        has_mark = file.peek(3).startswith(codecs.BOM_UTF8)  # which beats --encoding
        with TextIOWrapper(file, "utf-8" if has_mark else encoding) as stream:
            while text := stream.read(BLOCK_CHARACTERS):
                rest = stream.readline(MAX_LINE_CHARACTERS)
                if len(rest) == MAX_LINE_CHARACTERS:
                    cause = f"the line is longer than {MAX_LINE_CHARACTERS:,} characters"
                    raise line_error(path, line + text.count("\n"), cause)
                text = NULL_FLUSH.sub("", text + rest) if "\0" in text + rest else text + rest
                if "\0" in text:
                    raise MorphError(f"{path}: is not {encoding} text; see --encoding")
                block = Block(path, line, clean(text))
                line += block.text.count("\n")
                yield block
    except UnicodeError as error:
        raise MorphError(f"{path}: is not {encoding} text; name its --encoding") from error
    except LookupError as error:
        raise MorphError(f"--encoding: {error}") from error
    except MorphError:
        raise
    except Exception as error:  # the decompressors' errors share no base
        cause = getattr(error, "strerror", None) or str(error)
        raise MorphError(f"{path}: cannot be read: {cause}") from error


def numbered_lines(blocks: Iterable[Block]) -> Iterator[tuple[str, int, str]]:
    """Each line with its file and number."""
    for block in blocks:
        for number, line in enumerate(block.text.removesuffix("\n").split("\n"), block.first_line):
            yield block.path, number, line
