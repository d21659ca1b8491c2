"""The recipe of the Finnish model: OMorFi's vocabulary, with frequencies from wordfreq."""

from morph.bundling import finnish_affixes as affixes
from morph.bundling.finnish_frequency import estimate
from morph.bundling.finnish_revision import revise
from morph.bundling.finnish_tags import universal
from morph.bundling.finnish_transducer import Transducer
from morph.bundling.finnish_treebank import treebank
from morph.bundling.finnish_vocabulary import Vocabulary
from morph.language import Language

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
| wordfreq | frequencies of word forms | Robyn Speer and the sources that wordfreq credits | CC BY-SA 4.0 |
| Turku Dependency Treebank, training part | ranking and context weights | TurkuNLP | CC BY-SA 4.0 and 3.0 |

The tables of conjunctions, pronoun types, abbreviations and spoken forms are model-labelled.

## Licence

The model is derived from OMorFi, so it is distributed under GPL-3.0.
"""  # noqa: E501


def language() -> Language:
    from wordfreq import get_frequency_dict

    counts = {form: share * 1e9 for form, share in get_frequency_dict("fi", "large").items()}
    lexemes = revise(Vocabulary(Transducer.of_omorfi(), counts).lexemes())
    patterns = {id(lexeme.pattern): lexeme.pattern for lexeme in lexemes}
    tags = sorted({tag for pattern in patterns.values() for _, _, tag in pattern})
    tails = affixes.tails(tags)
    return Language(
        lexemes=estimate(lexemes, tails, counts),
        universal=universal,
        tails=tails,
        shapes=affixes.shapes(),
        modifier_tags=affixes.modifier_tags(tags),
        head_tags=affixes.head_tags(tags),
        bound_tags=frozenset(tag for tag in tags if "BOUND" in tag),
        name_tags=affixes.name_tags(tags),
    )
