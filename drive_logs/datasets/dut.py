"""DUT: crowds and cars at a campus junction and roundabout, filmed by a drone (Yang, Li, Redmill and Özgüner)."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from drive_logs.datasets.overhead import Passage, files, watched
from drive_logs.drive import Drive
from roadcast_core.geometry import direction
from roadcast_core.scene import Kind

RATE = 23.98
HELD_OUT = ("dut/intersection_06", "dut/intersection_13", "dut/roundabout_04", "dut/roundabout_11")


def drives(data: Path) -> Iterator[Drive]:
    for ratio in files(data / "dut", "ratios/*_ratio_pixel2meter.txt"):
        clip, pixels_per_metre = ratio.name.removesuffix("_ratio_pixel2meter.txt"), float(ratio.read_text())
        to_metres = [1 / pixels_per_metre, -1 / pixels_per_metre]  # the image's y points down
        passages = []
        for _, rows in pd.read_csv(data / f"dut/trajectories/{clip}_traj_ped.csv").groupby("id"):
            t = rows.frame.to_numpy() / RATE
            passages.append(Passage(Kind.PEDESTRIAN, t, rows[["x", "y"]].to_numpy() * to_metres))
        for _, rows in pd.read_csv(data / f"dut/trajectories/{clip}_traj_veh.csv").groupby("id"):
            centre, front, rear = (rows[[f"x_{at}", f"y_{at}"]].to_numpy() * to_metres for at in ("c", "fl", "rl"))
            passages.append(Passage(Kind.CAR, rows.frame.to_numpy() / RATE, centre, direction(front - rear)))
        yield watched(f"dut/{clip}", passages, RATE)


def held_out(name: str) -> bool:
    """Whether shipped models are kept from the drive of this name."""
    return name in HELD_OUT
