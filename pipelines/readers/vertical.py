"""One token a line: VRT, as Korp and CWB use it, or bare tokens between blank lines."""

import html
import re
from collections.abc import Generator, Iterable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from morph._native.loader import kernel
from morph.arrays.buffers import (
    PADDING,
    Bytes,
    Ints,
    gather,
    integer_array,
    padded,
    string_array,
    strings_of,
)
from morph.arrays.ragged import columns
from morph.arrays.vocabulary import Vocabulary
from morph.pipelines.readers.source import BOM, MARGIN, Block, Format, Source, lines_of
from morph.text.batch import Read, WordBatch, excerpt
from morph.text.fields import Row, fields_table
from morph.text.utf8 import bad_byte_cause, bad_bytes
from morph.tokenizer import Tokenizer
from morph.tokenizer.scanner import MAX_WORD_BYTES
from morph.tokenizer.sentences import MAX_SENTENCE_TOKENS

MAX_LINE_BYTES = 1 << 24
# The word is a token's form or a tag's name.
Line = columns("start end word_start word_end kind")
# In this order, so that a comparison picks out the lines that end a sentence.
TOKEN, IGNORED, GLUE, BLANK, SENTENCE, PARAGRAPH, DOCUMENT_END, DOCUMENT = range(8)
KINDS = (
    {"g": GLUE}
    | dict.fromkeys(("s", "sentence"), SENTENCE)
    | dict.fromkeys(("p", "paragraph", "head", "text", "doc"), PARAGRAPH)
)
TAB, LINE_FEED, CARRIAGE_RETURN, SPACE, LESS, MORE, SLASH, AMPERSAND = b"\t\n\r <>/&"
# A declaration; or tags, then two lines with columns or, after a sentence's tag, of one word.
VERTICAL = re.compile(
    rb"\s*<!-- *#vrt"
    rb"|\s*(<[^<>\n]+>\s*\n)++([^<>\t\n]+\t.*\n){2}"
    rb"|\s*(<[^<>\n]+>\s*\n){0,9}<(s|sentence)( [^<>\n]*)?>\s*\n([^<>\s]+\s*\n){2}"
)
COLUMN_NAMES = re.compile(rb"<!-- *#vrt positional-attributes:(.*?)-->")
ATTRIBUTE = re.compile(r"""([\w:.-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))""")
ENTITY = re.compile(r"&#?\w+;")
SENTENCE_ID = r"""\sid=["'](?P<id>[^"']*)"""
BLANK_LINE = re.compile(rb"(?:\r\n|\n|\r(?!\n))[ \t]{0,20}(?:\r\n|\n|\r(?!\n))")


@kernel
def _find_lines(data: Bytes, has_tags: bool, column: int, lines: Ints) -> int:
    size, count, position = len(data) - PADDING, 0, 0
    while position < size:
        if data[position] == 0xEF and data[position + 1] == 0xBB and data[position + 2] == 0xBF:
            position += 3
        start = first = position
        last, tabs = -1, 0
        while position < size and data[position] != LINE_FEED and data[position] != CARRIAGE_RETURN:
            if data[position] == TAB:
                tabs += 1
                first = position + 1 if tabs == column else first
                last = position if tabs == column + 1 else last
            position += 1
        end = position
        position += 2 if data[end] == CARRIAGE_RETURN and data[end + 1] == LINE_FEED else 1
        while end > start and data[end - 1] <= SPACE:
            end -= 1
        begin = start
        while begin < end and data[begin] <= SPACE:
            begin += 1
        kind, last = TOKEN, end if last < 0 else last
        if begin == end:
            kind = BLANK
        elif (
            has_tags and data[begin] == LESS and data[end - 1] == MORE and _is_tag(data, begin, end)
        ):
            kind, first, last = IGNORED, begin + 1, begin + 2
            while data[last] > SPACE and data[last] != MORE and data[last] != SLASH:
                last += 1
        elif tabs < column:
            first = last
        while first < last and data[first] == SPACE:
            first += 1
        while last > first and data[last - 1] == SPACE:
            last -= 1
        lines[count, Line.start], lines[count, Line.end], lines[count, Line.kind] = start, end, kind
        lines[count, Line.word_start], lines[count, Line.word_end] = first, max(first, last)
        count += 1
    return count


def _is_tag(data: Bytes, begin: int, end: int) -> bool:
    """Not a token such as <3 whose last column ends in >."""
    position = begin + 1
    while position < end - 1 and data[position] > SPACE:
        position += 1
    return end - begin > 2 and data[position] != TAB


def _unescaped(text: str) -> str:
    return ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


class _Reader:
    def __init__(self, source: Source, has_tags: bool) -> None:
        self._source, self._has_tags, head = source, has_tags, source.head
        named = COLUMN_NAMES.search(head) if has_tags else None
        names = [name.rstrip(b"/") for name in named[1].split()] if named else []
        self._column = names.index(b"word") if b"word" in names else 0
        document = re.search(rb"(?m)^(?:%b)?<(text|doc)[\s>]" % BOM, head.replace(b"\r", b"\n"))
        name = document[1].decode() if document else "text"
        self._kinds = KINDS | {f"/{tag}": kind for tag, kind in KINDS.items()}
        self._kinds |= {name: DOCUMENT, f"/{name}": DOCUMENT_END}
        self._blank = IGNORED if has_tags and re.search(rb"<(s|sentence)[\s>]", head) else BLANK
        self._cut = re.compile(rb"[\r\n](?=<%b[\s>])" % name.encode()) if has_tags else BLANK_LINE
        self._document: str | None = None
        self._paragraph = -1

    def blocks(self) -> Iterator[Block]:
        for offset, content in self._source.parts(self._find_cut):
            yield partial(self._parse, content, offset)

    def _find_cut(self, data: bytes, begin: int, stop: int) -> int:
        cuts = (match.end() for match in self._cut.finditer(data, max(0, begin - MARGIN // 2)))
        cut = next((cut for cut in cuts if cut >= begin), stop)
        return cut if cut < stop else -1

    def _parse(self, content: Iterable[bytes], offset: int, tokenizer: Tokenizer) -> Iterator[Read]:
        data = b""
        for piece in lines_of(content, MAX_LINE_BYTES):
            if data:
                used = yield from self._sentences(data, offset, tokenizer.vocabulary, final=False)
                data, offset = data[used:], offset + used
            if len(data) > MAX_LINE_BYTES or (
                len(piece) > MAX_LINE_BYTES and piece[-1] not in b"\r\n"
            ):
                raise self._source.error(
                    f"byte {offset}: a sentence of over {MAX_LINE_BYTES >> 20} MB"
                )
            data += piece
        yield from self._sentences(data, offset, tokenizer.vocabulary, final=True)

    def _lines(self, text: bytes, data: Bytes) -> Ints:
        lines = np.empty((text.count(b"\n") + text.count(b"\r") + 1, len(Line)), np.int32)
        lines = lines[: _find_lines(data, self._has_tags, self._column, lines)]
        kinds, names = lines[:, Line.kind], Vocabulary()
        tags = np.flatnonzero(kinds == IGNORED)
        ids = names.intern_spans(data, lines[tags, Line.word_start], lines[tags, Line.word_end])
        known = [
            self._kinds.get(name.decode(errors="replace"), IGNORED)
            for name in names.strings().cast(pa.binary()).to_pylist()
        ]
        kinds[kinds == BLANK] = self._blank
        kinds[tags] = np.array(known, np.int32)[ids]
        return lines

    def _sentences(
        self, text: bytes, offset: int, vocabulary: Vocabulary, final: bool
    ) -> Generator[Read, None, int]:
        """Yields the sentences that are known to be whole, and returns the bytes that they take."""
        data = padded(text)
        lines = self._lines(text, data)
        kinds, bad = lines[:, Line.kind], bad_bytes(text)
        causes = _faults(lines, text, bad)
        kinds[[line for line in causes if kinds[line] == TOKEN]] = IGNORED
        rows = np.flatnonzero(kinds == TOKEN)
        firsts = _sentence_starts(np.cumsum(kinds >= BLANK)[rows])
        is_glued = np.append(kinds[1:] == GLUE, False)[rows]
        used = len(text)
        if not final and len(firsts):
            kept = rows[firsts[-1] - 1] + 1 if len(firsts) > 1 else 0
            used, rows, firsts = int(lines[kept, Line.start]), rows[: firsts[-1]], firsts[:-1]
            lines, is_glued = lines[:kept], is_glued[: len(rows)]
        elif not final and len(enders := np.flatnonzero(kinds >= BLANK)):
            used, lines = (
                int(lines[enders[-1], Line.start]),
                lines[: enders[-1]],
            )  # it may have an id
        for line, cause in causes.items():
            if line < len(lines):
                start, end = lines[line, :2].tolist()
                words = int(lines[line, Line.kind] == IGNORED)
                yield self._source.reject(
                    offset + start, f"byte {offset + start}", cause, excerpt(text[start:end]), words
                )
        structure: dict[str, pa.Array] = {}
        if self._has_tags:
            documents, structure = self._structure(text, data, offset, lines, rows[firsts])
            if documents:
                yield fields_table(documents)
            marks = [match.start() for match in re.finditer(b"SpaceAfter=No", text[:used])]
            marked = np.zeros(len(lines), bool)
            marked[np.searchsorted(lines[:, Line.start], marks, side="right") - 1] = True
            is_glued |= marked[rows]
        starts, ends = lines[rows, Line.word_start], lines[rows, Line.word_end]
        yield WordBatch(
            word_ids=self._word_ids(text, data, starts, ends, vocabulary),
            sentence_offsets=np.append(firsts, len(rows)).astype(np.int32),
            sentence_keys=starts[firsts] + np.int64(offset),
            sources=[(self._source.name, len(firsts))],
            size=used,
            sentence_columns=structure,
            word_columns={
                "start_byte": integer_array(starts + np.int64(offset)),
                "end_byte": integer_array(ends + np.int64(offset)),
                "space_after": pa.array(~is_glued),
            },
        )
        return used

    def _word_ids(
        self, text: bytes, data: Bytes, starts: Ints, ends: Ints, vocabulary: Vocabulary
    ) -> Ints:
        vocabulary.make_room()
        if not self._has_tags or b"&" not in text:
            return vocabulary.intern_spans(data, starts, ends)
        signs = np.flatnonzero(data == AMPERSAND)
        escaped = np.searchsorted(signs, starts) < np.searchsorted(signs, ends)
        ids = np.empty(len(starts), np.int32)
        ids[~escaped] = vocabulary.intern_spans(data, starts[~escaped], ends[~escaped])
        forms = string_array(*gather(data, starts[escaped], ends[escaped])).dictionary_encode()
        plain = strings_of(_unescaped(form) or form for form in forms.dictionary.to_pylist())
        ids[escaped] = vocabulary.intern(plain)[forms.indices.to_numpy()]
        return ids

    def _structure(
        self, text: bytes, data: Bytes, offset: int, lines: Ints, firsts: Ints
    ) -> tuple[list[Row], dict[str, pa.Array]]:
        """The documents that begin among these lines, and each sentence's place in them."""
        kinds, starts = lines[:, Line.kind], lines[:, Line.start]
        documents: list[Row] = []
        tags, ids = np.flatnonzero(kinds >= DOCUMENT_END), [self._document]
        for start, end, *_, kind in lines[tags].tolist():
            if kind == DOCUMENT:
                documents.append(
                    self._described(text[start:end].decode(errors="replace"), offset + start)
                )
            ids.append(documents[-1][1] if kind == DOCUMENT else None)
        breaks = np.flatnonzero(kinds >= PARAGRAPH)
        keys = np.append(self._paragraph, starts[breaks] + np.int64(offset))
        self._document, self._paragraph = ids[-1], int(keys[-1])
        paragraphs = keys[np.searchsorted(breaks, firsts)]
        # A sentence's tag is the last line before it that ends one.
        enders = np.flatnonzero(kinds >= BLANK)
        own = np.append(-1, enders)[np.searchsorted(enders, firsts)]
        is_tagged = (own >= 0) & (kinds[own] == SENTENCE) & (own > np.append(-1, firsts[:-1]))
        written = string_array(*gather(data, starts[own], lines[own, Line.end]), valid=is_tagged)
        sent_ids = pc.struct_field(pc.extract_regex(written.cast(pa.binary()), SENTENCE_ID), "id")
        return documents, {
            "document": strings_of(ids).take(np.searchsorted(tags, firsts)),
            "paragraph": pa.array(paragraphs, mask=paragraphs < 0),
            "sent_id": strings_of(
                id and _unescaped(id.decode(errors="replace")) or None
                for id in sent_ids.to_pylist()
            ),
        }

    def _described(self, tag: str, offset: int) -> Row:
        fields = {name: _unescaped("".join(values)) for name, *values in ATTRIBUTE.findall(tag)}
        wanted = self._source.options.id_column
        if wanted and wanted not in fields and self._source.head.find(tag.encode()) == offset:
            names = ", ".join(map(repr, fields))
            raise self._source.error(f"no attribute {wanted!r} among {names}; use --id-column")
        return self._source.name, fields.pop(wanted or "id", str(offset)), offset, fields


def _faults(lines: Ints, text: bytes, bad: np.ndarray) -> dict[int, str]:
    sizes = lines[:, Line.word_end] - lines[:, Line.word_start]
    is_token = lines[:, Line.kind] == TOKEN
    causes = dict.fromkeys(np.flatnonzero(is_token & (sizes == 0)).tolist(), "the token is empty")
    causes |= dict.fromkeys(
        np.flatnonzero(is_token & (sizes > MAX_WORD_BYTES)).tolist(),
        f"a word of over {MAX_WORD_BYTES} bytes",
    )
    owners = np.searchsorted(lines[:, Line.start], bad, side="right") - 1
    causes |= {
        line: bad_byte_cause(text[at])
        for line, at in zip(owners.tolist(), bad.tolist(), strict=True)
    }
    return dict(sorted(causes.items()))


def _sentence_starts(numbers: np.ndarray) -> np.ndarray:
    """Where the number changes, and wherever a sentence would grow too long."""
    starts = np.flatnonzero(np.diff(numbers, prepend=-1))
    places = np.arange(len(numbers)) - np.repeat(starts, np.diff(starts, append=len(numbers)))
    return np.flatnonzero(places % MAX_SENTENCE_TOKENS == 0)


VRT = Format(
    "vrt",
    (".vrt", ".vert"),
    VERTICAL.match,
    lambda source: _Reader(source, True).blocks(),
    {"encoding", "id_column"},
)
TOKENS = Format(
    "tokens", (), lambda _: False, lambda source: _Reader(source, False).blocks(), {"encoding"}
)
