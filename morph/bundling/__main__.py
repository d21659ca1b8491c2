"""Rebuilds a bundled model: `python -m morph.bundling fi --data DIR`."""

import argparse
from dataclasses import replace
from pathlib import Path

import morph
from morph.bundling.build import add_scores, build
from morph.bundling.fi import recipe as finnish
from morph.bundling.pl import recipe as polish
from morph.bundling.sentences import add_sentences
from morph.model_folder.folder import BUNDLED
from morph.training.context import train_context
from morph.training.context.teacher import Teaching
from morph.training.lines import read_blocks
from morph.training.loop import Run

RECIPES = {"fi": finnish, "pl": polish}
TEACHER, TEXT = "FacebookAI/xlm-roberta-base", "unlabelled/{}.txt.xz"
TEACHER_CREDIT = f"""
## Teacher

The context network also learnt from the unlabelled text, model-labelled by a fine-tuned
`{TEACHER}` (Alexis Conneau and others, Facebook AI; MIT).
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("language", choices=RECIPES)
    parser.add_argument("--data", type=Path, required=True, help="the folder with the treebanks")
    parser.add_argument("--distil", action="store_true", help=f"learn context from {TEACHER} too")
    parser.add_argument("--checkpoints", type=Path, help="a folder, from which a rerun resumes")
    args = parser.parse_args()
    recipe, path = RECIPES[args.language], BUNDLED / args.language
    run = Run(checkpoints=args.checkpoints)
    text = read_blocks(str(args.data / TEXT.format(args.language)))
    teaching = Teaching(TEACHER, text) if args.distil else None
    treebank = recipe.treebank(args.data)
    language = replace(recipe.language(), rewrites=recipe.rewrites(args.data))
    card = recipe.CARD + TEACHER_CREDIT if teaching else recipe.CARD
    folder = build(path, language, treebank, card, run)
    add_scores(folder, treebank, recipe.other_genres(args.data), recipe.fused_words(treebank), run)
    add_sentences(args.language, args.data)
    train_context(morph.load(path), treebank, run=run, teaching=teaching)


if __name__ == "__main__":
    main()
