"""The English words that Finnish text quotes, which TDT tags as foreign or as names."""

from collections.abc import Iterator, Mapping

from morph.bundling.fi.patterns import pattern_of
from morph.bundling.fi.tags import FOREIGN, NAME
from morph.lexicon.patterns import Lexeme

COMMON_IN_ENGLISH = 2000  # in a billion words
FUNCTION_WORD = 1e6  # these stay in lower case inside names: Lord of the Rings
FOREIGNNESS = 5  # how many times commoner in English; video and facebook are Finnish too
CAPITALISED_SHARE = 0.1
ENGLISH_SHARE = 0.003  # of the words in Finnish text


def english_lexemes(finnish: Mapping[str, float], english: Mapping[str, float]) -> Iterator[Lexeme]:
    foreign, also_in_names = pattern_of([("", FOREIGN)]), pattern_of([("", FOREIGN), ("", NAME)])
    for word, count in english.items():
        quoted = word in finnish and count > max(COMMON_IN_ENGLISH, FOREIGNNESS * finnish[word])
        if quoted and word[0].isalpha():
            pattern = also_in_names if count > FUNCTION_WORD else foreign
            frequency = min(finnish[word], count * ENGLISH_SHARE)
            yield Lexeme(word, word, pattern, frequency)
            if count > FUNCTION_WORD:  # a foreign word's lemma is its form, with any capital
                yield Lexeme(word.title(), word.title(), foreign, frequency * CAPITALISED_SHARE)
