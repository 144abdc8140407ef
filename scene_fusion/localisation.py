"""The ego's pose in the map, carried between fixes by dead reckoning."""

import numpy as np

from roadcast_core.arrays import Floats
from roadcast_core.geometry import from_frame
from roadcast_core.timebase import SECOND
from scene_fusion.ego_motion import EgoState
from scene_fusion.rejected import ABSURD, Rejected

HELD = SECOND  # without a fix, before localisation counts as lost
MAX_COORDINATE = 1e8  # m


class Localisation:
    def __init__(self) -> None:
        self._fix: tuple[int, EgoState, Floats] | None = None

    def add(self, stamp: int, pose: Floats, ego: EgoState) -> None:
        if not (np.abs(pose) < MAX_COORDINATE).all():
            raise Rejected(ABSURD)
        if self._fix is None or stamp >= self._fix[0]:
            self._fix = stamp, ego, pose

    def pose(self, stamp: int, ego: EgoState) -> Floats | None:
        """x, y, yaw and z."""
        if self._fix is None or stamp - self._fix[0] > HELD:
            return None
        _, then, fix = self._fix
        *moved, turned = ego.seen_from(then)
        return np.array([*from_frame(np.array(moved), fix), fix[2] + turned, fix[3]])
