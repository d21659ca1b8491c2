"""Times morph and its peers in turn, pinned to one core, and prints ratios and peak memory.

python benchmarks/speed.py --data DIR [--peers RUNNER] [--only ROW...] [--chart FILE.svg]

RUNNER is called as `RUNNER morfologik|omorfi TOKENS OUT`, with one token a line in TOKENS. The
rows about Python need simplemma, morfeusz2 and libvoikko, and the web text needs wordfreq.
"""

import argparse
import json
import lzma
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from html import escape
from pathlib import Path
from typing import Any, NamedTuple

from markdown_table import print_table
from processes import Command, Run, annotate, measure

STEP = [sys.executable, Path(__file__).with_name("speed_steps.py")]
PACKED = {"pl-novels": "text/pl-novels.txt.xz", "fi-law": "text/fi-law.txt.xz"}
PROGRAMS = {"pl": "Morfologik", "fi": "OMorFi"}
CONLLU_WORDS = 10_000_000
SECONDS_OF_REPEATS = 30


class Result(NamedTuple):
    words: int
    seconds: float
    megabytes: int


class Row(NamedTuple):
    case: str
    ours: Result
    peer: str = ""
    theirs: Result | None = None
    floor: Result | None = None

    def cells(self) -> dict[str, Any]:
        ours, theirs = self.ours, self.theirs
        return {
            "case": self.case,
            "words": ours.words,
            "seconds": ours.seconds,
            "words/s": round(ours.words / ours.seconds),
            "peak MB": ours.megabytes,
            "against": self.peer if theirs else None,
            "its words/s": theirs and round(theirs.words / theirs.seconds),
            "its MB": theirs and theirs.megabytes,
            "times as fast": theirs and theirs.seconds / ours.seconds,
            "times the floor": self.floor and ours.seconds / self.floor.seconds,
        }


class Bench:
    def __init__(self, data: Path, scratch: Path, runner: Path | None, repeats: int) -> None:
        self._data, self._scratch, self._runner, self._repeats = data, scratch, runner, repeats
        self._output = scratch / "output"
        self._programs: dict[str, Run] = {}

    def against_program(self, name: str, layout: str = "nested") -> Row:
        """Both rates count our words, so their ratio is that of the times for the same text."""
        language, flags = name[:2], ("--layout", layout)
        ours = self._annotate(self._text(name), language, *flags)
        floor = self._annotate(self._text(name), language, *flags, via=[*STEP, "floor"])
        theirs = None
        if self._runner:
            if name not in self._programs:
                command = [self._runner, PROGRAMS[language].lower(), self._tokens(name)]
                self._programs[name] = self._median([*command, self._scratch / "readings"])
                (self._scratch / "readings").unlink()
            theirs = Result(
                ours.words, self._programs[name].seconds, self._programs[name].megabytes
            )
        return Row(f"{name}, {layout}", ours, PROGRAMS[language], theirs, floor)

    def disambiguated(self, name: str) -> Row:
        result = self._annotate(self._text(name), name[:2], "--disambiguate")
        return Row(f"{name}, `--disambiguate`", result)

    def conllu(self) -> Row:
        treebank, path = (self._data / "pl/pdb-dev.conllu").read_bytes(), self._scratch / "a.conllu"
        words = sum(line.split(b"\t")[0].isdigit() for line in treebank.splitlines())
        with path.open("wb") as file:
            file.writelines([treebank] * (CONLLU_WORDS // words + 1))
        floor = self._annotate(path, "pl", via=[*STEP, "floor"])
        return Row("CoNLL-U: copies of PDB dev", self._annotate(path, "pl"), floor=floor)

    def two_workers(self, copies: int) -> Row:
        path = self._scratch / "copies.txt"
        with path.open("wb") as file:
            for _ in range(copies):
                with self._text("pl-novels").open("rb") as text:
                    shutil.copyfileobj(text, file)
        one, two = (self._annotate(path, "pl", workers=count) for count in (1, 2))
        return Row(f"{copies} × pl-novels, two workers on two cores", two, "one worker", one)

    def one_sentence(self) -> Row:
        path = self._scratch / "sentence.txt"
        path.write_text("Kirjastonhoitaja blorpasi eilen kylän tietokisaan.\n", encoding="utf-8")
        return Row("a one-sentence file", self._annotate(path, "fi"))

    def in_python(self, step: str, how: str, name: str, peer: str) -> Row:
        ours, theirs = (self._step(step, n, name[:2], self._tokens(name)) for n in ("morph", peer))
        return Row(f"`analyze()` {how}, {name}", ours, peer, theirs)

    def guesser(self, name: str) -> Row:
        result = self._step("guesser", name[:2], self._tokens(name))
        return Row(f"distinct words that reach the guesser, {name[:2]}", result)

    def _text(self, name: str) -> Path:
        path = self._scratch / f"{name}.txt"
        if not path.exists() and name in PACKED:
            with lzma.open(self._data / PACKED[name]) as packed, path.open("wb") as plain:
                shutil.copyfileobj(packed, plain)
        elif not path.exists():
            measure([*STEP, "web_text", path])
        return path

    def _tokens(self, name: str) -> Path:
        path = self._scratch / f"{name}.tokens"
        if not path.exists():
            measure([*STEP, "tokens", name[:2], self._text(name), path])
        return path

    def _annotate(
        self, path: Path, model: str, *flags: str, workers: int = 1, via: Command = ()
    ) -> Result:
        program, *arguments = annotate(path, model, self._output, *flags, "--workers", workers)
        run = self._median([*(via or [program]), *arguments], workers)
        words = json.loads((self._output / "_metrics.json").read_text())["words"]
        return Result(words, run.seconds, run.megabytes)

    def _step(self, *arguments: str | Path) -> Result:
        """A step that times its own work, after loading its model."""
        run = self._median([*STEP, *arguments], key=lambda run: float(run.printed.split()[-1]))
        words, seconds = run.printed.split()[-2:]
        return Result(int(words), float(seconds), run.megabytes)

    def _median(
        self, command: Command, cores: int = 1, key: Callable[[Run], float] = lambda r: r.seconds
    ) -> Run:
        runs: list[Run] = []
        while len(runs) < self._repeats and sum(run.seconds for run in runs) < SECONDS_OF_REPEATS:
            shutil.rmtree(self._output, ignore_errors=True)
            runs.append(measure(command, cores))
        return sorted(runs, key=key)[(len(runs) - 1) // 2]


def _python(step: str, how: str, name: str, peer: str) -> Callable[[Bench], Row]:
    return partial(Bench.in_python, step=step, how=how, name=name, peer=peer)


ROWS: dict[str, Callable[[Bench], Row]] = {
    "pl-nested": partial(Bench.against_program, name="pl-novels"),
    "pl-compact": partial(Bench.against_program, name="pl-novels", layout="compact"),
    "fi-law": partial(Bench.against_program, name="fi-law"),
    "fi-web": partial(Bench.against_program, name="fi-web"),
    "conllu": Bench.conllu,
    "context-pl": partial(Bench.disambiguated, name="pl-novels"),
    "context-fi": partial(Bench.disambiguated, name="fi-law"),
    "workers": partial(Bench.two_workers, copies=1),
    "workers-long": partial(Bench.two_workers, copies=5),
    "sentence": Bench.one_sentence,
    "guesser-pl": partial(Bench.guesser, name="pl-novels"),
    "guesser-fi": partial(Bench.guesser, name="fi-law"),
    "list-pl": _python("in_list", "on a list", "pl-novels", "simplemma"),
    "list-fi": _python("in_list", "on a list", "fi-law", "simplemma"),
    "single-pl": _python("singly", "word by word", "pl-novels", "Morfeusz 2"),
    "single-fi": _python("singly", "word by word", "fi-law", "Voikko"),
}


def chart(rows: list[Row]) -> str:
    """A pair of bars for each row that has a peer, with each pair on a scale of its own."""
    shapes, y = [], 8
    for case, ours, peer, theirs, _ in rows:
        if theirs is None or peer == "one worker":
            continue
        title = f"{case.replace('`', '')}: {theirs.seconds / ours.seconds:.1f} × {peer}"
        shapes.append(f'<text x="10" y="{y + 16}" font-weight="bold">{escape(title)}</text>')
        y += 24
        for name, result, colour in (("morph", ours, "#1f6feb"), (peer, theirs, "#afb8c1")):
            width = 420 * min(ours.seconds, theirs.seconds) / result.seconds
            shapes += [
                f'<text x="10" y="{y + 12}">{escape(name)}</text>',
                f'<rect x="95" y="{y}" width="{width:.0f}" height="15" fill="{colour}"/>',
                f'<text x="{width + 101:.0f}" y="{y + 12}">'
                f"{result.words / result.seconds:,.0f} words/s</text>",
            ]
            y += 18
        y += 6
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="660" height="{y + 4}" font-size="13"'
        ' font-family="sans-serif">\n<rect width="100%" height="100%" fill="white"/>\n'
        + "\n".join(shapes)
        + "\n</svg>\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--peers", type=Path, metavar="RUNNER", help="runs Morfologik and OMorFi")
    parser.add_argument("--only", nargs="+", choices=ROWS, default=ROWS)
    parser.add_argument("--repeats", type=int, default=3, help="for a median; fewer of slow runs")
    parser.add_argument("--chart", type=Path, metavar="FILE.svg")
    args = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.data, Path(scratch), args.peers and args.peers.resolve(), args.repeats)
        for name in args.only:
            rows.append(ROWS[name](bench))
            print(f"{name}: {rows[-1].ours.seconds:.2f} s", file=sys.stderr)
    print_table([row.cells() for row in rows])
    if args.chart:
        args.chart.write_text(chart(rows), encoding="utf-8")


if __name__ == "__main__":
    main()
