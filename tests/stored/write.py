"""Stores every format as the installed morph writes it: `python write.py FOLDER`.

FOLDER holds `input/`. Run this once with a release whose formats are new; `v1` is from 0.1.0.
"""

import json
import os
import shutil
import sys
from pathlib import Path

import observe
from observe import command

import morph
from morph.tag_vocabulary import TagVocabulary

MODELS = {
    "treebank": ("input/treebank.conllu",),
    "bilstm": ("input/words.tsv", "--recipe=bilstm", "--embeddings=input/vectors.txt"),
    "patterns": ("input/words.tsv", "--recipe=patterns"),
}
CORPORA = {
    "text": ("input/corpus.txt", "--disambiguate", "--shard-size=100"),
    "conllu": ("input/corpus.conllu", "--max-rejects=1"),
    "jsonl": ("input/corpus.jsonl", "--max-rejects=1", "--id-column=id"),
}


def keep(name, seen):
    Path(f"seen/{name}.json").write_text(json.dumps(seen, ensure_ascii=False) + "\n")


os.chdir(sys.argv[1])
os.mkdir("seen")
for name, arguments in MODELS.items():
    command("train", *arguments, "--output", f"models/{name}", "--quiet")
    shutil.copy("input/tokenizer.json", f"models/{name}")
    keep(name, observe.model(Path("models", name)))
for name, arguments in CORPORA.items():
    for layout in ("nested", "compact"):
        folder = f"outputs/{name}-{layout}"
        command("annotate", *arguments, "--model=fi", "--layout", layout, "--output", folder)
        keep(f"{name}-{layout}", observe.output(folder))
    for format in ("conllu", "cg3", "jsonl"):
        Path(f"seen/{name}-export.{format}").write_text(
            command("export", folder, "--format", format)
        )
gold = ("input/corpus.conllu", "--max-rejects=1")
command("evaluate", *gold, "--model=models/treebank", "--output=evaluation")
TagVocabulary.of(morph.load("models/treebank")).save("tags.json")
