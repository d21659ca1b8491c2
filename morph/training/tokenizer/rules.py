"""Learns a `tokenizer.json` from a treebank's text."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

from morph.lexicon.language import GoldWord
from morph.tokenizer.chunks import HYPHEN
from morph.tokenizer.roles import SHAPE
from morph.tokenizer.rules import Rules
from morph.training.tokenizer.damage import Text
from morph.training.tokenizer.multiwords import learn_multiwords
from morph.training.tokenizer.punctuation import learn_punctuation
from morph.training.treebank import Sentence

SHORTENED = re.compile(r"[^\W\d_]+(?:\.-?[^\W\d_]+)*")
SPACED_NUMBER = re.compile(r"\d{1,3}(?:\s\d{3})+")
SURE_USES = 4  # inside sentences and never at an end, for an abbreviation that ends none
SHORT = 5  # letters; one use makes so short a word an abbreviation
FEWEST_STOPS = 3


def texts_of(sentences: Iterable[Sequence[GoldWord]]) -> list[Text]:
    return [each.tokens() for each in sentences if isinstance(each, Sentence)]


def has_spacing(sentences: Iterable[Sequence[GoldWord]]) -> bool:
    """Whether the treebank tells how its text was written."""
    written = (each for each in sentences if isinstance(each, Sentence))
    return any(each.text or each.unspaced for each in written)


def _with_periods(rules: Rules, texts: Sequence[Text]) -> Rules:
    inside, last, bare = Counter[str](), Counter[str](), Counter[str]()
    attached = 0
    for text in texts:
        for index, token in enumerate(text):
            is_apart = not token.space_after and [t.text for t in text[index + 1 :][:1]] == ["."]
            word, rest = token.text.removesuffix("."), text[index + 1 + is_apart :]
            if not word[-1:].isalnum():
                continue
            if word == token.text and not is_apart:
                bare[word.lower()] += 1
            elif not any(each.text[0].isalnum() for each in rest):
                last[word.lower()] += 1
            elif rest[0].text[0].isalnum() or rest[0].text == "," or not is_apart:
                attached += -1 if is_apart else 1
                is_plain = word[1:].islower() and word.lower() in inside
                inside[word.lower() if is_plain else word] += 1
    never, final = list(rules.abbreviations), list(rules.final_abbreviations)
    for word, count in sorted(inside.items()):
        is_initial = word.isupper() and "." not in word  # or a Roman numeral, or an acronym
        is_rare = count < max(bare[word.lower()], last[word.lower()] / 3, 1 + (len(word) > SHORT))
        if SHORTENED.fullmatch(word) and not is_initial and not is_rare:
            is_sure = count >= SURE_USES and not last[word.lower()]
            (never if is_sure else final).append(word)
    return replace(
        rules,
        abbreviations=sorted({word for word in never if not last[word.lower()]}),
        final_abbreviations=sorted(set(final) - set(never)),
        attach_periods=attached >= 0,
    )


def _has_spaced_numbers(texts: Sequence[Text]) -> bool:
    whole = sum(bool(SPACED_NUMBER.fullmatch(token.text)) for text in texts for token in text)
    pairs = (f"{a.text} {b.text}" for text in texts for a, b in pairwise(text) if a.space_after)
    return whole > sum(bool(SPACED_NUMBER.fullmatch(pair)) for pair in pairs)


def _stops(texts: Sequence[Text]) -> list[str]:
    """The punctuation that mostly ends a sentence, and is not known to do so."""
    uses = Counter(token.text for text in texts for token in text)
    return sorted(
        mark
        for mark, count in Counter(text[-1].text for text in texts).items()
        if count >= max(FEWEST_STOPS, uses[mark] / 2)
        and len(mark) == 1
        and not mark.isalnum()
        and (mark in ";:" or not SHAPE.fullmatch(mark))
    )


def learn_rules(texts: Sequence[Text]) -> Rules:
    endings, contractions = learn_multiwords(texts)
    rules = Rules(
        spaced_numbers=_has_spaced_numbers(texts),
        edge_hyphens=False,
        joiners=[HYPHEN],
        contractions=contractions,
        endings=endings,
        stops=_stops(texts),
    )
    return learn_punctuation(_with_periods(rules, texts), texts)
