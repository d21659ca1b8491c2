"""`morph analyze`: a line for each analysis of each word."""

import argparse

from morph.analysis import Analysis
from morph.pipelines.cli.common.model_options import add_model_options, model_options
from morph.pipelines.cli.common.terminal import escaped
from morph.pipelines.cli.common.words import add_word_options, json_line, word_blocks, write
from morph.pipelines.model_spec import ModelSpec

CACHED_WORDS = 200_000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Columns: word, lemma, UPOS, FEATS, tag, score, origin, compound parts."
    add_word_options(parser, "WORD")
    add_model_options(parser)


def run(args: argparse.Namespace) -> None:
    analyzer = ModelSpec(**model_options(args)).load()
    printed: dict[str, str] = {}
    for words in word_blocks(args):
        if len(printed) > CACHED_WORDS:
            printed.clear()
        new = list(set(words).difference(printed))
        for word, analyses in zip(new, analyzer.analyze(new), strict=True):
            as_json = args.json and json_line("form", word, "analyses", analyses)
            printed[word] = as_json or _table(escaped(word), analyses)
        write(map(printed.__getitem__, words))


def _table(word: str, analyses: list[Analysis]) -> str:
    return "".join(
        f"{word}\t{escaped(lemma)}\t{upos}\t{feats}\t{escaped(tag)}\t{score:.4f}\t{origin}"
        f"\t{escaped('+'.join(parts)) or '_'}\n"
        for lemma, upos, feats, tag, score, origin, parts in analyses
    )
