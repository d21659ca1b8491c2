"""Time and memory of `morph annotate` as its input grows, and on input at the limits.

python benchmarks/scaling.py --data DIR [--only ROW...] [--page docs/speed.md]
"""

import lzma
import random
import shutil
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import repeat
from pathlib import Path

from markdown_table import print_table
from processes import Run, annotate, in_turn, measure, timing_parser

MEGABYTE = 1 << 20
REJECTED = 3


def novels(data: Path, copies: int) -> Iterator[bytes]:
    for _ in range(copies):
        with lzma.open(data / "text/pl-novels.txt.xz") as file:
            yield from iter(partial(file.read, MEGABYTE), b"")


def one_line(data: Path) -> Iterator[bytes]:
    return (block.replace(b"\n", b" ") for block in novels(data, 1))


def new_words(_: Path) -> Iterator[bytes]:
    rng = random.Random(0)
    letters = bytes(b"abcdeiklmnoprstu"[byte % 16] for byte in range(256))
    for _ in range(100):
        block = bytearray(rng.randbytes(110_000).translate(letters))
        block[10::11] = b" " * 10_000
        yield bytes(block)


CASES: dict[str, tuple[str, Callable[[Path], Iterator[bytes]]]] = {
    "copies": ("Ten copies of the novels", partial(novels, copies=10)),
    "line": ("The novels on one line", one_line),
    "word": ("A word of 100 MB", lambda _: repeat(b"a" * MEGABYTE, 100)),
    "unpunctuated": (
        "12M words without punctuation",
        lambda _: repeat(b"ala ma kota " * 10_000, 400),
    ),
    "new-words": ("1M words, all new", new_words),
}


def job(source: Path, output: Path) -> Run:
    shutil.rmtree(output, ignore_errors=True)
    return measure(annotate(source, "pl", output, "--workers", 1), statuses=(0, REJECTED))


def main() -> None:
    args = timing_parser(__doc__, list(CASES)).parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        source, output = Path(scratch, "in.txt"), Path(scratch, "out")
        for name, (label, blocks) in ((name, CASES[name]) for name in args.only):
            with source.open("wb") as file:
                file.writelines(blocks(args.data))
            run = in_turn({name: partial(job, source, output)}, args.repeats)[name]
            rows.append({"Extreme": label, "Seconds": f"{run.seconds:.1f}", "MB": run.megabytes})
    print_table(rows, args.page)


if __name__ == "__main__":
    main()
