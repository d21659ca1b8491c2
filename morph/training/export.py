"""From a torch module to an ONNX file."""

import io
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import onnx
import torch
from onnx import numpy_helper

from morph.arrays.ragged import Table
from morph.errors import MorphError
from morph.guessers.torch_backend import as_network
from morph.model_folder.network import HALF, onnx_network

LARGE_TABLE = 100_000
TOLERANCE = 1e-3


def export_onnx(
    module: torch.nn.Module,
    example: Sequence[Table],
    varying_axes: Sequence[int] = (0,),
    half: bool = True,
) -> bytes:
    """The module as ONNX, checked against torch on the example inputs."""
    module.cpu().eval()
    for weight in module.state_dict().values():
        if weight.is_floating_point():
            weight.copy_(weight.half())
    names = [f"input{index}" for index in range(len(example))]
    axes = {
        name: {
            axis: f"{name}_axis{axis}" if axis else "rows"
            for axis in varying_axes
            if axis < each.ndim
        }
        for name, each in zip(names, example, strict=True)
    }
    stream = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module,
            tuple(map(torch.from_numpy, example)),
            stream,  # type: ignore[arg-type]
            input_names=names,
            dynamic_axes=axes,
            do_constant_folding=False,  # weights keep their names, for `torch_network`
            opset_version=17,
            dynamo=False,
        )
    exported = onnx.load_from_string(stream.getvalue())
    for node in exported.graph.node:
        node.ClearField("doc_string")  # it would name the folders of this machine
    model = (_with_half_weights(exported) if half else exported).SerializeToString()
    difference = np.abs(onnx_network(model)(*example) - as_network(module)(*example)).max()
    if not difference <= TOLERANCE:
        raise MorphError(f"the exported network differs from torch's by {difference:g}")
    return model


def quantized(model: bytes, samples: Sequence[Table]) -> bytes:
    """A network of one input in 8 bits, with its ranges fixed by the samples.

    Ranges that followed each batch would make a result depend on what else is in the batch.
    """
    from onnxruntime import quantization  # only now is its telemetry off

    inputs = ({"input0": sample} for sample in samples)
    with tempfile.TemporaryDirectory() as scratch:
        plain, small = Path(scratch, "plain.onnx"), Path(scratch, "small.onnx")
        plain.write_bytes(model)
        quantization.quant_pre_process(plain, plain, skip_symbolic_shape=True)
        quantization.quantize_static(
            plain,
            small,
            SimpleNamespace(get_next=lambda: next(inputs, None)),
            op_types_to_quantize=["Conv", "Relu", "Add", "Pad", "MaxPool", "Concat"],
            per_channel=True,
            reduce_range=True,  # or sums overflow on some processors and not on others
            activation_type=quantization.QuantType.QUInt8,
        )
        return small.read_bytes()


def _with_half_weights(model: onnx.ModelProto) -> onnx.ModelProto:
    graph = model.graph
    for weight in graph.initializer:
        if weight.data_type == onnx.TensorProto.FLOAT:
            name, values = weight.name, numpy_helper.to_array(weight).astype(np.float16)
            weight.CopyFrom(numpy_helper.from_array(values, name + HALF))
            users = [index for index, node in enumerate(graph.node) if name in node.input]
            place = 0
            if values.size > LARGE_TABLE and [graph.node[i].op_type for i in users] == ["Gather"]:
                # Only the rows that are looked up are widened, so the table stays small in memory.
                lookup, place = graph.node[users[0]], users[0] + 1
                name, lookup.input[0] = lookup.output[0], name + HALF
                lookup.output[0] = name + HALF
            cast = onnx.helper.make_node("Cast", [name + HALF], [name], to=onnx.TensorProto.FLOAT)
            graph.node.insert(place, cast)
    return model
