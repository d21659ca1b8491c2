import pytest

from tests.pipelines.readers.reading import items_of, rows_of


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    folder = tmp_path_factory.mktemp("input")
    return lambda name, *content, **options: rows_of(items_of(folder / name, *content, **options))
