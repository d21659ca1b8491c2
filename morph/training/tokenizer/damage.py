"""Spoils a treebank's sentences as real text is spoilt, so that the network meets what it lacks."""

import random
import unicodedata
from collections.abc import Callable, Sequence

from morph.training.treebank import Token

Text = list[Token]  # a sentence

STOPS = frozenset(".!?…")
SMILEYS = (":)", ":D", ":(", ";)", ":-)", ":P", "xD", "<3", "😊", "😂", "👍", "❤️", "🙁", "^^")
FOOTNOTES = ("[1]", "[2]", "[14]", "[3][4]", "¹", "²", "³", "*", "**", "†")
BULLETS = ("•", "*", "-", "–", "▪")
QUOTES = ('""', "””", "„”", "“”", "«»")
ROMANS = ("I", "II", "III", "IV", "V", "VI", "IX", "XII")
VOWELS = frozenset("aeiouyαεηιουωаеиоуыэюя")
LONGEST_UNIT = 4  # letters
RUN = 4  # sentences that share a writer's habit


def _token(text: str, space_after: bool = True) -> Token:
    return Token(text, (text,), space_after)


def _unspaced(token: Token) -> Token:
    return token._replace(space_after=False)


def ends_in_stop(text: Text) -> bool:
    return len(text) > 1 and STOPS.issuperset(text[-1].text)


def without_stop(text: Text, mark: str = "") -> Text:
    """As a heading or a caption is; or with another mark in its place, as a list's item."""
    while ends_in_stop(text):
        text = text[:-1]
    last = text[-1]._replace(space_after=not mark)
    return [*text[:-1], last, _token(mark)] if mark else [*text[:-1], last]


class Damage:
    """Each method takes a sentence and returns a spoilt copy."""

    def __init__(self, texts: Sequence[Text], seed: int) -> None:
        self._texts, self._chance = texts, random.Random(seed)
        words = {token.text for text in texts for token in text}
        self._long_words = sorted(w for w in words if len(w) > 5 and w.isalpha() and w.islower())
        # Habits last for a run of sentences, and slips befall one. Each has its weight.
        self._habits: dict[Callable[[Text], Text], float] = {
            list: 12,
            self._in_lower_case: 1.2,
            self._without_space: 1.2,
            self._as_list_item: 0.7,
        }
        self._slips: dict[Callable[[Text], Text], float] = {
            list: 8,
            self._with_smiley: 1,
            self._with_footnote: 0.5,
            self._with_abbreviation: 2.5,
            self._with_ordinal: 1.5,
            self._with_pause: 0.5,
            self._as_speech: 0.4,
            self._cut_after_number: 1.5,
            self._ending_in_letter: 0.15,
        }

    def copy(self, size: int) -> list[Text]:
        """So many sentences in a new order, many of them spoilt."""
        chance, copies = self._chance, []
        for index, text in enumerate(chance.sample(self._texts, min(size, len(self._texts)))):
            if index % RUN == 0:
                (habit,) = chance.choices(list(self._habits), list(self._habits.values()))
            (slip,) = chance.choices(list(self._slips), list(self._slips.values()))
            copies.append(habit(slip([*text[:-1], text[-1]._replace(space_after=True)])))
        return copies

    def _in_lower_case(self, text: Text) -> Text:
        count = len(text) if self._chance.random() < 0.5 else 1
        small = [token._replace(text=token.text.lower()) for token in text[:count]]
        return small + text[count:] if ends_in_stop(text) else text

    def _without_space(self, text: Text) -> Text:
        return [*text[:-1], _unspaced(text[-1])] if ends_in_stop(text) else text

    def _as_list_item(self, text: Text) -> Text:
        pick, number = self._chance.choice, self._chance.randint(1, 12)
        labels = f"{number}.", f"{number}.", f"{number}.{pick('123')}.", f"{number})"
        label = pick((*labels, f"{pick(ROMANS)}.", pick(BULLETS), pick(BULLETS)))
        return [_token(label), *text] if text[0].text.isalpha() else text

    def _with_smiley(self, text: Text) -> Text:
        smiley, kind = _token(self._chance.choice(SMILEYS)), self._chance.random()
        if kind < 0.2:
            return self._inserted(text, smiley, str.islower)
        return [*(text if kind < 0.5 else without_stop(text)), smiley]

    def _with_footnote(self, text: Text) -> Text:
        mark = _token(self._chance.choice(FOOTNOTES))
        return [*text[:-1], _unspaced(text[-1]), mark] if ends_in_stop(text) else text

    def _places(self, text: Text, fits: Callable[[str], bool]) -> list[int]:
        """The words inside a sentence that fit, and follow a small word or a comma."""
        return [
            index
            for index, (before, token) in enumerate(zip(text, text[1:], strict=False), 1)
            if before.space_after
            and (
                before.text.isalpha()
                and (index == 1 or before.text.islower())
                or before.text == ","
            )
            and fits(token.text)
        ]

    def _inserted(self, text: Text, new: Token, fits: Callable[[str], bool]) -> Text:
        if not (places := self._places(text, fits)):
            return text
        place = self._chance.choice(places)
        return [*text[:place], new, *text[place:]]

    def _before_name(self, text: Text, new: Token, otherwise: float) -> Text:
        """Or, at times, before another word."""
        if self._places(text, str.istitle):
            return self._inserted(text, new, str.istitle)
        return self._inserted(text, new, str.isalnum) if self._chance.random() < otherwise else text

    def _with_abbreviation(self, text: Text) -> Text:
        word = self._chance.choice(self._long_words or [""])
        bare = [unicodedata.normalize("NFD", letter)[0] for letter in word]
        cuts = [end for end in range(2, min(len(word) - 1, 11)) if bare[end - 1] not in VOWELS]
        if not cuts:
            return text
        short = word[: self._chance.choices(cuts, [1 / end for end in cuts])[0]]
        short = short.capitalize() if self._chance.random() < 0.1 else short
        return self._before_name(text, _token(f"{short}."), 0.4)

    def _with_ordinal(self, text: Text) -> Text:
        number = self._chance.randint(1, self._chance.choice((9, 30)))
        month = f"{self._chance.randint(1, 12)}." if self._chance.random() < 0.2 else ""
        return self._before_name(text, _token(f"{number}.{month}"), 0.2)

    def _with_pause(self, text: Text) -> Text:
        fits = str.istitle if self._places(text, str.istitle) else str.islower
        places = [place for place in self._places(text, fits) if text[place - 1].text != ","]
        if not places:
            return text
        place, dots = self._chance.choice(places), _token(self._chance.choice(("...", "…")))
        return [*text[: place - 1], _unspaced(text[place - 1]), dots, *text[place:]]

    def _as_speech(self, text: Text) -> Text:
        """A question or a cry, and then a few words that tell whose it is."""
        pick, other = self._chance.choice, self._chance.choice(self._texts)
        small = [token for token in other[1:] if token.text.isalpha() and token.text.islower()]
        names = [token for token in other[1:] if token.text.istitle()][:1]
        if not small or not text[0].text.isalpha():
            return text
        said, clause = without_stop(text[:8], pick("?!")), [pick(small), *names]
        if self._chance.random() < 0.5:
            opening, closing = tuple(pick(QUOTES))
            said = [_token(opening, False), *said[:-1], _unspaced(said[-1]), _token(closing)]
            self._chance.shuffle(clause)
        else:
            dash = _token(pick("–-—"))
            said = [dash, *said, *[dash] * pick((0, 1))]
        return [*said, *without_stop([_token(token.text) for token in clause], ".")]

    def _cut_after_number(self, text: Text) -> Text:
        ends = [index for index, token in enumerate(text) if index > 2 and token.text.isdigit()]
        if not ends:
            return text
        end = self._chance.choice(ends)
        unit = [token.text.removesuffix(".") for token in text[end + 1 : end + 2]]
        if unit and len(unit[0]) <= LONGEST_UNIT and unit[0].islower() and unit[0].isalpha():
            return [*text[: end + 1], _token(unit[0], False), _token(".")]
        return [*text[:end], _unspaced(text[end]), _token(".")]

    def _ending_in_letter(self, text: Text) -> Text:
        label = self._chance.choice((*"ABCDE", *ROMANS))
        return [*without_stop(text), _token(f"{label}.")] if len(text) > 3 else text
