"""Trains and scores the experiments of docs/papers.md and docs/training.md.

python benchmarks/papers.py EXPERIMENT... --data DIR [--split dev] [--models DIR]
"""

import argparse
import hashlib
import importlib
import json
import multiprocessing
import resource
import shutil
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from markdown_table import print_table

import morph
from morph.analysis import AnalysisBatch
from morph.metrics.measures import Comparison, Gold, Mask, Predicted, measures, score
from morph.training import RECIPES
from morph.training.data import Dataset, read_data
from morph.training.papers.flags import STAGES

POLIMORF = "pl/polimorf.tsv.xz"
HELD_OUT_DIGIT = {"test": 0, "dev": 1}
SET_MEASURES = {"accuracy": "Accuracy", "recall": "Recall", "precision": "Precision", "f": "F"}

Row = dict[str, Any]
Recipe = Callable[[Dataset, Path, Any], None]  # the last is a Run, whose module imports torch


def _recipe(name: str, data: Dataset, path: Path, run: Any, **flags: Any) -> None:
    importlib.import_module(RECIPES[name]).train(data, None, path, run, **flags)


DEFAULT = partial(_recipe, "default")


def _train(recipe: Recipe, data: Callable[[], Dataset], path: Path, seed: int) -> Row:
    started = time.monotonic()
    from morph.training.loop import Run

    recipe(data(), path, Run(seed, path.with_suffix(".checkpoints")))
    usage = resource.getrusage(resource.RUSAGE_SELF)
    return {
        "Training, s": round(time.monotonic() - started),
        "CPU, s": round(usage.ru_utime + usage.ru_stime),
        "Peak memory, MB": usage.ru_maxrss // 1024,
    }


def _apart(work: Callable[..., Any], *arguments: Any) -> Any:
    """Runs in a new process, whose time and memory are the work's own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


@dataclass(frozen=True)
class Bench:
    data: Path
    split: str
    models: Path
    seed: int
    one_in: int

    def read(self, name: str) -> Dataset:
        return read_data([self.data / name.format(self.split)])

    def train(self, name: str, recipe: Recipe, data: Callable[[], Dataset]) -> Path:
        """A model that an earlier run finished in the same folder is used again."""
        path, costs = self.models / name, self.models / f"{name}.json"
        if not (costs.exists() and path.exists()):
            costs.write_text(json.dumps(_apart(_train, recipe, data, path, self.seed)))
            shutil.rmtree(path.with_suffix(".checkpoints"), ignore_errors=True)
        print_table([{"Model": name, **json.loads(costs.read_text()), "Size, kB": kilobytes(path)}])
        return path

    def sample(self, data: Dataset) -> Dataset:
        if self.one_in == 1:
            return data
        return data.where(_each(data.table["form"], lambda form: _one_in(form, self.one_in)))


def kilobytes(model: Path) -> int:
    return sum(file.stat().st_size for file in model.rglob("*")) // 1000


def _one_in(form: str, parts: int) -> bool:
    return zlib.crc32(f"sample {form}".encode()) % parts == 0


def _each(column: pa.ChunkedArray, function: Callable[[str], Any]) -> Any:
    coded = column.combine_chunks().dictionary_encode()
    values = np.array([function(value) for value in coded.dictionary.to_pylist()])
    return values[coded.indices.to_numpy()]


def absent_from(known: Dataset, data: Dataset) -> Mask:
    return ~pc.is_in(data.table["form"], known.table["form"].combine_chunks()).to_numpy()


def measured(model: Path, gold: Dataset, **settings: Any) -> Row:
    return score(morph.load(model, **settings), Gold.of_dataset(gold))["all"]


def set_row(words: str, result: Row, view: str = "tags") -> Row:
    figures = {title: result[view][name] for name, title in SET_MEASURES.items()}
    return {"Words": words, "Tokens": result["words"], **figures}


class _InLowerCase(morph.Analyzer):
    def analyze_batch(self, words: Sequence[str]) -> AnalysisBatch:
        batch = super().analyze_batch(words)
        return batch._replace(lemmas=pc.utf8_lower(batch.lemmas))


def lemma_row(words: str, model: Path, gold: Dataset) -> Row:
    """The first lemma is right if the dictionary gives it for the form."""
    one_tag = Dataset(gold.table, [("_",)] * len(gold.tag_sets))  # spares comparing the tags
    result = measured(model, one_tag, max_analyses=1)
    lowered = Gold.of_dataset(one_tag)
    lowered = replace(lowered, lemmas=pc.utf8_lower(lowered.lemmas))
    caseless = score(_InLowerCase(model, None, None, 1, True, "onnx"), lowered)["all"]
    return {
        "Words": words,
        "Forms": result["words"],
        "First lemma": result["first_lemma"],
        "Ignoring case": caseless["first_lemma"],
    }


def _finnish_sets(bench: Bench, name: str, recipe: Recipe) -> tuple[Path, dict[str, Dataset]]:
    known, gold = partial(bench.read, "fi/sets-2023-train.tsv"), bench.read("fi/sets-2023-{}.tsv")
    parts = {"all": gold, "unseen": gold.where(absent_from(known(), gold))}
    return bench.train(name, recipe, known), parts


def sets_2023(bench: Bench) -> Iterator[Row]:
    model, parts = _finnish_sets(bench, "sets-2023", DEFAULT)
    for words, gold in parts.items():
        yield set_row(words, measured(model, gold))


def _above_zero(model: Path, data: Dataset) -> Row:
    """As in the paper, a word may get no analysis. The product would keep its best."""
    gold = Gold.of_dataset(data)
    sets = morph.load(model).analyze(gold.forms)
    kept = [[each for each in analyses if each.score > 0.5] for analyses in sets]
    return measures(Comparison(gold, Predicted.of_lists(kept)).counts())


def bilstm(bench: Bench, subwords: bool = False) -> Iterator[Row]:
    text = [str(bench.data / "text/fi-law.txt.xz")]
    recipe = partial(_recipe, "bilstm", embedding_text=text, subwords=subwords)
    model, parts = _finnish_sets(bench, "bilstm-subwords" if subwords else "bilstm", recipe)
    for words, gold in parts.items():
        yield set_row(f"{words}, y > 0", _above_zero(model, gold))
        yield set_row(f"{words}, y > 0 or the best", measured(model, gold))
    for threshold in (0.3, 0.15):
        result = measured(model, parts["unseen"], threshold=threshold)
        yield set_row(f"unseen, --threshold {threshold}", result)


def _sets_2017(bench: Bench, held_out: bool) -> Dataset:
    """There is no part to spare for tuning, so --split dev takes a fifth of the training forms."""
    if bench.split == "test":
        return bench.read("fi/sets-2017-test.tsv" if held_out else "fi/sets-2017-dev.tsv")
    data = bench.read("fi/sets-2017-dev.tsv")
    return data.where(_each(data.table["form"], lambda form: _one_in(form, 5)) == held_out)


def sets_2017(bench: Bench) -> Iterator[Row]:
    known, gold = partial(_sets_2017, bench, False), _sets_2017(bench, True)
    model = bench.train(f"sets-2017-{bench.split}", DEFAULT, known)
    new = absent_from(Dataset.join([known(), bench.read("fi/sets-2023-train.tsv")]), gold)
    yield set_row("in neither training file", measured(model, gold.where(new)))


def small_language(bench: Bench, language: str) -> Iterator[Row]:
    model = bench.train(language, DEFAULT, partial(bench.read, f"small/{language}-train.tsv"))
    result = measured(model, bench.read(f"small/{language}-{{}}.tsv"))
    yield set_row("all, lemma and tag", result, "both")
    yield set_row("all, tags", result)


def _giella(bench: Bench, held_out: bool) -> Dataset:
    """The treebank has no dev file, so --split dev takes the last fifth of the training file."""
    if bench.split == "test":
        return bench.read(f"small/sme-giella-{'test' if held_out else 'train'}.conllu")
    sentences = bench.read("small/sme-giella-train.conllu").sentences
    cut = len(sentences) * 4 // 5
    return Dataset.of_sentences(sentences[cut:] if held_out else sentences[:cut])


def sme_giella(bench: Bench) -> Iterator[Row]:
    model = bench.train(f"sme-giella-{bench.split}", DEFAULT, partial(_giella, bench, False))
    for words, result in score(morph.load(model), Gold.of_dataset(_giella(bench, True))).items():
        flat = {name: value for name, value in result.items() if not isinstance(value, dict)}
        yield {"": words} | {name.replace("_", " ").capitalize(): flat[name] for name in flat}


def _lemma_split(bench: Bench) -> tuple[Dataset, Dataset]:
    """Holds out the lemmas whose SHA-1 ends in the decimal digit 0; for dev, in 1 as well."""
    data, held_out = bench.read(POLIMORF), HELD_OUT_DIGIT[bench.split]
    digits = _each(
        data.table["lemma"], lambda lemma: int(hashlib.sha1(lemma.encode()).hexdigest(), 16) % 10
    )
    return data.where(digits > held_out), data.where(digits == held_out)


def _known_lemmas(bench: Bench) -> Dataset:
    return _lemma_split(bench)[0]


def _new_forms(known: Dataset, held_out: Dataset) -> dict[str, Dataset]:
    new = held_out.where(absent_from(known, held_out))
    names = new.where(_each(new.table["form"], lambda form: form[0].isupper()))
    return {"of unseen lemmas": new, "names": names}


def unseen_lemmas(bench: Bench) -> Iterator[Row]:
    model = bench.train(f"unseen-lemmas-{bench.split}", DEFAULT, partial(_known_lemmas, bench))
    known, held_out = _lemma_split(bench)
    for words, gold in (_new_forms(known, held_out) | {"trained on": bench.sample(known)}).items():
        yield lemma_row(words, model, gold)


def polimorf(bench: Bench) -> Iterator[Row]:
    model = bench.train("polimorf", DEFAULT, partial(bench.read, POLIMORF))
    yield lemma_row("trained on", model, bench.sample(bench.read(POLIMORF)))


def _every_stage(data: Dataset, path: Path, run: Any) -> None:
    from morph.training.papers.patterns import PatternTrainer

    trainer = PatternTrainer(data, run)
    for stage in STAGES:
        trainer.write(path / stage, stage)


def _serving_costs(model: Path, words: list[str]) -> Row:
    """CPU time to load the model and guess one word; then the speed on distinct words."""
    started = time.process_time()
    analyzer = morph.load(model)
    analyzer.analyze(["zzzami"])
    loaded = time.process_time() - started
    analyzer.analyze_batch(words[:1000])
    started = time.process_time()
    analyzer.analyze_batch(words[1000:])
    speed = round(len(words[1000:]) / (time.process_time() - started), -2)
    return {"Size, kB": kilobytes(model), "Load, ms": round(loaded * 1000), "Words/s": int(speed)}


def patterns(bench: Bench) -> Iterator[Row]:
    models = bench.train("patterns", _every_stage, partial(bench.read, POLIMORF))
    gold = bench.sample(bench.read(POLIMORF))
    forms = pc.unique(gold.table["form"])
    words = forms.take(np.random.default_rng(0).permutation(len(forms))[:21_000]).to_pylist()
    for stage in STAGES:
        row = lemma_row("trained on", models / stage, gold)  # first, as it may compile kernels
        yield {"Stage": stage} | row | _apart(_serving_costs, models / stage, words)


def patterns_unseen(bench: Bench) -> Iterator[Row]:
    name = f"patterns-unseen-{bench.split}"
    models = bench.train(name, _every_stage, partial(_known_lemmas, bench))
    for words, gold in _new_forms(*_lemma_split(bench)).items():
        sample = bench.sample(gold)
        for stage in STAGES[:-1]:  # the last is only for known words
            yield {"Stage": stage} | lemma_row(words, models / stage, sample)


EXPERIMENTS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    "bilstm": bilstm,
    "bilstm-subwords": partial(bilstm, subwords=True),
    "patterns": patterns,
    "patterns-unseen": patterns_unseen,
    "sets-2023": sets_2023,
    "sets-2017": sets_2017,
    "sme": partial(small_language, language="sme"),
    "myv": partial(small_language, language="myv"),
    "sme-giella": sme_giella,
    "unseen-lemmas": unseen_lemmas,
    "polimorf": polimorf,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("experiments", nargs="+", choices=EXPERIMENTS)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=HELD_OUT_DIGIT, default="test")
    parser.add_argument(
        "--models", type=Path, help="keep models and checkpoints here, and use those that are"
    )
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--one-in",
        type=int,
        default=1,
        metavar="N",
        help="score one in N of PoliMorf's forms; unseen-lemmas scores all of its new ones",
    )
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args.data, args.split, args.models or Path(scratch), args.seed, args.one_in)
        bench.models.mkdir(parents=True, exist_ok=True)
        for name in args.experiments:
            print(f"{name}, {args.split}:\n", flush=True)
            print_table(list(EXPERIMENTS[name](bench)))


if __name__ == "__main__":
    main()
