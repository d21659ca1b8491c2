"""Rewrites a dictionary in a treebank's tags and lemmas, as the words that both have suggest."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from morph.lexicon.patterns import shared_length
from morph.training.data.dataset import Dataset
from morph.training.guesser.classes import WordSets
from morph.training.tag_map import LIKELY, NO_TAG, TagMap, symbols_of

MOST_LESSONS = 100_000

Entry = tuple[str, str]  # a lemma and a tag
Dictionary = Mapping[str, Sequence[Entry]]


def entries_of(data: Dataset) -> Dictionary:
    entries: defaultdict[str, list[Entry]] = defaultdict(list)
    for form, lemma, tag, _ in data.readings():
        entries[form].append((lemma or form, tag))
    return dict(entries)


class Translator:
    """Learns from the words that a treebank shares with a dictionary."""

    def __init__(self, dictionary: Dictionary, words: WordSets, seed: int) -> None:
        shared = [
            (entries, lemma.lower(), tag)
            for form, readings in itertools.islice(words.items(), MOST_LESSONS)
            if (entries := dictionary.get(form) or dictionary.get(form.lower()))
            for lemma, tags in readings
            for tag in tags
        ]
        self._learn_lemmas((entries, lemma) for entries, lemma, _ in shared)
        lessons = Counter(
            (source, tag if self._lemma(own.lower(), source) == lemma else NO_TAG)
            for entries, lemma, tag in shared
            for own, source in entries
        )
        sources = dict.fromkeys(tag for entries in dictionary.values() for _, tag in entries)
        self._tags = TagMap(lessons, seed).likeliest(sources)
        capitals: Counter[str] = Counter()
        for form, readings in words.items():
            for lemma, tags in readings if form != form.lower() else ():
                capitals[symbols_of(tags[0])[0]] += 1 if lemma != lemma.lower() else -1
        self._named = {word_class for word_class, lead in capitals.items() if lead > 0}

    def _learn_lemmas(self, shared: Iterable[tuple[Sequence[Entry], str]]) -> None:
        """How each word class's lemmas end differently, and the lemmas that are other words."""
        edits: defaultdict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        names: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for entries, lemma in shared:
            own = sorted({(each.lower(), symbols_of(tag)[0]) for each, tag in entries})
            nearest = max((each == lemma, shared_length(each, lemma)) for each, _ in own)
            for each, word_class in own:
                if (each == lemma, kept := shared_length(each, lemma)) == nearest:
                    edits[word_class][each[kept:], lemma[kept:]] += 1
                    names[each, word_class][lemma] += 1
        self._edits = {name: counts.most_common(1)[0][0] for name, counts in edits.items()}
        self._renamed = {
            key: lemma
            for key, counts in names.items()
            for lemma, count in counts.most_common(1)
            if count > 1 and 2 * count > counts.total()
        }

    def _lemma(self, lemma: str, tag: str) -> str:
        word_class = symbols_of(tag)[0]
        renamed = self._renamed.get((lemma.lower(), word_class))
        if renamed is not None:
            return lemma if renamed == lemma.lower() else renamed
        cut, added = self._edits.get(word_class, ("", ""))
        return lemma.removesuffix(cut) + added if lemma.endswith(cut) and lemma != cut else lemma

    def __call__(self, form: str, entries: Sequence[Entry]) -> list[tuple[str, str, str]]:
        """The form's readings in the treebank's terms. Only names keep their capitals."""
        options = [
            (chance, self._lemma(lemma, source), tag)
            for lemma, source in entries
            for chance, tag in self._tags[source]
        ]
        least = min(LIKELY, max(options)[0]) if options else 0
        return [
            (form, lemma, tag)
            if form == form.lower() or symbols_of(tag)[0] in self._named
            else (form.lower(), lemma.lower(), tag)
            for chance, lemma, tag in options
            if chance >= least
        ]
