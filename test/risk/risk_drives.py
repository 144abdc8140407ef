"""Runs generated drives through the tracker and the risk stage."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from drive_logs.sensors import NOISY, sense
from risk_assessment.assessor import RiskAssessor
from roadcast_core.parameters import Parameters
from roadcast_core.predictions import Level
from scene_fusion.fusion import track

NOSE, HALF_CAR = 3.6, 2.25
FAR_SIGHTED = replace(NOISY, view=(-20.0, 170.0, 30.0))
RADAR_ONLY = replace(FAR_SIGHTED, camera=False, lanes=False)
CAMERA_ONLY = replace(NOISY, radar=False)


@dataclass
class Run:
    t: np.ndarray
    scenes: list
    risks: list

    @property
    def levels(self):
        return np.array([risks.scene.level for risks in self.risks])

    @property
    def person_levels(self):
        return np.array([risks.pedestrians.level.max(initial=0) for risks in self.risks])

    def first(self, level=Level.HIGH):
        reached = self.t[self.levels >= level]
        return reached[0] if len(reached) else np.inf


def assessed(drive, setup=FAR_SIGHTED, parameters=None, change=lambda scene: scene, paths=None, seed=0):
    """Without `paths`, a trajectory stage, everyone is predicted at constant velocity."""
    assessor = RiskAssessor(parameters or Parameters())
    scenes = [change(scene) for scene in track(sense(drive, setup, np.random.default_rng(seed)))]
    risks = [assessor.step(scene, None, paths and paths.step(scene)) for scene in scenes]
    return Run(np.array([drive.time_of(scene.stamp) for scene in scenes]), scenes, risks)


def with_users(scene, **values):
    """The scene with these columns of every road user set to one value."""
    users = scene.users
    filled = {name: np.full_like(getattr(users, name), value) for name, value in values.items()}
    return replace(scene, users=replace(users, **filled))


@cache
def learned_paths():
    from trajectory_prediction.predictor import TrajectoryPredictor

    return TrajectoryPredictor(Parameters())
