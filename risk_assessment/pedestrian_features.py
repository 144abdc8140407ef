"""What a person's risk level is decided from: the paper's relative states, and the chance of meeting the ego."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from roadcast_core.arrays import Floats, Ints
from roadcast_core.kinematic_floor import PERSON_MARGIN, PERSON_TIME
from roadcast_core.predictions import Paths
from roadcast_core.scene import Scene
from roadcast_core.swept_path import NEVER, TINY, approach
from roadcast_core.timebase import PATH_STEP, PATH_TIMES

PREDICTED = 5  # points of the likeliest path, beside the present one
STATE = ("ahead", "aside", "closing_speed", "inward_speed", "closing_rate")
PAPER_FEATURES = tuple(f"{name}_{step}" for name in STATE for step in range(PREDICTED + 1))
FEATURES = (*PAPER_FEATURES, "met", "met_soon")
_SCALES = np.array([30.0, 5.0, 15.0, 2.0, 1.0])[:, None]  # of STATE, in SI units

LATER, SOON = PERSON_TIME
TIME_BLUR = 0.5  # s over which a meeting stops being "soon"
_TIMES = PATH_TIMES[: round(LATER / PATH_STEP) + 1]


@dataclass(frozen=True, eq=False)
class Encounters:
    features: Floats  # people x FEATURES
    probability: Floats  # that the person is in the swept path when the ego gets there, within LATER seconds
    time: Floats  # s until then, or NEVER


def encounters(scene: Scene, paths: Paths, rows: Ints) -> Encounters:
    """`paths` must have the likeliest mode first, as `combine` leaves them."""
    near, count = approach(scene), len(rows)
    ahead, lateral = near.path.locate(paths.points[rows, :, : len(_TIMES)])
    ahead = ahead - near.path.speed * _TIMES
    half_depth = (near.passing[rows] - near.path.nose - near.path.tail) / 2
    chance, time = _meetings(
        ahead - half_depth[:, None, None], lateral, paths.spread[rows, :, :, 1], near.reach[rows] + PERSON_MARGIN
    )
    chance *= paths.probabilities[rows] * (near.gap[rows] > -near.path.nose / 2)[:, None]
    probability = chance.sum(1)

    # Mirrored, so that left and right are rated alike.
    aside = lateral[:, 0, : PREDICTED + 2] * np.where(near.lateral[rows] < 0, -1, 1)[:, None]
    x, y = ahead[:, 0, : PREDICTED + 1], aside[:, :-1]
    closing, inward = (x - ahead[:, 0, 1 : PREDICTED + 2]) / PATH_STEP, (y - aside[:, 1:]) / PATH_STEP
    # The inverse of the paper's radial time to collision, which stays finite.
    rate = (x * closing + y * inward) / (x * x + y * y + 1)
    features = np.empty((count, len(FEATURES)), np.float32)
    features[:, :-2] = np.tanh(np.stack([x, y, closing, inward, rate], 1) / _SCALES).reshape(count, len(PAPER_FEATURES))
    features[:, -2] = probability
    features[:, -1] = (chance * np.clip((SOON - time) / TIME_BLUR + 0.5, 0, 1)).sum(1)
    expected = np.where(probability > TINY, (chance * time).sum(1) / np.maximum(probability, TINY), NEVER)
    return Encounters(features, probability, expected)


def _meetings(gap: Floats, lateral: Floats, sigma: Floats, reach: Floats) -> tuple[Floats, Floats]:
    """For each path: the chance that it lies in the swept path when the gap first closes, and the time of that."""
    closed = gap <= 0
    after = closed.argmax(-1)
    person, mode = np.arange(len(gap))[:, None], np.arange(gap.shape[1])
    start, end = (person, mode, np.maximum(after - 1, 0)), (person, mode, after)
    open_gap = np.maximum(gap[start], 0)
    share = open_gap / np.maximum(open_gap - gap[end], TINY)
    miss = np.abs(lateral[start] + share * (lateral[end] - lateral[start]))
    spread = np.maximum(sigma[start] + share * (sigma[end] - sigma[start]), TINY)
    inside = ndtr((reach[:, None] - miss) / spread) - ndtr((-reach[:, None] - miss) / spread)
    return inside * closed[end], (start[2] + share) * PATH_STEP
