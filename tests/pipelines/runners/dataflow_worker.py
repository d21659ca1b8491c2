"""Plays a Dataflow worker: runs a staged pipeline with whatever morph this Python has."""

import sys
from pathlib import Path

from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.portability.api import beam_runner_api_pb2
from apache_beam.runners.portability.fn_api_runner.fn_runner import FnApiRunner
from apache_beam.transforms.environments import EmbeddedPythonEnvironment

pipeline = beam_runner_api_pb2.Pipeline.FromString(Path(sys.argv[1]).read_bytes())
embedded = EmbeddedPythonEnvironment.default().to_runner_api(None)
for environment in pipeline.components.environments.values():
    environment.CopyFrom(embedded)
FnApiRunner().run_via_runner_api(pipeline, PipelineOptions([]))
assert Path(sys.modules["morph"].__file__).is_relative_to(sys.prefix)
