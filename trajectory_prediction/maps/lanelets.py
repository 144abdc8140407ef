"""A map's lanes as every reader gives them."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from roadcast_core.arrays import Floats
from roadcast_core.geometry import norm

CENTRE_SPACING = 1.0  # m


class Halt(Enum):
    SIGNAL = auto()  # while its traffic light shows red or amber
    SIGN = auto()  # always, and then it may go on
    CROSSWALK = auto()  # while someone is on it


@dataclass(frozen=True, eq=False)
class StopLine:
    halt: Halt
    id: int  # of the traffic light's regulatory element, the sign's, or the crosswalk
    line: Floats  # K x 2; for a crosswalk, its outline


@dataclass(frozen=True, eq=False)
class Lanelet:
    """A stretch of one lane, in one direction."""

    id: int
    centre: Floats  # K x 2, in the direction of travel
    successors: tuple[int, ...] = ()
    left: int | None = None  # the lanelet beside it that runs the same way
    right: int | None = None
    stop_lines: tuple[StopLine, ...] = ()
    height: float | None = None  # m, which tells a bridge from the road beneath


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
