"""`morph generate`: a line for each form of each lemma."""

import argparse
import functools
import itertools
import sys

from morph.pipelines.cli.common.model_options import add_model_options, model_options
from morph.pipelines.cli.common.terminal import escaped
from morph.pipelines.cli.common.words import add_word_options, json_line, word_blocks, write
from morph.pipelines.model_spec import ModelSpec


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Columns: form, lemma, UPOS, FEATS, tag, origin."
    add_word_options(parser, "LEMMA")
    parser.add_argument("--upos", type=str.upper, help="only this part of speech, such as NOUN")
    parser.add_argument("--feats", help="only forms with these, such as 'Case=Gen|Number=Plur'")
    add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    analyzer = ModelSpec(**model_options(args)).load()
    status, escaped_tag = 0, functools.cache(escaped)
    for lemma in itertools.chain.from_iterable(word_blocks(args)):
        forms, shown = analyzer.generate(lemma, upos=args.upos, feats=args.feats), escaped(lemma)
        if not forms:
            print(f"morph: no such forms of {lemma[:100]!r}", file=sys.stderr)
            status = 1
        if args.json:
            write([json_line("lemma", lemma, "forms", forms)])
        else:
            write(
                f"{escaped(form)}\t{shown}\t{upos}\t{feats}\t{escaped_tag(tag)}\t{origin}\n"
                for form, upos, feats, tag, origin in forms
            )
    return status
