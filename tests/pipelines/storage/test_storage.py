import bz2
import gzip
import lzma
import os
import random
import subprocess
import sys
import tracemalloc
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from morph import MorphError
from morph.pipelines import storage

COMPRESSORS = {
    ".gz": gzip.compress,
    ".bz2": bz2.compress,
    ".xz": lambda data: lzma.compress(data, preset=0),
    ".zst": lambda data: pa.compress(data, "zstd", asbytes=True),
}
TEXT = " ".join(f"sana{random.Random(n).random()}" for n in range(2000)).encode()
TREE = ["a.txt", "b [1].txt", "c.conllu", "sub/d.txt", "sub/deep/e.txt", "subway.txt"]
HIDDEN = [".DS_Store", "_SUCCESS", "sub/.git/f.txt"]


def names(root, *patterns):
    files = storage.expand(storage.join(root, pattern) for pattern in patterns)
    return [file.name.removeprefix(root + "/") for file in files]


def read_all(path):
    with storage.open_stream(str(path)) as stream:
        return b"".join(iter(lambda: stream.read(4096), b""))


def test_patterns_mean_the_same_everywhere(anywhere):
    for name in TREE + HIDDEN:
        storage.write_bytes(storage.join(anywhere, name), name.encode())
    assert names(anywhere, "") == TREE
    assert names(anywhere, "sub") == names(anywhere, "sub/") == ["sub/d.txt", "sub/deep/e.txt"]
    assert names(anywhere, "*.txt") == ["a.txt", "b [1].txt", "subway.txt"]
    assert names(anywhere, "**/*.txt") == [name for name in TREE if name.endswith(".txt")]
    assert names(anywhere, "su?") == ["sub/d.txt", "sub/deep/e.txt"]
    assert names(anywhere, "b [1].txt") == ["b [1].txt"]
    assert names(anywhere, "c.conllu", "[ac].*") == ["c.conllu", "a.txt"]
    assert [file.name for file in storage.list_folder(anywhere)] == sorted(TREE + HIDDEN)
    for nothing in ("a", "*.gz", "missing/"):
        with pytest.raises(MorphError, match="no file matches"):
            names(anywhere, "a.txt", nothing)


def test_the_mark_changes_with_content_of_the_same_size(anywhere):
    path = storage.join(anywhere, "a.txt")
    storage.write_bytes(path, b"yksi")
    [before] = storage.expand([path])
    storage.write_bytes(path, b"viis")
    [after] = storage.expand([path])
    assert before.size == after.size == 4
    assert before.modified != after.modified


def test_ranges(anywhere):
    path = storage.join(anywhere, "a.txt")
    storage.write_bytes(path, TEXT)
    for start, stop in [(0, 0), (0, 1), (7, 20000), (len(TEXT) - 1, 10**6), (len(TEXT), 10**6)]:
        with storage.open_raw(path) as file:
            file.seek(start)
            assert file.read(stop - start) == TEXT[start:stop]


def test_empty_files(anywhere):
    path = storage.join(anywhere, "_SUCCESS")
    storage.write_bytes(path, b"")
    assert storage.exists(path)
    assert storage.read_bytes(path) == read_all(path) == b""
    storage.delete([path, path])
    assert not storage.exists(path)


def test_parquet_round_trip(anywhere):
    path, table = storage.join(anywhere, "new", "a.parquet"), pa.table({"form": ["kissa", "kot"]})
    with storage.create(path) as sink:
        pq.write_table(table, sink)
    with storage.open_raw(path) as file:
        assert pq.ParquetFile(file).read() == table


@pytest.mark.parametrize("failure", [ValueError, KeyboardInterrupt])
def test_a_failed_write_leaves_what_was_there(anywhere, failure):
    path = storage.join(anywhere, "a.txt")
    storage.write_bytes(path, b"old")
    with pytest.raises(failure), storage.create(path) as sink:
        sink.write(TEXT)
        sink.close()
        raise failure
    assert [file.name for file in storage.list_folder(anywhere)] == ["a.txt"]
    assert storage.read_bytes(path) == b"old"


def test_writing_keeps_links_permissions_and_pipes(tmp_path):
    private, link, pipe = tmp_path / "private", tmp_path / "link", tmp_path / "pipe"
    private.touch(mode=0o600)
    link.symlink_to(private)
    storage.write_bytes(str(link), b"new")
    assert (private.read_bytes(), private.stat().st_mode & 0o777) == (b"new", 0o600)
    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        storage.write_bytes(str(pipe), b"through")
        assert reader.read() == b"through"


def test_running_out_of_room_names_the_file(tmp_path):
    script = """
import resource, sys
from morph import MorphError
from morph.pipelines import storage
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
try:
    storage.write_bytes(sys.argv[1], bytes(2000))
except MorphError as error:
    print(error)
"""
    path = tmp_path / "shard"
    output = subprocess.check_output([sys.executable, "-B", "-c", script, path], text=True)
    assert output == f"{path}: cannot write: File too large\n"
    assert not list(tmp_path.iterdir())


def test_compressed_files_stream_from_anywhere(anywhere):
    for suffix, compress in COMPRESSORS.items():
        path = storage.join(anywhere, "a.txt" + suffix.upper())
        storage.write_bytes(path, compress(TEXT) + compress(b" loppu"))  # as `cat` joins them
        assert read_all(path) == TEXT + b" loppu"
        [file] = storage.expand([path])
        assert file.compression == suffix


@pytest.mark.parametrize("suffix", COMPRESSORS)
@settings(max_examples=25)
@given(share=st.floats(0, 1, exclude_max=True), from_end=st.integers(1, 12))
def test_any_truncation_is_an_error(tmp_path_factory, suffix, share, from_end):
    archive, path = COMPRESSORS[suffix](TEXT), tmp_path_factory.getbasetemp() / f"cut{suffix}"
    for size in (int(share * len(archive)), len(archive) - from_end):
        path.write_bytes(archive[:size])
        with pytest.raises(MorphError, match=f"cut{suffix}: the {suffix} archive is truncated"):
            read_all(path)


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_decompression_takes_bounded_memory(tmp_path, suffix):
    path = tmp_path / f"zeros{suffix}"
    path.write_bytes(COMPRESSORS[suffix](bytes(4 << 20)) * 10)
    with storage.open_stream(str(path)) as stream:
        tracemalloc.start()
        total = sum(len(block) for block in iter(lambda: stream.read(1 << 20), b""))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert total == 40 << 20
    assert peak < 12 << 20


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_a_misnamed_archive_is_named(tmp_path, suffix):
    (tmp_path / "a.txt").write_bytes(COMPRESSORS[suffix](TEXT))
    with pytest.raises(MorphError, match=f"ends in {suffix}"):
        read_all(tmp_path / "a.txt")


def test_links_are_followed_once(tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "far").mkdir()
    (tmp_path / "far" / "a.txt").write_text("a")
    (tmp_path / "in" / "far").symlink_to(tmp_path / "far")
    (tmp_path / "in" / "loop").symlink_to(tmp_path / "in")
    assert names(str(tmp_path), "in", "far") == ["in/far/a.txt"]


def test_what_cannot_be_read_is_explained(tmp_path, gcs, s3):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(MorphError, match="not a regular file"):
        names(str(tmp_path), "pipe")
    with pytest.raises(MorphError, match="only local paths, gs:// and s3://"):
        storage.expand(["ftp://localhost/a.txt"])
    for root in (str(tmp_path), gcs, s3, gcs + "-missing", s3 + "-missing"):
        with pytest.raises(MorphError, match=f"^{root}/a.txt: [^\n]+$"):
            storage.read_bytes(root + "/a.txt")
    with pytest.raises(MorphError, match="cannot write.*NoSuchBucket"):
        storage.write_bytes(s3 + "-missing/a.txt", b"a")


@pytest.mark.parametrize("bucket", ["gcs", "s3"])
def test_fetch(request, bucket):
    root = request.getfixturevalue(bucket)
    for name in ("model/a", "model/sub/b", "model.tsv"):
        storage.write_bytes(storage.join(root, name), name.encode())
    assert Path(storage.fetch(root + "/model"), "sub/b").read_text() == "model/sub/b"
    assert Path(storage.fetch(root + "/model.tsv")).read_text() == "model.tsv"
    assert storage.fetch("fi") == "fi"
    with pytest.raises(MorphError, match="no such file or folder"):
        storage.fetch(root + "/mod")
