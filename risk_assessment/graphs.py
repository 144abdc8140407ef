"""A scene as a small labelled graph: the paper's fixed grid, and one that scales with speed."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from risk_assessment.attributes import ATTRIBUTES, node_attributes
from roadcast_core.arrays import Floats, Ints, Mask
from roadcast_core.kinematic_floor import MIN_EXISTENCE
from roadcast_core.scene import Scene
from roadcast_core.swept_path import ROLLING_SPEED, approach

NODES = 8  # the ego first, then the road users that matter most, then padding
EGO_LABEL = 1
ROWS, COLUMNS = 3, 5
CELL_LENGTH, CELL_WIDTH = 10.0, 2.0  # m
RELATIVE_SPEEDS = np.array([-5.0, -1.5, 1.5])  # m/s between the paper graph's speed classes

ROW_TIME = 1.0  # s of travel in a row of the scaled graph, where that is longer than CELL_LENGTH
MAX_ROWS = 6
CLOSING_RATES = np.array([0.1, 0.3])  # 1/s between its classes of closing speed over gap
DECELERATIONS = np.array([1.0, 2.5])  # m/s^2 between its classes of braking
DRIFT_TIME = 1.0  # s for which sideways motion is carried on
SCORED_CLEARANCE = 1.0  # m; the classifier has no say on what passes further away
SCORED_SPEED = 1.0  # m/s; nor while the ego is slower
ONCOMING_SPEED = 3.0  # m/s; nor on what comes towards us faster
SCORED_SIGMA = 1.5  # m/s; nor on a speed that is less sure, which a radar never taught it

_OTHERS = ~np.eye(NODES, dtype=bool)


@dataclass(frozen=True, eq=False)
class SceneGraph:
    rows: Ints  # the scene's row of nodes 1, 2, ...
    labels: Ints  # NODES; 0 for padding
    adjacency: Mask  # NODES x NODES
    attributes: Floats  # NODES x ATTRIBUTES
    scored: Mask  # NODES: may raise the learned level. People have levels of their own


def paper_graph(scene: Scene, intrusion: Floats) -> SceneGraph:
    """Three rows of 10 m ahead of the bumper by five columns of 2 m.

    A person's label is their cell; a vehicle's is its cell and one of four classes of speed relative to the ego.
    """
    users = scene.users
    ahead = users.position[:, 0] - users.size[:, 0] / 2 - scene.ego.front
    row = np.floor(ahead / CELL_LENGTH).astype(int)
    column = np.rint(users.position[:, 1] / CELL_WIDTH).astype(int)
    rows = _first((row >= 0) & (row < ROWS) & (np.abs(column) <= COLUMNS // 2), ahead)
    row, column, person = row[rows], column[rows], users.is_vulnerable[rows]
    pace = np.where(person, 0, 1 + np.searchsorted(RELATIVE_SPEEDS, users.velocity[rows, 0] - scene.ego.speed))
    labels = (pace * ROWS + row) * COLUMNS + column + COLUMNS // 2
    return _graph(rows, labels, row, column, person, np.zeros((len(rows), len(ATTRIBUTES))), ~person)


def scaled_graph(scene: Scene, intrusion: Floats) -> SceneGraph:
    """Rows of one second along the swept path, with labels that say how each road user moves.

    `intrusion` is each one's probability of entering our path: a vehicle's of cutting in, a person's of being met. It
    moves the node that share of the way to the path's centre.
    """
    near, users = approach(scene), scene.users
    own = near.path.speed
    row_length = max(CELL_LENGTH, ROW_TIME * own)
    lateral = near.lateral * (1 - intrusion)
    later = lateral + np.where(near.unconfirmed, 0, near.lateral_speed * DRIFT_TIME)
    clearance = np.minimum(np.abs(lateral), np.abs(later)) - near.reach
    in_grid = (near.gap > -1) & (near.gap < MAX_ROWS * row_length) & (np.abs(lateral) < COLUMNS * CELL_WIDTH / 2)
    rows = _first(
        in_grid & near.solid & (users.existence >= MIN_EXISTENCE), near.gap / row_length + 2 * np.maximum(clearance, 0)
    )

    gap, lateral, speed = np.maximum(near.gap[rows], 0), lateral[rows], near.speed[rows]
    person, oncoming = users.is_vulnerable[rows], speed < -ONCOMING_SPEED
    row, column = (gap / row_length).astype(int), np.rint(lateral / CELL_WIDTH).astype(int)
    kind = np.where(person, 3, np.where(oncoming, 2, near.unconfirmed[rows]))
    closing = np.searchsorted(CLOSING_RATES, (own - speed) / (gap + 1))
    braking = np.searchsorted(DECELERATIONS, -near.acceleration[rows])
    labels = (((kind * ROWS + np.minimum(row, ROWS - 1)) * 3 + np.abs(column)) * 3 + closing) * 3 + braking
    # What stands beside our path is parked, and only what rolls may yet come in.
    scored = np.where(speed > ROLLING_SPEED, clearance[rows] < SCORED_CLEARANCE, np.abs(lateral) < near.reach[rows])
    scored &= ~person & ~oncoming & (users.velocity_sigma[rows, 0] < SCORED_SIGMA) & (scene.ego.speed > SCORED_SPEED)
    return _graph(rows, labels, row, column, person, node_attributes(scene, rows, 1 - intrusion[rows]), scored)


GRAPHS: dict[str, Callable[[Scene, Floats], SceneGraph]] = {"scaled": scaled_graph, "paper": paper_graph}


def _first(eligible: Mask, rank: Floats) -> Ints:
    rows = np.flatnonzero(eligible)
    return rows[np.argsort(rank[rows], kind="stable")[: NODES - 1]]


def _graph(
    rows: Ints, labels: Ints, row: Ints, column: Ints, person: Mask, attributes: Floats, scored: Mask
) -> SceneGraph:
    """Joins nodes within 3 x 3 cells, or 5 x 5 where one is a person. The ego is in the first row's middle cell."""
    used = slice(1, len(rows) + 1)
    nodes = np.zeros((5, NODES), np.int64)
    nodes[:, used] = labels + EGO_LABEL + 1, row, column, person, scored
    nodes[0, 0] = EGO_LABEL
    label, row, column, wider, scores = nodes
    apart = np.maximum(np.abs(row[:, None] - row), np.abs(column[:, None] - column))
    present = label > 0
    adjacency = (apart <= 1 + (wider[:, None] | wider)) & present & present[:, None] & _OTHERS
    padded = np.zeros((NODES, len(ATTRIBUTES)), np.float32)
    padded[used] = attributes
    return SceneGraph(rows, label, adjacency, padded, scores > 0)
