"""The National Corpus of Polish, with its labels turned into those of the UD treebanks."""

import gzip
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

from morph.bundling.genres import sentences_with
from morph.bundling.pl.classes import qualified
from morph.bundling.pl.conventions import Word, conventional_tag
from morph.bundling.pl.tags import parse_features, universal
from morph.lexicon.language import GoldWord
from morph.lexicon.universal import format_features

FILE = "pl/nkjp-train.conllu.gz"
PERSON_ENDINGS = ("m", "em", "ś", "eś", "śmy", "ście")
RENAMED = {"qub": "part", "burk": "frag", "xxx": "ign", "numcol": "num"}
# Plurals that SGJP, and so UD, now lists as words of their own.
PLURAL_LEMMAS = {"dana": "dane", "medium": "media", "negocjacja": "negocjacje", "finans": "finanse"}
PARTICIPLES = {"związany": "związać"}  # the corpus has an adjective
SIGNS = {"%": "procent", "§": "paragraf"}


def _read(path: Path) -> list[list[Word]]:
    blocks = gzip.decompress(path.read_bytes()).decode().split("\n\n")
    rows = ([line.split("\t") for line in block.split("\n")] for block in blocks)
    words = ([_word(row[1], row[2], row[4]) for row in each if row[0].isdigit()] for each in rows)
    return list(filter(None, words))


@cache
def _word(form: str, lemma: str, tag: str) -> Word:
    word_class, colon, values = tag.partition(":")
    lemma = "_".join(lemma.split())
    if form in SIGNS:
        return Word(form, SIGNS[form], "brev:npun")
    if tag.startswith("subst:pl") and lemma in PLURAL_LEMMAS:
        return Word(form, PLURAL_LEMMAS[lemma], tag.rpartition(":")[0] + ":n:pt")
    if word_class == "adj" and lemma in PARTICIPLES:
        return Word(form, PARTICIPLES[lemma], f"ppas:{values.removesuffix(':pos')}:perf:aff")
    ending = ":col" * (word_class == "numcol")
    return Word(form, lemma, RENAMED.get(word_class, word_class) + colon + values + ending)


@cache
def _labels(lemma: str, tag: str) -> tuple[str | None, str | None, str]:
    """The UPOS and features on which all that the tag may stand for agree, and the tag."""
    tags = [tag.rstrip("/")] if "/" in tag else qualified(lemma, tag)
    classes, feats = zip(*map(universal, tags), strict=True)
    features = dict(set.intersection(*(set(parse_features(each).items()) for each in feats)))
    if tag.startswith("subst:pl") and tag.endswith((":n", ":m1")):
        del features["Number"]  # the corpus does not mark pluralia tantum
    upos = classes[0] if len(set(classes)) == 1 else None
    return upos, format_features(features), tag.rstrip("/")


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
    """Words as text has them, where the corpus splits miał + em and biało + - + czerwony."""
    return [word for each in sentences for word in (*_with_persons(each), *_hyphenated(each))]


def _with_persons(sentence: Sequence[GoldWord]) -> Iterator[GoldWord]:
    for verb, ending in pairwise(sentence):
        is_person = ending.lemma == "być" and ending.form in PERSON_ENDINGS
        if is_person and "Mood=Ind" in (verb.feats or ""):
            yield verb._replace(form=verb.form + ending.form)


def _hyphenated(sentence: Sequence[GoldWord]) -> Iterator[GoldWord]:
    for first, hyphen, last in zip(sentence, sentence[1:], sentence[2:], strict=False):
        if (first.tag, hyphen.form, last.upos) == ("adja", "-", "ADJ"):
            start = f"{first.form}-"
            yield last._replace(form=start + last.form, lemma=f"{start.lower()}{last.lemma}")


def other_genres(data: Path) -> list[bool]:
    """Which of them are from the web, textbooks and guides."""
    return sentences_with(data / FILE, "genre", "net_|nd|inf-por")
