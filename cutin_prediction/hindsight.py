"""Who really cut in, read from where the tracks went afterwards; and how well a warning foretold it."""

from dataclasses import dataclass

import numpy as np

from cutin_prediction.corridor import PARKED, STEADY_SWING, corridor_swing
from roadcast_core.arrays import Floats, Ints, Mask, Table
from roadcast_core.geometry import norm
from roadcast_core.scene import Scene
from roadcast_core.timebase import SECOND

CUT_IN_DEPTH = 0.6  # m past the line; a crossing that turns back sooner is no cut-in
WATCHED_RANGE = 60.0  # m ahead of base_link
SEEN_BEFORE_COUNTED = 1.0  # s for which a vehicle is tracked before its time counts
SEEN_BEFORE_EVENT = 3.0  # s, likewise before its cut-in counts
JUSTIFIED_WITHIN = 6.0  # s; a warning this long before any crossing is not false
UNKNOWN_TAIL = 2.0  # s at the end of a track, whose future nobody saw
LONGEST_LEAD = 4.0  # s; an earlier warning earns no more
LONGEST_SILENCE = 0.5  # s between two sightings of one track
LANE_SWAP = 1.5  # m; a gap that jumps by this much means that the ego's lane is now another one


@dataclass(frozen=True, eq=False)
class Sightings(Table):
    """Road users at instants, in any order. Stack those of many scenes for `Hindsight`."""

    id: Ints
    stamp: Ints  # int64
    along: Floats  # m ahead
    gap: Floats  # m from its centre to the nearer line of the ego's lane; negative inside
    side: Ints  # int8, as `Scene.neighbour_side`
    steady: Mask  # the lane is measured, or it moves and the ego's steering keeps the corridor still

    @classmethod
    def of(cls, scene: Scene) -> "Sightings":
        """One row per road user, like `CutIns`."""
        along, offset = scene.lane_position
        _, left, right, _ = scene.road.lines
        return cls(
            scene.users.id,
            np.full(len(along), scene.stamp, np.int64),
            along.astype(np.float32),
            np.maximum(offset - left, right - offset).astype(np.float32),
            scene.neighbour_side.astype(np.int8),
            (corridor_swing(scene) < STEADY_SWING)
            & (scene.road.measured[1:3].any() | (norm(scene.users.velocity) > PARKED)),
        )


@dataclass(frozen=True, eq=False)
class Score:
    leads: Floats  # s for each of `Hindsight.cut_ins`: how long the warning had been on, unbroken; 0 for a miss
    false_alarms: Ints  # the rows at which a false warning began
    false_time: float  # share of the calm time under a warning
    hours: float  # of calm neighbour time

    @property
    def lead(self) -> float:
        return float(self.leads.mean()) if len(self.leads) else 0.0

    @property
    def false_alarms_per_hour(self) -> float:
        return len(self.false_alarms) / self.hours if self.hours else 0.0


class Hindsight:
    """Labels for sightings. Every array, given or returned, has their rows in their order.

    A track is one id's unbroken run of sightings against one ego lane.
    """

    def __init__(self, sightings: Sightings) -> None:
        self._order = np.lexsort((sightings.stamp, sightings.id))
        self._back = np.argsort(self._order)
        rows = sightings.take(self._order)
        self._t = t = (rows.stamp - rows.stamp[:1]) / SECOND
        step = np.diff(t, prepend=-np.inf)
        jumps = np.abs(np.diff(rows.gap, prepend=rows.gap[:1])) > LANE_SWAP
        self._starts = starts = (rows.id != np.roll(rows.id, 1)) | (step > LONGEST_SILENCE) | jumps
        last = _next(np.roll(starts, -1))
        age = t - t[_previous(starts)]

        inside = rows.gap < 0
        crosses = inside & ~np.roll(inside, 1) & ~starts
        leaves = np.minimum(_next(~inside), last + 1)
        unsteady = _previous(~rows.steady | starts)
        steady = rows.steady[unsteady] | (t - t[unsteady] > SEEN_BEFORE_EVENT)
        watched = (rows.side != 0) & ~inside & (rows.along > 0) & (rows.along < WATCHED_RANGE)
        cuts_in = crosses & (_next(rows.gap <= -CUT_IN_DEPTH) < leaves) & steady
        self._events = np.flatnonzero(cuts_in & np.roll(watched & (age >= SEEN_BEFORE_EVENT), 1))

        def time_until(happens: Mask) -> Floats:
            row = _next(happens)
            return np.where(row <= last, t[np.minimum(row, last)] - t, np.inf)

        to_crossing = time_until(crosses)
        self._calm = watched & (age >= SEEN_BEFORE_COUNTED) & (to_crossing > JUSTIFIED_WITHIN)
        self._calm &= t[last] - t >= UNKNOWN_TAIL
        self._duration = np.where(starts, 0, step)

        self.cut_ins: Ints = self._order[self._events]  # the first row past the line, of each cut-in that counts
        self.calm: Mask = self._calm[self._back]  # a neighbour that is known not to cross soon
        self.time_to_crossing: Floats = to_crossing[self._back]  # s; infinite if it never does
        self.time_to_cut_in: Floats = time_until(cuts_in)[self._back]  # s; likewise
        self.time_left: Floats = (t[last] - t)[self._back]  # s until the track ends
        self.duration: Floats = self._duration[self._back]  # s since the track's last sighting

    def score(self, warning: Mask) -> Score:
        on = warning[self._order]
        began = _previous(on & (self._starts | ~np.roll(on, 1)))[self._events - 1]
        leads = np.where(on[self._events - 1], np.minimum(self._t[self._events] - self._t[began], LONGEST_LEAD), 0)
        false = on & self._calm
        seconds = float(self._duration @ self._calm)
        alarms = self._order[false & ~np.roll(false, 1)]
        return Score(leads, alarms, float(self._duration @ false) / seconds if seconds else 0.0, seconds / 3600)


def _previous(happens: Mask) -> Ints:
    """The last row, up to each one, at which it happens; 0 if there is none."""
    return np.maximum.accumulate(np.where(happens, np.arange(len(happens)), 0))


def _next(happens: Mask) -> Ints:
    """The first row, from each one on, at which it happens; the number of rows if there is none."""
    return np.minimum.accumulate(np.where(happens, np.arange(len(happens)), len(happens))[::-1])[::-1]
