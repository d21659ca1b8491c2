"""Annotated words as CoNLL-U: a CoNLL-U input's own lines, or new ones for raw text."""

import re
import unicodedata
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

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

SPACE_OR_CONTROL = re.compile(r"[\s\x00-\x1f\x7f]+")


class Conllu:
    """Numbers sentences and notices new documents as it goes, so use it for one export."""

    columns = (
        *("id", "form", "lemma", "upos", "feats", "choice", "source", "document"),
        *("start_byte", "end_byte", "token", "lines_before", "lines_after", "gold_other"),
        *("gold_xpos", "gold_head", "gold_deprel", "gold_deps", "gold_misc"),
    )

    def __init__(self, tree: bool = True, own_xpos: bool = False) -> None:
        self._tree = tree
        self._own_xpos = own_xpos
        self._sentences = 0
        self._document: str | None = None

    def prepare(self, sets: pa.ListArray) -> pa.Array:
        tags = map_distinct(sets.values.field("tag"), lambda tag: _tidy(tag).replace(" ", "|"))
        return pa.ListArray.from_arrays(sets.offsets, tags)

    def format(
        self, words: pa.RecordBatch, prepared: pa.Array, set_ids: NDArray[np.int32]
    ) -> pa.Array:
        tags = prepared.values.take(
            prepared.offsets.to_numpy()[set_ids] + np.asarray(words["choice"])
        )
        is_raw = np.asarray(words["gold_xpos"].is_null())
        cuts = [0, *(np.flatnonzero(np.diff(is_raw)) + 1).tolist(), len(words)]
        runs = []
        for start, stop in pairwise(cuts):
            lines = self._from_text if is_raw[start] else self._from_conllu
            runs.append(lines(words[start:stop], tags[start:stop]))
        return pa.concat_arrays(runs)

    def _from_conllu(self, words: pa.RecordBatch, tags: pa.Array) -> pa.Array:
        self._document = None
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

    def _from_text(self, words: pa.RecordBatch, tags: pa.Array) -> pa.Array:
        ids, count = np.asarray(words["id"]), len(words)
        starts, ends = np.asarray(words["start_byte"]), np.asarray(words["end_byte"])
        is_last = ends_sentence(words["id"])
        forms = _tidy_all(words["form"])

        # The words of one written token share its span.
        in_multiword = np.asarray(words["token"].is_valid())
        continues = in_multiword & (ids > 1) & (starts == np.roll(starts, 1))
        firsts = np.flatnonzero(~continues).astype(np.int32)
        lasts = np.append(firsts[1:], count) - 1
        tokens = pc.coalesce(_tidy_all(words["token"]), forms).take(firsts)
        is_glued = (ends == np.roll(starts, -1))[lasts] & ~is_last[lasts]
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
            self._comments(words, texts),
            spread(ranges, firsts[is_range], count),
            _word_lines(words, forms, tags, tree, "_", misc),
            pc.if_else(is_last, "\n\n", "\n"),
        )

    def _comments(self, words: pa.RecordBatch, texts: pa.Array) -> pa.Array:
        rows = sentence_offsets(words["id"])[:-1]
        names = _tidy_all(pc.coalesce(words["document"].take(rows), words["source"].take(rows)))
        # A document's id is one run of characters.
        names = pc.replace_substring(names, " ", "%20")
        previous = pa.concat_arrays([pa.array([self._document], pa.string()), names[:-1]])
        is_new = pc.not_equal(names, previous).fill_null(True)
        numbers = _digits(self._sentences + 1 + np.arange(len(rows)))
        self._document = names[-1].as_py()
        self._sentences += len(rows)
        comments = concat(
            pc.if_else(is_new, concat("# newdoc id = ", names, "\n"), ""),
            *("# sent_id = morph-", numbers, "\n# text = ", texts, "\n"),
        )
        return spread(comments, rows, len(words))


def _word_lines(
    words: pa.RecordBatch, forms: pa.Array, xpos: pa.Array, *rest: pa.Array | str
) -> pa.Array:
    fields = (_tidy_all(words["lemma"]), words["upos"], xpos, words["feats"], *rest)
    return pc.binary_join_element_wise(_digits(words["id"]), forms, *fields, "\t")


def _digits(numbers: pa.Array | NDArray[np.integer]) -> pa.Array:
    return pc.cast(numbers, pa.string())


def _tidy(text: str) -> str:
    """As the format wants a field: composed, not empty, and with single spaces inside only."""
    return unicodedata.normalize("NFC", SPACE_OR_CONTROL.sub(" ", text).strip()) or "_"


def _tidy_all(strings: pa.Array) -> pa.Array:
    text = as_buffer(strings).to_pybytes().decode()
    is_tidy = text.isprintable() and " " not in text and unicodedata.is_normalized("NFC", text)
    if is_tidy and pc.min(pc.binary_length(strings)).as_py() != 0:
        return strings
    return map_distinct(strings, _tidy)
