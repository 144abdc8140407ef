"""What a vehicle has done over longer than the scene's history: its usual speed, and the gap it likes to keep."""

import numpy as np

from roadcast_core.arrays import Floats
from roadcast_core.geometry import norm
from roadcast_core.scene import Scene
from roadcast_core.track_memory import TrackMemory
from trajectory_prediction.vehicles.movers import Movers

SPEED_MEMORIES = np.array([2.0, 6.0, 20.0])  # s
FOLLOWING_MEMORIES = np.array([3.0, 15.0])  # s
HABIT_FEATURES = (
    *(f"usual_speed_{memory:.0f}s" for memory in SPEED_MEMORIES),
    *(f"usual_gap_{memory:.0f}s" for memory in FOLLOWING_MEMORIES),
    *(f"usual_following_speed_{memory:.0f}s" for memory in FOLLOWING_MEMORIES),
    "time_watched",
    "time_following",
)
_MEMORIES = np.concatenate([SPEED_MEMORIES, FOLLOWING_MEMORIES, FOLLOWING_MEMORIES])
_ALWAYS = np.arange(len(_MEMORIES)) < len(SPEED_MEMORIES)


class Habits:
    """Fading means, relative to the present value, so that a vehicle without a past has all of them at zero."""

    def __init__(self) -> None:
        self._memory = TrackMemory(*np.zeros(2 * len(_MEMORIES)))

    def update(self, scene: Scene, movers: list[Movers], gaps: list[Floats]) -> list[Floats]:
        """HABIT_FEATURES for each group of vehicles. A gap of 0 means that there is no leader."""
        gap = np.zeros(len(scene.users))
        for group, group_gaps in zip(movers, gaps, strict=True):
            gap[group.row] = group_gaps
        speed = norm(scene.users.velocity)
        present = np.stack([speed] * len(SPEED_MEMORIES) + [gap] * 2 + [speed] * 2, 1)
        counts = _ALWAYS | (gap > 0)[:, None]

        state = self._memory.recall(scene)
        total, weight = state[:, : len(_MEMORIES)], state[:, len(_MEMORIES) :]
        fading = 1 - np.exp(-self._memory.elapsed(scene) / _MEMORIES)
        total += fading * (present * counts - total)
        weight += fading * (counts - weight)
        self._memory.store(scene, state)

        relative = counts * (total - weight * present) / (weight + 1e-6)
        features = np.concatenate([relative, weight[:, [len(SPEED_MEMORIES) - 1, -1]]], 1)
        return [features[group.row] for group in movers]
