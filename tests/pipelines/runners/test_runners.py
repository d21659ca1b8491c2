import errno
import json
import os
import signal
import subprocess
import sys
import time

import apache_beam as beam
import psutil
import pytest

from morph import MorphError
from morph.pipelines.model_spec import ModelSpec
from morph.pipelines.runners.runner import Runner

SPEC = ModelSpec("fi")
WAITING_JOB = """
import os, pathlib, sys, time
import apache_beam as beam
from morph.pipelines.runners.runner import Runner

def wait(number, folder):
    pathlib.Path(folder, str(os.getpid())).touch()
    time.sleep(600)

def build(pipeline, spec):
    pipeline | beam.Create(range(4)) | beam.Map(wait, sys.argv[1])

try:
    Runner(sys.argv[3:], int(sys.argv[2])).run(build, None, sys.argv[1])
except KeyboardInterrupt:
    sys.exit("interrupted")
"""


def collect(tmp_path, transform, elements, workers):
    path = tmp_path / "result.json"

    def build(pipeline, spec):
        lists = pipeline | beam.Create(elements) | transform | beam.combiners.ToList()
        return lists | beam.Map(lambda values: path.write_text(json.dumps(sorted(values))))

    assert Runner([], workers).run(build, SPEC, str(tmp_path))
    return json.loads(path.read_text())


def until(condition):
    for _ in range(2400):
        if condition():
            return
        time.sleep(0.05)
    raise AssertionError("it never happened")


@pytest.fixture
def waiting_job(tmp_path):
    jobs = []

    def start(workers, *flags):
        command = [sys.executable, "-c", WAITING_JOB, tmp_path, str(workers), *flags]
        jobs.append(psutil.Popen(command, stderr=subprocess.PIPE, text=True, process_group=0))
        until(lambda: len(os.listdir(tmp_path)) == workers)
        return jobs[-1], [psutil.Process(int(pid)) for pid in os.listdir(tmp_path)]

    yield start
    for job in jobs:
        if job.poll() is None:
            job.kill()
            job.communicate()


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize("workers", [1, 3])
@pytest.mark.parametrize("count", [0, 1, 1000])
def test_every_element_is_processed_once(tmp_path, workers, count):
    sums = beam.Map(lambda number: (number % 7, number)) | beam.CombinePerKey(sum)
    expected = [[key, sum(range(key, count, 7))] for key in range(min(count, 7))]
    assert collect(tmp_path, sums, range(count), workers) == expected


def test_a_free_worker_takes_the_next_element(tmp_path):
    def work(number):
        (tmp_path / str(number)).touch()
        if number == 0:  # holds its worker until the other has done all the rest
            until(lambda: all((tmp_path / str(other)).exists() for other in range(8)))
        return number, os.getpid()

    first, *rest = (pid for _, pid in collect(tmp_path, beam.Map(work), range(8), 2))
    assert len({os.getpid(), first, *rest}) == 3
    assert len(set(rest)) == 1


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.parametrize(
    "error", [MorphError("a.txt, line 3: bad"), OSError(errno.ENOSPC, "No space left on device")]
)
def test_a_users_error_comes_back_as_it_was(tmp_path, capfd, caplog, workers, error):
    def fail(number):
        raise error

    with pytest.raises((MorphError, OSError)) as raised:
        collect(tmp_path, beam.Map(fail), range(4), workers)
    assert str(raised.value) == str(error)
    assert capfd.readouterr().err == caplog.text == ""


def test_a_bug_keeps_its_traceback(tmp_path):
    with pytest.raises(RuntimeError, match="(?s)test_runners.py.*ZeroDivisionError"):
        collect(tmp_path, beam.Map(lambda number: 1 / number), range(4), 2)


def test_a_killed_worker_ends_the_job(tmp_path):
    def work(number):
        if number == 1:
            os.kill(os.getpid(), signal.SIGKILL)
        time.sleep(600)

    with pytest.raises(MorphError, match="a worker was killed by SIGKILL"):
        collect(tmp_path, beam.Map(work), range(4), 2)


def test_no_sockets_are_opened_and_workers_die_with_the_driver(waiting_job):
    job, workers = waiting_job(2, "--runner=DirectRunner", "--direct_running_mode=multi_processing")
    assert [process.net_connections("inet") for process in (job, *workers)] == [[], [], []]
    job.kill()
    job.communicate()
    until(lambda: all(map(is_gone, workers)))


@pytest.mark.parametrize("count", [1, 2])
def test_ctrl_c_stops_everything_quietly(waiting_job, count):
    job, workers = waiting_job(count)
    os.killpg(job.pid, signal.SIGINT)
    assert job.communicate()[1] == "interrupted\n"
    assert all(map(is_gone, workers))


@pytest.mark.parametrize(
    ("flags", "workers", "message"),
    [
        (["--disambigate"], None, "knows these arguments: --disambigate"),
        (["stray.txt"], None, "knows these arguments: stray.txt"),
        (["--runner", "Nowhere"], None, "choose DirectRunner"),
        (["--dry_run=true"], None, "needs --runner DataflowRunner"),
        ([], 0, "at least 1"),
    ],
)
def test_wrong_options_are_refused(flags, workers, message):
    with pytest.raises(MorphError, match=message):
        Runner(flags, workers)


def test_beams_worker_count_is_understood():
    assert Runner(["--direct_num_workers", "5"]).workers == 5
    assert Runner(["--direct_num_workers=0"]).workers == Runner().workers >= 1
