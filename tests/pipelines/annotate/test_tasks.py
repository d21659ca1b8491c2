"""How files are divided into tasks."""

from hypothesis import given, settings
from hypothesis import strategies as st

from morph.pipelines.annotate.tasks import LARGEST_SHARD, choose_shard_size, plan_tasks
from morph.pipelines.readers import InputOptions
from morph.pipelines.storage import File


def plan(sizes, ending=".txt", shard_size=None, encoding="utf-8"):
    files = [File(f"/{i}{ending}", f"{i}{ending}", size, "") for i, size in enumerate(sizes)]
    options = InputOptions(encoding=encoding)
    return plan_tasks(files, options, choose_shard_size(files, shard_size), "/out")


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.integers(0, 50_000), min_size=1, max_size=20), st.integers(500, 60_000))
def test_tasks_cover_every_byte_once_and_in_order(sizes, shard_size):
    tasks = plan(sizes, shard_size=shard_size)
    keys = [(task.number, task.piece) for task in tasks]
    assert keys == sorted(set(keys))
    read = {}
    for task in tasks:
        size = 0
        for span in task.spans:
            end = sizes[int(span.source[:-4])] if span.end is None else span.end
            assert span.start == read.get(span.source, 0)
            read[span.source] = end
            size += end - span.start
        assert size <= shard_size
    assert list(read.items()) == [(f"{i}.txt", size) for i, size in enumerate(sizes)]


def test_ten_thousand_small_files_make_a_few_shards():
    assert 2 <= len(plan([2000] * 10_000)) <= 16


def test_a_huge_file_is_cut_into_even_ranges():
    assert len(plan([1000 * LARGEST_SHARD])) == 1000


def test_compressed_files_are_unpacked_only_when_too_few_to_share_out():
    [task] = plan([10**9], ".conllu.gz")
    assert task.unpack_to == "/out/_unpacked/000000.conllu"
    assert all(task.is_stream and not task.unpack_to for task in plan([10**9] * 100, ".txt.gz"))


def test_other_encodings_are_read_as_streams():
    for ending in (".txt", ".txt.gz"):
        [task] = plan([10**9], ending, encoding="utf-16")
        assert task.is_stream and not task.unpack_to
