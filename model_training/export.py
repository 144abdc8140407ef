"""Writes a network as the ONNX file that a stage loads, with its trainable weights beside it."""

import io
import json
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import onnx
import torch
from safetensors.torch import load_file, save

from roadcast_core.errors import RoadcastError
from roadcast_core.files import whole_file
from roadcast_core.models import METADATA_KEY, MODEL_FORMAT

OPSET = 17


def export(
    network: torch.nn.Module,
    example: Mapping[str, torch.Tensor],
    outputs: Sequence[str],
    path: Path,
    *,
    name: str,
    features: Sequence[str],
    settings: Mapping[str, Any],
) -> None:
    """The first axis of every input and output may have any length."""
    graph = io.BytesIO()
    with warnings.catch_warnings():
        # Tracing warns about every LSTM; each model's tests compare the file with PyTorch instead.
        warnings.simplefilter("ignore")
        torch.onnx.export(
            network.eval(),
            tuple(example.values()),
            graph,  # type: ignore[arg-type]
            input_names=list(example),
            output_names=list(outputs),
            dynamic_axes={tensor: {0: f"{tensor}_rows"} for tensor in (*example, *outputs)},
            opset_version=OPSET,
            dynamo=False,
        )
    with whole_file(path.with_suffix(".safetensors")) as partial:
        partial.write_bytes(save({key: value.contiguous().clone() for key, value in network.state_dict().items()}))
    write_model(onnx.load_from_string(graph.getvalue()), path, name=name, features=features, settings=settings)


def write_model(
    model: onnx.ModelProto, path: Path, *, name: str, features: Sequence[str], settings: Mapping[str, Any]
) -> None:
    """Save a graph with the metadata that `roadcast_core.models.Model` checks."""
    metadata = {"format": MODEL_FORMAT, "name": name, "features": list(features), "settings": dict(settings)}
    onnx.helper.set_model_props(model, {METADATA_KEY: json.dumps(metadata)})
    with whole_file(path) as partial:
        partial.write_bytes(model.SerializeToString())


def load_weights(network: torch.nn.Module, model_path: Path) -> None:
    """Fill `network` with the weights that `export` wrote beside an ONNX file."""
    weights = model_path.with_suffix(".safetensors")
    if not weights.is_file():
        raise RoadcastError(f"Training from {model_path} needs its weights, {weights.name}, in the same folder.")
    network.load_state_dict(load_file(weights))
