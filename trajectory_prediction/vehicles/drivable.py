"""What a vehicle can do, imposed on whatever a model says."""

from dataclasses import replace

import numpy as np

from roadcast_core.arrays import Floats
from roadcast_core.timebase import PATH_STEP, PATH_TIMES
from trajectory_prediction.vehicles.features import LANE_FEATURES, LANE_POINTS
from trajectory_prediction.vehicles.profiles import LANE_CHANGE, PULL_OUT, Profiles
from trajectory_prediction.vehicles.situation import Situation
from trajectory_prediction.vehicles.stops import halted

MAX_SLOPE = 0.6  # m sideways for each m along the route
SETTLED_OFFSET = 1.0  # m; a lane change ends at least this near the new lane's centre
MAX_CENTRIPETAL = 6.0  # m/s^2
MAX_BRAKING = 7.0  # m/s^2
OUT_OF_REACH = 1e-4  # the share of its probability that a route keeps when it is too late to brake for its bend


def made_drivable(profiles: Profiles, situation: Situation) -> Profiles:
    """No reversing, no sliding, no bend too fast, and lane changes that do change lane, from a standstill too."""
    routes = situation.routes
    changing = (routes.change != 0)[..., None, None]
    along = np.maximum.accumulate(np.maximum(profiles.along, changing * PULL_OUT.astype(np.float32)), axis=-1)
    profiles = _slowed_for_bends(replace(profiles, along=along), situation)
    if situation.ahead:
        profiles = halted(profiles, situation.movers.speed, np.where(routes.cut_in, np.inf, situation.ahead.halt))
    end = profiles.offset[..., -1:]
    short = changing * (end - np.clip(end, -SETTLED_OFFSET, SETTLED_OFFSET))
    start = routes.offset.astype(np.float32)[..., None, None]
    reach = MAX_SLOPE * profiles.along
    sideways = np.minimum(np.maximum(profiles.offset - short * LANE_CHANGE.astype(np.float32) - start, -reach), reach)
    return replace(profiles, offset=start + sideways)


def _slowed_for_bends(profiles: Profiles, situation: Situation) -> Profiles:
    speed, step = situation.movers.speed, 2 * situation.routes.step
    curvature = np.abs(situation.inputs.lanes[:, :, LANE_FEATURES.index("curvature")])
    fastest = (profiles.along[..., -1] - profiles.along[..., -2]).max(2) / PATH_STEP
    too_fast = curvature.max(2) * np.maximum(fastest, speed[:, None]) ** 2 > MAX_CENTRIPETAL
    rows, routes = np.nonzero(too_fast & situation.routes.valid)
    if not len(rows):
        return profiles
    stations = step[rows, None] * np.arange(LANE_POINTS)
    limit = _speed_limit(stations, MAX_CENTRIPETAL / (curvature[rows, routes] + 1e-6))
    along, probability = profiles.along.copy(), profiles.route_probability.copy()
    moves, slowed = np.diff(along[rows, routes]), np.zeros_like(along[rows, routes])
    slowest = (speed[rows, None] - MAX_BRAKING * (PATH_TIMES[1:] - PATH_STEP / 2)) * PATH_STEP
    for point in range(moves.shape[-1]):
        middle = slowed[..., point] + moves[..., point] / 2
        piece = np.minimum((middle / step[rows, None]).astype(int), LANE_POINTS - 1)
        allowed = np.maximum(np.take_along_axis(limit, piece, 1) * PATH_STEP, slowest[:, point, None])
        slowed[..., point + 1] = slowed[..., point] + np.minimum(moves[..., point], allowed)
    along[rows, routes] = slowed
    probability[rows, routes] *= np.where(speed[rows] > limit[:, 0] * np.sqrt(2), OUT_OF_REACH, 1)
    return replace(profiles, along=along, route_probability=probability / probability.sum(1, keepdims=True))


def _speed_limit(stations: Floats, squared_limit: Floats) -> Floats:
    """On each piece of a route: its own limit, or less where a later piece must be braked for."""
    from_start = np.minimum.accumulate((squared_limit + MAX_BRAKING * stations)[:, ::-1], 1)[:, ::-1]
    limit: Floats = np.sqrt(from_start - MAX_BRAKING * stations)
    return limit
