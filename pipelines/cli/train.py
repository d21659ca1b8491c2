"""`morph train`: builds the model beside its destination, and puts it there when it is whole."""

import argparse
import hashlib
import importlib
import json
import shutil
import tempfile
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from morph.errors import MorphError, UsageError
from morph.model_folder.files import CARD_FILE
from morph.model_folder.folder import ModelFolder
from morph.pipelines import storage
from morph.schemas.manifest import MANIFEST_FILE
from morph.tokenizer import boundaries
from morph.training import RECIPES
from morph.training.data import Dataset, read_data
from morph.training.lines import read_blocks
from morph.training.papers.flags import add_paper_flags, paper_flags


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", nargs="+", metavar="DATA", help="files, folders or globs")
    parser.add_argument("--output", required=True, metavar="MODEL", help="the folder to write")
    parser.add_argument(
        "--dev", metavar="FILE", help="tune and score on this, not on a part of the data"
    )
    parser.add_argument("--recipe", choices=RECIPES, default="default")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--epochs", type=int, metavar="N", help="default: the recipe's own")
    parser.add_argument("--encoding", default="utf-8", help="of the data (default: utf-8)")
    parser.add_argument("--overwrite", action="store_true", help="replace a model in that folder")
    parser.add_argument("--quiet", action="store_true", help="show no progress")
    group = parser.add_argument_group("learning context from a transformer")
    group.add_argument(
        "--teacher", metavar="NAME_OR_FOLDER", help="such as FacebookAI/xlm-roberta-base"
    )
    group.add_argument(
        "--text",
        action="append",
        metavar="FILE",
        help="plain text to label; may be repeated",
    )
    add_paper_flags(parser)


def run(args: argparse.Namespace) -> None:
    if args.seed < 0 or (args.epochs is not None and args.epochs < 1):
        raise UsageError("--seed must be at least 0, and --epochs at least 1")
    if bool(args.teacher) != bool(args.text) or (args.teacher and args.recipe != "default"):
        raise UsageError("--teacher and --text go together, and with the default recipe")
    output, flags = storage.absolute(args.output), paper_flags(args)
    replaced = _replaced_files(output, args.overwrite)
    files, dev_files, texts = (
        [file.path for file in storage.expand(patterns)]
        for patterns in (args.data, filter(None, [args.dev]), args.text or ())
    )
    try:
        recipe = importlib.import_module(RECIPES[args.recipe])
        from morph.training.context.teacher import Teaching
        from morph.training.loop import Run
    except ModuleNotFoundError as error:
        raise MorphError(f"training needs morph's `train` extra ({error})") from error

    settings = (output, args.recipe, args.seed, args.epochs, args.encoding, flags, args.teacher)
    inputs, counts = [*files, *dev_files, *texts], (len(dev_files), len(texts))
    workshop = _workshop(output, _fingerprint(inputs, (settings, counts)))
    if args.teacher:
        blocks = (read_blocks(text, args.encoding, storage.open_stream) for text in texts)
        flags["teaching"] = Teaching(args.teacher, chain.from_iterable(blocks))
    training = Run(args.seed, workshop / "checkpoints", args.epochs, args.quiet)
    data = read_data(files, args.encoding, storage.open_stream)
    dev = read_data(dev_files, args.encoding, storage.open_stream) if dev_files else None
    training.say(f"read {data.table.num_rows:,} entries; training on {training.device}")
    shutil.rmtree(workshop / "model", ignore_errors=True)
    recipe.train(data, dev, workshop / "model", training, **flags)
    folder = ModelFolder.open(workshop / "model")
    scores = (folder.path / CARD_FILE).read_text(encoding="utf-8")  # all that a recipe writes there
    card = "\n".join(filter(None, (_card(args, files, data), _credit(args.teacher, texts), scores)))
    (folder.path / CARD_FILE).write_text(card, encoding="utf-8")
    _publish(folder, output, replaced)
    shutil.rmtree(workshop)
    training.say(f"wrote {args.output}")
    if not args.quiet:
        print(scores, end="")


def _replaced_files(output: str, overwrite: bool) -> set[str]:
    """The files of the model that is in the way."""
    if not storage.is_remote(output) and Path(output).is_file():
        raise MorphError(f"{output} is a file; --output names a folder")
    present = {file.name for file in storage.list_folder(output)}
    if not present:
        return present
    try:
        listed = json.loads(storage.read_bytes(storage.join(output, MANIFEST_FILE)))["checksums"]
    except MorphError, OSError, ValueError, KeyError, TypeError:
        raise MorphError(
            f"{output} holds something other than a model: name a new folder"
        ) from None
    if not overwrite:
        raise MorphError(f"{output} holds a model already: add --overwrite to replace it")
    # The old network would not suit the new analyser. Rules may be the user's own.
    return present.intersection([*listed, boundaries.FILE_NAME])


def _fingerprint(files: Sequence[str], settings: object) -> str:
    digest = hashlib.sha256(repr(settings).encode())
    for file in files:
        with storage.open_raw(file) as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())  # type: ignore[call-overload]
    return digest.hexdigest()[:12]


def _workshop(output: str, fingerprint: str) -> Path:
    """The same command finds its checkpoints here; any other command gets another folder."""
    place = Path(output)
    parent = Path(tempfile.gettempdir()) if storage.is_remote(output) else place.parent
    return parent / f"{place.name}.training-{fingerprint}"


def _publish(folder: ModelFolder, output: str, replaced: set[str]) -> None:
    # The manifest goes first: its checksums then expose a copy that was cut short.
    names = sorted((file.name for file in folder.files()), key=MANIFEST_FILE.__ne__)
    for name in names:
        storage.copy(str(folder.path / name), storage.join(output, name))
    storage.delete(storage.join(output, name) for name in replaced.difference(names))


def _listed(files: Sequence[str]) -> str:
    return "".join(f"    {Path(file).name!r}\n" for file in files)


def _credit(teacher: str | None, texts: Sequence[str]) -> str:
    if not teacher:
        return ""
    name = Path(teacher).resolve().name if Path(teacher).is_dir() else teacher
    return f"Its context network also learnt from text labelled by {name!r}:\n\n{_listed(texts)}"


def _card(args: argparse.Namespace, files: Sequence[str], data: Dataset) -> str:
    return (
        f"# Trained model\n\nMade by `morph train --recipe {args.recipe} --seed {args.seed}` from"
        f" {data.table.num_rows:,} entries in:\n\n{_listed(files)}\n"
        "The model contains these words, so their licence applies to it.\n"
    )
