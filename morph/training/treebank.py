"""The labelled words of CoNLL-U and CoNLL-U Plus files."""

import re
from collections.abc import Iterable
from pathlib import Path

from morph.errors import MorphError
from morph.lexicon.language import GoldWord
from morph.training.lines import MAX_WORD_CHARACTERS, Block, line_error, numbered_lines, read_blocks

COLUMNS = ["ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"]
DECLARED_COLUMNS = re.compile(r"#\s*global\.columns\s*=(.*)")
WORD_ID = re.compile(r"[0-9]+([-.][0-9]+)?")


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


def parse_treebank(blocks: Iterable[Block]) -> list[list[GoldWord]]:
    columns = COLUMNS
    sentences: list[list[GoldWord]] = [[]]
    words: dict[tuple[str, ...], GoldWord] = {}  # equal words share one object
    for path, number, line in numbered_lines(blocks):
        line = line.rstrip()
        if declared := DECLARED_COLUMNS.match(line):
            columns = declared[1].split()
            if "FORM" not in columns:
                raise line_error(path, number, "global.columns names no FORM column")
        if not line:
            sentences.append([])
        if not line or line.startswith("#"):
            continue
        values = line.split("\t")
        if len(values) != len(columns):
            cause = f"expected {len(columns)} tab-separated columns, found {len(values)}"
            raise line_error(path, number, cause)
        fields = dict(zip(columns, values, strict=True))
        word_id = fields.get("ID", "0").strip()
        if not WORD_ID.fullmatch(word_id):
            raise line_error(path, number, f"{word_id[:20]!r} is not a word's id")
        if word_id == "1":
            sentences.append([])  # even if the blank line is missing
        if word_id.isdigit():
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
