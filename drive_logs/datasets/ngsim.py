"""NGSIM US-101, one file per vehicle, on a straightened road; and the split by vehicle that every model uses."""

import zlib
from pathlib import Path

import numpy as np
import pandas as pd

from drive_logs.passages import Passage
from roadcast_core.errors import RoadcastError
from roadcast_core.geometry import pairs

FOLDS = 5
HELD_OUT_FOLD = 0  # no shipped model trains on it
FRAME_RATE = 10  # Hz
LANES = 5
SHORTEST_GAP = 4.0  # m front to front; anything less is a tracking fault, and 0 means no leader


def fold_of(vehicle: int) -> int:
    """By NGSIM's vehicle id, which the CommonRoad scenes keep."""
    return zlib.crc32(str(vehicle).encode()) % FOLDS


def read_passages(data: Path) -> list[Passage]:
    folder = data / "ngsim_us101"
    files = sorted(folder.glob("vehicles/*.csv"), key=lambda path: int(path.stem))
    if not files:
        raise RoadcastError(f"There are no NGSIM passages in {folder / 'vehicles'}.")
    stations, leftmost_centre, widths = pd.read_csv(folder / "lane_centres.csv").to_numpy().T
    lines = widths[0] * (np.arange(-LANES, 1) + 0.5)
    passages = []
    for path in files:
        table = pd.read_csv(path, usecols=["Frame_ID", "local_x(m)", "local_y(m)", "Space_Headway(m)"])
        frame, rightwards, along, gap = table.to_numpy().T
        position = pairs(along, np.interp(along, stations, leftmost_centre) - rightwards)
        t = (frame - frame[0]) / FRAME_RATE
        passages.append(Passage("us101", int(path.stem), t, position, np.where(gap > SHORTEST_GAP, gap, np.nan), lines))
    return passages
