"""A network as the files that the stage loads, and back."""

from dataclasses import asdict
from pathlib import Path

import torch

from model_training.export import export, load_weights
from model_training.pedestrians.design import Design
from model_training.pedestrians.network import SocialLstm
from roadcast_core.parameters import Parameters
from trajectory_prediction.pedestrians.features import FEATURES, MODEL_NAME, Inputs
from trajectory_prediction.pedestrians.predictor import load_model


def save(network: SocialLstm, folder: Path) -> Path:
    path = folder / f"{MODEL_NAME}.onnx"
    example = {name: torch.from_numpy(column) for name, column in Inputs.standing(2).columns().items()}
    outputs = "probabilities", "points", "spread"
    export(network, example, outputs, path, name=MODEL_NAME, features=FEATURES, settings=asdict(network.design))
    return path


def restore(parameters: Parameters) -> SocialLstm:
    """The network of `pedestrians.model`, ready for more training."""
    model = load_model(parameters)
    network = SocialLstm(Design(**model.settings))
    load_weights(network, model.path)
    return network.eval()
