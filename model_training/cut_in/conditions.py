"""The conditions under which recorded passages are tracked. The recordings are slow cars; the road is not."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, get_args

import numpy as np
from scipy.ndimage import gaussian_filter1d
from tqdm import tqdm

from drive_logs.passages import Passage
from drive_logs.scripted import SIZES
from drive_logs.sensors import CLEAN, NOISY, SensorSetup
from model_training.cut_in.examples import Examples
from model_training.cut_in.watching import watched_passage
from roadcast_core.errors import RoadcastError
from roadcast_core.geometry import pairs
from roadcast_core.scene import Kind

Condition = Literal["clean", "noisy", "varied", "generated"]
KINDS = (Kind.CAR, Kind.CAR, Kind.TRUCK, Kind.MOTORCYCLE)
PIECE_LENGTHS = (10.0, 25.0)  # s
GLIMPSE = 0.8  # s, the shortest generated track
FAR_VIEW = (-20.0, 150.0, 30.0)


def tracked_under(condition: Condition, passages: Sequence[Passage], seed: int) -> Examples:
    parts: list[Examples] = []
    for passage in tqdm(passages, f"Tracking ({condition})", unit="vehicle", disable=None):
        rng = np.random.default_rng([seed, get_args(Condition).index(condition), passage.vehicle])
        if condition == "varied":
            for piece in _pieces(passage, rng):
                parts += watched_passage(_warped(piece, rng), _any_sensors(rng), rng)
        elif condition == "generated":
            parts += watched_passage(_warped(passage, rng), _any_sensors(rng), rng, shortest=GLIMPSE)
        else:
            parts += watched_passage(passage, CLEAN if condition == "clean" else NOISY, rng)
    if not parts:
        raise RoadcastError("No vehicle in these recordings stays in a lane, beside another lane, for 3 s or more.")
    return Examples.stacked(parts)


def _pieces(passage: Passage, rng: np.random.Generator) -> list[Passage]:
    """Shorter passages give more new tracks, and more draws of the sensors."""
    count = max(round(passage.t[-1] / rng.uniform(*PIECE_LENGTHS)), 1)
    return [
        replace(passage, t=passage.t[: len(rows)], position=passage.position[rows], leader_gap=passage.leader_gap[rows])
        for rows in np.array_split(np.arange(len(passage.t)), count)
    ]


def _warped(passage: Passage, rng: np.random.Generator) -> Passage:
    """Another pace, speed, lane width, vehicle and sensor rate, and often without the recording's kinks."""
    pace, speed_up, widening = rng.uniform(0.8, 1.3), rng.uniform(1, 2.6), rng.uniform(0.77, 1.14)
    t = np.arange(0, passage.t[-1] / pace, rng.choice([0.1, 0.04], p=[0.7, 0.3]))
    smooth = gaussian_filter1d(passage.position, rng.uniform(0.05, 0.5) / passage.step, axis=0, mode="nearest")
    x, y, gap = (np.interp(t * pace, passage.t, values) for values in (*smooth.T, passage.leader_gap))
    kind = KINDS[rng.integers(len(KINDS))]
    position, lines = pairs(x * speed_up / pace, y * widening), passage.lines * widening
    return replace(passage, t=t, position=position, leader_gap=gap * speed_up, lines=lines, kind=kind, size=SIZES[kind])


def _any_sensors(rng: np.random.Generator) -> SensorSetup:
    sensors = rng.choice(["both", "radar", "camera"], p=[0.5, 0.25, 0.25])
    return SensorSetup(
        radar=sensors != "camera",
        camera=sensors != "radar",
        lanes=rng.random() < (0.3 if sensors == "radar" else 0.75),
        noise=rng.choice([0.0, 0.5, 1.0, 1.5]),
        misses=rng.uniform(0, 0.15),
        lane_noise=rng.uniform(0, 1.2),
        view=FAR_VIEW,
    )
