"""A map's lanes as every reader gives them."""

from dataclasses import dataclass

import numpy as np

from roadcast_core.arrays import Floats
from roadcast_core.geometry import norm

CENTRE_SPACING = 1.0  # m


@dataclass(frozen=True, eq=False)
class StopLine:
    line: Floats  # K x 2
    signal: int | None  # the id of its traffic light's regulatory element; None for a stop sign


@dataclass(frozen=True, eq=False)
class Crosswalk:
    centre: Floats  # K x 2, from kerb to kerb
    width: float


@dataclass(frozen=True, eq=False)
class Lanelet:
    """A stretch of one lane, in one direction."""

    id: int
    centre: Floats  # K x 2 in the direction of travel, or K x 3 with heights
    successors: tuple[int, ...] = ()
    left: int | None = None  # the lanelet beside it that runs the same way
    right: int | None = None
    stop_lines: tuple[StopLine, ...] = ()


def distances_along(line: Floats) -> Floats:
    return np.concatenate([[0], np.cumsum(norm(np.diff(line, axis=0)))])


def resampled(line: Floats, count: int) -> Floats:
    """`count` evenly spaced points from one end to the other."""
    along = distances_along(line)
    stations = np.linspace(0, along[-1], count)
    return np.stack([np.interp(stations, along, column) for column in line.T], -1)


def centre_between(left: Floats, right: Floats) -> Floats:
    count = int(distances_along(left)[-1] / CENTRE_SPACING) + 2
    return (resampled(left, count) + resampled(right, count)) / 2


def evenly_spaced(line: Floats) -> Floats:
    """The same line with points about CENTRE_SPACING apart."""
    return resampled(line, max(round(distances_along(line)[-1] / CENTRE_SPACING), 1) + 1)
