"""OMorFi's transducer, read as a dictionary: its entries, and the endings that follow a state."""

from collections.abc import Iterator
from importlib.resources import files
from typing import Any, NamedTuple

WORD_START = "[WORD_ID="
WORD_END = "]"
COMPOUND = "[BOUNDARY=COMPOUND]"
SYMBOLS = {"@_EPSILON_SYMBOL_@": "", "@_SPACE_@": " ", "’": "'"}
# The engine folds these into - and ', so the paths that spell them out are duplicates.
VARIANT_LETTERS = frozenset("‐‑´′’")
LEXICAL = (
    *("[UPOS=", "[PROPER=", "[SEM=", "[ABBR=", "[FOREIGN=", "[LEX="),
    *("[SUBCAT=ROMAN", "[SUBCAT=SUFFIX", "[SUBCAT=PREFIX"),
)
SPELLED_OUT = ("[HOMONYM=", "[BLACKLIST=")  # their values follow letter by letter, up to ]
# Clitics are tails, and the engine adds the hyphen of keski-.
NOT_FOLLOWED = ("[CLIT=", "[POSITION=", "[COMPOUND_FORM=", WORD_START)
INFLECTIONAL = ("[DRV=MPI]", "[DRV=IN²]", "[DRV=S]", "[DRV=MAISILLA]", "[DRV=NUT]")


class Entry(NamedTuple):
    lemma: str
    stem: str
    labels: str  # those of the whole word: [UPOS=PROPN][PROPER=GEO]
    state: int  # where its endings start


class Ending(NamedTuple):
    suffix: str
    labels: str
    derived: int | None = None  # if the last label makes a new word, where its endings start


def load(name: str) -> Any:
    """One of the transducers that pyomorfi ships: describe, analyse or segment."""
    from kfst_rs import FST

    return FST.from_kfst_file(str(files("pyomorfi") / f"omorfi.{name}.kfst"))


class Transducer:
    def __init__(self, att: str) -> None:
        self._arcs: dict[int, list[tuple[str, str, int]]] = {}
        self._finals: set[int] = set()
        self._endings: dict[int, list[Ending]] = {}
        self._heads: dict[int, list[tuple[str, str, int]]] = {}
        for line in att.splitlines():
            fields = line.split("\t")
            if len(fields) < 4:
                self._finals.add(int(fields[0]))
            elif fields[2] not in VARIANT_LETTERS:
                source, target, letter, label = fields[:4]
                arc = (SYMBOLS.get(letter, letter), SYMBOLS.get(label, label), int(target))
                self._arcs.setdefault(int(source), []).append(arc)

    def entries(self) -> Iterator[Entry]:
        """The words that start with a letter, and those that only end compounds: -vuotias."""
        starts = [
            (source, target)
            for source, arcs in self._arcs.items()
            for _, label, target in arcs
            if label == WORD_START
        ]
        for source, start in starts:
            for letter, label, target in self._arcs[start]:
                if source == 0 and label.isalpha():
                    yield from self._entries_after(target, letter, label)
                elif source != 0 and (letter, label) == ("", "-"):
                    yield from self._entries_after(target, "", "")

    def _entries_after(self, state: int, stem: str, lemma: str) -> Iterator[Entry]:
        pending = [(state, stem, lemma)]
        while pending:
            state, stem, lemma = pending.pop()
            for letter, label, target in self._arcs.get(state, ()):
                if label == WORD_END:
                    for letters, labels, body in self._head(target):
                        yield Entry(lemma, stem + letter + letters, labels, body)
                elif lemma or label.isalpha():
                    pending.append((target, stem + letter, lemma + label))

    def _head(self, state: int, spelling: bool = False) -> list[tuple[str, str, int]]:
        """The ways through the lexical labels, which thousands of paradigms differ in alone."""
        if state not in self._heads:
            heads = []
            ends_here = state in self._finals
            for letter, label, target in self._arcs.get(state, ()):
                if spelling or label.startswith(LEXICAL + SPELLED_OUT):
                    inside = label in SPELLED_OUT or (spelling and label != WORD_END)
                    heads += [
                        (letter + letters, label + labels, body)
                        for letters, labels, body in self._head(target, inside)
                    ]
                else:
                    ends_here = True
            self._heads[state] = [*heads, ("", "", state)] if ends_here else heads
        return self._heads[state]

    def endings(self, state: int) -> list[Ending]:
        """All ways from a state to the end of a word, to a compound's seam or to a derivation."""
        if state not in self._endings:
            found = [Ending("", "")] if state in self._finals else []
            for letter, label, target in self._arcs.get(state, ()):
                if label.startswith(NOT_FOLLOWED + LEXICAL + SPELLED_OUT):
                    continue
                if label == COMPOUND:
                    found.append(Ending(letter, label))
                elif label.startswith("[DRV=") and label not in INFLECTIONAL:
                    found.append(Ending(letter, label, target))
                else:
                    found += [
                        Ending(letter + suffix, label + labels, derived)
                        for suffix, labels, derived in self.endings(target)
                    ]
            self._endings[state] = found
        return self._endings[state]
