"""The labelled words of CoNLL-U and CoNLL-U Plus files."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from conllu.exceptions import ParseException
from conllu.parser import DEFAULT_FIELD_PARSERS, parse_line

from morph.errors import MorphError
from morph.lexicon.language import GoldWord
from morph.schemas.conllu import COLUMNS
from morph.training.lines import MAX_WORD_CHARACTERS, Block, line_error, numbered_lines, read_blocks

DECLARED_COLUMNS = re.compile(r"#\s*global\.columns\s*=(.*)")
WORD_ID = re.compile(r"[0-9]+([-.][0-9]+)?")
ID_PARSER = {"ID": DEFAULT_FIELD_PARSERS["id"]}  # the other columns stay as they are written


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


def parse_treebank(blocks: Iterable[Block]) -> list[list[GoldWord]]:
    columns: Sequence[str] = COLUMNS
    sentences: list[list[GoldWord]] = [[]]
    words: dict[tuple[str, ...], GoldWord] = {}  # equal words share one object
    for path, number, line in numbered_lines(blocks):
        line = line.rstrip()
        if declared := DECLARED_COLUMNS.match(line):
            columns = declared[1].upper().split()
            if "FORM" not in columns:
                raise line_error(path, number, "global.columns names no FORM column")
        if not line:
            sentences.append([])
        if not line or line.startswith("#"):
            continue
        try:
            fields = _fields(line, columns)
        except ValueError as error:
            raise line_error(path, number, str(error)) from error
        word_id = fields.get("ID", 0)
        if word_id == 1:
            sentences.append([])  # even if the blank line is missing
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
        sentences = [[bare[word] for word in sentence] for sentence in sentences]
    return [sentence for sentence in sentences if sentence]


def read_treebank(path: str | Path, encoding: str = "utf-8") -> list[list[GoldWord]]:
    sentences = parse_treebank(read_blocks(str(path), encoding))
    if not sentences:
        raise MorphError(f"{path}: holds no sentences")
    return sentences
