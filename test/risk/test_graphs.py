from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from risk.risk_drives import HALF_CAR, NOSE

from drive_logs.scripted import brakes, steady, straight_road
from drive_logs.sensors import CLEAN, sense
from risk_assessment.graphs import NODES, paper_graph, scaled_graph
from risk_assessment.kernels import ABSENT, KERNELS, ROUNDS, gram, indices
from roadcast_core.scene import Kind
from roadcast_core.swept_path import approach
from scene_fusion.fusion import track


def scene_of(speed, places):
    """`places` are (kind, gap, y, speed) at the last frame."""
    half = {Kind.CAR: HALF_CAR, Kind.PEDESTRIAN: 0.3}
    movers = [steady(kind, NOSE + half[kind] + gap + (speed - vx) * 0.36, y, vx) for kind, gap, y, vx in places]
    return list(track(sense(straight_road(0.4, speed, movers), CLEAN)))[-1]


def edges(graph):
    return {(int(a), int(b)) for a, b in np.argwhere(np.triu(graph.adjacency))}


def random_graphs(count, seed):
    rng = np.random.default_rng(seed)
    present = np.arange(NODES) < rng.integers(2, NODES + 1, (count, 1))
    upper = np.triu(rng.random((count, NODES, NODES)) < 0.3, 1) & present[:, None] & present[..., None]
    upper[:, 0, 1] = True
    return rng.integers(1, 4, (count, NODES)) * present, upper | upper.transpose(0, 2, 1)


def test_the_papers_graph_joins_vehicles_within_three_cells_and_people_within_five():
    places = [(Kind.CAR, 5, 0, 10), (Kind.CAR, 15, 4, 10), (Kind.PEDESTRIAN, 25, -4, 0), (Kind.CAR, 35, 0, 10)]
    graph = paper_graph(scene_of(10, places), np.zeros(4))
    assert len(graph.rows) == 3
    assert edges(graph) == {(0, 1), (0, 3), (1, 3)}


def test_the_papers_labels_tell_a_vehicles_relative_speed():
    labels = [paper_graph(scene_of(10, [(Kind.CAR, 15, 0, v)]), np.zeros(1)).labels[1] for v in (2, 7, 10, 10.5, 13)]
    assert len(set(labels)) == 4
    assert labels[2] == labels[3]


def test_the_scaled_graph_is_the_same_at_the_same_headway():
    slow, fast = (scaled_graph(scene_of(v, [(Kind.CAR, 1.5 * v, 0, v)]), np.zeros(1)) for v in (12, 36))
    np.testing.assert_array_equal(slow.labels, fast.labels)
    assert edges(slow) == edges(fast) == {(0, 1)}


def test_a_crowded_graph_keeps_what_is_in_our_path():
    scene = scene_of(10, [(Kind.PEDESTRIAN, 2 + 2 * k, 4, 0) for k in range(12)] + [(Kind.CAR, 35, 0, 10)])
    assert scene.users.kind[scaled_graph(scene, np.zeros(13)).rows[0]] == Kind.CAR


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("kernel", KERNELS)
def test_gram_matrices_equal_grakels(kernel):
    grakel = pytest.importorskip("grakel")
    theirs = {
        "weisfeiler_lehman": grakel.WeisfeilerLehman(n_iter=ROUNDS),
        "shortest_path": grakel.ShortestPath(),
        "neighbourhood_hash": grakel.NeighborhoodHash(R=ROUNDS, bits=20, random_state=0),
    }[kernel]
    labels, adjacency = random_graphs(60, 0)
    graphs = [
        grakel.Graph(joined[:size, :size].astype(int), node_labels=dict(enumerate(names[:size].tolist())))
        for names, joined, size in zip(labels, adjacency, (labels != ABSENT).sum(1), strict=True)
    ]
    np.testing.assert_allclose(gram(kernel, labels, adjacency), theirs.fit_transform(graphs))


@given(st.sampled_from(list(KERNELS)), st.permutations(range(NODES)), st.integers(0, 1000))
def test_the_order_of_nodes_does_not_matter(kernel, order, seed):
    labels, adjacency = (part[0] for part in random_graphs(1, seed))
    keys, shuffled = KERNELS[kernel](labels, adjacency), KERNELS[kernel](labels[order], adjacency[order][:, order])
    np.testing.assert_array_equal(np.sort(keys, None), np.sort(shuffled, None))
    assert not keys[labels == ABSENT].any()


def test_unknown_substructures_have_no_feature():
    vocabulary, keys = np.array([0, 5, 2**63 + 1], np.uint64), np.array([5, 0, 7, 2**63 + 1, 2**63 + 2], np.uint64)
    assert list(indices(keys, vocabulary)) == [1, 0, 0, 2, 0]


NEAR = approach(scene_of(20, [(Kind.CAR, 30, 0, 20)]))


@given(st.floats(8, 80), st.floats(0.5, 19), st.floats(0.2, 8))
def test_the_required_deceleration_just_avoids_the_lead(gap, speed, deceleration):
    near = replace(NEAR, gap=np.array([gap]), speed=np.array([speed]), acceleration=np.array([-deceleration]))
    t = np.arange(0, 100, 0.005)
    own = brakes(0, 0, 20, 0.3, near.required_deceleration(0.3)[0]).path(t)
    assert (brakes(gap, 0, speed, 0, deceleration).path(t) - own)[:, 0].min() == pytest.approx(0, abs=0.05)
