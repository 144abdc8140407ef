"""The strip of road that the ego covers if it keeps its speed and lane, and how each road user approaches it."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from roadcast_core.arrays import Floats, Ints, Mask
from roadcast_core.scene import Kind, Scene, Source
from roadcast_core.timebase import FRAME

STANDING_SPEED = 0.3  # m/s; an ego this slow runs nobody over
MOVED_SPEED = 1.5  # m/s; what was never faster has always stood
SLIDING = 0.4  # share of the ego's speed at which a radar's echo may seem to slide along a barrier
ROLLING_SPEED = 3.0  # m/s along the road, which no such echo shows
SETTLING_FRAMES = (8, 20)  # of a new track, over which its acceleration comes to be believed
CLEARANCE = 3.0  # m; an object whose underside is higher is a sign or a bridge
BRAKING_FRAMES = 8  # over which a road user's acceleration is measured
SHARP_SPEED = 0.35  # m/s of sigma; a radar measures speed better than this, and a camera worse
DOUBT = 1.5  # sigmas of a blurred speed or acceleration that are not believed
NEVER = 100.0  # s
TINY = 1e-3
_BRAKING_SPAN = np.array([-1 - BRAKING_FRAMES, -1])


class SweptPath:
    """Coordinates along the ego's direction of travel and to the left of its path, bends included.

    It follows `ego.path` and not the plan: a plan to brake must not make the reason for braking go away.
    """

    def __init__(self, scene: Scene) -> None:
        ego = scene.ego
        self._road = scene.road
        self.sign = -1 if ego.speed < -STANDING_SPEED else 1
        self.speed = abs(ego.speed)
        self.nose, self.tail = (ego.front, ego.rear) if self.sign > 0 else (ego.rear, ego.front)
        self.half_width = ego.width / 2
        along, self._offset = scene.road.to_lane(ego.path)
        self._along = np.maximum.accumulate(self.sign * along)

    def locate(self, xy: Floats) -> tuple[Floats, Floats]:
        """(distance ahead of the leading bumper, offset to the left of the path)."""
        along, offset = self._road.to_lane(xy)
        along = self.sign * along
        return along - self.nose, offset - np.interp(along, self._along, self._offset)

    def heading(self, ahead: Floats) -> Floats:
        """The road's direction in base_link, at a distance that `locate` gave."""
        return self._road.heading(self.sign * (ahead + self.nose))


@dataclass(frozen=True, eq=False)
class Approach:
    """One value for each road user, along and across the swept path."""

    path: SweptPath
    gap: Floats  # from the leading bumper to its near end; negative alongside and behind
    passing: Floats  # m that the ego travels, relative to it, while the two are side by side
    lateral: Floats  # of its centre
    reach: Floats  # the lateral offset at which the two bodies touch
    speed: Floats  # in the ego's direction of travel; a vehicle's blurred speed is drawn towards the ego's
    lateral_speed: Floats
    lateral_speed_sigma: Floats
    acceleration: Floats
    sharpness: Floats  # 1 where speed is measured well enough to show sudden braking, and 0 where not
    arrival: Floats  # s until the ego reaches it along the road, given its braking; NEVER if it does not
    departure: Floats  # s until the two are no longer side by side
    solid: Mask  # neither overhead nor flat on the road
    radar_only: Mask
    unconfirmed: Mask  # radar only, and never seen to drive: mostly a post, a drain or a sign

    def required_deceleration(self, delay: float) -> Floats:
        """The steady braking, begun after `delay` seconds, that just keeps the ego behind it."""
        own, speed = self.path.speed, np.maximum(self.speed, 0)
        braking = np.maximum(-self.acceleration, TINY)
        later = np.maximum(speed - braking * delay, 0)
        room = self.gap - own * delay + (speed * speed - later * later) / (2 * braking)
        closing, near = own - later, np.maximum(room, TINY)
        still_moving = 2 * near * braking < closing * later  # when the two speeds become equal
        at_rest = own * own / (2 * np.maximum(room + later * later / (2 * braking), TINY))
        needed: Floats = np.where(still_moving, braking + closing * closing / (2 * near), at_rest)
        return needed


@lru_cache(maxsize=1)  # the floor, the scene graph and the pedestrian levels all ask about the same frame
def approach(scene: Scene) -> Approach:
    path, users, ego = SweptPath(scene), scene.users, scene.ego
    ahead, lateral = path.locate(users.position)
    road = path.heading(ahead)
    cos, sin = np.cos(road), np.sin(road)
    vx, vy = users.velocity.T
    sigma_x, sigma_y = users.velocity_sigma.T
    speed = path.sign * (vx * cos + vy * sin)
    blur = DOUBT * np.maximum(sigma_x - SHARP_SPEED, 0) * ~users.is_vulnerable
    speed = np.where(speed < path.speed, np.minimum(speed + blur, path.speed), speed)
    radar_only = (users.sources <= Source.RADAR) & (users.kind == Kind.UNKNOWN)
    turned = np.where(radar_only, 0, users.heading - road)  # a radar's point has no heading of its own
    lengthwise, crosswise = np.abs(np.cos(turned)), np.abs(np.sin(turned))
    length, width, height = users.size.T
    depth = length * lengthwise + width * crosswise
    gap, passing = ahead - depth / 2, depth + ego.front + ego.rear

    before, now = speed_history(scene, np.arange(len(users)), _BRAKING_SPAN).T
    sharpness = 1 / (1 + (sigma_x / SHARP_SPEED) ** 6)
    quick, slow = (now - before) / (BRAKING_FRAMES * FRAME), np.minimum(users.acceleration[:, 0] + DOUBT * sigma_x, 0)
    acceleration = path.sign * (slow + sharpness * (quick - slow))
    unconfirmed = radar_only & (users.top_speed < MOVED_SPEED + SLIDING * path.speed) & (np.abs(speed) < ROLLING_SPEED)
    acceleration *= np.interp(users.samples, SETTLING_FRAMES, (0, 1)) * (users.is_vehicle & ~unconfirmed)
    arrival, departure = _side_by_side(gap, passing, path.speed, speed, acceleration)
    drivable = (users.kind == Kind.OVER_DRIVABLE) | (users.kind == Kind.UNDER_DRIVABLE)
    return Approach(
        path=path,
        gap=gap,
        passing=passing,
        lateral=lateral,
        reach=path.half_width + (width * lengthwise + length * crosswise) / 2,
        speed=speed,
        lateral_speed=vy * cos - vx * sin,
        lateral_speed_sigma=np.hypot(sigma_y * cos, sigma_x * sin),
        acceleration=acceleration,
        sharpness=sharpness,
        arrival=arrival,
        departure=departure,
        solid=(users.z - height / 2 < CLEARANCE) & ~drivable,
        radar_only=radar_only,
        unconfirmed=unconfirmed,
    )


def speed_history(scene: Scene, rows: Ints, frames: Ints) -> Floats:
    """Forward speeds at past frames, up to a constant: only their differences mean anything.

    They come from relative speed and the ego's acceleration, which are both quicker than a speedometer.
    """
    ego = scene.ego
    lag = np.cumsum(ego.accelerations[:, 0]) * FRAME - ego.speeds
    speeds: Floats = scene.users.velocities[rows[:, None], frames, 0] + lag[frames]
    return speeds


def _side_by_side(gap: Floats, passing: Floats, own: float, speed: Floats, change: Floats) -> tuple[Floats, Floats]:
    closing, distance = own - speed, np.maximum(gap, 0)
    braking = np.where(speed > 0, np.maximum(-change, 0), 0)
    impact = np.sqrt(closing * closing + 2 * braking * distance)
    moving = 2 * distance / np.maximum(closing + impact, TINY)
    stopped = (distance + speed * speed / np.maximum(2 * braking, TINY)) / max(own, TINY)
    arrival = np.minimum(np.where(braking * moving > np.maximum(speed, 0), stopped, moving), NEVER)
    pulling_away = (gap < 0) & (closing < 0)
    left = np.where(pulling_away, -gap, passing + gap - distance)
    return arrival, arrival + left / np.maximum(impact, TINY)
