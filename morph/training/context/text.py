"""The sentences that a teacher labels: plain text, and altered copies of it."""

import functools
import random
import re
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain

from morph.analyzer import Analyzer
from morph.lexicon.language import GoldWord
from morph.tokenizer import Tokenizer
from morph.training.calibration import is_right
from morph.training.context.scores import Sentences
from morph.training.lines import Block
from morph.training.mistyping import with_bare_copies

MOST_WORDS = 10_000_000
MOST_BLOCKS = 25  # which hold about as many
OVERLONG = re.compile(r"\S{200,}")
LOWER_CASE, UPPER_CASE = 0.12, 0.01  # shares of the sentences
STOPLESS = 0.5  # the share of those that also lose their last punctuation
COMMON = 5  # uses of a form
OPEN_CLASSES = ("NOUN", "PROPN", "ADJ", "VERB", "ADV", "NUM")
SURE = 0.8  # the score of a first reading that shows what a place in a sentence takes


def text_sentences(analyzer: Analyzer, blocks: Iterable[Block]) -> list[list[GoldWord]]:
    """Each sentence once, until there are MOST_WORDS."""
    tokenizer, word_of = Tokenizer.for_analyzer(analyzer), functools.cache(GoldWord)
    split = chain.from_iterable(tokenizer.split(OVERLONG.sub("", each.text)) for each in blocks)
    found: dict[tuple[str, ...], list[GoldWord]] = {}
    words = 0
    for forms in (tuple(word.form for word in sentence) for sentence in split):
        if forms not in found:
            found[forms], words = list(map(word_of, forms)), words + len(forms)
        if words >= MOST_WORDS:
            break
    return list(found.values())


def recased(sentences: Sentences, chance: random.Random) -> Iterator[list[GoldWord]]:
    """Some of the sentences as chat and headlines have them."""
    for sentence in sentences:
        if (draw := chance.random()) < LOWER_CASE + UPPER_CASE:
            change = str.lower if draw < LOWER_CASE else str.upper
            words = [word._replace(form=change(word.form)) for word in sentence]
            is_cut = words[-1].form in ".!?" and chance.random() < STOPLESS
            yield words[: -1 if is_cut else None] or words


def with_rare_readings(
    analyzer: Analyzer, sentences: Sentences, share: float, chance: random.Random
) -> Iterator[list[GoldWord]]:
    """Some of the sentences, each with a common form put where only its rare reading fits.

    Text shows too few of those: Finnish voi is nearly always "can", and seldom "butter".
    """
    counts = Counter(word.form for word in chain(*sentences))
    sets = dict(zip(counts, analyzer.analyze(counts), strict=True))
    uses = Counter[tuple[str, str]]()
    for form, (first, *_) in sets.items():
        uses[first[:2]] += counts[form] * (first.score >= SURE)
    rare: defaultdict[str, list[tuple[GoldWord, float]]] = defaultdict(list)
    for form, (first, *others) in sets.items():
        for other in others if counts[form] >= COMMON else ():
            is_as_written = other.origin == "lexicon" and other.lemma.islower() == form.islower()
            # The lemma's other forms must show that it is in use.
            if is_as_written and other[:2] != first[:2] and uses[other[:2]]:
                weight = (counts[form] * min(uses[other[:2]], counts[form])) ** 0.3
                rare[other.tag].append((GoldWord(form, *other[:4]), weight))
    weights = {tag: list(accumulate(weight for _, weight in each)) for tag, each in rare.items()}

    @functools.cache
    def weight_of(word: GoldWord) -> float:
        first = sets[word.form][0]
        is_place = first.upos in OPEN_CLASSES and first.score >= SURE and is_right(word, first)
        return weights[first.tag][-1] ** 0.5 if is_place and first.tag in rare else 0

    for sentence in (each for each in sentences if chance.random() < share):
        if any(fits := list(map(weight_of, sentence))):
            (place,) = chance.choices(range(len(sentence)), fits)
            tag = sets[sentence[place].form][0].tag
            ((word, _),) = chance.choices(rare[tag], cum_weights=weights[tag])
            if place == 0 and sentence[0].form[0].isupper():
                word = word._replace(form=word.form[0].upper() + word.form[1:])
            yield [*sentence[:place], word, *sentence[place + 1 :]]


def varied(analyzer: Analyzer, sentences: Sentences, rare_share: float, seed: int) -> Sentences:
    """The sentences, and every kind of altered copy."""
    chance = random.Random(seed)
    more = [*sentences, *with_rare_readings(analyzer, sentences, rare_share, chance)]
    return with_bare_copies(analyzer, [*more, *recased(more, chance)], seed)


def sampled(sentences: Sentences, words: int, seed: int) -> Sentences:
    """Sentences from all over the text, with up to so many words."""
    shuffled = random.Random(seed).sample(sentences, len(sentences))
    return shuffled[: bisect(list(accumulate(map(len, shuffled))), words)]
