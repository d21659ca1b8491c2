"""Times morph and its peers in turn, and prints the first two tables of docs/speed.md.

python benchmarks/speed.py --data DIR [--only ROW...] [--page docs/speed.md] [--chart FILE.svg]
"""

import json
import lzma
import sys
import tempfile
from collections.abc import Callable, Iterable
from functools import partial
from html import escape
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from markdown_table import print_table
from peers import PEERS
from processes import Run, annotate_afresh, in_turn, measure, redirected, timing_parser

STEP = [sys.executable, Path(__file__).with_name("speed_steps.py")]
PEER = "peer"


class Text(NamedTuple):
    language: str
    path: str
    every: int  # line that is taken
    title: str


NOVELS = Text("pl", "text/pl-novels.txt.xz", 1, "Polish novels")
LAW = Text("fi", "text/fi-law.txt.xz", 1, "Finnish law")
WEB = Text("fi", "unlabelled/fi.txt.xz", 4, "Finnish web text")


class Job(NamedTuple):
    text: Text
    manner: str = ""
    flags: tuple[str, ...] = ()
    against: str | None = PEER  # or the job that has one worker where this has two
    is_repeated: bool = True


COMPACT, CONTEXT = ("--layout", "compact"), ("--disambiguate",)
JOBS = {
    "pl": Job(NOVELS),
    "pl-compact": Job(NOVELS, "compact", COMPACT),
    "pl-context": Job(NOVELS, "`--disambiguate`", CONTEXT),
    "pl-workers": Job(NOVELS, "two workers", (), "pl"),
    "pl-context-workers": Job(NOVELS, "`--disambiguate`, two workers", CONTEXT, "pl-context"),
    "fi": Job(LAW),
    "fi-context": Job(LAW, "`--disambiguate`", CONTEXT, None, is_repeated=False),
    "fi-web": Job(WEB),
}
# Steps of speed_steps.py, with their peers by language.
CALLS: dict[str, tuple[str, dict[str, str]]] = {
    "in_list": ("`analyze`, 1M running words", {"pl": "simplemma", "fi": "simplemma"}),
    "singly": ("`analyze`, a word a call", {"pl": "Morfeusz"}),
    "guessed": ("`analyze_batch`, distinct guessed words", {}),
    "sentences": ("`annotate`, a sentence a call", {}),
    "sentences_again": ("– once its words are cached", {}),
    "table": ("`annotate_texts`", {}),
    "in_spacy": ("The spaCy component", {}),
}


class Pair(NamedTuple):
    """For the chart."""

    title: str
    peer: str
    ours: float  # words a second
    theirs: float


class Bench:
    def __init__(self, data: Path, scratch: Path, has_peers: bool, repeats: int) -> None:
        self._data, self._scratch = data, scratch
        self._has_peers, self._repeats = has_peers, repeats
        self.pairs: list[Pair] = []

    def annotating(self, text: Text, names: list[str]) -> Iterable[dict[str, Any]]:
        """Both rates count our words, so their ratio is that of the times for the same text."""
        needed = {*names, *(JOBS[name].against for name in names)}
        runs = {name: self._job(job) for name, job in JOBS.items() if name in needed}
        peer, build = PEERS[text.language]
        if PEER in needed and self._has_peers:
            filtering = redirected(build(), self._tokens(text), self._scratch / "readings")
            runs[PEER] = partial(measure, filtering)
        once = [name for name in names if not JOBS[name].is_repeated]
        medians = in_turn(runs, self._repeats, once)
        words = json.loads((self._scratch / "out/_metrics.json").read_text("utf-8"))["words"]
        for name in names:
            job, ours = JOBS[name], medians[name]
            theirs = medians.get(job.against or "")
            other = peer if job.against == PEER else "one"
            yield {
                "Input": f"– {job.manner}" if job.manner else f"{text.title}, {words / 1e6:.1f}M",
                "Seconds": f"{ours.seconds:.1f}",
                "Words/s": _rounded(words / ours.seconds),
                "MB": ours.megabytes,
                "Times as fast": theirs and f"{theirs.seconds / ours.seconds:.2f} × {other}",
            }
            if theirs and job.against == PEER:
                title = ", ".join(filter(None, (text.title, job.manner.strip("`"))))
                self.pairs.append(Pair(title, peer, words / ours.seconds, words / theirs.seconds))

    def in_python(self, step: str) -> dict[str, Any]:
        label, peers = CALLS[step]
        row: dict[str, Any] = {"Call": label}
        for heading, text in (("Polish", NOVELS), ("Finnish", LAW)):
            peer = peers.get(text.language) if self._has_peers else None
            files = self._text(text), self._tokens(text)
            runs = {
                name: partial(_timed_inside, [*STEP, step, name, text.language, *files])
                for name in filter(None, ("morph", peer))
            }
            medians = in_turn(runs, self._repeats if step in ("in_list", "guessed") else 1)
            row[heading] = f"{_rounded(1 / medians['morph'].seconds):,}"
            if peer:
                row[heading] += (
                    f" ({medians[peer].seconds / medians['morph'].seconds:.1f} × {peer})"
                )
        return row

    def _job(self, job: Job) -> Callable[[], Run]:
        workers = 2 if job.against in JOBS else 1
        source, output = self._text(job.text), self._scratch / "out"
        return partial(annotate_afresh, source, job.text.language, output, job.flags, workers)

    def _text(self, text: Text) -> Path:
        path = self._scratch / f"{text.title}.txt"
        if not path.exists():
            with lzma.open(self._data / text.path) as lines, path.open("wb") as plain:
                plain.writelines(islice(lines, 0, None, text.every))
        return path

    def _tokens(self, text: Text) -> Path:
        path = self._scratch / f"{text.title}.tokens"
        if not path.exists():
            measure([*STEP, "tokens", text.language, self._text(text), path])
        return path


def _timed_inside(command: list[Any]) -> Run:
    """A step prints the seconds that a word took, once its model was loaded."""
    run = measure(command)
    return run._replace(seconds=float(run.printed.split()[-1]))


def _rounded(rate: float) -> int:
    return round(round(rate), -3 if rate >= 10_000 else -2)


def chart(pairs: list[Pair]) -> str:
    """Two bars for each pair, on a scale of their own."""
    shapes, y = [], 8
    for title, peer, ours, theirs in pairs:
        heading = escape(f"{title}: {ours / theirs:.1f} × {peer}")
        shapes.append(f'<text x="10" y="{y + 16}" font-weight="bold">{heading}</text>')
        y += 24
        for name, rate, colour in (("morph", ours, "#1f6feb"), (peer, theirs, "#afb8c1")):
            width = 420 * rate / max(ours, theirs)
            shapes += [
                f'<text x="10" y="{y + 12}">{escape(name)}</text>',
                f'<rect x="95" y="{y}" width="{width:.0f}" height="15" fill="{colour}"/>',
                f'<text x="{width + 101:.0f}" y="{y + 12}">{_rounded(rate):,} words/s</text>',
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
    parser = timing_parser(__doc__, [*JOBS, *CALLS], repeats=3)
    parser.add_argument("--no-peers", action="store_true", help="time morph alone")
    parser.add_argument("--chart", type=Path, metavar="FILE.svg")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.data, Path(scratch), not args.no_peers, args.repeats)
        rows: list[dict[str, Any]] = []
        for text in (NOVELS, LAW, WEB):
            if names := [name for name in JOBS if name in args.only and JOBS[name].text == text]:
                rows += bench.annotating(text, names)
        print_table(rows, args.page)
        if args.chart and bench.pairs:
            args.chart.write_text(chart(bench.pairs), encoding="utf-8")
        print_table([bench.in_python(step) for step in CALLS if step in args.only], args.page)


if __name__ == "__main__":
    main()
