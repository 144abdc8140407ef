"""The learned part of pedestrian risk: a classifier of the clusters that training found, by their level."""

from pathlib import Path

import numpy as np

from risk_assessment.pedestrian_features import FEATURES
from roadcast_core.arrays import Floats, Ints
from roadcast_core.models import Model
from roadcast_core.parameters import Parameters

NAME = "pedestrian_risk"
SHIPPED = Path(__file__).parent / "models" / f"{NAME}.onnx"


class PedestrianClassifier:
    def __init__(self, parameters: Parameters) -> None:
        path = Path(parameters.pedestrian_risk.model or SHIPPED)
        self._model = Model(path, NAME, FEATURES, parameters.execution_providers)
        self.levels(np.zeros((1, len(FEATURES)), np.float32), 1.0)

    def levels(self, features: Floats, sensitivity: float) -> Ints:
        (log_odds,) = self._model.run({"features": features})  # of MEDIUM or more, and of HIGH
        levels: Ints = (log_odds > -np.log(sensitivity)).sum(1, dtype=np.uint8)
        return levels
