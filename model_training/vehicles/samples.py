"""What the stage sees of each vehicle at an instant, beside what the vehicle then did."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from model_training.tracking import NOBODY, tracked
from model_training.vehicles.episodes import UNSCORED, Episode
from roadcast_core.arrays import Floats, Ints, Mask, Table
from roadcast_core.scene import Scene
from roadcast_core.timebase import FRAME, PATH_POINTS, PATH_STEP
from trajectory_prediction.maps.lane_map import LaneMap
from trajectory_prediction.plane import Points, as_points
from trajectory_prediction.vehicles.situation import Situation, Surveyor

FUTURE_TIMES = np.arange(2 * PATH_POINTS - 1) * PATH_STEP  # past a path's end, to see by which exit a vehicle leaves
SHORTEST_FUTURE = 3  # points that a sample must have
LOOK_BACKS = np.array([5, 10, 20, 30, 47])  # samples of history over which the baseline may take its velocity


@dataclass(frozen=True, eq=False)
class Outcomes(Table):
    vehicle: Ints  # N, or UNSCORED
    held_out: Mask  # N
    clean: Mask  # N: the sensors added no noise
    future: Points  # N x FUTURE_TIMES, in base_link; NaN where unknown
    velocities: Points  # N x (1 + LOOK_BACKS), for constant velocity: the tracker's own first


Glimpse = tuple[Scene, Outcomes]


@dataclass(frozen=True, eq=False)
class Samples:
    """All with a map, or all without."""

    situation: Situation
    outcomes: Outcomes

    def __len__(self) -> int:
        return len(self.outcomes)

    @property
    def mapped(self) -> bool:
        return self.situation.ahead is not None

    def take(self, rows: Ints | Mask | slice) -> "Samples":
        return Samples(self.situation.take(rows), self.outcomes.take(rows))

    def batches(self, size: int = 2048) -> Iterator["Samples"]:
        return (self.take(slice(first, first + size)) for first in range(0, len(self), size))

    @classmethod
    def stacked(cls, parts: Sequence["Samples"]) -> "Samples":
        return cls(Situation.stacked([p.situation for p in parts]), Outcomes.stacked([p.outcomes for p in parts]))


def outcomes_of(scene: Scene, vehicle: Ints, held_out: Mask, future: Floats, *, clean: bool) -> Outcomes:
    track = as_points(scene.users.positions)
    past = (track[:, -1:] - track[:, -1 - LOOK_BACKS]) / (LOOK_BACKS * FRAME)
    velocities = np.column_stack([as_points(scene.users.velocity), past]).astype(np.complex64)
    return Outcomes(vehicle, held_out, np.full(len(vehicle), clean), as_points(future).astype(np.complex64), velocities)


def glimpses(episode: Episode, rng: np.random.Generator) -> Iterator[Glimpse]:
    for number, frame in enumerate(tracked(episode.drive, episode.setup, rng)):
        if number % episode.every == 2 and len(frame.scene.users):
            columns = frame.columns()
            vehicle = np.where(columns == NOBODY, UNSCORED, episode.vehicle[columns])
            future = frame.truth(FUTURE_TIMES).swapaxes(0, 1)[columns]
            clean = not episode.setup.noise
            yield frame.scene, outcomes_of(frame.scene, vehicle, episode.held_out[columns], future, clean=clean)


def surveyed(seen: Iterable[Glimpse], lane_map: LaneMap | None) -> list[Samples]:
    """Runs the stage's own feature code over one drive."""
    surveyor, parts = Surveyor(lane_map), []
    for scene, outcomes in seen:
        usable = (outcomes.vehicle != UNSCORED) & np.isfinite(outcomes.future[:, :SHORTEST_FUTURE]).all(1)
        if len(rows := np.flatnonzero(scene.users.is_vehicle & usable)):
            parts += [Samples(each, outcomes.take(each.movers.row)) for each in surveyor.survey(scene, rows)]
    return merged(parts)


def merged(parts: Sequence[Samples]) -> list[Samples]:
    """At most two: those without a map, and those with."""
    groups = ([part for part in parts if part.mapped == mapped] for mapped in (False, True))
    return [Samples.stacked(group) for group in groups if group]
