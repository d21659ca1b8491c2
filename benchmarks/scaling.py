"""Time and memory of `morph annotate` as its input grows, and on input at the limits.

python benchmarks/scaling.py --data DIR [--only NAME...]
"""

import argparse
import json
import lzma
import random
import shutil
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from itertools import repeat
from pathlib import Path

from markdown_table import print_table
from processes import annotate, measure

MEGABYTE = 1 << 20
REJECTED = 3


def novels(data: Path, copies: int) -> Iterator[bytes]:
    for _ in range(copies):
        with lzma.open(data / "text/pl-novels.txt.xz") as file:
            yield from iter(partial(file.read, MEGABYTE), b"")


def one_line(data: Path) -> Iterator[bytes]:
    return (block.replace(b"\n", b" ") for block in novels(data, 2))


def new_words(_: Path) -> Iterator[bytes]:
    rng = random.Random(0)
    letters = bytes(b"abcdeiklmnoprstu"[byte % 16] for byte in range(256))
    for _ in range(200):
        block = bytearray(rng.randbytes(110_000).translate(letters))
        block[10::11] = b" " * 10_000
        yield bytes(block)


CASES: dict[str, tuple[str, Callable[[Path], Iterator[bytes]]]] = {
    "10M": ("pl-novels", partial(novels, copies=1)),
    "100M": ("ten copies of it", partial(novels, copies=10)),
    "line": ("two copies on one line", one_line),
    "word": ("a word of 100 MB", lambda _: repeat(b"a" * MEGABYTE, 100)),
    "unpunctuated": ("no punctuation", lambda _: repeat(b"ala ma kota " * 10_000, 400)),
    "new-words": ("every word new", new_words),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES)
    args = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        source, output = Path(scratch, "in.txt"), Path(scratch, "out")
        for name, blocks in map(CASES.__getitem__, args.only):
            with source.open("wb") as file:
                file.writelines(blocks(args.data))
            run = measure(annotate(source, "pl", output, "--workers", 1), statuses=(0, REJECTED))
            metrics = json.loads((output / "_metrics.json").read_text("utf-8"))
            shutil.rmtree(output)
            rows.append(
                {
                    "input": name,
                    "MB": source.stat().st_size // MEGABYTE,
                    "words": metrics["words"],
                    "rejected": metrics["rejected_words"],
                    "seconds": run.seconds,
                    "CPU seconds": run.cpu_seconds,
                    "peak MB": run.megabytes,
                }
            )
    print_table(rows)


if __name__ == "__main__":
    main()
