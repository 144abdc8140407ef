"""The ETH and UCY pedestrian scenes: `frame id x y` at 2.5 Hz."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from drive_logs.datasets.overhead import Passage, files, watched
from drive_logs.drive import Drive
from roadcast_core.scene import Kind

RATE = 2.5
VIDEO_RATE = 25.0
TEST_SCENES = {
    "ETH": ("eth_ucy/biwi_eth",),
    "Hotel": ("eth_ucy/biwi_hotel",),
    "Univ": ("eth_ucy/students001", "eth_ucy/students003"),
    "Zara1": ("eth_ucy/crowds_zara01",),
    "Zara2": ("eth_ucy/crowds_zara02",),
}


def drives(data: Path) -> Iterator[Drive]:
    for path in files(data / "eth_ucy", "*.txt"):
        table = np.loadtxt(path)
        people = (table[table[:, 1] == person] for person in np.unique(table[:, 1]))
        passages = [Passage(Kind.PEDESTRIAN, rows[:, 0] / VIDEO_RATE, rows[:, 2:]) for rows in people]
        yield watched(f"eth_ucy/{path.stem}", passages, RATE)


def held_out(name: str) -> bool:
    """Whether shipped models are kept from the drive of this name."""
    return name in TEST_SCENES["Zara2"]
