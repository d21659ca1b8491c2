"""Changes at a word's start, such as Welsh gath for cath or Greek έγραφε for γράφω."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from morph.lexicon.patterns import MAX_PREFIX_LENGTH, shared_length
from morph.training.guesser.accents import Accents, find_accents

Change = tuple[str, str]  # what a form starts with, and what its lemma has instead

LONGEST_LEAD = 2
ANCHOR = 3  # letters that form and lemma must share after the change
MARKED = re.compile(r"([^\W\d_]{2,6})[+_=|](\w\w)")  # a lemma such as be+fejez
MOST_CHANGES = 40
FEWEST_LEMMAS = 3
LEMMAS_FOR_ONE_MORE = 1500


class StemChanges(NamedTuple):
    """What a language changes before a word's ending."""

    starts: Sequence[Change] = ()
    accents: Accents = {}

    @classmethod
    def of(cls, pairs: Sequence[tuple[str, str]]) -> StemChanges:
        accents = find_accents(pairs)
        return cls(_find_starts(pairs, accents), accents)


def _change_of(form: str, lemma: str, accents: Accents) -> Change | None:
    places = ((i, j) for i in range(MAX_PREFIX_LENGTH + 1) for j in range(LONGEST_LEAD + 1))
    for cut, lead in sorted(places, key=sum):
        anchor = lemma[lead : lead + ANCHOR].translate(accents)
        if len(anchor) == ANCHOR and form.translate(accents).startswith(anchor, cut):
            # A change that only adds, or that undoes a doubled letter, is tied to the next letter.
            tied = cut == 0 or (cut == 1 and lead == 0 and form[0] == form[1])
            change = form[: cut + tied], lemma[: lead + tied]
            return change if "".join(change).isalpha() else None
    return None


def _find_starts(pairs: Iterable[tuple[str, str]], accents: Accents) -> list[Change]:
    """Those that (form, lemma) pairs attest for several lemmas, sorted."""
    attested: defaultdict[Change, set[str]] = defaultdict(set)
    lemmas = set()
    for form, lemma in pairs:
        lemmas.add(lemma)
        if (marked := MARKED.match(lemma)) and form.lower().startswith(marked[1] + marked[2]):
            attested[marked[1], lemma[: marked.start(2)]].add(lemma)
        if form[:2] == lemma[:2]:
            continue
        form, lemma = form.lower(), lemma.lower()
        if form[:2] != lemma[:2] and (change := _change_of(form, lemma, accents)):
            attested[change].add(lemma)
    counts = Counter({change: len(each) for change, each in sorted(attested.items())})
    enough = FEWEST_LEMMAS + len(lemmas) // LEMMAS_FOR_ONE_MORE
    return sorted(change for change, count in counts.most_common(MOST_CHANGES) if count >= enough)


def best_change(form: str, lemma: str, changes: StemChanges) -> Change:
    """The one whose undoing leaves most in common with the lemma; none if none helps."""
    lemma = lemma.translate(changes.accents)
    best, most = ("", ""), shared_length(form.translate(changes.accents), lemma)
    may_change = most < ANCHOR or MARKED.match(lemma)
    for cut, lead in changes.starts if may_change else ():
        if form.startswith(cut) and len(form) > len(cut):
            shared = shared_length((lead + form[len(cut) :]).translate(changes.accents), lemma)
            if shared > max(most, len(lead)):
                best, most = (cut, lead), shared
    return best
