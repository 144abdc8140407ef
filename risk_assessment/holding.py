"""Levels that rise at once and fall late, so that they do not flicker."""

import numpy as np

from roadcast_core.arrays import Floats, Ints
from roadcast_core.kinematic_floor import belief_ceiling
from roadcast_core.predictions import Level
from roadcast_core.scene import Scene
from roadcast_core.timebase import FRAME
from roadcast_core.track_memory import TrackMemory

RAISED = np.array([Level.MEDIUM, Level.HIGH])
LONG_AGO = 1e3  # s
CONFIRMING = 0.2  # s that a person's learned MEDIUM must last
STILL_IN_DOUBT = 0.2  # probability of meeting a person, above which their level does not fall


def held(levels: Ints, since: Floats, elapsed: float, hold: Floats) -> tuple[Ints, Floats]:
    """The levels to publish, and the new `since`: for each row, the seconds since it last earned MEDIUM and HIGH."""
    since = np.where(levels[:, None] >= RAISED, 0, since + elapsed)
    return (since <= hold[:, None]).sum(1, dtype=np.uint8), since


class Steadier:
    """Hysteresis for people's learned levels.

    A few noisy detections of someone on the pavement can give MEDIUM, so it waits; HIGH does not. And a planner brakes
    until someone will only just be missed, at which edge the level would swing.
    """

    def __init__(self) -> None:
        self._memory = TrackMemory(0.0, Level.LOW)

    def step(self, scene: Scene, rows: Ints, learned: Ints, floor: Ints, meeting: Floats) -> Ints:
        raised_for, last_level = self._memory.recall(scene)[rows].T
        raised_for = (raised_for + FRAME) * (learned > Level.LOW)
        confirmed = learned * ((learned == Level.HIGH) | (raised_for > CONFIRMING))
        kept = (last_level * (meeting > STILL_IN_DOUBT)).astype(np.uint8)
        levels: Ints = np.minimum(np.maximum(confirmed, kept), belief_ceiling(scene)[rows])
        state = np.zeros((len(scene.users), 2))
        state[rows, 0], state[rows, 1] = raised_for, np.maximum(levels, floor)
        self._memory.store(scene, state)
        return levels
