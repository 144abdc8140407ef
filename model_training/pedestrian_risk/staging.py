"""Recorded people beside and across a generated ego's path.

Recordings hold almost no collisions, so the ego is driven through them; the people do not react to it.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from drive_logs.datasets import dut, vru
from drive_logs.drive import Drive
from drive_logs.scripted import on_a_bend
from roadcast_core.arrays import Floats
from roadcast_core.geometry import pairs, rotate
from roadcast_core.scene import Kind

DURATION, RATE = 10.0, 25.0
PEOPLE = 16  # single people in one drive
MAX_SPEED = 18.0  # m/s
CROWD_SPEED = 10.0
BEND_RADII = (40.0, 200.0)  # m


def staged(data: Path, count: int, held_out: bool, rng: np.random.Generator) -> Iterator[Drive]:
    """Of the clips that the path model was trained on, or of those it never saw. Every fourth drive is a crowd."""
    singles = [drive for drive in vru.drives(data) if vru.held_out(drive.name) == held_out and drive.t[-1] > 5]
    crowds = [drive for drive in dut.drives(data) if dut.held_out(drive.name) == held_out]
    t = np.arange(round(DURATION * RATE)) / RATE
    for number in range(count):
        if number % 4 == 3:
            speed, crowd = rng.uniform(1, CROWD_SPEED), crowds[rng.integers(len(crowds))]
            position = crowd.position_at(t + rng.uniform(0, max(crowd.t[-1] - DURATION, 0)))
            people = np.flatnonzero((crowd.kind == Kind.PEDESTRIAN) & np.isfinite(position[..., 0]).any(0))[
                : 2 * PEOPLE
            ]
            position = rotate(position[:, people] - np.nanmean(position[:, people], (0, 1)), rng.uniform(0, 2 * np.pi))
            position, kind, size = position + pairs(speed * 6 + 3, 0.0), crowd.kind[people], crowd.size[people]
        else:
            speed, chosen = rng.uniform(1, MAX_SPEED), [singles[k] for k in rng.integers(len(singles), size=PEOPLE)]
            position = np.stack([_placed(drive, t, speed, rng) for drive in chosen], 1)
            kind, size = np.concatenate([one.kind for one in chosen]), np.concatenate([one.size for one in chosen])
        step = np.nan_to_num(np.gradient(position, axis=0))
        ego = np.c_[speed * t, np.zeros((len(t), 2))]
        drive = Drive(f"staged/{number}", t, ego, position, np.arctan2(step[..., 1], step[..., 0]), kind, size)
        if rng.random() < 0.25:
            drive = on_a_bend(drive, rng.choice([-1, 1]) * rng.uniform(*BEND_RADII))
        yield drive.resampled(10.0) if number % 3 == 0 else drive


def _placed(drive: Drive, t: Floats, speed: float, rng: np.random.Generator) -> Floats:
    """One person's path, turned and moved so that the ego passes it at a random time and distance."""
    passing, recorded = rng.uniform(4, DURATION - 1), rng.uniform(4, drive.t[-1] - 0.5)
    path = drive.position_at(t - passing + recorded)[:, 0] - drive.position_at(recorded)[0]
    walked = drive.position_at(recorded)[0] - drive.position_at(recorded - 3)[0]
    along_the_road = rng.random() < 0.5
    course = rng.choice([0, np.pi]) + (rng.normal(0, 0.1) if along_the_road else rng.normal(np.pi / 2, 0.5))
    offset = rng.choice([-1, 1]) * rng.uniform(2, 8) if along_the_road and rng.random() < 0.8 else rng.normal(0, 3)
    return rotate(path, course - np.arctan2(walked[1], walked[0])) + pairs(3.6 + speed * passing, offset)
