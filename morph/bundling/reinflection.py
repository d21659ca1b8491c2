"""Moves the words that a teacher files under the wrong class to that of the words they end in."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from morph.lexicon.letters import UNACCENTED
from morph.lexicon.patterns import Lexeme, Pattern, shared_length

ENDING_LENGTHS = (7, 6, 5, 4)
FEWEST_MODELS = 5
UNANIMOUS = 0.9
MARGIN = 3  # how many times commoner in text than its own forms the other class's must be

Word = tuple[str, str]  # a lemma and its word class
# How a word's lexemes are made from its lemma: what each strips and adds, and its pattern's id.
Recipe = frozenset[tuple[str, str, int]]


class Grammar(NamedTuple):
    word_class: Callable[[Lexeme], str]
    telling: Callable[[Pattern], Sequence[tuple[str, str]]]  # the suffixes and tags to compare
    harmony: Callable[[str], Hashable]  # lemmas that differ in this are no models for each other


def reinflected(
    lexemes: Sequence[Lexeme],
    trusted: Container[Word],
    counts: Mapping[str, float],
    grammar: Grammar,
) -> list[Lexeme]:
    """A word that is not trusted follows its last part, or else the trusted words that end like
    it, unless text has more of its own forms. `parts` must be spelled as they are in the lemma.
    """
    words: defaultdict[Word, list[Lexeme]] = defaultdict(list)
    for lexeme in lexemes:
        words[lexeme.lemma, grammar.word_class(lexeme)].append(lexeme)
    patterns = {id(lexeme.pattern): lexeme.pattern for lexeme in lexemes}
    recipes: defaultdict[Hashable, Counter[Recipe]] = defaultdict(Counter)
    for word, own in words.items():
        if word in trusted and word[0].islower() and not own[0].parts:
            for key in _endings(word, grammar):
                recipes[key][_recipe(own)] += 1

    def forms(listed: Sequence[Lexeme]) -> set[tuple[str, str]]:
        return {(e.stem + end, tag) for e in listed for end, tag in grammar.telling(e.pattern)}

    def corrected(word: Word, own: list[Lexeme]) -> list[Lexeme]:
        ours = forms(own)
        head = (own[0].parts or ("",))[-1], word[1]
        if has_head := head in words and head in trusted:
            models = Counter({_recipe(words[head]): FEWEST_MODELS})
        else:
            alike = (recipes.get(key, Counter()) for key in _endings(word, grammar))
            models = next((each for each in alike if each.total() >= FEWEST_MODELS), Counter())
        votes: Counter[frozenset[tuple[str, str]]] = Counter()
        results: dict[frozenset[tuple[str, str]], list[Lexeme]] = {}
        for recipe, count in models.most_common(12):
            made = _made(own[0], recipe, patterns)
            theirs = frozenset(forms(made))
            votes[theirs] += count
            results.setdefault(theirs, made)
        if not ours or not votes:
            return own
        [(theirs, count)] = votes.most_common(1)
        if not theirs or {tag for _, tag in ours & theirs} >= {tag for _, tag in theirs}:
            return own
        against, attested = (
            sum(counts.get(form, 0) for form, _ in each) for each in (ours - theirs, theirs - ours)
        )
        is_plain = not against and count >= UNANIMOUS * models.total()
        # A loan with mixed vowels may take either harmony, so a likeness cannot settle that.
        is_plain &= has_head or not _unaccented(theirs) <= _unaccented(ours)
        return results[theirs] if attested > MARGIN * against or is_plain else own

    return [
        lexeme
        for word, own in words.items()
        for lexeme in (own if word in trusted or not word[0].islower() else corrected(word, own))
    ]


def _unaccented(forms: Iterable[tuple[str, str]]) -> set[str]:
    return {form.translate(UNACCENTED) for form, _ in forms}


def _endings(word: Word, grammar: Grammar) -> Iterator[Hashable]:
    lemma, word_class = word
    harmony = grammar.harmony(lemma)
    return ((lemma[-size:], word_class, harmony) for size in ENDING_LENGTHS if size < len(lemma))


def _recipe(lexemes: Sequence[Lexeme]) -> Recipe:
    return frozenset(
        (lemma[kept:], stem[kept:], id(pattern))
        for lemma, stem, pattern, *_ in lexemes
        for kept in [shared_length(lemma, stem)]
    )


def _made(word: Lexeme, recipe: Recipe, patterns: Mapping[int, Pattern]) -> list[Lexeme]:
    made = [
        word._replace(stem=word.lemma.removesuffix(strip) + add, pattern=patterns[pattern])
        for strip, add, pattern in recipe
        if word.lemma.endswith(strip)
    ]
    return sorted(made, key=lambda each: (each.stem, each.pattern[0]))  # ids differ from run to run
