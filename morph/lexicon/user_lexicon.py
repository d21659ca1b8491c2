"""A user's own entries, compiled at run time into a second lexicon."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from morph.errors import MorphError
from morph.lexicon.compiler import compile_lexicon, distinct_patterns
from morph.lexicon.headings import LABELS, joined_tag, named_columns
from morph.lexicon.language import Language, Tail
from morph.lexicon.paradigms import Paradigms, inflected_like
from morph.lexicon.patterns import Lexeme, PatternInducer
from morph.lexicon.shapes import normalize
from morph.lexicon.tables import (
    BOUND,
    HEAD,
    MAX_LENGTH,
    NATS,
    Lexicon,
    TagRow,
    takes_new_parts,
    with_each_tail,
)
from morph.lexicon.tagset import Tagset
from morph.lexicon.universal import UPOS, universal

LIKE = "like"
FREQUENCY = 100_000  # in a billion words: whoever lists a word expects to meet it
USAGE = "write FORM, LEMMA and TAG with tabs between them, or LEMMA like KNOWN_LEMMA"


def add_user_lexicon(
    lexicon: Lexicon, tagset: Tagset, path: Path
) -> tuple[Lexicon, Lexicon | None, Tagset, tuple[str, ...]]:
    """The model's lexicon and the user's, their tagset, and the entries that hold punctuation."""
    paradigms = Paradigms(lexicon, tagset)
    lexemes: list[Lexeme] = []
    readings: dict[str, list[tuple[str, str]]] = {}
    for number, fields in _entries(path, tagset):
        try:
            if _is_analogy(fields, tagset):
                lexemes += _analogy(paradigms, fields[0], *fields[2:])
            else:
                form, lemma, tag = _reading(fields)
                readings.setdefault(lemma, []).append((form, tag))
        except MorphError as error:
            raise MorphError(f"{path}, line {number}: {error}") from None
    induce = PatternInducer()
    lexemes += [lexeme for lemma, listed in readings.items() for lexeme in induce(lemma, listed)]
    if not lexemes:
        return lexicon, None, tagset, ()

    used = {each.tag for pattern in distinct_patterns(lexemes) for each in pattern}
    new = sorted(used - tagset.ids.keys())
    tails = _tails_for(used.difference(new), paradigms.tails, lexicon, tagset)
    language = Language(lexemes, universal, tails)
    _copy_roles(language, used, lexicon, tagset)
    tagset = Tagset.of([*tagset.rows, *((tag, *universal(tag)) for tag in new)])
    own = compile_lexicon(language, tagset=tagset, strings=lexicon.text).lexicon
    tags = np.concatenate([lexicon.tags, own.tags[len(lexicon.tags) :]])
    forms = {form for listed in readings.values() for form, _ in listed}
    forms |= {lexeme.lemma for lexeme in lexemes} - readings.keys()
    punctuated = tuple(sorted(form for form in forms if not form.isalnum()))
    return lexicon._replace(tags=tags, text=own.text), own, tagset, punctuated


def _copy_roles(language: Language, used: set[str], lexicon: Lexicon, tagset: Tagset) -> None:
    """Lets entries be parts of compounds. A new tag does what the model's tags like it do."""
    flags, costs = lexicon.tags[:, TagRow.flags], lexicon.tags[:, TagRow.modifier]
    known = used & tagset.ids.keys()
    language.bound_tags = frozenset(tag for tag in known if flags[tagset.ids[tag]] & BOUND)
    if not takes_new_parts(lexicon):
        return
    in_compounds = np.flatnonzero((flags & HEAD) | costs).tolist()
    heads, modifiers = set(), {}
    for tag in used:
        alike = [tagset.ids[tag]] if tag in known else _tags_like(tag, in_compounds, tagset)
        if (flags[alike] & HEAD).any():
            heads.add(tag)
        if costs[alike].any():
            modifiers[tag] = (min(filter(None, costs[alike].tolist())) - 1) / NATS
    language.head_tags, language.modifier_tags = frozenset(heads), modifiers
    language.lexemes = [each._replace(frequency=FREQUENCY) for each in language.lexemes]


def _tags_like(tag: str, among: Sequence[int], tagset: Tagset) -> list[int]:
    upos, feats = universal(tag)
    features = set(feats.split("|")) - {"_"}
    alike = (each for each in among if tagset.rows[each][1] == upos)
    return [each for each in alike if features.issubset(tagset.rows[each][2].split("|"))]


def _entries(path: Path, tagset: Tagset) -> Iterator[tuple[int, list[str]]]:
    try:
        text = path.read_text(encoding="utf-8")
    except UnicodeError as error:
        raise MorphError(
            f"{path}: a lexicon must be saved as UTF-8 text, not compressed"
        ) from error
    except OSError as error:
        raise MorphError(f"{path}: {error.strerror}") from error

    def meaning(tag: str) -> tuple[str, str]:
        return tagset.rows[tagset.ids[tag]][1:] if tag in tagset.ids else universal(tag)

    columns: dict[str, int] = {}
    header: list[str] = []
    is_first = True
    for number, line in enumerate(text.replace("\ufeff", "").split("\n"), 1):
        if not line.strip() or line.strip() == "#" or line.startswith("# "):
            continue
        fields = _fields(normalize(line))
        try:
            named = named_columns(fields)
        except ValueError as error:
            if is_first:  # further on it is an entry, such as "tokens, base, NOUN"
                raise MorphError(f"{path}, line {number}: {error}") from None
            named = None
        is_first = False
        if named:
            columns, header = named, fields
        elif not columns or (fields[1:2] == [LIKE] and _is_analogy(fields, tagset)):
            yield number, fields
        elif len(fields) > len(header):
            raise MorphError(f"{path}, line {number}: more columns than the header names")
        else:
            cells = {name: fields[index] for name, index in columns.items() if index < len(fields)}
            form, lemma, upos, feats, tag = (cells.get(n, "") for n in ("form", "lemma", *LABELS))
            yield number, [form, lemma, joined_tag(upos, feats, tag, meaning)]


def _fields(line: str) -> list[str]:
    fields = [
        field.strip() for field in line.rstrip().split("\t" if "\t" in line.strip() else None)
    ]
    if all(len(field) > 1 and field[0] == field[-1] == '"' for field in fields):
        fields = [field[1:-1].replace('""', '"') for field in fields]  # as spreadsheets may save
    if len(fields) == 2 and fields[1].startswith(f"{LIKE} "):
        fields[1:] = fields[1].split()
    return fields


def _is_analogy(fields: Sequence[str], tagset: Tagset) -> bool:
    if len(fields) not in (3, 4) or fields[1] != LIKE:
        return False
    # "likes, like, VERB" is a reading.
    return fields[2] not in tagset.ids and fields[2].split("|")[0] not in UPOS


def _analogy(paradigms: Paradigms, lemma: str, model: str, upos: str | None = None) -> list[Lexeme]:
    models = paradigms.of(model, upos)
    if not models:
        raise MorphError(f"the model has no {upos or 'lemma'} {model!r} to inflect like")
    entries = inflected_like(_checked(lemma), models)
    if not entries:
        raise MorphError(f"{lemma!r} lacks the ending that {model!r} changes: name another lemma")
    if paradigms.harmony(lemma) != paradigms.harmony(model):
        raise MorphError(f"{lemma!r} differs from {model!r} in harmony: name another lemma")
    return [Lexeme(lemma, stem, paradigms.pattern(pattern)) for _, stem, pattern, _ in entries]


def _reading(fields: Sequence[str]) -> tuple[str, str, str]:
    if len(fields) not in (3, 4) or not all(fields):
        raise MorphError(USAGE)
    form, lemma, tag, *rest = fields
    if rest and "=" in rest[0]:
        tag += f"|{rest[0]}"
    elif rest and rest[0] != "_" and not rest[0].isdigit():  # a count, as in training data
        raise MorphError(USAGE)
    return _checked(form), _checked(lemma), tag


def _checked(word: str) -> str:
    if len(word) > MAX_LENGTH or not word.isprintable():
        raise MorphError(f"an entry must be at most {MAX_LENGTH} printable characters")
    return word


def _tails_for(tags: set[str], tails: list[Tail], lexicon: Lexicon, tagset: Tagset) -> list[Tail]:
    results = with_each_tail(lexicon, [tagset.ids[tag] for tag in tags]).T.tolist()
    return [
        tail._replace(
            tags={tag: tagset.rows[r][0] for tag, r in zip(tags, row, strict=True) if r >= 0}
        )
        for tail, row in zip(tails, results, strict=True)
    ]
