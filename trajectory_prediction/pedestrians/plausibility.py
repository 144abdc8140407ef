"""Replaces any path that no person could take."""

from dataclasses import replace

import numpy as np

from roadcast_core.arrays import Floats, Mask
from roadcast_core.combine import constant_velocity
from roadcast_core.geometry import norm
from roadcast_core.predictions import Paths
from roadcast_core.scene import Kind, RoadUsers
from roadcast_core.timebase import PATH_STEP

TOP_SPEED_ON_FOOT, TOP_SPEED_CYCLING = 12.0, 25.0  # m/s
TOP_ACCELERATION = 6.0  # m/s^2, kept up for a whole step
SIGMAS = 3.0  # the present state may be this far off, so a path may start by correcting it


def made_plausible(paths: Paths, users: RoadUsers) -> Paths:
    """An impossible mode becomes constant velocity, at no more than the top speed."""
    top_speed = np.where(users.kind == Kind.BICYCLE, TOP_SPEED_CYCLING, TOP_SPEED_ON_FOOT)
    with np.errstate(invalid="ignore", over="ignore"):
        possible = _possible(paths, users, top_speed)
    if possible.all():
        return paths
    slowing = top_speed / np.maximum(norm(users.velocity), top_speed)
    straight = constant_velocity(replace(users, velocities=users.velocities * slowing[:, None, None]))
    keep = possible[..., None, None]
    return replace(
        paths,
        probabilities=np.where(possible.any(1, keepdims=True), paths.probabilities, straight.probabilities),
        points=np.where(keep, paths.points, straight.points),
        spread=np.where(keep, paths.spread, straight.spread),
    )


def _possible(paths: Paths, users: RoadUsers, top_speed: Floats) -> Mask:
    """N x M. NaN fails every comparison."""
    velocities = np.diff(paths.points, axis=2) / PATH_STEP
    doubt = SIGMAS * (norm(users.velocity_sigma) + norm(users.position_sigma) / PATH_STEP)
    changes = norm(np.diff(velocities, axis=2))
    at_start = np.maximum(norm(velocities[:, :, 0] - users.velocity[:, None]), changes[..., 0]) - doubt[:, None]
    possible: Mask = (
        (norm(velocities).max(2) <= top_speed[:, None])
        & (np.maximum(at_start, changes[..., 1:].max(2)) <= TOP_ACCELERATION * PATH_STEP)
        & np.isfinite(paths.spread.sum((2, 3)) + paths.probabilities.sum(1, keepdims=True))
    )
    return possible
