"""Takes matched observations into their tracks."""

import numpy as np

from roadcast_core.arrays import Floats, Ints
from scene_fusion import appearance, kalman, radar_offset
from scene_fusion.observations import UNMEASURED, Observations
from scene_fusion.tracks import CAMERA, NOISE_WINDOW, RADAR, Tracks

MIN_NOISE = 0.02  # m
MAX_SCATTER = 12.0  # times the default variance
STEP_TIME = 0.25  # s; two measurements further apart differ by motion more than by noise
LATE_ACCELERATION = 1.0  # m/s^2 that the way back to a late measurement's stamp may miss
SURE_SCORE = 0.8  # a detection with this score counts as one whole piece of evidence
SCORE_GAIN = 0.2


def update(tracks: Tracks, rows: Ints, seen: Observations, slot: int, age: float) -> None:
    """Row i of `seen`, measured `age` seconds before the frame, belongs to track `rows[i]`."""
    appearance.take_in(tracks, rows, seen, slot)
    model = kalman.position_model(age)
    state, covariance = tracks.state[rows], tracks.covariance[rows]
    measured = seen.position + tracks.radar_offset[rows] * (slot == RADAR)
    innovation = measured - state @ model.T
    noise = _noise(tracks, rows, seen, slot, innovation) + (LATE_ACCELERATION * age * age) ** 2

    shift, change, unexplained = radar_offset.learn(tracks, rows, slot, innovation, noise)
    state[:, :2] += shift
    tracks.moved[rows] += shift
    if slot == RADAR:
        measured += change
    elif slot == CAMERA:  # where they still disagree, a radar's range is the one to believe
        noise = np.maximum(noise, unexplained**2)

    state, covariance = kalman.update(state, covariance, model, measured, noise[:, :, None] * np.eye(2))
    if not (seen.velocity_covariance[:, 0, 0] == UNMEASURED).all():
        velocity_model = kalman.velocity_model(age)
        state, covariance = kalman.update(state, covariance, velocity_model, seen.velocity, seen.velocity_covariance)
    tracks.state[rows], tracks.covariance[rows] = state, covariance
    tracks.residual[rows, slot] = measured - state @ model.T

    tracks.delay[rows] = np.minimum(age, tracks.delay[rows] + tracks.unseen[rows].min(1))
    tracks.unseen[rows, slot] = 0
    tracks.hits[rows, slot] += 1
    tracks.key[rows, slot] = seen.key
    tracks.evidence[rows] += np.minimum(seen.score / SURE_SCORE, 1) ** 2
    tracks.score[rows] += SCORE_GAIN * (seen.score - tracks.score[rows])


def _noise(tracks: Tracks, rows: Ints, seen: Observations, slot: int, innovation: Floats) -> Floats:
    """Each sensor's variance on each track, from how its successive measurements scatter about the motion.

    A fixed figure would be wrong both ways: too high lags behind a cut-in, too low takes noise for one. The step
    between two measurements is used because, unlike the innovation, it does not grow when the filter lags.
    """
    hits = tracks.hits[rows, slot]
    usable = (tracks.unseen[rows, slot] < STEP_TIME) & (hits >= 2)
    step = (innovation - tracks.residual[rows, slot]) ** 2 / (2 * seen.variance)
    tracks.scatter[rows[usable], slot, hits[usable] % NOISE_WINDOW] = np.minimum(step[usable], MAX_SCATTER)
    scatter = np.maximum(tracks.scatter[rows, slot].mean(1), seen.stated[:, None])
    variance: Floats = np.maximum(seen.variance * scatter, MIN_NOISE**2)
    return variance
