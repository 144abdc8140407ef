"""The eight features of Guo et al., at each of a window's 48 frames."""

from functools import cache

import numpy as np

from cutin_prediction.neighbours import Neighbours
from roadcast_core.arrays import Floats
from roadcast_core.timebase import FRAME, HISTORY_SAMPLES

FEATURES = ("y", "lateral_speed", "acceleration", "heading", "heading_rate", "delta_x", "delta_y", "delta_speed")
ORDER = 4
HALF_WIDTH = 10  # frames: the paper's M
CRAWL = 1.0  # m/s; a heading needs some forward speed


def paper_features(seen: Neighbours) -> Floats:
    """N x 48 x 8, smoothed within the window: its newest frames have only the past to lean on."""
    ego_y = seen.side[:, None] * seen.ego_gaps
    paths = np.stack([seen.alongs, seen.side[:, None] * seen.gaps, seen.ego_alongs, ego_y])
    position, velocity, acceleration = (paths @ fit for fit in savitzky_golay())
    return from_motion(position, velocity, acceleration)


def from_motion(position: Floats, velocity: Floats, acceleration: Floats) -> Floats:
    """Each argument stacks the vehicle's x and y and the ego's x and y, with y to the left of the line between them."""
    (x, y, ego_x, ego_y), (vx, vy, ego_vx, _), (ax, ay, _, _) = position, velocity, acceleration
    forward = np.maximum(vx, CRAWL)
    heading_rate = (forward * ay - vy * ax) / (forward**2 + vy**2)
    features = [y, vy, ax, np.arctan2(vy, forward), heading_rate, x - ego_x, y - ego_y, vx - ego_vx]
    return np.stack(features, -1).astype(np.float32)


@cache
def savitzky_golay() -> Floats:
    """3 x 48 x 48: a window times these gives its smoothed values and their first and second derivatives.

    They equal scipy.signal.savgol_filter, whose import would take most of a second at start-up.
    """
    fits = np.zeros((3, HISTORY_SAMPLES, HISTORY_SAMPLES))
    width = 2 * HALF_WIDTH + 1
    for frame in range(HISTORY_SAMPLES):
        near = np.clip(frame - HALF_WIDTH, 0, HISTORY_SAMPLES - width) + np.arange(width)
        coefficients = np.linalg.pinv(np.vander((near - frame) * FRAME, ORDER + 1, increasing=True))
        fits[:, near, frame] = coefficients[:3] * np.array([[1], [1], [2]])
    return fits
