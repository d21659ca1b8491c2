"""What disks, buckets and compressors really do."""

import bz2
import gzip
import lzma
import os
import random
from compression import zstd

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from morph import MorphError
from morph.pipelines import AnnotatedFolder, storage
from morph.pipelines.storage import buckets
from morph.pipelines.storage.stores import store_for
from tests.pipelines.annotate.test_annotate import annotate, prose

COMPRESSORS = {
    ".gz": gzip.compress,
    ".bz2": bz2.compress,
    ".xz": lzma.compress,
    ".zst": zstd.compress,
}


def content_of(path):
    with storage.open_stream(str(path)) as stream:
        return stream.read()


@pytest.mark.parametrize("suffix", COMPRESSORS)
@settings(max_examples=25)
@given(
    st.lists(
        st.tuples(st.binary(max_size=30), st.sampled_from([0, 4, 512])), min_size=1, max_size=4
    ),
    st.floats(0, 0.99),
)
def test_every_stream_of_an_archive_is_read_or_refused(tmp_path_factory, suffix, streams, where):
    path = tmp_path_factory.getbasetemp() / f"streams{suffix}"
    packed = b"".join(COMPRESSORS[suffix](data) + bytes(padding) for data, padding in streams)
    path.write_bytes(packed)
    assert content_of(path) == b"".join(data for data, _ in streams)
    last = COMPRESSORS[suffix](b"the last stream")
    for damaged in (last[: 1 + int(where * (len(last) - 1))], b"\x01" + last[1:]):
        path.write_bytes(packed + damaged)
        with pytest.raises(MorphError, match="truncated or damaged"):
            content_of(path)


def test_a_long_zstd_window_is_read(tmp_path):
    compressor = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    (tmp_path / "a.zst").write_bytes(compressor.compress(b"kissa") + compressor.flush())
    assert content_of(tmp_path / "a.zst") == b"kissa"


def names(pattern):
    return [file.name.rpartition("corpus/")[2] for file in storage.expand([pattern])]


def test_wildcards_skip_temporary_names(anywhere):
    for name in ("a.txt", "b/c.txt", "_temporary/0/a.txt", "_d.txt"):
        storage.write_bytes(storage.join(anywhere, "corpus", name), b"x")
    assert names(f"{anywhere}/corpus/**/*.txt") == ["a.txt", "b/c.txt"]
    assert names(f"{anywhere}/corpus/*") == ["a.txt", "b/c.txt"]
    assert names(f"{anywhere}/c*/_*") == ["_d.txt", "_temporary/0/a.txt"]


def test_globs_end_at_loops_and_keep_broken_links(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    storage.write_bytes("corpus/a.txt", b"x")
    for name, target in (("here", "."), ("again", "."), ("b.txt", "../unmounted")):
        os.symlink(target, f"corpus/{name}")
    for pattern in ("**/*.txt", "corpus/*.txt", "*/../corpus/**/*.txt"):
        assert names(pattern) == ["a.txt", "b.txt"]


@pytest.fixture(params=["gcs", "s3"])
def bucket(request):
    return request.getfixturevalue(request.param)


def test_a_folder_s_marker_is_no_file(bucket):
    storage.write_bytes(f"{bucket}/corpus", b"")
    with pytest.raises(MorphError, match="no file matches"):
        names(f"{bucket}/corpus")
    for name, content in (("a.txt", b"x"), ("b_$folder$", b"")):
        storage.write_bytes(f"{bucket}/corpus/{name}", content)
    assert names(f"{bucket}/corpus") == ["a.txt"]


def put_gzipped(url, data):
    name, _, key = url.partition("://")[2].partition("/")
    client = store_for(url).client
    if url.startswith("s3"):
        client.put_object(Bucket=name, Key=key, Body=gzip.compress(data), ContentEncoding="gzip")
    else:
        blob = client.bucket(name).blob(key)
        blob.content_encoding = "gzip"
        blob.upload_from_string(gzip.compress(data))


def test_gzip_content_encoding_is_undone(bucket, tmp_path):
    text = prose(40).encode()
    for name, data in (("a.txt", text), ("b.txt.gz", text), ("c.txt.gz", gzip.compress(text))):
        put_gzipped(f"{bucket}/{name}", data)
        assert content_of(f"{bucket}/{name}") == text
    (tmp_path / "a.txt").write_bytes(text)
    assert annotate(f"{bucket}/a.txt", tmp_path / "remote", "--shard-size", 900) == 0
    assert annotate(tmp_path / "a.txt", tmp_path / "local") == 0
    remote, local = (AnnotatedFolder(tmp_path / name) for name in ("remote", "local"))
    assert remote.read(["form", "sentence"]) == local.read(["form", "sentence"])
    assert len(remote.shards) > 5


def test_a_file_replaced_while_it_is_open_is_not_read_mixed(s3, monkeypatch):
    monkeypatch.setattr(buckets, "BUCKET_READ_BYTES", 10)
    storage.write_bytes(path := f"{s3}/a.txt", b"a" * 1_000_000)
    with storage.open_raw(path) as file:
        file.read(10)
        storage.write_bytes(path, b"b" * 1_000_000)
        with pytest.raises(MorphError, match="changed"):
            file.read()


def test_every_read_from_gcs_names_its_generation(gcs, monkeypatch):
    # The emulator ignores the condition, so the requests themselves are checked.
    storage.write_bytes(path := f"{gcs}/a.txt", b"a" * 1_000_000)
    session, urls = store_for(gcs).client._http, []
    request = session.request
    with storage.open_raw(path) as file:
        monkeypatch.setattr(
            session, "request", lambda *a, **k: urls.append(a[1]) or request(*a, **k)
        )
        assert len(file.read()) == 1_000_000
    assert len(urls) > 1 and all("ifGenerationMatch=" in url for url in urls)


def test_one_s3_object_needs_no_listing(s3, tmp_path, monkeypatch):
    storage.write_bytes(f"{s3}/a.txt", b"Kissa.")
    for method in ("list_objects_v2", "get_paginator"):
        monkeypatch.setattr(store_for(s3).client, method, None)
    assert annotate(f"{s3}/a.txt", tmp_path / "out") == 0


def test_a_large_object_goes_up_in_parts_whole_or_not_at_all(bucket, monkeypatch):
    monkeypatch.setattr(buckets, "UPLOAD_PART_BYTES", 5 << 20)
    block = random.Random(0).randbytes(1 << 20)
    with pytest.raises(ZeroDivisionError), storage.create(f"{bucket}/half") as sink:
        sink.writelines([block] * 11)
        raise ZeroDivisionError
    assert not storage.exists(f"{bucket}/half")
    with storage.create(f"{bucket}/whole") as sink:
        sink.writelines([block] * 11)
        assert not sink.held.getvalue()
    assert storage.read_bytes(f"{bucket}/whole") == block * 11


def test_credentials_in_a_url_are_refused_unseen():
    with pytest.raises(MorphError) as refusal:
        storage.expand(["s3://key:hunter2@bucket/a.txt"])
    assert "hunter2" not in str(refusal.value)
