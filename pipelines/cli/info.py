"""`morph info`: a model's card, size and format, after checking every file."""

import argparse

from morph.errors import UsageError
from morph.model_folder.files import CARD_FILE, CONTEXT_FILE
from morph.pipelines.cli.common.terminal import escaped
from morph.pipelines.model_spec import ModelSpec


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", metavar="MODEL", help="fi, pl or a model folder")
    parser.add_argument("--model", help="the same")


def run(args: argparse.Namespace) -> None:
    if not (model := args.model or args.name):
        raise UsageError("name a model: fi, pl or a model folder")
    analyzer = ModelSpec(model).load()
    folder, manifest = analyzer.folder, analyzer.folder.manifest
    for name in manifest.checksums:
        folder.read(name)
    facts = {
        "Folder": folder.path,
        "Format version": manifest.format_version,
        "Size": f"{sum(file.stat().st_size for file in folder.files()) / 1e6:.1f} MB",
        "Recipe": manifest.recipe,
        "Lexemes": f"{len(analyzer.lexicon.lexemes):,}",
        "Tags": f"{len(analyzer.tagset):,}",
        "Guesses": "yes" if manifest.guesser else "no",
        "Disambiguates": "yes" if folder.has(CONTEXT_FILE) else "no",
    }
    card = (folder.path / CARD_FILE).read_text(encoding="utf-8")
    print("\n".join(map(escaped, card.split("\n"))))
    print("\n".join(f"{name + ':':16}{value}" for name, value in facts.items()))
