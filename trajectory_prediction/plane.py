"""Points as complex numbers, x + iy. A rotation is then one product, which keeps the stage inside its budget."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from roadcast_core.arrays import Floats

Points = NDArray[np.complexfloating[Any, Any]]


def as_points(xy: Floats) -> Points:
    return np.ascontiguousarray(xy, np.float64).view(np.complex128)[..., 0]


def as_xy(points: Points) -> Floats:
    xy: Floats = np.ascontiguousarray(points)[..., None].view(points.real.dtype)
    return xy


def unit(vectors: Points) -> Points:
    """Length one; along x where there is no direction."""
    nudged = vectors + 1e-9
    directions: Points = nudged * (1 / np.abs(nudged))
    return directions


def tangents(line: Points) -> Points:
    """The direction at each point of polylines that run along the last axis."""
    chords = np.empty_like(line)
    chords[..., 1:-1] = line[..., 2:] - line[..., :-2]
    chords[..., 0], chords[..., -1] = line[..., 1] - line[..., 0], line[..., -1] - line[..., -2]
    if line.shape[-1] > 2:  # a lone chord would lean into a bend
        chords[..., 0] = 4 * chords[..., 0] - chords[..., 1]
    return unit(chords)
