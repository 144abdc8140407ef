"""highD recordings as published: NN_tracks.csv, with NN_recordingMeta.csv beside it."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from drive_logs.datasets.user_csv import read_columns
from drive_logs.passages import Passage, unbroken_runs
from roadcast_core.arrays import Floats
from roadcast_core.errors import RoadcastError
from roadcast_core.geometry import pairs
from roadcast_core.scene import Kind

COLUMNS = ("frame", "id", "x", "y", "width", "height", "precedingid")
MARKINGS = {1: "lowerlanemarkings", -1: "upperlanemarkings"}  # by the direction of travel along the image's x
LONGEST_CAR = 7.0  # m


def read_highd(path: Path) -> Iterator[Passage]:
    """x and y are a box's upper left corner in an image whose y points down; its `width` lies along the road."""
    rate, lines = _recording(path.with_name(f"{path.stem.split('_')[0]}_recordingMeta.csv"))
    table = read_columns(path, COLUMNS).drop_duplicates(["id", "frame"]).sort_values(["id", "frame"])
    table = table.assign(x=table.x + table.width / 2, y=table.y + table.height / 2)
    leaders = table[["id", "frame", "x"]].rename(columns={"id": "precedingid", "x": "leader_x"})
    table = table.merge(leaders, how="left", on=["precedingid", "frame"])
    frame, vehicle, x, y, length, width, _, leader_x = table.to_numpy().T
    median = (lines[-1][-1] - lines[1][-1]) / 2
    for rows in unbroken_runs(vehicle, frame):
        first = rows.start
        direction = 1 if y[first] > median else -1
        yield Passage(
            source=path.stem,
            vehicle=int(vehicle[first]),
            t=(frame[rows] - frame[first]) / rate,
            position=direction * pairs(x[rows], -y[rows]),
            leader_gap=np.abs(leader_x[rows] - x[rows]),
            lines=lines[direction],
            kind=Kind.TRUCK if length[first] > LONGEST_CAR else Kind.CAR,
            size=(length[first], width[first]),
        )


def _recording(path: Path) -> tuple[float, dict[int, Floats]]:
    if not path.is_file():
        raise RoadcastError(f"A highD tracks file needs {path.name} in the same folder, for the lane lines.")
    row = read_columns(path, ["framerate"], list(MARKINGS.values())).iloc[0]
    try:
        lines = {way: np.sort(-way * np.array(row[name].split(";"), float)) for way, name in MARKINGS.items()}
    except ValueError as error:
        raise RoadcastError(f"{path} must give upperLaneMarkings and lowerLaneMarkings like 8.5;12.6;16.4.") from error
    if row.framerate <= 0:
        raise RoadcastError(f"{path} gives a frameRate of {row.framerate:g}.")
    return row.framerate, lines
