"""How often the analysis chosen for a word is the treebank's."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

from morph.analysis import Analysis
from morph.analyzer import Analyzer
from morph.lexicon.language import GoldWord
from morph.metrics.gold import UNSCORED_UPOS
from morph.training.data.agreement import loose_lemma

Sentences = Sequence[Sequence[GoldWord]]


def context_scores(analyzer: Analyzer, sentences: Sentences) -> dict[str, float]:
    tagged = analyzer.tag([[word.form for word in sentence] for sentence in sentences])
    return label_accuracy(sentences, chain.from_iterable(tagged))


def label_accuracy(sentences: Sentences, analyses: Iterable[Analysis]) -> dict[str, float]:
    """Per cent right, among the words that have the label.

    Lemmas are compared as `morph evaluate` does. UPOS and FEATS count punctuation too.
    """
    right: Counter[str] = Counter()
    labelled: Counter[str] = Counter()
    for word, analysis in zip(chain.from_iterable(sentences), analyses, strict=True):
        pairs = {"upos": (word.upos, analysis.upos), "feats": (word.feats, analysis.feats)}
        if word.lemma is not None and word.upos not in UNSCORED_UPOS:
            pairs["lemma"] = (loose_lemma(word.lemma), loose_lemma(analysis.lemma))
        for label, (gold, chosen) in pairs.items():
            labelled[label] += gold is not None
            right[label] += gold == chosen
    return {label: 100 * right[label] / count for label, count in sorted(labelled.items()) if count}
