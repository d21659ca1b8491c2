"""Trains the network that finds where sentences start."""

import itertools
import math
import random
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from morph._native.loader import kernel
from morph.analyzer import Analyzer
from morph.arrays.buffers import padded
from morph.arrays.ragged import Table, offsets_of
from morph.arrays.vocabulary import Vocabulary
from morph.lexicon.language import GoldWord
from morph.model_folder.table_file import pack_tables
from morph.tokenizer import Tokenizer
from morph.tokenizer.boundaries import (
    FEATURES,
    FILE_NAME,
    GAP_KINDS,
    GENERAL,
    GENERAL_ROWS,
    LEXICAL_ROWS,
    VERSION,
    WIDTH,
    ZERO,
    Network,
    Seen,
    Tokens,
    begin,
    checksum_of,
    describe,
    is_candidate,
    mark_layout,
    score_of,
    take_in,
)
from morph.tokenizer.knowledge import AnalyzedWords
from morph.tokenizer.lines import END
from morph.tokenizer.sentences import BY_LAYOUT
from morph.training.tokenizer.damage import Damage, Text, ends_in_stop, without_stop
from morph.training.treebank import Sentence

SENTENCES_WANTED = 120_000  # a smaller treebank is copied, with new damage, up to MOST_COPIES times
MOST_COPIES = 8
UNSTOPPED = 0.5  # the share of sentences without a stop, in the copy that teaches headings
LEAST_UNSTOPPED = 0.01  # and in every other copy
OTHER_ENDS = ("", "", "", "", "", "", ",", ",", ":", ";")
RUN_ON = 12  # sentences between two breaks in the layout
EPOCHS, RATE = 4, 0.08
PRIOR_SQUARES = 0.1  # so that a feature met once or twice learns little
DROPOUT, LEXICAL_DROPOUT = 0.15, 0.25
SNAPSHOTS = 8  # an epoch; the weights are their mean, which varies less from seed to seed
GROUPS = 3  # of parts, which are held out in turn to set the biases
BIASES = np.arange(-8, 8.1, 0.25)
BIAS_COST = 0.04  # a bias must cut the errors by this share, times its square
UNIT = 64  # steps a unit, of the stored weights
HEADING_ROW = GENERAL_ROWS - 1  # takes the first feature's place in the copy of headings


class Gaps(NamedTuple):
    features: Table
    kinds: Table
    starts: Table  # whether a sentence starts at each


class Part(NamedTuple):
    analyzer: Analyzer  # best one that has not learnt from these texts
    texts: Sequence[Text]
    unlabelled: Sequence[Text] = ()  # sentences that rules found, which only teach headings


def inner_texts(treebank: Iterable[Sequence[GoldWord]]) -> list[Text]:
    """Without the paragraphs' last sentences that have no stop, as the layout ends those."""
    sentences = [each for each in treebank if isinstance(each, Sentence)]
    texts = [sentence.tokens() for sentence in sentences]
    are_last = [*(sentence.starts_paragraph for sentence in sentences[1:]), False]
    return [
        text for text, last in zip(texts, are_last, strict=True) if not last or ends_in_stop(text)
    ]


def written(text: Text) -> str:
    return "".join(token.text + " " * token.space_after for token in text)


@kernel
def _list_gaps(tokens: Tokens, starts: Table, seen: Table, gaps: Gaps) -> int:
    count = 0
    for index in range(len(starts)):
        is_bound = tokens.marks[index] == BY_LAYOUT
        if not is_bound and is_candidate(tokens, index):
            gaps.kinds[count] = describe(tokens, index, seen, gaps.features[count])
            gaps.starts[count] = starts[index]
            count += 1
        if is_bound or starts[index]:
            begin(seen, index)
        take_in(tokens, index, seen)
    return count


def gaps_of(tokenizer: Tokenizer, texts: Sequence[Text]) -> Gaps:
    lines = [
        (written(text) + "\n" * (index % RUN_ON == RUN_ON - 1)).encode()
        for index, text in enumerate(texts)
    ]
    tokens = tokenizer.scan(padded(b"".join(lines)))
    mark_layout(tokens, END)
    starts = np.isin(tokens.starts, offsets_of(list(map(len, lines))))
    features = np.empty((len(starts), FEATURES), np.int32)
    gaps = Gaps(features, np.empty(len(starts), np.uint8), np.empty_like(starts))
    count = _list_gaps(tokens, starts, np.zeros(len(Seen), np.int32), gaps)
    return Gaps(
        gaps.features[:count].astype(np.uint16), *(each[:count].copy() for each in gaps[1:])
    )


def lessons_of(rules: Path, parts: Sequence[Part], seed: int) -> Iterator[list[Gaps]]:
    """For each part, the gaps of its texts and then of damaged copies."""
    chance = random.Random(seed)
    copies = min(MOST_COPIES, math.ceil(SENTENCES_WANTED / sum(len(each.texts) for each in parts)))

    def unstopped(texts: Iterable[Text], share: float) -> list[Text]:
        return [
            without_stop(text, chance.choice(OTHER_ENDS)) if chance.random() < share else text
            for text in texts
        ]

    for analyzer, texts, unlabelled in parts:
        vocabulary = Vocabulary()
        tokenizer = Tokenizer(rules, vocabulary, AnalyzedWords(analyzer, vocabulary))
        damage = Damage(texts, chance.getrandbits(32))
        found = [gaps_of(tokenizer, texts)] * math.ceil(copies / 2)
        for _ in range(copies):
            found.append(gaps_of(tokenizer, unstopped(damage.copy(len(texts)), LEAST_UNSTOPPED)))
        # This copy has a bias of its own, so that it teaches how headings end but not how often.
        mixed = chance.sample([*texts, *unlabelled], len(texts) + len(unlabelled))
        headings = gaps_of(tokenizer, unstopped(mixed, UNSTOPPED))
        headings.features[:, 0] = HEADING_ROW
        yield [*found, headings]


@kernel
def _teach(
    gaps: Gaps, order: Table, kept: Table, rows: Table, output: Table, squares: Table, rate: float
) -> None:
    """One pass of Adagrad. The last row of `rows` is room for the sums, and that before it for
    their gradient; `kept` has a factor for each feature, for gap after gap in turn."""
    sums, slopes = rows[len(rows) - 1], rows[len(rows) - 2]
    for step in range(len(order)):
        features, factors = gaps.features[order[step]], kept[step % len(kept)]
        for unit in range(WIDTH):
            sums[unit] = 0
        for slot in range(FEATURES):
            for unit in range(WIDTH):
                sums[unit] += factors[slot] * rows[features[slot], unit]
        score = 0.0
        for unit in range(WIDTH):
            score += max(0, sums[unit]) * output[unit]
        error = 1 / (1 + math.exp(-max(-30, min(30, score)))) - gaps.starts[order[step]]
        if abs(error) < 1e-3:
            continue
        size = 0.0
        for unit in range(WIDTH):
            slopes[unit] = error * output[unit] * (sums[unit] > 0)
            size += slopes[unit] ** 2 / WIDTH
        for slot in range(FEATURES):
            squares[features[slot]] += size * factors[slot] ** 2
            scale = np.float32(rate * factors[slot] / math.sqrt(squares[features[slot]]))
            for unit in range(WIDTH):
                rows[features[slot], unit] -= scale * slopes[unit]


def fit_network(lessons: Iterable[Gaps], seed: int) -> Network:
    """Half of the units vote for a start, and half against."""
    gaps = Gaps(*map(np.concatenate, zip(*lessons, strict=True)))
    chance = np.random.default_rng(seed)
    rows = np.zeros((GENERAL_ROWS + LEXICAL_ROWS + 2, WIDTH), np.float32)
    used = np.flatnonzero(np.bincount(gaps.features[:, :GENERAL].ravel()))
    rows[used] = chance.normal(0, 0.03, (len(used), WIDTH))
    output = np.array([0.5, -0.5] * (WIDTH // 2), np.float32)
    squares = np.full(len(rows), PRIOR_SQUARES, np.float32)
    dropout = np.where(np.arange(FEATURES) < GENERAL, DROPOUT, LEXICAL_DROPOUT)
    dropout[0] = 0
    mean = np.zeros_like(rows)
    for epoch in range(EPOCHS):
        kept = ((chance.random((4099, FEATURES)) >= dropout) / (1 - dropout)).astype(np.float32)
        for order in np.array_split(chance.permutation(len(gaps.starts)), SNAPSHOTS):
            _teach(gaps, order, kept, rows, output, squares, RATE)
            mean += rows * (epoch > 0) / (SNAPSHOTS * (EPOCHS - 1))
    stored = np.clip(np.rint(mean[:-2] * UNIT) + ZERO, 0, 255).astype(np.uint8).view("<i8")
    return Network(stored, np.rint(np.append(output, [0] * GAP_KINDS) * UNIT).astype(np.int32))


@kernel
def _score(network: Network, gaps: Gaps, scores: Table) -> None:
    for gap in range(len(scores)):
        scores[gap] = score_of(network, gaps.features[gap], gaps.kinds[gap]) / UNIT**2


def _biases(lessons: Sequence[Sequence[Gaps]], seed: int) -> Table:
    """For each kind of gap, the bias that suits undamaged text which the network has not seen.

    A small treebank is learnt by heart, and its damaged copies make rare things look common.
    """
    errors = np.ones((GAP_KINDS, len(BIASES)))
    for group in range(GROUPS if len(lessons) >= GROUPS else 0):
        others = (each for number, each in enumerate(lessons) if number % GROUPS != group)
        network = fit_network(itertools.chain(*others), seed)
        for natural, *_ in lessons[group::GROUPS]:
            scores = np.empty(len(natural.starts))
            _score(network, natural, scores)
            margins = (scores[:, None] + BIASES) * np.where(natural.starts, 1, -1)[:, None]
            np.add.at(errors, natural.kinds, (1 - np.tanh(margins)) / 2)
    return BIASES[(errors * (1 + BIAS_COST * BIASES**2)).argmin(axis=1)]


def write_network(folder: Path, network: Network) -> None:
    header = {"version": np.array([VERSION]), "checksum": np.array([checksum_of(network)])}
    (folder / FILE_NAME).write_bytes(pack_tables(header | network._asdict()))


def add_boundaries(folder: Path, parts: Sequence[Part], seed: int) -> None:
    (folder / FILE_NAME).unlink(missing_ok=True)
    lessons = list(lessons_of(folder, parts, seed))
    network = fit_network(itertools.chain(*lessons), seed)
    network.output[WIDTH:] = _biases(lessons, seed) * UNIT**2
    write_network(folder, network)
