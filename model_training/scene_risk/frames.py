"""Tracked scenes as training rows: what the node would see, and what the driver did next."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np

from cutin_prediction.predictor import CutInPredictor
from risk_assessment.assessor import cut_in_intrusion
from risk_assessment.graphs import GRAPHS
from roadcast_core.arrays import Floats, Ints, Mask, Table
from roadcast_core.combine import combine
from roadcast_core.kinematic_floor import floor_levels
from roadcast_core.parameters import Parameters
from roadcast_core.scene import Scene, Status
from roadcast_core.swept_path import approach
from roadcast_core.timebase import FRAME

STRIDE = 2  # frames from one row to the next
STEP = STRIDE * FRAME
RULES = (
    "time to collision",
    "time to collision, moving objects only",
    "closing deceleration",
    "closing deceleration, moving objects only",
)
MOVING_SPEED = 2.0  # m/s


@dataclass(frozen=True, eq=False)
class Frames(Table):
    stamp: Ints
    epoch: Ints
    fresh: Mask  # no input was stale
    speed: Floats
    yaw_rate: Floats
    acceleration: Floats  # N x 2
    floor: Ints
    rules: Floats  # N x RULES: higher is worse
    labels: Ints  # N x GRAPHS x NODES
    adjacency: Mask  # N x GRAPHS x NODES x NODES
    scored: Mask  # N x GRAPHS x NODES
    attributes: Floats  # N x NODES x ATTRIBUTES, of the scaled graph


def observe(scenes: Iterable[Scene], parameters: Parameters) -> Frames | None:
    """None where there is no scene at all."""
    cut_in = CutInPredictor(parameters)
    rows = []
    for scene in islice(scenes, 0, None, STRIDE):
        cut_ins, trajectories = combine(scene, cut_in.step(scene), None)
        graphs = {name: build(scene, cut_in_intrusion(cut_ins)) for name, build in GRAPHS.items()}
        ego = scene.ego
        rows.append(
            (
                *(scene.stamp, scene.epoch, scene.status != Status.STALE, ego.speed, ego.yaw_rate),
                ego.accelerations[-1].copy(),
                floor_levels(scene, cut_ins, trajectories)[0].max(initial=0),
                _rules(scene),
                np.array([graph.labels for graph in graphs.values()], np.int16),
                np.array([graph.adjacency for graph in graphs.values()]),
                np.array([graph.scored for graph in graphs.values()]),
                graphs["scaled"].attributes,
            )
        )
    return Frames(*map(np.array, zip(*rows, strict=True))) if rows else None


def _rules(scene: Scene) -> list[float]:
    near = approach(scene)
    in_path = (near.gap > 0) & (np.abs(near.lateral) < near.reach)
    closing = np.maximum(near.path.speed - near.speed, 0) * in_path
    return [
        float((speed**power / np.maximum(near.gap, 1)).max(initial=0))
        for power in (1, 2)
        for speed in (closing, closing * (near.speed > MOVING_SPEED))
    ]
