"""A scene for the closed loop. The road runs along x, and the ego starts at the origin in the middle of its lane."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from drive_logs.drive import Drive
from drive_logs.scripted import LANE_WIDTH, SIZES, Mover, straight_road
from roadcast_core.arrays import Floats
from roadcast_core.geometry import pairs
from roadcast_core.parameters import Parameters
from roadcast_core.scene import Kind
from roadcast_core.timebase import FRAME

EGO = Parameters().ego
AFTERMATH = 5.0  # s for which the others move on after a run, so that its last braking can be judged too
CAR, VAN, PERSON = SIZES[Kind.CAR], (6.0, 2.1), SIZES[Kind.PEDESTRIAN]


@dataclass(frozen=True, eq=False)
class Actor:
    kind: Kind
    size: tuple[float, float]
    position: Floats  # at `instants`

    def path(self, _: Floats) -> Floats:
        return self.position


@dataclass(frozen=True, eq=False)
class Scenario:
    """The others follow `drive` whatever the ego does; `drive.ego` is where it would be if it held its speed."""

    drive: Drive
    speed: float
    set_speed: float

    @property
    def frames(self) -> int:
        return len(self.drive.t) - round(AFTERMATH / FRAME)


def instants(duration: float) -> Floats:
    return np.arange(round((duration + AFTERMATH) / FRAME)) * FRAME


def staged(name: str, speed: float, actors: Sequence[Actor], lines: Floats | None = None) -> Scenario:
    """`lines` are the lane lines' y: three lanes by default."""
    duration = len(actors[0].position) * FRAME
    drive = straight_road(duration, speed, [Mover(actor.kind, actor.path) for actor in actors])
    offsets = LANE_WIDTH * np.array([-1.5, -0.5, 0.5, 1.5]) if lines is None else lines
    lane_lines = tuple(pairs(np.array([-300.0, 2000.0]), y) for y in offsets)
    sizes = np.array([actor.size for actor in actors])
    return Scenario(replace(drive, name=name, size=sizes, lane_lines=lane_lines), speed, speed)
