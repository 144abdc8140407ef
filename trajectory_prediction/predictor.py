"""The trajectories stage: a priority and one to six paths for every road user."""

import numpy as np

from roadcast_core.combine import constant_velocity
from roadcast_core.geometry import norm
from roadcast_core.parameters import Parameters
from roadcast_core.predictions import MAX_MODES, Paths, Trajectories
from roadcast_core.scene import Scene
from roadcast_core.timebase import PATH_POINTS
from trajectory_prediction.pedestrians.predictor import PedestrianPredictor
from trajectory_prediction.priority import priorities
from trajectory_prediction.vehicles.predictor import VehiclePredictor
from trajectory_prediction.vehicles.shed import shed_neighbour_paths


class TrajectoryPredictor:
    def __init__(self, parameters: Parameters) -> None:
        self._max_learned = parameters.max_learned
        self._vehicles = VehiclePredictor(parameters)
        self._pedestrians = PedestrianPredictor(parameters)
        shapes = (MAX_MODES,), (MAX_MODES, PATH_POINTS, 2), (MAX_MODES, PATH_POINTS, 3)
        probabilities, points, spread = (np.zeros((0, *shape), np.float32) for shape in shapes)
        self._nobody = Trajectories(np.zeros(0, np.uint8), Paths(probabilities, points, spread, np.zeros(0, np.int8)))

    def step(self, scene: Scene) -> Trajectories:
        users = scene.users
        if not len(users):
            return self._nobody
        priority = priorities(scene)
        learned = users.is_vehicle | users.is_vulnerable
        if np.count_nonzero(learned) > self._max_learned:
            by_need = np.lexsort((norm(users.position), -priority.astype(int), ~learned))
            learned[by_need[self._max_learned :]] = False

        paths = constant_velocity(users)
        for predict, chosen in (
            (self._vehicles.predict, learned & users.is_vehicle),
            (self._pedestrians.predict, learned & users.is_vulnerable),
            (shed_neighbour_paths, ~learned & (scene.neighbour_side != 0)),
        ):
            if len(rows := np.flatnonzero(chosen)):
                paths = paths.replaced(rows, predict(scene, rows))
        return Trajectories(priority, paths)
