"""How often the analysis chosen in context is the treebank's."""

from collections import Counter
from collections.abc import Sequence

from morph.analyzer import Analyzer
from morph.gold import UNSCORED_UPOS
from morph.language import GoldWord
from morph.training.agreement import loose_lemma


def context_scores(analyzer: Analyzer, sentences: Sequence[Sequence[GoldWord]]) -> dict[str, float]:
    """Per cent right, among the words that have the label.

    Lemmas are compared as `morph evaluate` does. UPOS and FEATS count punctuation too.
    """
    right: Counter[str] = Counter()
    labelled: Counter[str] = Counter()
    tagged = analyzer.tag([[word.form for word in sentence] for sentence in sentences])
    for sentence, analyses in zip(sentences, tagged, strict=True):
        for word, analysis in zip(sentence, analyses, strict=True):
            pairs = {"upos": (word.upos, analysis.upos), "feats": (word.feats, analysis.feats)}
            if word.lemma is not None and word.upos not in UNSCORED_UPOS:
                pairs["lemma"] = (loose_lemma(word.lemma), loose_lemma(analysis.lemma))
            for label, (gold, chosen) in pairs.items():
                labelled[label] += gold is not None
                right[label] += gold == chosen
    return {label: 100 * right[label] / count for label, count in sorted(labelled.items()) if count}
