"""What sensors report, decoded but not yet interpreted: the input of fusion.

NaN marks a value that the sensor does not give. Values are as the message had them and may be absurd: fusion
checks them.
"""

from dataclasses import dataclass
from math import nan

import numpy as np

from roadcast_core.arrays import Floats, Ints, Table
from roadcast_core.scene import Kind, Source

BASE_LINK = "base_link"
MAP = "map"


@dataclass(frozen=True, eq=False)
class Stamped:
    stamp: int
    frame: str


@dataclass(frozen=True, eq=False)
class Twist(Stamped):
    """Over ground."""

    vx: float
    vy: float
    yaw_rate: float


@dataclass(frozen=True, eq=False)
class Odometry(Stamped):
    """The pose is in `frame`, the twist in base_link."""

    pose: Floats  # x, y, yaw, z
    twist: Twist


@dataclass(frozen=True, eq=False)
class Imu(Stamped):
    angular_velocity: Floats  # 3
    acceleration: Floats  # 3, gravity included


@dataclass(frozen=True, eq=False)
class CanFrame(Stamped):
    """A data frame. Error and remote frames are dropped when decoding."""

    id: int
    extended: bool
    data: bytes  # as long as the frame's dlc


@dataclass(frozen=True, eq=False)
class Boxes(Table):
    """N objects in the message's frame."""

    position: Floats  # N x 3
    forward: Floats  # N x 3: the box's own x axis, a unit vector
    velocity: Floats  # N x 3, along the frame's axes (not the box's)
    size: Floats  # N x 3: length, width, height; 0 where unknown
    position_covariance: Floats  # N x 3 x 3; 0 where unknown
    velocity_covariance: Floats  # N x 3 x 3; 0 where unknown
    kind: Ints  # N, uint8 `Kind`
    score: Floats  # N, 0 to 1
    uuid: Ints  # N x 16, uint8: the sensor's own id; 0 where it gives none

    @classmethod
    def at(cls, position: Floats) -> "Boxes":
        """Bare points. Fill in what else is known with `dataclasses.replace`."""
        n = len(position)
        return cls(
            position=position,
            forward=np.full((n, 3), nan),
            velocity=np.full((n, 3), nan),
            size=np.zeros((n, 3)),
            position_covariance=np.zeros((n, 3, 3)),
            velocity_covariance=np.zeros((n, 3, 3)),
            kind=np.full(n, Kind.UNKNOWN, np.uint8),
            score=np.ones(n),
            uuid=np.zeros((n, 16), np.uint8),
        )


@dataclass(frozen=True, eq=False)
class Detections(Stamped):
    """Radar tracks, 3D detections or another tracker's objects."""

    source: Source
    boxes: Boxes
    unmapped_labels: tuple[str, ...] = ()  # class ids that the class map lacks; those boxes are UNKNOWN


@dataclass(frozen=True, eq=False)
class RadarReturns(Stamped):
    """Unclustered detections."""

    position: Floats  # N x 3
    doppler: Floats  # N, with the sign that the sensor gave it


@dataclass(frozen=True, eq=False)
class ImageBoxes(Stamped):
    centre: Floats  # N x 2, pixels
    size: Floats  # N x 2, pixels
    kind: Ints  # N, uint8 `Kind`
    score: Floats  # N
    unmapped_labels: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class CameraInfo(Stamped):
    projection: Floats  # 3 x 3: the rectified image's intrinsics (P, or K where P is unset)


@dataclass(frozen=True, eq=False)
class LaneLines(Stamped):
    index: Ints  # N, as in LaneLine.msg
    coefficients: Floats  # N x 4
    range: Floats  # N
    confidence: Floats  # N


@dataclass(frozen=True, eq=False)
class Plan(Stamped):
    stamps: Ints  # N, int64: when the ego will be at each point
    points: Floats  # N x 2


@dataclass(frozen=True, eq=False)
class Signals(Stamped):
    stop_ids: Ints  # int64 ids of the traffic-light groups that show red or amber


@dataclass(frozen=True, eq=False)
class Mounting:
    parent: str
    child: str
    translation: Floats  # 3
    rotation: Floats  # quaternion x, y, z, w


@dataclass(frozen=True, eq=False)
class Mountings:
    poses: tuple[Mounting, ...]


@dataclass(frozen=True, eq=False)
class Undecodable:
    """A message that could not be read, which fusion counts against its input."""

    reason: str


Measurement = Stamped | Mountings | Undecodable


@dataclass(frozen=True, eq=False)
class Arrival:
    """One message as a live node, a bag or a data set delivers it."""

    time: int  # when it was received, on any one clock that does not jump
    input: str  # a key of `Parameters.inputs`, such as "radar" or "extra_radars.left"
    measurement: Measurement
