"""The ego's lane and its two neighbours, and the lane coordinates that they define."""

from dataclasses import dataclass

import numpy as np

from roadcast_core.arrays import Floats, Ints, Mask
from roadcast_core.geometry import from_arc, to_arc

STATIONS = np.arange(-100.0, 301.0, 10.0)  # m along the arc at which the lane's centre is sampled
LINE_INDICES = (2, 1, -1, -2)  # the order of `Road.lines`, numbered as in LaneLine.msg


@dataclass(frozen=True, eq=False)
class Road:
    """In base_link. The lane's centre is a circular arc along x through the origin, plus a sampled offset."""

    curvature: float  # 1/m, positive to the left
    centre: Floats  # per station: the centre's offset to the left of the arc
    lines: Floats  # 4: each line's offset to the left of the centre, leftmost first
    measured: Mask  # 4: the camera saw this line; the others are assumed

    @classmethod
    def corridor(cls, curvature: float, lane_width: float) -> "Road":
        """Lanes along the ego's own path."""
        lines = lane_width * np.array([1.5, 0.5, -0.5, -1.5])
        return cls(curvature, np.zeros(len(STATIONS)), lines, np.zeros(4, bool))

    def to_lane(self, xy: Floats) -> tuple[Floats, Floats]:
        """(distance along the road, offset to the left of the ego lane's centre)."""
        along, offset = to_arc(xy, self.curvature)
        return along, offset - np.interp(along, STATIONS, self.centre)

    def from_lane(self, along: Floats, offset: Floats | float) -> Floats:
        return from_arc(along, offset + np.interp(along, STATIONS, self.centre), self.curvature)

    def heading(self, along: Floats) -> Floats:
        """The road's direction in base_link."""
        rise = np.interp(along + 5, STATIONS, self.centre) - np.interp(along - 5, STATIONS, self.centre)
        angle: Floats = self.curvature * along + np.arctan(rise / 10)
        return angle

    def lane_of(self, offset: Floats) -> Ints:
        """0 in the ego's lane, 1 and -1 in the next ones to the left and right, 2 and -2 beyond."""
        return np.searchsorted(self.lines[::-1], offset) - 2
