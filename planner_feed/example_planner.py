"""An example of a planner that reads the forecast: adaptive cruise with emergency braking. It never steers.

Each concern allows some acceleration, and the lowest wins. It is for learning from, not for driving a real vehicle.
"""

from dataclasses import dataclass

import numpy as np

from roadcast_core.arrays import Floats, Mask
from roadcast_core.predictions import Level
from roadcast_core.published import PublishedForecast
from roadcast_core.scene import Status
from roadcast_core.timebase import FRAME, PATH_TIMES, SECOND

SILENCE = 0.3  # s without a forecast, which means the same as STALE

ACCELERATION, COMFORTABLE, FIRM, FULL_BRAKING = 1.2, 2.0, 3.5, 8.0  # m/s^2
OTHERS_BRAKING = 4.0  # m/s^2
EASING = 4.0  # m/s^3 at which braking is let go; it comes on at once
DELAY = 0.3  # s until the brakes bite
STANDING_GAP, LEAST_GAP = 4.0, 1.5  # m: what it aims for, and what it brakes hard for
SPEED_GAIN, GAP_GAIN = 0.5, 0.12  # 1/s, 1/s^2
WORTH_BRAKING = 1.0  # m/s^2; a smaller need can wait, and often goes away
WARINESS = 1.5  # s for which a vehicle that raised the risk is watched
PASSING_MARGIN = 1.0  # s by which we must be past a place before another gets there
BRAKING_RESERVE = 1.15
DEGRADED_SPEED = 0.8  # of the set speed
PASSING_SPEED = 6.0  # m/s past a pedestrian of MEDIUM risk
LEAST_EXISTENCE = 0.4
OVERHEAD = 3.0  # m to the underside of a sign or a bridge


@dataclass(frozen=True)
class Settings:
    set_speed: float = 15.0  # m/s
    time_gap: float = 1.4  # s behind the vehicle ahead
    look_ahead: float = 3.0  # s; a path that enters ours later than this is not acted on yet
    margin: float = 0.2  # m kept beside the ego's body


@dataclass(frozen=True, eq=False)
class Command:
    acceleration: float
    reason: str
    plan: Floats  # base_link at PATH_TIMES after the forecast's stamp, in base_link; empty without a usable forecast


@dataclass(frozen=True, eq=False)
class _Traffic:
    """N road users at the P points of their likeliest paths, measured along the ego's lane."""

    gap: Floats  # N x P, from where our front bumper is now to its near end
    speed: Floats  # N
    ahead: Mask  # N: its far end is now beyond our front bumper, so we can yield to it
    blocks: Mask  # N x P: it is in our way, and we will not be past before it gets there


class ExamplePlanner:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._acceleration = 0.0
        self._named: dict[int, int] = {}  # track id: the stamp at which scene risk last named it

    def step(self, forecast: PublishedForecast) -> Command:
        if forecast.status == Status.STALE:
            return self.stop()
        traffic = self._traffic(forecast)
        allowed = {
            "cruising": self._cruise(forecast),
            "following": self._follow(forecast, traffic, traffic.blocks[:, 0]),
            "yielding to a cut-in": self._follow(forecast, traffic, forecast.cut_ins.warning & traffic.ahead),
            "avoiding a collision": _avoid(forecast, traffic),
            "slowing for a pedestrian": _mind_pedestrians(forecast, traffic),
            "scene risk": _mind_scene_risk(forecast, traffic, self._named_lately(forecast)),
        }
        reason = min(allowed, key=allowed.__getitem__)
        self._acceleration = max(min(allowed[reason], self._acceleration + EASING * FRAME), -FULL_BRAKING)
        return Command(self._acceleration, reason, self._plan(forecast))

    def stop(self) -> Command:
        """For a STALE forecast or SILENCE: come to a halt, and let go of no braking that was needed."""
        self._acceleration = min(self._acceleration, -COMFORTABLE)
        return Command(self._acceleration, "no usable forecast", np.zeros((0, 2)))

    def _traffic(self, forecast: PublishedForecast) -> _Traffic:
        ego, road, objects, times = forecast.ego, forecast.road, forecast.objects, forecast.times
        along, offset = road.to_lane(objects.points[:, 0])
        lane_heading = road.heading(along[:, 0])
        cos, sin = np.abs(np.cos(objects.heading - lane_heading)), np.abs(np.sin(objects.heading - lane_heading))
        length, width, height = objects.size.T
        depth, breadth = length * cos + width * sin, length * sin + width * cos
        gap = along - depth[:, None] / 2 - ego.front
        solid = (objects.existence >= LEAST_EXISTENCE) & (objects.z - height / 2 < OVERHEAD)
        ahead = solid & (gap[:, 0] + depth > 0)

        beside = offset - road.to_lane(np.zeros(2))[1]
        inside = np.abs(beside) < (breadth[:, None] + ego.width) / 2 + self._settings.margin
        entry = inside.argmax(1)
        clear_of_it = gap[np.arange(len(gap)), entry] + depth + ego.front + ego.rear
        speed = objects.velocity[:, 0] * np.cos(lane_heading) + objects.velocity[:, 1] * np.sin(lane_heading)
        # Once it is too late to stay behind a vehicle, braking would only keep us beside it for longer.
        closing = np.maximum(ego.speed - speed, 0)
        can_yield = forecast.pedestrians.valid | (gap[:, 0] > closing * (DELAY + closing / (2 * FULL_BRAKING)))
        passes_first = ego.speed * (times[entry] - PASSING_MARGIN * can_yield) > clear_of_it
        matters = ahead & (times[entry] <= self._settings.look_ahead) & ~passes_first
        return _Traffic(gap, speed, ahead, inside & matters[:, None])

    def _named_lately(self, forecast: PublishedForecast) -> Mask:
        """Our own braking lowers the risk. Letting go at once would raise it again, and so on."""
        self._named |= dict.fromkeys(forecast.risk.object_ids.tolist(), forecast.stamp)
        self._named = {track: at for track, at in self._named.items() if 0 <= forecast.stamp - at < WARINESS * SECOND}
        return np.isin(forecast.objects.id, list(self._named))

    def _cruise(self, forecast: PublishedForecast) -> float:
        wanted = self._settings.set_speed * (1 if forecast.status == Status.OK else DEGRADED_SPEED)
        return float(np.clip(SPEED_GAIN * (wanted - forecast.ego.speed), -COMFORTABLE / 2, ACCELERATION))

    def _follow(self, forecast: PublishedForecast, traffic: _Traffic, leaders: Mask) -> float:
        speed = forecast.ego.speed
        spare = traffic.gap[leaders, 0] - STANDING_GAP - self._settings.time_gap * speed
        wanted = GAP_GAIN * spare + SPEED_GAIN * (np.maximum(traffic.speed[leaders], 0) - speed)
        return max(float(wanted.min(initial=np.inf)), -COMFORTABLE)

    def _plan(self, forecast: PublishedForecast) -> Floats:
        speed = forecast.ego.speed
        speeds = np.clip(speed + self._acceleration * PATH_TIMES, 0, max(speed, self._settings.set_speed))
        along = np.r_[0, np.cumsum((speeds[1:] + speeds[:-1]) / 2 * np.diff(PATH_TIMES))]
        return forecast.road.from_lane(along, forecast.road.to_lane(np.zeros(2))[1])


def _avoid(forecast: PublishedForecast, traffic: _Traffic) -> float:
    """The steady braking that keeps us short of every point at which a path blocks ours."""
    speed, braking_for = max(forecast.ego.speed, 0), forecast.times[1:] - DELAY
    room = np.maximum(traffic.gap[:, 1:] - LEAST_GAP - speed * DELAY, 0.01)
    still_moving = 2 * room > speed * braking_for
    needed = np.where(still_moving, 2 * (speed * braking_for - room) / braking_for**2, speed**2 / (2 * room))
    return _brake(needed[traffic.blocks[:, 1:]])


def _mind_pedestrians(forecast: PublishedForecast, traffic: _Traffic) -> float:
    """Stop short of HIGH, and pass MEDIUM slowly."""
    speed, level = forecast.ego.speed, forecast.pedestrians.level * traffic.ahead
    room = np.maximum(traffic.gap[:, 0] - LEAST_GAP - speed * DELAY, 0.01)
    target = np.maximum(traffic.speed, 0) + np.where(level == Level.HIGH, 0, PASSING_SPEED)
    needed = np.maximum(speed - target, 0) * (speed + target - 2 * np.maximum(traffic.speed, 0)) / (2 * room)
    return _brake(np.where(level == Level.HIGH, needed, np.minimum(needed, COMFORTABLE))[level > Level.LOW])


def _mind_scene_risk(forecast: PublishedForecast, traffic: _Traffic, named: Mask) -> float:
    """Gain no speed, and be ready for a named vehicle in our lane to brake to a halt."""
    speed, named = forecast.ego.speed, named & traffic.blocks[:, 0]
    halts_at = traffic.gap[named, 0] + np.maximum(traffic.speed[named], 0) ** 2 / (2 * OTHERS_BRAKING)
    wanted = _brake(speed**2 / (2 * np.maximum(halts_at - LEAST_GAP - speed * DELAY, 0.01)))
    firm = max(wanted, -FIRM)
    return (firm, min(firm, 0.0), min(wanted, -COMFORTABLE))[forecast.risk.level]


def _brake(needed: Floats) -> float:
    most = float(needed.max(initial=0))
    return -BRAKING_RESERVE * most if most > WORTH_BRAKING else np.inf
