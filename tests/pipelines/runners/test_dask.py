"""Jobs on a cluster of separate worker processes, all on loopback."""

import gzip
import os
import re
import signal
import subprocess
import sys
import time

import apache_beam as beam
import distributed
import psutil
import pytest

from morph import MorphError
from morph.pipelines.cli import main
from morph.pipelines.evaluate.job import read_result
from morph.pipelines.model_spec import ModelSpec
from morph.pipelines.runners import on_dask
from morph.pipelines.runners.runner import Runner
from tests.pipelines.cluster_jobs import assert_equals_local_job, corpus, private_model


@pytest.fixture(scope="module")
def cluster():
    with on_dask.local_cluster(2) as cluster:
        yield cluster


def flags(cluster):
    return ["--runner", "DaskRunner", "--dask_client_address", cluster.scheduler_address]


def test_our_own_cluster_listens_on_loopback_only(cluster):
    processes = [psutil.Process(), *(psutil.Process(w.pid) for w in cluster.workers.values())]
    for process in processes:
        listening = [c for c in process.net_connections() if c.status == psutil.CONN_LISTEN]
        assert {connection.laddr.ip for connection in listening} == {"127.0.0.1"}


def test_a_worker_killed_mid_job_changes_nothing(cluster, tmp_path):
    (tmp_path / "a.conllu").write_bytes(corpus(200))
    (tmp_path / "b.conllu.gz").write_bytes(gzip.compress(corpus(100)))
    arguments = [f"{tmp_path}/*.conllu*", *private_model(tmp_path), "--shard-size", "2000"]
    output = tmp_path / "out"
    morph = [sys.executable, "-c", "from morph.pipelines.cli import main; exit(main())"]
    job = subprocess.Popen([*morph, "annotate", *arguments, "--output", output, *flags(cluster)])
    try:
        while len(list(output.glob("part-*"))) < 5:
            assert job.poll() is None
            time.sleep(0.005)
        busiest = max(cluster.scheduler.workers.values(), key=lambda w: len(w.has_what))
        os.kill(busiest.pid, signal.SIGKILL)
        assert not (output / "_SUCCESS").exists()
        assert job.wait() == 0
    finally:
        job.kill()
    assert busiest.address not in cluster.scheduler.workers
    assert_equals_local_job(arguments, str(output), tmp_path)


@pytest.mark.parametrize("shuffle", [beam.Reshuffle, beam.GroupByKey])
def test_what_one_task_makes_is_spread_over_the_workers(cluster, tmp_path, shuffle):
    def wait_for_the_other_worker(element):
        (tmp_path / str(os.getpid())).touch()
        deadline = time.monotonic() + 60
        while len(os.listdir(tmp_path)) < 2:
            assert time.monotonic() < deadline
            time.sleep(0.05)

    def build(pipeline, spec):
        pairs = pipeline | beam.Create([32]) | beam.FlatMap(lambda n: enumerate(range(n)))
        return pairs | shuffle() | beam.Map(wait_for_the_other_worker)

    assert Runner(flags(cluster)).run(build, ModelSpec("fi"), str(tmp_path))
    assert len(os.listdir(tmp_path)) == 2


def test_a_dropped_job_is_not_taken_for_done(cluster, tmp_path):
    def build(pipeline, spec):
        return pipeline | beam.Create([3]) | beam.Map(lambda seconds: time.sleep(seconds))

    def cancel():
        client = distributed.default_client()
        client.cancel([distributed.Future(key, client) for key in client.futures])

    with pytest.raises(MorphError, match="dropped the job"):
        Runner(flags(cluster)).run(build, ModelSpec("fi"), str(tmp_path), cancel)


def test_evaluation_equals_the_local_one(cluster, tmp_path):
    gold = corpus(20).replace(b"Kissa\t_\t_", b"Kissa\tkissa\tNOUN")
    (tmp_path / "gold.conllu").write_bytes(gold)
    for name, where in {"dask": flags(cluster), "local": ["--workers", "1"]}.items():
        options = ["--model", "fi", "--output", str(tmp_path / name), *where]
        assert main(["evaluate", str(tmp_path / "gold.conllu"), *options]) == 0
    assert read_result(f"{tmp_path}/dask") == read_result(f"{tmp_path}/local")


def test_bad_input_is_one_line(cluster, tmp_path, capsys):
    (tmp_path / "a.txt").write_bytes(
        b"Kissa istuu. " * 10_000 + "Hyvää yötä.\n".encode("latin-1") * 9
    )
    options = ["--model", "fi", "--output", str(tmp_path / "out"), *flags(cluster)]
    assert main(["annotate", str(tmp_path / "a.txt"), *options]) == 1
    errors = capsys.readouterr().err
    assert "Traceback" not in errors
    assert re.fullmatch("morph: .*a.txt.*--encoding.*", errors.splitlines()[-1])


def test_a_cluster_without_workers_does_not_hang_the_job(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(on_dask, "SECONDS_WITHOUT_WORKERS", 0)
    (tmp_path / "a.txt").write_text("Kissa.")
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, **loopback) as empty:
        options = ["--model", "fi", "--output", str(tmp_path / "out"), *flags(empty)]
        assert main(["annotate", str(tmp_path / "a.txt"), *options]) == 1
    assert "has had no worker" in capsys.readouterr().err
