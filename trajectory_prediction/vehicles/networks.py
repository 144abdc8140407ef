"""The two shipped networks behind array interfaces."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from roadcast_core.arrays import Floats
from roadcast_core.models import Model
from roadcast_core.parameters import Parameters
from trajectory_prediction.vehicles.features import (
    FEATURES,
    HISTORY_FEATURES,
    HISTORY_STEPS,
    LANE_FEATURES,
    LANE_POINTS,
    ROUTE_FEATURES,
    VEHICLE_FEATURES,
    Inputs,
)
from trajectory_prediction.vehicles.junction_view import (
    EXIT_FEATURES,
    MOTION_FEATURES,
    PIXELS,
    RASTER_CHANNELS,
    SECTOR_FEATURES,
    SECTORS,
    JunctionViews,
)
from trajectory_prediction.vehicles.profiles import Profiles

MODELS = Path(__file__).parent / "models"
LANE_MODEL, EXIT_MODEL = "vehicles", "junction_exits"
EXIT_SAY = 0.5  # the exit model's share of the log-probability of a sector; the lane model has the rest


def lane_model_path(parameters: Parameters) -> Path:
    return Path(parameters.vehicles.model or MODELS / f"{LANE_MODEL}.onnx")


def exit_model_path(parameters: Parameters) -> Path:
    return Path(parameters.vehicles.exit_model or MODELS / f"{EXIT_MODEL}.onnx")


def blank_inputs() -> Inputs:
    """One vehicle with three routes, to warm the network up and to export it."""
    return Inputs(
        np.zeros((1, HISTORY_STEPS, len(HISTORY_FEATURES)), np.float32),
        np.zeros((1, len(VEHICLE_FEATURES)), np.float32),
        np.zeros((1, 3, len(LANE_FEATURES), LANE_POINTS), np.float32),
        np.ones((1, 3, len(ROUTE_FEATURES)), np.float32),
    )


def blank_views() -> JunctionViews:
    return JunctionViews(
        np.ones(1, bool),
        np.zeros((1, 1), int),
        np.ones((1, SECTORS, len(SECTOR_FEATURES)), np.float32),
        np.zeros((1, len(MOTION_FEATURES)), np.float32),
        np.zeros((1, len(RASTER_CHANNELS), PIXELS, PIXELS), np.int8),
    )


class LaneNetwork:
    """Each route's probability, and motion along it."""

    def __init__(self, parameters: Parameters) -> None:
        self._model = Model(lane_model_path(parameters), LANE_MODEL, FEATURES, parameters.execution_providers)
        self.cost_weights = np.array(self._model.settings["cost_weights"], np.float32)
        self.profiles(blank_inputs())

    def profiles(self, inputs: Inputs) -> Profiles:
        return Profiles.laid_out(self._model.run(inputs.for_model()), inputs.routes.shape[:2])


class ExitNetwork:
    def __init__(self, parameters: Parameters) -> None:
        self._model = Model(exit_model_path(parameters), EXIT_MODEL, EXIT_FEATURES, parameters.execution_providers)
        self.sector_probabilities(blank_views())

    def sector_probabilities(self, views: JunctionViews) -> Floats:
        return self._model.run(views.for_model())[0]

    def revised(self, profiles: Profiles, views: JunctionViews) -> Profiles:
        """Shifts probability between sectors, and keeps the lane model's choice within each."""
        rows = np.flatnonzero(views.has_choice)
        if not len(rows):
            return profiles
        prior, sector = profiles.route_probability[rows], views.sector[rows]
        by_lanes = ((sector[:, :, None] == sector[:, None]) * prior[:, None]).sum(2)
        by_exits = np.take_along_axis(self.sector_probabilities(views.take(rows)), sector, 1)
        weighted = prior * ((by_exits + 1e-6) / (by_lanes + 1e-6)) ** EXIT_SAY
        probability = profiles.route_probability.copy()
        probability[rows] = weighted / weighted.sum(1, keepdims=True)
        return replace(profiles, route_probability=probability)
