"""The lines that each vehicle might follow, whether they come from a map, the camera or its own motion."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from roadcast_core.arrays import Floats, Ints, Mask, Table
from roadcast_core.timebase import PATH_TIMES
from trajectory_prediction.plane import Points, tangents

STATIONS = 20
SPARE_REACH = 30.0  # m beyond where the present speed leads


def station_step(speed: Floats) -> Floats:
    step: Floats = (speed * PATH_TIMES[-1] + SPARE_REACH) / (STATIONS - 1)
    return step


@dataclass(frozen=True, eq=False)
class Routes(Table):
    """R routes for each of N vehicles, in base_link. The first is always valid, and the one that it is on."""

    valid: Mask  # N x R
    centre: Points  # N x R x STATIONS, complex64, starting abreast of the vehicle
    step: Floats  # N, m between stations
    offset: Floats  # N x R: the vehicle's distance to the left of the centre
    change: Ints  # N x R: 1 for a lane change to its left, -1 to its right, else 0
    cut_in: Mask  # N x R: the one route of a neighbour that enters the ego's lane
    free: Mask  # N: the first route is no lane, only the vehicle's own motion carried on
    bend: Floats  # N, 1/m: the curvature of the lane behind it

    @cached_property
    def tangent(self) -> Points:
        return tangents(self.centre)

    def place(self, along: Floats, offset: Floats, route: Ints | None = None) -> tuple[Points, Points]:
        """The points at route coordinates, and the route's direction there. Past its last station a route is straight.

        The coordinates are N x R x ..., or N x K x ... on the routes that `route` (N x K) names.
        """
        count, routes = self.valid.shape
        spare_axes = (1,) * (along.ndim - 2)
        station = along / self.step.astype(np.float32).reshape(count, 1, *spare_axes)
        before = np.minimum(station.astype(np.intp), STATIONS - 2)
        share = station - before.astype(np.float32)
        line = np.arange(count)[:, None] * routes + (np.arange(routes) if route is None else route)
        before += STATIONS * line.reshape(*line.shape, *spare_axes)
        centre, tangent = self.centre.ravel(), self.tangent.ravel()
        direction = tangent[before] + np.minimum(share, 1) * (tangent[1:] - tangent[:-1])[before]
        return centre[before] + share * (centre[1:] - centre[:-1])[before] + 1j * offset * direction, direction
