"""KITTI's tracking drives: the publishers' labels as truth, and what a real 3D detector (PointRCNN) reported.

The licence is non-commercial, so these drives test and never train.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from drive_logs.drive import Drive
from roadcast_core.arrays import Floats, Ints
from roadcast_core.errors import RoadcastError
from roadcast_core.geometry import from_frame, rotate
from roadcast_core.measurements import BASE_LINK, Arrival, Boxes, Detections, Twist
from roadcast_core.scene import Kind, Source

RATE = 10.0  # Hz
LABELS = {"Car": Kind.CAR, "Van": Kind.CAR, "Pedestrian": Kind.PEDESTRIAN, "Cyclist": Kind.BICYCLE}
DETECTED = ("Car", "Pedestrian", "Cyclist")
OXTS_YAW, OXTS_FORWARD, OXTS_LEFT, OXTS_YAW_RATE = 5, 8, 9, 22


@dataclass(frozen=True, eq=False)
class KittiDrive:
    truth: Drive  # trucks, trams and the rest, which the detector does not look for, are UNKNOWN
    twist: Floats  # T x (vx, vy, yaw rate)
    frames: Ints  # of each detection
    detections: Boxes

    def arrivals(self) -> Iterator[Arrival]:
        for frame, stamp in enumerate(self.truth.stamps.tolist()):
            yield Arrival(stamp, "twist", Twist(stamp, BASE_LINK, *self.twist[frame].tolist()))
            boxes = self.detections.take(self.frames == frame)
            yield Arrival(stamp, "camera", Detections(stamp, BASE_LINK, Source.CAMERA, boxes))


def drives(data: Path) -> Iterator[KittiDrive]:
    folder = data / "kitti"
    if not (paths := sorted(folder.glob("oxts/*.txt"))):
        raise RoadcastError(f"There are no KITTI drives in {folder}.")
    for path in paths:
        oxts = np.loadtxt(path)
        twist = oxts[:, (OXTS_FORWARD, OXTS_LEFT, OXTS_YAW_RATE)]
        yaw = np.unwrap(oxts[:, OXTS_YAW])
        velocity = rotate(twist[:, :2], yaw)
        travelled = (np.cumsum(velocity, 0) - (velocity + velocity[0]) / 2) / RATE
        from_camera = _camera_in_base_link(folder / "calib" / path.name)
        truth = _truth(folder / "label_02" / path.name, np.c_[travelled, yaw], from_camera)
        yield KittiDrive(truth, twist, *_detections(folder / "detections_3d", path.name, from_camera))


def _camera_in_base_link(path: Path) -> Floats:
    """4 x 4, from the rectified camera's frame into the IMU's, which stands in for base_link."""
    rows = {
        name.rstrip(":"): values for name, *values in map(str.split, filter(str.strip, path.read_text().splitlines()))
    }
    to_camera = np.eye(4)
    for name in ("R0_rect", "Tr_velo_to_cam", "Tr_imu_to_velo"):
        step, values = np.eye(4), np.array(rows[name], float).reshape(3, -1)
        step[:3, : values.shape[1]] = values
        to_camera = to_camera @ step
    return np.linalg.inv(to_camera)


def _boxes(table: Floats, from_camera: Floats) -> Boxes:
    """Rows of KITTI's height, width, length, the bottom face's x, y, z, and the rotation about y."""
    centre = table[:, 3:6] - table[:, :1] * (0, 0.5, 0)
    forward = np.c_[np.cos(table[:, 6]), np.zeros(len(table)), -np.sin(table[:, 6])]
    rotation = from_camera[:3, :3].T
    return replace(Boxes.at(centre @ rotation + from_camera[:3, 3]), forward=forward @ rotation, size=table[:, 2::-1])


def _truth(path: Path, ego: Floats, from_camera: Floats) -> Drive:
    rows = np.loadtxt(path, str)
    rows = rows[rows[:, 1] != "-1"]
    frame = rows[:, 0].astype(int)
    _, first, column = np.unique(rows[:, 1].astype(int), return_index=True, return_inverse=True)
    boxes = _boxes(rows[:, 10:17].astype(float), from_camera)
    position, heading = np.full((len(ego), len(first), 2), np.nan), np.full((len(ego), len(first)), np.nan)
    position[frame, column] = from_frame(boxes.position[:, :2], ego[frame])
    heading[frame, column] = np.arctan2(boxes.forward[:, 1], boxes.forward[:, 0]) + ego[frame, 2]
    kind = np.array([LABELS.get(label, Kind.UNKNOWN) for label in rows[first, 2]], np.uint8)
    return Drive(f"kitti/{path.stem}", np.arange(len(ego)) / RATE, ego, position, heading, kind, boxes.size[first, :2])


def _detections(folder: Path, name: str, from_camera: Floats) -> tuple[Ints, Boxes]:
    tables = [
        np.array([line.split(",") for line in (folder / label / name).read_text().split()], float).reshape(-1, 15)
        for label in DETECTED
    ]
    kind = np.repeat([LABELS[label] for label in DETECTED], [len(table) for table in tables]).astype(np.uint8)
    table = np.concatenate(tables)
    score = 1 / (1 + np.exp(-table[:, 6]))  # PointRCNN gives logits
    return table[:, 0].astype(int), replace(_boxes(table[:, 7:14], from_camera), kind=kind, score=score)
