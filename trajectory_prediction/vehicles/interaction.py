"""Apollo's cost of a trajectory, and the likelihood that it gives each route."""

from dataclasses import replace

import numpy as np

from roadcast_core.arrays import Floats
from roadcast_core.timebase import PATH_STEP
from trajectory_prediction.plane import Points
from trajectory_prediction.vehicles.profiles import CENTRAL, SPEED_MODES, Profiles
from trajectory_prediction.vehicles.routes import Routes

EVERY = 2  # points of a path between those that are costed
COST_TERMS = ("acceleration", "centripetal_acceleration", "closeness_to_ego")
CLOSE_ALONG, CLOSE_ACROSS = 7.0, 1.8  # m between centres at which closeness is a half
COMFORTABLE = 2.0  # m/s^2; an acceleration costs its square up to about this, and grows slowly beyond
MAX_ROUTE_COST = 4.0  # above the cheapest route's; costs alone never rule a route out


def cost_terms(routes: Routes, along: Floats, offset: Floats, ego: Points) -> Floats:
    """N x R x J x COST_TERMS, for trajectories given as in `Profiles`. `ego` is its plan, N x P."""
    points, directions = routes.place(along[..., ::EVERY], offset[..., ::EVERY])
    moves = points[..., 1:] - points[..., :-1]
    acceleration = (moves[..., 1:] - moves[..., :-1]) * directions[..., 1:-1].conj() / (EVERY * PATH_STEP) ** 2
    apart = (points[..., 1:] - ego[:, None, None, EVERY::EVERY]) * directions[..., 1:].conj()
    distance = (apart.real / CLOSE_ALONG) ** 2 + (apart.imag / CLOSE_ACROSS) ** 2
    terms = np.empty((*points.shape[:-1], len(COST_TERMS)), np.float32)
    mean = np.full(acceleration.shape[-1], 1 / acceleration.shape[-1], np.float32)
    terms[..., 0] = np.log1p((acceleration.real / COMFORTABLE) ** 2) @ mean
    terms[..., 1] = np.log1p((acceleration.imag / COMFORTABLE) ** 2) @ mean
    terms[..., 2] = (1 / (1 + distance**2)) @ np.ones(apart.shape[-1], np.float32)
    return terms


def posterior(prior: Floats, cost: Floats) -> Floats:
    """The prior of each route (N x R) times the likelihood of its cheapest trajectory (of N x R x J)."""
    cheapest = cost.min(2)
    excess = cheapest - np.where(prior > 0, cheapest, np.inf).min(1, keepdims=True)
    weighted = prior * np.exp(-np.clip(excess, 0, MAX_ROUTE_COST))
    normalised: Floats = weighted / weighted.sum(1, keepdims=True)
    return normalised


def cheapest_only(profiles: Profiles, cost: Floats) -> Profiles:
    """Each route's cheapest trajectory becomes its one speed mode, but for the fastest, which may run a stop."""
    order = np.broadcast_to(np.arange(SPEED_MODES), cost.shape).copy()
    order[..., :-1] = cost.argmin(2)[..., None]
    along = np.take_along_axis(profiles.along, order[..., None], 2)
    return replace(profiles, along=along, share=np.broadcast_to(np.eye(SPEED_MODES)[CENTRAL], cost.shape))
