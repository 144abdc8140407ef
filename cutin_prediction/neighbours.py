"""Vehicles beside the ego's lane, described from the line that they would have to cross."""

from dataclasses import dataclass

import numpy as np

from roadcast_core.arrays import Floats, Ints, Mask, Table
from roadcast_core.scene import Scene
from roadcast_core.timebase import HISTORY_SAMPLES

FREE_ROAD = 80.0  # m; a vehicle further ahead than this does not matter


@dataclass(frozen=True, eq=False)
class Neighbours(Table):
    """N vehicles with their H last frames. Left and right look alike, so one model serves both."""

    side: Ints  # N: 1 to the left of the ego's lane, -1 to the right
    gaps: Floats  # N x H, m from its centre to the line; negative once across
    alongs: Floats  # N x H, m along the road from where base_link is now
    ego_gaps: Floats  # N x H, the same two of base_link
    ego_alongs: Floats  # N x H
    closing: Floats  # N, m/s towards the line, by the tracker
    speed: Floats  # N, m/s along the road
    lane_width: Floats  # N, of its own lane
    measured: Mask  # N: the camera sees a line of the ego's lane
    sigma: Floats  # N, m: how unsure the tracker is of its lateral position
    samples: Ints  # N: how many of the H are real
    leader_gap: Floats  # N, m from centre to centre, up to FREE_ROAD
    leader_closing: Floats  # N, m/s at which it gains on that leader

    @classmethod
    def of(cls, scene: Scene, rows: Ints, side: Ints) -> "Neighbours":
        road, users = scene.road, scene.users
        alongs, offsets = road.to_lane(np.concatenate([users.positions[rows], scene.ego.poses[None, :, :2]]))
        near, far = np.where(side > 0, road.lines[1::-1, None], road.lines[2:, None])
        heading = road.heading(scene.lane_position[0])
        cos, sin = np.cos(heading), np.sin(heading)
        vx, vy = users.velocity.T
        speeds = cos * vx + sin * vy
        leader_gap, leader_closing = _leaders(scene, rows, side, speeds)
        return cls(
            side=side,
            gaps=side[:, None] * (offsets[:-1] - near[:, None]),
            alongs=alongs[:-1],
            ego_gaps=side[:, None] * (offsets[-1] - near[:, None]),
            ego_alongs=np.tile(alongs[-1], (len(rows), 1)),
            closing=side * (sin * vx - cos * vy)[rows],
            speed=speeds[rows],
            lane_width=np.abs(far - near),
            measured=np.full(len(rows), road.measured[1:3].any()),
            sigma=users.position_sigma[rows, 1],
            samples=users.samples[rows],
            leader_gap=leader_gap,
            leader_closing=leader_closing,
        )

    @classmethod
    def standing(cls) -> "Neighbours":
        """One made-up vehicle, to warm a model with."""
        one, window = np.ones(1), np.ones((1, HISTORY_SAMPLES))
        count = np.ones(1, int)
        return cls(count, window, window, window, window, one, one, one, one > 0, one, count, one, one)

    @property
    def gap(self) -> Floats:
        return self.gaps[:, -1]


def _leaders(scene: Scene, rows: Ints, side: Ints, speeds: Floats) -> tuple[Floats, Floats]:
    along, offset = scene.lane_position
    ahead = along - along[rows, None]
    leads = (scene.road.lane_of(offset) == side[:, None]) & scene.users.is_vehicle & (ahead > 0)
    ahead = np.where(leads, ahead, FREE_ROAD)
    gap = ahead.min(1, initial=FREE_ROAD)
    leader = ahead.argmin(1) if len(rows) else rows
    return gap, np.where(gap < FREE_ROAD, speeds[rows] - speeds[leader], 0)


def classes(side: Ints, probability: Floats) -> Floats:
    """The probability of a cut-in as the four of `Intent`; all zero where `side` is."""
    left, right, keep = side > 0, side < 0, 1 - probability
    return np.column_stack([left * keep, left * probability, right * probability, right * keep]).astype(np.float32)
