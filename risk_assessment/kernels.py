"""Three graph kernels as explicit feature maps.

A kernel turns each node into a few 64-bit keys, one for each substructure rooted there; a graph's feature vector
counts its keys. So a classifier needs no training graphs at run time. All functions take any leading batch axes.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from roadcast_core.arrays import Floats, Ints, Mask

Keys = NDArray[np.uint64]

ABSENT = 0  # the label of a padding node, and the key of nothing
ROUNDS = 2
_ODD, _ODDER = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xBF58476D1CE4E5B9)
_ONE, _HALF, _TOP = np.uint64(1), np.uint64(32), np.uint64(63)


def weisfeiler_lehman(labels: Ints, adjacency: Mask) -> Keys:
    """N x (ROUNDS + 1): each node's label, and its subtrees of growing depth."""
    edges = adjacency.astype(np.uint64)
    keys = np.empty((*labels.shape, ROUNDS + 1), np.uint64)
    keys[..., 0] = colour = _scrambled(labels.astype(np.uint64))
    for depth in range(1, ROUNDS + 1):
        # A sum of scrambled colours identifies their multiset without sorting.
        keys[..., depth] = colour = _scrambled(colour * _ODDER + (edges @ colour[..., None])[..., 0])
    return keys


def neighbourhood_hash(labels: Ints, adjacency: Mask) -> Keys:
    """N x ROUNDS: each node's bits, rotated and XORed with its neighbours', round after round."""
    bits = _scrambled(labels.astype(np.uint64))
    keys = np.empty((*labels.shape, ROUNDS), np.uint64)
    for depth in range(ROUNDS):
        bits = (bits << _ONE | bits >> _TOP) ^ np.bitwise_xor.reduce(adjacency * bits[..., None, :], axis=-1)
        keys[..., depth] = _scrambled(bits + np.uint64(depth + 1))
    present: Keys = keys * (labels != ABSENT)[..., None]
    return present


def shortest_path(labels: Ints, adjacency: Mask) -> Keys:
    """N x N: the labels at both ends of each shortest path, with its length."""
    count = labels.shape[-1]
    length = np.where(adjacency, 1, count)
    for via in range(count):
        length = np.minimum(length, length[..., :, via, None] + length[..., None, via, :])
    colour = _scrambled(labels.astype(np.uint64))
    keys = _scrambled(colour[..., :, None] * _ODDER + colour[..., None, :] + length.astype(np.uint64))
    connected: Keys = keys * ((length < count) & ~np.eye(count, dtype=bool))
    return connected


KERNELS: dict[str, Callable[[Ints, Mask], Keys]] = {
    kernel.__name__: kernel for kernel in (weisfeiler_lehman, shortest_path, neighbourhood_hash)
}


def indices(keys: Keys, vocabulary: Keys) -> Ints:
    """Each key's place in a sorted vocabulary that begins with ABSENT; 0 for a key that is not in it."""
    places = np.searchsorted(vocabulary, keys, side="right") - 1
    known: Ints = places * (vocabulary[places] == keys)
    return known


def gram(kernel: str, labels: Ints, adjacency: Mask) -> Floats:
    """The kernel between every two of G graphs, given as G x N labels and G x N x N edges."""
    keys = KERNELS[kernel](labels, adjacency)
    if kernel != neighbourhood_hash.__name__:
        return _products(keys.reshape(len(keys), -1))
    nodes = (labels != ABSENT).sum(1)
    total = np.zeros((len(keys), len(keys)))
    for depth in range(ROUNDS):
        shared = _products(_numbered(keys[..., depth]))
        total += shared / (nodes[:, None] + nodes - shared)
    return total / ROUNDS


def _products(keys: Keys) -> Floats:
    from scipy.sparse import csr_array  # only evaluation needs whole Gram matrices

    graph, _ = np.nonzero(keys)
    distinct, column = np.unique(keys[keys != ABSENT], return_inverse=True)
    counts = csr_array((np.ones(len(graph)), (graph, column)), shape=(len(keys), len(distinct)))
    products: Floats = (counts @ counts.T).toarray()
    return products


def _numbered(keys: Keys) -> Keys:
    """Makes a graph's repeats of one key distinct, so that a dot product counts the keys that two graphs share."""
    earlier = np.tril(keys[:, :, None] == keys[:, None, :], -1).sum(-1).astype(np.uint64)
    numbered: Keys = (keys + earlier * _ODD) * (keys != ABSENT)
    return numbered


def _scrambled(values: Keys) -> Keys:
    """A one-to-one hash that keeps ABSENT."""
    mixed = values * _ODD
    mixed = (mixed ^ mixed >> _HALF) * _ODDER
    scrambled: Keys = mixed ^ mixed >> _HALF
    return scrambled
