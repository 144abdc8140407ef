"""Motion along a route: how far and how much to the side at each time, in several speed modes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from roadcast_core.arrays import Floats, Table
from roadcast_core.timebase import PATH_STEP, PATH_TIMES
from trajectory_prediction.vehicles.movers import Movers
from trajectory_prediction.vehicles.routes import Routes

SPEED_MODES = 5  # slowest first
CENTRAL = 2  # the mode that is the best single guess
SAMPLED_ACCELERATIONS = np.array([-1.0, -0.4, 0.0, 0.4, 1.0])  # m/s^2
SAMPLED_SHARES = np.array([0.08, 0.22, 0.4, 0.22, 0.08])
SAMPLED_SIGMA = np.stack([0.2 + 0.07 * PATH_TIMES**2, 0.15 + 0.1 * PATH_TIMES], -1)

_progress = np.minimum(PATH_TIMES / 4.5, 1)
LANE_CHANGE = _progress**2 * (3 - 2 * _progress)  # the share of a usual lane change that is done at each time
PULL_OUT = 0.35 * PATH_TIMES**2  # m; the least progress with which a vehicle can change lane


@dataclass(frozen=True, eq=False)
class Profiles(Table):
    """For N vehicles, R routes, J = SPEED_MODES and the P times of a path."""

    route_probability: Floats  # N x R
    share: Floats  # N x R x J: of each speed mode, given the route
    along: Floats  # N x R x J x P
    offset: Floats  # N x R x J x P, to the left of the route's centre
    sigma: Floats  # N x R x J x P x 2: along and across

    @classmethod
    def laid_out(cls, outputs: Sequence[Floats], shape: tuple[int, ...]) -> "Profiles":
        """From the network's outputs, which have the N x R routes end to end."""
        return cls(*(output.reshape(*shape, *output.shape[1:]) for output in outputs))


def sampled_profiles(movers: Movers, routes: Routes, route_probability: Floats) -> Profiles:
    """Steady accelerations, as the paper samples them. A vehicle that keeps its lane keeps its place in it."""
    speeds = np.maximum(movers.speed[:, None, None] + SAMPLED_ACCELERATIONS[:, None] * PATH_TIMES, 0)
    along = (np.cumsum(speeds, -1) - (speeds + speeds[..., :1]) / 2) * PATH_STEP
    offset = routes.offset[..., None] * (1 - (routes.change != 0)[..., None] * LANE_CHANGE)
    shape = (*routes.valid.shape, SPEED_MODES, len(PATH_TIMES))
    return Profiles(
        route_probability,
        np.broadcast_to(SAMPLED_SHARES, shape[:3]),
        np.broadcast_to(along[:, None], shape).astype(np.float32),
        np.broadcast_to(offset[:, :, None], shape).astype(np.float32),
        np.broadcast_to(SAMPLED_SIGMA, (*shape, 2)),
    )
