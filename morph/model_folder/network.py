"""Runs a model's network by ONNX Runtime."""

import os
from collections.abc import Callable

from morph.arrays.ragged import Table

Network = Callable[..., Table]  # arrays in, in the order of the module's `forward`; one array out
HALF = ".half"  # ends the name of a weight that is stored in 16 bits


def onnx_network(model: bytes) -> Network:
    # ONNX Runtime would otherwise keep a device id and usage events to send to its makers.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1  # a worker has one core
    options.enable_mem_pattern = False  # it would keep a plan for every batch size
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    names = [each.name for each in session.get_inputs()]
    return lambda *arrays: session.run(None, dict(zip(names, arrays, strict=True)))[0]
