"""Rules that settle, from a word's clause, what UD labels and the National Corpus does not."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from morph.bundling.pl.classes import UNINFLECTED
from morph.bundling.pl.tags import grammatical_class
from morph.lexicon.shapes import EMOTICONS


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


VERBS = ("fin", "praet", "bedzie", "impt", "inf", "imps", "pred", "winien", "pcon", "aglt")
MODIFIERS = ("adj", "ppas", "pact", "num")
NOMINALS = ("subst", "ger", "adj", "ppas", "pact", "ppron3", "ppron12", "brev", "num")
CLAUSE_BORDERS = (",", ".", ";", ":", "?", "!", "-", "–", "—", "(", ")")
# A number after one of these names a part of a text, and is not read as an ordinal.
REFERENCES = "artykuł ustęp punkt paragraf § pozycja numer rozdział rubryka załącznik ["
# Words that take an indirect question.
ASKING = _words(
    """wiedzieć wiadomo pytać zapytać spytać pytanie sprawdzić sprawdzać zastanawiać zastanowić
    uczyć nauczyć pokazać pokazywać wyjaśnić wyjaśniać tłumaczyć wytłumaczyć rozumieć zrozumieć
    pojąć domyślać uświadomić uświadamiać uprzytomnić zobaczyć pamiętać opowiadać opowiedzieć
    powiedzieć ocenić decydować zdecydować ustalić ciekawy pomysł pojęcie instrukcja wyobrazić
    wyobrażać dowiedzieć"""
)
TIMES = _words("wtedy wówczas czas chwila moment dzień rok okres wiek noc wieczór godzina sytuacja")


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
                or (self(distance).word_class == "comp" and self(distance).lemma != "bowiem")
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
        nearby = (-1, 1) if self(1).word_class in VERBS else (-1, 1, 2)
        return any(self(near).tag.split(":")[:4] == ["subst", *agreement] for near in nearby)

    def start(self) -> int:
        """How far back the word is that comes before this one's preposition and comma."""
        distance = -2 if self(-1).word_class == "prep" else -1
        return distance - (self(distance).form == ",")

    def is_asked(self) -> bool:
        """Whether it opens an indirect question, as in wiem, jak."""
        last = self.start()
        before = (self(last), self(last - 1), self(last - 2))
        is_headed = before[0].word_class in NOMINALS[:3] and before[0].lemma not in ASKING
        return not is_headed and any(word.lemma in ASKING for word in before)

    def opens_question(self) -> bool:
        is_first = all(word.word_class not in VERBS for word in self.sentence[: self.at][-3:])
        follows_comma = "," in (self(-1).form, self(-2).form)
        return is_first and not follows_comma and self.is_in_question()

    def is_in_question(self) -> bool:
        return any(word.form == "?" for word in self.sentence[self.at :])


def _is_predicate(place: Place) -> bool:
    word = place(0)
    if word.word_class in ("ppas", "adj"):
        return (
            word.has("nom", "inst")
            and word.lemma != "który"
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
    if place(1).form == "może" or (place(1).form, place(2).form) == ("w", "stanie"):
        return f"{tag}/"
    is_future = tag.startswith("bedzie") and any(each(0).has("inf", "praet") for each in clause)
    is_passive = any(place(near).has("ppas") and place(near).has("nom") for near in (-1, 1))
    if is_future or is_passive or any(map(_is_predicate, clause)):
        return f"{tag}/aux"
    words = [each(0) for each in clause]
    is_placed = any(word.word_class in ("prep", "num") for word in words)
    subjects = sum(word.has("nom") for word in words)
    if not subjects and not is_placed and any(map(_is_quality, words)):
        return f"{tag}/aux"  # było mu dobrze
    may_be_copula = subjects > 1 and not is_placed
    return tag if may_be_copula else f"{tag}/"


def _is_quality(word: Word) -> bool:
    is_amount = word.lemma in ("dużo", "mało", "wiele", "bardzo", "tak", "jak", "dawno")
    return word.word_class == "adv" and word.has("pos", "com", "sup") and not is_amount


def _passive(place: Place) -> str:
    if place(0).word_class not in VERBS:
        return place(0).tag
    is_passive = any(
        each(0).has("ppas") or (each(0).has("adj") and _is_predicate(each))
        for each in place.clause()
    )
    return place(0).tag + ("/aux" if is_passive else "/")


def _relative_or_question(place: Place) -> str:
    """Only a word with an antecedent is relative, so the kiedy that opens a sentence is not."""
    word, head = place(0), place(place.start())
    if word.word_class not in ("adj", "subst", "adv"):
        return word.tag
    if word.lemma == "który":
        is_relative = not place.opens_question()
    elif word.lemma == "kiedy":
        is_relative = head.lemma in TIMES or head.form.isdigit()
    elif word.lemma == "co" and place(-1).word_class == "prep":
        is_relative = head.lemma in ("to", "wszystko", "coś", "nic")
    else:
        is_headed = head.word_class in NOMINALS or head.lemma in ("tam", "wszędzie")
        is_relative = is_headed and not place.opens_question()
    return word.tag + ("/rel" if is_relative and not place.is_asked() else "/int")


def _jak(place: Place) -> str:
    word, after = place(0), place(1)
    if word.word_class == "conj" and after.lemma in ("i", "również", "też"):
        return "conj"
    if word.word_class != "adv":
        return word.tag if word.word_class == "subst" else "comp/"
    if after.has("sup"):
        return "adv:pos/"
    if place(place.start()).form == "tego":
        return "adv:pos/rel"
    if place(place.start()).lemma in ("tak", "taki", "podobnie"):
        return "comp/"
    verbs = [each(0).word_class for each in place.clause() if each(0).word_class in VERBS]
    is_degree = after.tag == "adv:pos" and after.lemma not in ("zwykle", "dawno")
    is_how = is_degree or verbs == ["inf"] or place.is_asked() or place.opens_question()
    return "adv:pos/int" if is_how else "comp/"


def _a(place: Place) -> str:
    """It is a particle where it opens a question."""
    is_first = place(0).form == "A" and place(0).word_class == "conj"
    return "part" if is_first and place.is_in_question() else place(0).tag


def _half(place: Place) -> str:
    """Pół is a singular numeral, where the corpus has a noun or a plural."""
    word_class, *values = place(0).tag.split(":")
    if word_class in ("subst", "num"):
        return ":".join(["num:sg", *values[1 : 2 if word_class == "subst" else None]])
    return place(0).tag


def _how_much(place: Place) -> str:
    return "adv/" if place(0).word_class == "adv" and place(-1).lemma == "o" else place(0).tag


def _collective(place: Place) -> str:
    """SGJP has these nouns both with and without collective numerals: dwoje oczu, dwa oka."""
    word = place(0)
    is_collective = word.word_class == "subst" and (word.lemma != "ucho" or word.has("pl"))
    return word.tag + ":col" * is_collective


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
    """A number that only labels something has no case: art. 5, (1980), 2 : 0."""
    word = place(0)
    end = 1  # past the rest of a range or list
    while place(end).form in ("-", "–", ",", "i", "do") and place(end + 1).form.isdigit():
        end += 2
    start = 0
    while place(start - 1).form in ("-", "–", ",", "i") and place(start - 2).form.isdigit():
        start -= 2
    first = place(start - 2) if place(start - 1).form == "." else place(start - 1)
    is_item = (
        place(-1).word_class == "interp" and place(1).form in (".", ")") and place(-1).form != "-"
    )
    is_bare = place(end).word_class == "interp" and place(end).form not in ("%", "-")
    is_cited = first.form in (",", "(") and place(end).form in (";", ")", "]")
    is_label = word.tag == "adj:sg:nom:n:pos" or (word.has("nom") and is_bare)
    is_reference = first.lemma in REFERENCES.split()
    if is_reference or is_cited or is_label or (is_item and word.word_class == "adj"):
        return "dig"
    return word.tag


RULES: dict[str, Callable[[Place], str]] = {
    "być": _copula,
    "bywać": _copula,
    "zostać": _passive,
    "zostawać": _passive,
    "jak": _jak,
    "i": _and,
    "a": _a,
    "ile": _how_much,
    **dict.fromkeys(("pół", "ćwierć"), _half),
    **dict.fromkeys(("dziecko", "oko", "ucho"), _collective),
    **dict.fromkeys(("tak", "nie"), _answer),
    **dict.fromkeys(
        ("który", "jaki", "kto", "co", "kiedy", "gdzie", "skąd", "dokąd"), _relative_or_question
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
    ("+", "interp"): "sym",
    **{(word, "conj"): "part" for word in ("także", "również", "też", "dość", "jeszcze", "nawet")},
    **{
        (word, "adv"): "part"
        for word in ("wreszcie", "nareszcie", "generalnie", "praktycznie", "dosłownie", "rzekomo")
    },
    **{
        (word, "part"): "interj"
        for word in ("aha", "yhm", "mhm", "uhm", "yhym", "ychy", "ano", "dobra")
    },
    **{
        (word, word_class): tag
        for tag in ("ign/foreign", "frag/foreign")
        for each in UNINFLECTED[tag].split()
        for word in (each, each.title())
        for word_class in ("subst", "frag", "ign", "part")
    },
}


def conventional_tag(sentence: Sequence[Word], at: int) -> str:
    """The word's tag in our terms. One that ends in a slash has no qualifier, for certain."""
    word = sentence[at]
    if word.form.isdigit():
        return _number(Place(sentence, at))
    if re.fullmatch(EMOTICONS, word.form):
        return "sym"
    if reclassed := RECLASSED.get((word.lemma, word.word_class)):
        return reclassed
    return RULES[word.lemma](Place(sentence, at)) if word.lemma in RULES else word.tag
