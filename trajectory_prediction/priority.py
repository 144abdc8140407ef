"""How much each road user matters to the ego, from whether the two can meet."""

import numpy as np

from roadcast_core.arrays import Ints
from roadcast_core.geometry import norm
from roadcast_core.predictions import Priority
from roadcast_core.scene import Scene
from roadcast_core.timebase import PATH_STEP, PATH_TIMES

MARGIN = 2.0  # m between the two outlines that already counts as meeting
USUAL_ACCELERATION = 0.4  # m/s^2; who needs no more than this to meet the ego gets caution
VEHICLE_ACCELERATION = 3.0  # m/s^2; a vehicle that needs more is ignored
PERSON_ACCELERATION = 1.5  # m/s^2; the same for everyone else
NEIGHBOUR_HEADWAY = 2.0  # s; a vehicle in our lane or the next that is this near ahead gets caution
NEIGHBOUR_GAP = 15.0  # m, added to that headway


def priorities(scene: Scene) -> Ints:
    """By the least steady acceleration, away from constant velocity, that would bring each to the ego's plan."""
    users, ego = scene.users, scene.ego
    apart = users.position[:, None] + users.velocity[:, None] * PATH_TIMES[:, None] - ego.plan
    # The nearest approach within each step, as fast traffic passes the ego between two points.
    start, move = apart[:, :-1], apart[:, 1:] - apart[:, :-1]
    share = np.clip(-(start * move).sum(-1) / ((move * move).sum(-1) + 1e-9), 0, 1)
    clearance = norm(start + share[..., None] * move) - (users.size[:, :1] / 2 + ego.front / 2 + MARGIN)
    needed = (2 * clearance / (PATH_TIMES[:-1] + PATH_STEP) ** 2).min(1)

    along, offset = scene.lane_position
    near = (along > -ego.rear) & (along < NEIGHBOUR_GAP + NEIGHBOUR_HEADWAY * abs(ego.speed))
    beside = near & ((scene.neighbour_side != 0) | (scene.road.lane_of(offset) == 0))
    possible = needed < np.where(users.is_vehicle, VEHICLE_ACCELERATION, PERSON_ACCELERATION)
    level = np.where(possible, Priority.NORMAL, Priority.IGNORE)
    return np.where(beside | (needed < USUAL_ACCELERATION), Priority.CAUTION, level).astype(np.uint8)
