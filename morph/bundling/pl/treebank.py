"""The National Corpus of Polish, with its labels turned into those of the UD treebanks."""

import gzip
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

from morph.bundling.genres import sentences_with
from morph.bundling.pl.classes import qualified
from morph.bundling.pl.conventions import UNDECIDED, Word, conventional_tag
from morph.bundling.pl.tags import parse_features, universal
from morph.lexicon.language import GoldWord
from morph.lexicon.universal import format_features

FILE = "pl/nkjp-train.conllu.gz"
PERSON_ENDINGS = ("m", "em", "ś", "eś", "śmy", "ście")
RENAMED = {"qub": "part", "burk": "frag", "xxx": "ign", "numcol": "num"}
# Plurals that SGJP, and so UD, now lists as words of their own.
PLURAL_LEMMAS = {"dana": "dane", "medium": "media", "negocjacja": "negocjacje", "finans": "finanse"}
# The features that the corpus's older tagset and SGJP's present one mean alike.
SHARED_FEATURES = ("Animacy", "Case", "Gender", "Mood", "Number", "Person", "PronType", "VerbForm")


def _read(path: Path) -> list[list[Word]]:
    blocks = gzip.decompress(path.read_bytes()).decode().split("\n\n")
    rows = ([line.split("\t") for line in block.split("\n")] for block in blocks)
    return [[_word(row) for row in lines if row[0].isdigit()] for lines in rows if len(lines) > 1]


def _word(row: list[str]) -> Word:
    word_class, colon, values = row[4].partition(":")
    lemma = "_".join(row[2].split())
    if row[4].startswith("subst:pl"):
        lemma = PLURAL_LEMMAS.get(lemma, lemma)
    return Word(row[1], lemma, RENAMED.get(word_class, word_class) + colon + values)


@cache
def _labels(lemma: str, tag: str) -> tuple[str | None, str | None, str | None]:
    """The UPOS and features on which all that the tag may stand for agree, and the tag."""
    if tag == UNDECIDED:
        return None, None, None
    readings = [
        universal(each) for each in ([tag.rstrip("/")] if "/" in tag else qualified(lemma, tag))
    ]
    upos, feats = readings[0]
    features = {name: v for name, v in parse_features(feats).items() if name in SHARED_FEATURES}
    if tag.startswith("subst:pl") and tag.endswith((":n", ":m1")):
        del features["Number"]  # the corpus does not mark pluralia tantum
    is_determined = all(other == upos for other, _ in readings)
    known = format_features(features) if features else None
    return upos if is_determined else None, known, tag.rstrip("/")


def _converted(sentence: list[Word]) -> list[GoldWord]:
    return [
        GoldWord(word.form, word.lemma, *_labels(word.lemma, conventional_tag(sentence, at)))
        for at, word in enumerate(sentence)
    ]


def read_corpus(path: Path) -> list[list[GoldWord]]:
    """The sentences, with the labels that their lemmas, tags and clauses determine."""
    return list(map(_converted, _read(path)))


def treebank(data: Path) -> list[list[GoldWord]]:
    return read_corpus(data / FILE)


def fused_words(sentences: Iterable[Sequence[GoldWord]]) -> list[GoldWord]:
    """Verbs with their person endings, as text has them. The corpus splits miał + em."""
    return [
        verb._replace(form=verb.form + ending.form)
        for sentence in sentences
        for verb, ending in pairwise(sentence)
        if ending.lemma == "być"
        and ending.form in PERSON_ENDINGS
        and "Mood=Ind" in (verb.feats or "")
    ]


def other_genres(data: Path) -> list[bool]:
    """Which of them are from the web, textbooks and guides."""
    return sentences_with(data / FILE, "genre", "net_|nd|inf-por")
