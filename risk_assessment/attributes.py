"""The numbers on a scene graph's nodes: how a road user moves against the ego, now and over the 1.92 s window.

The ego's braking is not among them, nor anything that tells a track's age.
"""

import numpy as np

from roadcast_core.arrays import Floats, Ints
from roadcast_core.scene import Scene
from roadcast_core.swept_path import approach, speed_history
from roadcast_core.timebase import FRAME

# Each is squashed by asinh(value / scale) after clipping to (low, high), so that no input leaves the trained range.
_RANGES = {
    "gap": (0, 120, 2),
    "offset": (0, 5, 3),
    "bearing_offset": (0, 5, 3),
    "earlier_offset": (0, 5, 3),
    "closing_speed": (-8, 25, 2),
    "ego_speed": (0, 40, 3),
    "speed": (0, 40, 2),
    "acceleration": (-8, 3, 5),
    "earlier_acceleration": (-8, 3, 5),
    "earliest_acceleration": (-8, 3, 5),
    "drift": (-3, 3, 1),
    "slow_drift": (-3, 3, 1),
    "yaw_rate": (0, 0.5, 0.05),
    "closing_rate": (-0.5, 2, 0.2),
    "closing_deceleration": (0, 10, 1),
    "headway": (0.1, 8, 0.2),
    "required_deceleration": (0, 12, 1),
    "gap_change_1.5s": (-2, 0.5, 2),
    "gap_change_2.5s": (-2.5, 0.5, 2),
    "in_path": (0, 1, 1),
    "standing": (0, 1, 1),
    "ego_speeding_up": (0, 3, 3),
}
ATTRIBUTES = tuple(_RANGES)
_LOW, _HIGH, _SCALE = np.array(list(_RANGES.values())).T

_PAST = np.array([-1, -13, -38])  # frames: now, 0.5 s and 1.5 s ago
_BRAKING = np.array([-9, -21, -46])  # frames that bound the two earlier accelerations
_HORIZONS = np.array([[1.5], [2.5]])  # s
MIN_TURNING_SPEED = 3.0  # m/s; a yaw rate says little of the road's curvature below it


def node_attributes(scene: Scene, rows: Ints, kept_offset: Floats) -> Floats:
    """len(rows) x ATTRIBUTES. Sideways offsets are multiplied by `kept_offset`."""
    near, ego = approach(scene), scene.ego
    own = near.path.speed
    gap, speed, acceleration = np.maximum(near.gap[rows], 0.5), near.speed[rows], near.acceleration[rows]
    closing, forward = own - speed, np.maximum(speed, 0)

    pose = ego.poses[_PAST]
    dx, dy = (scene.users.positions[rows[:, None], _PAST] - pose[:, :2]).T
    cos, sin = np.cos(pose[:, 2:]), np.sin(pose[:, 2:])
    x, y = cos * dx + sin * dy, cos * dy - sin * dx
    curvature = ego.yaw_rates[_PAST] / np.maximum(ego.speeds[_PAST], MIN_TURNING_SPEED)
    turned = y - curvature[:, None] * x * x / 2
    drift = np.sign(near.lateral[rows]) * (turned[0] - turned[1:]) / ((_PAST[0] - _PAST[1:, None]) * FRAME)
    offset, bearing_offset = np.abs(near.lateral[rows]) * kept_offset, np.abs(y[0]) * kept_offset

    speeds = speed_history(scene, rows, _BRAKING).T
    earlier = (speeds[:-1] - speeds[1:]) / ((_BRAKING[:-1] - _BRAKING[1:])[:, None] * FRAME) * near.sharpness[rows]
    braking = np.maximum(-acceleration, 0.01)
    gap_change = -(closing * _HORIZONS + braking * np.minimum(_HORIZONS, forward / braking) ** 2 / 2) / gap

    values = np.empty((len(ATTRIBUTES), len(rows)))
    columns = (
        *(gap, offset, bearing_offset, np.abs(turned[1]) * kept_offset, closing, own, speed, acceleration),
        *(earlier[0], earlier[1], drift[0], drift[1], abs(ego.yaw_rate), closing / gap),
        np.maximum(closing, 0) ** 2 / (2 * gap),
        gap / max(own, 1.0),
        own * own / (2 * gap + forward * forward / braking),
        *gap_change,
        np.exp(-((np.minimum(offset, bearing_offset) / 1.5) ** 2)),
        np.exp(-((speed / (1 + 0.1 * own)) ** 2)),
        ego.accelerations[-1, 0],
    )
    for index, column in enumerate(columns):
        values[index] = column
    squashed: Floats = np.arcsinh(np.minimum(np.maximum(values.T, _LOW), _HIGH) / _SCALE)
    return squashed
