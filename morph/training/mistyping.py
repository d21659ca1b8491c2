"""Spoils a treebank's spelling as people do, so that models learn what to make of it."""

import math
import random
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress

import morph
from morph.arrays.trie import item_nodes_of, parents_of
from morph.lexicon.language import GoldWord
from morph.lexicon.letters import UNACCENTED
from morph.lexicon.paradigms import climb
from morph.lexicon.tables import NATS, WORD_EDGE, Lexicon, string_at

BARE_USES = 0.01  # the share of a word's uses that lack its diacritics
BARE_SENTENCES = 0.2
# Rare words are many, so only this share is shown without diacritics, and that with other faults.
BARE_SAMPLE, FAULTY_SAMPLE = 0.3, 0.03
RARE = 3  # uses
FAULTY_WEIGHT = 0.3  # of a word with another fault, in uses
SMALL_USES = 0.03  # the share of a name's uses that lack its capital
LENGTHENED = 0.1  # of those faults


def mistyped(
    analyzer: morph.Analyzer, words: Mapping[GoldWord, int], chance: random.Random
) -> Iterator[tuple[GoldWord, str, float]]:
    """Words with a spelling that the model can restore, and the share of their uses to give it."""
    steps, rules = analyzer.folder.manifest.steps, _rules_of(analyzer.lexicon)
    names = _own_names(analyzer, words) if "small names" in steps else set()
    for word, count in words.items():
        bare, sample = word.form.translate(UNACCENTED), BARE_SAMPLE if count <= RARE else 1
        if "diacritics" in steps and bare != word.form and chance.random() < sample:
            yield word, bare, BARE_USES / sample
        if word.form in names and word.upos == "PROPN":
            yield word, word.form.lower(), SMALL_USES
        if "as typed" in steps and word.form.isalpha() and chance.random() < FAULTY_SAMPLE:
            for form in _faulty(word.form, rules, chance):
                yield word, form, FAULTY_WEIGHT / count


def _own_names(analyzer: morph.Analyzer, words: Iterable[GoldWord]) -> set[str]:
    """The listed names that are no foreign words in small letters, as those in titles are."""
    titles = [word.form for word in words if word.upos == "PROPN" and word.form.istitle()]
    known = list(compress(titles, analyzer.knows(titles)))
    small = zip(known, analyzer.analyze(map(str.lower, known)), strict=True)
    return {form for form, found in small if all("Foreign=Yes" not in each.feats for each in found)}


def with_bare_copies(
    analyzer: morph.Analyzer, sentences: Sequence[Sequence[GoldWord]], seed: int
) -> list[Sequence[GoldWord]]:
    """The sentences, and some of them again without diacritics, if the model restores those."""
    chance, copies = random.Random(seed), []
    if {"diacritics", "as typed"} <= set(analyzer.folder.manifest.steps):
        for sentence in sentences:
            if chance.random() < BARE_SENTENCES:
                bare = [word._replace(form=word.form.translate(UNACCENTED)) for word in sentence]
                copies += [bare] * (bare != list(sentence))
    return [*sentences, *copies]


def _rules_of(lexicon: Lexicon) -> list[tuple[str, str, float]]:
    """What is typed and meant, with any word edges, and how likely each rule is."""
    trie, edge, rules = lexicon.rewrite_trie, chr(WORD_EDGE), []
    tree = trie, parents_of(trie)
    for node, (string, cost) in zip(item_nodes_of(trie), lexicon.rewrites.tolist(), strict=True):
        typed = climb(tree, node)[::-1]
        meant = edge * (typed[0] == edge) + string_at(lexicon.text, string)
        rules.append((typed, meant + edge * (typed[-1] == edge), math.exp(-cost / NATS)))
    return rules


def _faulty(form: str, rules: Sequence[tuple[str, str, float]], chance: random.Random) -> list[str]:
    if chance.random() < LENGTHENED:
        return [re.sub("([aeiouy])", r"\1\1\1", form, count=1)]
    edge = chr(WORD_EDGE)
    marked = edge + form + edge
    fitting = [rule for rule in rules if rule[1] in marked]
    chosen = chance.choices(fitting, [rule[2] for rule in fitting]) if fitting else ()
    return [marked.replace(meant, typed, 1).strip(edge) for typed, meant, _ in chosen]
