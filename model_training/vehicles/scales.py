"""For each input feature: its usual size, and how it changes when a scene is mirrored or stretched along the road."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor


class Scale(NamedTuple):
    size: float = 1.0
    mirrored: float = 1.0  # the factor under a left-right flip
    stretched: float = 0.0  # the power of the stretch that it grows with


SIDEWAYS, LENGTHWAYS = {"mirrored": -1.0}, {"stretched": 1.0}
SCALES = {
    "lag": Scale(0.6, **LENGTHWAYS),
    "drift": Scale(0.4, **SIDEWAYS),
    "past_speed": Scale(1.0, **LENGTHWAYS),
    "past_lateral_speed": Scale(0.4, **SIDEWAYS),
    "speed": Scale(8.0, **LENGTHWAYS),
    "acceleration": Scale(1.0, **LENGTHWAYS),
    "lateral_acceleration": Scale(1.0, **SIDEWAYS),
    "yaw": Scale(0.1, **SIDEWAYS),
    "bend": Scale(0.03, **SIDEWAYS),
    "length": Scale(8.0),
    "usual_speed": Scale(2.0, **LENGTHWAYS),
    "usual_gap": Scale(5.0, **LENGTHWAYS),
    "usual_following_speed": Scale(2.0, **LENGTHWAYS),
    "turn": Scale(0.6, **SIDEWAYS),
    "curvature": Scale(0.03, **SIDEWAYS),
    "offset": Scale(1.2, **SIDEWAYS),
    "change": Scale(1.0, **SIDEWAYS),
    "lateral_speed": Scale(0.5, **SIDEWAYS),
    "leader_gap": Scale(15.0, **LENGTHWAYS),
    "leader_acceleration": Scale(1.5, **LENGTHWAYS),
    "leader_speed": Scale(1.5, **LENGTHWAYS),
    "leader_past_speed": Scale(1.5, **LENGTHWAYS),
    "queue_speed": Scale(2.0, **LENGTHWAYS),
    "queue_speed_change": Scale(1.0, **LENGTHWAYS),
    "flow_weight": Scale(3.0),
    "flow_speed": Scale(3.0, **LENGTHWAYS),
    "flow_speed_change": Scale(1.0, **LENGTHWAYS),
    "exit_x": Scale(30.0),
    "exit_y": Scale(20.0, **SIDEWAYS),
    "exit_sin": Scale(1.0, **SIDEWAYS),
    "lane_offset": Scale(1.2, **SIDEWAYS),
    "junction_distance": Scale(20.0),
}
SATURATION = 4.0  # usual sizes; far beyond what training saw, an input stops mattering


def scales_of(features: Sequence[str]) -> Tensor:
    """3 x features: sizes, mirror factors and stretch powers. Numbered features share an entry."""

    def family(name: str) -> str:
        stem, _, ending = name.rpartition("_")
        return stem if ending[0].isdigit() else name

    return torch.tensor([SCALES.get(family(name), Scale()) for name in features]).T


class Squash(torch.nn.Module):
    """Scales the last axis, and bounds it."""

    def __init__(self, features: Sequence[str]) -> None:
        super().__init__()
        self.factor: Tensor
        self.register_buffer("factor", 1 / (SATURATION * scales_of(features)[0]))

    def forward(self, values: Tensor) -> Tensor:
        return SATURATION * torch.tanh(values * self.factor)
