"""The names of the files in a model folder."""

from pathlib import Path

from morph.errors import MorphError

CARD_FILE = "CARD.md"
LEXICON_FILE = "lexicon.tables"
RANKER_FILE = "ranker.tables"
GUIDE_FILE = "guesser.tables"
ANALOGY_FILE = "analogies.tables"
GUESSER_FILE = "guesser.onnx"
CONTEXT_FILE = "context.onnx"
EMBEDDINGS_FILE = "context.tables"


def require_context(folder: Path) -> None:
    for name in (CONTEXT_FILE, EMBEDDINGS_FILE):
        if not (folder / name).is_file():
            raise MorphError(
                f"{folder}: this model cannot choose analyses in context, as it has no {name}."
                " `morph train` adds one when it is given a CoNLL-U treebank."
            )
