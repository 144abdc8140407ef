"""Forecasts made straight from a generated drive's truth, so that every hindsight score has a known value."""

import numpy as np

from drive_logs.scripted import LANE_WIDTH, changes_lane, steady, straight_road
from roadcast_core.geometry import rotate, to_frame
from roadcast_core.predictions import MAX_MODES, CutIns, Level, PedestrianRisks, SceneRisk
from roadcast_core.published import EgoMotion, Objects, PublishedForecast
from roadcast_core.road import Road
from roadcast_core.scene import Kind, Status
from roadcast_core.timebase import PATH_STEP, PATH_TIMES

SPEED, CROSSING = 20.0, 7.0
WARNED, FALSE_WARNING, HIGH_RISK = (5.5, 7.5), (2.0, 3.0), (9.0, 10.0)  # s
PATH_BIAS = 0.25  # m to the left of the truth


def drive():
    """Track 1 crosses into our lane at CROSSING, 2 keeps its lane, and 3 walks."""
    movers = [
        changes_lane(25, LANE_WIDTH, SPEED, 0, CROSSING - 2.5, 5),
        steady(Kind.CAR, 14, -LANE_WIDTH, SPEED),
        steady(Kind.PEDESTRIAN, 200, 7, 1.5),
    ]
    return straight_road(19, SPEED, movers)


def forecasts(truth=None, curvature=0.0):
    truth = truth or drive()
    velocity = np.gradient(truth.position, truth.t, axis=0)
    ones, none = np.ones(3), np.full(3, -1.0)
    for i, t in enumerate(truth.t[truth.t < 14]):
        pose = truth.ego[i]
        points = np.zeros((3, MAX_MODES, len(PATH_TIMES), 2))
        points[:, 0] = to_frame(truth.position_at(t + PATH_TIMES), pose).swapaxes(0, 1) + np.array([0, PATH_BIAS])
        objects = Objects(
            np.array([1, 2, 3], np.uint32),
            np.zeros((3, 16), np.uint8),
            truth.kind,
            ones,
            ones,
            0 * ones,
            ones.astype(np.uint8),
            truth.relative[i],
            0 * ones,
            truth.heading[i] - pose[2],
            np.c_[truth.size, ones],
            rotate(velocity[i], -pose[2]),
            np.eye(MAX_MODES)[[0, 0, 0]],
            points,
            np.full((*points.shape[:3], 3), 0.3),
        )
        warning = np.array([WARNED[0] <= t < WARNED[1], FALSE_WARNING[0] <= t < FALSE_WARNING[1], False])
        valid = np.array([t < WARNED[1], True, False])
        intent = np.eye(4)[[int(warning[0]), 3 - warning[1], 0]] * valid[:, None]
        level = Level.HIGH if HIGH_RISK[0] <= t < HIGH_RISK[1] else Level.LOW
        yield PublishedForecast(
            int(truth.stamps[i]),
            Status.OK,
            SceneRisk(level, np.eye(3)[level], objects.id[2 : 2 + level]),
            objects,
            CutIns(valid, intent, warning, none),
            PedestrianRisks(
                truth.kind == Kind.PEDESTRIAN, np.array([0, 0, level], np.uint8), np.array([-1, -1, 11 - t])
            ),
            PATH_STEP,
            EgoMotion(SPEED, 0, SPEED * curvature, -5.0 * (9.5 <= t < 10), 3.6, 1.0, 1.8),
            Road.corridor(curvature, LANE_WIDTH),
        )
