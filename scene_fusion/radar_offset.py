"""A radar sees a vehicle's near face, a camera its centre. Tracks are of centres, so each keeps the difference.

When the difference changes, the track and its history move with it: a better idea of where the centre is must not
look like motion.
"""

import numpy as np

from roadcast_core.arrays import Floats, Ints
from scene_fusion.tracks import CAMERA, RADAR, TRACKER, Tracks, half_extent

FRESH = 0.25  # s within which two sensors' residuals can be compared
MIN_GAIN = 0.015
MARGIN = 0.2  # m by which the radar's point may lie outside the box


def learn(tracks: Tracks, rows: Ints, slot: int, innovation: Floats, noise: Floats) -> tuple[Floats, Floats, Floats]:
    """Update the offsets from measurements that are about to be used.

    Returns how far each track moves, how far its offset changed, and the disagreement that no offset explains.
    """
    other = CAMERA if slot == RADAR else RADAR
    paired = (tracks.unseen[rows, other] < FRESH) & (slot != TRACKER)
    if not paired.any():
        zero = np.zeros_like(innovation)
        return zero, zero, zero
    camera_minus_radar = (innovation - tracks.residual[rows, other]) * (1 if slot == CAMERA else -1)
    gain = np.maximum(1 / (tracks.pairings[rows] + 1), MIN_GAIN) * paired
    old = tracks.radar_offset[rows]
    wanted = old + gain[:, None] * camera_minus_radar
    limit = half_extent(tracks.size[rows], tracks.heading[rows]) + MARGIN
    change = (np.clip(wanted, -limit, limit) - old) * paired[:, None]
    tracks.radar_offset[rows] = old + change
    tracks.pairings[rows] += paired

    # The estimate rests on each sensor by its precision, and only the radar's part moves.
    own_share = np.minimum(tracks.covariance[rows][:, (0, 1), (0, 1)] / noise * 3, 1)
    own_share *= (tracks.hits[rows, slot] > 0)[:, None]
    shift = change * (own_share if slot == RADAR else 1 - own_share)
    tracks.residual[rows, RADAR] += change - shift
    tracks.residual[rows, CAMERA] -= shift
    unexplained = (camera_minus_radar - change) * (np.abs(wanted) > limit) * paired[:, None]
    return shift, change, unexplained


def assume_near_face(tracks: Tracks) -> Floats:
    """Put the centre behind the point of a radar that gives no size. Returns how far each track moves."""
    blind = ~tracks.sized & (tracks.hits[:, CAMERA:].sum(1) == 0)
    axis = tracks.radar_axis
    depth = (np.abs(axis) * tracks.size[:, :2]).sum(1, keepdims=True) / 2
    shift: Floats = (axis * depth - tracks.radar_offset) * blind[:, None]
    tracks.radar_offset[:] += shift
    return shift
