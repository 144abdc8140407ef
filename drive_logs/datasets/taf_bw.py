"""Junctions of the Test Area Autonomous Driving Baden-Wuerttemberg. Non-commercial: for evaluation only."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from drive_logs.datasets.overhead import files
from drive_logs.traffic import Traffic
from roadcast_core.parameters.vehicles import MapParameters
from roadcast_core.scene import Kind
from trajectory_prediction.maps.lanelet2 import read_lanelet2

KINDS = {"Truck": Kind.TRUCK, "Bike": Kind.BICYCLE, "Pedestrian": Kind.PEDESTRIAN}
STEP = 0.1  # s
BACKWARDS = 0.5  # m in a second against the recorded heading, which shows that heading to be flipped


def recordings(data: Path) -> Iterator[Traffic]:
    for path in files(data, "taf_bw/recorded_trackfiles/*/vehicle_tracks_*.csv"):
        day, table = path.parent.name, pd.read_csv(path)
        origin = pd.read_csv(path.with_name("meta_data.csv"))[["originLat", "originLon"]].to_numpy()[0]
        osm = MapParameters(path=str(data / f"taf_bw/maps/{day}.osm"), projection="mercator", origin=tuple(origin))
        moved = table.groupby("track_id")[["x", "y"]].diff(round(1 / STEP))
        flipped = moved.x * np.cos(table.psi_rad) + moved.y * np.sin(table.psi_rad) < -BACKWARDS
        table = table.assign(
            frame=(table.timestamp_ms / 1000 / STEP).round(),
            heading=table.psi_rad + np.pi * flipped,
            kind=table.agent_type.map(KINDS).fillna(Kind.CAR),
        )
        rows = table[["frame", "track_id", "x", "y", "heading", "kind", "length", "width"]].to_numpy(float)
        yield Traffic.of_rows(f"taf_bw/{day}", STEP, rows, tuple(read_lanelet2(osm)[0]))
