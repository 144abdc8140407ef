"""Everyone that a vehicle may have to follow, the ego included, and how each has been driving."""

from dataclasses import dataclass

import numpy as np

from roadcast_core.arrays import Floats, Ints, Table
from roadcast_core.scene import Kind, Scene
from roadcast_core.timebase import FRAME, HISTORY_SAMPLES
from trajectory_prediction.plane import Points, as_points

MARKS = np.array([47, 41, 35, 24, 12, 0])  # samples of history; a mean speed is taken between each two
SPANS = -np.diff(MARKS) * FRAME
EGO_ROW = -1


@dataclass(frozen=True, eq=False)
class Others(Table):
    row: Ints  # M, in the scene; the ego is last, as EGO_ROW
    position: Points  # M
    facing: Points  # M
    length: Floats  # M
    speed: Floats  # M, along its heading
    acceleration: Floats  # M
    past_speeds: Floats  # M x len(SPANS), latest first
    known: Floats  # M: the share of that history that is real

    @classmethod
    def of(cls, scene: Scene) -> "Others":
        users, ego = scene.users, scene.ego
        rows = np.flatnonzero(users.is_vehicle | (users.kind == Kind.BICYCLE))
        count = len(rows) + 1
        track, motion = np.empty((count, len(MARKS)), complex), np.empty((count, 2), complex)
        track[:-1], track[-1] = as_points(users.positions[rows[:, None], MARKS]), as_points(ego.poses[MARKS, :2])
        motion[:-1, 0], motion[:-1, 1] = as_points(users.velocity[rows]), as_points(users.acceleration[rows])
        motion[-1] = ego.speed, ego.accelerations[-1, 0]
        plain = np.empty((3, count))
        plain[:, :-1] = users.heading[rows], users.size[rows, 0], users.samples[rows] / HISTORY_SAMPLES
        plain[:, -1] = 0, ego.front + ego.rear, 1
        facing, position = np.exp(1j * plain[0]), track[:, 0].copy()
        position[-1] = (ego.front - ego.rear) / 2
        speed, acceleration = (motion * facing.conj()[:, None]).real.T
        past_speeds = ((track[:, :-1] - track[:, 1:]) * facing.conj()[:, None]).real / SPANS
        return cls(np.append(rows, EGO_ROW), position, facing, plain[1], speed, acceleration, past_speeds, plain[2])
