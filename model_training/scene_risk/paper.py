"""The paper's own protocol: labels by clustering the ego's present acceleration, and an SVM on each kernel."""

from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import accuracy_score, f1_score, precision_recall_fscore_support
from sklearn.model_selection import GroupShuffleSplit
from sklearn.svm import SVC

from model_training.clustering import METHODS, elbow, sweep
from model_training.reporting import markdown_table, plot
from model_training.scene_risk.data import Rows
from risk_assessment.graphs import GRAPHS, SCORED_SPEED
from risk_assessment.kernels import ABSENT, KERNELS, gram
from roadcast_core.arrays import Floats, Ints

REPEATS = 10
CLUSTERED = 1500  # frames; the kernel methods are quadratic or worse
GRAPHS_EACH = 1500
COUNTS = range(2, 10)
LEVELS = 3
TURNING = 0.1  # rad/s
PAPER = list(GRAPHS).index("paper")


def paper_protocol(rows: Rows, output: Path, seed: int) -> list[str]:
    """The report's sections. Like the paper, it leaves out standing and empty scenes."""
    rng, frames = np.random.default_rng(seed), rows.frames
    rows = rows.take((frames.speed > SCORED_SPEED) & (frames.labels[:, PAPER, 1] != ABSENT))
    acceleration, yaw_rate = rows.frames.acceleration, rows.frames.yaw_rate
    kmeans = KMeans(LEVELS, n_init=8, random_state=seed).fit(acceleration)
    shares = np.bincount(kmeans.labels_) / len(acceleration)
    centres = [(*kmeans.cluster_centers_[k], shares[k]) for k in np.argsort(-shares)]
    manoeuvres = {"straight": np.abs(yaw_rate) <= TURNING, "left": yaw_rate > TURNING, "right": yaw_rate < -TURNING}
    table = []
    for name, chosen in manoeuvres.items():
        picked = rng.permutation(np.flatnonzero(chosen))[:GRAPHS_EACH]
        if len(np.unique(rows.group[picked])) >= REPEATS:
            table += [[name, *line] for line in _classified(rows, picked, kmeans.labels_[picked], seed)]
    return [
        "## The paper's protocol",
        _choice_of_k(rng.permutation(acceleration)[:CLUSTERED], output, seed),
        markdown_table(["Cluster centre: ax, m/s²", "ay, m/s²", "Share"], centres),
        f"Means of {REPEATS} splits by driver; precision, recall and F1 are weighted by class.",
        markdown_table(["Driving", "Kernel", "Accuracy", "Precision", "Recall", "F1", "Macro F1"], table),
    ]


def _choice_of_k(points: Floats, output: Path, seed: int) -> str:
    sweeps = {method: sweep(points, method, COUNTS, seed) for method in METHODS}
    with plot(output / "scene_risk_clusters.png", 1, 3) as (bend, separation, scatter):
        for method, found in sweeps.items():
            bend.plot(COUNTS, found.residual, "o-", label=METHODS[method])
            separation.plot(COUNTS, found.silhouette, "o-")
        bend.set(xlabel="K", ylabel="residual sum of squares", title="Elbow")
        bend.legend()
        separation.set(xlabel="K", ylabel="silhouette", title="Silhouette")
        scatter.scatter(points[:, 1], points[:, 0], 4, sweeps["kmeans"].labels[COUNTS.index(LEVELS)])
        scatter.set(xlabel="ay, m/s²", ylabel="ax, m/s²", title=f"K-means, K = {LEVELS}")
    table = [
        (METHODS[method], elbow(found), COUNTS[found.silhouette.argmax()], found.silhouette[COUNTS.index(LEVELS)])
        for method, found in sweeps.items()
    ]
    header = ["Clustering of (ax, ay)", "K by elbow", "K by silhouette", f"Silhouette at K = {LEVELS}"]
    return markdown_table(header, table) + "\n\n![Elbow, silhouette and clusters](scene_risk_clusters.png)"


def _classified(rows: Rows, picked: Ints, labels: Ints, seed: int) -> list[list[object]]:
    splits = list(GroupShuffleSplit(REPEATS, test_size=0.2, random_state=seed).split(picked, groups=rows.group[picked]))
    majority = [
        _scores(labels[test], np.full(len(test), np.bincount(labels[train]).argmax())) for train, test in splits
    ]
    table: list[list[object]] = [["majority class", *np.mean(majority, 0)]]
    for kernel in KERNELS:
        matrix = gram(kernel, rows.frames.labels[picked, PAPER], rows.frames.adjacency[picked, PAPER])
        size = np.sqrt(np.maximum(matrix.diagonal(), 1))
        matrix = matrix / size / size[:, None]
        scores = []
        for train, test in splits:
            machine = SVC(kernel="precomputed").fit(matrix[np.ix_(train, train)], labels[train])
            scores.append(_scores(labels[test], machine.predict(matrix[np.ix_(test, train)])))
        table.append([kernel.replace("_", " "), *np.mean(scores, 0)])
    return table


def _scores(truth: Ints, answer: Ints) -> list[float]:
    weighted = precision_recall_fscore_support(truth, answer, average="weighted", zero_division=0)[:3]
    return [accuracy_score(truth, answer), *weighted, f1_score(truth, answer, average="macro", zero_division=0)]
