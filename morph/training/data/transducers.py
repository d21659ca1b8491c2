"""What finite-state analysers print: hfst-lookup's lines and Apertium's stream."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from morph.lexicon.language import Reading
from morph.lexicon.patterns import shared_length
from morph.training.data.dataset import Dataset
from morph.training.lines import (
    MAX_LINE_CHARACTERS,
    MAX_WORD_CHARACTERS,
    Block,
    line_error,
    numbered_lines,
)

WEIGHT = re.compile(r"-?[0-9]+[.,][0-9]+(e[-+]?[0-9]+)?|[0-9]+|inf|\+\?")
HAS_TAGS = re.compile(r".\+[\w?]|<\w+>|\[\w+=")
FLAG_OR_WEIGHT = re.compile(
    r"@[PNDRCU]\.[^@]*@|@0@|@_EPSILON_SYMBOL_@|\[WEIGHT=[^\]]*\]|<W:[^<>]*>"
)
OMORFI_PART = re.compile(r"\[WORD_ID=(.+?)(?:_[0-9]+)?\](?=\[|$)")
PLUS_PART = re.compile(r"(.+?)\+(?!\+)(.+)")
# Escapes and [format blanks] are matched too, so that a ^ inside them starts nothing.
STREAM_TOKEN = re.compile(
    r"\\.|\[(?:\\.|[^\[\]\\])*+(?:\]|(?P<open>\Z))|\^(?P<unit>(?:\\.|[^^$\\])*+)(?P<closed>\$?)",
    re.DOTALL,
)
# The part of a multiword that never changes: take<vblex># out, or take# out<vblex>.
INVARIABLE = re.compile(r"(?:(?<=>)#|(?<=[^\\])#(?=[ _-]))((?:\\.|[^<+\\])*)")
STREAM_FIELD = re.compile(r"(?:\\.|[^/\\])+")
STREAM_UNIT = re.compile(r"\^[^^$/]+/[^^$]*(<\w+>|\*)[^^$]*\$")
ANGLE_PART = re.compile(r"\+?((?:\\.|[^<\\])++)((?:<[^<>]+>)+)")


class Parse(NamedTuple):
    lemmas: list[str]  # of a compound's parts
    tag: str  # of the last part


def is_lookup(line: str) -> bool:
    fields = line.rstrip().split("\t")
    if len(fields) == 3:
        return bool(WEIGHT.fullmatch(fields[2]) and HAS_TAGS.search(fields[1])) or fields[2] == "+?"
    return len(fields) == 2 and bool(HAS_TAGS.search(fields[1]))


def is_stream(line: str) -> bool:
    return bool(STREAM_UNIT.search(line[:10_000]))


def _unescape(text: str) -> str:
    return re.sub(r"\\(.)", r"\1", text)


def _parse_angles(analysis: str) -> Parse | None:
    parts = ANGLE_PART.findall(INVARIABLE.sub("", analysis))
    if not parts:
        return None
    # Parts marked <cmp> are a compound's; what follows its head are enclitics: dar<vblex>+me<prn>.
    head = next((i for i, (_, tags) in enumerate(parts) if "<cmp" not in tags), len(parts) - 1)
    lemmas = [_unescape(lemma) for lemma, _ in parts[: head + 1]]
    lemmas[-1] += _unescape("".join(INVARIABLE.findall(analysis)))
    return Parse(lemmas, "+".join([parts[head][1], *map("".join, parts[head + 1 :])]))


def parse_analysis(analysis: str) -> Parse | None:
    """Reads [WORD_ID=talo][UPOS=NOUN], talo<n><sg> or talo+N+Sg."""
    analysis = FLAG_OR_WEIGHT.sub("", analysis)
    if "[WORD_ID=" in analysis:
        pieces = OMORFI_PART.split(analysis)
        return Parse(pieces[1::2], pieces[-1]) if len(pieces) > 1 and pieces[-1] else None
    if re.search(r"<\w[^<>]*>", analysis):
        return _parse_angles(analysis)
    *modifiers, last = re.split(r"(?<=.)#(?=[^+#])", analysis)
    if not (head := PLUS_PART.fullmatch(last)):
        return None
    return Parse([*(part.split("+")[0] for part in modifiers), head[1]], head[2])


def compound_lemma(form: str, lemmas: list[str]) -> str:
    """Only a compound's head is uninflected: lasten|kaupassa gives lasten|kauppa."""
    *modifiers, head = lemmas
    if not modifiers:
        return head
    expected = sum(map(len, modifiers))
    shared, _, start = max(
        (
            (shared_length(form[start:].lower(), head.lower()), -abs(start - expected), start)
            for start in range(1, len(form))
        ),
        default=(0, 0, 0),
    )
    if not shared:
        return "".join(lemmas)
    return (form[:start].lower() if modifiers[0].islower() else form[:start]) + head


class _Cohorts:
    """Collects each form's analyses and counts its tokens."""

    def __init__(self) -> None:
        self.tokens: Counter[str] = Counter()
        self._parses: dict[str, dict[str, Parse]] = {}

    def add(self, form: str, analysis: str, path: str, line: int) -> None:
        parses = self._parses.setdefault(form, {})
        if analysis in parses:
            return
        if len(form) > MAX_WORD_CHARACTERS or len(analysis) > 4 * MAX_WORD_CHARACTERS:
            raise line_error(path, line, f"a word is longer than {MAX_WORD_CHARACTERS} characters")
        if not form or not (parse := parse_analysis(analysis)):
            cause = f"expected a form and its lemma with tags, found {form!r} and {analysis[:80]!r}"
            raise line_error(path, line, cause)
        parses[analysis] = parse

    def _readings(self) -> Iterator[Reading]:
        for form, parses in self._parses.items():
            # Transducers split any word that they can; the fewest parts are the likely ones.
            fewest = min(len(parse.lemmas) for parse in parses.values())
            for lemmas, tag in parses.values():
                if len(lemmas) == fewest:
                    yield Reading(form, compound_lemma(form, lemmas), tag, self.tokens[form])

    def dataset(self) -> Dataset:
        return Dataset.of_readings(dict.fromkeys(self._readings()))


def parse_lookup(blocks: Iterable[Block]) -> Dataset:
    cohorts = _Cohorts()
    previous = None
    for path, number, line in numbered_lines(blocks):
        fields = [field.strip() for field in line.rstrip().removeprefix("> ").split("\t")]
        if fields in ([""], [">"]) or (len(fields) == 1 and line.startswith("#")):
            previous = None
            continue
        if len(fields) not in (2, 3):
            cause = f"expected form, analysis and optionally a weight, found {line[:80]!r}"
            raise line_error(path, number, cause)
        form, analysis = fields[:2]
        cohorts.tokens[form] += form != previous
        previous = form
        if not analysis.endswith("+?") and fields[-1] != "+?":
            cohorts.add(form, analysis, path, number)
    return cohorts.dataset()


def _units(blocks: Iterable[Block]) -> Iterator[tuple[str, int, str]]:
    """Each lexical unit with its file and line. A blank may span lines, and so blocks."""
    blank = ""
    for path, first_line, text in blocks:
        text, line, counted = blank + text, first_line - blank.count("\n"), 0
        blank = ""
        for token in STREAM_TOKEN.finditer(text):
            line, counted = line + text.count("\n", counted, token.start()), token.start()
            if token["open"] is not None:
                blank, opened = token[0], line
            elif token["closed"] == "":
                raise line_error(path, line, f"expected ^form/analysis$, found {token[0][:80]!r}")
            elif token["closed"]:
                yield path, line, token["unit"]
        if len(blank) > MAX_LINE_CHARACTERS:
            break
    if blank:
        raise line_error(path, opened, "a blank that starts with [ is never closed")


def parse_stream(blocks: Iterable[Block]) -> Dataset:
    cohorts = _Cohorts()
    for path, number, unit in _units(blocks):
        form, *analyses = STREAM_FIELD.findall(unit) or [""]
        if not analyses:
            raise line_error(path, number, f"expected ^form/analysis$, found {unit[:80]!r}")
        form = " ".join(_unescape(form).split())
        cohorts.tokens[form] += 1
        for analysis in analyses:
            if not analysis.startswith("*") or analysis.endswith(">"):
                cohorts.add(form, analysis, path, number)
    return cohorts.dataset()
