"""Every entry of SGJP, the dictionary that is compiled into Morfeusz 2."""

from collections.abc import Iterator
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple

from morph.lexicon.patterns import Lexeme, PatternInducer

# An automaton opens with its magic number, format version 21 and compression method 1.
SIGNATURE = bytes.fromhex("8fc2bc1b1501")
HEADER_SIZE = len(SIGNATURE) + 4
ALPHABET_SIZE = 256

# Obsolete, archaic, dialectal, rare, incorrect, or one author's own.
DATED_LABELS = ("daw.", "przest.", "arch.", "gwar.", "rzad.", "niepopr.", "indyw.")


class Homonym(NamedTuple):
    """One dictionary entry: pies the dog, but not pies the policeman."""

    lexemes: list[Lexeme]  # one for each of its stems. Tags have dots: subst:sg:gen.acc:m2
    dated: bool = False


def accepted_words(automaton: bytes) -> Iterator[str]:
    """The keys of a Morfeusz automaton, given from its signature on."""
    codes = automaton[HEADER_SIZE : HEADER_SIZE + ALPHABET_SIZE]
    letters = {code: bytes([letter]) for letter, code in enumerate(codes)}
    stack = [(HEADER_SIZE + ALPHABET_SIZE + 1, b"")]
    while stack:
        at, word = stack.pop()
        accepting, arcs = divmod(automaton[at], 128)
        at += 1
        if arcs == 127:
            arcs = automaton[at]
            at += 1
        if accepting:
            yield word.decode()
            at += 2 + int.from_bytes(automaton[at : at + 2])
        for _ in range(arcs):
            code, jump_size = divmod(automaton[at], 4)
            letter = letters[code] if code else automaton[at + 1 : at + 2]
            at += (1 if code else 2) + jump_size
            stack.append((at + int.from_bytes(automaton[at - jump_size : at]), word + letter))


def headwords() -> list[str]:
    """Morfeusz has no call that lists them, so walk its generator, the later of two automata."""
    library = Path(str(distribution("morfeusz2").locate_file("libmorfeusz2.so"))).read_bytes()
    return sorted(accepted_words(library[library.rindex(SIGNATURE) :]))


def is_dated(labels: list[str]) -> bool:
    return any(mark in label for label in labels for mark in DATED_LABELS)


def homonyms() -> Iterator[Homonym]:
    """The whole dictionary."""
    from morfeusz2 import Morfeusz

    generator = Morfeusz(analyse=False)
    induce = PatternInducer(("nie", "naj"))
    for headword in headwords():
        readings: dict[str, list[tuple[str, str]]] = {}
        current = set()
        for form, marked_lemma, tag, _, labels in generator.generate(headword):
            readings.setdefault(marked_lemma, []).append((form, tag))
            if not is_dated(labels):
                current.add(marked_lemma)
        for marked_lemma, pairs in readings.items():
            yield Homonym(induce(headword, pairs), dated=marked_lemma not in current)
