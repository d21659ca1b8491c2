"""The official scores of a treebank, for which its sentences are read whole."""

import re
from collections.abc import Iterator
from itertools import pairwise

from morph.metrics.official import GoldSentence, GoldToken, Labelled, OfficialTally, tally_official
from morph.pipelines import readers
from morph.pipelines.evaluate.gold_reader import LABELS, Task, span_of
from morph.pipelines.model_spec import ModelSpec
from morph.text.batch import WordBatch
from morph.tokenizer import Tokenizer
from morph.training.lines import clean
from morph.training.treebank import gold_word

SENTENCES_AT_ONCE = 10_000
TEXT = re.compile(r"^# ?text ?= ?(.*)", re.MULTILINE)
NEW_PARAGRAPH = re.compile(r"^# ?new(par|doc)\b", re.MULTILINE)
RANGE = re.compile(r"^(\d+)-(\d+)\t([^\t]*)", re.MULTILINE)


def score(task: Task, spec: ModelSpec, from_text: bool, in_context: bool) -> OfficialTally:
    """From text, a file's first task takes all of it: a cut would give a sentence's end away."""
    total, held = OfficialTally(), list[GoldSentence]()
    if from_text and task.start:
        return total
    analyzer, tokenizer = spec.load(), Tokenizer()
    span = span_of(task._replace(end=None) if from_text else task)
    for batch in readers.read([span], readers.InputOptions("conllu", task.encoding), tokenizer):
        for sentence in _sentences(batch, tokenizer) if isinstance(batch, WordBatch) else ():
            if len(held) >= SENTENCES_AT_ONCE and (sentence.starts_paragraph or not from_text):
                total.add(tally_official(analyzer, held, from_text, in_context))
                held = []
            held.append(sentence)
    total.add(tally_official(analyzer, held, from_text, in_context))
    return total


def _sentences(batch: WordBatch, tokenizer: Tokenizer) -> Iterator[GoldSentence]:
    columns = [
        tokenizer.vocabulary.take(batch.word_ids),
        *(batch.word_columns[name] for name in LABELS),
    ]
    rows = list(map("\t".join, zip(*(column.to_pylist() for column in columns), strict=True)))
    labelled = {row: Labelled(*gold_word(*clean(row).split("\t"))[:4]) for row in set(rows)}
    before = [
        clean(lines) if lines else "" for lines in batch.word_columns["lines_before"].to_pylist()
    ]
    spaces = batch.word_columns["space_after"].to_pylist()
    for first, last in pairwise(batch.sentence_offsets.tolist()):
        tokens, spelled, at = [], "", first
        while at < last:
            multiword = RANGE.search(before[at]) if before[at] else None
            count = int(multiword[2]) - int(multiword[1]) + 1 if multiword else 1
            words = [labelled[row] for row in rows[at : at + count]]
            tokens.append(GoldToken(multiword[3] if multiword else words[0].form, words))
            spelled, at = spelled + tokens[-1].form + " " * spaces[at], at + count
        text = TEXT.search(before[first])
        yield GoldSentence(
            text[1] if text else spelled.rstrip(), bool(NEW_PARAGRAPH.search(before[first])), tokens
        )
