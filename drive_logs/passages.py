"""One vehicle's way along a straight road, and drives that watch it from a made-up ego in the next lane."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.ndimage import gaussian_filter1d

from drive_logs.drive import Drive
from roadcast_core.arrays import Floats, Ints
from roadcast_core.geometry import pairs
from roadcast_core.scene import Kind

SETTLED_DEPTH = 0.6  # m past a line at which a vehicle has changed lane, and not merely touched it
SHORTEST_STAY = 3.0  # s
LEADER_SWAP = 1.5  # m; a gap that jumps by this much in one sample belongs to another leader
SHORTEST_LEADER = 1.0  # s
CAR_SIZE = (4.5, 1.8)
HEADING_SPAN = 0.5  # s of past motion that give a heading
CRAWL = 3.0  # m/s; below it, sideways jitter would turn a heading wildly
EGO_SMOOTHING = 0.3  # s


@dataclass(frozen=True, eq=False)
class Passage:
    """T evenly spaced samples. The road runs along x, and y grows to the left."""

    source: str  # the data set or file
    vehicle: int
    t: Floats  # T
    position: Floats  # T x 2
    leader_gap: Floats  # T, from its position to that of the vehicle ahead; NaN without one
    lines: Floats  # y of each lane line, ascending
    kind: Kind = Kind.CAR
    size: tuple[float, float] = CAR_SIZE

    @property
    def step(self) -> float:
        return float(self.t[1] - self.t[0])

    @cached_property
    def centres(self) -> Floats:
        return (self.lines[1:] + self.lines[:-1]) / 2

    @cached_property
    def lane(self) -> Ints:
        """T: the lane that holds its centre, 0 being the rightmost."""
        return np.searchsorted(self.lines[1:-1], self.position[:, 1])

    def line_towards(self, drive: Drive) -> tuple[int, float, float]:
        """Of one of its `escorted` drives: (its side of the ego, y of the line between them, its lane's width)."""
        ego_lane = int(np.searchsorted(self.lines[1:-1], drive.ego[0, 1]))
        side = 1 if drive.name.endswith("L") else -1
        return side, float(self.lines[ego_lane + (side > 0)]), float(np.diff(self.lines)[ego_lane + side])

    def stays(self) -> list[tuple[slice, int]]:
        """(samples, lane) for each spell in a lane. One ends when the vehicle is well inside another lane."""
        y = self.position[:, 1]
        settled = np.minimum(y - self.lines[self.lane], self.lines[self.lane + 1] - y) >= SETTLED_DEPTH
        lane = self.lane[np.maximum.accumulate(np.where(settled, np.arange(len(y)), 0))]
        bounds = [0, *(np.flatnonzero(np.diff(lane)) + 1), len(y)]
        return [(slice(start, end), int(lane[start])) for start, end in pairwise(bounds)]


def unbroken_runs(vehicle: Floats, frame: Floats) -> list[slice]:
    """In a table sorted by both: the rows of each vehicle's run of consecutive frames."""
    breaks = np.flatnonzero((np.diff(vehicle) != 0) | (np.diff(frame) != 1)) + 1
    return [slice(start, end) for start, end in pairwise([0, *breaks, len(frame)]) if end - start > 1]


def escorted(
    passage: Passage,
    rng: np.random.Generator,
    *,
    both_sides: bool = False,
    before: float = 0.0,
    after: float = 0.0,
    shortest: float = SHORTEST_STAY,
) -> Iterator[Drive]:
    """A drive for each stay in a lane and the seconds `before` and `after` it, from one lane beside it or from each.

    Road user 0 is the vehicle, and the others are its leaders in turn. The side is drawn blindly, and the ego
    repeats the vehicle's own progress some time later, so neither tells what the vehicle will do.
    """
    everyone = np.stack([passage.position, *_leaders(passage)], 1)
    headings = _headings(everyone, passage.step)
    kinds = np.array([passage.kind] + [Kind.CAR] * (everyone.shape[1] - 1), np.uint8)
    sizes = np.array([passage.size] + [CAR_SIZE] * (everyone.shape[1] - 1))
    reach = passage.position[[0, -1], 0] + [-300, 300]
    lines = tuple(pairs(reach, y) for y in passage.lines)
    for number, (stay, lane) in enumerate(passage.stays()):
        beside = [other for other in (lane - 1, lane + 1) if 0 <= other < len(passage.centres)]
        if (stay.stop - stay.start) * passage.step < shortest:
            continue
        frames = slice(max(stay.start - round(before / passage.step), 0), stay.stop + round(after / passage.step))
        present = ~np.isnan(everyone[frames, :, 0]).all(0)
        for ego_lane in beside if both_sides else rng.permutation(beside)[:1]:
            yield Drive(
                name=f"{passage.source}/{passage.vehicle}/{number}{'L' if lane > ego_lane else 'R'}",
                t=passage.t[frames] - passage.t[frames.start],
                ego=_escort(passage, float(passage.centres[ego_lane]), rng)[frames],
                position=everyone[frames, present],
                heading=headings[frames, present],
                kind=kinds[present],
                size=sizes[present],
                lane_lines=lines,
            )


def _escort(passage: Passage, lane_centre: float, rng: np.random.Generator) -> Floats:
    """Poses some way behind where the vehicle was about a second ago, swaying a little in the lane."""
    t, along = passage.t, passage.position[:, 0]
    speed = gaussian_filter1d(np.gradient(along, t), EGO_SMOOTHING / passage.step, mode="nearest")
    delay = rng.uniform(0.8, 1.6)
    speed = np.interp(t - delay, t, speed)
    x = along[0] - rng.triangular(3, 8, 40) - delay * speed[0] + np.cumsum(speed) * passage.step
    sway, wavenumber = rng.uniform(0, 0.3), 2 * np.pi / rng.uniform(250, 700)
    phase = wavenumber * x + rng.uniform(0, 2 * np.pi)
    return np.column_stack([x, lane_centre + sway * np.sin(phase), np.arctan(sway * wavenumber * np.cos(phase))])


def _leaders(passage: Passage) -> list[Floats]:
    """Only the gap is recorded, so each leader is put in the middle of the vehicle's lane."""
    gap = passage.leader_gap
    ahead = pairs(passage.position[:, 0] + gap, passage.centres[passage.lane])
    same = (np.abs(np.diff(gap)) < LEADER_SWAP) & (np.diff(passage.lane) == 0)
    leader = np.concatenate([[0], np.cumsum(~same)])
    lasting = np.flatnonzero(np.bincount(leader) * passage.step >= SHORTEST_LEADER)
    return [np.where((leader == number)[:, None], ahead, np.nan) for number in lasting]


def _headings(positions: Floats, step: float) -> Floats:
    earlier = np.maximum(np.arange(len(positions)) - round(HEADING_SPAN / step), 0)
    velocity = np.nan_to_num(positions - positions[earlier]) / HEADING_SPAN
    heading = np.arctan2(velocity[..., 1], np.maximum(velocity[..., 0], CRAWL))
    return np.where(np.isnan(positions[..., 0]), np.nan, heading)
