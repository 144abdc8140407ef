"""The three ways of clustering that both risk papers compare, and their criteria for the number of clusters."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import pdist
from sklearn.cluster import KMeans
from sklearn.decomposition import KernelPCA
from sklearn.manifold import spectral_embedding
from sklearn.metrics import silhouette_score
from sklearn.metrics.pairwise import rbf_kernel

from roadcast_core.arrays import Floats, Ints

METHODS = {"kmeans": "K-means", "kpca": "KPCA and K-means", "spectral": "Spectral"}
COMPONENTS = 10


@dataclass(frozen=True, eq=False)
class Sweep:
    """One entry for each count of clusters. All are measured on the points themselves, so methods can be compared."""

    counts: Sequence[int]
    labels: list[Ints]
    residual: Floats
    silhouette: Floats
    aic: Floats
    bic: Floats


def sweep(points: Floats, method: str, counts: Sequence[int], seed: int) -> Sweep:
    embedded = embedding(points, method, seed)
    labels = [
        KMeans(count, n_init=4, random_state=seed).fit_predict(
            embedded[:, :count] if method == "spectral" else embedded
        )
        for count in counts
    ]
    residual = np.array([_residual(points, found) for found in labels])
    silhouette = np.array([silhouette_score(points, found) for found in labels])
    free = np.array(counts) * points.shape[1]
    return Sweep(counts, labels, residual, silhouette, residual + 2 * free, residual + np.log(len(points)) * free)


def embedding(points: Floats, method: str, seed: int) -> Floats:
    if method == "kmeans":
        return points
    gamma = 1 / max(float(np.median(pdist(points, "sqeuclidean"))), 1e-6)
    embedded: Floats
    if method == "kpca":
        embedded = KernelPCA(
            COMPONENTS, kernel="rbf", gamma=gamma, eigen_solver="randomized", random_state=seed
        ).fit_transform(points)
    else:
        # The small constant keeps outliers joined to the rest, as the method needs.
        embedded = spectral_embedding(
            rbf_kernel(points, gamma=gamma) + 1e-3, n_components=COMPONENTS, random_state=seed, drop_first=False
        )
    return embedded


def elbow(found: Sweep) -> int:
    """The count at which the residual lies furthest below the chord between its ends."""
    chord = np.linspace(found.residual[0], found.residual[-1], len(found.counts))
    return found.counts[int((chord - found.residual).argmax())]


def _residual(points: Floats, labels: Ints) -> float:
    return float(sum(points[labels == label].var(0).sum() * (labels == label).sum() for label in np.unique(labels)))
