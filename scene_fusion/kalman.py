"""A batch of constant-acceleration Kalman filters. A state is (x, y, vx, vy, ax, ay) in the present base_link."""

from math import cos, exp, sin

import numpy as np

from roadcast_core.arrays import Floats
from roadcast_core.timebase import FRAME

ACCELERATION_TIME = 2.5  # s over which an acceleration fades, so that a coasting track does not run away

_T = FRAME
_TRANSITION = np.array([[1, _T, _T**2 / 2], [0, 1, _T], [0, 0, exp(-_T / ACCELERATION_TIME)]])
_WHITE_JERK = np.array(
    [[_T**5 / 20, _T**4 / 8, _T**3 / 6], [_T**4 / 8, _T**3 / 3, _T**2 / 2], [_T**3 / 6, _T**2 / 2, _T]]
)
_WHITE_ACCELERATION = np.array([[_T**3 / 3, _T**2 / 2, 0], [_T**2 / 2, _T, 0], [0, 0, 0]])
_PLANE = (np.array([[1, 0], [0, 0]]), np.array([[0, 1], [1, 0]]), np.array([[0, 0], [0, 1]]))
_NOISE_BASIS = np.array([np.kron(time, axes).ravel() for time in (_WHITE_JERK, _WHITE_ACCELERATION) for axes in _PLANE])
_ADJUGATE_SIGNS = np.array([[1, -1], [-1, 1]])


def along_and_across(heading: Floats, along: Floats, across: Floats) -> Floats:
    """(..., 3): xx, xy and yy of a covariance with the given variances along and across a heading."""
    c, s, excess = np.cos(heading), np.sin(heading), along - across
    entries = np.empty((*excess.shape, 3))
    entries[..., 0], entries[..., 1], entries[..., 2] = across + excess * c * c, excess * c * s, across + excess * s * s
    return entries


def predict(
    state: Floats, covariance: Floats, old_pose: tuple[float, float, float], densities: Floats
) -> tuple[Floats, Floats]:
    """One frame on, in the new base_link, where the old one stands at `old_pose`.

    `densities` is N x 2 x 3: white jerk's and white acceleration's spectral densities, from `along_and_across`.
    """
    x, y, yaw = old_pose
    turn = np.array([[cos(yaw), -sin(yaw)], [sin(yaw), cos(yaw)]])
    step = (_TRANSITION[:, None, :, None] * turn[:, None]).reshape(6, 6)
    noise = (densities.reshape(-1, 6) @ _NOISE_BASIS).reshape(-1, 6, 6)
    return state @ step.T + (x, y, 0, 0, 0, 0), step @ covariance @ step.T + noise


def position_model(age: float) -> Floats:
    """2 x 6: the position `age` seconds ago. This lets a late measurement in at its own stamp."""
    back, bend = -age, age * age / 2
    return np.array([[1, 0, back, 0, bend, 0], [0, 1, 0, back, 0, bend]])


def velocity_model(age: float) -> Floats:
    return np.array([[0, 0, 1, 0, -age, 0], [0, 0, 0, 1, 0, -age]])


def update(state: Floats, covariance: Floats, model: Floats, measured: Floats, noise: Floats) -> tuple[Floats, Floats]:
    """`measured` is N x 2, and `noise` N x 2 x 2."""
    cross = covariance @ model.T
    spread = model @ cross + noise
    determinant = spread[:, 0, 0] * spread[:, 1, 1] - spread[:, 0, 1] * spread[:, 1, 0]
    gain = cross @ (spread[:, ::-1, ::-1] * _ADJUGATE_SIGNS / determinant[:, None, None])
    updated = covariance - gain @ cross.transpose(0, 2, 1)
    innovation = measured - state @ model.T
    return state + (gain @ innovation[..., None])[..., 0], (updated + updated.transpose(0, 2, 1)) / 2
