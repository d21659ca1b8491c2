"""Rules that settle, from a word's clause, what UD labels and the National Corpus does not."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from morph.bundling.pl.tags import grammatical_class

VERBS = ("fin", "praet", "bedzie", "impt", "inf", "imps", "pred", "winien", "pcon", "aglt")
MODIFIERS = ("adj", "ppas", "pact", "num")
UNDECIDED = "?"
CLAUSE_BORDERS = (",", ".", ";", ":", "?", "!", "-", "–", "—", "(", ")")
# A number after one of these names a part of a text, and is not read as an ordinal.
REFERENCES = "artykuł ustęp punkt paragraf § pozycja numer rozdział tabela rysunek załącznik ["


class Word(NamedTuple):
    form: str
    lemma: str
    tag: str

    @property
    def word_class(self) -> str:
        return grammatical_class(self.tag)

    def has(self, *values: str) -> bool:
        return any(value in values for value in self.tag.split(":"))


EDGE = Word("", "", "interp")


class Place(NamedTuple):
    """A word in its sentence."""

    sentence: Sequence[Word]
    at: int

    def __call__(self, distance: int) -> Word:
        index = self.at + distance
        return self.sentence[index] if 0 <= index < len(self.sentence) else EDGE

    def clause(self) -> list[Place]:
        """The other words between the nearest punctuation marks or subordinators."""
        places = []
        for step in (-1, 1):
            distance = step
            while not (
                self(distance) is EDGE
                or self(distance).form in CLAUSE_BORDERS
                or self(distance).word_class == "comp"
            ):
                places.append(Place(self.sentence, self.at + distance))
                distance += step
        return places

    def follows_preposition(self) -> bool:
        distance = -1
        while self(distance).word_class in MODIFIERS:
            distance -= 1
        return self(distance).word_class == "prep"

    def modifies_noun(self) -> bool:
        agreement = self(0).tag.split(":")[1:4]
        return any(self(near).tag.split(":")[:4] == ["subst", *agreement] for near in (-1, 1, 2))

    def opens_question(self) -> bool:
        """Directly or after a verb, as in wiem, jak."""
        before = -2 if self(-1).word_class == "prep" else -1
        if self(before).form == ",":
            governors = (self(before - 1), self(before - 2))
            is_nominal = governors[0].word_class in ("subst", "adj")
            return not is_nominal and any(word.word_class in VERBS for word in governors)
        return any(word.form == "?" for word in self.sentence[self.at :])


def _is_predicate(place: Place) -> bool:
    word = place(0)
    if word.word_class in ("ppas", "adj"):
        return (
            word.has("nom", "inst")
            and not place.modifies_noun()
            and not place.follows_preposition()
        )
    if word.word_class in ("subst", "ger", "ppron3") and word.has("inst"):
        return not place.follows_preposition()
    return word.word_class in ("pred", "adjc") or (word.lemma == "to" and word.has("nom"))


def _copula(place: Place) -> str:
    """Być is an auxiliary unless it says that, or where, something is."""
    tag, clause = place(0).tag, place.clause()
    if place(0).word_class not in VERBS or place(0).word_class == "aglt":
        return tag
    is_future = tag.startswith("bedzie") and any(each(0).has("inf", "praet") for each in clause)
    if is_future or any(map(_is_predicate, clause)):
        return f"{tag}/aux"
    nominatives = [each(0) for each in clause if each(0).has("nom")]
    may_be_copula = (
        len(nominatives) > 1
        or any(word.word_class in MODIFIERS for word in nominatives)
        or any(each(0).word_class == "adv" and each(0).has("pos", "com") for each in clause)
    )
    return tag if may_be_copula else f"{tag}/"


def _passive(place: Place) -> str:
    if place(0).word_class not in VERBS:
        return place(0).tag
    is_passive = any(
        each(0).has("ppas") or (each(0).has("adj") and _is_predicate(each))
        for each in place.clause()
    )
    return place(0).tag + ("/aux" if is_passive else "/")


def _relative_or_question(place: Place) -> str:
    if place(0).word_class not in ("adj", "subst", "adv"):
        return place(0).tag
    is_which = place(0).lemma == "który" and "," in (place(-1).form, place(-2).form)
    return place(0).tag + ("/int" if place.opens_question() and not is_which else "/rel")


def _jak(place: Place) -> str:
    if place(1).lemma in ("i", "również") and place(0).word_class == "conj":
        return "conj"
    is_degree = (
        place(1).word_class in ("adv", "adj")
        and place(1).has("sup")
        or place(1).has("adv")
        and place(1).has("pos")
    )
    is_manner = place(-1).form == "," and place(-2).form == "tego"
    if place(0).word_class == "adv" and (is_degree or is_manner or place.opens_question()):
        return "adv/int"
    may_ask = place(-1).word_class == "interp" and place(-2).lemma not in ("tak", "taki")
    return UNDECIDED if may_ask and place(0).word_class == "adv" else "comp/"


def _answer(place: Place) -> str:
    """Tak and nie are interjections when they stand alone."""
    is_alone = place(-1).word_class == place(1).word_class == "interp" and place(-1).form != ","
    return "interj" if is_alone and place(0).word_class == "part" else place(0).tag


def _and(place: Place) -> str:
    return "part" if place(-1).lemma == "jak" and place(0).word_class == "conj" else place(0).tag


def _contrast(place: Place) -> str:
    """Jednak and tylko are conjunctions only at the head of a clause."""
    return "conj" if place(0).word_class == "conj" and place(-1).word_class == "interp" else "part"


def _subordinator(place: Place) -> str:
    return "comp" if place(0).word_class in ("conj", "prep", "adv") else place(0).tag


def _conjunction_as_subordinator(place: Place) -> str:
    return "comp" if place(0).word_class == "conj" else place(0).tag


def _number(place: Place) -> str:
    word = place(0)
    before = place(-2) if place(-1).form == "." else place(-1)
    is_item = (
        place(-1).word_class == "interp" and place(1).form in (".", ")") and place(-1).form != "-"
    )
    is_cited = place(-1).form in (",", "(") and place(1).form in (";", ")", "]")
    if before.lemma in REFERENCES.split() or is_cited or (is_item and word.word_class == "adj"):
        return "dig"
    return word.tag


RULES: dict[str, Callable[[Place], str]] = {
    "być": _copula,
    "bywać": _copula,
    "zostać": _passive,
    "zostawać": _passive,
    "jak": _jak,
    "i": _and,
    **dict.fromkeys(("tak", "nie"), _answer),
    **dict.fromkeys(
        ("który", "jaki", "kto", "co", "kiedy", "gdzie", "skąd"), _relative_or_question
    ),
    **dict.fromkeys(("jednak", "tylko"), _contrast),
    **dict.fromkeys(("jako", "niż", "niczym", "aniżeli"), _subordinator),
    **dict.fromkeys(
        ("więc", "zatem", "to", "im", "zamiast", "toteż", "bowiem"), _conjunction_as_subordinator
    ),
}
# Words that the treebanks put in another class whatever their sentence.
RECLASSED = {
    ("zarówno", "conj"): "part",
    ("znów", "adv"): "part",
    ("znowu", "adv"): "part",
    ("zbyt", "part"): "adv",
    ("jednakże", "part"): "conj",
    ("nie", "conj"): "part",
    ("co", "comp"): "part",
    ("także", "conj"): "part",
    ("pół", "subst"): UNDECIDED,
    ("+", "interp"): "sym",
}


def conventional_tag(sentence: Sequence[Word], at: int) -> str:
    """The word's tag in our terms. One that ends in a slash has no qualifier, for certain."""
    word = sentence[at]
    if word.form.isdigit():
        return _number(Place(sentence, at))
    if reclassed := RECLASSED.get((word.lemma, word.word_class)):
        return reclassed
    return RULES[word.lemma](Place(sentence, at)) if word.lemma in RULES else word.tag
