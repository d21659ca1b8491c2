"""Gives a dictionary's model the UPOS and FEATS of the treebank that is to teach it context."""

from collections import Counter
from itertools import chain

import morph
from morph.analyzer import Analyzer
from morph.lexicon.tagset import Tagset
from morph.lexicon.universal import universal
from morph.model_folder.files import LEXICON_FILE
from morph.training.calibration import is_right
from morph.training.context.scores import Sentences
from morph.training.data.agreement import loose_lemma
from morph.training.data.dataset import treebank_tag
from morph.training.loop import Run
from morph.training.tag_map import TagMap

MOST_WORDS = 30_000
AT_HOME = 0.8  # a model whose labels fit this share of the shared words keeps them


def adopt_labels(analyzer: Analyzer, sentences: Sentences, run: Run) -> Analyzer:
    """Each tag keeps its name, and takes the labels that shared words give it most often.

    Returns the model loaded again, or the same analyser if its labels fit already.
    """
    counted = Counter(chain(*sentences)).most_common(MOST_WORDS)
    words = [word for word, _ in counted if word.upos and word.lemma and word.feats is not None]
    lessons, fits = Counter[tuple[str, str]](), []
    for word, analyses in zip(words, analyzer.analyze([each.form for each in words]), strict=True):
        lemma = loose_lemma(word.lemma or "")
        if own := [each for each in analyses if loose_lemma(each.lemma) == lemma]:
            lessons.update((each.tag, treebank_tag(word) or "") for each in own)
            fits.append(any(is_right(word, each) for each in own))
    # Tags that are written as UD's are labels already.
    foreign = [tag for tag, upos, _ in analyzer.tagset.rows if tag.partition("|")[0] != upos]
    if not foreign or sum(fits) >= AT_HOME * len(fits):
        return analyzer
    best = TagMap(lessons, run.seed).likeliest(foreign)
    rows = [
        (tag, *universal(best[tag][0][1])) if tag in best else (tag, upos, feats)
        for tag, upos, feats in analyzer.tagset.rows
    ]
    folder = analyzer.folder
    folder.write_arrays(
        LEXICON_FILE, folder.read_arrays(LEXICON_FILE) | Tagset.of(rows).to_arrays()
    )
    folder.save_manifest()
    run.say(f"context: {len(foreign):,} tags take the treebank's labels, from {len(fits):,} words")
    return morph.load(folder.path)
