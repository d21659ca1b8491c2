"""Annotated words as CoNLL-U: a CoNLL-U input's own lines, or new ones for raw text."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import pairwise, starmap

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from morph.arrays.buffers import strings_of
from morph.pipelines.output.export import Format, Sentences
from morph.pipelines.output.text_arrays import (
    as_buffer,
    concat,
    concat_present,
    ends_sentence,
    join_groups,
    map_distinct,
    sentence_offsets,
    spread,
)
from morph.text.fields import as_text

SPACE = re.compile(r"[\s\0]+")


class Conllu(Format):
    columns = (
        *("lemma", "upos", "feats", "choice", "token", "lines_before", "lines_after"),
        *("gold_xpos", "gold_head", "gold_deprel", "gold_deps", "gold_misc", "gold_other"),
    )

    def __init__(self, tree: bool = True, own_xpos: bool = False) -> None:
        self._tree = tree
        self._own_xpos = own_xpos
        self._sentences = 0

    def prepare(self, sets: pa.ListArray) -> pa.Array:
        tags = map_distinct(sets.values.field("tag"), lambda tag: _tidy(tag).replace(" ", "|"))
        return pa.ListArray.from_arrays(sets.offsets, tags)

    def format(self, run: Sentences, prepared: pa.Array) -> Iterator[pa.Array]:
        words, tags = run.words, run.chosen(prepared)
        is_raw = np.asarray(words["gold_xpos"].is_null())
        cuts = [0, *(np.flatnonzero(np.diff(is_raw)) + 1).tolist(), len(words)]
        for rows in starmap(slice, pairwise(cuts)):
            if is_raw[rows.start]:
                yield self._from_text(run, rows, tags[rows])
            else:
                yield self._from_conllu(words[rows], tags[rows])

    def _from_conllu(self, words: pa.RecordBatch, tags: pa.Array) -> pa.Array:
        misc = words["gold_misc"]
        if words["gold_other"].null_count < len(words):  # the further columns of CoNLL-U Plus
            other = pc.replace_substring(words["gold_other"], "\t", "|")
            misc = pc.coalesce(
                pc.if_else(pc.equal(misc, "_"), other, concat(misc, "|", other)), misc
            )
        lines = _word_lines(
            words,
            words["form"],
            tags if self._own_xpos else words["gold_xpos"],
            *(words["gold_head"], words["gold_deprel"], words["gold_deps"], misc),
        )
        blanks = pc.if_else(ends_sentence(words["id"]), "\n\n", "\n")
        after = words["lines_after"]
        return concat_present(
            words["lines_before"], lines, pc.coalesce(concat("\n", after, "\n"), blanks)
        )

    def _from_text(self, run: Sentences, rows: slice, tags: pa.Array) -> pa.Array:
        words = run.words[rows]
        ids, count, starts = np.asarray(words["id"]), len(words), np.asarray(words["start_byte"])
        is_last = ends_sentence(words["id"])
        forms = _tidy_all(words["form"])

        # The words of one written token share its span.
        in_multiword = np.asarray(words["token"].is_valid())
        continues = in_multiword & (ids > 1) & (starts == np.roll(starts, 1))
        firsts = np.flatnonzero(~continues).astype(np.int32)
        lasts = np.append(firsts[1:], count) - 1
        tokens = pc.coalesce(_tidy_all(words["token"]), forms).take(firsts)
        is_glued = run.is_glued[rows][lasts] & ~is_last[lasts]
        token_misc = pc.if_else(is_glued, "SpaceAfter=No", "_")

        is_range = lasts > firsts
        ranges = concat(
            *(_digits(ids[firsts[is_range]]), "-", _digits(ids[lasts[is_range]])),
            *("\t", tokens.filter(is_range), "\t_" * 7 + "\t", token_misc.filter(is_range), "\n"),
        )
        misc = spread(token_misc.filter(~is_range), firsts[~is_range], count).fill_null("_")
        spaced = concat(tokens, pc.if_else(is_glued | is_last[lasts], "", " "))
        texts = join_groups(spaced, sentence_offsets(ids[firsts]))
        # The format demands a tree; `dep` is its name for a relation that is not known.
        tree = pc.if_else(ids == 1, "0\troot", "1\tdep") if self._tree else "_\t_"
        return concat_present(
            spread(self._comments(run, rows.start, texts), sentence_offsets(ids)[:-1], count),
            spread(ranges, firsts[is_range], count),
            _word_lines(words, forms, tags, tree, "_", misc),
            pc.if_else(is_last, "\n\n", "\n"),
        )

    def _comments(self, run: Sentences, first: int, texts: pa.Array) -> pa.Array:
        """For as many sentences as there are texts, from the one that starts at this word."""
        start = int(np.searchsorted(run.offsets, first))
        rows = slice(start, start + len(texts))
        opening, columns = np.flatnonzero(run.opens_document[rows]), run.columns[rows]
        names = pc.coalesce(columns["document"], columns["source"]).take(opening).to_pylist()
        documents = strings_of(
            map(_document_comments, names, run.fields(start + opening), strict=True)
        )
        numbers = _digits(self._sentences + 1 + np.arange(len(texts)))
        self._sentences += len(texts)
        return concat_present(
            spread(documents, opening, len(texts)),
            pc.if_else(run.opens_paragraph[rows], "# newpar\n", ""),
            *("# sent_id = morph-", numbers, "\n# text = ", texts, "\n"),
        )


def _document_comments(name: str, fields: dict[str, object]) -> str:
    # A document's id is one run of characters.
    lines = [f"# newdoc id = {_tidy(name).replace(' ', '%20')}\n"]
    for key, value in fields.items():
        lines.append(f"# meta::{re.sub('[ =]', '_', _tidy(key))} = {_tidy(as_text(value) or '')}\n")
    return "".join(lines)


def _word_lines(
    words: pa.RecordBatch, forms: pa.Array, xpos: pa.Array, *rest: pa.Array | str
) -> pa.Array:
    fields = (_tidy_all(words["lemma"]), words["upos"], xpos, words["feats"], *rest)
    return pc.binary_join_element_wise(_digits(words["id"]), forms, *fields, "\t")


def _digits(numbers: pa.Array | NDArray[np.integer]) -> pa.Array:
    return pc.cast(numbers, pa.string())


def _tidy(text: str) -> str:
    """As the format wants a field: composed, not empty, and with single spaces inside only."""
    return unicodedata.normalize("NFC", SPACE.sub(" ", text).strip()) or "_"


def _tidy_all(strings: pa.Array) -> pa.Array:
    text = as_buffer(strings).to_pybytes().decode()
    is_tidy = text.isprintable() and " " not in text and unicodedata.is_normalized("NFC", text)
    if is_tidy and pc.min(pc.binary_length(strings)).as_py() != 0:
        return strings
    return map_distinct(strings, _tidy)
