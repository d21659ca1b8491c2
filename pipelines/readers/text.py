"""Plain text."""

import re
from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from morph.arrays.buffers import integer_array, padded
from morph.pipelines.readers.source import Block, Format, Source, lines_of
from morph.text.batch import MAX_REJECT_BYTES, Read, Reject, WordBatch, count_words, excerpt
from morph.text.documents import Document, overlong_word, passage_columns
from morph.text.utf8 import bad_byte_cause, bad_bytes
from morph.tokenizer import Tokenizer
from morph.tokenizer.lines import find_cut
from morph.tokenizer.tokenizer import line_break_mode

CONLLU_WORD = re.compile(
    rb"(?<![^\r\n])\d+(\t[^\t\r\n]{1,200}){5}\t(\d+|_)(\t[^\t\r\n]{1,200}){3}[\r\n]"
)


def blocks(source: Source) -> Iterator[Block]:
    span = source.span
    if source.is_all_head and not span.start and span.end is None:
        rejects: list[Reject] = []
        text = b"".join(_sound(source, [source.head], 0, rejects))
        yield from rejects
        yield Document(source.name, 0, "", None, text)
        return
    mode = line_break_mode(source.options.line_breaks)
    for offset, content in source.parts(
        lambda data, begin, stop: find_cut(padded(data), len(data), begin, stop, mode)
    ):
        yield partial(_parse, source, content, offset)


def _parse(
    source: Source, content: Iterable[bytes], offset: int, tokenizer: Tokenizer
) -> Iterator[Read]:
    rejects: list[Reject] = []
    pieces = _sound(source, lines_of(content, MAX_REJECT_BYTES), offset, rejects)
    for passage in tokenizer.stream(pieces, source.options.line_breaks, offset):
        rejects += (
            overlong_word(source.name, at, f"byte {at}", word) for at, word in passage.overlong
        )
        yield from sorted(rejects)
        rejects.clear()
        yield WordBatch(
            word_ids=passage.word_ids,
            sentence_offsets=passage.sentence_offsets,
            sentence_keys=passage.starts[passage.sentence_offsets[:-1]],
            sources=[(source.name, len(passage.paragraphs))],
            size=int(passage.ends[-1] - passage.starts[0]) if len(passage.ends) else 0,
            sentence_columns={"paragraph": integer_array(passage.paragraphs)},
            word_columns=passage_columns(passage),
        )


def _sound(
    source: Source, content: Iterable[bytes], offset: int, rejects: list[Reject]
) -> Iterator[bytes]:
    """The text with blank lines in place of those that have a bad byte."""
    for piece in content:
        # Detection sees only a file's beginning, but `cat` puts treebanks anywhere.
        if not source.options.format and b"\t" in piece and (match := CONLLU_WORD.search(piece)):
            raise source.error(
                f"byte {offset + match.start()}: a line of CoNLL-U in a file that starts as prose;"
                " split the file, or give --format"
            )
        if len(bad := bad_bytes(piece)):
            blanked = bytearray(piece)
            for start, at, end in _around(piece, bad):
                text, place = piece[start:end], f"byte {offset + at}"
                cause = bad_byte_cause(piece[at])
                rejects.append(
                    source.reject(offset + start, place, cause, excerpt(text), count_words(text))
                )
                blanked[start:end] = b"\n" * len(text)
            piece = bytes(blanked)
        offset += len(piece)
        yield piece


def _around(data: bytes, bad: np.ndarray) -> Iterator[tuple[int, int, int]]:
    """The line round each first bad byte or, if the line is too long to keep, the word."""
    octets, end = np.frombuffer(data, np.uint8), 0
    lines, words = (
        np.concatenate(([-1], np.flatnonzero(gaps), [len(data)]))
        for gaps in ((octets == ord("\n")) | (octets == ord("\r")), octets <= ord(" "))
    )
    for at in bad.tolist():
        if at >= end:
            for gaps in (lines, words):
                before, end = gaps[np.searchsorted(gaps, at) - 1 :][:2].tolist()
                if end - before <= MAX_REJECT_BYTES:
                    break
            yield before + 1, at, end


FORMAT = Format("text", (), lambda _: True, blocks, {"encoding", "line_breaks"})
