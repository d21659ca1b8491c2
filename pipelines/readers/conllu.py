"""CoNLL-U and CoNLL-U Plus."""

import re
from collections.abc import Generator, Iterable, Iterator
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from morph.arrays.buffers import (
    Bytes,
    Ints,
    gather,
    octets,
    padded,
    sparse_strings,
    string_array,
    strings_of,
)
from morph.arrays.ragged import offsets_of, spans
from morph.arrays.vocabulary import Vocabulary
from morph.errors import MorphError
from morph.pipelines.readers import conllu_lines as table
from morph.pipelines.readers.conllu_lines import Line, Sentence
from morph.pipelines.readers.source import BOM, Block, Format, Source
from morph.schemas.conllu import COLUMNS
from morph.text.batch import Read, Reject, WordBatch, excerpt
from morph.text.utf8 import bad_bytes
from morph.tokenizer import Tokenizer
from morph.tokenizer.scanner import MAX_WORD_BYTES

MAX_SENTENCE_BYTES = 1 << 24
MAX_COLUMNS = 64
NO_SPACE = "SpaceAfter=No"
DECLARATION = re.compile(rb"# ?global\.columns[ \t]*=([^\r\n]*)")
LINE_BREAK = rb"(?:\r\n|\n|\r(?!\n))"
# A blank line between a word and a comment or first word.
CUT = re.compile(
    rb"(?<=[\r\n])[1-9][\d.]{0,9}\t[^\r\n]{0,1000}%s(?:[ \t]{0,20}%s){1,8}(?=(?:%s)?(?:#|1[\t-]))"
    % (LINE_BREAK, LINE_BREAK, BOM)
)
# A declaration of columns, or a first word: after a comment of the format's own, or with ten
# columns, or with what an editor left of them.
CONLLU = re.compile(  # from a line feed, as a search for ^ is ten times as slow
    rb"\n(?:#\s*global\.columns\s*="
    rb"|# ?(sent_id|text) ?=.*\n\s{0,9}1(-\d+)?[\t ]"
    rb"|1(\t[^\t\n]+){5}\t(\d+|_)(\t[^\t\n]+){3}\s{0,9}$"
    rb"|1( +\S+){5} +(\d+|_) +\S+ +\S+ +(_|\S+=\S+)\s{0,9}$)",
    re.MULTILINE,
)
NEW_PARAGRAPH = re.compile(rb"#(?<![^\r\n\xbf]#) ?new(?:par|doc)\b")
PARAGRAPH_BYTES = 1 << 20  # how far back a sentence's paragraph is sought
CUT_BYTES = 1250  # more than it can match
CAUSES = {
    table.COLUMNS: "the line has {width} tab-separated columns, not {columns}",
    table.BAD_ID: "{id!r} is not a word's ID, a range or an empty node",
    table.ORDER: "the word {id} is out of order",
    table.BAD_RANGE: "the range {id} does not cover two or more of the words that follow it",
    table.NO_FORM: "the word {id} has an empty form",
    table.LONG_WORD: f"the word {{id}} has over {MAX_WORD_BYTES} bytes",
    table.LONG_SENTENCE: f"the sentence has over {table.MAX_SENTENCE_WORDS} words",
    table.BAD_BYTE: "the line has a byte that is not text in this encoding; see --encoding",
    table.NO_WORDS: "the sentence has no words",
}


def _declared(match: re.Match[bytes]) -> tuple[str, ...]:
    return tuple(match[1].decode(errors="replace").upper().split())


def _columns_of(head: bytes) -> tuple[str, ...]:
    for line in head.replace(BOM, b"").splitlines():
        if match := DECLARATION.match(line):
            return _declared(match)
        if line.strip() and not line.startswith(b"#"):
            break
    return COLUMNS


class _Reader:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._paragraph = -PARAGRAPH_BYTES
        self._columns = _columns_of(source.head)
        names = set(self._columns)
        if "FORM" not in names or not len(names) == len(self._columns) <= MAX_COLUMNS:
            raise source.error(
                f"global.columns must name FORM, no column twice, and at most {MAX_COLUMNS} in all"
            )
        self._id_column = self._columns.index("ID") if "ID" in names else -1
        self._form_column = self._columns.index("FORM")

    def blocks(self) -> Iterator[Block]:
        for index, (offset, content) in enumerate(self._source.parts(self._find_cut)):
            if not index:
                before = self._source.before(offset, PARAGRAPH_BYTES)
                self._paragraphs(before, offset - len(before), np.empty(0, np.int32))
            yield partial(self._parse_part, content, offset)

    def _find_cut(self, data: bytes, begin: int, stop: int) -> int:
        matches = CUT.finditer(data, max(0, begin - CUT_BYTES)) if self._id_column == 0 else ()
        cuts = (match.end() for match in matches)
        cut = next((cut for cut in cuts if cut >= begin), stop)
        return cut if cut < stop else -1

    def _parse_part(
        self, content: Iterable[bytes], offset: int, tokenizer: Tokenizer
    ) -> Iterator[Read]:
        data = b""
        for piece in content:
            if size := max(data.rfind(b"\n"), data.rfind(b"\r")) + 1:
                used = yield from self._parse(
                    data[:size], offset, tokenizer.vocabulary, final=False
                )
                data, offset = data[used:], offset + used
            if len(data) > MAX_SENTENCE_BYTES:
                raise self._too_long(offset)
            data += piece
        yield from self._parse(data, offset, tokenizer.vocabulary, final=True)

    def _too_long(self, offset: int) -> MorphError:
        limit = MAX_SENTENCE_BYTES >> 20
        return self._source.error(f"byte {offset}: a sentence of over {limit} MB")

    def _parse(
        self, text: bytes, offset: int, vocabulary: Vocabulary, final: bool
    ) -> Generator[Read, None, int]:
        """Yields the sentences that are known to be whole, and returns the bytes that they take."""
        data = padded(text)
        most = sum(np.count_nonzero(data == byte) for byte in b"\r\n") + 1
        lines = np.empty((most, Line.fields + len(self._columns) + 1), np.int32)
        lines = lines[: table.find_lines(data, octets(data), self._id_column, lines)]
        self._check_declarations(data, offset, lines[lines[:, Line.kind] == table.COMMENT])
        sentences = np.empty((len(lines) + 1, len(Sentence)), np.int32)
        count = table.find_sentences(data, lines, self._form_column, sentences)
        count = count if final else max(count - 1, 0)
        bounds, sentences = sentences[: count + 1, Sentence.first_line], sentences[:count]
        used = int(lines[bounds[-1], Line.fields]) if bounds[-1] < len(lines) else len(text)
        lines = lines[: bounds[-1]]
        starts, ends = lines[bounds[:-1], Line.fields], lines[bounds[1:] - 1, Line.end]
        for start in starts[ends - starts > MAX_SENTENCE_BYTES]:
            raise self._too_long(offset + int(start))

        spoilt = np.searchsorted(lines[:, Line.fields], bad_bytes(text[:used]), side="right") - 1
        owners = np.searchsorted(bounds, spoilt, side="right") - 1
        sentences[owners, Sentence.fault], sentences[owners, Sentence.faulty_line] = (
            table.BAD_BYTE,
            spoilt,
        )
        sound = sentences[:, Sentence.fault] == table.SOUND
        for index in np.flatnonzero(~sound):
            yield self._reject(text, offset, lines, sentences[index], int(ends[index]))
        if final and (rest := DECLARATION.sub(b"", text[used:]).strip()):
            cause = "comments after the last sentence"
            yield self._source.reject(
                offset + used, f"byte {offset + used}", cause, excerpt(rest), 0
            )
        if not sound.all():
            lines, sentences = lines[np.repeat(sound, np.diff(bounds))], sentences[sound]
        words = np.ascontiguousarray(
            lines.compress(lines[:, Line.kind] == table.WORD, 0)[:, Line.fields :].T
        )
        fields = {name: (words[i], words[i + 1] - 1) for i, name in enumerate(self._columns)}
        word_bounds = offsets_of(sentences[:, Sentence.words])
        vocabulary.make_room()
        gold = _gold_columns(data, fields)
        firsts = fields["FORM"][0][word_bounds[:-1]]
        yield WordBatch(
            word_ids=vocabulary.intern_spans(data, *fields["FORM"]),
            sentence_offsets=word_bounds,
            sentence_keys=starts[sound] + np.int64(offset),
            sources=[(self._source.name, len(sentences))],
            size=used,
            sentence_columns={
                "sent_id": _sent_ids(data, sentences),
                "paragraph": self._paragraphs(text[:used], offset, firsts),
            },
            word_columns=gold
            | {"space_after": self._spaces(data, lines, gold["gold_misc"])}
            | self._other_lines(data, lines, np.diff(bounds)[sound], word_bounds),
        )
        return used

    def _paragraphs(self, text: bytes, offset: int, firsts: Ints) -> pa.Array:
        """For the sentences whose first words stand here, the last `newpar` or `newdoc` before."""
        found = (offset + mark.start() for mark in NEW_PARAGRAPH.finditer(text))
        marks, places = np.array([self._paragraph, *found], np.int64), firsts + np.int64(offset)
        self._paragraph, keys = int(marks[-1]), marks[np.searchsorted(marks, places) - 1]
        return pa.array(keys, mask=(keys < 0) | (places - keys > PARAGRAPH_BYTES))

    def _spaces(self, data: Bytes, lines: Ints, misc: pa.Array) -> pa.Array:
        """The words of a range share its spacing."""
        is_glued = np.array(pc.match_substring(misc, NO_SPACE))
        ranges = np.flatnonzero(lines[:, Line.kind] == table.RANGE)
        if len(ranges) and "MISC" in self._columns:
            field, rows = Line.fields + self._columns.index("MISC"), lines[ranges]
            written = string_array(*gather(data, rows[:, field].copy(), rows[:, field + 1] - 1))
            firsts = np.cumsum(lines[:, Line.kind] == table.WORD)[ranges]
            sizes = rows[:, Line.last] - rows[:, Line.first] + 1
            is_glued[spans(firsts, sizes)] = np.repeat(pc.match_substring(written, NO_SPACE), sizes)
        return pa.array(~is_glued)

    def _check_declarations(self, data: Bytes, offset: int, comments: Ints) -> None:
        starts = comments[:, Line.fields]
        likely = (data[starts + 7] == ord(".")) | (data[starts + 8] == ord("."))
        for start, end in comments[likely][:, [Line.fields, Line.end]].tolist():
            match = DECLARATION.match(data[start:end].tobytes())
            if match and _declared(match) != self._columns:
                raise self._source.error(
                    f"byte {offset + start}: global.columns changes in mid-file; "
                    "keep each set of columns in a file of its own"
                )

    def _reject(self, text: bytes, offset: int, lines: Ints, sentence: Ints, end: int) -> Reject:
        start, line = (
            int(lines[sentence[Sentence.first_line], Line.fields]),
            lines[sentence[Sentence.faulty_line]],
        )
        cells = excerpt(text[line[Line.fields] : line[Line.end]]).split("\t")
        cause = CAUSES[sentence[Sentence.fault]].format(
            id=cells[min(max(self._id_column, 0), len(cells) - 1)][:40],
            width=line[Line.width],
            columns=len(self._columns),
        )
        place = f"byte {offset + int(line[Line.fields])}"
        if sent_id := text[sentence[Sentence.id_start] : sentence[Sentence.id_end]]:
            place += f", sent_id {excerpt(sent_id[:200])}"
        words = int(sentence[Sentence.words])
        return self._source.reject(offset + start, place, cause, excerpt(text[start:end]), words)

    def _other_lines(
        self, data: Bytes, lines: Ints, sizes: Ints, word_bounds: Ints
    ) -> dict[str, pa.Array]:
        """Comments, ranges and empty nodes, each kept with the word next to it."""
        at = np.flatnonzero(lines[:, Line.kind] != table.WORD)
        next_words = at - np.arange(len(at))
        trailing = next_words == word_bounds[np.searchsorted(offsets_of(sizes), at, side="right")]
        return {
            name: sparse_strings(
                *self._verbatim(data, lines[at[mask]]), rows[mask], word_bounds[-1]
            )
            for name, mask, rows in (
                ("lines_before", ~trailing, next_words),
                ("lines_after", trailing, next_words - 1),
            )
        }

    def _verbatim(self, data: Bytes, lines: Ints) -> tuple[Bytes, Ints]:
        """The lines as plain CoNLL-U, each with its line feed, and their lengths."""
        text, offsets = gather(data, lines[:, Line.fields].copy(), lines[:, Line.end] + 1)
        text[offsets[1:] - 1] = table.LINE_FEED
        if self._columns == COLUMNS:
            return text, np.diff(offsets)
        rewritten = [self._standard(line) for line in string_array(text, offsets).to_pylist()]
        return padded(b"".join(rewritten)), np.array([len(line) for line in rewritten], np.int32)

    def _standard(self, line: str) -> bytes:
        cells = line[:-1].split("\t")
        if line.startswith("#") and (self._id_column == 0 or len(cells) != len(self._columns)):
            return b"" if DECLARATION.match(line.encode()) else line.encode()
        named = dict(zip(self._columns, cells, strict=True))
        return "\t".join(named.get(name, "_") for name in COLUMNS).encode() + b"\n"


def _sent_ids(data: Bytes, sentences: Ints) -> pa.StringArray:
    starts, ends = sentences[:, Sentence.id_start].copy(), sentences[:, Sentence.id_end].copy()
    return string_array(*gather(data, starts, ends), valid=ends > starts)


def _gold_columns(data: Bytes, fields: dict[str, tuple[Ints, Ints]]) -> dict[str, pa.Array]:
    size = len(fields["FORM"][0])
    values = {
        name: string_array(*gather(data, *spans))
        for name, spans in fields.items()
        if name not in COLUMNS[:2]
    }
    missing = string_array(b"_" * size, np.arange(size + 1, dtype=np.int32))
    columns = {f"gold_{name.lower()}": values.pop(name, missing) for name in COLUMNS[2:]}
    columns["gold_other"] = pa.nulls(size, pa.string())
    if values:
        labels = strings_of(
            f"\t{name}=" if index else f"{name}=" for index, name in enumerate(values)
        )
        pieces = [each for pair in zip(labels, values.values(), strict=True) for each in pair]
        columns["gold_other"] = pc.binary_join_element_wise(*pieces, strings_of([""])[0])
    return columns


EXTENSIONS = (".conllu", ".conllup", ".conll", ".cupt")
FORMAT = Format(
    "conllu",
    EXTENSIONS,
    lambda head: CONLLU.search(b"\n" + head),
    lambda source: _Reader(source).blocks(),
    {"encoding"},
)
