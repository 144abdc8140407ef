"""What a vehicle's radar, camera and wheels would report of a drive, for training through the tracker."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from drive_logs.drive import Drive
from roadcast_core.arrays import Floats, Ints, Mask
from roadcast_core.geometry import norm, pairs, rotate, to_frame
from roadcast_core.measurements import (
    BASE_LINK,
    MAP,
    Arrival,
    Boxes,
    Detections,
    LaneLines,
    Mounting,
    Mountings,
    Odometry,
    Twist,
)
from roadcast_core.scene import Kind, Source

RADAR_FRAME = "radar"
RADAR_X = 3.6  # m ahead of base_link
RADAR_SPEED_SPAN = 0.3  # s; a radar's own tracker gives speeds late, and only from the past
LINE_RANGE = 80.0  # m
LINE_SAMPLES = np.linspace(0, LINE_RANGE, 9)
CUBIC_FIT = np.linalg.pinv(np.vander(LINE_SAMPLES, 4, increasing=True))
BOX_HEIGHT = 1.6  # m


@dataclass(frozen=True)
class SensorSetup:
    """Sensors report at the drive's own frames. Resample the drive for another rate."""

    radar: bool = True
    camera: bool = True
    lanes: bool = True  # if the drive has lines
    localised: bool = False
    noise: float = 0.0  # 1 is a production sensor's error, which grows with range; 0 reports the truth
    misses: float = 0.0  # chance that a sensor loses an object in one frame
    lane_noise: float = 0.0  # 1 is a production camera's error on lane lines
    view: tuple[float, float, float] = (-20.0, 80.0, 30.0)  # x from, x to, and |y| up to


CLEAN = SensorSetup()
NOISY = SensorSetup(noise=1.0, misses=0.05)


def in_view(drive: Drive, setup: SensorSetup) -> Mask:
    """T x M."""
    x, y = drive.relative[..., 0], drive.relative[..., 1]
    visible: Mask = (x > setup.view[0]) & (x < setup.view[1]) & (np.abs(y) < setup.view[2])
    return visible


def sense(drive: Drive, setup: SensorSetup = CLEAN, rng: np.random.Generator | None = None) -> Iterator[Arrival]:
    rng = rng or np.random.default_rng(0)
    own = rotate(np.gradient(drive.ego[:, :2], drive.t, axis=0), -drive.ego[:, 2])
    yaw_rate = np.gradient(drive.ego[:, 2], drive.t)
    relative, visible = drive.relative, in_view(drive, setup)
    spin = yaw_rate[:, None, None] * pairs(-relative[..., 1], relative[..., 0])
    velocity = rotate(_trailing_velocity(drive), -drive.ego[:, None, 2]) - own[:, None] - spin
    by_radar = visible & ~np.isnan(velocity[..., 0]) & (drive.kind != Kind.PEDESTRIAN)

    stamps = drive.stamps.tolist()
    yield radar_mounting(stamps[0])
    for i, stamp in enumerate(stamps):
        twist = Twist(stamp, BASE_LINK, float(own[i, 0]), float(own[i, 1]), float(yaw_rate[i]))
        yield Arrival(stamp, "twist", twist)
        if setup.localised:
            yield Arrival(stamp, "odometry", Odometry(stamp, MAP, np.r_[drive.ego[i], 0], twist))
        if setup.lanes and drive.lane_lines:
            yield Arrival(stamp, "lanes", lane_lines(stamp, drive.lane_lines, drive.ego[i], setup, rng))
        if setup.radar:
            rows = np.flatnonzero(by_radar[i])
            found = radar_tracks(stamp, rows, relative[i, rows], velocity[i, rows], drive.size[rows], setup, rng)
            yield Arrival(stamp, "radar", found)
        if setup.camera:
            rows = np.flatnonzero(visible[i])
            heading = drive.heading[i, rows] - drive.ego[i, 2]
            found = camera_boxes(stamp, drive.kind[rows], relative[i, rows], heading, drive.size[rows], setup, rng)
            yield Arrival(stamp, "camera", found)


def radar_mounting(time: int) -> Arrival:
    mounting = Mounting(BASE_LINK, RADAR_FRAME, np.array([RADAR_X, 0, 0]), np.array([0.0, 0, 0, 1]))
    return Arrival(time, "tf_static", Mountings((mounting,)))


def radar_tracks(
    stamp: int,
    ids: Ints,
    position: Floats,
    velocity: Floats,
    size: Floats,
    setup: SensorSetup,
    rng: np.random.Generator,
) -> Detections:
    """One sweep, from centres in base_link and velocities relative to it."""
    if setup.noise:
        error = setup.noise * rng.normal(size=(2, *position.shape))
        position = position + error[0] * pairs(0.15, 0.1 + 0.006 * norm(position))
        velocity = velocity + error[1] * (0.1, 0.5)
    uuid = np.zeros((len(ids), 2), "<u8")
    uuid[:, 0] = ids + 1
    boxes = Boxes.at(_with_z(position - (RADAR_X, 0), 0))
    boxes = replace(boxes, velocity=_with_z(velocity, 0), size=_with_z(size, 0), uuid=uuid.view(np.uint8))
    return Detections(stamp, RADAR_FRAME, Source.RADAR, _with_misses(boxes, setup, rng))


def camera_boxes(
    stamp: int,
    kind: Ints,
    position: Floats,
    heading: Floats,
    size: Floats,
    setup: SensorSetup,
    rng: np.random.Generator,
) -> Detections:
    """One image's boxes, from centres and headings in base_link."""
    if setup.noise:
        distance = norm(position)
        sigma = pairs(0.1 + 0.02 * distance, 0.05 + 0.002 * distance)
        position = position + setup.noise * rng.normal(size=position.shape) * sigma
        heading = heading + setup.noise * rng.normal(0, 0.02, len(heading))
    boxes = replace(
        Boxes.at(_with_z(position, BOX_HEIGHT / 2)),
        forward=_with_z(pairs(np.cos(heading), np.sin(heading)), 0),
        size=_with_z(size, BOX_HEIGHT),
        kind=kind.astype(np.uint8),
        score=np.full(len(kind), 0.9),
    )
    return Detections(stamp, BASE_LINK, Source.CAMERA, _with_misses(boxes, setup, rng))


def lane_lines(
    stamp: int, lines: tuple[Floats, ...], ego: Floats, setup: SensorSetup, rng: np.random.Generator
) -> LaneLines:
    """Cubics through the two nearest polylines on each side."""
    cubics = []
    for line in lines:
        points = to_frame(line, ego)
        # Only the stretch that runs our way past the ego: a long line may bend back.
        nearest = int(np.argmin(norm(points)))
        turns = np.flatnonzero(np.diff(points[:, 0]) <= 0)
        points = points[
            turns[turns < nearest].max(initial=-1) + 1 : turns[turns >= nearest].min(initial=len(points)) + 1
        ]
        if len(points) > 1 and points[0, 0] <= 0 < points[-1, 0]:
            reach = min(points[-1, 0] / LINE_RANGE, 1)
            cubic = CUBIC_FIT @ np.interp(LINE_SAMPLES * reach, *points.T) / reach ** np.arange(4)
            cubics.append([*cubic, reach * LINE_RANGE])
    table = np.array(sorted(cubics)).reshape(-1, 5)
    index = np.arange(len(table)) - np.count_nonzero(table[:, 0] < 0)
    index += index >= 0
    table, index = table[np.abs(index) <= 2], index[np.abs(index) <= 2]
    if setup.lane_noise:
        table[:, :3] += setup.lane_noise * rng.normal(size=(len(table), 3)) * (0.03, 0.002, 2e-5)
    return LaneLines(stamp, BASE_LINK, index, table[:, :4], table[:, 4], np.ones(len(table)))


def _trailing_velocity(drive: Drive) -> Floats:
    """NaN on a road user's first frame."""
    velocity = np.full(drive.position.shape, np.nan)
    for back in range(1, max(round(RADAR_SPEED_SPAN / (drive.t[1] - drive.t[0])), 1) + 1):
        longer = (drive.position[back:] - drive.position[:-back]) / (drive.t[back:] - drive.t[:-back])[:, None, None]
        np.copyto(velocity[back:], longer, where=~np.isnan(longer))
    return velocity


def _with_z(xy: Floats, z: float) -> Floats:
    xyz = np.full((len(xy), 3), float(z))
    xyz[:, :2] = xy
    return xyz


def _with_misses(boxes: Boxes, setup: SensorSetup, rng: np.random.Generator) -> Boxes:
    return boxes.take(rng.random(len(boxes)) >= setup.misses) if setup.misses else boxes
