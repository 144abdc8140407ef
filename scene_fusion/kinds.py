"""What the tracker assumes of each kind of road user. Every table is indexed by `Kind`."""

import numpy as np

from roadcast_core.arrays import Floats
from roadcast_core.scene import Kind

MOTOR_VEHICLES = (Kind.CAR, Kind.TRUCK, Kind.BUS, Kind.TRAILER, Kind.MOTORCYCLE)
WALKERS = (Kind.PEDESTRIAN, Kind.ANIMAL)


def _table(default: object, *exceptions: tuple[tuple[Kind, ...], object]) -> Floats:
    values = {kind: value for kinds, value in exceptions for kind in kinds}
    return np.array([values.get(kind, default) for kind in Kind], float)


IS_MOTOR_VEHICLE = np.isin(list(Kind), MOTOR_VEHICLES)
IS_WALKER = np.isin(list(Kind), WALKERS)

# Length, width and height where no sensor gives them.
SIZE = _table(
    (1.0, 1.0, 1.0),
    ((Kind.CAR,), (4.4, 1.8, 1.5)),
    ((Kind.TRUCK, Kind.BUS, Kind.TRAILER), (9.0, 2.5, 3.2)),
    ((Kind.MOTORCYCLE, Kind.BICYCLE), (1.9, 0.7, 1.6)),
    ((Kind.PEDESTRIAN,), (0.6, 0.6, 1.7)),
)

# Spectral densities of (white jerk, white acceleration), each (along, across) the heading.
AGILITY = _table(
    ((5.0, 0.3), (0.4, 0.05)),
    (WALKERS, ((0.15, 0.15), (0.25, 0.25))),
    ((Kind.BICYCLE,), ((0.5, 0.5), (0.25, 0.25))),
)

# One sigma of a new track's speed, (along, across) its heading.
FIRST_SPEED = _table((15.0, 4.0), (MOTOR_VEHICLES, (15.0, 1.5)), (WALKERS, (1.5, 1.5)), ((Kind.BICYCLE,), (5.0, 3.0)))


def _confusion_costs() -> Floats:
    costs = np.full((len(Kind), len(Kind)), np.inf)
    for group, cost in (
        ((Kind.PEDESTRIAN, Kind.BICYCLE, Kind.MOTORCYCLE), 4.0),
        (WALKERS, 4.0),
        (MOTOR_VEHICLES, 2.0),
    ):
        costs[np.ix_(group, group)] = cost
    costs[Kind.UNKNOWN] = costs[:, Kind.UNKNOWN] = 0
    np.fill_diagonal(costs, 0)
    return costs


# What it costs to match a track of one kind with a detection of another, as a squared Mahalanobis distance.
CONFUSION_COST = _confusion_costs()
