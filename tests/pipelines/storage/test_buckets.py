import gzip
import json
import os

import pytest

from morph import MorphError
from morph.model_folder.folder import ModelFolder
from morph.pipelines import storage
from morph.pipelines.cli import main
from morph.pipelines.evaluate.job import read_result
from morph.pipelines.model_spec import ModelSpec
from tests.pipelines.cluster_jobs import LEXICON, assert_equals_local_job, corpus, private_model


@pytest.mark.parametrize("bucket", ["gcs", "s3"])
def test_input_output_model_and_lexicon_in_a_bucket(request, bucket, tmp_path):
    root = request.getfixturevalue(bucket)
    storage.write_bytes(f"{root}/in/a.conllu", corpus(40))
    storage.write_bytes(f"{root}/in/b.txt.gz", gzip.compress(b"Kissa nukkuu. Koira ei."))
    storage.write_bytes(f"{root}/in/c.jsonl", json.dumps({"text": "Hyvää yötä!"}).encode())
    storage.write_bytes(f"{root}/lexicon.tsv", LEXICON.encode())
    for file in ModelFolder.open("fi").files():
        storage.copy(str(file), f"{root}/model/{file.name}")
    arguments = [f"{root}/in/*", "--model", f"{root}/model", "--lexicon", f"{root}/lexicon.tsv"]
    arguments += ["--shard-size", "3000"]
    assert main(["annotate", *arguments, "--output", f"{root}/out", "--workers", "2"]) == 0
    assert_equals_local_job(arguments, f"{root}/out", tmp_path)
    assert main(["export", f"{root}/out", "--output", f"{root}/out.conllu.xz"]) == 0
    with storage.open_stream(f"{root}/out.conllu.xz") as exported:
        assert exported.readline() == b"# sent_id = 0\n"


def test_evaluation_from_one_bucket_to_another(gcs, s3):
    storage.write_bytes(f"{gcs}/a.conllu", corpus(3).replace(b"Kissa\t_\t_", b"Kissa\tkissa\tNOUN"))
    assert main(["evaluate", f"{gcs}/a.conllu", "--model=fi", f"--output={s3}/scores"]) == 0
    scores = read_result(f"{s3}/scores")["all"]
    assert (scores["words"], scores["first_lemma"]) == (1, 100)


def test_the_fingerprint_follows_content_and_settings(tmp_path):
    _, model, _, lexicon = private_model(tmp_path)
    before = ModelSpec(model, lexicon).fingerprint()
    assert ModelSpec("fi", lexicon).fingerprint() == before
    (tmp_path / "lexicon.tsv").write_text(LEXICON.replace("Nom", "Gen"))
    others = [ModelSpec("fi"), ModelSpec("fi", lexicon), ModelSpec("fi", max_analyses=1)]
    assert len({before, *(spec.fingerprint() for spec in others)}) == 4


def test_a_pipe_is_refused_as_a_jobs_lexicon(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(MorphError, match="must be a file"):
        ModelSpec("fi", str(tmp_path / "pipe")).fingerprint()


def test_a_process_loads_once_until_a_file_changes(tmp_path):
    lexicon = tmp_path / "lexicon.tsv"
    lexicon.write_text(LEXICON)
    spec = ModelSpec("fi", str(lexicon))
    assert spec.load() is ModelSpec("fi", str(lexicon)).load()
    lexicon.write_text(LEXICON.replace("zyxxytin", "toinen"))
    assert spec.load().analyze(["zyxxy"])[0][0].lemma == "toinen"


def test_a_bundled_model_is_not_staged_but_must_be_the_same(tmp_path):
    staged = ModelSpec("fi").staged(str(tmp_path))
    assert (staged.model, list(tmp_path.iterdir())) == ("fi", [])
    with pytest.raises(MorphError, match="same version of morph everywhere"):
        ModelSpec("pl", launched_with=staged.launched_with).load()
