"""Plain text."""

import re
from collections.abc import Iterable, Iterator

from morph.arrays.buffers import integer_array, padded
from morph.errors import MorphError
from morph.pipelines.readers.options import InputOptions
from morph.pipelines.readers.source import Source
from morph.text.batch import Reject, WordBatch, excerpt
from morph.tokenizer import Passage, Tokenizer
from morph.tokenizer.lines import find_cut
from morph.tokenizer.scanner import MAX_WORD_BYTES
from morph.tokenizer.tokenizer import line_break_mode

CONLLU_WORD = re.compile(rb"[\r\n]\d+(\t[^\t\r\n]{1,200}){5}\t(\d+|_)(\t[^\t\r\n]{1,200}){3}[\r\n]")
CONLLU_WORD_BYTES = 2048


def overlong_word(offset: int, place: str, beginning: bytes) -> Reject:
    cause = f"a word of over {MAX_WORD_BYTES} bytes; only its beginning is kept here"
    return Reject(offset, place, cause, excerpt(beginning), words=1)


class Reader:
    def __init__(self, source: Source, options: InputOptions) -> None:
        self._path = source.path
        self._options = options
        self._mode = line_break_mode(options.line_breaks)

    def find_cut(self, data: bytes, begin: int, stop: int) -> int:
        return find_cut(padded(data), len(data), begin, stop, self._mode)

    def parse(
        self, content: Iterable[bytes], offset: int, tokenizer: Tokenizer
    ) -> Iterator[WordBatch]:
        if self._options.format is None:
            content = self._without_conllu(content, offset)
        for passage in tokenizer.stream(content, self._options.line_breaks, offset):
            yield _batch(passage)

    def _without_conllu(self, content: Iterable[bytes], offset: int) -> Iterator[bytes]:
        """Detection sees only a file's beginning, but `cat` puts treebanks anywhere."""
        before = b"\n"
        for piece in content:
            has_tabs = b"\t" in piece or b"\t" in before
            if has_tabs and (match := CONLLU_WORD.search(before + piece)):
                raise MorphError(
                    f"{self._path}: byte {offset - len(before) + match.start() + 1}: a line of "
                    "CoNLL-U in a file that starts as prose; split the file, or give --format"
                )
            offset += len(piece)
            before = (before + piece[-CONLLU_WORD_BYTES:])[-CONLLU_WORD_BYTES:]
            yield piece


def _batch(passage: Passage) -> WordBatch:
    return WordBatch(
        word_ids=passage.word_ids,
        sentence_offsets=passage.sentence_offsets,
        sentence_keys=passage.starts[passage.sentence_offsets[:-1]],
        sentence_columns={},
        word_columns={
            "start": integer_array(passage.starts),
            "end": integer_array(passage.ends),
            "token": passage.tokens,
        },
        rejects=[overlong_word(at, f"byte {at}", word) for at, word in passage.overlong],
    )
