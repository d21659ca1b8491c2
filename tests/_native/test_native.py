"""Kernels as stored machine code."""

import subprocess
import sys
from typing import NamedTuple

import numpy as np
import pytest

from morph._native import compiler, loader
from tests.pipelines.annotate.test_annotate import CONLLU, MALFORMED, prose

SCALE = 3
PROGRAM = """
import sys
import numpy as np
from morph._native.loader import kernel

STEP = {step}

def stepped(number):
    return number + STEP

@kernel
def first(numbers):
    return stepped(numbers[0])

print(first(np.array([10])), "numba" in sys.modules)
"""


class Tables(NamedTuple):
    weights: np.ndarray
    totals: np.ndarray


@loader.kernel
def weigh(tables, rows, factor, negated):
    for row in range(len(rows)):
        tables.totals[row] = tables.weights[rows[row], 1] * (-factor if negated else factor)
    return len(rows) * SCALE, tables.totals[0], negated


@loader.kernel
def half(tables, row):
    return tables.weights[row, 1] / 2


class Grid(NamedTuple):
    cells: loader.Rows


@loader.kernel
def last_of(grid, row):
    return grid.cells[row, grid.cells.shape[1] - 1]


@loader.kernel
def refuse(number):
    if number:
        raise ValueError


def test_every_kind_of_argument_and_result():
    tables = Tables(np.arange(8, dtype=np.int16).reshape(4, 2), np.zeros(2, np.float32))
    assert weigh(tables, np.array([3, 9, 1, 9], np.int32)[::2], 0.5, True) == (6, -3.5, True)
    assert tables.totals.tolist() == [-3.5, -1.5]
    assert [half(tables, 2), half(tables, 2), half(tables, 3)] == [2.5, 2.5, 3.5]
    assert weigh(tables, np.array([2], np.uint8), np.int32(2), False) == (3, 10, False)


def test_each_layout_gets_its_own_code():
    weights = np.arange(16, dtype=np.int16).reshape(4, 4)
    views = [weights, weights.T, weights[::2], weights.astype(np.int32), weights] * 2
    assert [half(Tables(view, view), 1) for view in views] == [view[1, 1] / 2 for view in views]


def test_a_call_keeps_no_reference():
    tables = Tables(np.zeros((1, 2), np.int16), np.zeros(1, np.float32))
    before = sys.getrefcount(tables), sys.getrefcount(tables.weights)
    half(tables, 0)
    assert (sys.getrefcount(tables), sys.getrefcount(tables.weights)) == before


def test_a_compiled_width_is_not_used_for_another():
    cells = np.arange(12, dtype=np.int32)
    assert [last_of(Grid(cells.reshape(-1, width)), 1) for width in (2, 3, 2)] == [3, 5, 3]


def test_numba_keeps_its_negative_indices_for_others():
    import numba

    with compiler.indexing_from_start():
        pass
    assert numba.njit(lambda numbers, index: numbers[index])(np.arange(3), -1) == 2


def test_an_exception_is_not_lost():
    assert refuse(0) is None
    with pytest.raises(RuntimeError, match="refuse"):
        refuse(1)


def test_code_is_compiled_again_only_if_changed_or_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))

    def run(step, comment=""):
        command = [sys.executable, "-c", comment + PROGRAM.format(step=step)]
        return subprocess.check_output(command, text=True).split()

    assert run(1) == ["11", "True"]
    assert run(1, "# moves every line\n") == ["11", "False"]
    [stored] = (tmp_path / "morph").iterdir()
    stored.write_bytes(stored.read_bytes()[:-50])
    assert run(1) == ["11", "True"]
    assert run(2) == ["12", "True"]


def test_the_build_compiles_all_that_a_job_needs(tmp_path, monkeypatch):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.txt").write_text(prose(300) + "a" * 5000)
    (tmp_path / "in" / "b.conllu").write_text(CONLLU + MALFORMED)
    (tmp_path / "in" / "c.jsonl").write_text('{"text": "Zwyrtäsivät"}\n{"text": ""}\n')
    (tmp_path / "in" / "d.txt").write_text("a")
    subprocess.run(
        [sys.executable, "-m", "morph.pipelines.warm_up", tmp_path / "morph"], check=True
    )
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    built = set((tmp_path / "morph").iterdir())
    command = [sys.executable, "-c", "from morph.pipelines.cli import main; exit(main())"]
    for model, layout, status in (("fi", "nested", 0), ("pl", "compact", 3)):  # foreign to pl
        flags = ["--model", model, "--layout", layout, "--max-rejects=2", "--disambiguate"]
        job = ["annotate", tmp_path / "in", "--output", tmp_path / model, *flags]
        assert subprocess.run([*command, *job]).returncode == status
    assert set((tmp_path / "morph").iterdir()) == built
