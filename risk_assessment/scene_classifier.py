"""The learned part of scene risk: graph, kernel features, classifier."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from risk_assessment.attributes import ATTRIBUTES
from risk_assessment.graphs import GRAPHS, NODES, SceneGraph
from risk_assessment.kernels import KERNELS, indices
from roadcast_core.arrays import Floats, Ints
from roadcast_core.models import Model
from roadcast_core.parameters import Parameters
from roadcast_core.scene import Scene

NAME = "scene_risk"
SHIPPED = Path(__file__).parent / "models" / f"{NAME}.onnx"
IMPOSSIBLE = -30.0  # log odds


@dataclass(frozen=True, eq=False)
class Verdict:
    log_odds: Floats  # 2: of MEDIUM or more, and of HIGH
    rows: Ints  # the road users that the classifier judged
    blame: Floats  # each one's share of the odds


class SceneClassifier:
    def __init__(self, parameters: Parameters) -> None:
        path = Path(parameters.scene_risk.model or SHIPPED)
        self._model = Model(path, NAME, ATTRIBUTES, parameters.execution_providers)
        settings = self._model.settings
        self._graph, self._kernel = GRAPHS[settings["graph"]], KERNELS[settings["kernel"]]
        self._vocabulary = np.array(settings["vocabulary"], np.uint64)
        self.thresholds: Floats = np.array(settings["thresholds"])  # log odds at which MEDIUM and HIGH come on
        # How often each came true when the floor gave it and the classifier did not.
        self.radar_trust: Floats = np.array(settings["radar_trust"])
        nothing = np.zeros(NODES, np.int64)
        attributes = np.zeros((NODES, len(ATTRIBUTES)), np.float32)
        self._run(SceneGraph(nothing[:0], nothing, np.zeros((NODES, NODES), bool), attributes, nothing > 0))

    def classify(self, scene: Scene, intrusion: Floats) -> Verdict:
        graph = self._graph(scene, intrusion)
        nodes = np.flatnonzero(graph.scored)
        if not len(nodes):
            return Verdict(np.full(2, IMPOSSIBLE), nodes, np.zeros(0))
        log_odds, blame = self._run(graph)
        return Verdict(log_odds[0], graph.rows[nodes - 1], blame[0, nodes])

    def _run(self, graph: SceneGraph) -> list[Floats]:
        features = indices(self._kernel(graph.labels, graph.adjacency), self._vocabulary)
        return self._model.run(
            {"features": features[None], "attributes": graph.attributes[None], "scored": graph.scored[None]}
        )
