"""The present motion of the vehicles to predict."""

from dataclasses import dataclass

import numpy as np

from roadcast_core.arrays import Floats, Ints, Table
from roadcast_core.scene import Scene
from trajectory_prediction.plane import Points, as_points, unit

COURSE_SPEED = 2.0  # m/s; below it the box tells the direction of travel better than the velocity does
REVERSING_SPEED = 0.25  # m/s backwards, beyond the tracker's own uncertainty


@dataclass(frozen=True, eq=False)
class Movers(Table):
    row: Ints  # N, in the scene
    position: Points  # N
    course: Points  # N, the unit direction of travel: against the heading in reverse
    speed: Floats  # N, along the course and never negative

    @classmethod
    def of(cls, scene: Scene, rows: Ints) -> "Movers":
        users = scene.users
        velocity, facing = as_points(users.velocity[rows]), np.exp(1j * users.heading[rows].astype(float))
        reversing = (velocity * facing.conj()).real < -REVERSING_SPEED - users.velocity_sigma[rows].min(1)
        course = np.where(np.abs(velocity) > COURSE_SPEED, unit(velocity), np.where(reversing, -facing, facing))
        return cls(rows, as_points(users.position[rows]), course, np.maximum((velocity * course.conj()).real, 0))
