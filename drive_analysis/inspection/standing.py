"""Tests explanations of a sensor's flows. A standing object must move through it exactly against the ego's motion."""

from dataclasses import dataclass
from math import remainder

import numpy as np

from drive_analysis.inspection.evidence import MOVING, Evidence, over_spans
from roadcast_core.arrays import Floats, Ints, Mask, Table
from roadcast_core.geometry import direction, norm, pairs, wrap
from roadcast_core.parameters import Parameters
from scene_fusion.mountings import Placement

LEAST_OBJECTS = 8  # that agree, before they count as standing; one slow lorry proves nothing
TOLERANCE = (0.25, 0.04)  # m/s, and share of the speed
DEGREE = np.pi / 180
SAME_DIRECTION = 3  # degrees
YAW_RATE_MISTAKES = {
    -1.0: "has the wrong sign (left is positive)",
    DEGREE: "is in degrees a second",
    -DEGREE: "is in degrees a second and has the wrong sign",
}


@dataclass(frozen=True, eq=False)
class View(Table):
    """One sensor's flows along base_link's axes, while the ego was moving, beside the ego's reported motion."""

    position: Floats  # N x 2
    offset: Floats  # N x 2, from the sensor
    flow: Floats  # N x 2
    reported: Floats  # N x 2
    object: Ints
    speed: Floats
    yaw_rate: Floats

    @property
    def sight(self) -> Floats:
        return self.offset / np.maximum(norm(self.offset), 1e-3)[:, None]

    def objects(self, rows: Mask) -> int:
        return len(np.unique(self.object[rows]))

    def standing_flow(self, speed_scale: float = 1.0, yaw_rate_scale: float = 1.0) -> Floats:
        turning = self.yaw_rate * yaw_rate_scale
        return pairs(turning * self.position[:, 1] - self.speed * speed_scale, -turning * self.position[:, 0])

    def stands(self, speed_scale: float = 1.0, yaw_rate_scale: float = 1.0) -> Mask:
        expected = self.standing_flow(speed_scale, yaw_rate_scale)
        return norm(self.flow - expected) < tolerance(norm(expected))


def tolerance(speed: Floats) -> Floats:
    return TOLERANCE[0] + TOLERANCE[1] * np.abs(speed)


def view_of(name: str, mounting: Placement, evidence: Evidence, parameters: Parameters) -> View:
    flows, turn = evidence.sensors[name].meter.flows(), mounting.rotation[:2].T
    offset = flows.position @ turn
    view = View(
        offset + mounting.translation[:2],
        offset,
        flows.velocity @ turn,
        np.where(np.isnan(flows.reported[:, :1]), np.nan, np.nan_to_num(flows.reported)) @ turn,
        flows.object,
        over_spans(evidence.speeds(parameters), flows.t),
        over_spans(evidence.yaw_rates(parameters), flows.t),
    )
    return view.take(view.speed > MOVING)


@dataclass(frozen=True)
class Stream:
    """The objects that pass as fast as standing ones would, all in one direction."""

    objects: int = 0
    share: float = 0.0  # of all objects
    yaw: float = 0.0  # by which the sensor's axes must be turned for them to pass backwards


def strongest_stream(view: View, speed_scale: float) -> Stream:
    """The yaw rate may itself be wrong, so each way of reading it is tried."""
    streams = [_stream(view, speed_scale, yaw_rate_scale) for yaw_rate_scale in (1.0, *YAW_RATE_MISTAKES)]
    return max(streams, key=lambda stream: stream.objects)


def _stream(view: View, speed_scale: float, yaw_rate_scale: float) -> Stream:
    # Without the sweep of the sensor's own turning, what stands moves against the sensor whichever way it faces.
    sweep = (view.yaw_rate * yaw_rate_scale)[:, None] * pairs(view.offset[:, 1], -view.offset[:, 0])
    passing, expected = view.flow - sweep, view.standing_flow(speed_scale, yaw_rate_scale) - sweep
    speed = norm(expected)
    rows = np.flatnonzero((np.abs(norm(passing) - speed) < tolerance(speed)) & (view.speed * speed_scale > MOVING))
    if not len(rows):
        return Stream()
    angles = wrap(direction(expected[rows]) - direction(passing[rows]))
    votes = np.bincount(np.round(angles / DEGREE).astype(int) % 360, minlength=360)
    commonest = sum(np.roll(votes, shift) for shift in range(-SAME_DIRECTION, SAME_DIRECTION + 1))
    errors = wrap(angles - (peak := np.argmax(commonest) * DEGREE))
    is_near = np.abs(errors) <= (SAME_DIRECTION + 0.5) * DEGREE
    objects = len(np.unique(view.object[rows[is_near]]))
    return Stream(
        objects, objects / len(np.unique(view.object)), remainder(peak + np.median(errors[is_near]), 2 * np.pi)
    )
