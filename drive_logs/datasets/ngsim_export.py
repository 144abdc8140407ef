"""NGSIM trajectory files as the US DOT publishes them: feet, all vehicles in one table, rows in any order."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from drive_logs.datasets.ngsim import FRAME_RATE, SHORTEST_GAP
from drive_logs.datasets.user_csv import read_columns
from drive_logs.passages import Passage, unbroken_runs
from roadcast_core.arrays import Floats
from roadcast_core.errors import RoadcastError
from roadcast_core.geometry import pairs
from roadcast_core.scene import Kind

COLUMNS = ("vehicle_id", "frame_id", "global_time", "local_x", "local_y", "lane_id", "space_headway")
COLUMNS_OF_VEHICLE = ("v_length", "v_width", "v_class")
FOOT = 0.3048  # m
KINDS = {1: Kind.MOTORCYCLE, 2: Kind.CAR, 3: Kind.TRUCK}
FREEWAYS = ("", "us-101", "i-80")
STREETS = ("lankershim", "peachtree")  # left out, as they have junctions
LAST_THROUGH_LANE = 6  # higher numbers are ramps
STRETCH = 20.0  # m of road over which the lanes' drift is taken as constant
LANE_WIDTHS = (2.5, 5.0)  # m


def read_ngsim_export(path: Path) -> Iterator[Passage]:
    table = read_columns(path, COLUMNS + COLUMNS_OF_VEHICLE, ["location"])
    if len(unknown := table.location[~table.location.isin(FREEWAYS + STREETS)]):
        raise RoadcastError(f"{path}, line {unknown.index[0]}: {unknown.iloc[0]!r} is not one of NGSIM's locations.")
    table = table[table.location.isin(FREEWAYS) & table.lane_id.between(1, LAST_THROUGH_LANE)]
    if table.empty:
        raise RoadcastError(f"{path} has no vehicle in the through lanes of US-101 or I-80.")
    # Ids and frame numbers start afresh in each recording, which its start time tells apart.
    start = (table.global_time / 1000 - table.frame_id / FRAME_RATE) // 60
    table = table.assign(x=table.local_y * FOOT, y=-table.local_x * FOOT, start=start)
    for _, recording in table.groupby(["location", "start"]):
        recording = recording.drop_duplicates(["vehicle_id", "frame_id"]).sort_values(["vehicle_id", "frame_id"])
        y, lines = _straightened(path, recording)
        vehicle, frame, x = (recording[name].to_numpy() for name in ("vehicle_id", "frame_id", "x"))
        gap = recording.space_headway.to_numpy() * FOOT
        gap = np.where(gap > SHORTEST_GAP, gap, np.nan)
        for rows in unbroken_runs(vehicle, frame):
            length, width, kind = recording.iloc[rows.start][list(COLUMNS_OF_VEHICLE)]
            t, size = (frame[rows] - frame[rows.start]) / FRAME_RATE, (length * FOOT, width * FOOT)
            position, number = pairs(x[rows], y[rows]), int(vehicle[rows.start])
            yield Passage(path.stem, number, t, position, gap[rows], lines, KINDS.get(kind, Kind.CAR), size)


def _straightened(path: Path, recording: pd.DataFrame) -> tuple[Floats, Floats]:
    """(y without the lanes' drift along the road, the lines). The files have no map, so traffic shows the lanes."""
    stretch = (recording.x // STRETCH + 0.5) * STRETCH
    medians = recording.assign(stretch=stretch).pivot_table("y", "stretch", "lane_id", aggfunc="median")
    drift = (medians - medians.median()).median(axis=1)
    centres = medians.sub(drift, axis=0).median()
    ascending = centres.to_numpy()[::-1]
    widths = np.diff(ascending)
    if not len(widths) or widths.min() < LANE_WIDTHS[0] or widths.max() > LANE_WIDTHS[1]:
        raise RoadcastError(f"{path} needs traffic in two or more adjoining lanes, with Local_X in feet.")
    lines = np.concatenate(
        [ascending[:1] - widths[0] / 2, ascending[:-1] + widths / 2, ascending[-1:] + widths[-1] / 2]
    )
    return recording.y.to_numpy() - np.interp(recording.x, drift.index, drift), lines
