"""Annotated words as VRT, for the Corpus Workbench and Korp."""

import re
import unicodedata
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from morph.arrays.buffers import strings_of
from morph.pipelines.output.export import Format, Sentences
from morph.pipelines.output.text_arrays import (
    concat,
    concat_present,
    ends_sentence,
    escape,
    spread,
)
from morph.text.fields import as_text

HEADER = "<!-- #vrt positional-attributes: word lemma upos feats tag spaces -->\n"
ESCAPES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"} | dict.fromkeys("\t\n\r\x85\u2028\u2029", " ")
IN_ATTRIBUTE = str.maketrans(ESCAPES | {'"': "&quot;"} | dict.fromkeys(map(chr, range(32)), " "))


class Vrt(Format):
    columns = ("lemma", "upos", "feats", "choice")

    def __init__(self) -> None:
        self._sentences = 0

    def prepare(self, sets: pa.ListArray) -> pa.Array:
        return pa.ListArray.from_arrays(sets.offsets, sets.values.field("tag"))

    def format(self, run: Sentences, prepared: pa.Array) -> Iterator[pa.Array]:
        words = run.words
        cells = (
            *(words[name] for name in ("form", "lemma", "upos", "feats")),
            run.chosen(prepared),
        )
        spaces = pc.if_else(run.is_glued, "SpaceAfter=No", "_")
        lines = pc.binary_join_element_wise(
            *(escape(cell, ESCAPES) for cell in cells), spaces, "\t"
        )
        ends = pc.if_else(ends_sentence(words["id"]), "\n</sentence>\n", "\n")
        yield concat_present(spread(self._tags(run), run.offsets[:-1], len(words)), lines, ends)

    def end(self) -> bytes:
        return b"</paragraph>\n</text>\n" if self._sentences else b""

    def _tags(self, run: Sentences) -> pa.Array:
        """What stands before each sentence."""
        opening = np.flatnonzero(run.opens_document)
        numbers = self._sentences + 1 + np.arange(len(run.columns))
        self._sentences += len(numbers)
        names = run.columns.select(["source", "document"]).take(opening).to_pylist()
        texts = strings_of(
            ("</paragraph>\n</text>\n" if numbers[at] > 1 else HEADER)
            + _text_tag(**named, fields=fields)
            for at, named, fields in zip(opening, names, run.fields(opening), strict=True)
        )
        breaks = pc.if_else(run.opens_paragraph, "</paragraph>\n<paragraph>\n", "")
        ids = pc.coalesce(run.columns["sent_id"], pa.array(numbers).cast(pa.string()))
        ids = escape(ids, ESCAPES | {'"': "&quot;"})
        return concat(
            pc.coalesce(spread(texts, opening, len(numbers)), breaks), '<sentence id="', ids, '">\n'
        )


def _text_tag(source: str, document: str | None, fields: dict[str, object]) -> str:
    attributes = {"id": source if document is None else document, "source": source}
    for name, value in fields.items():
        # The Workbench takes only such names.
        name = (
            re.sub(
                r"[^a-z0-9_]|^(?=\d)",
                "_",
                unicodedata.normalize("NFKD", name.lower()).encode("ascii", "ignore").decode(),
            )
            or "_"
        )
        while name in attributes:
            name += "_field"
        attributes[name] = as_text(value) or ""
    listed = (f' {name}="{value.translate(IN_ATTRIBUTE)}"' for name, value in attributes.items())
    return f"<text{''.join(listed)}>\n<paragraph>\n"
