"""A trained model's scores on data that it has not seen, as a section of its card."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import morph
from morph.lexicon.language import GoldWord
from morph.metrics.official import GoldSentence, GoldToken, Labelled, tally_official
from morph.training.context.scores import Sentences
from morph.training.tokenizer.boundaries import written
from morph.training.tokenizer.rules import has_spacing
from morph.training.treebank import Sentence


def _gold(words: Sequence[GoldWord]) -> GoldSentence:
    sentence = words if isinstance(words, Sentence) else Sentence(words)
    tokens, labels = sentence.tokens(), (Labelled(*word[:4]) for word in words)
    gold = [GoldToken(token.text, [next(labels) for _ in token.words]) for token in tokens]
    return GoldSentence(written(tokens).strip(), sentence.starts_paragraph, gold)


def official_scores(model: Path, sentences: Sentences) -> tuple[Mapping[str, float], str]:
    """The scores for the labels that the sentences have, and what the model was given."""
    from_text, words = has_spacing(sentences), [word for each in sentences for word in each]
    scores = tally_official(
        morph.load(model), list(map(_gold, sentences)), from_text, True
    ).scores()
    shown = {
        "Sentences": from_text,
        "Words": from_text,
        "Lemmas": any(word.lemma for word in words),
        "UPOS": any(word.upos for word in words),
        "UFeats": any(word.feats for word in words),
    }
    given = "from raw text" if from_text else "from gold tokens"
    return {name: scores[name] for name in shown if shown[name]}, f"{len(words):,} words, {given}"
