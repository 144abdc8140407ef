"""Paths of pedestrians and cyclists."""

from pathlib import Path

import numpy as np

from roadcast_core.arrays import Ints
from roadcast_core.combine import constant_velocity
from roadcast_core.models import Model
from roadcast_core.parameters import Parameters
from roadcast_core.predictions import MAX_MODES, NO_MODE, Paths
from roadcast_core.scene import Scene
from roadcast_core.timebase import PATH_POINTS
from trajectory_prediction.pedestrians.features import FEATURES, MODEL_NAME, Inputs, scene_inputs
from trajectory_prediction.pedestrians.plausibility import made_plausible

SHIPPED_MODEL = Path(__file__).parent / "models" / f"{MODEL_NAME}.onnx"


def load_model(parameters: Parameters) -> Model:
    path = Path(parameters.pedestrians.model or SHIPPED_MODEL)
    return Model(path, MODEL_NAME, FEATURES, parameters.execution_providers)


class PedestrianPredictor:
    """Keeps nothing from frame to frame: the scene carries the history."""

    def __init__(self, parameters: Parameters) -> None:
        self._model = load_model(parameters)
        self._model.run(Inputs.standing(1).columns())

    def predict(self, scene: Scene, rows: Ints) -> Paths:
        """Paths for the given rows of the scene's road users. Everyone in the scene can be their neighbour."""
        users, count = scene.users.take(rows), len(rows)
        if not count:
            return constant_velocity(users)
        odds, moves, growth = self._model.run(scene_inputs(scene, rows).columns())
        modes = odds.shape[1]
        probabilities = np.zeros((count, MAX_MODES), np.float32)
        probabilities[:, :modes] = odds
        points = np.empty((count, MAX_MODES, PATH_POINTS, 2), np.float32)
        points[:] = users.position[:, None, None]
        points[:, :modes, 1:] += moves
        spread = np.zeros((count, MAX_MODES, PATH_POINTS, 3), np.float32)
        spread[..., :2] = users.position_sigma[:, None, None]
        spread[:, :modes, 1:] = growth
        return made_plausible(Paths(probabilities, points, spread, np.full(count, NO_MODE, np.int8)), users)
