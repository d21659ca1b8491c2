"""What the tests of remote runners share: a corpus, and the result of a local job on it."""

import json
import shutil

from morph.model_folder.folder import resolve
from morph.pipelines import storage
from morph.pipelines.cli import main
from morph.pipelines.output.reader import AnnotatedFolder

LEXICON = "zyxxy\tzyxxytin\tNOUN\tCase=Nom|Number=Sing\n"
WORDS = ["Kissa", "näki", "talossa", "zyxxy", "blorpatun", "kirjakaupan", "EU:n", "."]


def corpus(sentences):
    blocks = []
    for number in range(sentences):
        forms = [*WORDS[number % 3 :], str(number)]
        lines = [f"{i}\t{form}" + "\t_" * 8 + "\n" for i, form in enumerate(forms, 1)]
        blocks.append(f"# sent_id = {number}\n{''.join(lines)}\n")
    return "".join(blocks).encode()


def private_model(folder):
    """Flags for a model and a lexicon that no worker has."""
    shutil.copytree(resolve("fi"), folder / "model")
    (folder / "lexicon.tsv").write_text(LEXICON)
    return ["--model", str(folder / "model"), "--lexicon", str(folder / "lexicon.tsv")]


def assert_equals_local_job(arguments, output, scratch):
    local = str(scratch / "local")
    assert main(["annotate", *arguments, "--output", local, "--workers", "1"]) == 0
    table = AnnotatedFolder(output).read()
    assert table == AnnotatedFolder(local).read()
    assert "zyxxytin" in table["lemma"].to_pylist()
    assert counts(output) == counts(local)
    assert names(output) == names(local)


def counts(output):
    metrics = json.loads(storage.read_bytes(storage.join(output, "_metrics.json")))
    return metrics["words"], metrics["sentences"]


def names(output):
    return [file.name for file in storage.list_folder(output)]
