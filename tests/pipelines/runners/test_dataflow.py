"""Dataflow without Google: the service is a mock on loopback, and the buckets are emulated."""

import hashlib
import json
import os
import platform
import re
import runpy
import shutil
import subprocess
import sys
import sysconfig
import threading
import time
import venv
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from apache_beam.internal.gcp import auth
from apache_beam.portability.api import beam_runner_api_pb2 as runner_api

from morph.pipelines import storage
from morph.pipelines.cli import main, parse
from morph.pipelines.runners import on_dataflow
from tests.pipelines.cluster_jobs import assert_equals_local_job, corpus, names, private_model

ROOT = Path(__file__).parents[3]
IMAGE = "--sdk_container_image=localhost/morph:1"
# Beam looks for credentials for half a minute, even under --no_auth.
WITHOUT_CREDENTIALS = """
import sys
from apache_beam.internal.gcp import auth
auth.get_service_credentials = lambda options: None
from morph.pipelines import cli
from morph.pipelines.runners import on_dataflow
on_dataflow.POLL_SECONDS = 0.1
sys.exit(cli.main(sys.argv[1:]))
"""


class Service(HTTPServer):
    """Takes jobs, and reports whatever `state` and `errors` a test sets."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.jobs, self.updates, self.errors = [], [], []
        self.state = "JOB_STATE_RUNNING"

    def flags(self, bucket):
        return [
            *("--runner=DataflowRunner", "--project=test", "--region=europe-north1", "--no_auth"),
            f"--dataflow_endpoint=http://localhost:{self.server_port}",
            f"--temp_location={bucket}/temp",
        ]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.jobs.append(self.body())
        self.reply({"id": "job-1", "currentState": "JOB_STATE_RUNNING"})

    def do_PUT(self):
        self.server.updates.append(self.body())
        self.reply({"id": "job-1"})

    def do_GET(self):
        if "/messages" in self.path:
            self.reply({"jobMessages": [{"messageText": text} for text in self.server.errors]})
        else:
            self.reply({"id": "job-1", "currentState": self.server.state})

    def body(self):
        return json.loads(self.rfile.read(int(self.headers["Content-Length"])))

    def reply(self, content):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def service(monkeypatch):
    monkeypatch.setattr(auth, "get_service_credentials", lambda options: None)
    with Service() as service:
        threading.Thread(target=service.serve_forever, args=(0.01,), daemon=True).start()
        yield service
        service.shutdown()


@pytest.fixture
def job(gcs, service):
    storage.write_bytes(f"{gcs}/a.conllu", corpus(3))
    where = ["--output", f"{gcs}/out", *service.flags(gcs), IMAGE]
    return ["annotate", f"{gcs}/a.conllu", "--model", "fi", *where]


def new_python(folder, wheel):
    """A virtual environment with the wheel in it, and no sight of the checkout.

    It borrows our dependencies, unless MORPH_TEST_CLEAN_INSTALL has pip fetch the wheel's own.
    """
    is_clean = "MORPH_TEST_CLEAN_INSTALL" in os.environ and folder.name == "worker"
    venv.create(folder, symlinks=True, with_pip=is_clean)
    python = folder / "bin" / "python"
    packages = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    if is_clean:
        pip = [python, "-m", "pip"]
        run(*pip, "install", "--no-compile", f"{wheel}[gcp]")
    else:
        zipfile.ZipFile(wheel).extractall(packages)
        (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return python


def run(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def staged_files(job, folder):
    """Downloads what a worker is given, and checks it as a worker does."""
    graph = storage.read_bytes(job["environment"]["sdkPipelineOptions"]["options"]["pipelineUrl"])
    (folder / "pipeline.pb").write_bytes(graph)
    for environment in runner_api.Pipeline.FromString(graph).components.environments.values():
        for dependency in environment.dependencies:
            artifact = runner_api.ArtifactUrlPayload.FromString(dependency.type_payload)
            content = storage.read_bytes(artifact.url)
            assert hashlib.sha256(content).hexdigest() == artifact.sha256
            (folder / artifact.url.rpartition("/")[2]).write_bytes(content)


def test_an_installed_morph_sends_workers_all_that_they_need(gcs, service, tmp_path):
    source, staged, private = tmp_path / "source", tmp_path / "staged", tmp_path / "private"
    for name in ("morph", "pipelines", "schemas"):
        skipped = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / name, source / name, symlinks=True, ignore=skipped)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    flags = ["--wheel", "--no-isolation", "--skip-dependency-check"]
    run(sys.executable, "-m", "build", *flags, cwd=source)
    launcher = new_python(tmp_path / "launcher", next(source.glob("dist/*.whl")))

    storage.write_bytes(f"{gcs}/a.conllu", corpus(30))
    arguments = [f"{gcs}/a.conllu", *private_model(private), "--shard-size", "3000"]
    where = ["--output", f"{gcs}/out", *service.flags(gcs)]
    command = [launcher, "-I", "-c", WITHOUT_CREDENTIALS, "annotate", *arguments, *where]
    driver = subprocess.Popen(command, cwd=tmp_path)
    try:
        while not service.jobs:
            assert driver.poll() is None
            time.sleep(0.1)
        staged.mkdir()
        staged_files(service.jobs[0], staged)
        [wheel] = (staged / "extra_packages.txt").read_text().split()
        assert wheel.endswith("-cp314-cp314-linux_x86_64.whl") == (platform.machine() == "x86_64")
        worker = new_python(tmp_path / "worker", staged / wheel)
        private.rename(tmp_path / "out-of-reach")
        run(worker, "-I", Path(__file__).with_name("dataflow_worker.py"), "pipeline.pb", cwd=staged)
        (tmp_path / "out-of-reach").rename(private)
        service.state = "JOB_STATE_DONE"
        assert driver.wait() == 0
    finally:
        driver.kill()
    assert_equals_local_job(arguments, f"{gcs}/out", tmp_path)


def test_a_dry_run_builds_the_graph_and_writes_nothing(job, gcs, service, monkeypatch):
    results, run_pipeline = [], on_dataflow.DataflowRunner.run_pipeline

    def recorded(*arguments):
        results.append(run_pipeline(*arguments))
        return results[-1]

    monkeypatch.setattr(on_dataflow.DataflowRunner, "run_pipeline", recorded)
    assert main([*job, "--dry_run=true"]) == 0
    [graph] = (result.job.proto_pipeline.components for result in results)
    assert "beam:transform:group_by_key:v1" in {t.spec.urn for t in graph.transforms.values()}
    [environment] = graph.environments.values()
    assert b"localhost/morph:1" in environment.payload
    assert (names(gcs), service.jobs) == (["a.conllu"], [])


def test_a_failed_job_gives_the_workers_message(job, service, capsys):
    service.state = "JOB_STATE_FAILED"
    service.errors = [
        "Traceback (most recent call last):\n  ...\n"
        "morph.errors.MorphError: a.gz: truncated [while running 'Annotate-ptransform-3']\n",
        "Workflow failed.",
    ]
    assert main([*job, "--workers", "50"]) == 1
    last_line = capsys.readouterr().err.splitlines()[-1]
    assert last_line == "morph: Dataflow job job-1 ended as FAILED: a.gz: truncated"
    [pool] = service.jobs[0]["environment"]["workerPools"]
    assert pool["autoscalingSettings"]["maxNumWorkers"] == 50


def test_ctrl_c_cancels_the_job(job, service, monkeypatch):
    def press_ctrl_c(seconds):
        raise KeyboardInterrupt

    monkeypatch.setattr(on_dataflow, "sleep", press_ctrl_c)
    assert main(job) == 130
    assert len(service.updates) == 1


@pytest.mark.parametrize("option", ["--project", "--region", "--temp_location"])
def test_a_missing_option_is_named(job, gcs, capsys, option):
    assert main([argument for argument in job if not argument.startswith(option)]) == 1
    assert f"DataflowRunner needs {option}" in capsys.readouterr().err
    assert names(gcs) == ["a.conllu"]


def test_a_faulty_lexicon_submits_nothing(job, service, tmp_path, capsys):
    (tmp_path / "lexicon.tsv").write_text("no tabs here at all\n")
    assert main([*job, "--lexicon", str(tmp_path / "lexicon.tsv")]) == 1
    assert "lexicon.tsv, line 1" in capsys.readouterr().err
    assert service.jobs == []


def test_a_local_path_is_refused(job, tmp_path, capsys):
    assert main([*job, "--output", str(tmp_path / "out")]) == 1
    assert "Dataflow's workers cannot reach it" in capsys.readouterr().err


def test_the_flex_template_writes_a_job_and_submits_none(gcs, service):
    storage.write_bytes(f"{gcs}/a.conllu", corpus(3))
    command = runpy.run_path(f"{ROOT}/infra/launch.py")["command"]
    parameters = [f"--input={gcs}/*.conllu", f"--output={gcs}/out", "--model=fi", IMAGE]
    launcher_flags = [*service.flags(gcs), f"--template_location={gcs}/job.json"]
    assert main(command([*parameters, "--overwrite=false", *launcher_flags])) == 0
    assert b"localhost/morph:1" in storage.read_bytes(f"{gcs}/job.json")
    assert service.jobs == []


def test_every_template_parameter_reaches_morph_or_beam():
    command = runpy.run_path(f"{ROOT}/infra/launch.py")["command"]
    examples = ["gs://bucket/a", "true", "compact", "jsonl", "1"]
    flags = []
    for parameter in json.loads((ROOT / "infra/metadata.json").read_text())["parameters"]:
        [pattern] = parameter.get("regexes", ["utf-8"])
        value = next(example for example in [*examples, "utf-8"] if re.match(pattern, example))
        flags.append(f"--{parameter['name']}={value}")
    args = parse(command(flags))
    assert args.beam_options == ["--sdk_container_image=utf-8"]
    assert (args.disambiguate, args.guess, args.max_analyses) == (True, False, 1)


def test_no_secret_reaches_the_job_or_a_message(job, gcs, service, monkeypatch, capfd):
    for name in ("AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"):
        monkeypatch.setenv(name, "test")  # so that they are put back
    service.state = "JOB_STATE_FAILED"
    monkeypatch.setattr(on_dataflow, "POLL_SECONDS", 0)
    main([*job, "--s3_secret_access_key", "hunter2", "--s3_session_token=hunter2"])
    assert os.environ["AWS_SESSION_TOKEN"] == "hunter2"
    assert main([*job, "--s3_secret_acces_key=hunter2"]) == 2
    stored = [storage.read_bytes(file.path) for file in storage.list_folder(gcs)]
    assert len(service.jobs) == 1 and "hunter2" not in repr(
        (service.jobs, stored, capfd.readouterr())
    )


def test_a_job_that_never_starts_deletes_nothing(job, gcs, service):
    assert main([*job[:6], "--workers=1"]) == 0
    before = storage.list_folder(f"{gcs}/out")
    service.state = "JOB_STATE_FAILED"
    assert main([*job, "--overwrite"]) == 1
    assert storage.list_folder(f"{gcs}/out") == before
