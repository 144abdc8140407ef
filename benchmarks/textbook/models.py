"""The shipped networks in eager PyTorch, and scene risk by GraKeL with a precomputed-kernel SVC."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
import torch
from grakel import Graph, WeisfeilerLehman
from sklearn.svm import SVC

from drive_logs.scripted import demo_drive
from drive_logs.sensors import NOISY, sense
from model_training.cut_in.networks import Ensemble
from model_training.export import load_weights
from model_training.pedestrian_risk.learning import LevelNetwork
from model_training.pedestrians.storage import restore
from model_training.vehicles.lane_network import LaneChoiceNetwork
from risk_assessment.graphs import SceneGraph, scaled_graph
from risk_assessment.kernels import ROUNDS
from roadcast_core.arrays import Floats
from roadcast_core.models import Model
from roadcast_core.parameters import Parameters
from scene_fusion.fusion import track

TRAINING_GRAPHS = 1500
NETWORKS = {
    "cut_in": Ensemble,
    "pedestrians": lambda: restore(Parameters()),
    "vehicles": LaneChoiceNetwork,
    "pedestrian_risk": LevelNetwork,
}


@cache
def _network(path: Path) -> torch.nn.Module:
    network = NETWORKS[path.stem]()
    load_weights(network, path)
    return network.eval()


@torch.inference_mode()
def run_eagerly(model: Model, inputs: Mapping[str, np.ndarray]) -> list[np.ndarray]:
    """In place of `Model.run`: the same weights, and the same batches."""
    outputs = _network(model.path)(*(torch.from_numpy(np.ascontiguousarray(values)) for values in inputs.values()))
    return [output.numpy() for output in (outputs if isinstance(outputs, tuple) else [outputs])]


class KernelSvc:
    """Fitted to the demo drive's graphs, by whether the nearest node matters: only its cost is of interest."""

    def __init__(self) -> None:
        graphs: list[SceneGraph] = []
        rng = np.random.default_rng(0)
        while len(graphs) < TRAINING_GRAPHS:
            scenes = track(sense(demo_drive(), NOISY, rng))
            graphs += [scaled_graph(scene, np.zeros(len(scene.users))) for scene in scenes]
        graphs = graphs[:TRAINING_GRAPHS]
        self._kernel = WeisfeilerLehman(n_iter=ROUNDS, normalize=True)
        gram = self._kernel.fit_transform([_for_grakel(graph) for graph in graphs])
        self._svc = SVC(kernel="precomputed").fit(gram, [graph.scored[1] for graph in graphs])

    def run(self, graph: SceneGraph) -> list[Floats]:
        margin = self._svc.decision_function(self._kernel.transform([_for_grakel(graph)]))[0]
        return [np.array([[margin, margin - 1]]), graph.scored[None].astype(float)]


def _for_grakel(graph: SceneGraph) -> Graph:
    count = len(graph.rows) + 1
    return Graph(graph.adjacency[:count, :count].astype(float), node_labels=dict(enumerate(graph.labels[:count])))
