"""A spaCy component: `nlp.add_pipe("morph")` fills each token's lemma, POS, morphology and tag."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, batched, chain, groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.parts_of_speech import IDS
from spacy.tokens import Doc, Token

from morph.analysis import Analysis
from morph.analyzer import load
from morph.model_folder.files import CONTEXT_FILE
from morph.tokenizer import Tokenizer

if TYPE_CHECKING:
    from morph.analyzer import Analyzer

LONG_RUN = re.compile(r"(?<!\S)\S{1000,}")
BLANK_LINE = "\n\n"
SETTINGS = {"model": None, "lexicon": None}


@Language.factory(
    "morph",
    default_config=SETTINGS,
    assigns=["token.lemma", "token.pos", "token.morph", "token.tag"],
)
def make_component(nlp: Language, name: str, model: str | None, lexicon: str | None) -> Any:
    """The model is by default the bundled one of the pipeline's language."""
    return MorphComponent(load(model or nlp.lang or "", lexicon=lexicon))


class MorphComponent:
    def __init__(self, analyzer: Analyzer) -> None:
        self._analyzer = analyzer
        self._tokenizer = Tokenizer.for_analyzer(analyzer)

    def __reduce__(self) -> tuple[Any, ...]:
        return MorphComponent, (self._analyzer,)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 1000) -> Iterator[Doc]:
        for batch in batched(docs, batch_size, strict=False):
            sentences = list(self._sentences(batch))
            chosen = self._choose([[token.text for token in sentence] for sentence in sentences])
            for token, analysis in zip(chain(*sentences), chosen, strict=True):
                token.lemma_, token.tag_ = analysis.lemma, analysis.tag
                token.pos = IDS.get(analysis.upos, IDS["X"])
                token.set_morph(analysis.feats)  # type: ignore[attr-defined]
            for token in (token for doc in batch for token in doc if token.is_space):
                token.lemma_, token.pos_ = token.text, "SPACE"
            yield from batch

    def _choose(self, sentences: list[list[str]]) -> Iterable[Analysis]:
        if self._analyzer.folder.has(CONTEXT_FILE):
            return chain(*self._analyzer.tag(sentences))
        return (analyses[0] for analyses in self._analyzer.analyze(chain(*sentences)))

    def _sentences(self, docs: Sequence[Doc]) -> Iterator[list[Token]]:
        """spaCy's tokens, in the sentences of an earlier component or else in our own."""
        texts = ["" if doc.has_annotation("SENT_START") else doc.text for doc in docs]
        # At once, as a call costs more than a short text does. A blank line ends any sentence.
        found = self._tokenizer.in_characters(_short_runs(BLANK_LINE.join(texts)))
        ours = [at[word] for each, at, _ in found for word in each.sentence_offsets[:-1].tolist()]
        origins = accumulate((len(text) + len(BLANK_LINE) for text in texts), initial=0)
        for doc, text, origin in zip(docs, texts, origins, strict=False):
            starts = ours if text else [origin + sentence.start_char for sentence in doc.sents]
            words = [token for token in doc if not token.is_space]
            numbers = [bisect(starts, origin + token.idx) for token in words]
            for _, run in groupby(zip(numbers, words, strict=True), itemgetter(0)):
                yield [token for _, token in run]


def _short_runs(text: str) -> str:
    """Our tokenizer refuses a very long run, but only its sentences are wanted here."""
    return LONG_RUN.sub(lambda run: " " * len(run[0]), text)
