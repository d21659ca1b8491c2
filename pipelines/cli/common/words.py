"""What `analyze` and `generate` share: words in, a table or JSON Lines out."""

import argparse
import codecs
import json
import sys
from collections.abc import Iterable, Iterator, Sequence

from morph.analysis import Analysis, Form
from morph.errors import MorphError

BLOCK = 1 << 18  # bytes; also the longest word


def add_word_options(parser: argparse.ArgumentParser, name: str) -> None:
    parser.add_argument("words", nargs="*", metavar=name, help="default: read standard input")
    parser.add_argument("--json", action="store_true", help="print JSON Lines, not a table")
    parser.add_argument("--encoding", default="utf-8", help="of standard input (default: utf-8)")


def word_blocks(args: argparse.Namespace) -> Iterator[list[str]]:
    """The words as soon as they arrive, so that a program can talk to us through a pipe."""
    if args.words:
        yield list(map(checked_word, args.words))
        return
    try:
        decoder, rest = codecs.getincrementaldecoder(args.encoding)(), ""
        while data := sys.stdin.buffer.read1(BLOCK):  # type: ignore[union-attr]
            if data.startswith(codecs.BOM_UTF8):  # which beats --encoding
                decoder = codecs.getincrementaldecoder("utf-8")()
            text = rest + decoder.decode(data).replace("\ufeff", "")
            words = text.split()
            rest = words.pop() if words and not text[-1].isspace() else ""
            if len(rest) > BLOCK:
                raise MorphError(f"standard input has a word of over {BLOCK:,} characters")
            yield words
        yield (rest + decoder.decode(b"", final=True)).split()
    except UnicodeError as error:
        raise MorphError(f"standard input is not {args.encoding}: name its --encoding") from error
    except LookupError as error:
        raise MorphError(f"--encoding: {error}") from error


def checked_word(argument: str) -> str:
    try:
        argument.encode()
    except UnicodeEncodeError:
        raise MorphError(
            f"{argument!a} is not valid Unicode; the terminal must use UTF-8"
        ) from None
    return argument


def json_line(key: str, word: str, name: str, rows: Sequence[Analysis] | Sequence[Form]) -> str:
    return json.dumps({key: word, name: [row._asdict() for row in rows]}, ensure_ascii=False) + "\n"


def write(texts: Iterable[str]) -> None:
    sys.stdout.buffer.write("".join(texts).encode())
    sys.stdout.flush()
