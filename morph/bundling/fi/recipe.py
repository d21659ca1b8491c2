"""The recipe of the Finnish model: OMorFi's vocabulary, with frequencies from wordfreq."""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from morph.bundling.fi import affixes
from morph.bundling.fi.compounds import with_parts, with_pieces
from morph.bundling.fi.derivation import with_derivations
from morph.bundling.fi.english import english_lexemes
from morph.bundling.fi.frequency import estimate
from morph.bundling.fi.participles import is_compared, with_frequencies
from morph.bundling.fi.patterns import telling_cells, word_class
from morph.bundling.fi.revision import merged, revise
from morph.bundling.fi.spoken import SPELLINGS, spoken_lexemes
from morph.bundling.fi.tags import universal
from morph.bundling.fi.transducer import Transducer, load
from morph.bundling.fi.treebank import training_sentences
from morph.bundling.fi.vocabulary import Vocabulary, core_words
from morph.bundling.frequencies import corpus_frequencies
from morph.bundling.genres import sentences_with
from morph.bundling.reinflection import Grammar, reinflected
from morph.bundling.sound_changes import normalised_words, rewrites_of, sound_changes
from morph.lexicon.language import GoldWord, Language, Rewrite
from morph.lexicon.patterns import Lexeme

__all__ = ["CARD", "fused_words", "other_genres", "language", "rewrites", "treebank"]

CARD = """\
# Finnish

Analyses and generates standard written Finnish and the commonest spoken forms. Lemmas, UPOS and
FEATS follow UD Finnish-TDT, and the model's own tags are spelled like OMorFi's:
`UPOS=NOUN|NUM=SG|CASE=INE`. Lemmas have no compound marks.

## Sources

| Source | What the model takes from it | Credit | Licence |
|---|---|---|---|
| OMorFi, as packaged in pyomorfi 1.0.1 | vocabulary and inflection | Tommi A. Pirinen (Flammie) and the OMorFi contributors | GPL-3.0 |
| wordfreq | frequencies of word forms; the English words that Finnish text quotes | Robyn Speer and the sources that wordfreq credits | CC BY-SA 4.0 |
| Turku Dependency Treebank, training part | ranking and context weights | TurkuNLP | CC BY-SA 4.0 and 3.0 |
| Unlabelled text: Wikipedia, Tatoeba, FLORES, NTREX, subtitles, candidates' answers, speeches \
and party programmes | sentence ends, with the treebank | their editors and contributors; Meta; \
Microsoft; Helsinki-NLP and TurkuNLP; Helsingin Sanomat; the Parliament of Finland; Vihreät | CC \
BY, CC BY-SA 4.0 and MIT |
| Samples of Spoken Finnish | sound changes and their costs | Institute for the Languages of Finland (Kotus), as prepared by Olli Kuparinen, Aleksandra Miletić and Yves Scherrer | CC BY 4.0 |

The tables of conjunctions, pronoun types, abbreviations, spoken forms and old spellings are model-labelled.

## Licence

The model is derived from OMorFi, so it is distributed under GPL-3.0.
"""  # noqa: E501


TREEBANK = "fi/tdt-train.conllu.gz"
BLOGS_AND_FICTION = "[bf]"  # how their sentences' ids start
GRAMMAR = Grammar(word_class, telling_cells, affixes.BACK.suits)


def treebank(data: Path) -> list[list[GoldWord]]:
    return training_sentences(data / TREEBANK, language())


def fused_words(sentences: Sequence[Sequence[GoldWord]]) -> list[GoldWord]:
    """None are needed: ettei and its like are all in the lexicon."""
    return []


def other_genres(data: Path) -> list[bool]:
    return sentences_with(data / TREEBANK, "sent_id", BLOGS_AND_FICTION)


def rewrites(data: Path) -> list[Rewrite]:
    learnt = sound_changes(normalised_words(data / "fi" / "skn-normalised.conllu.gz"))
    return list({rule[:2]: rule for rule in (*learnt, *rewrites_of(SPELLINGS))}.values())


def _taught(counts: Mapping[str, float]) -> tuple[list[Lexeme], set[tuple[str, str]]]:
    """The teacher's lexemes, and the words of its core."""
    teacher, core = (Transducer(load(name).to_att_code()) for name in ("describe", "analyse"))
    return Vocabulary(teacher, counts).lexemes(), core_words(core)


@cache
def language() -> Language:
    counts = corpus_frequencies("fi")
    listed, core = _taught(counts)
    compared = merged([lexeme for lexeme in listed if is_compared(lexeme)])
    lexemes = revise([each for each in listed if not is_compared(each)], core, counts)
    lexemes = reinflected(with_pieces(lexemes, core, counts), core, counts, GRAMMAR)
    lexemes = with_derivations(lexemes, counts)
    open_classes = affixes.open_classes(lexemes)
    tags = _tags_of(lexemes)
    lexemes = estimate(lexemes, affixes.tails(tags), counts)
    lexemes = with_parts(lexemes, affixes.modifier_tags(tags))
    lexemes += [*spoken_lexemes(lexemes), *with_frequencies(compared, lexemes)]
    lexemes += english_lexemes(counts, corpus_frequencies("en"))
    shapes = affixes.shapes()
    hosts = (each.tag for name in ("number", "acronym") for each in shapes[name])  # of clitics
    tags = sorted({*_tags_of(lexemes), *hosts})
    agreement = affixes.agreement(tags)
    return Language(
        lexemes=lexemes,
        universal=universal,
        tails=affixes.tails(tags),
        shapes=shapes,
        modifier_tags=affixes.modifier_tags(tags),
        head_tags=affixes.head_tags(tags),
        bound_tags=frozenset(tag for tag in tags if "BOUND" in tag),
        name_tags=affixes.name_tags(tags),
        agreement=agreement,
        joining_tags=frozenset(agreement),
        stand_ins={"w": "v"},
        open_classes=open_classes,
        counts=counts,
    )


def _tags_of(lexemes: Sequence[Lexeme]) -> list[str]:
    patterns = {id(lexeme.pattern): lexeme.pattern for lexeme in lexemes}
    return sorted({tag for pattern in patterns.values() for _, _, tag in pattern})
