"""Without lane lines the lane is a corridor along the ego's path, which swings across the road when the ego steers."""

import numpy as np

from cutin_prediction.neighbours import Neighbours
from roadcast_core.arrays import Floats, Mask
from roadcast_core.scene import Scene
from roadcast_core.timebase import SECOND

STEADY_SWING = 0.25  # m/s^2; lane keeping stays below it, and a lane change of up to 8 s goes above
SETTLING = 2.0  # s of steady steering after which the corridor is trusted again
CORRIDOR_REACH, LINES_REACH = 50.0, 100.0  # m; further off, the lane is known no better than a lane change is wide
PARKED = 1.0  # m/s; in a slow turn, the corridor sweeps over whatever stands
BLOCK = 12  # frames averaged, so that noise in the yaw rate does not count as steering


def swing(lateral_accelerations: Floats) -> float:
    """By how much the ego's lateral acceleration has varied within a window."""
    return float(np.ptp(lateral_accelerations.reshape(-1, BLOCK).mean(1)))


def corridor_swing(scene: Scene) -> float:
    """0 if a line of the ego's lane is measured."""
    return 0.0 if scene.road.measured[1:3].any() else swing(scene.ego.speeds * scene.ego.yaw_rates)


def can_be_judged(seen: Neighbours) -> Mask:
    distance = np.abs(seen.alongs[:, -1])
    return np.where(seen.measured, distance < LINES_REACH, (distance < CORRIDOR_REACH) & (seen.speed > PARKED))


class CorridorTrust:
    def __init__(self) -> None:
        self._swung: tuple[int, int] | None = None

    def holds(self, scene: Scene) -> bool:
        """Whether a vehicle that nears the ego's lane is doing so by its own motion. Call it on every frame."""
        if corridor_swing(scene) >= STEADY_SWING:
            self._swung = scene.epoch, scene.stamp
        if self._swung is None or scene.road.measured[1:3].any():
            return True
        epoch, stamp = self._swung
        return epoch != scene.epoch or not 0 <= scene.stamp - stamp < SETTLING * SECOND
