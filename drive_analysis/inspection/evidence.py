"""Gathers what the checks of motion need: the ego's motion as it is reported, and each sensor's view of the world."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from drive_analysis.inspection.flow import SPAN, FlowMeter
from roadcast_core.arrays import Floats
from roadcast_core.measurements import (
    MAP,
    Arrival,
    CanFrame,
    Detections,
    ImageBoxes,
    Imu,
    Mountings,
    Odometry,
    RadarReturns,
    Stamped,
    Twist,
)
from roadcast_core.parameters import Parameters
from roadcast_core.parameters.inputs import CameraParameters, MountedInput, RadarParameters
from roadcast_core.timebase import SECOND
from scene_fusion.can_motion import CanMotion
from scene_fusion.can_radar import CanRadar
from scene_fusion.ego_motion import PREFERENCE, MotionSample
from scene_fusion.mountings import FrameTree, Placement, from_parameter
from scene_fusion.radar_returns import clustered
from scene_fusion.rejected import Rejected

MOVING = 2.0  # m/s
ENOUGH_DRIVING = 180.0  # s on the move
LONGEST_STEP = 0.5  # s between two speeds of one stretch of driving
JITTER = 200_000_000  # ns
ABSURD = 1e4  # m or m/s
MAX_LABELS = 100
GRAVITY_SAMPLES = 200


@dataclass
class Sensor:
    frame: str
    meter: FlowMeter = field(default_factory=FlowMeter)
    is_image: bool = False
    is_scan: bool = False
    unmapped_labels: set[str] = field(default_factory=set)
    upwards: list[float] = field(default_factory=list)  # an IMU's acceleration along its own z


class Evidence:
    """From the bag's first minutes of driving."""

    def __init__(self, arrivals: Iterable[Arrival], parameters: Parameters) -> None:
        self.sensors: dict[str, Sensor] = {}
        self.frames = FrameTree()
        self._inputs = parameters.inputs
        self._can = CanMotion(parameters.can) if "can" in self._inputs else None
        self._can_radar = CanRadar(parameters.can_radar) if "can_radar" in self._inputs else None
        self._lags: dict[str, int] = {}
        self._speeds: defaultdict[str, list[tuple[float, float]]] = defaultdict(list)
        self._turning: defaultdict[str, list[tuple[float, ...]]] = defaultdict(list)  # t and the three rates
        self._driven: defaultdict[str, float] = defaultdict(float)
        for arrival in arrivals:
            with suppress(Rejected):
                self._add(arrival)
            if self._driven[arrival.input] > ENOUGH_DRIVING:
                break

    def mounting(self, name: str, parameters: Parameters) -> Placement | None:
        group = parameters.inputs[name]
        if isinstance(group, MountedInput) and group.mounting:
            return from_parameter(group.mounting)
        return self.frames.placement(self.sensors[name].frame)

    def speeds(self, parameters: Parameters) -> Floats:
        """Rows of (t, speed) from the source that fusion prefers."""
        rows = next((self._speeds[name] for name in PREFERENCE if self._speeds[name]), [])
        return _series(np.array(rows).reshape(-1, 2) * (1, parameters.ego.speed_scale))

    def yaw_rates(self, parameters: Parameters) -> Floats:
        """Rows of (t, yaw rate); none where no source gives one."""
        for name in PREFERENCE:
            rows = np.array(self._turning[name]).reshape(-1, 4)
            if rows[:, 1:].any():
                mounting = self.mounting(name, parameters) if name in self.sensors else None
                rate = rows[:, 1:] @ mounting.rotation[2] if mounting else rows[:, 3]
                return _series(np.c_[rows[:, 0], rate * parameters.ego.yaw_rate_scale])
        return np.zeros((0, 2))

    def _add(self, arrival: Arrival) -> None:
        name, found, group = arrival.input, arrival.measurement, self._inputs[arrival.input]
        if isinstance(found, Mountings):
            for mounting in found.poses:
                self.frames.add(mounting)
        bus = self._can if name == "can" else self._can_radar
        decoded = bus.read(found) if bus and isinstance(found, CanFrame) else found
        if not isinstance(decoded, Stamped):
            return
        t = self._time(arrival, decoded.stamp)
        motion = decoded.twist if isinstance(decoded, Odometry) else decoded
        if isinstance(motion, Twist):
            self._add_motion(name, t, motion.vx, motion.yaw_rate)
        elif isinstance(motion, MotionSample):
            self._add_motion(name, t, motion.speed, motion.yaw_rate)
        elif isinstance(group, MountedInput) and decoded.frame != MAP:
            self._add_sensed(name, t, decoded, group)

    def _time(self, arrival: Arrival, stamp: int) -> float:
        """On the receive clock, which all inputs share, but with the stamps' finer spacing while they keep pace."""
        lag = arrival.time - stamp
        if abs(lag - self._lags.setdefault(arrival.input, lag)) > JITTER:
            self._lags[arrival.input] = lag
        return (stamp + self._lags[arrival.input] if stamp else arrival.time) / SECOND

    def _add_motion(self, name: str, t: float, speed: float | None, yaw_rate: float | None) -> None:
        if speed is not None:
            earlier = self._speeds[name][-1][0] if self._speeds[name] else t
            self._driven[name] += min(t - earlier, LONGEST_STEP) * (abs(speed) > MOVING)
            self._speeds[name].append((t, speed))
        if yaw_rate is not None:
            self._turning[name].append((t, 0, 0, yaw_rate))

    def _add_sensed(self, name: str, t: float, found: Stamped, group: MountedInput) -> None:
        sensor = self.sensors.get(name) or self.sensors.setdefault(name, Sensor(found.frame))
        if isinstance(found, Detections | ImageBoxes) and len(sensor.unmapped_labels) < MAX_LABELS:
            sensor.unmapped_labels.update(found.unmapped_labels)
        if isinstance(found, ImageBoxes):
            sensor.frame, sensor.is_image = found.frame, True
        elif isinstance(found, Imu):
            self._turning[name].append((t, *found.angular_velocity))
            sensor.upwards += [found.acceleration[2]] * (len(sensor.upwards) < GRAVITY_SAMPLES)
        elif isinstance(found, Detections):
            least = group.min_score if isinstance(group, CameraParameters) else 0
            sane = ~(np.abs(np.c_[found.boxes.position, found.boxes.velocity]) > ABSURD).any(1)
            sensor.meter.add(t, found.boxes.take(sane & (found.boxes.score >= least)))
        elif isinstance(found, RadarReturns) and isinstance(group, RadarParameters):
            sane = (np.abs(np.c_[found.position, found.doppler]) < ABSURD).all(1)
            returns = RadarReturns(found.stamp, found.frame, found.position[sane], found.doppler[sane])
            sensor.is_scan = True
            sensor.meter.add(t, clustered(returns, group))


def over_spans(series: Floats, middles: Floats) -> Floats:
    """The mean of rows of (t, value) over each flow's span; zero if there are none."""
    if not len(series):
        return np.zeros(len(middles))
    times = middles[:, None] + np.linspace(-SPAN / 2, SPAN / 2, 9)
    means: Floats = np.interp(times, series[:, 0], series[:, 1]).mean(1)
    return means


def _series(rows: Floats) -> Floats:
    finite = rows[np.isfinite(rows).all(1)]
    return finite[np.argsort(finite[:, 0], kind="stable")]
