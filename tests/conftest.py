import os
import socket
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None)
settings.load_profile("seeded")

# Before anything imports Beam or a cloud client: they would otherwise ask a metadata server.
# The endpoints lead nowhere until a fixture starts a server, so no test can reach a real cloud.
for name in [name for name in os.environ if name.startswith(("AWS_", "GOOGLE_", "CLOUDSDK_"))]:
    del os.environ[name]
os.environ.update(
    OMP_NUM_THREADS="1",  # the tests run side by side
    NO_GCE_CHECK="true",
    AWS_EC2_METADATA_DISABLED="true",
    AWS_ACCESS_KEY_ID="test",
    AWS_SECRET_ACCESS_KEY="test",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_CONFIG_FILE=os.devnull,
    AWS_SHARED_CREDENTIALS_FILE=os.devnull,
    no_proxy=",".join(filter(None, ("localhost,127.0.0.1", os.environ.get("no_proxy")))),
)


def reserve_port():
    """A loopback port that refuses connections for as long as the socket is open."""
    holder = socket.socket()
    holder.bind(("127.0.0.1", 0))
    return holder


GCS_PORT, S3_PORT = reserve_port(), reserve_port()
os.environ["STORAGE_EMULATOR_HOST"] = f"http://127.0.0.1:{GCS_PORT.getsockname()[1]}"
os.environ["AWS_ENDPOINT_URL"] = f"http://127.0.0.1:{S3_PORT.getsockname()[1]}"


@contextmanager
def server(reserved, folder, module, *arguments):
    host, port = reserved.getsockname()
    reserved.close()
    command = [sys.executable, "-m", module, *arguments, "--host", host, "--port", str(port)]
    with open(folder / "log", "w") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
    try:
        while not is_listening(host, port):
            assert process.poll() is None, (folder / "log").read_text()
            time.sleep(0.05)
        yield
    finally:
        process.kill()
        process.wait()


def is_listening(host, port):
    with socket.socket() as probe:
        return probe.connect_ex((host, port)) == 0


@pytest.fixture(scope="session")
def gcs_server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gcs")
    with server(GCS_PORT, folder, "gcp_storage_emulator", "start", "--in-memory"):
        yield


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    with server(S3_PORT, tmp_path_factory.mktemp("s3"), "moto.server"):
        yield


@pytest.fixture
def gcs(gcs_server):
    """The URL of a new, empty bucket on gcp-storage-emulator."""
    from morph.pipelines.storage.stores import store_for

    name = f"test-{uuid.uuid4().hex}"
    store_for("gs://").client.create_bucket(name, project="test")
    return f"gs://{name}"


@pytest.fixture
def s3(s3_server):
    """The URL of a new, empty bucket on moto."""
    from morph.pipelines.storage.stores import store_for

    name = f"test-{uuid.uuid4().hex}"
    store_for("s3://").client.create_bucket(Bucket=name)
    return f"s3://{name}"


@pytest.fixture(params=["disk", "gcs", "s3"])
def anywhere(request, tmp_path):
    """An empty folder on each kind of storage in turn."""
    if request.param == "disk":
        (tmp_path / "disk").mkdir()
        return str(tmp_path / "disk")
    return request.getfixturevalue(request.param)
