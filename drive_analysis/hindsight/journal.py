"""The little of each forecast that hindsight needs, kept for a whole drive."""

from collections import deque
from dataclasses import dataclass
from typing import Generic

import numpy as np

from cutin_prediction.corridor import STEADY_SWING, swing
from cutin_prediction.hindsight import Sightings
from roadcast_core.arrays import Floats, Ints, Mask, Table, TableT
from roadcast_core.geometry import from_frame, norm, pairs, rotate
from roadcast_core.predictions import Intent
from roadcast_core.published import EgoMotion, PublishedForecast
from roadcast_core.timebase import FRAME_NS, HISTORY_SAMPLES, SECOND

HORIZONS = np.array([1.0, 3.0, 5.0])  # s at which paths are scored
SCORED_EVERY = 12  # frames; paths closer together than this say the same
LONGEST_STEP_NS = 2 * SECOND  # a longer gap, or a jump back, takes this long on the drive's clock
PARKED = 1.0  # m/s
NOBODY = -1


@dataclass(frozen=True, eq=False)
class Frames(Table):
    stamp: Ints
    t: Floats  # s on the drive's clock, which starts at 0 and only rises
    duration: Floats  # s that the frame stands for; one frame's length after a gap
    pose: Floats  # x, y, yaw of base_link in the world: the first frame's base_link, carried on by dead reckoning
    speed: Floats
    acceleration: Floats
    status: Ints
    level: Ints
    risk_probabilities: Floats
    driver: Ints  # the id most behind the level, or NOBODY


@dataclass(frozen=True, eq=False)
class Rows(Table):
    """Each road user in each frame."""

    frame: Ints
    id: Ints
    kind: Ints
    position: Floats  # in the world
    time_since_measured: Floats
    existence: Floats
    warning: Mask
    cut_in_probability: Floats
    pedestrian_level: Ints
    time_to_collision: Floats


@dataclass(frozen=True, eq=False)
class Guesses(Table):
    """Where some of the `Rows` were said to be at the HORIZONS, in the world."""

    row: Ints
    likeliest: Floats  # N x HORIZONS x 2
    constant_velocity: Floats


class Growing(Generic[TableT]):
    """A table that is appended to in very many small pieces."""

    PIECES = 500  # joined at a time: a small array costs more to keep than its contents do

    def __init__(self) -> None:
        self._blocks: list[TableT] = []
        self._pieces: list[TableT] = []
        self.length = 0

    def append(self, piece: TableT) -> None:
        if len(self._pieces) == self.PIECES:
            self._blocks, self._pieces = [*self._blocks, piece.stacked(self._pieces)], []
        self._pieces.append(piece)
        self.length += len(piece)

    def whole(self) -> TableT:
        return self._pieces[0].stacked(self._blocks + self._pieces)


class Journal:
    """Feed it one drive's forecasts in the order of their publication, then `review` it."""

    def __init__(self) -> None:
        self.frames: Growing[Frames] = Growing()
        self.rows: Growing[Rows] = Growing()
        self.sightings: Growing[Sightings] = Growing()  # the same rows
        self.guesses: Growing[Guesses] = Growing()
        self.pose: Floats = np.zeros(3)
        self._clock = 0
        self._last: PublishedForecast | None = None
        self._lateral_accelerations = deque([0.0] * HISTORY_SAMPLES, HISTORY_SAMPLES)

    @property
    def t(self) -> float:
        return self._clock / SECOND

    def add(self, forecast: PublishedForecast) -> bool:
        """False for what a live node says while it has no frames, which is left out: the last stamp again, or zero."""
        if forecast.stamp == (self._last.stamp if self._last else 0):
            return False
        duration = self._advance(forecast)
        objects, cut_ins, people, risk = forecast.objects, forecast.cut_ins, forecast.pedestrians, forecast.risk
        if self.frames.length % SCORED_EVERY == 0:
            self.guesses.append(self._guesses(forecast))
        self.sightings.append(self._sightings(forecast))
        self.rows.append(
            Rows(
                np.full(len(objects), self.frames.length, np.int32),
                objects.id,
                objects.kind,
                from_frame(objects.position.astype(float), self.pose),
                objects.time_since_measured,
                objects.existence,
                cut_ins.warning,
                cut_ins.probability,
                people.level * people.valid,
                people.time_to_collision,
            )
        )
        ego, driver = forecast.ego, int(risk.object_ids[0]) if len(risk.object_ids) else NOBODY
        frame = (forecast.stamp, self.t, duration, self.pose, ego.speed, ego.acceleration, forecast.status, risk.level)
        self.frames.append(Frames(*(np.array([value]) for value in (*frame, risk.probabilities, driver))))
        return True

    def _advance(self, forecast: PublishedForecast) -> float:
        """Moves the clock and the pose on to a new forecast, and returns the seconds that it stands for."""
        last, self._last = self._last, forecast
        self._lateral_accelerations.append(forecast.ego.speed * forecast.ego.yaw_rate)
        if last is None:
            return FRAME_NS / SECOND
        step = forecast.stamp - last.stamp
        if not 0 < step <= LONGEST_STEP_NS:
            self._clock += LONGEST_STEP_NS
            return FRAME_NS / SECOND
        self._clock += step
        self.pose = _moved(self.pose, last.ego, forecast.ego, step / SECOND)
        return step / SECOND

    def _sightings(self, forecast: PublishedForecast) -> Sightings:
        road, intent = forecast.road, forecast.cut_ins.probabilities
        along, offset = road.to_lane(forecast.objects.position)
        from_left = intent[:, Intent.LEFT_KEEP] + intent[:, Intent.LEFT_CUT_IN] > 0.5
        # Without lines, a slow turn sweeps the corridor over parked cars, which would then seem to have cut in.
        steady = (norm(forecast.objects.velocity) > PARKED) & (
            swing(np.array(self._lateral_accelerations)) < STEADY_SWING
        )
        return Sightings(
            forecast.objects.id,
            np.full(len(along), self._clock, np.int64),
            along.astype(np.float32),
            np.maximum(offset - road.lines[1], road.lines[2] - offset).astype(np.float32),
            (np.where(from_left, 1, -1) * forecast.cut_ins.valid).astype(np.int8),
            steady | road.measured[1:3].any(),
        )

    def _guesses(self, forecast: PublishedForecast) -> Guesses:
        objects = forecast.objects
        likeliest = objects.points[:, 0, np.round(HORIZONS / forecast.time_step).astype(int)]
        straight = objects.position[:, None] + objects.velocity[:, None] * HORIZONS[:, None]
        in_world = (from_frame(points.astype(float), self.pose) for points in (likeliest, straight))
        return Guesses(self.rows.length + np.arange(len(objects)), *in_world)


def _moved(pose: Floats, before: EgoMotion, after: EgoMotion, seconds: float) -> Floats:
    turn = (before.yaw_rate + after.yaw_rate) / 2 * seconds
    step = pairs(before.speed + after.speed, before.lateral_speed + after.lateral_speed) / 2 * seconds
    moved: Floats = pose + np.append(rotate(step, pose[2] + turn / 2), turn)
    return moved
