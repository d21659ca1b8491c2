"""`morph generate`: a line for each form of each lemma."""

import argparse
import itertools
import sys

import numpy as np

from morph.analysis import ORIGIN_NAMES
from morph.lexicon.generation import Paradigm
from morph.lexicon.tagset import Tagset
from morph.pipelines.cli.common.model_options import add_model_options, model_options
from morph.pipelines.cli.common.terminal import escaped
from morph.pipelines.cli.common.words import add_word_options, json_line, word_blocks
from morph.pipelines.model_spec import ModelSpec


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Columns: form, lemma, UPOS, FEATS, tag, origin."
    add_word_options(parser, "LEMMA")
    parser.add_argument("--upos", type=str.upper, help="only this part of speech, such as NOUN")
    parser.add_argument("--feats", help="only forms with these, such as 'Case=Gen|Number=Plur'")
    add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    analyzer = ModelSpec(**model_options(args)).load()
    status, table = 0, _Table(analyzer.tagset)
    for lemma in itertools.chain.from_iterable(word_blocks(args)):
        if args.json:
            forms = analyzer.generate(lemma, upos=args.upos, feats=args.feats)
            count, text = len(forms), json_line("lemma", lemma, "forms", forms).encode()
        else:
            paradigm = analyzer.paradigm(lemma, args.upos, args.feats)
            count, text = len(paradigm.forms), table.lines(lemma, paradigm)
        if not count:
            print(f"morph: no such forms of {lemma[:100]!r}", file=sys.stderr)
            status = 1
        sys.stdout.buffer.write(text)
        sys.stdout.flush()
    return status


class _Table:
    """A Finnish lemma has thousands of lines, so they are joined from ready pieces."""

    def __init__(self, tagset: Tagset) -> None:
        self._tagset = tagset
        self._ends = np.empty((len(tagset), len(ORIGIN_NAMES)), object)
        self._is_made = np.zeros(self._ends.shape, bool)

    def lines(self, lemma: str, paradigm: Paradigm) -> bytes:
        forms, tags, origins = paradigm
        new = ~self._is_made[tags, origins]
        for tag, origin in set(zip(tags[new].tolist(), origins[new].tolist(), strict=True)):
            name, upos, feats = self._tagset.row(tag)
            end = f"{upos}\t{feats}\t{escaped(name)}\t{ORIGIN_NAMES[origin]}\n"
            self._ends[tag, origin], self._is_made[tag, origin] = end.encode(), True
        shown = forms.tolist()
        if not "".join(shown).isprintable():
            shown = list(map(escaped, shown))
        beginnings = f"\t{escaped(lemma)}\t\n".join([*shown, ""]).encode().split(b"\n")[:-1]
        pieces = beginnings * 2
        pieces[::2], pieces[1::2] = beginnings, self._ends[tags, origins].tolist()
        return b"".join(pieces)
