"""One minute of comma2k19: a production car's raw CAN buses, and comma.ai's own decoding of them."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from drive_logs.sensors import RADAR_FRAME, radar_mounting
from roadcast_core.measurements import Arrival, CanFrame
from roadcast_core.timebase import SECOND

BUSES = {0: ("can", "can"), 1: ("can_radar", RADAR_FRAME)}  # input and frame


def series(data: Path, name: str, column: str = "value") -> tuple[NDArray[np.int64], NDArray[Any]]:
    """Stamps and values of a signal such as CAN/speed."""
    folder = data / "comma2k19" / name
    return (np.load(folder / "t") * SECOND).astype(np.int64), np.load(folder / column)


def can_arrivals(data: Path) -> Iterator[Arrival]:
    stamps, addresses = series(data, "CAN/raw_can", "address")
    payloads, buses = (series(data, "CAN/raw_can", column)[1] for column in ("data", "src"))
    yield radar_mounting(int(stamps[0]))
    for stamp, address, payload, bus in zip(stamps.tolist(), addresses.tolist(), payloads, buses.tolist(), strict=True):
        if bus in BUSES:
            name, frame = BUSES[bus]
            # NumPy's byte strings lose their trailing zeros.
            yield Arrival(stamp, name, CanFrame(stamp, frame, address, False, payload.ljust(8, b"\0")))
