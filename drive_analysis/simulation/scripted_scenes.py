"""Families of scripted scenes. Each function makes scene `number` of its family."""

from itertools import product

import numpy as np
from scipy.ndimage import gaussian_filter1d

from drive_analysis.simulation.scenario import CAR, EGO, PERSON, VAN, Actor, Scenario, instants, staged
from drive_logs.scripted import LANE_WIDTH, brakes
from roadcast_core.arrays import Floats
from roadcast_core.geometry import pairs
from roadcast_core.scene import Kind
from roadcast_core.timebase import FRAME

KMH = 1 / 3.6
LEAD_IN = 3.0  # s in which tracks settle before anything happens
# As in UN R157: the ego's speed and how much slower the other is (km/h), the gap when it starts to move over (m),
# and its lateral speed (m/s).
CUT_IN_GRID = list(product((50, 90, 120), (10, 20, 35), (10, 20, 35), (0.5, 1.0, 1.6)))
STEERING_TIME = 0.3  # s over which corners in a path are rounded


def _rounded(path: Floats) -> Floats:
    return gaussian_filter1d(path, STEERING_TIME / FRAME, mode="nearest")


def grid_cut_in(number: int, rng: np.random.Generator) -> Scenario:
    ego_kmh, slower_kmh, gap, lateral_speed = CUT_IN_GRID[number]
    t, speed, closing = instants(LEAD_IN + 7), ego_kmh * KMH, slower_kmh * KMH
    x = EGO.front + gap + CAR[0] / 2 + closing * LEAD_IN + (speed - closing) * t
    y = _rounded(np.clip(LANE_WIDTH - lateral_speed * (t - LEAD_IN), 0, LANE_WIDTH)) * rng.choice([-1, 1])
    name = f"{ego_kmh} km/h, {slower_kmh} km/h slower, {gap} m, {lateral_speed} m/s"
    return staged(name, speed, [Actor(Kind.CAR, CAR, pairs(x, y))])


def braking_lead(number: int, rng: np.random.Generator) -> Scenario:
    """The lead brakes to a halt, from the gap that the planner keeps or one that it has not yet reopened."""
    speed, time_gap, braking = rng.uniform(12, 30), rng.uniform(0.9, 1.7), rng.uniform(3, 9)
    lead = brakes(EGO.front + CAR[0] / 2 + time_gap * speed, 0, speed, LEAD_IN - 1, braking)
    name = f"{speed:.0f} m/s, {time_gap:.1f} s behind, {braking:.1f} m/s2"
    return staged(name, speed, [Actor(Kind.CAR, CAR, lead.path(instants(LEAD_IN + 6)))])


def _stepping_out(rng: np.random.Generator, kerb: float, waits: bool) -> tuple[str, float, float, Floats]:
    """Someone who would be in front of the ego when it got there: name, the ego's speed, their x, and their path."""
    speed, pace, side = rng.uniform(8, 15), rng.uniform(1.0, 2.4), rng.choice([-1, 1])
    meeting = LEAD_IN + 2
    t, x = instants(meeting + 3), EGO.front + speed * meeting
    y: Floats = rng.uniform(-0.8, 0.8) + pace * (meeting - t)
    y = _rounded(np.minimum(y, kerb)) if waits else y
    return f"{speed:.0f} m/s, walking at {pace:.1f} m/s", speed, x, pairs(x, side * y)


def crossing_pedestrian(number: int, rng: np.random.Generator) -> Scenario:
    """Every other one first waits at the kerb."""
    name, speed, _, path = _stepping_out(rng, rng.uniform(2.5, 4), waits=bool(number % 2))
    return staged(name, speed, [Actor(Kind.PEDESTRIAN, PERSON, path)])


def hidden_pedestrian(number: int, rng: np.random.Generator) -> Scenario:
    """From behind a parked van."""
    parked_at = rng.uniform(3.0, 4.5)
    name, speed, x, path = _stepping_out(rng, parked_at + 0.5, waits=True)
    van = np.full_like(path, (x - VAN[0] / 2 - rng.uniform(0.8, 2), parked_at * np.sign(path[0, 1])))
    return staged(name, speed, [Actor(Kind.PEDESTRIAN, PERSON, path), Actor(Kind.TRUCK, VAN, van)])


def pavement(number: int, rng: np.random.Generator) -> Scenario:
    """Nobody steps out: people walk beside the road, and one comes up to the kerb and stops."""
    speed, t = rng.uniform(8, 15), instants(12)
    paths = []
    for _ in range(3):
        pace, offset = rng.uniform(0.8, 1.6) * rng.choice([-1, 1]), rng.uniform(2.6, 4.5) * rng.choice([-1, 1])
        sway = 0.15 * np.sin(t * rng.uniform(0.5, 1.5) + rng.uniform(0, 2 * np.pi))
        paths.append(pairs(speed * rng.uniform(3, 11) + pace * t, offset + sway))
    passing = rng.uniform(6, 10)
    approach = rng.uniform(1.0, 1.6) * np.maximum(passing - rng.uniform(1.5, 4) - t, 0)
    paths.append(pairs(speed * passing, (rng.uniform(2.4, 3.2) + _rounded(approach)) * rng.choice([-1, 1])))
    return staged(f"{speed:.0f} m/s", speed, [Actor(Kind.PEDESTRIAN, PERSON, path) for path in paths])
