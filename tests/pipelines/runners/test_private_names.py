"""What we take for granted of Beam's private names. A failure here names the module to mend."""

import inspect
import zipfile
from pathlib import Path

import apache_beam as beam
import pytest
from apache_beam.options import pipeline_options
from apache_beam.runners import common
from apache_beam.runners.dask import overrides, transform_evaluator
from apache_beam.runners.dataflow import dataflow_runner
from apache_beam.runners.dataflow.internal import apiclient
from apache_beam.runners.portability.fn_api_runner import execution, fn_runner, translations

from morph.pipelines.runners.own_wheel import write_wheel

BEAM = f"Beam {beam.__version__} has changed this: mend runners/beam_internals.py"
DASK = f"Beam {beam.__version__} has changed this: mend runners/dask_patch.py"


@pytest.mark.parametrize(
    ("owner", "name", "parameters"),
    [
        (fn_runner.FnApiRunner, "_get_bundle_manager", "self bundle_context_manager"),
        (fn_runner.FnApiRunner, "get_cache_token_generator", "static"),
        (fn_runner.BundleManager, "process_bundle", "self inputs expected_outputs"),
        (execution.BundleContextManager, "get_buffer", "self buffer_id transform_id"),
        (execution.ListBuffer, "partition", "self n"),
        (translations.Stage, "is_stateful", "self"),
        (pipeline_options, "_BeamArgumentParser", ""),
        (pipeline_options.PipelineOptions, "_add_argparse_args", "parser"),
        (apiclient.DataflowApplicationClient, "list_messages", "self job_id"),
    ],
)
def test_beam_has_what_we_call(owner, name, parameters):
    assert hasattr(owner, name), BEAM
    found, expected = list(inspect.signature(getattr(owner, name)).parameters), parameters.split()
    assert found[: len(expected)] == expected, BEAM


def test_beam_has_the_attributes_that_we_read():
    assert "self._runner =" in inspect.getsource(dataflow_runner.DataflowPipelineResult), BEAM
    assert "_tagged_with_step" in Path(common.__file__).with_name("common.py").read_text(), BEAM


def test_dask_s_translations_are_replaced_for_one_job():
    table = getattr(transform_evaluator, "TRANSLATIONS", {})
    keys = [getattr(overrides, name, None) for name in ("_Reshuffle", "_GroupByKeyOnly")]
    assert None not in keys and table.get(keys[1]) is transform_evaluator.GroupByKey, DASK
    from morph.pipelines.runners.dask_patch import spread_shuffles

    before = dict(table)
    with spread_shuffles():
        assert all(table[key] is not before.get(key) for key in keys), DASK
    assert table == before


def test_workers_of_another_platform_get_no_machine_code(tmp_path):
    wheel = write_wheel(tmp_path, "linux_mips")
    names = zipfile.ZipFile(wheel).namelist()
    assert wheel.name.endswith("-py3-none-any.whl")
    assert "morph/pipelines/cli/annotate.py" in names
    assert not [name for name in names if name.endswith((".bin", ".pyc"))]
