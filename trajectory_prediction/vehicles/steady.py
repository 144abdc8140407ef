"""Keeps a model from inventing a change of speed for a vehicle that has no reason for one."""

from dataclasses import replace

import numpy as np

from roadcast_core.timebase import PATH_TIMES
from trajectory_prediction.vehicles.features import HISTORY_FEATURES, ROUTE_FEATURES, VEHICLE_FEATURES, Inputs
from trajectory_prediction.vehicles.profiles import CENTRAL, Profiles

STEADY_SPEED = 0.15  # m/s, rms about the present speed over the history
LEADER_HEADWAY = 5.0  # s; a leader further ahead is no reason
LEADER_GAP = 15.0  # m, added to that headway
LEADER_SPEED = 0.6  # m/s of difference, or m/s^2 of its acceleration, that is a reason
BEND_ACCELERATION = 2.0  # m/s^2 in a bend ahead that is a reason
MOVING = 1.0  # m/s; a junction ahead is a reason only above this

_SPEED, _PAST_SPEED = VEHICLE_FEATURES.index("speed"), HISTORY_FEATURES.index("past_speed")
_REASONS = [
    ROUTE_FEATURES.index(name) for name in ("leader_gap", "leader_speed", "leader_acceleration", "junction_nearness")
]


def kept_steady(profiles: Profiles, inputs: Inputs) -> Profiles:
    """Moves each route's best guess towards constant speed, as far as the vehicle is steady and unhindered.

    The other speed modes stay. The weight is smooth, so that paths do not jump from frame to frame.
    """
    speed = inputs.vehicle[:, _SPEED, None]
    gap, leader_speed, leader_acceleration, junction = inputs.routes[..., _REASONS].transpose(2, 0, 1)
    nearness = np.clip(2 - gap / (LEADER_GAP + LEADER_HEADWAY * speed) * 2, 0, 1)
    doubt = (
        (inputs.history[..., _PAST_SPEED] ** 2).mean(1, keepdims=True) / STEADY_SPEED**2
        + nearness * (leader_speed**2 + leader_acceleration**2) / LEADER_SPEED**2
        + (np.abs(inputs.lanes[:, :, 1]).max(2) * speed**2 / BEND_ACCELERATION) ** 2
        + (4 * junction * np.minimum(speed / MOVING, 1)) ** 2
    )
    along = profiles.along.copy()
    central = along[:, :, CENTRAL]
    central += (speed[..., None] * PATH_TIMES - central) / (1 + doubt[..., None] ** 2)
    return replace(profiles, along=along)
