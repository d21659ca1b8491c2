"""Word vectors for the bilstm recipe: trained by gensim on raw text, or loaded from a file."""

import re
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gensim.models import FastText, KeyedVectors, Word2Vec
from gensim.models.fasttext import FastTextKeyedVectors, load_facebook_vectors

from morph.errors import MorphError
from morph.guessers.papers.word_vectors import WordVectors
from morph.training.lines import read_blocks

WIDTH = 200
SUBWORD_BUCKETS = 50_000
TOKEN = re.compile(r"\w+(?:[-:'’]\w+)*|\n|\S")


def _as_tables(keyed: Any) -> WordVectors:
    if isinstance(keyed, FastTextKeyedVectors):
        lengths = keyed.min_n, keyed.max_n
        return WordVectors(keyed.index_to_key, keyed.vectors, keyed.vectors_ngrams, lengths)
    return WordVectors(keyed.index_to_key, keyed.vectors)


def train_vectors(paths: Sequence[str], subwords: bool, seed: int) -> WordVectors:
    """word2vec, or fastText for subwords, with gensim's defaults."""
    settings = {"vector_size": WIDTH, "seed": seed, "workers": 1}  # more would not be repeatable
    model = FastText(bucket=SUBWORD_BUCKETS, **settings) if subwords else Word2Vec(**settings)
    with tempfile.TemporaryDirectory() as scratch:
        tokens = Path(scratch, "tokens.txt")
        with tokens.open("w", encoding="utf-8") as sink:
            for path in paths:
                for block in read_blocks(path):
                    print(*TOKEN.findall(block.text), file=sink)
        model.build_vocab(corpus_file=str(tokens))
        if not len(model.wv):
            raise MorphError(f"{', '.join(paths)}: no word occurs {model.min_count} times or more")
        model.train(
            corpus_file=str(tokens), total_words=model.corpus_total_words, epochs=model.epochs
        )
    return _as_tables(model.wv)


def load_vectors(path: str, subwords: bool) -> WordVectors:
    """word2vec's text format, its binary one if the name has .bin, or a fastText model."""
    try:
        if subwords:
            keyed = load_facebook_vectors(path)
        else:
            binary = ".bin" in Path(path.lower()).suffixes
            encoding = "utf-8" if binary else "utf-8-sig"
            keyed = KeyedVectors.load_word2vec_format(path, binary=binary, encoding=encoding)
    except Exception as error:  # gensim's parsers raise whatever they run into
        kind = "a fastText .bin model" if subwords else "vectors in word2vec's format"
        raise MorphError(f"{path}: cannot be read as {kind}: {error}") from error
    if keyed.vector_size % 2:
        raise MorphError(f"{path}: the vectors' size must be even, not {keyed.vector_size}")
    return _as_tables(keyed)
