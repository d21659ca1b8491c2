"""From a table of readings to lexemes, shapes and sets."""

from collections import Counter
from collections.abc import Iterable, Iterator

from morph.lexicon.patterns import Lexeme, Pattern, PatternInducer, Supplement, find_prefixes
from morph.lexicon.shapes import NO_SHAPE, NUMBER, SHAPES, ShapeFinder
from morph.training.data.dataset import Dataset

Paradigm = tuple[str, list[tuple[str, tuple[str, ...]]]]  # a lemma; its forms with their tags

NUMBERS_TO_LEARN_FROM = 50
USUAL_IN_SHAPE = 0.3  # the share of a shape's words that must have a tag, for new ones to get it


def paradigms_of(data: Dataset) -> Iterator[Paradigm]:
    """A form that has tags but no lemma stands for its own."""
    for lemma, forms in data.paradigms():
        if lemma is not None:
            yield lemma, forms
            continue
        alone: dict[str, list[tuple[str, tuple[str, ...]]]] = {}
        for form, tags in forms:
            alone.setdefault(form, []).append((form, tags))
        yield from alone.items()


def prefixes_of(paradigms: Iterable[Paradigm]) -> tuple[str, ...]:
    return find_prefixes((form, lemma) for lemma, forms in paradigms for form, _ in forms)


def lexemes_of(data: Dataset) -> list[Lexeme]:
    return induce(paradigms_of(data), PatternInducer(prefixes_of(paradigms_of(data))))


def induce(paradigms: Iterable[Paradigm], inducer: PatternInducer) -> list[Lexeme]:
    return [lexeme for lemma, forms in paradigms for lexeme in inducer.grouped(lemma, forms)]


def list_forms(paradigms: Iterable[Paradigm], inducer: PatternInducer) -> list[Lexeme]:
    """A lexeme for each form of each lemma, so that the lexicon's stems are whole forms."""
    lexemes = []
    for lemma, forms in paradigms:
        tags_of: dict[str, tuple[str, ...]] = {}
        for form, tags in forms:
            tags_of[form] = tags_of.get(form, ()) + tags
        lexemes += [inducer.single(lemma, form, tags) for form, tags in tags_of.items()]
    return lexemes


def shapes_of(words: Iterable[tuple[str, Iterable[str]]], alphabet: str) -> dict[str, Pattern]:
    """For numbers, punctuation and the like: the tags that the data gives them, or else a UPOS."""
    shape_of = ShapeFinder(alphabet)
    sizes: Counter[tuple[int, str]] = Counter()
    counts: Counter[tuple[int, str, str]] = Counter()
    for form, tags in words:
        shape, stem = (NO_SHAPE, 0) if form.isalpha() and form[1:].islower() else shape_of(form)
        sizes[shape, form[stem:]] += 1
        counts.update((shape, form[stem:], tag) for tag in set(tags) if shape != NO_SHAPE)
    shapes = {}
    for name, upos in (
        ("number", "NUM"),
        ("punctuation", "PUNCT"),
        ("symbol", "SYM"),
        ("address", "SYM"),
        ("foreign", "X"),
    ):
        usual = [
            Supplement("", suffix, tag)
            for (shape, suffix, tag), count in sorted(counts.items())
            if SHAPES[shape] == name and count >= USUAL_IN_SHAPE * sizes[shape, suffix]
        ]
        has_bare = any(not supplement.suffix for supplement in usual)
        shapes[name] = tuple(usual if has_bare else [*usual, Supplement("", "", upos)])
    if sizes[NUMBER, ""] >= NUMBERS_TO_LEARN_FROM:
        del shapes["number"]  # the guesser can tell 12 from 1,2, which one pattern cannot
    return shapes
