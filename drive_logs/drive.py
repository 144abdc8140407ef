"""A drive seen from above: the truth of a data set or a generated scene, before any sensor looks at it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from roadcast_core.arrays import Floats, Ints
from roadcast_core.geometry import direction, pairs, to_frame
from roadcast_core.timebase import SECOND

START_STAMP = 1_000_000 * SECOND  # of a drive's t = 0; a zero stamp would mean "unset" in ROS


@dataclass(frozen=True, eq=False)
class Drive:
    """T frames of the ego and M other road users, in one world frame. NaN marks absence."""

    name: str
    t: Floats  # T, rising
    ego: Floats  # T x 3: x, y and unwrapped yaw of base_link
    position: Floats  # T x M x 2, of the centres
    heading: Floats  # T x M
    kind: Ints  # M, `Kind`
    size: Floats  # M x 2: length, width
    lane_lines: tuple[Floats, ...] = ()  # polylines (K x 2) in the direction of travel

    @cached_property
    def stamps(self) -> Ints:
        return START_STAMP + np.round(self.t * SECOND).astype(np.int64)

    @cached_property
    def relative(self) -> Floats:
        """T x M x 2: the centres in each frame's base_link."""
        return to_frame(self.position, self.ego[:, None])

    def time_of(self, stamp: int) -> float:
        return (stamp - START_STAMP) / SECOND

    def ego_at(self, t: Floats | float) -> Floats:
        """Poses at any times; NaN outside the drive."""
        return self._at(self.ego, t)

    def position_at(self, t: Floats | float) -> Floats:
        """Centres at any times; NaN outside the drive."""
        return self._at(self.position, t)

    def resampled(self, rate: float) -> "Drive":
        """The same drive at another frame rate, interpolated linearly."""
        t = self.t[0] + np.arange(int((self.t[-1] - self.t[0]) * rate + 1e-6) + 1) / rate
        t = np.minimum(t, self.t[-1])
        heading = direction(self._at(pairs(np.cos(self.heading), np.sin(self.heading)), t))
        return replace(self, t=t, ego=self.ego_at(t), position=self.position_at(t), heading=heading)

    def _at(self, values: Floats, t: Floats | float) -> Floats:
        frame = np.asarray(np.interp(t, self.t, np.arange(len(self.t)), left=np.nan, right=np.nan)).round(6)
        before, after = (np.nan_to_num(side(frame)).astype(int) for side in (np.floor, np.ceil))
        share = (frame - before).reshape(frame.shape + (1,) * (values.ndim - 1))
        between: Floats = values[before] + share * (values[after] - values[before])
        return between
