"""Learns rewrite rules from spoken words beside their standard spellings."""

import gzip
import math
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from morph.lexicon.language import Rewrite
from morph.lexicon.patterns import shared_length

LONGEST_CHANGE = 3  # letters
FEWEST_WORDS = 15
LEAST_PRECISION = 0.08
BASE_COST = 2.0  # in nats: written text is seldom dialect


def normalised_words(path: Path) -> set[tuple[str, str]]:
    """The FORM of a CoNLL-U file's words, each with its `Standard=`."""
    text = gzip.decompress(path.read_bytes()).decode().lower()
    return set(re.findall(r"^\d+\t(\w+)\t.*\tstandard=(\w+)$", text, re.MULTILINE))


def _change(spoken: str, standard: str) -> tuple[str, str] | None:
    """What differs, with a letter or the word's edge on each side."""
    typed, meant = f"^{spoken}$", f"^{standard}$"
    start = shared_length(typed, meant)
    end = shared_length(typed[start:][::-1], meant[start:][::-1])
    if max(len(typed), len(meant)) - start - end > LONGEST_CHANGE:
        return None
    return typed[start - 1 : len(typed) - end + 1], meant[start - 1 : len(meant) - end + 1]


def sound_changes(pairs: Iterable[tuple[str, str]]) -> list[Rewrite]:
    """A rule costs by how seldom it is the cure for a changed word that it fits."""
    changed = [pair for pair in pairs if pair[0] != pair[1]]
    cures = Counter(change for pair in changed if (change := _change(*pair)))
    fits = Counter(
        piece
        for word in {f"^{spoken}$" for spoken, _ in changed}
        for piece in {
            word[start : start + size]
            for size in range(2, LONGEST_CHANGE + 3)
            for start in range(len(word))
        }
    )
    return [
        Rewrite(typed, meant, BASE_COST + max(0, math.log(fits[typed] / count)))
        for (typed, meant), count in sorted(cures.items())
        if count >= max(FEWEST_WORDS, LEAST_PRECISION * fits[typed])
    ]


def rewrites_of(table: dict[str, float]) -> list[Rewrite]:
    """From lists of rules such as `emi$>ymi$`, each list with its cost."""
    rules = ((rule.split(">"), cost) for listed, cost in table.items() for rule in listed.split())
    return [Rewrite(typed, meant, cost) for (typed, meant), cost in rules]
