"""Parts of the data to hide in turn, so that known words can stand in for new ones."""

import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from morph.lexicon.patterns import Lexeme
from morph.training.guesser.classes import WordSets


class Fold(NamedTuple):
    lexemes: Sequence[Lexeme]  # the lexicon without the hidden words
    hides: Callable[[str], bool]  # takes a form


def fold_number(key: str, folds: int) -> int:
    return zlib.crc32(key.encode()) % folds


def lemma_folds(
    lexemes: Sequence[Lexeme], words: WordSets, folds: int, used: int
) -> Iterator[Fold]:
    """Hides whole lemmas, as befits a dictionary: it has all forms of a lemma or none."""
    numbers = [fold_number(lexeme.lemma, folds) for lexeme in lexemes]
    for fold in range(used):
        hidden = {lexeme.lemma for lexeme, n in zip(lexemes, numbers, strict=True) if n == fold}
        forms = {form for form, readings in words.items() if readings[0][0] in hidden}
        yield Fold([each for each in lexemes if each.lemma not in hidden], forms.__contains__)


def without_forms(lexemes: Sequence[Lexeme], hides: Callable[[str], bool]) -> list[Lexeme]:
    """Of lexemes that are one form each."""
    return [each for each in lexemes if not hides(each.pattern[0].prefix + each.stem)]


def form_folds(lexemes: Sequence[Lexeme], folds: int, used: int) -> Iterator[Fold]:
    """Hides single forms, as befits a word list."""
    for fold in range(used):

        def hides(form: str, fold: int = fold) -> bool:
            return fold_number(form, folds) == fold

        yield Fold(without_forms(lexemes, hides), hides)
