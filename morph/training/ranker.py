"""Learns from a treebank how often each of a word's readings is the right one."""

import random
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

import morph
from morph._native.loader import kernel
from morph.arrays.ragged import Table, offsets_of, text_of
from morph.cascade.ranking import LOGIT, WEIGHTS, describe
from morph.cascade.workspace import CHUNK, FEATURES, MAX_READINGS, Lemma, Proposal, Word
from morph.lexicon.language import GoldWord
from morph.lexicon.letters import without_accent
from morph.lexicon.tagset import Tagset
from morph.model_folder.files import RANKER_FILE
from morph.model_folder.folder import ModelFolder
from morph.training.data.agreement import agreement
from morph.training.loop import Run

STEPS = 120
DECAY = 0.5  # the L2 penalty on each weight
PLAIN_TYPING = 0.03  # the share of words that are also shown without their diacritics

_describe = kernel(describe)


class Choices(NamedTuple):
    """The readings of many words, end to end."""

    offsets: Table
    counts: Table  # of each word
    features: Table
    priors: Table
    right: Table


def add_ranker(folder: ModelFolder, sentences: Iterable[Iterable[GoldWord]], run: Run) -> None:
    folder.manifest.checksums.pop(RANKER_FILE, None)
    folder.save_manifest()
    words = Counter(word for sentence in sentences for word in sentence)
    chance = random.Random(run.seed)
    for word in list(words) if "diacritics" in folder.manifest.steps else ():
        typed = "".join(map(without_accent, word.form))
        if typed != word.form and len(typed) > 4 and chance.random() < PLAIN_TYPING:
            words[word._replace(form=typed)] += 1
    analyzer = morph.load(folder.path)
    choices = _choices(analyzer, words)
    run.say(f"ranker: {len(choices.counts):,} ambiguous words")
    weights = np.clip(
        np.round(_fit(choices, analyzer.tagset) * LOGIT / 8) * 8, -30_000, 30_000
    ).astype(np.int16)
    folder.write_arrays(RANKER_FILE, {"weights": weights})
    folder.save_manifest()


def _choices(analyzer: morph.Analyzer, words: Counter[GoldWord]) -> Choices:
    golds, rows = list(words), analyzer.tagset.rows
    counts, features, priors, right = [], [np.zeros((0, FEATURES), np.int32)], [], []
    for start in range(0, len(golds), CHUNK):
        chunk = golds[start : start + CHUNK]
        work = analyzer.propose([gold.form for gold in chunk])
        for word, gold in enumerate(chunk):
            readings = work.readings[word * MAX_READINGS :][: work.words[word, Word.readings]]
            lemmas = {
                row: text_of(
                    work.pool[work.lemmas[row, Lemma.text] :][: work.lemmas[row, Lemma.length]]
                )
                for row in set(readings[:, Proposal.lemma].tolist())
            }
            pairs = readings[:, [Proposal.lemma, Proposal.tag]].tolist()
            fits = [agreement(gold, lemmas[row], *rows[tag][1:]) for row, tag in pairs]
            if len(set(fits)) > 1:
                _describe(analyzer.lexicon, work, word)
                counts.append(words[gold])
                features.append(work.features[: len(fits)].copy())
                priors += readings[:, Proposal.order].tolist()
                right += [fit == max(fits) for fit in fits]
    offsets = offsets_of([len(each) for each in features[1:]])
    return Choices(
        offsets,
        np.array(counts),
        np.concatenate(features),
        np.array(priors) / LOGIT,
        np.array(right),
    )


def _tag_parts(tagset: Tagset) -> tuple[Table, Table]:
    """Tags beside their parts. A tag weighs what its parts do, so unseen tags get a weight too."""
    ids: dict[str, int] = {}
    pairs = [
        (index, ids.setdefault(part, len(ids)))
        for index, (tag, upos, feats) in enumerate(tagset.rows)
        for piece in {*feats.split("|"), *(each.split("=")[0] for each in feats.split("|")), ""}
        for part in (piece or tag, f"{upos} {piece}")
    ]
    tags, parts = np.array(pairs).T
    return tags, parts


def _fit(choices: Choices, tagset: Tagset) -> Table:
    """Maximises the probability of the right readings, by Adam on the whole data."""
    weights = np.zeros(WEIGHTS + len(tagset))
    if not len(choices.counts):
        return weights
    used, features = np.unique(choices.features[:, :-1], return_inverse=True)
    row_tags, (tags, parts) = choices.features[:, -1] - WEIGHTS, _tag_parts(tagset)
    starts, sizes = choices.offsets[:-1], np.diff(choices.offsets)
    counts = np.repeat(choices.counts, sizes)
    fitted, mean, square = np.zeros((3, len(used) + parts.max() + 1))
    tag_weights = weights[WEIGHTS:]
    for step in range(STEPS):
        logits = choices.priors + fitted[features].sum(1) + tag_weights[row_tags]
        odds = np.exp(logits - np.repeat(np.maximum.reduceat(logits, starts), sizes)) + 1e-30
        shares, wanted = (
            each / np.repeat(np.add.reduceat(each, starts), sizes)
            for each in (odds, odds * choices.right)
        )
        errors = counts * (shares - wanted)
        gradient = DECAY * fitted + np.append(
            np.bincount(features.ravel(), np.repeat(errors, FEATURES - 1), len(used)),
            np.bincount(parts, np.bincount(row_tags, errors, len(tagset))[tags]),
        )
        mean, square = 0.8 * mean + 0.2 * gradient, 0.95 * square + 0.05 * gradient**2
        rate = 0.15 * (1 - step / STEPS)
        fitted -= rate * mean / (np.sqrt(square / (1 - 0.95 ** (step + 1))) + 0.05)
        tag_weights[:] = np.bincount(tags, fitted[len(used) + parts])
    weights[used] = fitted[: len(used)]
    return weights
