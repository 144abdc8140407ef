"""Picks the six published paths from every route's speed modes."""

import numpy as np

from roadcast_core.arrays import Floats, Ints, Mask
from roadcast_core.predictions import MAX_MODES, NO_MODE, Paths
from roadcast_core.timebase import PATH_POINTS, PATH_STEP, PATH_TIMES
from trajectory_prediction.plane import Points, as_xy, unit
from trajectory_prediction.vehicles.movers import Movers
from trajectory_prediction.vehicles.profiles import CENTRAL, SPEED_MODES, Profiles
from trajectory_prediction.vehicles.situation import Situation

LEAST_PROBABILITY = 1e-3  # keeps a path that must be published from vanishing
LEAST_GAIN = 1e-3  # m^2 of expected error that a further path must remove
LEAD = 1.02  # the best single guess is at least this much likelier than the other speeds
GRIP = 10.0  # m/s^2
MAX_CORRELATION = 0.99
GROWTH = ((PATH_TIMES / PATH_TIMES[-1]) ** 4).astype(np.float32)  # of a variance that comes from acceleration


def select_paths(situation: Situation, profiles: Profiles) -> Paths:
    """The best guess, the cut-in, a path that runs a stop line and then whatever most lowers the expected error.

    Each path takes over the probability and the scatter of the candidates that end nearest to it.
    """
    movers, routes, count = situation.movers, situation.routes, len(situation)
    each, column = np.arange(count), np.arange(count)[:, None]
    ends = routes.place(profiles.along[..., -1], profiles.offset[..., -1])[0].reshape(count, -1)
    weight = (profiles.route_probability[..., None] * profiles.share).reshape(count, -1).astype(np.float32)
    between = ends[:, :, None] - ends[:, None]
    apart = between.real**2 + between.imag**2

    best_route = np.where(routes.cut_in, -1, profiles.route_probability).argmax(1)
    is_neighbour = np.asarray(routes.cut_in.any(1))
    required = [
        best_route * SPEED_MODES + CENTRAL,
        np.where(is_neighbour, routes.cut_in.argmax(1) * SPEED_MODES + CENTRAL, -1),
    ]
    if situation.ahead:
        runs_stop = np.isfinite(situation.ahead.halt) & routes.valid & ~routes.cut_in
        runner = np.where(runs_stop, profiles.route_probability, -1).argmax(1)
        required.append(np.where(runs_stop.any(1), (runner + 1) * SPEED_MODES - 1, -1))
    chosen, used = _cover(apart, weight, np.repeat(routes.valid, SPEED_MODES, 1), required)

    distance = np.where(used[..., None], apart[column, chosen], np.inf)
    taken = (distance.argmin(1)[:, None] == np.arange(MAX_MODES)[:, None]) * weight[:, None]
    probability = used * np.maximum(taken.sum(2), LEAST_PROBABILITY)
    scatter = (taken @ distance.min(1)[..., None]) / np.maximum(probability, LEAST_PROBABILITY)[..., None]
    rivals = np.maximum(probability[:, 2:].max(1), probability[:, 1] * ~is_neighbour)
    probability[each, 0] = np.maximum(probability[:, 0], LEAD * rivals)

    pick = column, chosen // SPEED_MODES, chosen % SPEED_MODES
    points, direction = routes.place(profiles.along[pick], profiles.offset[pick], pick[1])
    points += movers.position.astype(np.complex64)[:, None, None] - points[..., :1]
    _straighten_impossible(points, direction, movers, is_neighbour)
    variance = profiles.sigma[pick].astype(np.float32) ** 2
    return Paths(
        (probability / probability.sum(1, keepdims=True)).astype(np.float32),
        as_xy(points),
        _spread(variance[..., 0] + scatter * GROWTH, variance[..., 1], unit(direction)),
        np.where(is_neighbour, 1, NO_MODE).astype(np.int8),
    )


def _cover(apart: Floats, weight: Floats, allowed: Mask, required: list[Ints]) -> tuple[Ints, Mask]:
    """Greedily, by the expected squared distance to the nearest chosen end. `required` is -1 where a slot is free."""
    each = np.arange(len(weight))
    chosen, used = np.empty((len(weight), MAX_MODES), int), np.ones((len(weight), MAX_MODES), bool)
    chosen[:, 0] = required[0]
    nearest = apart[each, required[0]]
    for slot in range(1, MAX_MODES):
        gain = (np.maximum(nearest[:, None] - apart, 0) @ weight[..., None])[..., 0] * allowed
        best = gain.argmax(1)
        used[:, slot] = gain[each, best] > LEAST_GAIN
        if slot < len(required):
            used[:, slot] |= required[slot] >= 0
            best = np.where(required[slot] >= 0, required[slot], best)
        chosen[:, slot] = best
        nearest = np.minimum(nearest, apart[each, best])
    return chosen, used


def _straighten_impossible(points: Points, direction: Points, movers: Movers, is_neighbour: Mask) -> None:
    """The last guard: a path beyond any tyre's grip becomes constant velocity. A cut-in must still reach our lane."""
    moves = points[..., 1:] - points[..., :-1]
    impossible = np.abs(moves[..., 1:] - moves[..., :-1]).max(2) > GRIP * PATH_STEP**2
    impossible[:, 1] &= ~is_neighbour
    if impossible.any():
        own = movers.take(np.nonzero(impossible)[0])
        points[impossible] = own.position[:, None] + (own.course * own.speed)[:, None] * PATH_TIMES
        direction[impossible] = own.course[:, None]


def _spread(along: Floats, across: Floats, direction: Points) -> Floats:
    """Variances along and across a direction, as sigma_x, sigma_y and rho."""
    excess = along - across
    spread = np.empty((len(along), MAX_MODES, PATH_POINTS, 3), np.float32)
    spread[..., 0] = sigma_x = np.sqrt(across + excess * direction.real**2)
    spread[..., 1] = sigma_y = np.sqrt(across + excess * direction.imag**2)
    rho = excess * direction.real * direction.imag / (sigma_x * sigma_y)
    spread[..., 2] = np.clip(rho, -MAX_CORRELATION, MAX_CORRELATION)
    return spread
