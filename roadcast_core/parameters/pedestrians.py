"""Parameters of pedestrian and cyclist paths."""

from typing import Literal

from roadcast_core.parameters.fields import Group, file, setting

Interaction = Literal["none", "grid", "attention"]
Loss = Literal["mse", "gaussian", "distance"]


class PedestrianParameters(Group):
    model: str = file("ONNX file from `roadcast train`; empty uses the shipped model.")
    train_interaction: Interaction = setting("attention", "How a network that `roadcast train` builds sees neighbours.")
    train_loss: Loss = setting("distance", "Its loss: `distance` gives six paths, `mse` and `gaussian` one.")
