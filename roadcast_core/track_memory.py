"""State that a stage keeps for each road user from one frame to the next."""

import numpy as np

from roadcast_core.arrays import Floats, Ints
from roadcast_core.scene import Scene
from roadcast_core.timebase import FRAME, SECOND


class TrackMemory:
    """A row of numbers per track id. Tracks that end are forgotten, and all are when tracks start afresh."""

    def __init__(self, *initial: float) -> None:
        self._initial = np.array(initial)
        self._ids: Ints = np.zeros(0, np.uint32)
        self._values: Floats = np.zeros((0, len(initial)))
        self._epoch = -1
        self._stamp = 0

    def elapsed(self, scene: Scene) -> float:
        """Seconds since the last `store`: more than one frame if a live node dropped some."""
        return (scene.stamp - self._stamp) / SECOND if self._continues(scene) else FRAME

    def recall(self, scene: Scene) -> Floats:
        """A fresh array with a row for each of the scene's road users, new ones at the initial values."""
        ids = scene.users.id
        values = np.tile(self._initial, (len(ids), 1))
        if self._continues(scene) and len(self._ids):
            rows = np.minimum(np.searchsorted(self._ids, ids), len(self._ids) - 1)
            known = self._ids[rows] == ids
            values[known] = self._values[rows[known]]
        return values

    def store(self, scene: Scene, values: Floats) -> None:
        self._ids, self._values, self._epoch, self._stamp = scene.users.id, values, scene.epoch, scene.stamp

    def _continues(self, scene: Scene) -> bool:
        return scene.epoch == self._epoch and scene.stamp >= self._stamp
