"""Runs the real tracker over drives and bags, so that a model trains on what it will see on the road."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from drive_logs.drive import Drive
from drive_logs.sensors import CLEAN, SensorSetup, sense
from roadcast_core.arrays import Floats, Ints
from roadcast_core.geometry import norm, to_frame
from roadcast_core.parameters import Parameters
from roadcast_core.scene import Kind, Scene
from scene_fusion.fusion import track

VEHICLE_GATE, PEDESTRIAN_GATE = 2.5, 1.0  # m between a track and the road user it stands for
NOBODY = -1


@dataclass(frozen=True, eq=False)
class TrackedFrame:
    """A scene beside the truth that it was sensed from."""

    drive: Drive
    scene: Scene
    t: float

    def columns(self) -> Ints:
        """For each of the scene's road users, its column in the drive, or NOBODY."""
        truth = self.truth(np.zeros(1))[0]
        distance = norm(self.scene.users.position[:, None] - truth)
        near = distance < np.where(self.drive.kind == Kind.PEDESTRIAN, PEDESTRIAN_GATE, VEHICLE_GATE)
        rows, found = linear_sum_assignment(np.where(near, distance, 1e6))
        columns = np.full(len(distance), NOBODY)
        columns[rows] = np.where(near[rows, found], found, NOBODY)
        return columns

    def truth(self, ahead: Floats) -> Floats:
        """times x M x 2: the true centres that many seconds on, in the scene's base_link; NaN where absent."""
        return to_frame(self.drive.position_at(self.t + ahead), self.drive.ego_at(self.t))


def tracked(
    drive: Drive,
    setup: SensorSetup = CLEAN,
    rng: np.random.Generator | None = None,
    parameters: Parameters | None = None,
) -> Iterator[TrackedFrame]:
    for scene in track(sense(drive, setup, rng), parameters):
        yield TrackedFrame(drive, scene, drive.time_of(scene.stamp))
