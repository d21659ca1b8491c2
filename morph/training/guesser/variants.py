"""Learns the tables by which the guesser varies its candidates."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from morph.arrays.ragged import Table, columns_of, table_of
from morph.cascade.workspace import CERTAIN
from morph.guessers.analogies import Count, StartEdit
from morph.guessers.candidates import BORROWS, NAMES, Class, Guide
from morph.guessers.lemmas import BEGINNING
from morph.lexicon.compiler import Compiled
from morph.lexicon.letters import mix
from morph.lexicon.patterns import Lexeme
from morph.lexicon.tables import TagRow, string_at
from morph.lexicon.tagset import components_of

MOST_LEXEMES = 80_000


def tag_variants(compiled: Compiled, guide: Guide, codes: Table) -> Table:
    """A row of `TagVariant` for each tag."""
    tagset, uses, as_lemma, capitalised = compiled.tagset, *(Counter[int]() for _ in range(3))
    for lexeme in _sample(compiled):
        for form, name in lexeme.forms():
            uses[tag := tagset.ids[name]] += 1
            as_lemma[tag] += form.lower() == lexeme.lemma.lower()
            capitalised[tag] += lexeme.lemma[:1].isupper()
    categories = compiled.lexicon.tags[:, TagRow.category].tolist()
    parts = [components_of(name) for name in tagset.ids]
    cited = defaultdict[int, list[int]](list)  # the tags that lemmas themselves have
    for tag, count in as_lemma.most_common():
        if count > 1 and 2 * count > uses[tag]:
            cited[categories[tag]].append(tag)
    bases = [
        min(cited[categories[tag]], key=lambda base: len(parts[base] ^ own), default=tag)
        for tag, own in enumerate(parts)
    ]
    proper = {feats: tag for tag, (_, upos, feats) in enumerate(tagset.rows) if upos == "PROPN"}
    names = [proper.get(feats, 0) if upos == "NOUN" else 0 for _, upos, feats in tagset.rows]
    labels, named = (
        _classes_by_tag(guide, BORROWS, len(parts)),
        _classes_by_tag(guide, NAMES, len(parts)),
    )
    keeps = np.array([capitalised[tag] > 0 for tag in range(len(parts))])
    return columns_of(labels, named * keeps, named[names] * np.sign(names), codes ^ codes[bases])


def _classes_by_tag(guide: Guide, case_rule: int, tags: int) -> Table:
    labels = np.flatnonzero(guide.classes[:-1, Class.case_rule] == case_rule)
    found = np.zeros(tags, np.int32)
    found[guide.class_tags[guide.classes[labels, Class.first_tag]]] = labels
    return found


def start_edits(compiled: Compiled, guide: Guide, codes: Table) -> Table:
    """For each change of a word's start, what it does to a tag, and how often it is one."""
    ids, rows = compiled.tagset.ids, []
    categories = compiled.lexicon.tags[:, TagRow.category].tolist()
    tags = defaultdict[tuple[str, str], list[int]](list)
    for lexeme in _sample(compiled) if len(guide.starts) else ():
        for form, tag in lexeme.forms():
            tags[form.lower(), lexeme.lemma.lower()].append(ids[tag])
    for strings in guide.starts.tolist():
        cut, lead = (string_at(guide.strings, each) for each in strings)
        fitting = [(form, lemma) for form, lemma in tags if form.startswith(cut)]
        changed = [
            (form, lemma)
            for form, lemma in fitting
            if lemma.startswith(lead + form[len(cut) :][:1])
        ]
        changes = Counter(
            codes[tag] ^ codes[other]
            for form, lemma in changed
            for tag in tags[form, lemma]
            for other in tags.get((lead + form[len(cut) :], lemma), ())
        )
        change = max(changes, key=changes.__getitem__, default=0)
        classes = {1 << categories[tag] for each in changed for tag in tags[each]}
        rows.append((*strings, change, CERTAIN * len(changed) // (len(fitting) + 1), sum(classes)))
    return table_of(rows, len(StartEdit))


def beginnings(compiled: Compiled) -> Table:
    """Counts how forms begin, alone and with how their lemmas do."""
    pairs = {(form, each.lemma) for each in _sample(compiled) for form, _ in each.forms()}
    counts = Counter[int]()
    for letters, count in Counter(
        tuple(zip(form.lower()[:BEGINNING], lemma.lower(), strict=False)) for form, lemma in pairs
    ).items():
        own, pair = 1, 0
        for letter, other in letters:
            own, pair = mix(own, ord(letter)), mix(mix(pair, ord(letter)), ord(other))
            counts[own] += count
            counts[pair] += count
    return table_of(sorted(counts.items()), len(Count))


def _sample(compiled: Compiled) -> Sequence[Lexeme]:
    return compiled.lexemes[:: 1 + len(compiled.lexemes) // MOST_LEXEMES]
