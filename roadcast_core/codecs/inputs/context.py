"""Lane lines, the ego's plan, traffic lights and mounting poses."""

from typing import Any

import numpy as np

from roadcast_core.codecs.inputs import type_names, wire
from roadcast_core.codecs.types import deserialize
from roadcast_core.measurements import LaneLines, Mounting, Mountings, Plan, Signals
from roadcast_core.timebase import SECOND

RED, AMBER, GREEN = 1, 2, 3
CIRCLE = 1
SOLID_OFF, SOLID_ON = 1, 2

_LANE_LINE = np.dtype([("index", "i1"), ("coefficients", "<f4", 4), ("range", "<f4"), ("confidence", "<f4")], True)


def lane_lines(data: bytes) -> LaneLines:
    body, stamp, frame, position = wire.opened(data)
    count, position = wire.counted(body, position)
    wire.check_end(body, position + count * _LANE_LINE.itemsize)
    lines = np.frombuffer(body, _LANE_LINE, count, position)
    with np.errstate(invalid="ignore"):
        coefficients, reach, confidence = (
            lines[name].astype(float) for name in ("coefficients", "range", "confidence")
        )
    return LaneLines(stamp, frame, lines["index"].astype(int), coefficients, reach, confidence)


def plan(data: bytes) -> Plan:
    body, stamp, frame, position = wire.opened(data)
    count, position = wire.counted(body, position)
    stamps, poses = [], []
    for _ in range(count):
        seconds, nanoseconds, length = wire.HEADER_START.unpack_from(body, position)
        pose = wire.to_double(position + wire.HEADER_START.size + length)
        position = pose + wire.POSE * wire.DOUBLE
        stamps.append(seconds * SECOND + nanoseconds)
        poses.append(pose)
    wire.check_end(body, position)
    return Plan(stamp, frame, np.array(stamps, np.int64), wire.doubles(body, poses, np.arange(2)))


def signals(data: bytes) -> Signals:
    message = deserialize(data, type_names.TRAFFIC_LIGHTS)
    stops = [group.traffic_light_group_id for group in message.traffic_light_groups if _says_stop(group.elements)]
    return Signals(wire.stamp_of(message.stamp), "", np.array(stops, np.int64))


def _says_stop(elements: list[Any]) -> bool:
    """With a green arrow beside the red some may go, and a forecast that they stop would be the unsafe error."""
    lit = {element.color for element in elements if element.status != SOLID_OFF}
    return bool(lit & {RED, AMBER}) and GREEN not in lit


def mountings(data: bytes) -> Mountings:
    return Mountings(tuple(map(_mounting, deserialize(data, type_names.TRANSFORMS).transforms)))


def _mounting(stamped: Any) -> Mounting:
    shift, turn = stamped.transform.translation, stamped.transform.rotation
    return Mounting(
        wire.frame_name(stamped.header.frame_id),
        wire.frame_name(stamped.child_frame_id),
        np.array([shift.x, shift.y, shift.z]),
        np.array([turn.x, turn.y, turn.z, turn.w]),
    )
