"""Paths for the vehicles of a scene."""

import numpy as np

from roadcast_core.arrays import Ints
from roadcast_core.parameters import Parameters
from roadcast_core.predictions import Paths
from roadcast_core.scene import Scene
from trajectory_prediction.vehicles.drivable import made_drivable
from trajectory_prediction.vehicles.movers import Movers
from trajectory_prediction.vehicles.plane import as_points
from trajectory_prediction.vehicles.profiles import sampled_profiles
from trajectory_prediction.vehicles.road_routes import road_routes
from trajectory_prediction.vehicles.selection import select_paths

LOOK_AHEAD = 1.5  # s of sideways drift that tell which lane a vehicle is making for


class VehiclePredictor:
    def __init__(self, parameters: Parameters) -> None:
        self._parameters = parameters.vehicles

    def predict(self, scene: Scene, rows: Ints) -> Paths:
        movers = Movers.of(scene, rows)
        routes = road_routes(scene, movers)
        drift = (as_points(scene.users.velocity[rows])[:, None] * routes.tangent[..., 0].conj()).imag
        fit = routes.valid / (1 + (routes.offset + LOOK_AHEAD * drift) ** 4) * np.where(routes.change == 0, 1, 0.5)
        profiles = sampled_profiles(movers, routes, fit / fit.sum(1, keepdims=True))
        return select_paths(movers, routes, made_drivable(profiles, routes))
