"""A forecast as a subscriber or an output bag has it: the present and the future, without the scene's history."""

from dataclasses import dataclass

import numpy as np

from roadcast_core.arrays import Floats, Ints, Table
from roadcast_core.predictions import CutIns, PedestrianRisks, SceneRisk
from roadcast_core.road import Road
from roadcast_core.scene import Status


@dataclass(frozen=True)
class EgoMotion:
    """The fields of EgoMotion.msg, in its order."""

    speed: float
    lateral_speed: float
    yaw_rate: float
    acceleration: float
    front: float
    rear: float
    width: float


@dataclass(frozen=True, eq=False)
class Objects(Table):
    """N road users, each with M = MAX_MODES paths of P points, likeliest first. Unused modes are all zero."""

    id: Ints  # N
    uuid: Ints  # N x 16
    kind: Ints  # N, `Kind`
    sources: Ints  # N, `Source` bits
    existence: Floats  # N
    time_since_measured: Floats  # N
    priority: Ints  # N, `Priority`
    position: Floats  # N x 2
    z: Floats  # N
    heading: Floats  # N
    size: Floats  # N x 3: length, width, height
    velocity: Floats  # N x 2, over ground
    probabilities: Floats  # N x M
    points: Floats  # N x M x P x 2
    spread: Floats  # N x M x P x 3: sigma_x, sigma_y, rho


@dataclass(frozen=True, eq=False)
class PublishedForecast:
    """Row i of `cut_ins` and `pedestrians` belongs to row i of `objects`."""

    stamp: int
    status: Status
    risk: SceneRisk
    objects: Objects
    cut_ins: CutIns
    pedestrians: PedestrianRisks
    time_step: float
    ego: EgoMotion
    road: Road

    @property
    def times(self) -> Floats:
        """Of the paths' points, in seconds after the stamp."""
        return np.arange(self.objects.points.shape[2]) * self.time_step
