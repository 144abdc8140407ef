"""Generated passages for what the recordings lack: smooth lane changes on a free road, some first seen half-way."""

import numpy as np

from drive_logs.passages import Passage
from drive_logs.scripted import smooth_step
from roadcast_core.geometry import pairs

LANE = 3.5  # m
STEP = 0.1  # s
CHANGES, GIVES_UP = 0.65, 0.1  # shares of the drivers; the rest keep their lane
SEEN_LATE = 0.35  # share of the lane changes whose track begins within 2 s of the line


def textbook_passages(count: int, rng: np.random.Generator) -> list[Passage]:
    return [_passage(number, rng) for number in range(count)]


def _passage(number: int, rng: np.random.Generator) -> Passage:
    driver, duration = rng.random(), rng.uniform(3.5, 10)
    if driver < CHANGES:
        crossing = rng.uniform(0.6, 2) if rng.random() < SEEN_LATE else rng.uniform(4, 9)
        t = np.arange(0, crossing + 1.5, STEP)
        y = LANE * smooth_step(t, crossing - duration / 2, duration)
    else:
        t = np.arange(0, 12, STEP)
        swerve = smooth_step(t, 2, duration / 2) - smooth_step(t, 2 + duration / 2, duration / 2)
        y = swerve * rng.uniform(0.4, 1.0) * (driver < CHANGES + GIVES_UP)
    periods, phases = rng.uniform(6, 25, (2, 1)), rng.random((2, 1))
    wander = rng.uniform(0, 0.2, 2) @ np.sin(2 * np.pi * (t / periods + phases)) + rng.normal(0, 0.15)
    leader_gap = (rng.uniform(15, 50) + rng.normal(0, 0.5) * t) * rng.choice([1, np.nan])
    position = pairs(rng.uniform(2, 15) * t, rng.choice([-1, 1]) * y + wander)
    return Passage("textbook", number, t, position, leader_gap, LANE * np.array([-1.5, -0.5, 0.5, 1.5]))
