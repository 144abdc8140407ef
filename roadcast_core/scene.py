"""What fusion knows at one instant: the input of every later stage.

Everything is in base_link as it stands at the scene's stamp. Velocities and accelerations are over ground, and
past and future points are fixed to the ground. Every number is finite.
"""

from dataclasses import dataclass
from enum import IntEnum, IntFlag
from functools import cached_property

import numpy as np

from roadcast_core.arrays import Floats, Ints, Mask, Table
from roadcast_core.geometry import wrap
from roadcast_core.road import Road

VEHICLE_SPEED = 3.0  # m/s; an unclassified object that has moved this fast is treated as a vehicle


class Status(IntEnum):
    OK = 0
    DEGRADED = 1
    STALE = 2


class Kind(IntEnum):
    """Autoware's labels."""

    UNKNOWN = 0
    CAR = 1
    TRUCK = 2
    BUS = 3
    TRAILER = 4
    MOTORCYCLE = 5
    BICYCLE = 6
    PEDESTRIAN = 7
    ANIMAL = 8
    HAZARD = 9
    OVER_DRIVABLE = 10
    UNDER_DRIVABLE = 11


class Source(IntFlag):
    RADAR = 1
    CAMERA = 2
    TRACKER = 4


@dataclass(frozen=True, eq=False)
class RoadUsers(Table):
    """N tracked road users by ascending id, each with its H = 48 last frames, the present one last.

    A past sample is what the tracker believed then; it is never smoothed with later measurements. Before a track's
    first frame, its first position is run backwards at its present velocity; `samples` says how many are real.
    """

    id: Ints  # N, uint32; never reused, not even after tracks start afresh
    uuid: Ints  # N x 16, uint8
    kind: Ints  # N, uint8 `Kind`
    sources: Ints  # N, uint8 `Source` bits of the sensors that saw it lately
    existence: Floats  # N, probability
    time_since_measured: Floats  # N
    top_speed: Floats  # N, the highest speed it has surely had: about 0 for what has always stood
    z: Floats  # N, of the centre; 0 where no sensor measures height
    size: Floats  # N x 3: length, width, height
    position_sigma: Floats  # N x 2, the tracker's own uncertainty along x and y
    velocity_sigma: Floats  # N x 2
    samples: Ints  # N, uint8, 1 to H
    positions: Floats  # N x H x 2, of the centre
    velocities: Floats  # N x H x 2
    accelerations: Floats  # N x H x 2
    headings: Floats  # N x H

    @property
    def position(self) -> Floats:
        return self.positions[:, -1]

    @property
    def velocity(self) -> Floats:
        return self.velocities[:, -1]

    @property
    def acceleration(self) -> Floats:
        return self.accelerations[:, -1]

    @property
    def heading(self) -> Floats:
        return self.headings[:, -1]

    @cached_property
    def is_vehicle(self) -> Mask:
        """Motor vehicles, and what a radar alone sees moving like one."""
        classified = (self.kind >= Kind.CAR) & (self.kind <= Kind.MOTORCYCLE)
        mask: Mask = classified | ((self.kind == Kind.UNKNOWN) & (self.top_speed > VEHICLE_SPEED))
        return mask

    @cached_property
    def is_vulnerable(self) -> Mask:
        """Pedestrians and cyclists."""
        mask: Mask = (self.kind == Kind.PEDESTRIAN) | (self.kind == Kind.BICYCLE)
        return mask


@dataclass(frozen=True, eq=False)
class Ego:
    """The ego's H last frames, the present one last, and where it is going."""

    poses: Floats  # H x 3: x, y and yaw of base_link; the last is zero
    speeds: Floats  # H, along its own x; negative in reverse
    yaw_rates: Floats  # H
    accelerations: Floats  # H x 2: forward and to the left, along its own axes of that time
    lateral_speed: float
    front: float  # m from base_link to the front bumper
    rear: float  # m from base_link to the rear bumper, positive
    width: float
    path: Floats  # PATH_POINTS x 2: base_link at PATH_TIMES if it keeps its speed and lane
    plan: Floats  # the same by the planner's plan; equal to `path` without one
    has_plan: bool

    @property
    def speed(self) -> float:
        return float(self.speeds[-1])

    @property
    def yaw_rate(self) -> float:
        return float(self.yaw_rates[-1])


@dataclass(frozen=True, eq=False)
class Scene:
    stamp: int
    epoch: int  # rises when tracks start afresh; a stage then forgets what it remembered
    status: Status
    ego: Ego
    road: Road
    users: RoadUsers
    localised: bool
    map_pose: Floats  # float64 x, y, yaw and z of base_link in `map`; zero unless `localised`
    stop_signals: Ints  # int64 ids of the map's traffic-light regulatory elements that now show red or amber

    @cached_property
    def lane_position(self) -> tuple[Floats, Floats]:
        """Each road user's distance along the road, and offset to the left of the ego lane's centre."""
        return self.road.to_lane(self.users.position)

    @cached_property
    def neighbour_side(self) -> Ints:
        """1 for a vehicle going our way in the next lane to the left, -1 to the right, and 0 for everyone else."""
        along, offset = self.lane_position
        lane = self.road.lane_of(offset)
        our_way = np.abs(wrap(self.users.heading - self.road.heading(along))) < np.pi / 3
        return np.where(self.users.is_vehicle & our_way & (np.abs(lane) == 1), lane, 0)
