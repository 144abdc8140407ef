"""Dead reckoning: the ego's pose and velocity at any recent time, from whichever inputs give them."""

from bisect import bisect_right
from dataclasses import dataclass
from math import cos, exp, sin, tan
from typing import NamedTuple

from roadcast_core.measurements import Stamped
from roadcast_core.parameters.inputs import EgoParameters
from roadcast_core.timebase import SECOND
from scene_fusion.rejected import ABSURD, Rejected
from scene_fusion.stepped_speed import SteppedSpeed

PREFERENCE = ("twist", "can", "odometry", "imu", "steering")  # best first
HANDOVER = 220_000_000  # ns of silence after which the next best source takes over
KEPT = 3 * SECOND
MAX_SPEED = 120.0  # m/s
MAX_YAW_RATE = 4.0  # rad/s
MAX_ACCELERATION = 200.0  # m/s^2
MAX_WHEEL_ANGLE = 1.2  # rad
STANDING_SPEED = 0.02  # m/s
SETTLING = SECOND  # of standing still before a gyro's reading is taken for its bias
MAX_BIAS = 0.03  # rad/s
BIAS_TIME = 1.0  # s
UNDERSTEER = 0.002  # s^2/m^2, of a typical car


@dataclass(frozen=True, eq=False)
class MotionSample(Stamped):
    """Part of the ego's motion, as one CAN frame gives it."""

    speed: float | None = None
    yaw_rate: float | None = None
    steering_angle: float | None = None


class EgoState(NamedTuple):
    """The pose is in the frame where dead reckoning began, the velocity along base_link's axes."""

    x: float
    y: float
    yaw: float
    vx: float
    vy: float
    yaw_rate: float

    def advanced(self, dt: float, vx: float, vy: float, yaw_rate: float) -> "EgoState":
        """After `dt`, over which the velocity changed evenly to the given one."""
        turn = (self.yaw_rate + yaw_rate) / 2 * dt
        ahead, left = (self.vx + vx) / 2 * dt, (self.vy + vy) / 2 * dt
        c, s = cos(self.yaw + turn / 2), sin(self.yaw + turn / 2)
        return EgoState(self.x + c * ahead - s * left, self.y + s * ahead + c * left, self.yaw + turn, vx, vy, yaw_rate)

    def seen_from(self, other: "EgoState") -> tuple[float, float, float]:
        """This pose in the other's base_link."""
        c, s, dx, dy = cos(other.yaw), sin(other.yaw), self.x - other.x, self.y - other.y
        return c * dx + s * dy, c * dy - s * dx, self.yaw - other.yaw


class _Sources:
    """Picks the best source that is still talking."""

    def __init__(self) -> None:
        self.heard: dict[str, int] = {}

    def is_chosen(self, source: str, stamp: int) -> bool:
        if stamp < self.heard.get(source, stamp):
            return False
        self.heard[source] = stamp
        better = PREFERENCE[: PREFERENCE.index(source)]
        return not any(stamp - self.heard[other] <= HANDOVER for other in better if other in self.heard)


class EgoMotion:
    def __init__(self, parameters: EgoParameters) -> None:
        self._parameters = parameters
        self._stamps: list[int] = []
        self._states: list[EgoState] = []
        self._speed_sources, self._yaw_sources = _Sources(), _Sources()
        self._bias: dict[str, float] = {}
        self._standing_since: int | None = None
        self._last_yaw_rate: int | None = None
        self._speed = SteppedSpeed()
        self._imu: tuple[int, float, float] | None = None

    def add(self, source: str, stamp: int, vx: float | None, vy: float = 0.0, yaw_rate: float | None = None) -> None:
        """None stands for what the source does not measure."""
        scale, yaw_scale = self._parameters.speed_scale, self._parameters.yaw_rate_scale
        limits = ((vx, MAX_SPEED / scale), (vy, MAX_SPEED), (yaw_rate and yaw_rate * yaw_scale, MAX_YAW_RATE))
        if not all(value is None or abs(value) <= limit for value, limit in limits):
            raise Rejected(ABSURD)
        new: dict[str, float] = {}
        if vx is not None and self._speed_sources.is_chosen(source, stamp):
            new.update(vx=self._speed.estimate(stamp, vx * scale, self.acceleration(stamp)), vy=vy * scale)
            standing = abs(vx) < STANDING_SPEED
            self._standing_since = (self._standing_since or stamp) if standing else None
        if yaw_rate is not None:
            self._last_yaw_rate = stamp
            # Drivers that have no yaw rate send zeros, so a source counts from its first other value.
            if yaw_rate or source in self._yaw_sources.heard:
                unbiased = self._without_bias(source, stamp, yaw_rate * yaw_scale)
                if self._yaw_sources.is_chosen(source, stamp):
                    new.update(yaw_rate=unbiased)
        self._extend(stamp, new)

    def add_steering(self, stamp: int, steering_angle: float) -> None:
        wheel_angle = steering_angle / self._parameters.steering_ratio
        if not abs(wheel_angle) <= MAX_WHEEL_ANGLE:
            raise Rejected(ABSURD)
        self._last_yaw_rate = stamp
        if self._yaw_sources.is_chosen("steering", stamp):
            speed = self.at(stamp).vx
            curvature = tan(wheel_angle) / self._parameters.wheelbase / (1 + UNDERSTEER * speed * speed)
            self._extend(stamp, {"yaw_rate": speed * curvature})

    def add_acceleration(self, stamp: int, ax: float, ay: float) -> None:
        if not abs(ax) + abs(ay) < MAX_ACCELERATION:
            raise Rejected(ABSURD)
        self._imu = stamp, ax, ay

    def acceleration(self, stamp: int) -> tuple[float, float] | None:
        """The IMU's, if it is talking."""
        return self._imu[1:] if self._imu and stamp - self._imu[0] <= HANDOVER else None

    def has_speed(self, stamp: int, timeout: int) -> bool:
        return any(stamp - heard <= timeout for heard in self._speed_sources.heard.values())

    def has_yaw_rate(self, stamp: int, timeout: int) -> bool:
        return self._last_yaw_rate is not None and stamp - self._last_yaw_rate <= timeout

    def at(self, stamp: int) -> EgoState:
        """Interpolated between samples; outside them the nearest one's velocity holds."""
        if not self._stamps:
            return EgoState(0, 0, 0, 0, 0, 0)
        index = max(bisect_right(self._stamps, stamp) - 1, 0)
        before, since = self._states[index], stamp - self._stamps[index]
        velocity = before[3:]
        if since > 0 and index + 1 < len(self._stamps):
            share = since / (self._stamps[index + 1] - self._stamps[index])
            vx, vy, yaw_rate = (a + share * (b - a) for a, b in zip(velocity, self._states[index + 1][3:], strict=True))
            velocity = vx, vy, yaw_rate
        return before.advanced(since / SECOND, *velocity)

    def _without_bias(self, source: str, stamp: int, yaw_rate: float) -> float:
        bias = self._bias.get(source, 0.0)
        settled = self._standing_since is not None and stamp - self._standing_since > SETTLING
        if settled and abs(yaw_rate) < MAX_BIAS:
            dt = max(stamp - self._yaw_sources.heard.get(source, stamp), 0) / SECOND
            self._bias[source] = bias + (1 - exp(-dt / BIAS_TIME)) * (yaw_rate - bias)
            return 0.0
        return yaw_rate - bias

    def _extend(self, stamp: int, new: dict[str, float]) -> None:
        if not new:
            return
        if not self._stamps:
            if "vx" in new:
                self._stamps, self._states = [stamp], [self.at(stamp)._replace(**new)]
            return
        velocity = self._states[-1]._replace(**new)[3:]
        if stamp <= self._stamps[-1]:
            # Speed and yaw rate from two inputs with one stamp, or a little out of order, make one sample.
            if len(self._stamps) == 1:
                self._states[0] = self._states[0]._replace(**new)
                return
            stamp = self._stamps.pop()
            self._states.pop()
        self._states.append(self._states[-1].advanced((stamp - self._stamps[-1]) / SECOND, *velocity))
        self._stamps.append(stamp)
        if stamp - self._stamps[0] > 2 * KEPT:
            old = bisect_right(self._stamps, stamp - KEPT) - 1
            del self._stamps[:old], self._states[:old]
