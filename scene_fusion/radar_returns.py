"""Clusters a radar's raw detections into one point per object."""

from dataclasses import replace

import numpy as np

from roadcast_core.arrays import Floats, Ints
from roadcast_core.measurements import Boxes, RadarReturns
from roadcast_core.parameters.inputs import RadarParameters

LINK = np.array([2.5, 1.1, 1.0])  # m along the axis, m across it and m/s, within which two returns are one object
PIECE = np.array([6.0, 3.0])  # m; a guard rail is cut into pieces, whose middles do not slide along with the ego
MAX_RETURNS = 4096  # the nearest are kept


def clustered(returns: RadarReturns, parameters: RadarParameters) -> Boxes:
    """Each cluster's near face with its Doppler speed. `returns` must be finite."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import KDTree

    nearest = np.argsort(np.linalg.norm(returns.position, axis=1), kind="stable")[:MAX_RETURNS]
    position = returns.position[nearest]
    if not len(position):
        return Boxes.at(position)
    doppler = returns.doppler[nearest] * (1 if parameters.doppler_sign == "away" else -1)
    links = KDTree(np.c_[position[:, :2], doppler] / LINK).query_pairs(1.0, output_type="ndarray")
    graph = coo_array((np.ones(len(links), bool), (links[:, 0], links[:, 1])), shape=(len(position),) * 2)
    cluster: Ints = connected_components(graph, directed=False)[1]
    piece = (position[:, :2] - _least(position[:, :2], cluster)[cluster]) // PIECE
    cluster = np.unique(np.c_[cluster, piece], axis=0, return_inverse=True)[1].ravel()

    count = np.bincount(cluster)
    middle = np.stack([np.bincount(cluster, column) / count for column in (*position.T, doppler)], 1)
    face = np.c_[_least(position[:, :1], cluster), middle[:, 1:3]]
    sight = face / np.maximum(np.linalg.norm(face, axis=1, keepdims=True), 1e-3)
    return replace(Boxes.at(face), velocity=sight * middle[:, 3:], score=np.where(count > 1, 1.0, 0.6))


def _least(values: Floats, cluster: Ints) -> Floats:
    least = np.full((cluster.max() + 1, values.shape[1]), np.inf)
    np.minimum.at(least, cluster, values)
    return least
