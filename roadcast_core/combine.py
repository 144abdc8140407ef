"""Joins cut-in intent with paths. The risk and forecast stages both call it, so that they see one future."""

import numpy as np

from roadcast_core.arrays import Floats
from roadcast_core.predictions import MAX_MODES, NO_MODE, CutIns, Paths, Priority, Trajectories
from roadcast_core.scene import RoadUsers, Scene
from roadcast_core.timebase import PATH_POINTS, PATH_TIMES

WARNED_PROBABILITY = 0.51  # the least that makes a path the likeliest
FREE_ACCELERATION = 0.7  # m/s^2, one sigma of what constant velocity leaves out
FALLBACK_CROSSING_TIME = 1.5  # s, for a warning that comes without one


def constant_velocity(users: RoadUsers) -> Paths:
    """One straight path each: the cheap model, and the fallback."""
    count, t = len(users), PATH_TIMES[:, None]
    probabilities = np.zeros((count, MAX_MODES), np.float32)
    probabilities[:, 0] = 1
    points = np.empty((count, MAX_MODES, PATH_POINTS, 2), np.float32)
    points[:] = (users.position[:, None] + users.velocity[:, None] * t)[:, None]
    variance = users.position_sigma[:, None] ** 2 + (users.velocity_sigma[:, None] * t) ** 2
    spread = np.zeros((count, MAX_MODES, PATH_POINTS, 3), np.float32)
    spread[..., :2] = np.sqrt(variance + (FREE_ACCELERATION * t * t / 2) ** 2)[:, None]
    return Paths(probabilities, points, spread, np.full(count, NO_MODE, np.int8))


def combine(scene: Scene, cut_ins: CutIns | None, trajectories: Trajectories | None) -> tuple[CutIns, Trajectories]:
    """Weight each lane-change path by its cut-in probability and order the modes, likeliest first.

    A stage that gave no answer is passed as None.
    """
    count = len(scene.users)
    if cut_ins is None:
        cut_ins = CutIns.none(count)
    if trajectories is None:
        trajectories = Trajectories(np.full(count, Priority.NORMAL, np.uint8), _fallback_paths(scene, cut_ins))
    paths = trajectories.paths
    probabilities = _weighted(paths, cut_ins)
    order = np.argsort(-probabilities, axis=1, kind="stable")
    pick = np.arange(count)[:, None], order
    moved_to = (order == paths.cut_in_mode[:, None]).argmax(1)
    cut_in_mode = np.where(paths.cut_in_mode == NO_MODE, NO_MODE, moved_to).astype(np.int8)
    ordered = Paths(probabilities[pick], paths.points[pick], paths.spread[pick], cut_in_mode)
    return cut_ins, Trajectories(trajectories.priority, ordered)


def _weighted(paths: Paths, cut_ins: CutIns) -> Floats:
    rows = np.flatnonzero(cut_ins.valid & (paths.cut_in_mode != NO_MODE))
    if not len(rows):
        return paths.probabilities
    is_change = np.arange(MAX_MODES) == paths.cut_in_mode[rows, None]
    others = np.where(is_change, 0, paths.probabilities[rows])
    total = others.sum(1, keepdims=True)
    share = np.maximum(cut_ins.probability[rows], WARNED_PROBABILITY * cut_ins.warning[rows])[:, None]
    # Never quite zero, so that the path stays published; all of it where the vehicle has no other path.
    share = np.where(total > 0, np.clip(share, 1e-4, 1 - 1e-4), 1)
    probabilities = paths.probabilities.copy()
    probabilities[rows] = np.where(is_change, share, others / np.maximum(total, 1e-30) * (1 - share))
    return probabilities


def _fallback_paths(scene: Scene, cut_ins: CutIns) -> Paths:
    """Constant velocity. A warned cut-in still gets a path into our lane, as many planners read only paths."""
    paths = constant_velocity(scene.users)
    rows = np.flatnonzero(cut_ins.warning)
    along, offset = scene.road.to_lane(paths.points[rows, 0])
    crossing = cut_ins.time_to_cut_in[rows, None]
    duration = 2 * np.maximum(np.where(crossing >= 0, crossing, FALLBACK_CROSSING_TIME), 1.0)
    paths.points[rows, 1] = scene.road.from_lane(along, offset[:, :1] * np.maximum(1 - PATH_TIMES / duration, 0))
    paths.cut_in_mode[rows] = 1
    return paths
