"""How far the likeliest paths were from where the tracks then went."""

from dataclasses import dataclass

import numpy as np

from drive_analysis.hindsight.journal import HORIZONS, Frames, Guesses, Rows
from roadcast_core.geometry import norm
from roadcast_core.scene import Kind

LEAST_AGE = 1.0  # s that a track has before its paths count
FRESH = 0.3  # s; a track that has coasted for longer is itself a guess, and no truth
SURE = 0.8  # existence probability; a likely ghost is no truth either
MOVING_SPEED = 0.5  # m/s, then or on average since; what stands would flatter every method


@dataclass(frozen=True)
class PathError:
    """Mean distances in metres, on the same samples."""

    group: str
    horizon: float
    samples: int
    likeliest: float
    constant_velocity: float


def path_errors(frames: Frames, rows: Rows, guesses: Guesses) -> list[PathError]:
    """For vehicles and for people, at each horizon that has samples."""
    fresh = (rows.time_since_measured <= FRESH) & (rows.existence >= SURE)
    if not fresh.any():
        return []
    # Laying the tracks end to end on one time axis lets one interpolation serve them all.
    track = np.unique(rows.id, return_inverse=True)[1]
    stride = frames.t[-1] + 2 * HORIZONS[-1]
    key = track * stride + frames.t[rows.frame]
    order = np.argsort(key[fresh])
    seen_at, seen = key[fresh][order], rows.position[fresh][order]

    now = key[guesses.row]
    then = now[:, None] + HORIZONS
    truth = np.stack([np.interp(then, seen_at, axis) for axis in seen.T], axis=-1)
    bounded = np.r_[-np.inf, seen_at, np.inf]
    after = np.searchsorted(bounded, then)
    known = bounded[after] - bounded[after - 1] <= FRESH
    known &= (now - bounded[np.searchsorted(bounded, track[guesses.row] * stride)] >= LEAST_AGE)[:, None]
    start = rows.position[guesses.row, None]
    known &= np.maximum(norm(truth - start), norm(guesses.constant_velocity - start)) > MOVING_SPEED * HORIZONS

    ours, baseline = norm(guesses.likeliest - truth), norm(guesses.constant_velocity - truth)
    people = np.isin(rows.kind[guesses.row], (Kind.PEDESTRIAN, Kind.BICYCLE))
    return [
        PathError(group, float(horizon), int(use.sum()), float(ours[use, i].mean()), float(baseline[use, i].mean()))
        for group, members in (("vehicles", ~people), ("pedestrians and cyclists", people))
        for i, horizon in enumerate(HORIZONS)
        if (use := known[:, i] & members).any()
    ]
