"""The lexicon of a treebank or of a part of it, with a dictionary's words added."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from morph.lexicon.language import GoldWord
from morph.lexicon.patterns import Lexeme, PatternInducer
from morph.training.data.dataset import treebank_tag
from morph.training.guesser.classes import WordSets

UNATTESTED = 0.01  # the frequency of a word that only the dictionary has

Triple = tuple[str, str, str]  # form, lemma and tag


def readings_in(sentences: Iterable[Sequence[GoldWord]]) -> Counter[Triple]:
    """A word without a lemma stands for its own."""
    readings: Counter[Triple] = Counter()
    for word, count in Counter(word for sentence in sentences for word in sentence).items():
        if tag := treebank_tag(word):
            readings[word.form, word.lemma or word.form, tag] += count
    return readings


def sets_of(readings: Iterable[Triple]) -> WordSets:
    words: defaultdict[str, dict[str, tuple[str, ...]]] = defaultdict(dict)
    for form, lemma, tag in readings:
        words[form][lemma] = (*words[form].get(lemma, ()), tag)
    return {form: list(lemmas.items()) for form, lemmas in words.items()}


def counted_lexemes(
    readings: Counter[Triple], others: Iterable[Triple], inducer: PatternInducer
) -> list[Lexeme]:
    """A lexeme for each form of a lemma, whose frequency is its count.

    Of the `others`, only the forms that the treebank lacks are listed.
    """
    counts: Counter[tuple[str, str]] = Counter()
    for (form, lemma, _), count in readings.items():
        counts[form, lemma] += count
    attested = {form for form, _ in counts}
    new = dict.fromkeys(each for each in others if each[0] not in attested)
    return [
        inducer.single(lemma, form, tuple(tags))._replace(
            frequency=counts[form, lemma] or UNATTESTED
        )
        for form, lemmas in sets_of([*readings, *new]).items()
        for lemma, tags in lemmas
    ]
