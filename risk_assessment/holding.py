"""Levels that rise at once and fall late, so that they do not flicker."""

import numpy as np

from roadcast_core.arrays import Floats, Ints
from roadcast_core.predictions import Level

RAISED = np.array([Level.MEDIUM, Level.HIGH])
LONG_AGO = 1e3  # s


def held(levels: Ints, since: Floats, elapsed: float, hold: Floats) -> tuple[Ints, Floats]:
    """The levels to publish, and the new `since`: for each row, the seconds since it last earned MEDIUM and HIGH."""
    since = np.where(levels[:, None] >= RAISED, 0, since + elapsed)
    return (since <= hold[:, None]).sum(1, dtype=np.uint8), since
