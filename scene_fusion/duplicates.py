"""Finds reports and tracks that are a second copy of one road user."""

from typing import NamedTuple

import numpy as np

from roadcast_core.arrays import Floats, Ints, Mask
from roadcast_core.geometry import norm, rotate
from roadcast_core.scene import Kind
from scene_fusion import kinds

OVERLAP = (0.7, 0.6)  # of the mean length and width, within which two centres cannot be two vehicles
WALKER_RADIUS = 0.12  # m; people do walk shoulder to shoulder
RIDER_RADIUS = 0.6  # m; detectors often report a cyclist as a pedestrian too
SAME_SPEED = 2.0  # m/s


class Footprints(NamedTuple):
    position: Floats
    velocity: Floats
    speed_sigma: Floats
    heading: Floats
    size: Floats
    kind: Ints


def coinciding(first: Footprints, second: Footprints) -> tuple[Ints, Ints]:
    """Pairs of rows that stand in one place and move alike."""
    reach = (first.size[:, 0] + second.size[:, 0].max()) / 2
    near: Mask = np.abs(first.position[:, 0, None] - second.position[:, 0]) < reach[:, None]
    near &= np.abs(first.position[:, 1, None] - second.position[:, 1]) < reach[:, None]
    a, b = np.nonzero(near)
    heading = np.where(first.size[a, 0] >= second.size[b, 0], first.heading[a], second.heading[b])
    apart = np.abs(rotate(second.position[b] - first.position[a], -heading))
    small = [kinds.IS_WALKER[kind] | (kind == Kind.BICYCLE) for kind in (first.kind[a], second.kind[b])]
    # A radar's echo beside a person may be a car that the person stands next to: only the same spot counts.
    rider = small[0] & small[1] & (first.kind[a] != second.kind[b])
    radius = np.where(rider, RIDER_RADIUS, WALKER_RADIUS)[:, None]
    limit = np.where((small[0] | small[1])[:, None], radius, (first.size[a, :2] + second.size[b, :2]) / 2 * OVERLAP)
    alike = norm(first.velocity[a] - second.velocity[b]) < SAME_SPEED + 2 * (
        first.speed_sigma[a] + second.speed_sigma[b]
    )
    same = (apart < limit).all(1) & alike & np.isfinite(kinds.CONFUSION_COST[first.kind[a], second.kind[b]])
    return a[same], b[same]
