"""Reads training and gold data, telling each file's format from its first lines."""

from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path

from morph.errors import MorphError
from morph.training import treebank
from morph.training.data import tables, transducers
from morph.training.data.dataset import Dataset
from morph.training.lines import Block, Opener, open_local, read_blocks

__all__ = ["Dataset", "read_data", "read_file"]

SAMPLE_LINES = 2000


def first_lines(block: Block) -> list[str]:
    lines = tables.without_notice(block.text).split("\n", SAMPLE_LINES)[:SAMPLE_LINES]
    return [line for line in lines if line.strip()]


def _mostly(fits: Callable[[str], bool], sample: Sequence[str]) -> bool:
    lines = [line for line in sample if "\t" in line or not line.startswith("#")]
    return 2 * sum(map(fits, lines)) > len(lines)


def holds_treebank(sample: Sequence[str]) -> bool:
    return any(map(treebank.is_treebank, sample))


def read_file(path: str, encoding: str = "utf-8", opener: Opener = open_local) -> Dataset:
    rest = read_blocks(path, encoding, opener)
    first = next(rest, Block(path, 1, ""))
    blocks = chain([first], rest)
    sample = first_lines(first)
    if holds_treebank(sample):
        data = Dataset.of_sentences(treebank.parse_treebank(blocks))
    elif _mostly(transducers.is_lookup, sample):
        data = transducers.parse_lookup(blocks)
    elif any(map(transducers.is_stream, sample)):
        data = transducers.parse_stream(blocks)
    else:
        data = tables.parse_table(blocks, tables.find_layout(path, sample))
    if not data.table.num_rows:
        raise MorphError(f"{path}: holds no words with tags")
    return data


def read_data(
    paths: Sequence[str | Path], encoding: str = "utf-8", opener: Opener = open_local
) -> Dataset:
    """Any mix of TSV readings, dictionaries, UniMorph, CoNLL-U, hfst and Apertium output."""
    return Dataset.join([read_file(str(path), encoding, opener) for path in paths])
