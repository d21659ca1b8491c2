"""Everything that a release stored opens whole. These tests, and their files, stay for good."""

import json
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import morph
from morph.pipelines import AnnotatedFolder
from morph.pipelines.cli import main
from morph.pipelines.torch_dataset import SentenceDataset
from morph.tag_vocabulary import TagVocabulary
from tests.stored import observe

V1 = Path(__file__).with_name("v1")
CORPORA = ("text", "conllu", "jsonl")
LAYOUTS = ("nested", "compact")


def seen_then(name):
    return json.loads((V1 / f"seen/{name}.json").read_bytes())


def assert_holds(now, then):
    """Later versions may add keys, but must keep every value."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value)
    elif isinstance(then, list):
        for each_now, each_then in zip(now, then, strict=True):
            assert_holds(each_now, each_then)
    elif isinstance(then, float):
        assert now == pytest.approx(then, abs=2e-4)  # a network's last digit varies by processor
    else:
        assert now == then


@pytest.mark.parametrize("name", ["treebank", "bilstm", "patterns"])
def test_a_model_gives_its_readings_forms_and_sentences(name):
    assert_holds(observe.model(V1 / "models" / name), seen_then(name))


@pytest.mark.parametrize("name", ["treebank", "bilstm", "patterns"])
def test_a_model_runs_in_torch_too(name):
    then = seen_then(name)["analyses"]
    now = morph.load(V1 / "models" / name, backend="torch").analyze(list(then))
    assert_holds(now, list(then.values()))


def test_a_model_annotates_a_corpus(tmp_path):
    (tmp_path / "a.txt").write_text(observe.TEXT)
    job = ["annotate", f"{tmp_path}/a.txt", f"--output={tmp_path}/out", "--disambiguate"]
    assert main([*job, f"--model={V1}/models/treebank"]) == 0
    forms = [word[0] for sentence in seen_then("treebank")["sentences"] for word in sentence]
    assert AnnotatedFolder(tmp_path / "out").read(["form"])["form"].to_pylist() == forms


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("corpus", CORPORA)
def test_an_output_folder_gives_its_rows_and_metrics(corpus, layout):
    name = f"{corpus}-{layout}"
    assert_holds(observe.output(V1 / "outputs" / name), seen_then(name))


@pytest.mark.parametrize("format", ["conllu", "cg3", "jsonl"])
@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("corpus", CORPORA)
def test_an_output_folder_gives_its_exports(corpus, layout, format, tmp_path):
    target = tmp_path / f"export.{format}"
    assert main(["export", f"{V1}/outputs/{corpus}-{layout}", f"--output={target}"]) == 0
    exported = target.read_text().replace("<STREAMCMD:FLUSH>\n", "")  # which CG3 has gained
    assert exported == (V1 / f"seen/{corpus}-export.{format}").read_text()


def test_an_evaluation_is_read_and_replaced(tmp_path):
    from morph.pipelines.evaluate.job import read_result

    folder = (V1 / "evaluation").copy(tmp_path / "evaluation")
    then, errors = read_result(str(folder)), pq.read_table(folder / "errors.parquet")
    assert (then["version"], then["all"]["words"], len(errors)) == (1, 6, 5)
    job = ["evaluate", f"{V1}/input/corpus.conllu", "--max-rejects=1", f"--output={folder}"]
    assert main([*job, f"--model={V1}/models/treebank"]) == 0
    now = read_result(str(folder))
    for key in then.keys() - {"gold", "settings", "version"}:
        assert_holds(now[key], then[key])
    assert_holds(pq.read_table(folder / "errors.parquet").to_pylist(), errors.to_pylist())


def test_a_tag_vocabulary_keeps_its_numbers():
    stored = json.loads((V1 / "tags.json").read_bytes())
    vocabulary = TagVocabulary.load(V1 / "tags.json")
    assert_holds(vars(vocabulary), {name: stored[name] for name in ("upos", "features", "tags")})
    assert [vocabulary.tag_id(*tag) for tag in stored["tags"]] == list(range(len(stored["tags"])))


def test_a_tag_vocabulary_feeds_a_tagger(tmp_path):
    job = ["annotate", f"{V1}/input/treebank.conllu", f"--output={tmp_path}"]
    assert main([*job, f"--model={V1}/models/treebank"]) == 0
    vocabulary = TagVocabulary.load(V1 / "tags.json")
    sentences = list(SentenceDataset(str(tmp_path), vocabulary))
    assert len(sentences) == 60
    assert all(sentence["candidates"][:, 0].all() for sentence in sentences)
