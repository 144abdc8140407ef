"""VRU: single pedestrians and cyclists who start, stop, wait or move at a junction (TH Aschaffenburg)."""

import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from drive_logs.datasets.overhead import Passage, files, watched
from drive_logs.drive import Drive
from roadcast_core.scene import Kind

GROUPS = {"pedestrians": (Kind.PEDESTRIAN, 25.0), "cyclists": (Kind.BICYCLE, 12.5)}  # kind, and rate in Hz


def drives(data: Path) -> Iterator[Drive]:
    """Named like vru/pedestrians/starting/345_2."""
    for path in files(data / "vru", "*/*/*.csv"):
        behaviour, group = path.parent.name, path.parent.parent.name
        kind, rate = GROUPS[group]
        rows = np.loadtxt(path, delimiter=",", skiprows=1, usecols=(1, 2, 3), ndmin=2)
        t, first = np.unique(rows[:, 0], return_index=True)
        if len(t) > 1:  # a few cyclists have one time on every row
            yield watched(f"vru/{group}/{behaviour}/{path.stem}", [Passage(kind, t, rows[first, 1:])], rate)


def recording(name: str) -> str:
    """The number that starts a file's name. Files that share it may show one person, so they stay together."""
    return name.rpartition("/")[2].partition("_")[0]


def held_out(name: str) -> bool:
    """Whether shipped models are kept from the drive of this name: a fifth of the recordings."""
    return zlib.crc32(recording(name).encode()) % 5 == 0
