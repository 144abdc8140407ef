"""Plane geometry on arrays whose last axis is (x, y)."""

import numpy as np

from roadcast_core.arrays import Floats


def pairs(x: Floats | float, y: Floats | float) -> Floats:
    """x and y, broadcast against each other, along a new last axis."""
    joined = np.empty((*np.broadcast(x, y).shape, 2), np.result_type(x, y))
    joined[..., 0], joined[..., 1] = x, y
    return joined


def rotate(xy: Floats, angle: Floats | float) -> Floats:
    """Turn counter-clockwise. `angle` broadcasts against `xy[..., 0]`."""
    cos, sin = np.cos(angle), np.sin(angle)
    x, y = xy[..., 0], xy[..., 1]
    return pairs(cos * x - sin * y, sin * x + cos * y)


def norm(xy: Floats) -> Floats:
    length: Floats = np.sqrt(xy[..., 0] ** 2 + xy[..., 1] ** 2)
    return length


def direction(xy: Floats) -> Floats:
    angle: Floats = np.arctan2(xy[..., 1], xy[..., 0])
    return angle


def wrap(angle: Floats) -> Floats:
    """The same angle in [-pi, pi)."""
    return (angle + np.pi) % (2 * np.pi) - np.pi


def from_frame(xy: Floats, pose: Floats) -> Floats:
    """Points given in the frame at `pose` (x, y, yaw), in that pose's parent frame."""
    return rotate(xy, pose[..., 2]) + pose[..., :2]


def to_frame(xy: Floats, pose: Floats) -> Floats:
    """The inverse of `from_frame`."""
    return rotate(xy - pose[..., :2], -pose[..., 2])


def to_arc(xy: Floats, curvature: float) -> tuple[Floats, Floats]:
    """(distance along, offset to the left of) the circular arc that leaves the origin along x."""
    x, y = xy[..., 0], xy[..., 1]
    if abs(curvature) < 1e-7:
        return x, y
    ahead, inward = curvature * x, 1 - curvature * y
    # This form of (1 - radius ratio) / curvature keeps its precision on a nearly straight arc.
    offset = (2 * y - curvature * (x * x + y * y)) / (1 + np.sqrt(ahead * ahead + inward * inward))
    return np.arctan2(ahead, inward) / curvature, offset


def from_arc(along: Floats, offset: Floats | float, curvature: float) -> Floats:
    """The inverse of `to_arc`."""
    if abs(curvature) < 1e-7:
        return pairs(along, offset)
    angle = curvature * along
    sin = np.sin(angle)
    return pairs(sin / curvature - offset * sin, 2 * np.sin(angle / 2) ** 2 / curvature + offset * np.cos(angle))
