"""Three ways from a neighbour's track to (the probability that it crosses soon, the time until it does)."""

from pathlib import Path

import numpy as np

from cutin_prediction import features, paper_features
from cutin_prediction.neighbours import Neighbours
from roadcast_core.arrays import Floats
from roadcast_core.models import Model
from roadcast_core.parameters import Parameters
from roadcast_core.predictions import Intent

MODEL_NAME = "cut-in"
SHIPPED = Path(__file__).parent / "models" / "cut_in.onnx"
SHIPPED_PAPER = SHIPPED.with_name("cut_in_paper.onnx")

HORIZON_STEP = 0.5  # s
HORIZONS = np.arange(1, 13) * HORIZON_STEP  # the network gives the probability of a crossing within each
SURE_TIME = 1.2  # s to the line at its present lateral speed, at which the cheap estimate is one half


class ResidualBiLstm:
    def __init__(self, parameters: Parameters) -> None:
        path = Path(parameters.cut_in.model or SHIPPED)
        self.model = Model(path, MODEL_NAME, features.FEATURES, parameters.execution_providers)
        self._overtaking_side = parameters.cut_in.overtaking_side

    def __call__(self, seen: Neighbours, habits: Floats) -> tuple[Floats, Floats]:
        return summarised(self.model.run(features.network_inputs(seen, habits, self._overtaking_side))[0])


def summarised(crossed_by: Floats) -> tuple[Floats, Floats]:
    """The probability within the last horizon, and the mean time of the crossing if there is one by then."""
    probability = crossed_by[:, -1]
    time = np.diff(crossed_by, prepend=0) @ (HORIZONS - HORIZON_STEP / 2) / np.maximum(probability, 1e-9)
    return probability, time


class PaperMethod:
    def __init__(self, parameters: Parameters) -> None:
        path = Path(parameters.cut_in.model or SHIPPED_PAPER)
        self.model = Model(path, MODEL_NAME, paper_features.FEATURES, parameters.execution_providers)

    def __call__(self, seen: Neighbours, habits: Floats) -> tuple[Floats, Floats]:
        intents = self.model.run({"steps": paper_features.paper_features(seen)})[0]
        return natural_probability(intents, self.model.settings["cut_in_odds"]), _time_to_line(seen)


def estimator_for(parameters: Parameters) -> ResidualBiLstm | PaperMethod:
    return PaperMethod(parameters) if parameters.cut_in.method == "paper" else ResidualBiLstm(parameters)


def natural_probability(intents: Floats, cut_in_odds: float) -> Floats:
    """The paper trains on balanced classes, so its odds are put back to those of the road."""
    cut_in = cut_in_odds * intents[:, [Intent.LEFT_CUT_IN, Intent.RIGHT_CUT_IN]].sum(1)
    probability: Floats = cut_in / (cut_in + intents[:, [Intent.LEFT_KEEP, Intent.RIGHT_KEEP]].sum(1))
    return probability


def extrapolated(seen: Neighbours) -> tuple[Floats, Floats]:
    """The cheap estimate, for neighbours past `max_learned`."""
    time = _time_to_line(seen)
    return 1 / (1 + (time / SURE_TIME) ** 4), time


def _time_to_line(seen: Neighbours) -> Floats:
    time: Floats = np.clip(seen.gap / np.maximum(seen.closing, 1e-3), 0, HORIZONS[-1])
    return time
