"""Learns which punctuation joins words, belongs to them or stands alone.

Each rule that the treebank's tokens suggest is tried, and kept if it splits more of them rightly.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from morph.tokenizer.chunks import APOSTROPHE, HYPHEN, LETTER, ChunkSplitter, folded
from morph.tokenizer.rules import Rules
from morph.training.tokenizer.damage import Text

Chunk = tuple[str, ...]  # the tokens between two spaces
Rule = tuple[tuple[str, str], ...]  # entries to add, each with the name of its setting

LEAST_GAIN = 1.2  # in chunks, weighted by the logarithm of their counts; so never for one use
MOST_TRIALS = 400
MOST_CHUNKS = 3000  # that a trial is scored on
LONGEST_MARK = 3
MARK = re.compile(r"[\W_]+")
LAST_PERIOD = re.compile(r"(?<=\w)(?=\.$)")
RUNS: Rule = (("tokens", "[.!?]"),)  # ... and ?! are several tokens
UNITS: Rule = (("tokens", rf"\d+(?:[.,]\d+)*(?={LETTER}{{1,3}}\b)"),)  # and so is 5km


def chunks_of(texts: Iterable[Text]) -> Counter[Chunk]:
    """Those with more than letters. A last period is apart, as context decides on it later."""
    chunks: Counter[Chunk] = Counter()
    for text in texts:
        chunk: list[str] = []
        for index, token in enumerate(text, 1):
            chunk += LAST_PERIOD.split(token.text)
            if token.space_after or index == len(text):
                if not "".join(chunk).isalpha() and len("".join(chunk).split()) == 1:
                    chunks[tuple(chunk)] += 1
                chunk = []
    return chunks


def _pattern(mark: str) -> str:
    twins = (each for each in (HYPHEN, APOSTROPHE) if re.fullmatch(each, mark))
    return next(twins, None) or re.escape(mark)


def _side(character: str) -> str:
    return r"\d" if character.isdigit() else LETTER


def _suggested(chunk: Chunk) -> Iterator[tuple[Rule, str]]:
    """Rules that could give this chunk its tokens, each with a pattern for what it affects."""
    text, cuts = "".join(chunk), set(accumulate(map(len, chunk), initial=0))
    for found in MARK.finditer(text):
        start, end = found.span()
        if start > 0 and end < len(text) and end - start <= LONGEST_MARK:
            sides = _side(text[start - 1]), _side(text[end])
            between = f"(?<={sides[0]}){_pattern(found[0])}(?={sides[1]})"
            if cuts.isdisjoint(range(start, end + 1)):
                # A period between letters more often lacks its space than joins them.
                if found[0] != "." or sides != (LETTER, LETTER):
                    yield (("joiners", between),), between
            elif end - start == 1:
                setting = "word_starts" if end not in cuts else "word_ends"
                kept = ((setting, between),) if start not in cuts or end not in cuts else ()
                yield (("splitters", between), *kept), between
        if start > 0 and start not in cuts and start + 1 in cuts and text[start] != ".":
            last = rf"(?<={_side(text[start - 1])}){_pattern(text[start])}(?!\w)"
            yield (("word_ends", last),), last
        if end < len(text) and end not in cuts and end - 1 in cuts:
            first = rf"(?<!\w){_pattern(text[end - 1])}(?={_side(text[end])})"
            yield (("word_starts", first),), first


def _exceptions(chunk: Chunk) -> Iterator[tuple[Rule, str]]:
    for token in map(folded, chunk):
        if MARK.search(token) and not MARK.fullmatch(token) and not re.search(r"\d", token):
            fits = "(?i)" + re.escape(token).replace("'", APOSTROPHE)
            if not token[0].isalpha():
                yield (("suffixes", token),), fits
            elif not token[-1].isalpha():
                yield (("prefixes", token),), fits
            else:
                yield (("words", token),), fits


class _Trials:
    def __init__(self, rules: Rules, chunks: Counter[Chunk]) -> None:
        self.rules, self._chunks = rules, chunks
        self._texts = {chunk: "".join(chunk) for chunk in chunks}
        self._errors = self._errors_with(rules, chunks)

    def _errors_with(self, rules: Rules, chunks: Iterable[Chunk]) -> dict[Chunk, float]:
        split, errors = ChunkSplitter(rules), {}
        for chunk in chunks:
            bounds = split(self._texts[chunk])
            wanted = pairwise(accumulate((len(token.encode()) for token in chunk), initial=0))
            wrong = set(wanted) ^ set(zip(bounds[::2], bounds[1::2], strict=True))
            errors[chunk] = bool(wrong) * (1 + math.log(self._chunks[chunk]))
        return errors

    def wrong(self) -> list[Chunk]:
        return [chunk for chunk, error in self._errors.items() if error]

    def try_each(self, suggestions: Iterable[tuple[Rule, str]]) -> None:
        for (rule, affected), _ in Counter(suggestions).most_common(MOST_TRIALS):
            fits = re.compile(affected).search
            chunks = [chunk for chunk, text in self._texts.items() if fits(text)]
            sample, rules = chunks[:MOST_CHUNKS], self.rules
            for setting, entry in rule:
                rules = replace(rules, **{setting: [*getattr(rules, setting), entry]})  # type: ignore[arg-type]
            errors = self._errors_with(rules, sample)
            if sum(self._errors[chunk] - errors[chunk] for chunk in sample) > LEAST_GAIN:
                self.rules = rules
                self._errors |= errors | self._errors_with(rules, chunks[MOST_CHUNKS:])


def learn_punctuation(rules: Rules, texts: Sequence[Text]) -> Rules:
    """Adds general rules first, and then the words that they get wrong."""
    trials = _Trials(rules, chunks_of(texts))
    trials.try_each([(RUNS, r"[.!?]{2}"), (UNITS, rf"\d{LETTER}")])
    trials.try_each(each for chunk in trials.wrong() for each in _suggested(chunk))
    trials.try_each(each for chunk in trials.wrong() for each in _exceptions(chunk))
    return trials.rules
