"""The two lane-change rules of Autoware's map_based_prediction, as baselines.

Autoware runs them at 10 Hz and counts frames. Here its counts are the durations that they span, so any rate will do.
"""

from typing import Literal

import numpy as np

from cutin_prediction.neighbours import Neighbours, classes
from roadcast_core.arrays import Floats, Mask
from roadcast_core.predictions import CutIns
from roadcast_core.scene import Scene
from roadcast_core.timebase import FRAME, NO_TIME
from roadcast_core.track_memory import TrackMemory

Rule = Literal["A", "B"]

LOOK_BACK = 1.08  # s; at 10 Hz, the newest sample that is over 1 s old is 1.1 s old
LEAST_APPROACH = 0.29  # m
CUTOFF = 0.1  # Hz, of rule B's filter
NEAR_LINE = 1.0  # m
SOON = 5.0  # s
DEBOUNCE = 0.199  # s from the first to the last of three frames that must agree

INITIAL_STATE = (0.0, 0.0, 0.0, np.nan, 0.0, 0.0)


def advance(rule: Rule, state: Floats, seen: Neighbours, elapsed: Floats | float) -> Floats:
    """The next state of each neighbour. Its first column is the warning."""
    on, was_raw, agreed_for, last_gap, last_rate, filtered = state.T
    gap = seen.gap
    rate = np.nan_to_num((gap - last_gap) / elapsed)
    k = 2 * np.pi * CUTOFF * elapsed
    filtered = ((2 - k) * filtered + k * (rate + last_rate)) / (2 + k)
    raw = _approached(seen) if rule == "A" else (gap < NEAR_LINE) & (gap < -SOON * filtered)
    raw &= (gap >= 0) & (gap < seen.lane_width / 2)
    agreed_for = np.where(raw == was_raw, agreed_for + elapsed, 0)
    settled = agreed_for + elapsed / 2 >= DEBOUNCE  # to the nearest frame
    return np.column_stack([np.where(settled, raw, on), raw, agreed_for, gap, rate, filtered])


def _approached(seen: Neighbours) -> Mask:
    back = round(LOOK_BACK / FRAME)
    earlier = seen.gaps[:, -1 - back]
    return (seen.samples > back) & (earlier < seen.lane_width) & (earlier - seen.gap > LEAST_APPROACH)


class AutowareRule:
    """Rule A is `lat_diff_distance`, Autoware's default, and B is `time_to_change_lane`. Probabilities are 0 or 1."""

    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        self._memory = TrackMemory(*INITIAL_STATE)

    def step(self, scene: Scene) -> CutIns:
        count, side = len(scene.users), scene.neighbour_side
        rows = np.flatnonzero(side)
        state = np.tile(INITIAL_STATE, (count, 1))
        seen = Neighbours.of(scene, rows, side[rows])
        elapsed = max(self._memory.elapsed(scene), FRAME)
        state[rows] = advance(self._rule, self._memory.recall(scene)[rows], seen, elapsed)
        self._memory.store(scene, state)
        return CutIns(side != 0, classes(side, state[:, 0]), state[:, 0] > 0, np.full(count, NO_TIME, np.float32))
