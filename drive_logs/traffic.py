"""All the vehicles on a stretch of mapped road, and the drives that one of them, or a bystander, would record."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from drive_logs.drive import Drive
from roadcast_core.arrays import Floats, Ints, Mask
from roadcast_core.geometry import pairs
from trajectory_prediction.maps.lanelets import Lanelet

REAR_AXLE = 1.3  # m behind a car's centre
EGO_SMOOTHING = 0.4  # s; a vehicle measures its own motion far better than a recording from above does
NEARBY = 120.0  # m along x or y; vehicles that never come this near are left out of a drive


@dataclass(frozen=True, eq=False)
class Traffic:
    """T evenly spaced frames of M vehicles. NaN marks absence."""

    name: str
    t: Floats  # T
    position: Floats  # T x M x 2, of the centres
    heading: Floats  # T x M
    kind: Ints  # M, `Kind`
    size: Floats  # M x 2: length, width
    vehicle: Ints  # M: the data set's own ids, by which to split
    lanelets: tuple[Lanelet, ...]
    lane_lines: tuple[Floats, ...] = ()  # as in `Drive`; only where the road has no junction

    @classmethod
    def of_rows(
        cls,
        name: str,
        step: float,
        rows: Floats,
        lanelets: tuple[Lanelet, ...],
        lane_lines: tuple[Floats, ...] = (),
    ) -> "Traffic":
        """From rows of frame number, vehicle id, x, y, heading, kind, length and width."""
        frame = (rows[:, 0] - rows[:, 0].min()).astype(int)
        vehicle, first, column = np.unique(rows[:, 1].astype(int), return_index=True, return_inverse=True)
        states = np.full((frame.max() + 1, len(vehicle), 3), np.nan)
        states[frame, column] = rows[:, 2:5]
        t, kind, size = np.arange(len(states)) * step, rows[first, 5].astype(np.uint8), rows[first, 6:]
        return cls(name, t, states[..., :2], states[..., 2], kind, size, vehicle, lanelets, lane_lines)

    @property
    def present(self) -> Mask:
        present: Mask = ~np.isnan(self.position[..., 0])
        return present

    def ridden(self, column: int) -> tuple[Drive, Ints]:
        """The drive of one of the vehicles, and the ids of its road users."""
        frames = np.flatnonzero(self.present[:, column])
        heading = np.unwrap(self.heading[frames, column])
        axle = self.position[frames, column] - REAR_AXLE * pairs(np.cos(heading), np.sin(heading))
        sigma = EGO_SMOOTHING / (self.t[1] - self.t[0])
        margin = int(4 * sigma) + 1
        padded = np.pad(np.column_stack([axle, heading]), ((margin, margin), (0, 0)), "reflect", reflect_type="odd")
        ego = gaussian_filter1d(padded, sigma, axis=0)[margin:-margin]
        others = np.arange(len(self.vehicle)) != column
        return self._drive(f"{self.name}/{self.vehicle[column]}", frames, ego, others)

    def watched(self, pose: Floats) -> tuple[Drive, Ints]:
        """The same from an ego that stands at `pose` throughout."""
        everyone = np.ones(len(self.vehicle), bool)
        return self._drive(self.name, np.arange(len(self.t)), np.tile(pose, (len(self.t), 1)), everyone)

    def _drive(self, name: str, frames: Ints, ego: Floats, allowed: Mask) -> tuple[Drive, Ints]:
        position = self.position[frames]
        kept = allowed & (np.abs(position - ego[:, None, :2]).max(-1) < NEARBY).any(0)
        t, heading = self.t[frames] - self.t[frames[0]], self.heading[frames][:, kept]
        drive = Drive(name, t, ego, position[:, kept], heading, self.kind[kept], self.size[kept], self.lane_lines)
        return drive, self.vehicle[kept]
