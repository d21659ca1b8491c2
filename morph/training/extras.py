"""Compounds, clitics and restored diacritics: induced from the data, and kept where they help."""

import dataclasses
import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from morph.lexicon.language import Language, Tail
from morph.lexicon.letters import without_accent
from morph.lexicon.tagset import components_of
from morph.lexicon.universal import universal
from morph.training.guesser.classes import WordSets
from morph.training.guesser.folds import fold_number
from morph.training.loop import Run

MOST_WORDS = 60_000  # that are searched for compounds and clitics
SHORTEST_PART = 4
FEWEST_COMPOUNDS = 20
LEAST_SHARE = 0.05  # of the compounds, for a tag to be a modifier's or a word class a head's
LONGEST_TAIL, MOST_TAILS = 5, 24
FEWEST_HOSTS, FEWEST_HOST_TAGS = 10, 4
BARE_ONE_IN = 25  # held-out words are scored as if one in so many lacked their diacritics
CHANCE_GAIN = 5  # points, over the root of the number of words


class Extra(NamedTuple):
    names: tuple[str, ...] = ()
    steps: tuple[str, ...] = ()
    fields: Mapping[str, Any] = {}  # of the language

    def plus(self, other: Extra) -> Extra:
        fields = {**self.fields, **other.fields}
        return Extra(self.names + other.names, self.steps + other.steps, fields)

    def applied(self, language: Language) -> Language:
        return dataclasses.replace(language, **self.fields)


def bare(form: str) -> str:
    return "".join(map(without_accent, form))


def as_typed(form: str, place: int) -> str:
    """Mostly the form itself, but now and then without its diacritics."""
    is_bare = fold_number(f"{form} {place}", BARE_ONE_IN) == 0
    return bare(form) if is_bare else form


def _readings(words: WordSets, form: str) -> Iterator[tuple[str, str]]:
    return ((lemma, tag) for lemma, tags in words.get(form, ()) for tag in tags)


def _sample(words: WordSets) -> Iterator[str]:
    return itertools.islice(words, 0, None, 1 + len(words) // MOST_WORDS)


def _word_class(tag: str) -> str:
    upos = universal(tag)[0]
    return upos if upos != "X" else tag


def _compounds(words: WordSets, tags: Sequence[str]) -> Iterator[Extra]:
    """From the words that are a known form and then another, and inflect as the second does."""
    modifiers, heads = Counter[str](), Counter[str]()
    for form in _sample(words):
        for cut in range(SHORTEST_PART, len(form) - SHORTEST_PART + 1):
            first, last = form[:cut].removesuffix("-"), form[cut:]
            if first in words and last in words:
                own = set(_readings(words, form))
                for lemma, tag in _readings(words, last):
                    if (form[:cut] + lemma, tag) in own:
                        modifiers.update({each for _, each in _readings(words, first)})
                        heads[_word_class(tag)] += 1
                        break
    if heads.total() >= FEWEST_COMPOUNDS:
        least, most = LEAST_SHARE * heads.total(), max(modifiers.values())
        costs = {tag: math.log(most / count) for tag, count in modifiers.items() if count >= least}
        head_tags = frozenset(tag for tag in tags if heads[_word_class(tag)] >= least)
        yield Extra(
            ("compounds",), ("compounds",), {"modifier_tags": costs, "head_tags": head_tags}
        )


def _clitics(words: WordSets, tags: Sequence[str]) -> Iterator[Extra]:
    """From the endings that follow whole forms of many tags, and only add to those tags."""
    parts = {tag: frozenset(components_of(tag)) for tag in tags}
    hosts: defaultdict[tuple[str, frozenset[str]], list[str]] = defaultdict(list)
    for form in _sample(words):
        for cut in range(max(2, len(form) - LONGEST_TAIL), len(form)):
            pairs = itertools.product(_readings(words, form[:cut]), _readings(words, form))
            for (host_lemma, host), (lemma, tag) in pairs if form[:cut] in words else ():
                if host_lemma == lemma and parts[host] < parts[tag]:
                    hosts[form[cut:], parts[tag] - parts[host]].append(host)
    named, tails = {each: tag for tag, each in parts.items()}, []
    for (text, added), seen in sorted(hosts.items(), key=lambda row: -len(row[1])):
        if len(seen) >= FEWEST_HOSTS and len(set(seen)) >= FEWEST_HOST_TAGS:
            fitting = (tag for tag in tags if added.isdisjoint(parts[tag]))
            results = {tag: named.get(parts[tag] | added, "") for tag in fitting}
            tails.append(Tail(text, {tag: result for tag, result in results.items() if result}))
    if tails:
        yield Extra(("clitics",), (), {"tails": tails[:MOST_TAILS]})


def choose_extras(
    words: WordSets, tags: Sequence[str], score: Callable[[Extra], float], size: int, run: Run
) -> Extra:
    """Adds each in turn, if it raises the score on `size` held-out words by more than chance."""
    offered = [*_compounds(words, tags), *_clitics(words, tags)]
    if any(without_accent(letter) != letter for letter in set("".join(_sample(words)))):
        offered.append(Extra(("diacritics",), ("diacritics", "as typed")))
    chosen, least = Extra(), CHANCE_GAIN / math.sqrt(size)
    best = score(chosen) if offered else 0
    for extra in offered:
        gain = score(chosen.plus(extra)) - best
        run.say(f"{extra.names[0]}: {gain:+.2f} points, so {'on' if gain > least else 'off'}")
        if gain > least:
            chosen, best = chosen.plus(extra), best + gain
    return chosen
