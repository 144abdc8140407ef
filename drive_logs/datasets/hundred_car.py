"""Crashes and near-crashes of the 100-Car Naturalistic Driving Study (Virginia Tech Transportation Institute, CC0)."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from drive_logs.drive import START_STAMP
from roadcast_core.arrays import Floats, Ints
from roadcast_core.errors import RoadcastError
from roadcast_core.measurements import BASE_LINK, Arrival, Boxes, Detections, Imu, Mounting, Mountings, Twist
from roadcast_core.scene import Source
from roadcast_core.timebase import SECOND

RATE = 10  # Hz
RADAR_AHEAD = 3.6  # m from base_link; the radar sat on the front bumper
FOOT, MILE_PER_HOUR, GRAVITY = 0.3048, 0.44704, 9.81
MIN_SAMPLES = 200
MAX_SPEED_MISSING = 0.2  # share of an event's samples
MIN_RADAR_ACTIVE = 0.2

EVENT_TABLE = "100CarEventVideoReducedData_v1_5.txt"
EVENT_COLUMNS = {0: "number", 1: "vehicle", 2: "start", 3: "end", 4: "severity", 8: "nature", 12: "cause"}
SYNC, SPEED, YAW_RATE, LATERAL, FORWARD = 1, 4, 6, 8, 9
TARGET_ID, RANGE, RANGE_RATE, AZIMUTH = (slice(first, first + 7) for first in (20, 34, 48, 62))


@dataclass(frozen=True, eq=False)
class Event:
    """T samples around one conflict, in SI units, with what the study's analysts said of it."""

    number: int
    vehicle: int  # split by this: most vehicles had one driver
    severity: str
    nature: str
    cause: str
    start: float  # s from the first sample to the beginning of the conflict
    end: float
    speed: Floats  # T
    yaw_rate: Floats  # T
    acceleration: Floats  # T x 2: forward and to the left
    target_id: Ints  # T x 7 slots of the forward radar; 0 in an empty one
    range: Floats  # T x 7
    range_rate: Floats  # T x 7
    azimuth: Floats  # T x 7, to the left

    @property
    def t(self) -> Floats:
        return np.arange(len(self.speed)) / RATE

    @property
    def cut_in_side(self) -> int:
        """1 where another vehicle changed lane in front of the driver from the left, -1 from the right, else 0."""
        if not self.cause.startswith("Other vehicle lane change") or "in front of subject" not in self.cause:
            return 0
        return 1 if "left" in self.cause else -1

    @property
    def is_ahead(self) -> bool:
        """The conflict is one that a forward radar could see: with a lead vehicle, or one that cuts in."""
        return "lead vehicle" in self.nature or "in front of subject" in self.cause

    def arrivals(self, since: float = 0.0, until: float = np.inf) -> Iterator[Arrival]:
        """Twist, IMU and radar messages. Time 0 has the stamp START_STAMP."""
        mounting = Mounting(BASE_LINK, "radar", np.array([RADAR_AHEAD, 0, 0]), np.array([0.0, 0, 0, 1]))
        yield Arrival(START_STAMP + round(since * SECOND), "tf_static", Mountings((mounting,)))
        sight = np.stack([np.cos(self.azimuth), np.sin(self.azimuth), np.zeros_like(self.azimuth)], -1)
        for i in np.flatnonzero((self.t >= since) & (self.t <= until)).tolist():
            stamp, yaw_rate = START_STAMP + i * SECOND // RATE, float(self.yaw_rate[i])
            yield Arrival(stamp, "twist", Twist(stamp, BASE_LINK, float(self.speed[i]), 0.0, yaw_rate))
            felt = np.array([*self.acceleration[i], GRAVITY])
            yield Arrival(stamp, "imu", Imu(stamp, BASE_LINK, np.array([0, 0, yaw_rate]), felt))
            held = i, np.flatnonzero(self.target_id[i])
            uuid = np.zeros((len(held[1]), 16), np.uint8)
            uuid[:, 0] = self.target_id[held]
            points = Boxes.at(sight[held] * self.range[held][:, None])
            boxes = replace(points, velocity=sight[held] * self.range_rate[held][:, None], uuid=uuid)
            yield Arrival(stamp, "radar", Detections(stamp, "radar", Source.RADAR, boxes))


def events(data: Path) -> Iterator[Event]:
    """The events whose speed, gyro, accelerometers and forward radar all worked."""
    folder = data / "hundred_car"
    if not (folder / EVENT_TABLE).is_file():
        raise RoadcastError(f"The 100-Car data set is not in {folder}: {EVENT_TABLE} is missing.")
    table = pd.read_csv(folder / EVENT_TABLE, sep="\t", header=None, usecols=list(EVENT_COLUMNS), encoding="latin1")
    for row in table.rename(columns=EVENT_COLUMNS).to_dict("records"):
        path = folder / "time_series" / f"HundredCar_Public_{row['number']}.txt"
        if not path.is_file():
            continue
        samples = pd.read_csv(path, header=None, na_values=".", dtype=float, usecols=range(AZIMUTH.stop)).to_numpy()
        samples = np.nan_to_num(samples[np.isfinite(samples[:, [SYNC, SPEED, YAW_RATE, LATERAL, FORWARD]]).all(1)])
        if not _sensors_worked(samples):
            continue
        start, end = (np.searchsorted(samples[:, SYNC], [row["start"], row["end"]]) / RATE).tolist()
        yield Event(
            number=row["number"],
            vehicle=row["vehicle"],
            severity=row["severity"],
            nature=row["nature"],
            cause=row["cause"],
            start=start,
            end=end,
            speed=_held(samples[:, SPEED]) * MILE_PER_HOUR,
            yaw_rate=np.radians(samples[:, YAW_RATE]),
            acceleration=samples[:, [FORWARD, LATERAL]] * GRAVITY,
            target_id=np.where(samples[:, RANGE] > 0, samples[:, TARGET_ID].clip(0), 0).astype(np.uint8),
            range=samples[:, RANGE] * FOOT,
            range_rate=samples[:, RANGE_RATE] * FOOT,
            azimuth=-samples[:, AZIMUTH],
        )


def _sensors_worked(samples: Floats) -> bool:
    return bool(
        len(samples) >= MIN_SAMPLES
        and (samples[:, SPEED] < 0).mean() <= MAX_SPEED_MISSING
        and (samples[:, RANGE] > 0).any(1).mean() >= MIN_RADAR_ACTIVE
    )


def _held(speed: Floats) -> Floats:
    """A negative speed means "missing": hold the last known one."""
    known = speed >= 0
    return speed[np.maximum.accumulate(np.where(known, np.arange(len(speed)), known.argmax()))]
