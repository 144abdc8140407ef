"""How objects move through one sensor's own frame, measured from their positions alone and trusting no other input."""

from dataclasses import dataclass, field

import numpy as np

from roadcast_core.arrays import Floats, Ints, Table
from roadcast_core.measurements import Boxes

SPAN = 0.8  # s over which one velocity is fitted
LEAST_POINTS = 4
FASTEST = 45.0  # m/s, relative, at which a new object is still followed
GATE = 1.5  # m
LOST_AFTER = 0.25  # s
MAX_SCATTER = 0.7  # m about the fitted line; more is two objects taken for one
MAX_RANGE = 80.0  # m
MAX_OBJECTS = 128  # the nearest in a message


@dataclass(frozen=True, eq=False)
class Flows(Table):
    t: Floats  # N, s, the middle of the span
    position: Floats  # N x 3
    velocity: Floats  # N x 3, fitted
    reported: Floats  # N x 3, the mean of the sensor's own; NaN where it gives none
    object: Ints  # N: the same for the spans of one object


@dataclass
class _Trail:
    object: int
    uuid: bytes
    points: list[Floats] = field(default_factory=list)  # t, position, reported velocity
    velocity: Floats | None = None


class FlowMeter:
    def __init__(self) -> None:
        self._trails: list[_Trail] = []
        self._objects = 0
        self._rows: list[Floats] = []

    def add(self, t: float, boxes: Boxes) -> None:
        distance = np.linalg.norm(boxes.position, axis=1)
        nearest = np.argsort(distance)[:MAX_OBJECTS]
        boxes = boxes.take(nearest[distance[nearest] < MAX_RANGE])
        if any(t <= trail.points[-1][0] < t + LOST_AFTER for trail in self._trails):
            return  # repeated or out of order
        self._trails = [trail for trail in self._trails if 0 < t - trail.points[-1][0] <= LOST_AFTER]
        followed = self._followed(t, boxes)
        for row, point in enumerate(np.c_[np.full(len(boxes), t), boxes.position, boxes.velocity]):
            if row not in followed:
                self._objects += 1
                followed[row] = _Trail(self._objects, boxes.uuid[row].tobytes())
                self._trails.append(followed[row])
            self._extend(followed[row], point)

    def flows(self) -> Flows:
        rows = np.array(self._rows).reshape(-1, 11)
        return Flows(rows[:, 0], rows[:, 1:4], rows[:, 7:10], rows[:, 4:7], rows[:, 10].astype(int))

    def _followed(self, t: float, boxes: Boxes) -> dict[int, _Trail]:
        """Mutually nearest pairs. The sensor's id decides where it has one, as long as the position agrees."""
        if not (self._trails and len(boxes)):
            return {}
        last = np.array([trail.points[-1] for trail in self._trails])
        elapsed = t - last[:, :1]
        is_new = np.array([[trail.velocity is None] for trail in self._trails])
        velocity = np.array([np.zeros(3) if trail.velocity is None else trail.velocity for trail in self._trails])
        distance = np.linalg.norm((last[:, 1:4] + velocity * elapsed)[:, None] - boxes.position, axis=2)
        ids = np.frombuffer(b"".join(trail.uuid for trail in self._trails), np.uint8).reshape(-1, 1, 16)
        is_same = (ids == boxes.uuid).all(2) & ids.any(2)
        cost = np.where(distance < GATE + is_new * FASTEST * elapsed, distance * ~is_same, np.inf)
        rows, trails = cost.argmin(1), cost.argmin(0)
        return {int(row): self._trails[i] for i, row in enumerate(rows) if trails[row] == i and cost[i, row] < np.inf}

    def _extend(self, trail: _Trail, point: Floats) -> None:
        trail.points.append(point)
        moved = point - trail.points[0]
        if len(trail.points) > 2 or (len(trail.points) == 2 and trail.velocity is None):
            trail.velocity = moved[1:4] / moved[0]
        if moved[0] < SPAN or len(trail.points) < LEAST_POINTS:
            return
        points = np.array(trail.points)
        mean = points.mean(0)
        times, places = points[:, 0] - mean[0], points[:, 1:4] - mean[1:4]
        velocity = times @ places / (times @ times)
        if np.sqrt(((places - times[:, None] * velocity) ** 2).sum(1).mean()) < MAX_SCATTER:
            self._rows.append(np.r_[mean, velocity, trail.object])
        trail.points = [point]
