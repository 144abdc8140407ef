"""What the stages after fusion return. Row i always belongs to row i of the scene's road users."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from roadcast_core.arrays import Floats, Ints, Mask, Table
from roadcast_core.scene import Scene, Status
from roadcast_core.timebase import NO_TIME

MAX_MODES = 6
NO_MODE = -1


class Intent(IntEnum):
    """ "Left" is the side that the vehicle comes from."""

    LEFT_KEEP = 0
    LEFT_CUT_IN = 1
    RIGHT_CUT_IN = 2
    RIGHT_KEEP = 3


class Priority(IntEnum):
    IGNORE = 0
    NORMAL = 1
    CAUTION = 2


class Level(IntEnum):
    LOW = 0
    MEDIUM = 1
    HIGH = 2


@dataclass(frozen=True, eq=False)
class CutIns(Table):
    valid: Mask  # N: a vehicle in a lane next to the ego's
    probabilities: Floats  # N x 4 by `Intent`; zero where not valid
    warning: Mask  # N
    time_to_cut_in: Floats  # N, or NO_TIME

    @classmethod
    def none(cls, count: int) -> "CutIns":
        no = np.zeros(count, bool)
        return cls(no, np.zeros((count, len(Intent)), np.float32), no.copy(), np.full(count, NO_TIME, np.float32))

    @property
    def probability(self) -> Floats:
        """Of a cut-in from either side."""
        either: Floats = self.probabilities[:, Intent.LEFT_CUT_IN] + self.probabilities[:, Intent.RIGHT_CUT_IN]
        return either


@dataclass(frozen=True, eq=False)
class Paths(Table):
    """M = MAX_MODES paths for each road user, at the P = PATH_POINTS times of PATH_TIMES."""

    probabilities: Floats  # N x M, summing to 1; a mode at 0 is unused and never published
    points: Floats  # N x M x P x 2
    spread: Floats  # N x M x P x 3: sigma_x, sigma_y, rho
    cut_in_mode: Ints  # N, int8: the mode that enters the ego's lane, which every neighbour has; else NO_MODE


@dataclass(frozen=True, eq=False)
class Trajectories:
    priority: Ints  # N, uint8 `Priority`
    paths: Paths


@dataclass(frozen=True, eq=False)
class PedestrianRisks(Table):
    valid: Mask  # N
    level: Ints  # N, uint8 `Level`
    time_to_collision: Floats  # N, or NO_TIME


@dataclass(frozen=True, eq=False)
class SceneRisk:
    level: Level
    probabilities: Floats  # 3, by `Level`
    object_ids: Ints  # uint32: who drives the level, most first


@dataclass(frozen=True, eq=False)
class Risks:
    scene: SceneRisk
    pedestrians: PedestrianRisks


@dataclass(frozen=True, eq=False)
class Forecast:
    """All that is known of one frame. Each road user's modes are in order, likeliest first."""

    scene: Scene
    status: Status
    cut_ins: CutIns
    trajectories: Trajectories
    risks: Risks
