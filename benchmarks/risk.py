"""CPU time of the risk stage, and of its scene classifier beside GraKeL: python -m benchmarks.risk."""

import time
import warnings
from collections.abc import Callable, Sequence

import grakel
import numpy as np
from sklearn.svm import SVC

from benchmarks.scenes import crowd_scenes
from risk_assessment.assessor import RiskAssessor
from risk_assessment.graphs import NODES, SceneGraph, scaled_graph
from risk_assessment.kernels import ROUNDS
from risk_assessment.scene_classifier import SceneClassifier
from roadcast_core.parameters import Parameters
from roadcast_core.scene import Scene
from trajectory_prediction.predictor import TrajectoryPredictor

TRAINING_GRAPHS = (1000, 10_000)  # GraKeL's; the shipped model learned from over 100,000


def median_cost(work: Callable[[Scene], object], scenes: Sequence[Scene]) -> float:
    costs = []
    for scene in scenes:
        start = time.process_time()
        work(scene)
        costs.append(1000 * (time.process_time() - start))
    return float(np.median(costs))


def graph_of(scene: Scene) -> SceneGraph:
    return scaled_graph(scene, np.zeros(len(scene.users)))


def for_grakel(graph: SceneGraph, labels: Sequence[int]) -> grakel.Graph:
    size = len(graph.rows) + 1
    return grakel.Graph(graph.adjacency[:size, :size].astype(int), node_labels=dict(enumerate(labels[:size])))


def grakel_classifier(scenes: Sequence[Scene], count: int) -> Callable[[Scene], object]:
    """Trained on these scenes' graphs with labels and levels drawn at random: only its cost matters."""
    rng, graphs = np.random.default_rng(0), [graph_of(scene) for scene in scenes]
    kernel = grakel.WeisfeilerLehman(n_iter=ROUNDS)
    training = [for_grakel(graphs[k % len(graphs)], rng.integers(1, 30, NODES).tolist()) for k in range(count)]
    machine = SVC(kernel="precomputed", max_iter=1000).fit(kernel.fit_transform(training), rng.integers(3, size=count))

    def classify(scene: Scene) -> object:
        graph = graph_of(scene)
        return machine.predict(kernel.transform([for_grakel(graph, graph.labels.tolist())]))

    return classify


def main() -> None:
    warnings.simplefilter("ignore")
    parameters = Parameters()
    for users, label in ((64, "the stage's budget is 1 ms"), (256, "226 of them people")):
        scenes, assessor, predictor = crowd_scenes(users, 8), RiskAssessor(parameters), TrajectoryPredictor(parameters)
        paths = {scene: predictor.step(scene) for scene in scenes}
        cost = median_cost(lambda scene: assessor.step(scene, None, paths[scene]), scenes)  # noqa: B023
        print(f"risk stage, {users} road users ({label}): {cost:.2f} ms")

    scenes, classifier = crowd_scenes(64, 8), SceneClassifier(parameters)
    ours = median_cost(lambda scene: classifier.classify(scene, np.zeros(len(scene.users))), scenes)
    print(f"graph, kernel and classifier: {ours:.2f} ms")
    for count in TRAINING_GRAPHS:
        theirs = median_cost(grakel_classifier(scenes, count), scenes[:30])
        print(f"GraKeL and an SVC on {count} graphs: {theirs:.1f} ms, {theirs / ours:.0f} times as much")


if __name__ == "__main__":
    main()
