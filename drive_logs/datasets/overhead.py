"""Recordings made from a roof or a drone, as drives of an ego that is parked beside the scene."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from drive_logs.drive import Drive
from roadcast_core.arrays import Floats
from roadcast_core.errors import RoadcastError
from roadcast_core.geometry import direction
from roadcast_core.scene import Kind

SIZES = {Kind.PEDESTRIAN: (0.6, 0.6), Kind.BICYCLE: (1.8, 0.6), Kind.CAR: (4.4, 1.8)}
STAND_OFF = 12.0  # m from the ego to the nearest edge of the scene
HEADING_SPAN = 0.4  # s of past motion that gives a heading where none was recorded


@dataclass(frozen=True, eq=False)
class Passage:
    """One road user's recorded positions at rising times."""

    kind: Kind
    t: Floats
    position: Floats
    heading: Floats | None = None


def watched(name: str, passages: Sequence[Passage], rate: float) -> Drive:
    """Samples everyone at `rate`, bridging the frames that a passage lacks."""
    start, end = min(passage.t[0] for passage in passages), max(passage.t[-1] for passage in passages)
    t = np.arange(round((end - start) * rate) + 1) / rate
    states = np.stack([_sampled(passage, start + t) for passage in passages], 1)
    position = states[..., :2]
    ego = np.array([np.nanmin(position[..., 0]) - STAND_OFF, np.nanmean(position[..., 1]), 0.0])
    kind = np.array([passage.kind for passage in passages], np.uint8)
    size = np.array([SIZES[passage.kind] for passage in passages])
    return Drive(name, t, np.tile(ego, (len(t), 1)), position, states[..., 2], kind, size)


def files(folder: Path, pattern: str) -> list[Path]:
    if found := sorted(folder.glob(pattern)):
        return found
    raise RoadcastError(f"{folder} has no {pattern}; point --data at the folder of public data sets.")


def _sampled(passage: Passage, t: Floats) -> Floats:
    """T x 3: x, y and heading, NaN outside the passage."""
    heading = passage.heading
    if heading is None:
        before = np.searchsorted(passage.t, passage.t - HEADING_SPAN - 1e-6)
        heading = direction(passage.position - passage.position[before])
    states = np.stack([np.interp(t, passage.t, column) for column in (*passage.position.T, np.unwrap(heading))], -1)
    states[(t < passage.t[0] - 1e-6) | (t > passage.t[-1] + 1e-6)] = np.nan
    return states
