"""The last stage: joins the others' answers to one scene, and lets nothing unsound through."""

from dataclasses import replace

import numpy as np

from roadcast_core.arrays import Floats, Mask
from roadcast_core.combine import combine, constant_velocity
from roadcast_core.kinematic_floor import floor_risks
from roadcast_core.predictions import (
    MAX_MODES,
    NO_MODE,
    CutIns,
    Forecast,
    Level,
    PedestrianRisks,
    Priority,
    Risks,
    SceneRisk,
    Trajectories,
)
from roadcast_core.road import Road
from roadcast_core.scene import Scene, Status

LARGEST = 1e9  # no real figure comes near it, and it is far from overflowing a float32
SUM_TOLERANCE = 1e-3
BLANK_LANE_WIDTH = 3.5  # m


def forecast(scene: Scene, cut_ins: CutIns | None, trajectories: Trajectories | None, risks: Risks | None) -> Forecast:
    """A stage that gave no answer is passed as None. That, or an unsound answer, gives a fallback and DEGRADED."""
    if not _scene_is_sound(scene):
        return _blank(scene)
    cut_ins, trajectories, intact = _joined(scene, cut_ins, trajectories)
    if risks is None or not _risks_are_sound(scene, risks):
        risks, intact = floor_risks(scene, cut_ins, trajectories), False
    status = max(scene.status, Status.OK if intact else Status.DEGRADED)
    return Forecast(scene, status, cut_ins, trajectories, risks)


def _joined(scene: Scene, cut_ins: CutIns | None, paths: Trajectories | None) -> tuple[CutIns, Trajectories, bool]:
    """`combine` on what is usable, and whether that was everything."""
    if cut_ins is None or paths is None:
        return *combine(scene, _usable_cut_ins(scene, cut_ins), _usable_trajectories(scene, paths)), False
    if len(scene.users) == len(cut_ins) == len(paths.paths) == 0:
        return cut_ins, paths, True  # an idle node should cost next to nothing
    usable = _usable_cut_ins(scene, cut_ins), _usable_trajectories(scene, paths)
    return *combine(scene, *usable), usable[0] is cut_ins and usable[1] is paths


def _bounded(*arrays: Floats) -> bool:
    """False for NaN too."""
    return all(np.abs(array).max(initial=0) < LARGEST for array in arrays)


def _bounded_rows(array: Floats) -> Mask:
    rows: Mask = np.abs(array).max(axis=tuple(range(1, array.ndim))) < LARGEST
    return rows


def _is_distribution(probabilities: Floats) -> Mask:
    with np.errstate(invalid="ignore", over="ignore"):
        rows: Mask = (probabilities >= 0).all(-1) & (np.abs(probabilities.sum(-1) - 1) < SUM_TOLERANCE)
    return rows


def _scene_is_sound(scene: Scene) -> bool:
    users, ego, road = scene.users, scene.ego, scene.road
    present = (users.position, users.velocity, users.acceleration, users.heading, users.z, users.size)
    quality = (users.existence, users.time_since_measured, users.position_sigma, users.velocity_sigma)
    scalars = np.array([ego.speed, ego.lateral_speed, ego.yaw_rate, road.curvature])
    around = (scalars, ego.accelerations[-1], ego.path, ego.plan, road.centre, road.lines, scene.map_pose)
    return _bounded(np.concatenate((*present, *quality, *around), axis=None))


def _blank(scene: Scene) -> Forecast:
    """STALE and empty. Leaving out only the road users at fault would hide them from a planner that drives on."""
    motion = {name: np.zeros_like(getattr(scene.ego, name)) for name in ("speeds", "yaw_rates", "accelerations")}
    empty = replace(
        scene,
        ego=replace(scene.ego, lateral_speed=0.0, **motion),
        road=Road.corridor(0.0, BLANK_LANE_WIDTH),
        users=scene.users.take(slice(0)),
        localised=False,
        map_pose=np.zeros(4),
    )
    nobody = PedestrianRisks(np.zeros(0, bool), np.zeros(0, np.uint8), np.zeros(0))
    unknown = SceneRisk(Level.MEDIUM, np.full(len(Level), 1 / len(Level)), np.zeros(0, np.uint32))
    return Forecast(empty, Status.STALE, *combine(empty, None, None), Risks(unknown, nobody))


def _usable_cut_ins(scene: Scene, cut_ins: CutIns | None) -> CutIns | None:
    """The same object if it is all sound."""
    if cut_ins is None or len(cut_ins) != len(scene.users):
        return None
    sound = np.where(cut_ins.valid, _is_distribution(cut_ins.probabilities), _bounded_rows(cut_ins.probabilities))
    rows = np.flatnonzero(~(sound & _bounded_rows(cut_ins.time_to_cut_in)))
    if not len(rows):
        return cut_ins
    # The warning is the cautious part of the answer, so it outlives bad numbers beside it.
    return cut_ins.replaced(rows, replace(CutIns.none(len(rows)), warning=cut_ins.warning[rows]))


def _usable_trajectories(scene: Scene, trajectories: Trajectories | None) -> Trajectories | None:
    """The same object if it is all sound."""
    if trajectories is None or not len(trajectories.paths) == len(trajectories.priority) == len(scene.users):
        return None
    paths = trajectories.paths
    sound = _is_distribution(paths.probabilities) & _bounded_rows(paths.points) & _bounded_rows(paths.spread)
    sound &= (paths.cut_in_mode >= NO_MODE) & (paths.cut_in_mode < MAX_MODES)
    rows = np.flatnonzero(~sound | (trajectories.priority > Priority.CAUTION))
    if not len(rows):
        return trajectories
    priority = np.minimum(trajectories.priority, np.uint8(Priority.CAUTION))
    return Trajectories(priority, paths.replaced(rows, constant_velocity(scene.users.take(rows))))


def _risks_are_sound(scene: Scene, risks: Risks) -> bool:
    people = risks.pedestrians
    return (
        len(people) == len(scene.users)
        and _bounded(people.time_to_collision)
        and bool(_is_distribution(risks.scene.probabilities))
        and max(risks.scene.level, people.level.max(initial=0)) <= Level.HIGH
    )
