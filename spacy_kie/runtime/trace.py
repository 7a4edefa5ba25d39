"""Trace a torch network into an ONNX graph that holds no weights."""

import inspect
import io
import warnings
from collections.abc import Mapping
from typing import Any

import onnx

from ..models.torch_backend import build_network


def trace(state: Mapping[str, Any]) -> bytes:
    """The graph of a `TorchBackend`'s network, with each weight as a further, named input."""
    settings = dict(state["settings"])
    if "rank" in settings:
        settings["rank"] = 0  # the deltas are merged into the weights
    network = build_network(state["network"], settings).eval()
    import torch

    for parameter in network.parameters():
        torch.nn.init.normal_(parameter, std=0.02)  # equal ones would be merged into one input
    example = network.example()
    names = list(inspect.signature(network.forward).parameters)
    free_axes = {
        name: {axis: f"{name}_{axis}" for axis in range(array.ndim)}
        for name, array in zip(names, example, strict=True)
    }
    buffer = io.BytesIO()
    # The tracing exporter, though deprecated, is the one that keeps LSTMs and weights' names.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network,
            example,
            buffer,  # type: ignore[arg-type]
            input_names=names,
            output_names=["output"],
            dynamic_axes=free_axes | {"output": {0: "rows"}},
            export_params=False,
            do_constant_folding=False,
            opset_version=20,
            dynamo=False,
        )
    model = onnx.load_from_string(buffer.getvalue())
    onnx.helper.strip_doc_string(model)  # they hold paths of the machine that traced it
    return model.SerializeToString()
