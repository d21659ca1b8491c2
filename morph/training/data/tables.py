"""Tables of readings: plain TSV, Morfologik and SGJP dictionaries, and UniMorph."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from morph.errors import MorphError
from morph.lexicon.headings import LABELS, joined_tag, named_columns
from morph.lexicon.universal import universal
from morph.training.data.dataset import SCHEMA, Dataset
from morph.training.lines import MAX_WORD_CHARACTERS, Block

MAX_TAGS_A_LINE = 10_000
ROWS_AGAINST_CONVENTION = 50
NUMBER = re.compile(r"[0-9]+([.,][0-9]+)?|inf")
COMMA_SEPARATED = re.compile(r"[^;,]+,[^;,]+,.+")
POSITIONAL_TAG = re.compile(r"[a-z][a-z0-9_]*(?:[.+|][a-z0-9_]+)*:[\w:.+|-]+")
UNIMORPH_TAG = re.compile(r"[A-Z][A-Z0-9.]*;\S+")
# A whole tag, and what tells a piece of one from an extra column: if positional, or UniMorph's.
WHOLE_AND_PIECE = {
    True: (r"^[a-z][\w:.+|-]*\w$", r":|^[.+]"),
    False: (r"^[A-Z][A-Z0-9.]*(;\S*[^;\s])?$", r";|^[A-Z][A-Z0-9.+]*$"),
}
SGJP_NOTICE = re.compile(r"^#<COPYRIGHT>.*?^#</COPYRIGHT>", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Layout:
    """How a table is written, as its first lines show."""

    separator: str
    columns: dict[str, int]
    header: str | None
    positional: bool  # tags such as subst:sg:nom.acc:m3+adv, which stand for several
    width: int | None  # None where more may follow: SGJP's qualifiers, UniMorph's segmentations


def without_notice(text: str) -> str:
    """Blanks the licence at the head of an SGJP file, keeping the numbers of the lines."""
    if "#<COPYRIGHT>" not in text:
        return text
    return SGJP_NOTICE.sub(lambda notice: "\n" * notice[0].count("\n"), text, count=1)


def _mostly(pattern: re.Pattern[str], values: Sequence[str]) -> bool:
    return 2 * sum(bool(pattern.fullmatch(value)) for value in values) > len(values)


def _are_tags(values: Sequence[str]) -> bool:
    """Of a scheme that we know. One or two could be words: a, art."""
    distinct = set(values)
    known = sum(universal(value)[0] != "X" for value in distinct)
    return known > max(2, len(distinct) / 2)


def _is_lemma_first(first: Sequence[str], second: Sequence[str], by_convention: bool) -> bool:
    """People use each format's tags in either order. Lemmas repeat more than forms do."""
    if any(value == "_" != other for other, value in zip(first, second, strict=True)):
        return False
    if by_convention:
        return 0.9 * len(set(first)) <= len(set(second))
    return len(first) >= ROWS_AGAINST_CONVENTION and 2 * len(set(first)) <= len(set(second))


def find_layout(path: str, sample: Sequence[str]) -> Layout:
    has_tabs = any("\t" in line for line in sample)
    separator = "\t" if has_tabs or _mostly(COMMA_SEPARATED, sample) else ";"
    lines = [line for line in sample if line.count(separator) >= 2]
    rows = [[field.strip(' "') for field in line.split(separator)] for line in lines]
    try:
        named = named_columns(rows[0]) if rows else None
    except ValueError as error:
        raise MorphError(f"{path}: {error}") from None
    if named:
        last = next(named[label] for label in reversed(LABELS) if label in named)
        tags = [row[last] for row in rows[1:] if len(row) > last]
        positional = _mostly(POSITIONAL_TAG, tags)
        return Layout(separator, named, lines[0].rstrip(), positional, len(rows[0]))
    first, second, tags = ([row[index] for row in rows] for index in range(3))
    positional, unimorph = _mostly(POSITIONAL_TAG, tags), _mostly(UNIMORPH_TAG, tags)
    if _mostly(NUMBER, tags) or (not _are_tags(tags) and any(map(_are_tags, (first, second)))):
        raise MorphError(
            f"{path}: the third column holds no tags, but values such as {tags[0][:40]!r}: write"
            " form, lemma (or _) and tag, or name the columns so in a header line"
        )
    # UniMorph and Morfologik's own sources put the lemma first.
    swapped = _is_lemma_first(first, second, unimorph or (positional and separator == ";"))
    columns = {"form": int(swapped), "lemma": int(not swapped), "tag": 2}
    has_extras = positional or unimorph
    if not has_extras or any(row[3].isdigit() for row in rows if len(row) > 3):
        columns["count"] = 3
    return Layout(separator, columns, None, positional, None if has_extras else 4)


def expand_tags(tags: str) -> tuple[str, ...]:
    """adj:sg:nom.voc+adv stands for adj:sg:nom, adj:sg:voc and adv."""
    choices = [[slot.split(".") for slot in tag.split(":")] for tag in re.split(r"[+|]", tags)]
    if sum(prod(map(len, slots)) for slots in choices) > MAX_TAGS_A_LINE:
        raise ValueError(f"the line stands for more than {MAX_TAGS_A_LINE:,} tags")
    expanded = (":".join(values) for slots in choices for values in product(*slots))
    return tuple(dict.fromkeys(filter(None, expanded)))


class _Rows:
    """A block's lines, split into columns without any Python for each line."""

    def __init__(self, block: Block, layout: Layout) -> None:
        self._block = block
        lines = pc.split_pattern(pa.array([without_notice(block.text)]), "\n").flatten()
        lines = pc.utf8_rtrim(lines, " \t" + layout.separator)
        fields = pc.split_pattern(lines, layout.separator)
        widths = pc.list_value_length(fields).to_numpy()
        # A line of one column that starts with # is a comment; with more, # is the form.
        skipped = _mask(pc.equal(lines, "")) | (_mask(pc.starts_with(lines, "#")) & (widths == 1))
        if layout.header:
            skipped |= _mask(pc.equal(lines, layout.header.rstrip(layout.separator)))
        self.lines: NDArray[np.intp] = np.flatnonzero(~skipped)
        self.widths = widths[self.lines]
        self._starts = fields.offsets.to_numpy()[self.lines]
        self._values = pc.utf8_trim(fields.values, " ")
        if '"' in block.text:  # spreadsheets quote a field that holds a comma or a quote
            quoted = pc.match_substring_regex(self._values, r'^"([^"]|"")+"$')
            inside = pc.replace_substring(pc.utf8_slice_codeunits(self._values, 1, -1), '""', '"')
            self._values = pc.if_else(quoted, inside, self._values)

    def column(self, index: int) -> pa.StringArray:
        """Empty where a line is too short."""
        rows = pa.array(self._starts + index, mask=self.widths <= index)
        return self._values.take(rows).fill_null("")

    def refuse(self, faulty: NDArray[np.bool_], cause: str) -> None:
        if faulty.any():
            index = int(self.lines[faulty.argmax()])
            line = self._block.text.split("\n")[index]
            raise self._block.error(index, f"{cause}: {line[:80]!r}")


def _mask(condition: pa.BooleanArray) -> NDArray[np.bool_]:
    return condition.to_numpy(zero_copy_only=False)


def _counts(rows: _Rows, layout: Layout) -> pa.Int64Array:
    if "count" not in layout.columns:
        return pa.array(np.ones(len(rows.lines), np.int64))
    counts = rows.column(layout.columns["count"])
    counts = pc.replace_substring_regex(counts, r"^([0-9]+)\.0$", r"\1")  # as pandas writes them
    whole = _mask(pc.match_substring_regex(counts, r"^[0-9]{0,12}$"))
    rows.refuse(~whole, "the count is not a whole number written in plain digits")
    return pc.if_else(pc.equal(counts, ""), "1", counts).cast(pa.int64())


def _are_shifted(rows: _Rows, form: pa.StringArray, layout: Layout) -> NDArray[np.bool_]:
    """Where a dictionary's third column is no whole tag, or its fourth holds a piece of one."""
    tags, extras = rows.column(2), rows.column(3).dictionary_encode()
    whole, piece = WHOLE_AND_PIECE[layout.positional]
    is_piece = [
        bool(re.search(piece, extra)) or (layout.positional and universal(extra)[0] != "X")
        for extra in extras.dictionary.to_pylist()
    ]
    has_piece = np.array(is_piece, bool)[extras.indices.to_numpy()]
    has_piece &= _mask(pc.not_equal(rows.column(3), form))  # UniMorph's segmentation of EU
    return has_piece | ((rows.widths > 3) & ~_mask(pc.match_substring_regex(tags, whole)))


def _tags(positional: bool, upos: str, feats: str, tag: str) -> tuple[str, ...]:
    if not tag and not upos:
        tag, feats = feats, ""
    tags = expand_tags(tag) if positional and tag else (tag,)
    return tuple(joined_tag(upos, feats, each) for each in tags) if upos or feats else tags


def _parse_block(block: Block, layout: Layout, known: dict[str, tuple[str, ...]]) -> Dataset:
    rows = _Rows(block, layout)
    form, lemma = (rows.column(layout.columns[name]) for name in ("form", "lemma"))
    labels = (rows.column(layout.columns[n]) if n in layout.columns else "" for n in LABELS)
    tag = pc.binary_join_element_wise(*labels, "\n")
    filled = form, lemma, pc.utf8_trim(tag, "\n")
    lengths = np.stack([pc.utf8_length(column).to_numpy() for column in filled])
    expected = "expected form, lemma (or _), tag and optionally a count, separated by tabs"
    rows.refuse(lengths.min(axis=0) == 0, expected)
    if layout.width:
        rows.refuse(rows.widths > layout.width, f"too many columns; {expected}")
    else:
        rows.refuse(_are_shifted(rows, form, layout), "a stray tab has moved or cut the tag")
    too_long = lengths[:2].max(axis=0) > MAX_WORD_CHARACTERS
    rows.refuse(too_long, f"a word is longer than {MAX_WORD_CHARACTERS} characters")
    if layout.positional and pc.any(pc.match_substring(lemma, ":")).as_py():
        # SGJP marks homonyms, as in zamek:Sm3~a. A colon that the form has too is text.
        plain = pc.replace_substring_regex(lemma, r"^(.+):[A-Za-z][\w~.]*$", r"\1")
        lemma = pc.if_else(pc.match_substring(form, ":"), lemma, plain)
    lemma = pc.if_else(pc.equal(lemma, "_"), None, lemma)
    tags = tag.dictionary_encode()
    spellings = tags.dictionary.to_pylist()
    for index, spelling in enumerate(spellings):
        if spelling not in known:
            try:
                known[spelling] = _tags(layout.positional, *spelling.split("\n"))
            except ValueError as error:
                rows.refuse(tags.indices.to_numpy() == index, str(error))
    table = pa.table([form, lemma, tags.indices, _counts(rows, layout)], SCHEMA.names).cast(SCHEMA)
    return Dataset(table, [known[spelling] for spelling in spellings])


def parse_table(blocks: Iterable[Block], layout: Layout) -> Dataset:
    known: dict[str, tuple[str, ...]] = {}
    return Dataset.join([_parse_block(block, layout, known) for block in blocks])
