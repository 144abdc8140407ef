"""Paths for the vehicles of a scene."""

from dataclasses import replace

import numpy as np

from roadcast_core.arrays import Ints
from roadcast_core.parameters import Parameters
from roadcast_core.predictions import Paths
from roadcast_core.scene import Scene
from trajectory_prediction.maps.lane_map import LaneMap
from trajectory_prediction.maps.lanelet2 import read_lanelet2
from trajectory_prediction.vehicles.commitment import Commitment
from trajectory_prediction.vehicles.drivable import made_drivable
from trajectory_prediction.vehicles.interaction import cheapest_only, cost_terms, posterior
from trajectory_prediction.vehicles.networks import ExitNetwork, LaneNetwork
from trajectory_prediction.vehicles.profiles import Profiles, sampled_profiles
from trajectory_prediction.vehicles.selection import select_paths
from trajectory_prediction.vehicles.situation import Situation, Surveyor
from trajectory_prediction.vehicles.steady import kept_steady


class VehiclePredictor:
    def __init__(self, parameters: Parameters, lane_map: LaneMap | None = None) -> None:
        """`lane_map` stands in for the file that `map.path` names."""
        if lane_map is None and parameters.map.path:
            lane_map = LaneMap(*read_lanelet2(parameters.map))
        self._surveyor = Surveyor(lane_map)
        self._maker = PathMaker(parameters, mapped=lane_map is not None)
        self._commitment = Commitment()

    def predict(self, scene: Scene, rows: Ints) -> Paths:
        situations = self._surveyor.survey(scene, rows)
        profiles = self._commitment.favoured(scene, situations, [self._maker.profiles(each) for each in situations])
        paths = [select_paths(*group) for group in zip(situations, profiles, strict=True)]
        if len(paths) == 1:
            return paths[0]
        return Paths.stacked(paths).take(np.concatenate([each.movers.row for each in situations]).argsort())


class PathMaker:
    """From a situation to the motion along its routes. Stateless, so that evaluation can batch frames."""

    def __init__(self, parameters: Parameters, *, mapped: bool) -> None:
        self._settings = parameters.vehicles
        self._lanes = LaneNetwork(parameters)
        self._exits = ExitNetwork(parameters) if mapped and self._settings.junction_exits else None

    def profiles(self, situation: Situation) -> Profiles:
        movers, routes, learned = situation.movers, situation.routes, self._settings.speeds == "learned"
        profiles = self._lanes.profiles(situation.inputs)
        if learned:
            profiles = kept_steady(profiles, situation.inputs)
        else:
            profiles = sampled_profiles(movers, routes, profiles.route_probability)
        if self._exits and situation.views:
            profiles = self._exits.revised(profiles, situation.views)
        profiles = made_drivable(profiles, situation)
        if not self._settings.interaction:
            return profiles

        cost = cost_terms(routes, profiles.along, profiles.offset, situation.ego.centre) @ self._lanes.cost_weights
        profiles = replace(profiles, route_probability=posterior(profiles.route_probability, cost))
        return profiles if learned else cheapest_only(profiles, cost)
