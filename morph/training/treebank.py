"""The labelled words of CoNLL-U and CoNLL-U Plus files."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from conllu.exceptions import ParseException
from conllu.parser import DEFAULT_FIELD_PARSERS, parse_line

from morph.errors import MorphError
from morph.lexicon.language import GoldWord
from morph.schemas.conllu import COLUMNS
from morph.training.lines import MAX_WORD_CHARACTERS, Block, line_error, numbered_lines, read_blocks

DECLARED_COLUMNS = re.compile(r"#\s*global\.columns\s*=(.*)")
WORD_ID = re.compile(r"[0-9]+([-.][0-9]+)?")
TEXT = re.compile(r"#\s*text\s*=(.*)")
PARAGRAPH = re.compile(r"#\s*new(?:par|doc)\b")
ID_PARSER = {"ID": DEFAULT_FIELD_PARSERS["id"]}  # the other columns stay as they are written


class Token(NamedTuple):
    """A token as it is written."""

    text: str
    words: tuple[str, ...]  # the forms of its syntactic words
    space_after: bool


class Sentence(list[GoldWord]):
    """A sentence's words, with what the treebank says of its text."""

    def __init__(self, words: Iterable[GoldWord] = ()) -> None:
        super().__init__(words)
        self.text: str | None = None
        self.starts_paragraph = False
        self.ranges: dict[int, tuple[int, str]] = {}  # by first word: how many, and the token
        self.unspaced: set[int] = set()  # the first words of the tokens with SpaceAfter=No

    def tokens(self) -> list[Token]:
        """Spaced as `# text` is, if that fits the tokens, and else by SpaceAfter."""
        tokens, first = [], 0
        while first < len(self):
            size, text = self.ranges.get(first, (1, self[first].form))
            words = tuple(word.form for word in self[first : first + size])
            tokens.append(Token(text, words, first not in self.unspaced))
            first += size
        written, place, spaced = self.text or "", 0, []
        for token in tokens:
            if not written.startswith(token.text, place):
                return tokens
            end = place = place + len(token.text)
            while written[place : place + 1].isspace():
                place += 1
            has_space = place > end or (end == len(written) and token.space_after)
            spaced.append(token._replace(space_after=has_space))
        return spaced


def is_treebank(line: str) -> bool:
    fields = line.rstrip().split("\t")
    return bool(DECLARED_COLUMNS.match(line) or (len(fields) > 5 and WORD_ID.fullmatch(fields[0])))


def gold_word(form: str, lemma: str, upos: str, xpos: str, feats: str) -> GoldWord:
    """A word from its columns, in which _ means that a label is missing."""
    if "#" not in form:
        lemma = lemma.replace("#", "") or lemma  # Finnish treebanks write pää#maja
    return GoldWord(
        form,
        None if lemma in ("_", "") and form != "_" else lemma,
        None if upos in ("_", "") else upos,
        feats or "_",
        None if xpos in ("_", "") else xpos,
    )


def _fields(line: str, columns: Sequence[str]) -> dict[str, Any]:
    values = line.split("\t")
    if len(values) != len(columns):
        raise ValueError(f"expected {len(columns)} tab-separated columns, found {len(values)}")
    with suppress(ParseException):
        fields = (
            dict(parse_line(line.lstrip(" "), columns, ID_PARSER)) if values[1:] else {"FORM": line}
        )
        if fields.get("ID", 0) is not None:
            return fields
    raise ValueError(f"{values[columns.index('ID')][:20]!r} is not a word's id")


def _note_spelling(sentence: Sentence, word_id: Any, fields: dict[str, Any]) -> None:
    """Takes the line of a range, or of the word that comes next."""
    if not isinstance(word_id, int):
        first, kind, last = word_id
        if kind != "-":
            return
        sentence.ranges[len(sentence)] = max(1, last - first + 1), fields["FORM"].strip()
    if "SpaceAfter=No" in fields.get("MISC", ""):
        sentence.unspaced.add(len(sentence))


def parse_treebank(blocks: Iterable[Block]) -> list[list[GoldWord]]:
    columns: Sequence[str] = COLUMNS
    sentences, comments = [Sentence()], list[str]()
    words: dict[tuple[str, ...], GoldWord] = {}  # equal words share one object
    for path, number, line in numbered_lines(blocks):
        line = line.rstrip()
        if declared := DECLARED_COLUMNS.match(line):
            columns = declared[1].upper().split()
            if "FORM" not in columns:
                raise line_error(path, number, "global.columns names no FORM column")
        if not line:
            sentences.append(Sentence())
        if not line or line.startswith("#"):
            comments += [line] if TEXT.match(line) or PARAGRAPH.match(line) else []
            continue
        try:
            fields = _fields(line, columns)
        except ValueError as error:
            raise line_error(path, number, str(error)) from error
        word_id = fields.get("ID", 0)
        starts = word_id == 1 or (isinstance(word_id, tuple) and word_id[:2] == (1, "-"))
        if starts and sentences[-1]:
            sentences.append(Sentence())  # even if the blank line is missing
        while comments:
            if text := TEXT.match(comments.pop()):
                sentences[-1].text = text[1].strip()
            else:
                sentences[-1].starts_paragraph = True
        _note_spelling(sentences[-1], word_id, fields)
        if isinstance(word_id, int):
            labels = tuple(fields.get(name, "_").strip() for name in COLUMNS[1:6])
            if labels not in words:
                if not labels[0] or max(map(len, labels)) > MAX_WORD_CHARACTERS:
                    cause = f"the form is empty, or a column is over {MAX_WORD_CHARACTERS} long"
                    raise line_error(path, number, cause)
                words[labels] = gold_word(*labels)
            sentences[-1].append(words[labels])
    if all(word.feats == "_" for word in words.values()):
        bare = {word: word._replace(feats=None) for word in words.values()}
        for sentence in sentences:
            sentence[:] = map(bare.__getitem__, sentence)
    return [sentence for sentence in sentences if sentence]


def read_treebank(path: str | Path, encoding: str = "utf-8") -> list[list[GoldWord]]:
    sentences = parse_treebank(read_blocks(str(path), encoding))
    if not sentences:
        raise MorphError(f"{path}: holds no sentences")
    return sentences
