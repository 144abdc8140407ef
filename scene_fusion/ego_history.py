"""The ego's last 48 frames, and the path it is on."""

import numpy as np

from roadcast_core.arrays import Floats
from roadcast_core.geometry import from_arc, to_frame
from roadcast_core.parameters.inputs import EgoParameters
from roadcast_core.road import Road
from roadcast_core.scene import Ego
from roadcast_core.timebase import FRAME, HISTORY_TIMES, PATH_TIMES
from scene_fusion.ego_motion import EgoState

SLOPE_FRAMES = 8  # acceleration is the change of speed over these, where there is no IMU
CURVATURE_TIME = 0.4  # s over which the yaw rate's noise is averaged
MAX_CURVATURE = 0.2  # 1/m
CREEP_SPEED = 1.0  # m/s, below which a yaw rate says little about the path
FOLLOWING_ANGLE = 0.2  # rad to the lane, past which the ego is turning off, not following it


class EgoHistory:
    def __init__(self, parameters: EgoParameters) -> None:
        self._parameters = parameters
        self._rows: Floats | None = None  # H x (x, y, yaw, speed, yaw rate, ax, ay)
        self.curvature = 0.0

    def advance(self, now: EgoState, acceleration: tuple[float, float] | None) -> None:
        curvature = now.yaw_rate * now.vx / max(now.vx**2, CREEP_SPEED**2)
        curvature = min(max(curvature, -MAX_CURVATURE), MAX_CURVATURE)
        if self._rows is None:
            past = (now.advanced(t, *now[3:]) for t in HISTORY_TIMES)
            self._rows = np.array([(*state[:3], now.vx, now.yaw_rate, 0, 0) for state in past])
            self.curvature = curvature
        self.curvature += (curvature - self.curvature) * FRAME / CURVATURE_TIME
        if acceleration is None:
            acceleration = (now.vx - self._rows[-SLOPE_FRAMES, 3]) / (SLOPE_FRAMES * FRAME), now.vx * now.yaw_rate
        self._rows[:-1] = self._rows[1:]
        self._rows[-1] = *now[:3], now.vx, now.yaw_rate, *acceleration

    def ego(self, now: EgoState, road: Road, plan: Floats | None) -> Ego:
        assert self._rows is not None
        rows = self._rows.astype(np.float32)
        rows[:, :2] = to_frame(self._rows[:, :2], self._rows[-1, :3])
        rows[:, 2] = self._rows[:, 2] - now.yaw
        path = self._path(now.vx, road).astype(np.float32)
        return Ego(
            poses=rows[:, :3],
            speeds=rows[:, 3],
            yaw_rates=rows[:, 4],
            accelerations=rows[:, 5:],
            lateral_speed=now.vy,
            front=self._parameters.front,
            rear=self._parameters.rear,
            width=self._parameters.width,
            path=path,
            plan=path if plan is None else plan.astype(np.float32),
            has_plan=plan is not None,
        )

    def _path(self, speed: float, road: Road) -> Floats:
        along = speed * PATH_TIMES
        if road.measured.any() and speed > CREEP_SPEED and abs(road.heading(along[:1])[0]) < FOLLOWING_ANGLE:
            return road.from_lane(along, road.to_lane(np.zeros(2))[1])
        return from_arc(along, 0.0, self.curvature)
