"""Runs every kernel once and keeps its machine code in the package. The build calls this."""

import sys
import tempfile
from pathlib import Path

import numpy as np

import morph
from morph._native import loader
from morph.arrays import buffers
from morph.guessers.analogies import Analogies
from morph.guessers.candidates import Guide
from morph.guessers.guesser import Describer
from morph.model_folder.files import CONTEXT_FILE, GUIDE_FILE
from morph.model_folder.folder import BUNDLED
from morph.pipelines.annotate.plan import Settings, make_plan
from morph.pipelines.annotate.shards import run_task
from morph.pipelines.model_spec import ModelSpec
from morph.pipelines.parquet.snappy import RepeatedLists
from morph.schemas.output import LAYOUTS

SAMPLES = {
    "a.txt": "Kissa ei tiennyt, ettei EU:n 3. sääntöä blorpattu.\nChciałbym kota.\n",
    "b.conllu": "# sent_id = 1\n1\tKissa\t_\t_\t_\t_\t_\t_\t_\t_\n\n",
    "c.vrt": '<text id="1">\n<s>\nKissa\n&amp;\n</s>\n</text>\n',
    "d.jsonl": '{"text": "Kissa"}\n',
}


def _run_trained_models_kernels() -> None:
    """The bundled models seek no kin and have no analogies."""
    analyzer, no_rows = morph.load("pl"), np.zeros((0, 3), np.int32)
    guide = Guide(**analyzer.folder.read_arrays(GUIDE_FILE))
    for variants in (no_rows, np.zeros((1, 3), np.int32)):
        analogies = Analogies(no_rows, no_rows.ravel(), no_rows, variants)
        describer = Describer(analyzer.lexicon, guide, analogies, candidates=1, seeks_kin=True)
        describer.describe(analyzer.propose([]), no_rows.ravel(), *describer.new_room(1))


def run_kernels(folder: Path) -> None:
    ids = np.arange(2, dtype=np.int32)
    RepeatedLists(ids, ids[:1], 1, 2)(ids)  # which only a long text reaches
    _run_trained_models_kernels()
    for name, text in SAMPLES.items():
        (folder / name).write_text(text, encoding="utf-8")
    (folder / "lexicon.tsv").write_text("blorp\tblorp\tX\n")
    inputs = [str(folder / name) for name in SAMPLES]
    for model in BUNDLED.iterdir():
        spec = ModelSpec(model.name, str(folder / "lexicon.tsv"))
        spec.load().annotate(SAMPLES["a.txt"])
        for layout in LAYOUTS:
            # Shards this small make the readers look for cuts.
            settings = Settings(layout, (model / CONTEXT_FILE).exists(), shard_size=50)
            plan = make_plan(inputs, str(folder / model.name / layout), spec, settings)
            plan.start()
            for task in plan.tasks:
                run_task(task, plan.folder, spec)


if __name__ == "__main__":
    buffers.FEW = 0  # or the samples would be too short for some kernels
    with tempfile.TemporaryDirectory() as scratch:
        run_kernels(Path(scratch))
    loader.save_loaded(Path(sys.argv[1]) if sys.argv[1:] else loader.SHIPPED)
