"""CITR: staged encounters of pedestrians with each other and a golf cart (Yang, Li, Redmill and Özgüner)."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from drive_logs.datasets.overhead import Passage, files, watched
from drive_logs.drive import Drive
from roadcast_core.scene import Kind

RATE = 29.97


def drives(data: Path) -> Iterator[Drive]:
    for clip in sorted({path.parent for path in files(data / "citr", "*/*/p*.csv")}):
        people = [_passage(path, Kind.PEDESTRIAN, ["x", "y"]) for path in sorted(clip.glob("p*.csv"))]
        carts = [_passage(path, Kind.CAR, ["x_c", "y_c"]) for path in sorted(clip.glob("v*.csv"))]
        yield watched(f"citr/{clip.name}", people + carts, RATE)


def held_out(name: str) -> bool:
    """Whether shipped models are kept from the drive of this name: the fourth take of each encounter."""
    return name.endswith("_04")


def _passage(path: Path, kind: Kind, columns: list[str]) -> Passage:
    rows = pd.read_csv(path)
    return Passage(kind, rows.frame.to_numpy() / RATE, rows[columns].to_numpy())
