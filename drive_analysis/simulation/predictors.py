"""roadcast and its baselines. All get the same tracks, and the baselines get roadcast's kinematic risk levels."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from cutin_prediction.autoware_rules import AutowareRule, Rule
from planner_feed.forecaster import forecast
from roadcast_core.combine import combine, constant_velocity
from roadcast_core.geometry import wrap
from roadcast_core.kinematic_floor import floor_risks
from roadcast_core.parameters import Parameters
from roadcast_core.predictions import CutIns, Forecast, Paths, Priority, Trajectories
from roadcast_core.scene import Scene
from roadcast_core.timebase import PATH_TIMES
from roadcast_runtime.pipeline import Pipeline

Predictor = Callable[[Scene], Forecast]

# Autoware's defaults.
LATERAL_SETTLING = 5.0  # s
LANE_FOLLOWING_SPEED = 1.39  # m/s
LANE_FOLLOWING_ANGLE = 0.785  # rad


def _baseline(scene: Scene, cut_ins: CutIns, paths: Paths) -> Forecast:
    trajectories = Trajectories(np.full(len(paths), Priority.NORMAL, np.uint8), paths)
    return forecast(scene, cut_ins, trajectories, floor_risks(scene, *combine(scene, cut_ins, trajectories)))


def _constant_velocity(parameters: Parameters) -> Predictor:
    return lambda scene: _baseline(scene, CutIns.none(len(scene.users)), constant_velocity(scene.users))


def _autoware(rule: Rule, parameters: Parameters) -> Predictor:
    detector = AutowareRule(rule)

    def predict(scene: Scene) -> Forecast:
        cut_ins = detector.step(scene)
        return _baseline(scene, cut_ins, _lane_paths(scene, cut_ins))

    return predict


def _lane_paths(scene: Scene, cut_ins: CutIns) -> Paths:
    """As map_based_prediction: a vehicle keeps its speed and settles on its lane's centre, or on ours if it changes."""
    users, road = scene.users, scene.road
    along, offset = scene.lane_position
    heading = road.heading(along)
    speed = users.velocity[:, 0] * np.cos(heading) + users.velocity[:, 1] * np.sin(heading)
    drift = users.velocity[:, 1] * np.cos(heading) - users.velocity[:, 0] * np.sin(heading)
    lane_width = road.lines[1] - road.lines[2]
    target = np.where(cut_ins.warning, 0, np.round(offset / lane_width) * lane_width)
    # The quintic that starts with its lateral speed and ends at rest on the target.
    s = np.minimum(PATH_TIMES / LATERAL_SETTLING, 1)
    offsets = offset[:, None] + np.outer(target - offset, 10 * s**3 - 15 * s**4 + 6 * s**5)
    offsets += np.outer(drift * LATERAL_SETTLING, s - 6 * s**3 + 8 * s**4 - 3 * s**5)
    in_lane = road.from_lane(along[:, None] + np.outer(speed, PATH_TIMES), offsets)
    follows = users.is_vehicle & (speed > LANE_FOLLOWING_SPEED)
    follows &= np.abs(wrap(users.heading - heading)) < LANE_FOLLOWING_ANGLE
    paths = constant_velocity(users)
    return replace(paths, points=np.where(follows[:, None, None, None], in_lane[:, None], paths.points))


PREDICTORS: dict[str, Callable[[Parameters], Predictor]] = {
    "constant_velocity": _constant_velocity,
    "autoware_a": partial(_autoware, "A"),
    "autoware_b": partial(_autoware, "B"),
    "roadcast": lambda parameters: Pipeline(parameters).step,
}
