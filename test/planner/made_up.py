"""Scenes and stage answers of random numbers, for tests of what only carries them."""

import numpy as np

from roadcast_core.predictions import (
    MAX_MODES,
    NO_MODE,
    CutIns,
    Forecast,
    Level,
    Paths,
    PedestrianRisks,
    Risks,
    SceneRisk,
    Trajectories,
)
from roadcast_core.road import STATIONS, Road
from roadcast_core.scene import Ego, RoadUsers, Scene, Status
from roadcast_core.timebase import HISTORY_SAMPLES, PATH_TIMES


def random_scene(count, rng):
    def floats(*shape, low=-50, high=50):
        return rng.uniform(low, high, (count, *shape)).astype(np.float32)

    def small(high, *shape):
        return rng.integers(1, high, (count, *shape)).astype(np.uint8)

    past = HISTORY_SAMPLES
    users = RoadUsers(
        id=np.cumsum(rng.integers(1, 10**7, count)).astype(np.uint32),
        uuid=small(256, 16),
        kind=small(12),
        sources=small(8),
        existence=floats(low=0, high=1),
        time_since_measured=floats(low=0, high=1),
        top_speed=floats(low=0),
        z=floats(low=0.1, high=2),
        size=floats(3, low=0.5, high=5),
        position_sigma=floats(2, low=0.1, high=1),
        velocity_sigma=floats(2, low=0.1, high=1),
        samples=small(past),
        positions=floats(past, 2),
        velocities=floats(past, 2, low=-10, high=10),
        accelerations=floats(past, 2, low=-3, high=3),
        headings=floats(past, low=-3, high=3),
    )
    path = np.c_[15 * PATH_TIMES, 0 * PATH_TIMES]
    motion = np.full(past, 15.0), np.full(past, 0.02), np.full((past, 2), -0.5)
    ego = Ego(np.zeros((past, 3)), *motion, 0.1, 3.6, 1.0, 1.8, path, path, False)
    road = Road(0.001, rng.normal(0, 0.1, len(STATIONS)), np.array([5.2, 1.7, -1.7, -5.2]), rng.random(4) < 0.5)
    map_pose = np.array([81_234.5, 49_876.5, rng.uniform(-3, 3), 40.0])
    return Scene(int(rng.integers(1, 2 * 10**18)), 0, Status.OK, ego, road, users, True, map_pose, np.zeros(0, int))


def random_forecast(count, seed=0, modes=None):
    rng = np.random.default_rng(seed)
    scene = random_scene(count, rng)
    users = scene.users
    used = np.arange(MAX_MODES) < (modes or rng.integers(1, MAX_MODES + 1, (count, 1)))
    weights = -np.sort(-rng.uniform(0.1, 1, (count, MAX_MODES))) * used
    velocities = users.velocity[:, None] + rng.normal(0, 1, (count, MAX_MODES, 2))
    points = users.position[:, None, None] + velocities[:, :, None] * PATH_TIMES[:, None]
    spread = rng.uniform(0.1, 0.9, (*points.shape[:3], 3))
    arrays = (array.astype(np.float32) for array in (weights / weights.sum(1, keepdims=True), points, spread))
    paths = Paths(*arrays, np.full(count, NO_MODE, np.int8))
    flags, levels = rng.random((3, count)) < 0.5, rng.integers(0, 3, (2, count)).astype(np.uint8)
    cut_ins = CutIns(flags[0], rng.dirichlet(np.ones(4), count), flags[0] & flags[1], rng.uniform(0, 3, count))
    people = PedestrianRisks(flags[2], levels[0], rng.uniform(0, 5, count))
    risk = SceneRisk(Level(rng.integers(3)), rng.dirichlet(np.ones(3)), users.id[: rng.integers(4)])
    return Forecast(scene, Status(rng.integers(2)), cut_ins, Trajectories(levels[1], paths), Risks(risk, people))
