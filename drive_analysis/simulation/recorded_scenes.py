"""Scenes in which a slower neighbour moves sideways exactly as a recorded driver did."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from drive_analysis.simulation.scenario import AFTERMATH, CAR, EGO, Actor, Scenario, instants, staged
from drive_logs.datasets.ngsim import HELD_OUT_FOLD, fold_of, read_passages
from drive_logs.passages import Passage
from roadcast_core.arrays import Floats
from roadcast_core.errors import RoadcastError
from roadcast_core.geometry import pairs
from roadcast_core.scene import Kind

BEFORE_CROSSING, AFTER_CROSSING = 6.0, 4.0  # s
DURATION = BEFORE_CROSSING + AFTER_CROSSING
LEAST_SPEED = 5.0  # m/s


@dataclass(frozen=True, eq=False)
class Profile:
    """A vehicle at `instants(DURATION)`, from the middle of the lane that the ego is given."""

    vehicle: int
    offset: Floats
    lines: Floats
    speed: float  # its mean


def profiles(data: Path, held_out: bool) -> tuple[list[Profile], list[Profile]]:
    """Lane changes and lane keeping, of the vehicles that no shipped model has seen or of all the others."""
    passages = [passage for passage in read_passages(data) if (fold_of(passage.vehicle) == HELD_OUT_FOLD) == held_out]
    changes = [profile for passage in passages for profile in _changes(passage)]
    keeps = [profile for passage in passages for profile in _keeps(passage)]
    if not changes or not keeps:
        raise RoadcastError(f"The NGSIM passages in {data} have too few lane changes to simulate.")
    return changes, keeps


def _changes(passage: Passage) -> Iterator[Profile]:
    for (stay, lane), (later, next_lane) in pairwise(passage.stays()):
        outside = np.flatnonzero(passage.lane[: later.start] != next_lane)
        start = passage.t[outside[-1]] - BEFORE_CROSSING
        if abs(lane - next_lane) == 1 and start >= passage.t[stay.start]:
            yield _profile(passage, start, next_lane, later)


def _keeps(passage: Passage) -> Iterator[Profile]:
    for stay, lane in passage.stays():
        start, end = passage.t[stay.start] + AFTERMATH, passage.t[stay.stop - 1]
        if end - start > DURATION + AFTERMATH:
            yield _profile(passage, start, lane + 1 if lane + 1 < len(passage.centres) else lane - 1, stay)


def _profile(passage: Passage, start: float, ego_lane: int, last_stay: slice) -> Profile:
    t, (x, y) = passage.t[: last_stay.stop], passage.position[: last_stay.stop].T
    centre = passage.centres[ego_lane]
    speed = float(np.diff(np.interp([start, start + BEFORE_CROSSING], t, x))[0] / BEFORE_CROSSING)
    offset = np.interp(start + instants(DURATION), t, y) - centre
    return Profile(passage.vehicle, offset, passage.lines - centre, max(speed, LEAST_SPEED))


def approaching(pool: list[Profile], number: int, rng: np.random.Generator) -> Scenario:
    """The ego would reach it soon after the moment at which a lane changer crosses the line."""
    profile = pool[number * 7919 % len(pool)]  # a prime, to spread the picks over the pool without repeats
    closing, time_left = rng.uniform(3, 9), rng.uniform(0.3, 2.0)
    x = EGO.front + CAR[0] / 2 + closing * (BEFORE_CROSSING + time_left) + profile.speed * instants(DURATION)
    name = f"vehicle {profile.vehicle}, {closing:.1f} m/s slower, {time_left:.1f} s"
    return staged(name, profile.speed + closing, [Actor(Kind.CAR, CAR, pairs(x, profile.offset))], profile.lines)
