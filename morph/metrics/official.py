"""The F scores of the official UD evaluation, for an analyser's choices on a treebank."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate, chain, groupby, starmap
from operator import eq
from typing import Any, NamedTuple

from morph.analysis import Analysis
from morph.metrics.measures import ratio
from morph.schemas.evaluation import Band, Confusion, Official
from morph.tokenizer import Tokenizer

MEASURES = ("Tokens", "Sentences", "Words", "UPOS", "UFeats", "Lemmas")
LABELS = MEASURES[3:]
UNIVERSAL_FEATURES = frozenset(
    "Abbr Animacy Aspect Case Definite Degree Evident Foreign Gender Mood Number NumType Person"  # noqa: SIM905
    " Polarity Polite Poss PronType Reflex Tense VerbForm Voice".split()
)
CONFUSIONS_LISTED, EXAMPLES_LISTED = 25, 3
CERTAIN = 10_000  # whole numbers give the same sums in any order
BANDS = (0, 4000, 5000, 6000, 7000, 8000, 9000, 9500, 9900, CERTAIN)  # each holds its upper end


class Labelled(NamedTuple):
    form: str
    lemma: str | None  # None where the gold gives none, and any lemma is right
    upos: str | None
    feats: str | None


class GoldToken(NamedTuple):
    form: str
    words: Sequence[Labelled]  # several for a multiword token


class GoldSentence(NamedTuple):
    text: str
    starts_paragraph: bool
    tokens: Sequence[GoldToken]


class _Word(NamedTuple):
    start: int  # of its token, counting only what is not a space
    end: int
    is_part: bool  # of a multiword token
    sentence: int
    labels: Labelled
    confidence: int = 0


@dataclass
class OfficialTally:
    """Sums, so that the parts of a treebank can be scored apart."""

    counts: Counter[tuple[str, str]] = field(default_factory=Counter)
    errors: Counter[tuple[str, str, str, str]] = field(default_factory=Counter)
    bands: Counter[tuple[int, str]] = field(default_factory=Counter)

    def add(self, other: OfficialTally) -> None:
        self.counts.update(other.counts)
        self.errors.update(other.errors)
        self.bands.update(other.bands)

    def scores(self) -> dict[str, float]:
        """In per cent."""

        def f(measure: str) -> float:
            unit = "Words" if measure in LABELS else measure
            both = self.counts[unit, "gold"] + self.counts[unit, "given"]
            return round(200 * self.counts[measure, "right"] / max(both, 1), 4)

        return {measure: f(measure) for measure in MEASURES}

    def summary(self, from_text: bool, in_context: bool) -> Official:
        confusions = {label: self._confusions(label) for label in LABELS}
        official = Official(
            from_text=from_text, in_context=in_context, scores=self.scores(), confusions=confusions
        )
        if in_context:
            official["confidence"] = list(map(self._band, range(len(BANDS) - 1)))
        return official

    def _band(self, band: int) -> Band:
        words = self.bands[band, "words"]
        return Band(
            low=BANDS[band] / CERTAIN,
            high=BANDS[band + 1] / CERTAIN,
            analyses=words,
            mean_score=ratio(self.bands[band, "confidence"], words, 1 / CERTAIN),
            share_right=ratio(self.bands[band, "right"], words, 1),
        )

    def _confusions(self, label: str) -> list[Confusion]:
        pairs: dict[tuple[str, str], Counter[str]] = {}
        for (kind, missed, extra, form), count in sorted(self.errors.items()):
            if kind == label:
                pairs.setdefault((missed, extra), Counter())[form] = count
        total = sum(forms.total() for forms in pairs.values())
        commonest = sorted(pairs.items(), key=lambda pair: -pair[1].total())[:CONFUSIONS_LISTED]
        return [
            Confusion(
                missed=missed or None,
                extra=extra or None,
                tokens=forms.total(),
                share=round(100 * forms.total() / total, 2),
                examples=[form for form, _ in forms.most_common(EXAMPLES_LISTED)],
            )
            for (missed, extra), forms in commonest
        ]


def tally_official(
    analyzer: Any, sentences: Sequence[GoldSentence], from_text: bool, in_context: bool
) -> OfficialTally:
    """Raw text is the sentences' texts between spaces, with a blank line before a paragraph."""
    gold = list(_gold_words(sentences))
    given = list(_split(analyzer, sentences)) if from_text else gold
    forms = [
        [word.labels.form for word in run] for _, run in groupby(given, lambda word: word.sentence)
    ]
    given = [
        word._replace(labels=Labelled(word.labels.form, *best[:3]), confidence=confidence)
        for word, (best, confidence) in zip(
            given, _choices(analyzer, forms, in_context), strict=True
        )
    ]
    tally = OfficialTally()
    for unit, spans_of in (("Tokens", _token_spans), ("Sentences", _sentence_spans)):
        wanted, found = spans_of(gold), spans_of(given)
        tally.counts.update(
            {
                (unit, "gold"): len(wanted),
                (unit, "given"): len(found),
                (unit, "right"): len(wanted & found),
            }
        )
    pairs = list(_aligned(gold, given)) if from_text else zip(gold, given, strict=True)
    tally.counts.update({("Words", "gold"): len(gold), ("Words", "given"): len(given)})
    counted = Counter((a.labels, b.labels, b.confidence) for a, b in pairs)
    for (right, best, confidence), count in counted.items():
        tally.counts["Words", "right"] += count
        differences, band = list(_differences(right, best)), bisect_left(BANDS, confidence, 1) - 1
        tally.bands[band, "words"] += count
        tally.bands[band, "confidence"] += count * confidence
        tally.bands[band, "right"] += count * all(starmap(eq, differences))
        for label, (missed, extra) in zip(LABELS, differences, strict=True):
            if missed == extra:
                tally.counts[label, "right"] += count
            else:
                tally.errors[label, missed, extra, right.form] += count
    return tally


def _choices(
    analyzer: Any, forms: list[list[str]], in_context: bool
) -> Iterator[tuple[Analysis, int]]:
    if not in_context:
        return ((each[0], 0) for each in analyzer.analyze(chain(*forms)))
    chosen, chances = analyzer.tag_with_confidence(forms)
    return zip(chain(*chosen), (chances * CERTAIN).round().astype(int).tolist(), strict=True)


def _differences(right: Labelled, best: Labelled) -> Iterator[tuple[str, str]]:
    yield right.upos or "_", best.upos or "_"
    wanted, found = _universal(right.feats), _universal(best.feats)
    yield "|".join(sorted(wanted - found)), "|".join(sorted(found - wanted))
    yield (right.lemma, best.lemma or "_") if right.lemma not in (None, "_") else ("", "")


@cache
def _universal(feats: str | None) -> frozenset[str]:
    listed = (feats or "_").split("|")
    return frozenset(each for each in listed if each.partition("=")[0] in UNIVERSAL_FEATURES)


def _is_solid(character: str) -> bool:
    return not character.isspace()


def _solid(text: str) -> str:
    return "".join(text.split())


def _gold_words(sentences: Sequence[GoldSentence]) -> Iterator[_Word]:
    end = 0
    for number, sentence in enumerate(sentences):
        for form, words in sentence.tokens:
            start, end = end, end + len(_solid(form))
            for word in words:
                yield _Word(start, end, len(words) > 1, number, Labelled(*word[:4]))


def _text_of(sentence: GoldSentence) -> str:
    """Its tokens between spaces, if its text is missing or says something else."""
    spaced = " ".join(token.form for token in sentence.tokens)
    return sentence.text if _solid(sentence.text) == _solid(spaced) else spaced


def _split(analyzer: Any, sentences: Sequence[GoldSentence]) -> Iterator[_Word]:
    text = "".join(
        ("\n\n" if each.starts_paragraph else " ") + _text_of(each) for each in sentences
    )
    places = [0, *accumulate(map(_is_solid, text))]
    for number, sentence in enumerate(Tokenizer.for_analyzer(analyzer).split(text)):
        for form, start, end, token in sentence:
            yield _Word(
                places[start],
                places[end],
                token is not None,
                number,
                Labelled(form, None, None, None),
            )


def _token_spans(words: Sequence[_Word]) -> set[tuple[int, int]]:
    return {(word.start, word.end) for word in words}


def _sentence_spans(words: Sequence[_Word]) -> set[tuple[int, int]]:
    runs = (list(run) for _, run in groupby(words, lambda word: word.sentence))
    return {(run[0].start, run[-1].end) for run in runs}


def _aligned(gold: Sequence[_Word], given: Sequence[_Word]) -> Iterator[tuple[_Word, _Word]]:
    """Words of equal spans or, round a multiword token, those of equal forms."""
    sides, at = (gold, given), [0, 0]
    while at[0] < len(gold) and at[1] < len(given):
        one, other = gold[at[0]], given[at[1]]
        if one.is_part or other.is_part:
            yield from _common_forms(*_take_region(sides, at))
        elif one[:2] == other[:2]:
            yield one, other
            at = [at[0] + 1, at[1] + 1]
        else:
            at[one.start > other.start] += 1


def _take_region(sides: Sequence[Sequence[_Word]], at: list[int]) -> list[Sequence[_Word]]:
    """Moves both sides past a multiword token and all the tokens that it takes in."""
    lead = int(not sides[0][at[0]].is_part)
    token, facing = sides[lead][at[lead]], sides[1 - lead][at[1 - lead]]
    at[1 - lead] += not facing.is_part and facing.start < token.start
    firsts, end = list(at), token.end
    while True:
        ahead = [
            (side[at[n]].start, n, side[at[n]]) for n, side in enumerate(sides) if at[n] < len(side)
        ]
        if not any(word.start < end if word.is_part else word.end <= end for _, _, word in ahead):
            return [side[first:last] for side, first, last in zip(sides, firsts, at, strict=True)]
        _, side_number, word = min(ahead)
        at[side_number] += 1
        end = max(end, word.end) if word.is_part else end


def _common_forms(gold: Sequence[_Word], given: Sequence[_Word]) -> Iterator[tuple[_Word, _Word]]:
    """The longest common subsequence."""
    ours, theirs = ([_solid(word.labels.form).lower() for word in side] for side in (gold, given))
    longest: Counter[tuple[int, int]] = Counter()
    for i in reversed(range(len(ours))):
        for j in reversed(range(len(theirs))):
            matched = longest[i + 1, j + 1] + 1 if ours[i] == theirs[j] else 0
            longest[i, j] = max(matched, longest[i + 1, j], longest[i, j + 1])
    i = j = 0
    while i < len(ours) and j < len(theirs):
        if ours[i] == theirs[j]:
            yield gold[i], given[j]
            i, j = i + 1, j + 1
        elif longest[i + 1, j] == longest[i, j]:
            i += 1
        else:
            j += 1
