"""Starts a model folder from a compiled lexicon; recipes then add their own files."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from morph.lexicon.compiler import Compiled
from morph.lexicon.tables import stored_arrays
from morph.model_folder.files import CARD_FILE, LEXICON_FILE
from morph.model_folder.folder import ModelFolder
from morph.schemas.manifest import Manifest


def start_model(
    path: Path, recipe: str, compiled: Compiled, steps: Sequence[str] = (), card: str = ""
) -> ModelFolder:
    """Writes a model that can already be loaded, though it guesses nothing yet."""
    folder = ModelFolder(path, Manifest(recipe, list(steps)))
    write_lexicon(folder, compiled)
    (path / CARD_FILE).write_text(card, encoding="utf-8")
    return folder


def report_scores(path: Path, scores: Mapping[str, float], source: str) -> None:
    """Adds them to the model's card."""
    rows = scores.keys(), ["--:"] * len(scores), [f"{score:.2f}" for score in scores.values()]
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    with (path / CARD_FILE).open("a", encoding="utf-8") as card:
        card.write(f"Scores on {source}:\n\n{table}")


def write_lexicon(folder: ModelFolder, compiled: Compiled) -> None:
    manifest = folder.manifest
    manifest.alphabet, manifest.shapes = compiled.alphabet, compiled.shapes
    manifest.tail_words = [list(words) for words in compiled.tail_words]
    folder.write_arrays(LEXICON_FILE, stored_arrays(compiled.lexicon) | compiled.tagset.to_arrays())
    folder.save_manifest()
