"""The steps from bytes to words, in order, over a stream of any length."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from morph.arrays.buffers import (
    Bytes,
    Growing,
    Ints,
    gather,
    padded,
    sparse_strings,
    splice,
    to_utf8,
)
from morph.arrays.ragged import offsets_of
from morph.arrays.vocabulary import Vocabulary
from morph.errors import MorphError
from morph.tokenizer import boundaries
from morph.tokenizer.knowledge import AnalyzedWords, Enclitics, Knowledge
from morph.tokenizer.lines import CONTEXT, LINE_BREAKS
from morph.tokenizer.multiwords import Multiwords
from morph.tokenizer.roles import RoleFinder, Spellings
from morph.tokenizer.rules import Rules, load_rules
from morph.tokenizer.scanner import MAX_WORD_BYTES, Scanner
from morph.tokenizer.sentences import JOINED, LOOKAHEAD, Token, find_sentences
from morph.tokenizer.spacing import find_paragraphs, find_spaces, without_colours
from morph.tokenizer.traits import Trait, TraitFinder

BLOCK_BYTES = 1 << 21
STRING = pa.string()


class Word(NamedTuple):
    form: str
    start: int  # in characters; the words of a multiword token share its span
    end: int
    token: str | None  # the multiword token, if the word is part of one


class Passage(NamedTuple):
    """Whole sentences as columns. Offsets are in bytes from the stream's origin."""

    word_ids: Ints  # into the vocabulary, until the next passage is made
    sentence_offsets: Ints
    starts: np.ndarray
    ends: np.ndarray
    spaces: NDArray[np.bool_]  # whether white space follows each word's token
    paragraphs: NDArray[np.int64]  # for each sentence, where its paragraph starts
    tokens: pa.StringArray  # the multiword token of each word, or null
    overlong: list[tuple[int, bytes]]  # the offset and beginning of each word left out


def line_break_mode(name: str) -> int:
    if name not in LINE_BREAKS:
        raise MorphError(f"line breaks must be one of {', '.join(LINE_BREAKS)}, not {name!r}")
    return LINE_BREAKS.index(name)


def slices(data: bytes) -> Iterator[bytes]:
    return (data[start : start + BLOCK_BYTES] for start in range(0, len(data), BLOCK_BYTES))


def _character_start(data: bytes, position: int) -> int:
    while position > 0 and data[position] & 0xC0 == 0x80:
        position -= 1
    return position


class Tokenizer:
    """Splits text as a model folder says. Give each thread its own.

    The folder's sentence network needs an analyser behind `enclitics`; without, rules stand in.
    """

    def __init__(
        self,
        folder: Path | str | None = None,
        vocabulary: Vocabulary | None = None,
        enclitics: Enclitics | None = None,
    ) -> None:
        self.rules = Rules() if folder is None else load_rules(Path(folder))
        self.vocabulary = Vocabulary() if vocabulary is None else vocabulary
        self._knowledge = enclitics if isinstance(enclitics, Knowledge) else None
        self._network, own = None, list[str]()
        if self._knowledge:
            analyzer = self._knowledge.analyzer
            self._find_traits = TraitFinder(analyzer.tagset)
            self._network = boundaries.load_network(Path(folder)) if folder else None
            own = [form for form in getattr(analyzer, "user_forms", ()) if len(form.split()) == 1]
        # A word's last period is joined late, so that it can end a sentence as well.
        dotted = [word[:-1] for word in (*self.rules.words, *own) if word[1:].endswith(".")]
        self._dotted_spellings = Spellings.of(dotted)
        self.rules = replace(
            self.rules,
            words=[word.removesuffix(".") or word for word in (*self.rules.words, *own)],
            final_abbreviations=[*self.rules.final_abbreviations, *dotted],
        )
        self._scan = Scanner(self.rules)
        self._find_roles = RoleFinder(self.rules)
        self._multiwords = Multiwords(self.rules, self.vocabulary, enclitics)
        self._forget()

    @classmethod
    def for_analyzer(cls, analyzer: Any) -> Tokenizer:
        vocabulary = Vocabulary()
        return cls(analyzer.folder.path, vocabulary, AnalyzedWords(analyzer, vocabulary))

    def split(self, text: str, line_breaks: str = "auto") -> list[list[Word]]:
        """The sentences of a text."""
        sentences: list[list[Word]] = []
        for passage, starts, ends in self.in_characters(text, line_breaks):
            forms, tokens = self.vocabulary.texts(passage.word_ids), passage.tokens.to_pylist()
            words = list(map(Word._make, zip(forms, starts, ends, tokens, strict=True)))
            sentences += (words[a:b] for a, b in pairwise(passage.sentence_offsets.tolist()))
        return sentences

    def in_characters(
        self, text: str, line_breaks: str = "auto"
    ) -> Iterator[tuple[Passage, list[int], list[int]]]:
        """A string's passages, with the starts and ends of their words as it counts them."""
        data = to_utf8(text)
        find = (np.frombuffer(data, np.int8) >= -0x40).nonzero()[0].searchsorted
        for passage in self.stream(slices(data), line_breaks):
            if passage.overlong:
                place = find(passage.overlong[0][0])
                raise MorphError(f"character {place}: over {MAX_WORD_BYTES} bytes without a space")
            yield passage, find(passage.starts).tolist(), find(passage.ends).tolist()

    def stream(
        self, blocks: Iterable[bytes], line_breaks: str = "auto", origin: int = 0
    ) -> Iterator[Passage]:
        """The sentences of valid UTF-8, in bounded memory, however it is cut into blocks."""
        mode = line_break_mode(line_breaks)
        data = b""
        begin, paragraph = 0, -1
        for block in blocks:
            if len(data) - begin > 2 * LOOKAHEAD:
                # The last character may be incomplete.
                size = _character_start(data, len(data) - 1)
                horizon = _character_start(data, size - LOOKAHEAD)
                passage, resume = self._passage(
                    data[:size], begin, horizon, mode, origin, paragraph
                )
                paragraph = int(passage.paragraphs.max(initial=paragraph))
                yield passage
                dropped = _character_start(data, max(0, resume - CONTEXT))
                data, begin, origin = data[dropped:], resume - dropped, origin + dropped
            data += block
        if data:
            yield self._passage(data, begin, len(data), mode, origin, paragraph)[0]

    def _forget(self) -> None:
        self._generation = self.vocabulary.generation
        self._roles, self._small, self._dotted = Growing(np.uint8), Growing(bool), Growing(bool)
        self._traits = Growing(np.int32)
        self._traits.extend(np.zeros((1, len(Trait))))
        self._multiwords.forget()

    def _passage(
        self, text: bytes, begin: int, horizon: int, mode: int, origin: int, paragraph: int
    ) -> tuple[Passage, int]:
        """The sentences from `begin` that end by `horizon`, and where to go on from."""
        data = padded(without_colours(text))
        self.vocabulary.make_room()
        if self._generation != self.vocabulary.generation:
            self._forget()
        starts, ends, ids, bounds = self._sentences(data, begin, mode)

        resume, beginnings = horizon, []
        if len(text) > MAX_WORD_BYTES:  # or it is the whole stream, and has no overlong word
            # An overlong word is a sentence of its own, and need not be read to its end.
            firsts = bounds[:-1]
            overlong = ends[firsts] - starts[firsts] > MAX_WORD_BYTES
            if horizon < len(text):
                sentence_ends = np.where(overlong, starts[firsts] + 1, ends[bounds[1:] - 1])
                done = int(np.searchsorted(sentence_ends, horizon, side="right"))
                resume = min(horizon, int(starts[firsts[done]])) if done < len(firsts) else horizon
                bounds, firsts, overlong = bounds[: done + 1], firsts[:done], overlong[:done]
                starts, ends, ids = starts[: bounds[-1]], ends[: bounds[-1]], ids[: bounds[-1]]
            left_out = firsts[overlong]
            beginnings = [
                (origin + start, data[start : start + MAX_WORD_BYTES].tobytes())
                for start in starts[left_out].tolist()
            ]
            if beginnings:
                starts, ends, ids = (np.delete(each, left_out) for each in (starts, ends, ids))
                bounds = offsets_of(np.diff(bounds)[~overlong])

        if len(joined := (ids == JOINED).nonzero()[0]):
            ids[joined] = self.vocabulary.intern_spans(data, starts[joined], ends[joined])
        paragraphs = np.empty(len(bounds) - 1, np.int64)
        find_paragraphs(data, starts[bounds[:-1]], mode, origin, paragraph, paragraphs)
        return self._words(data, starts, ends, ids, bounds, origin, paragraphs, beginnings), resume

    def scan(self, data: Bytes, begin: int = 0) -> boundaries.Tokens:
        """The tokens of padded data, before any are joined, and with no marks yet."""
        starts, ends = self._scan(data, begin)
        if len(data) > MAX_WORD_BYTES and len(
            overlong := np.flatnonzero(ends - starts > MAX_WORD_BYTES)
        ):
            # They are kept out of the vocabulary; their ids decide nothing.
            usual = np.delete(starts, overlong), np.delete(ends, overlong)
            ids = np.insert(
                self.vocabulary.intern_spans(data, *usual),
                overlong - np.arange(len(overlong)),
                self.vocabulary.intern_texts(["…"]),
            )
        else:
            ids = self.vocabulary.intern_spans(data, starts, ends)
        if len(self._roles) < len(self.vocabulary):
            self._catch_up()
        return boundaries.Tokens(
            data, starts, ends, ids, self._traits.values, np.zeros(len(ids), np.uint8)
        )

    def _catch_up(self) -> None:
        known = len(self._roles)
        new, texts = self.vocabulary.buffers_from(known), self.vocabulary.texts_from(known)
        roles, small = self._find_roles(new, texts)
        dotted = np.zeros(len(texts), np.bool_)
        for index in self._dotted_spellings.among(texts):
            dotted[index] = True
        if self._knowledge:
            readings = self._knowledge.first_readings(known)
            self._traits.extend(self._find_traits(new, texts, roles, small, readings))
        for column, values in ((self._roles, roles), (self._small, small), (self._dotted, dotted)):
            column.extend(values)

    def _sentences(self, data: Bytes, begin: int, mode: int) -> tuple[Ints, Ints, Ints, Ints]:
        """The tokens' starts, ends and ids, and the offsets of sentences among them."""
        scanned = self.scan(data, begin)
        _, starts, ends, ids, _, marks = scanned
        if self._network:
            boundaries.mark(scanned, self._network, mode)
        roles = self._roles.values, self._small.values, self._dotted.values
        marks = marks if self._network else marks[:0]
        tokens = np.empty((len(Token), len(ids)), np.int32)
        bounds = np.empty(len(ids) + 1, np.int32)
        settings = mode, self.rules.attach_periods, self.rules.spaced_numbers
        count, sentences = find_sentences(
            data, starts, ends, ids, *roles, marks, *settings, tokens, bounds
        )
        bounds[sentences] = count
        starts, ends, ids = tokens[:, :count]
        return starts, ends, ids, bounds[: sentences + 1]

    def _words(
        self,
        data: Bytes,
        starts: Ints,
        ends: Ints,
        ids: Ints,
        bounds: Ints,
        origin: int,
        paragraphs: NDArray[np.int64],
        overlong: list[tuple[int, bytes]],
    ) -> Passage:
        """Puts the words of multiword tokens in their place."""
        at, counts, word_ids = self._multiwords(ids)
        tokens = pa.nulls(len(ids), STRING)
        if len(at):
            token_starts, token_ends = starts[at].repeat(counts), ends[at].repeat(counts)
            rows = (at - np.arange(len(at))).repeat(counts) + np.arange(len(word_ids))
            bounds = bounds + offsets_of(counts - 1)[at.searchsorted(bounds)]
            ids = splice(ids, at, counts, word_ids)
            starts = splice(starts, at, counts, token_starts)
            ends = splice(ends, at, counts, token_ends)
            written, _ = gather(data, token_starts, token_ends)
            tokens = sparse_strings(written, token_ends - token_starts, rows, len(ids))
        spaces, shift = np.empty(len(ids), np.bool_), np.int64(origin)
        find_spaces(data, ends, spaces)
        return Passage(
            ids, bounds, starts + shift, ends + shift, spaces, paragraphs, tokens, overlong
        )
