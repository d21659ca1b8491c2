"""`morph annotate -` as a filter: standard input in, CoNLL-U out, with no Beam."""

import argparse
import sys
from collections.abc import Iterable, Iterator
from typing import IO

from morph.errors import UsageError
from morph.pipelines import readers, storage
from morph.pipelines.annotate.plan import check_options_apply
from morph.pipelines.cli.common.input_options import input_options
from morph.pipelines.cli.common.terminal import say
from morph.pipelines.cli.common.verdict import verdict
from morph.pipelines.model_spec import ModelSpec
from morph.pipelines.output.documents import DocumentFinder
from morph.pipelines.output.export import columns_for, export
from morph.pipelines.output.export_conllu import Conllu
from morph.pipelines.output.reader import Chunk
from morph.schemas.annotate_metrics import Counts, metrics
from morph.text.annotator import Annotator
from morph.text.batch import Read, Reject, WordBatch

STANDARD_INPUT = "-"
OF_A_JOB = ("workers", "shard_size", "overwrite", "update", "beam_options")


def standard_input() -> IO[bytes]:
    return storage.unpacked("standard input", open(sys.stdin.fileno(), "rb", closefd=False))


def run(args: argparse.Namespace, spec: ModelSpec) -> int:
    if args.inputs != [STANDARD_INPUT]:
        raise UsageError("--output is required, unless the only input is - (standard input)")
    if args.layout != "nested" or any(getattr(args, name) for name in OF_A_JOB):
        raise UsageError("without --output there is no job, so give only model and input options")
    options, annotator = input_options(args), Annotator(spec.load(), args.disambiguate)
    counts, finder, target = Counts(), DocumentFinder(), Conllu()

    def words(items: Iterable[Read]) -> Iterator[WordBatch]:
        for item in items:
            if isinstance(item, WordBatch):
                yield item
            elif isinstance(item, Reject):
                say(message := f"{item.place}: {item.cause}")
                counts.totals.update(rejects=1, rejected_words=item.words)
                counts.first_reject = counts.first_reject or ["", message]
            else:
                finder.add(item)

    def chunks(items: Iterable[Read]) -> Iterator[tuple[Chunk, DocumentFinder]]:
        for group in annotator.row_groups(words(items)):
            counts.add(group.counts())
            table = group.to_table(columns_for(target))
            yield Chunk(table, group.spelled_sets(), group.form_ids), finder

    span = readers.Span(STANDARD_INPUT, STANDARD_INPUT)
    with readers.opened(span, options, standard_input()) as (format, source):
        check_options_apply(options, [format.options])
        items = readers.read_blocks(format.blocks(source), options, annotator.tokenizer)
        sys.stdout.buffer.writelines(export(chunks(items), target))
    return verdict(metrics(counts, 1, 1), args, "as listed above")
