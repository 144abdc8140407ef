"""Turns a probability into the warning that a planner acts on: quick on, slow off, over when the manoeuvre is."""

from collections.abc import Mapping, Sequence

import numpy as np

from cutin_prediction.neighbours import Neighbours
from roadcast_core.arrays import Floats, Mask
from roadcast_core.timebase import FRAME

OFF_RATIO = 0.17  # of the threshold; drivers often pause on the way to the line
RETREAT = 0.25  # m/s away from the line
OFF_DELAY = 0.3  # s for which the probability must stay that low, or the vehicle retreat
ARRIVED_DEPTH = 0.9  # m past the line: about half a car's width, so all of it is in our lane
LONGEST_ARRIVAL = 2.0  # s past the line, after which it counts as a vehicle of our lane wherever it is
BUMPERS = 6.0  # m from base_link to the centre of a car that touches our front
BRAKING = (0.5, 1.5)  # m/s^2 that its cutting in would ask of the ego ...
THRESHOLD_SHARES = (1.0, 0.4)  # ... and the share of the threshold that then starts a warning
TRACK_SAMPLES, YOUNG_SHARES = (12, 36), (1.5, 1.0)  # the same for a track's age

NO_WARNING = (0.0, 0.0, 0.0)


def threshold_for(false_alarms_per_hour: float, curve: Mapping[str, Sequence[float]]) -> float:
    """`curve` is what training measured on vehicles that it held out, by rising rate."""
    return float(np.interp(false_alarms_per_hour, curve["false_alarms_per_hour"], curve["thresholds"]))


def threshold_share(seen: Neighbours) -> Floats:
    """A late warning costs most where the ego is closing fast, so less evidence starts one there.

    A new track needs more, as its first few detections can line up by chance.
    """
    closing = np.maximum((seen.ego_alongs[:, -1] - seen.ego_alongs[:, -2]) / FRAME - seen.speed, 0)
    room = seen.alongs[:, -1] - BUMPERS
    braking: Floats = (room > 0) * closing**2 / (2 * np.maximum(room, BUMPERS))
    share: Floats = np.interp(braking, BRAKING, THRESHOLD_SHARES) * np.interp(seen.samples, TRACK_SAMPLES, YOUNG_SHARES)
    return share


def updated_warning(
    state: Floats,
    probability: Floats,
    gap: Floats,
    closing: Floats,
    may_start: Mask,
    threshold: Floats | float,
    elapsed: Floats | float,
) -> Floats:
    """The next state of each vehicle, along the last axis. Its first value is the warning."""
    on, unlikely_for, across_for = np.moveaxis(state, -1, 0)
    across = gap < 0
    across_for = across * (across_for + elapsed)
    unlikely = (probability < OFF_RATIO * threshold) | (closing < -RETREAT)
    unlikely_for = (~across & unlikely) * (unlikely_for + elapsed)
    starts = may_start & ~across & (probability >= threshold)
    lasts = (on > 0) & (unlikely_for < OFF_DELAY) & (gap > -ARRIVED_DEPTH) & (across_for < LONGEST_ARRIVAL)
    return np.stack(np.broadcast_arrays(starts | lasts, unlikely_for, across_for), -1)
