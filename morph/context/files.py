"""Where a model folder keeps its context model."""

from pathlib import Path

from morph.errors import MorphError

NETWORK_FILE = "context.onnx"
EMBEDDINGS_FILE = "context.tables"


def require_context(folder: Path) -> None:
    for name in (NETWORK_FILE, EMBEDDINGS_FILE):
        if not (folder / name).is_file():
            raise MorphError(
                f"{folder}: this model cannot choose analyses in context, as it has no {name}."
                " `morph train` adds one when it is given a CoNLL-U treebank."
            )
