"""How files are divided into units and tasks."""

import gzip
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from morph.pipelines import storage
from morph.pipelines.annotate import units
from morph.pipelines.annotate.tasks import splitting_of, tasks_of
from morph.pipelines.annotate.units import (
    LARGEST_SHARD,
    choose_shard_size,
    places_between,
    plan_units,
)
from morph.pipelines.readers import InputOptions
from morph.schemas.output import SHARD_NAME, shard_stem

PROPERTY = settings(max_examples=200)


def plan(sizes, shard_size=None):
    files = [storage.File(f"/{i}.txt", f"{i}.txt", size, "") for i, size in enumerate(sizes)]
    size = choose_shard_size(sum(map(units.weight, files)), shard_size)
    shares = plan_units(files, [], "", size, size, lambda _: units.RANGES)
    return [task for share in shares for task in tasks_of(share, size)]


@PROPERTY
@given(st.lists(st.integers(0, 50_000), min_size=1, max_size=20), st.integers(500, 60_000))
def test_tasks_cover_every_byte_once_and_in_order(sizes, shard_size):
    tasks = plan(sizes, shard_size=shard_size)
    keys = [(task.unit.place, task.piece) for task in tasks]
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


@pytest.mark.parametrize(
    ("name", "encoding", "alone", "among_many"),
    [
        ("a.txt", "utf-8", units.RANGES, units.RANGES),
        ("a.conllu.gz", "utf-8", units.COPY, units.STREAM),
        ("a.txt", "utf-16", units.STREAM, units.STREAM),
        ("a.txt.gz", "utf-16", units.STREAM, units.STREAM),
        ("a.csv", "utf-16", units.SPOOL, units.STREAM),
    ],
)
def test_a_file_is_unpacked_only_when_too_few_are_like_it(
    tmp_path, name, encoding, alone, among_many
):
    content = "text\n".encode(encoding)
    (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith("gz") else content)
    [file] = storage.expand([str(tmp_path / name)])
    splitting = partial(splitting_of, file, InputOptions(encoding=encoding))
    assert (splitting(units.weight(file)), splitting(10**9)) == (alone, among_many)


@PROPERTY
@given(st.lists(st.tuples(st.floats(0, 1), st.sampled_from([1, 1, 2, 30])), max_size=20))
def test_new_places_sort_between_their_neighbours(insertions):
    places = []
    for where, count in insertions:
        at = round(where * len(places))
        places[at:at] = places_between(places[at - 1] if at else None, [*places, None][at], count)
    names = [f"{shard_stem(place, piece)}.parquet" for place in places for piece in (0, 999_999)]
    assert names == sorted(set(names)) and all(map(SHARD_NAME.fullmatch, names))


@pytest.mark.parametrize("newest_last", [True, False])
def test_daily_additions_at_one_place_keep_names_short(newest_last):
    bounds = ["000000", "000001"]
    for _ in range(4000):
        [bounds[not newest_last]] = places_between(*bounds, 1)
    assert max(map(len, bounds)) == 10
