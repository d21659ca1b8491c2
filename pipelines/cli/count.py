"""`morph count`: frequency lists, as a table, CSV or Parquet."""

import argparse
import os
import sys
from collections.abc import Iterator
from itertools import chain

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq

from morph.archives import compression_of
from morph.errors import UsageError
from morph.pipelines import storage
from morph.pipelines.cli.common.terminal import escaped
from morph.pipelines.cli.export import check_target
from morph.pipelines.output.count import counted
from morph.pipelines.output.reader import AnnotatedFolder
from morph.pipelines.output.text_arrays import as_buffer, concat, map_distinct

DELIMITERS = {".csv": ",", ".tsv": "\t"}
FORMULA = r"^(\s*=|\s*[-+@].|[\t\r])"  # what a spreadsheet would run
WIDEST_COLUMN = 24


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="what `morph annotate` wrote")
    parser.add_argument(
        "--by", default="lemma", metavar="COLUMNS", help="such as lemma,upos; default: lemma"
    )
    parser.add_argument(
        "--per", metavar="FIELD", help="count apart for each value, such as author or date.year"
    )
    parser.add_argument(
        "--output", metavar="FILE", help=".csv, .tsv or .parquet; default: print a table"
    )
    parser.add_argument("--overwrite", action="store_true", help="replace FILE if it exists")


def run(args: argparse.Namespace) -> None:
    name = (args.output or "").lower()
    suffix = os.path.splitext(name.removesuffix(compression_of(name) or ""))[1]
    if args.output and suffix not in DELIMITERS and not name.endswith(".parquet"):
        raise UsageError(f"--output {args.output}: the name must end in .csv, .tsv or .parquet")
    folder = AnnotatedFolder(args.folder)
    if args.output:
        check_target(args, folder)
    by = list(dict.fromkeys(column.strip() for column in args.by.split(",")))
    with counted(folder, by, args.per) as batches:
        if not args.output:
            sys.stdout.buffer.writelines(_table(batches))
            return
        schema = batches.schema
        with storage.create_stream(args.output) as sink:
            if suffix in DELIMITERS:
                schema = pa.schema(
                    zip(_as_text(pa.array(schema.names)).to_pylist(), schema.types, strict=True)
                )
                options = pyarrow.csv.WriteOptions(delimiter=DELIMITERS[suffix])
                writer = pyarrow.csv.CSVWriter(sink, schema, write_options=options)
            else:
                writer = pq.ParquetWriter(sink, schema, compression="zstd")
            with writer:
                for batch in batches:
                    columns = (
                        map(_as_text, batch.columns) if suffix in DELIMITERS else batch.columns
                    )
                    writer.write_batch(pa.record_batch(list(columns), schema=schema))


def _as_text(column: pa.Array) -> pa.Array:
    """A leading apostrophe is how spreadsheets mark text."""
    if column.type != pa.string():
        return column
    return pc.replace_substring_regex(column, FORMULA, r"'\1", max_replacements=1)


def _table(batches: pa.RecordBatchReader) -> Iterator[pa.Buffer]:
    """The count comes first, so that no line starts as a formula does."""
    names, widths = batches.schema.names, None
    heading = [pa.array([escaped(name)]) for name in names]
    for batch in chain(batches, [pa.RecordBatch.from_pylist([], batches.schema)]):
        cells = [_printable(column.cast(pa.string()).fill_null("_")) for column in batch.columns]
        if widths is None:
            cells = list(map(pa.concat_arrays, zip(heading, cells, strict=True)))
            widths = [min(pc.max(pc.utf8_length(each)).as_py(), WIDEST_COLUMN) for each in cells]
        *keys, last, counts = cells
        padded = (
            concat(pc.utf8_rpad(key, width), "  ") for key, width in zip(keys, widths, strict=False)
        )
        yield as_buffer(concat(pc.utf8_lpad(counts, widths[-1]), "  ", *padded, last, "\n"))


def _printable(cells: pa.Array) -> pa.Array:
    return (
        cells
        if as_buffer(cells).to_pybytes().decode().isprintable()
        else map_distinct(cells, escaped)
    )
