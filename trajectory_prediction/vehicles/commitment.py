"""Hysteresis on the likeliest route, so that two of nearly equal probability do not swap with every frame."""

from dataclasses import replace

import numpy as np

from roadcast_core.scene import Scene
from roadcast_core.timebase import FRAME, HISTORY_SAMPLES
from roadcast_core.track_memory import TrackMemory
from trajectory_prediction.vehicles.profiles import Profiles
from trajectory_prediction.vehicles.routes import STATIONS
from trajectory_prediction.vehicles.situation import Situation

MARK = STATIONS * 2 // 3  # the station by which a route is known again
SAME_ROUTE = 1.7  # m to the side of the last frame's mark
SAME_PLACE = 15.0  # m along, as the mark moves with the vehicle and its speed
FAVOUR = 1.5  # the factor on the probability of the last frame's likeliest route


class Commitment:
    def __init__(self) -> None:
        self._memory = TrackMemory(np.nan, np.nan)

    def favoured(self, scene: Scene, situations: list[Situation], profiles: list[Profiles]) -> list[Profiles]:
        frames = round(self._memory.elapsed(scene) / FRAME)
        x, y, yaw = scene.ego.poses[-1 - frames].tolist() if frames < HISTORY_SAMPLES else [np.nan] * 3
        marks = self._memory.recall(scene).view(complex)[:, 0] * np.exp(1j * yaw) + complex(x, y)
        revised = []
        for situation, own in zip(situations, profiles, strict=True):
            rows, candidates = situation.movers.row, situation.routes.centre[..., MARK]
            apart = (marks[rows, None] - candidates) * situation.routes.tangent[..., MARK].conj()
            same = (np.abs(apart.imag) < SAME_ROUTE) & (np.abs(apart.real) < SAME_PLACE)
            probability = np.where(same, FAVOUR * own.route_probability, own.route_probability)
            marks[rows] = candidates[np.arange(len(rows)), probability.argmax(1)]
            revised.append(replace(own, route_probability=probability / probability.sum(1, keepdims=True)))
        self._memory.store(scene, marks[:, None].view(float))
        return revised
