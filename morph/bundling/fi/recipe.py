"""The recipe of the Finnish model: OMorFi's vocabulary, with frequencies from wordfreq."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from morph.bundling.fi import affixes
from morph.bundling.fi.compounds import with_parts, with_pieces
from morph.bundling.fi.derivation import with_derivations
from morph.bundling.fi.english import english_lexemes
from morph.bundling.fi.frequency import estimate
from morph.bundling.fi.participles import is_compared, with_frequencies
from morph.bundling.fi.revision import merged, revise
from morph.bundling.fi.spoken import spoken_lexemes
from morph.bundling.fi.tags import universal
from morph.bundling.fi.transducer import Transducer, load
from morph.bundling.fi.treebank import training_sentences
from morph.bundling.fi.vocabulary import Vocabulary, core_words
from morph.bundling.frequencies import corpus_frequencies
from morph.lexicon.language import GoldWord, Language
from morph.lexicon.patterns import Lexeme

__all__ = ["CARD", "language", "treebank"]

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

The tables of conjunctions, pronoun types, abbreviations and spoken forms are model-labelled.

## Licence

The model is derived from OMorFi, so it is distributed under GPL-3.0.
"""  # noqa: E501


def treebank(data: Path) -> list[list[GoldWord]]:
    return training_sentences(data / "fi" / "tdt-train-partial.conllu.gz", language())


@cache
def language() -> Language:
    counts = corpus_frequencies("fi")
    teacher, core = (Transducer(load(name).to_att_code()) for name in ("describe", "analyse"))
    listed = Vocabulary(teacher, counts).lexemes()
    compared = merged([lexeme for lexeme in listed if is_compared(lexeme)])
    lexemes = revise([each for each in listed if not is_compared(each)], core_words(core), counts)
    lexemes = with_derivations(with_pieces(lexemes))
    tags = _tags_of(lexemes)
    lexemes = estimate(lexemes, affixes.tails(tags), counts)
    lexemes = with_parts(lexemes, affixes.modifier_tags(tags))
    lexemes += [*spoken_lexemes(lexemes), *with_frequencies(compared, lexemes)]
    lexemes += english_lexemes(counts, corpus_frequencies("en"))
    tags = _tags_of(lexemes)
    return Language(
        lexemes=lexemes,
        universal=universal,
        tails=affixes.tails(tags),
        shapes=affixes.shapes(),
        modifier_tags=affixes.modifier_tags(tags),
        head_tags=affixes.head_tags(tags),
        bound_tags=frozenset(tag for tag in tags if "BOUND" in tag),
        name_tags=affixes.name_tags(tags),
    )


def _tags_of(lexemes: Sequence[Lexeme]) -> list[str]:
    patterns = {id(lexeme.pattern): lexeme.pattern for lexeme in lexemes}
    return sorted({tag for pattern in patterns.values() for _, _, tag in pattern})
