"""Open classes of stems that no lexicon can list: numbers, addresses, acronyms and the like."""

import functools
import re
import unicodedata

SHAPES = (
    "number",
    "roman",
    "acronym",
    "punctuation",
    "symbol",
    "address",
    "foreign",
    "code",
    "handle",
    "hashtag",
)
NUMBER, ROMAN, ACRONYM, PUNCTUATION, SYMBOL, ADDRESS, FOREIGN, CODE, HANDLE, HASHTAG = range(
    len(SHAPES)
)
NO_SHAPE = -1

LONGEST_BARE_ACRONYM = 5  # longer runs of capitals are mostly ordinary words, shouted

# The tokenizer keeps these whole.
DOMAINS = "com|org|net|edu|gov|info|io|eu|fi|pl|se|de|uk|ru|fr|co"
EMOTICONS = r"[:;=][-']?(?:\)+|\(+|D+|[PpO/|*])|[xX]D+|</?3+|\^_*\^|-_+-|[oO]_[oO]"

INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u2060\ufeff")) | {0xA0: " ", 0x202F: " "}
_ADDRESS = re.compile(
    rf"""(?: [a-z]{{2,9}}://\S+ | www\.\S+ | [#@]\w+ | [\w.+-]{{1,64}}@[\w-]{{1,63}}\.[\w.-]+
           | (?:[\w-]{{2,63}}\.){{1,8}}(?:{DOMAINS})(?:/\S*)? )$""",
    re.VERBOSE | re.IGNORECASE,
)
_ADDRESS_SIGN = re.compile(r"[#@]|://|\.[^\d]|^...\.")  # far quicker to rule out
# In running text the others could be punctuation before a word: `ajat:[1]`, `EU:s`, `(:`.
_EMOTICON = re.compile(rf"(?:{EMOTICONS}|[:;=][-'^o]?[()\[\]DdPpOoSs3/\\|*]+|\(:)$")
_NUMBER = re.compile(r"[-+−±~]?[\d½¼¾]+(?:[.,:/ –—-][\d½¼¾]+)*")
_ROMAN = re.compile(r"(?=[MDCLXVI])M{0,3}(?:C[MD]|D?C{0,3})(?:X[CL]|L?X{0,3})(?:I[XV]|V?I{0,3})\b")
_ENDING = re.compile(r"(?::|[-:'’][^\W\d_]{1,12})$")
_NUMBER_ENDING = re.compile(r"[.:]?|[-–:'’.]?[^\W\d_]*(?:-[^\W\d_]*)*")
_HANDLE = re.compile(r"@\w+(?=$|[-:'’][^\W\d_]+$)")
_DATES = re.compile(r"(?:\d{1,4}\.){1,3}\d{0,4}[-–—](?:\d{1,4}\.){1,3}\d{0,4}$")
_BARE_ENDING = re.compile("U+l?U+(?=l{1,4}$)")  # on the cases of the letters: PRLu, PiSem
_WORDLIKE_END = re.compile(r"[^\W\d_]{4}$")
_SYMBOLIC_PUNCTUATION = frozenset("%‰&§#@*")  # punctuation to Unicode, symbols to treebanks


def normalize(word: str) -> str:
    """The word as it is analysed: composed, and without soft hyphens or zero-width spaces."""
    visible = word if word.isalnum() else word.translate(INVISIBLE)  # which is slow
    return unicodedata.normalize("NFC", visible) or word


class ShapeFinder:
    def __init__(self, alphabet: str, as_typed: bool = False) -> None:
        self._as_typed = as_typed
        self._scripts = {_script(letter) for letter in alphabet}

    def __call__(self, word: str) -> tuple[int, int]:
        """The word's shape, and the length of the stem that has it."""
        if not word:
            return NO_SHAPE, 0
        if self._as_typed and (found := _informal_shape(word)):
            return found
        if _ADDRESS_SIGN.search(word) and _ADDRESS.match(word):
            return ADDRESS, len(word)
        if _EMOTICON.match(word):
            return SYMBOL, len(word)
        if number := _NUMBER.match(word):
            rest = word[number.end() :]
            if rest == rest.lower() and _NUMBER_ENDING.fullmatch(rest):
                return NUMBER, number.end()
        has_digit = any(map(str.isdigit, word))
        if not has_digit and (roman := _ROMAN.match(word)) and roman.end():
            return ROMAN, roman.end()
        ending = _ENDING.search(word, max(1, len(word) - 13))
        stem = word[: ending.start()] if ending and ending[0] == ending[0].lower() else word
        letters = [char for char in stem if char.isalpha()]
        if not letters and not has_digit:
            return (PUNCTUATION if all(map(_is_punctuation, stem)) else SYMBOL), len(stem)
        if letters and not any(_script(letter) in self._scripts for letter in set(letters)):
            return FOREIGN, len(word)
        if has_digit and not _WORDLIKE_END.search(stem[-4:]):
            return CODE, len(stem)  # mp3, 89/662/ETY
        if stem.isupper() and (len(letters) <= LONGEST_BARE_ACRONYM or stem != word):
            return ACRONYM, len(stem)
        if word[len(stem) : len(stem) + 1] == ":":
            return ACRONYM, len(stem)  # km:n
        if self._as_typed and stem != word and len(stem) <= LONGEST_BARE_ACRONYM:
            return CODE, len(stem)  # sms-a
        return NO_SHAPE, 0


def _informal_shape(word: str) -> tuple[int, int] | None:
    if word[0] == "@" and (handle := _HANDLE.match(word)):
        return HANDLE, handle.end()
    if word[0] == "#" and word[1:2].isalpha() and _ADDRESS.match(word):
        return HANDLE if word[1].isupper() else HASHTAG, len(word)
    if "." in word and _DATES.match(word):
        return NUMBER, len(word)
    if word[-1].islower() and word[0].isupper() and word.isalpha():
        cases = "".join("U" if letter.isupper() else "l" for letter in word)
        if acronym := _BARE_ENDING.match(cases):
            return ACRONYM, acronym.end()
    return None


def _is_punctuation(char: str) -> bool:
    return unicodedata.category(char)[0] == "P" and char not in _SYMBOLIC_PUNCTUATION


@functools.cache
def _script(letter: str) -> str:
    return unicodedata.name(letter, "?").split()[0]
