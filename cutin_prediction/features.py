"""The network's inputs: the 1.92 s window in eight steps, and the context that the window cannot show.

Lateral distances are scaled to a lane of standard width, and speeds and gaps are clipped to what training covers.
"""

import numpy as np

from cutin_prediction.neighbours import Neighbours
from roadcast_core.arrays import Floats
from roadcast_core.timebase import FRAME, HISTORY_SAMPLES

STEPS = 8
STEP_FRAMES = HISTORY_SAMPLES // STEPS
STEP_FEATURES = ("offset", "early_closing", "late_closing", "speed_change", "tracked")
CONTEXT_FEATURES = (
    "offset_from_3s_mean",
    "offset_from_10s_mean",
    "offset_from_30s_mean",
    "offset_spread",
    "restlessness",
    "tracked_closing",
    "speed",
    "log_sigma",
    "towards_overtaking_side",
    "log_leader_gap",
    "leader_closing",
    "leader_urgency",
    "leader_pressure",
    "range_without_lines",
)
FEATURES = STEP_FEATURES + CONTEXT_FEATURES

STANDARD_LANE = 3.5  # m
LANE_WIDTHS = (2.5, 4.5)  # m; outside them, the far line is more likely wrong than the lane unusual
TOP_SPEED = 20.0  # m/s; the recordings hold little above it
FEATURE_LIMIT = 5.0
HABIT_SPANS = np.array(
    [3.0, 10.0, 30.0, 10.0, 10.0]
)  # s, of three mean offsets, the mean square and the mean |closing|
NO_HABITS = (0.0,) * (1 + len(HABIT_SPANS))


def updated_habits(habits: Floats, seen: Neighbours, elapsed: Floats | float) -> Floats:
    """Running means of how each driver keeps the lane. One who always hugs the line is not about to cross it."""
    offsets = _offsets(seen)
    offset, closing = offsets[:, -1], (offsets[:, -1] - offsets[:, -1 - STEP_FRAMES]) / (STEP_FRAMES * FRAME)
    watched_for = habits[:, 0] + elapsed
    weight = np.minimum(np.reshape(elapsed, (-1, 1)) / np.minimum(watched_for[:, None], HABIT_SPANS), 1)
    present = np.column_stack([offset, offset, offset, offset**2, np.abs(closing)])
    return np.column_stack([watched_for, habits[:, 1:] + weight * (present - habits[:, 1:])])


def network_inputs(seen: Neighbours, habits: Floats, overtaking_side: str) -> dict[str, Floats]:
    """Scaled so that each varies by about 1."""
    inputs = {"steps": _steps(seen), "context": _context(seen, habits, overtaking_side)}
    return {name: np.clip(values, -FEATURE_LIMIT, FEATURE_LIMIT, dtype=np.float32) for name, values in inputs.items()}


def _offsets(seen: Neighbours) -> Floats:
    """From the middle of its own lane, towards ours."""
    offsets: Floats = STANDARD_LANE * (0.5 - seen.gaps / np.clip(seen.lane_width, *LANE_WIDTHS)[:, None])
    return offsets


def _steps(seen: Neighbours) -> Floats:
    half = STEP_FRAMES // 2
    last = np.arange(STEP_FRAMES - 1, HISTORY_SAMPLES, STEP_FRAMES)
    middle, first = last - half, np.maximum(last - STEP_FRAMES, 0)
    offsets = _offsets(seen)
    early = (offsets[:, middle] - offsets[:, first]) / ((middle - first) * FRAME)
    late = (offsets[:, last] - offsets[:, middle]) / (half * FRAME)
    speeds = (seen.alongs[:, last] - seen.alongs[:, first]) / ((last - first) * FRAME)
    tracked = HISTORY_SAMPLES - last <= seen.samples[:, None]
    change = (speeds - speeds.mean(1, keepdims=True)) / 2
    return np.stack([offsets[:, last] / 0.6, early / 0.5, late / 0.5, change, tracked], -1)


def _context(seen: Neighbours, habits: Floats, overtaking_side: str) -> Floats:
    offset = _offsets(seen)[:, -1:]
    means, mean_square, restlessness = habits[:, 1:4], habits[:, 4], habits[:, 5]
    speed, gap = np.clip(seen.speed, 0, TOP_SPEED), np.maximum(seen.leader_gap, 5)
    return np.column_stack(
        [
            (offset - means) / 0.4,
            np.sqrt(np.maximum(mean_square - means[:, 1] ** 2, 0)) / 0.2 - 1,
            restlessness / 0.2 - 1,
            seen.closing / 0.4,
            speed / 5 - 2,
            np.log(np.maximum(seen.sigma, 0.02) / 0.08),
            seen.side * (-1 if overtaking_side == "left" else 1),
            np.log(gap / 20) / 0.6,
            np.clip(seen.leader_closing / 1.5, -3, 3),
            np.clip(seen.leader_closing / gap / 0.1, -3, 3),
            np.minimum(speed / gap / 0.3 - 2, 3),
            ~seen.measured * (1 + np.abs(seen.alongs[:, -1]) / 30),
        ]
    )
