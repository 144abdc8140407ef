"""Gated optimal assignment of one message's observations to tracks."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from roadcast_core.arrays import Floats, Ints, Mask
from scene_fusion import kinds
from scene_fusion.kalman import position_model, velocity_model
from scene_fusion.observations import UNMEASURED, Observations
from scene_fusion.tracks import CAMERA, RADAR, TRACKER, Tracks, half_extent

GATE = 18.0  # squared Mahalanobis distance
SAME_ID_GATE = 100.0  # sensors recycle ids, so even a matching one is gated
SAME_ID_BONUS = 12.0
UNCONFIRMED_COST = 8.0  # so that a stray detection's track cannot take over from an established one
GATE_NOISE = 0.25  # m, added to every sigma: real errors have long tails
# People stand close together, so their gates narrow where a sensor has proved better than its default.
WALKER_GATE_NOISE, WALKER_SCATTER = 0.15, 0.25
GATE_SPEED_NOISE = 1.2  # m/s
ACQUAINTED = 5  # measurements after which a sensor's offset from the track is known
MAX_WALKER_SPEED, MAX_WALKER_LENGTH = 7.0, 2.5  # m/s, m
JUST_SEEN = 0.13  # s
NO_MATCH = 200.0


def associate(tracks: Tracks, seen: Observations, slot: int, age: float) -> tuple[Ints, Ints]:
    """Matching (track rows, observation rows)."""
    model = position_model(age)
    expected = tracks.state @ model.T - tracks.radar_offset * (slot == RADAR)
    walker = kinds.IS_WALKER[tracks.kind, None]
    uncertainty = ((model @ tracks.covariance) * model).sum(-1) + np.where(walker, WALKER_GATE_NOISE, GATE_NOISE) ** 2
    slack = _slack(tracks, slot)
    noisiness = np.maximum(tracks.scatter[:, slot].mean(1), np.where(walker, WALKER_SCATTER, 1))

    # Most pairs are far apart: a box test leaves few for the full cost.
    reach = slack + np.sqrt(GATE * (uncertainty + noisiness * seen.variance.max(0)))
    near = np.abs(expected[:, 0, None] - seen.position[:, 0]) < reach[:, 0, None]
    near &= np.abs(expected[:, 1, None] - seen.position[:, 1]) < reach[:, 1, None]
    key = seen.key
    if key.any():
        near |= (tracks.key[:, slot, None] == key) & (key != 0)
    rows, columns = np.nonzero(near)

    apart = np.abs(expected[rows] - seen.position[columns])
    variance = uncertainty[rows] + seen.variance[columns] * noisiness[rows]
    distance = (np.maximum(apart - slack[rows], 0) ** 2 / variance).sum(1)
    distance += _speed_distance(tracks, seen, rows, columns, age) + _kind_distance(tracks, seen, rows, columns)
    same_id = (tracks.key[rows, slot] == key[columns]) & (key[columns] != 0)
    allowed = distance < np.where(same_id, SAME_ID_GATE, GATE)
    if slot == TRACKER:  # another tracker's identities are kept as they are
        allowed &= same_id | (tracks.key[rows, slot] == 0)
    cost = np.minimum(distance, GATE) + (apart**2 / (variance + slack[rows] ** 2)).sum(1) * slack[rows].any(1)
    cost += np.log(variance.prod(1)) + UNCONFIRMED_COST * (tracks.id[rows] == 0) - SAME_ID_BONUS * same_id
    return _assign(rows[allowed], columns[allowed], cost[allowed], near.shape)


def outliers(tracks: Tracks, missed: Mask, seen: Observations, slot: int, age: float) -> Mask:
    """Which unmatched observations are likelier a bad measurement of a track that just went without, than news."""
    rows = np.flatnonzero(missed & (tracks.unseen[:, slot] < JUST_SEEN) & (tracks.hits[:, slot] >= ACQUAINTED))
    apart = (tracks.state[rows] @ position_model(age).T)[:, None] - seen.position
    near = (apart**2 / (seen.variance + GATE_NOISE**2)).sum(-1) < 2 * GATE
    explained: Mask = np.any(near & (tracks.kind[rows, None] == seen.kind), axis=0)
    return explained


def _slack(tracks: Tracks, slot: int) -> Floats:
    """How far a point may be from where it is expected for free: a radar may see any face of a vehicle."""
    strangers = (tracks.hits[:, slot] < ACQUAINTED) & (tracks.hits.sum(1) > tracks.hits[:, slot])
    if slot == RADAR:
        strangers |= tracks.hits[:, CAMERA] > 0
    if not strangers.any():
        return np.zeros((len(tracks), 2))
    size = np.where((tracks.sized | (tracks.kind != 0))[:, None], tracks.size, kinds.SIZE[1])
    slack: Floats = half_extent(size, tracks.heading) * strangers[:, None]
    return slack


def _speed_distance(tracks: Tracks, seen: Observations, rows: Ints, columns: Ints, age: float) -> Floats | float:
    if (seen.velocity_covariance[:, 0, 0] == UNMEASURED).all():
        return 0.0
    dx, dy = (seen.velocity[columns] - tracks.state[rows] @ velocity_model(age).T).T
    spread = tracks.covariance[rows, 2:4, 2:4] + seen.velocity_covariance[columns]
    xx, xy, yy = spread[:, 0, 0] + GATE_SPEED_NOISE**2, spread[:, 0, 1], spread[:, 1, 1] + GATE_SPEED_NOISE**2
    distance: Floats = (yy * dx * dx - 2 * xy * dx * dy + xx * dy * dy) / (xx * yy - xy * xy)
    return distance


def _kind_distance(tracks: Tracks, seen: Observations, rows: Ints, columns: Ints) -> Floats:
    """A radar gives no class, but what is long or fast is not a person."""
    track_kind, seen_kind = tracks.kind[rows], seen.kind[columns]
    no_walker = (tracks.kind == 0) & ((tracks.top_speed > MAX_WALKER_SPEED) | (tracks.size[:, 0] > MAX_WALKER_LENGTH))
    impossible: Mask = kinds.IS_WALKER[seen_kind] & no_walker[rows]
    impossible |= kinds.IS_WALKER[track_kind] & (seen.size[columns, 0] > MAX_WALKER_LENGTH)
    return np.where(impossible, np.inf, kinds.CONFUSION_COST[track_kind, seen_kind])


def _assign(rows: Ints, columns: Ints, cost: Floats, shape: tuple[int, ...]) -> tuple[Ints, Ints]:
    if not len(rows) or (np.bincount(rows).max() == 1 and np.bincount(columns).max() == 1):
        return rows, columns
    # Leaving a pair unmatched costs about what the worst allowed match does, so that one new object does not
    # push a whole row of tracks along by one.
    matrix = np.zeros(shape)
    matrix[rows, columns] = np.minimum(cost - GATE - UNCONFIRMED_COST, -1 / (NO_MATCH + cost))
    rows, columns = linear_sum_assignment(matrix)
    matched = matrix[rows, columns] < 0
    return rows[matched], columns[matched]
