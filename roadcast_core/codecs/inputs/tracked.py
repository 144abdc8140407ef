"""Another tracker's objects, as Autoware publishes them."""

import struct

import numpy as np

from roadcast_core.codecs.inputs import wire
from roadcast_core.measurements import Boxes, Detections
from roadcast_core.scene import Kind, Source

HEADING_UNAVAILABLE, HEADING_SIGN_UNKNOWN, HEADING_AVAILABLE = range(3)
BOUNDING_BOX, CYLINDER, POLYGON = range(3)

_EXISTENCE = struct.Struct("<fI")  # and the number of classes
_CLASS = struct.Struct("<B3xf")
_FLAGS = struct.Struct("<BxBxI")  # heading availability, shape type, corners of the footprint
_CORNER_BYTES = 12
_TWIST_AT = wire.POSE + wire.COVARIANCE
_KINEMATICS_BYTES = (_TWIST_AT + 2 * (6 + wire.COVARIANCE)) * wire.DOUBLE
_LAST_KIND = max(Kind)


def objects(data: bytes) -> Detections:
    body, stamp, frame, at = wire.opened(data)
    count, at = wire.counted(body, at)
    rows, scores, footprints = [], [], {}
    for row in range(count):
        uuid_at = at
        existence, classes = _EXISTENCE.unpack_from(body, at + wire.UUID_BYTES)
        at += wire.UUID_BYTES + _EXISTENCE.size
        end = at + classes * _CLASS.size
        label = max(_CLASS.iter_unpack(body[at:end]), key=lambda pair: pair[1], default=(Kind.UNKNOWN,))[0]
        kinematics_at = wire.to_double(end)
        availability, shape, corners = _FLAGS.unpack_from(body, kinematics_at + _KINEMATICS_BYTES)
        at = kinematics_at + _KINEMATICS_BYTES + _FLAGS.size
        if shape == POLYGON and corners:
            footprints[row] = np.frombuffer(body, "<f4", corners * 3, at).reshape(corners, 3)[:, :2]
        size_at = wire.to_double(at + corners * _CORNER_BYTES)
        at = size_at + 3 * wire.DOUBLE
        rows.append((uuid_at, kinematics_at, size_at, label if label <= _LAST_KIND else 0, availability, shape))
        scores.append(existence)
    wire.check_end(body, at)
    uuid_ats, kinematics, size_ats, kinds, availabilities, shapes = np.array(rows, np.intp).reshape(count, 6).T

    pose = wire.doubles(body, kinematics, np.arange(wire.POSE))
    position, axes = pose[:, :3], wire.rotations(pose[:, 3:])
    unset = np.isnan(axes[:, 0, 0])
    axes[unset] = np.eye(3)
    size = wire.doubles(body, size_ats, np.arange(3))
    size[:, 1] = np.where(shapes == CYLINDER, size[:, 0], size[:, 1])
    own_velocity = wire.doubles(body, kinematics, _TWIST_AT + np.arange(3))
    own_covariance = wire.doubles(body, kinematics, _TWIST_AT + 6 + wire.LINEAR_COVARIANCE)
    backwards = (availabilities == HEADING_SIGN_UNKNOWN) & (own_velocity[:, 0] < 0)
    forward = axes[:, :, 0] * np.where(backwards, -1, 1)[:, None]
    forward[unset | (availabilities == HEADING_UNAVAILABLE)] = np.nan
    with np.errstate(all="ignore"):
        for row, footprint in footprints.items():
            low, high = footprint.min(0), footprint.max(0)
            size[row, :2] = high - low
            position[row] += axes[row, :, :2] @ ((low + high) / 2)
        # The twist is in each object's own frame, which the message's definition does not say.
        velocity = (axes @ own_velocity[..., None])[..., 0]
        velocity_covariance = axes @ own_covariance @ axes.transpose(0, 2, 1)
    boxes = Boxes(
        position=position,
        forward=forward,
        velocity=velocity,
        size=size,
        position_covariance=wire.doubles(body, kinematics, wire.POSE + wire.LINEAR_COVARIANCE),
        velocity_covariance=velocity_covariance,
        kind=kinds.astype(np.uint8),
        score=np.array(scores, float),
        uuid=wire.uuids(body, uuid_ats),
    )
    return Detections(stamp, frame, Source.TRACKER, boxes)
