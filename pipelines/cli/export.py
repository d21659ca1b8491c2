"""`morph export`: an annotated folder as CoNLL-U, CG3, JSON Lines or VRT."""

import argparse
import os
import sys

from morph.errors import MorphError
from morph.pipelines import storage
from morph.pipelines.output.export import Format, columns_for, export
from morph.pipelines.output.export_cg3 import Cg3
from morph.pipelines.output.export_conllu import Conllu
from morph.pipelines.output.export_jsonl import JsonLines
from morph.pipelines.output.export_vrt import Vrt
from morph.pipelines.output.folder import stored_job
from morph.pipelines.output.reader import AnnotatedFolder
from morph.schemas.output import REJECTS_FOLDER

FORMATS = ("conllu", "cg3", "jsonl", "vrt")
BY_SUFFIX = {name: name for name in FORMATS} | {"cg": "cg3", "json": "jsonl", "ndjson": "jsonl"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", help="what `morph annotate` wrote")
    parser.add_argument("--format", choices=FORMATS, help="default: by --output's name, or conllu")
    parser.add_argument("--output", metavar="FILE", help="default: standard output")
    parser.add_argument("--overwrite", action="store_true", help="replace FILE if it exists")
    group = parser.add_argument_group("CoNLL-U")
    group.add_argument(
        "--xpos", action="store_true", help="write the model's tags over a CoNLL-U input's XPOS"
    )
    group.add_argument(
        "--no-tree",
        dest="tree",
        action="store_false",
        help="leave HEAD and DEPREL of raw text empty, instead of a placeholder tree",
    )


def run(args: argparse.Namespace) -> None:
    folder = AnnotatedFolder(args.folder)
    form = _format(args)
    blocks = export(folder.described_chunks(columns_for(form)), form)
    if rejects := folder.metrics["rejects"]:
        kept = storage.join(args.folder, REJECTS_FOLDER)
        print(
            f"morph: the export lacks what was rejected ({rejects:,}): see {kept}", file=sys.stderr
        )
    if not args.output:
        sys.stdout.buffer.writelines(blocks)
        return
    check_target(args, folder)
    with storage.create_stream(args.output) as sink:
        sink.writelines(blocks)


def check_target(args: argparse.Namespace, folder: AnnotatedFolder) -> None:
    target = storage.absolute(args.output)
    if target.startswith(storage.join(folder.path, "")) or stored_job(os.path.dirname(target)):
        raise MorphError(f"{args.output}: in an annotated folder, it would break Parquet readers")
    if not args.overwrite and storage.exists(args.output):
        raise MorphError(f"{args.output}: the file exists; add --overwrite to replace it")


def _format(args: argparse.Namespace) -> Format:
    suffixes = os.path.basename(args.output or "").lower().split(".")[1:]
    name = args.format or next(filter(None, map(BY_SUFFIX.get, suffixes[::-1])), "conllu")
    if name == "conllu":
        return Conllu(tree=args.tree, own_xpos=args.xpos)
    return Cg3() if name == "cg3" else Vrt() if name == "vrt" else JsonLines()
