"""The cheap model for a neighbour that load shedding keeps from the learned one."""

import numpy as np

from roadcast_core.arrays import Ints
from roadcast_core.combine import constant_velocity
from roadcast_core.predictions import Paths
from roadcast_core.scene import Scene
from trajectory_prediction.vehicles.profiles import LANE_CHANGE, PULL_OUT

CUT_IN_PROBABILITY = 0.02  # until `combine` weights it


def shed_neighbour_paths(scene: Scene, rows: Ints) -> Paths:
    """Constant velocity, and the path into our lane that every neighbour has."""
    paths = constant_velocity(scene.users.take(rows))
    along, offset = scene.road.to_lane(paths.points[:, 0])
    along = np.maximum(along, along[:, :1] + PULL_OUT)
    paths.points[:, 1] = scene.road.from_lane(along, offset[:, :1] * (1 - LANE_CHANGE))
    paths.probabilities[:, :2] = 1 - CUT_IN_PROBABILITY, CUT_IN_PROBABILITY
    paths.cut_in_mode[:] = 1
    return paths
