"""Runs a model's network, by ONNX Runtime or, on request, by torch."""

import os
from collections.abc import Callable
from typing import Any

from morph.errors import MorphError
from morph.trie import Table

Network = Callable[..., Table]  # arrays in, in the order of the module's `forward`; one array out
BACKENDS = ("onnx", "torch")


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


def load_network(model: bytes, backend: str, build_module: Callable[[], Any]) -> Network:
    """`build_module` makes the torch module that was exported; only that backend calls it."""
    if backend == "onnx":
        return onnx_network(model)
    try:
        from morph.training.export import torch_network
    except ImportError as error:
        raise MorphError(f"the torch backend needs morph's `train` extra ({error})") from error
    return torch_network(model, build_module())
