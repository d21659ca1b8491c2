"""The recipe for the Polish model: SGJP's words, wordfreq's counts and UD's conventions."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from morph.bundling.frequencies import corpus_frequencies
from morph.bundling.pl import classes
from morph.bundling.pl.affixes import NEW_NAME, SHAPES, SPELLINGS, tails_of
from morph.bundling.pl.frequency import attribute
from morph.bundling.pl.sgjp import Homonym, homonyms
from morph.bundling.pl.tags import expand, grammatical_class, universal
from morph.bundling.pl.treebank import fused_words, other_genres, treebank
from morph.bundling.sound_changes import rewrites_of
from morph.lexicon.language import Language, OpenClass, Rewrite
from morph.lexicon.patterns import Lexeme, Pattern, Supplement

__all__ = ["CARD", "fused_words", "other_genres", "language", "rewrites", "treebank"]

CARD = """\
# Polish

Analyses and generates Polish with the whole vocabulary of SGJP, and guesses the rest.
Lemmas, UPOS and FEATS follow the conventions of the UD Polish PDB treebank.

`tag` is an SGJP tag with one value in each position. Where UPOS or features depend on the word
and not on its tag, qualifiers follow after slashes: `subst:sg:nom:m1/name`,
`adj:sg:nom:f:pos/dem`, `fin:sg:ter:imperf/aux`, `comp/1sg` (żebym). `pref` is a prefix.

| Source | Used for | Credit | Licence |
|---|---|---|---|
| SGJP (Słownik gramatyczny języka polskiego), from the `morfeusz2` package | Words, paradigms and tags | Marcin Woliński, Zbigniew Bronk, Włodzimierz Gruszczyński, Witold Kieraś, Zygmunt Saloni, Danuta Skowrońska, Robert Wołosz | BSD-2-Clause |
| `wordfreq` | Word frequencies | Robyn Speer and the sources that wordfreq credits | CC BY-SA 4.0 |
| Unlabelled text: KWJP, Wikipedia, reviews, textbooks, Tatoeba, FLORES, NTREX, subtitles and \
the Polish Coreference Corpus | Sentence ends, with the corpus below | IPI PAN; their editors \
and contributors; Kocoń, Zaśko-Zielińska and Miłkowski; OpenStax Poland; Meta; Microsoft; \
Helsinki-NLP; Ogrodniczuk and others | CC BY and CC BY-SA 4.0 |
| National Corpus of Polish, the million-word part | Ranking and context weights | The NKJP consortium | GPL-3.0 |

The corpus has no UD labels: its UPOS and FEATS were derived by rule from its lemmas and tags.
The rules for old spellings and common misspellings are model-labelled.
Nothing was trained on PDB; its development part served to learn the conventions and to tune.
"""  # noqa: E501

SHAPE_CLASSES = ("dig", "romandig", "sym", "interp")
HEAD_CLASSES = ("subst", "depr", "adj", "adv", "ger", "pact", "ppas")
NOUN = re.compile("subst:[^/]*(/name)?")
# These keep their tag in a name, and their lemma takes its capital: Nowy Jork, The Times.
CAPITALISED_IN_NAMES = re.compile("adj:[^/]*:pos|.*/foreign")
MODIFIER_COSTS = {"pref": 0.0, "numcomp": 0.0, "adja": 1.0, "pacta": 2.0}
PREFIX_FREQUENCY = 100_000.0
NUMBERED = "pięcio"  # its compounds stand for those of every number
NUMBERED_FREQUENCY = 3000.0


def _uninflected(lemma: str, tag: str, frequency: float = 0.0) -> Lexeme:
    return Lexeme(lemma, lemma, (Supplement("", "", tag),), frequency)


def _is_wanted(lexeme: Lexeme) -> bool:
    # Entries tagged ign repeat the adjectives' combining forms.
    return grammatical_class(lexeme.pattern[0].tag) not in (*SHAPE_CLASSES, "ign")


def _is_unusual(lexeme: Lexeme) -> bool:
    """Whether counts would give it uses that belong to a common word of the same spelling."""
    word_class = grammatical_class(lexeme.pattern[0].tag)
    if word_class == "brev" and len(form := lexeme.forms()[0][0]) == 1 and form.isalpha():
        usual = classes.LETTER_ABBREVIATIONS.get(form, "").split()
        return lexeme.lemma not in usual and lexeme.lemma != form
    # In UD, moi and swoi stay determiners when they stand alone.
    return classes.is_nominalised(lexeme.lemma, word_class)


def _counted(dictionary: Iterable[Homonym], frequencies: Mapping[str, float]) -> Iterator[Lexeme]:
    """Every lexeme, however rare, with its frequency."""
    entries = []
    for lexemes, dated in dictionary:
        wanted = list(filter(_is_wanted, lexemes))
        yield from filter(_is_unusual, wanted)
        if usual := [lexeme for lexeme in wanted if not _is_unusual(lexeme)]:
            entries.append(Homonym(usual, dated))
    cells, shares = attribute(entries, frequencies)
    counted = (lexeme for entry in entries for lexeme in entry.lexemes)
    for lexeme, total in zip(counted, np.bincount(cells.lexemes, shares).tolist(), strict=True):
        yield lexeme._replace(frequency=total)


def _additions(frequencies: Mapping[str, float]) -> Iterator[Lexeme]:
    for tag, words in classes.UNINFLECTED.items():
        yield from (_uninflected(word, tag, frequencies.get(word, 0) / 3) for word in words.split())
    yield from (_uninflected(word, "pref", PREFIX_FREQUENCY) for word in classes.PREFIXES.split())
    for form, lemma in classes.ABBREVIATIONS.items():
        yield _uninflected(lemma, "brev:npun", frequencies.get(form, 0))._replace(stem=form)


def _adjectival_participles(
    lexemes: Sequence[Lexeme], frequencies: Mapping[str, float]
) -> Iterator[Lexeme]:
    """Participles that are adjectives in names, as in Stany Zjednoczone."""
    for lemma, stem, pattern, *_ in lexemes:
        if lemma == "uczony" and grammatical_class(pattern[0].tag) == "adj":
            start = "Zjednocz"
            frequency = frequencies.get(f"{start.lower()}one", 0)
            yield Lexeme(f"{start}ony", stem.replace("ucz", start), pattern, frequency)


def _numbered_heads(lexemes: Sequence[Lexeme]) -> Iterator[Lexeme]:
    """The words that only follow a number, as in 14-latek and 3-krotnie."""
    listed, cut = {(lexeme.lemma, id(lexeme.pattern)) for lexeme in lexemes}, len(NUMBERED)
    for lemma, stem, pattern, frequency, _ in lexemes:
        is_numbered = stem.startswith(NUMBERED) and len(stem) > cut + 1
        if is_numbered and (lemma[cut:], id(pattern)) not in listed:
            yield Lexeme(lemma[cut:], stem[cut:], pattern, max(frequency, NUMBERED_FREQUENCY))


def _usual_values(tag: str) -> str:
    """Where a pronoun's form does not show stress or a preposition, the treebanks' choice."""
    tag = tag.replace("akc.nakc", "akc")
    return tag.replace("praep.npraep", "npraep") if ":nom:" in tag else tag


def _with_final_tags(lexemes: Iterable[Lexeme]) -> list[Lexeme]:
    """Gives each supplement one value in each position, and the qualifiers of its lemma."""
    made: dict[tuple[int, str], tuple[Pattern, Pattern]] = {}
    shared: dict[Pattern, Pattern] = {}
    result = []
    for lexeme in lexemes:
        key = (id(lexeme.pattern), classes.tagged_like(lexeme.lemma, lexeme.pattern[0].tag))
        if key not in made:
            supplements = {
                Supplement(prefix, suffix, tag)
                for prefix, suffix, dotted in lexeme.pattern
                for each in classes.qualified(lexeme.lemma, _usual_values(dotted))
                for tag in expand(each)
            }
            pattern = tuple(sorted(supplements))
            # The old pattern is kept so that its id cannot come to mean another.
            made[key] = (shared.setdefault(pattern, pattern), lexeme.pattern)
        result.append(lexeme._replace(pattern=made[key][0]))
    return result


def language_of(dictionary: Iterable[Homonym], frequencies: Mapping[str, float]) -> Language:
    counted = list(_counted(dictionary, frequencies))
    derived = [*_numbered_heads(counted), *_adjectival_participles(counted, frequencies)]
    lexemes = _with_final_tags([*counted, *derived, *_additions(frequencies)])
    patterns = {id(lexeme.pattern): lexeme.pattern for lexeme in lexemes}
    tags = {supplement.tag for pattern in patterns.values() for supplement in pattern}
    plain = {tag for tag in tags if "/" not in tag}
    return Language(
        lexemes=lexemes,
        universal=universal,
        tails=tails_of(tags),
        shapes=SHAPES,
        modifier_tags={tag: cost for tag, cost in MODIFIER_COSTS.items() if tag in tags},
        head_tags=frozenset(tag for tag in plain if grammatical_class(tag) in HEAD_CLASSES),
        bound_tags=frozenset({"pref", "numcomp"}),
        name_tags={tag: f"{tag}/name" for tag in plain if grammatical_class(tag) == "subst"}
        | {tag: tag for tag in tags if CAPITALISED_IN_NAMES.fullmatch(tag)},
        agreement={tag: tag.split(":")[2] for tag in tags if NOUN.fullmatch(tag)},
        stand_ins={"é": "e"},
        open_classes=[OpenClass(NEW_NAME, is_name=True)],
        counts=frequencies,
    )


def rewrites(data: Path) -> list[Rewrite]:
    return rewrites_of(SPELLINGS)


def language() -> Language:
    return language_of(homonyms(), corpus_frequencies("pl"))
