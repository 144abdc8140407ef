"""A radar's tracks, and its unclustered detections as a scan or a point cloud."""

from typing import Any

import numpy as np

from roadcast_core.arrays import Floats
from roadcast_core.codecs.inputs import type_names, wire
from roadcast_core.codecs.types import deserialize
from roadcast_core.measurements import Boxes, Detections, RadarReturns
from roadcast_core.scene import Kind, Source

AUTOWARE_CLASSES = 32000  # Autoware's drivers add this to its labels
DOPPLER_FIELDS = (
    "doppler", "doppler_velocity", "range_rate", "radial_velocity", "radial_speed", "velocity", "speed", "v_r", "vr",
)  # fmt: skip
MAX_RETURNS = 20_000  # an imaging radar gives a few thousand; more is a lidar

# From a track's position on. The uuid lies before it, and padding makes every track after the first this long.
_TRACK = np.dtype(
    {
        "names": ["vectors", "classification", "covariances"],
        "formats": [("<f8", (4, 3)), "<u2", ("<f4", (4, 6))],
        "offsets": [0, 96, 100],
    }
)
_TRACK_STRIDE = 216
_FROM_TRIANGLE = np.array([[0, 1, 2], [1, 3, 4], [2, 4, 5]])
_RETURN_FLOATS = 5  # range, azimuth, elevation, Doppler speed, amplitude
_POINT_FIELD_TYPES = dict(enumerate(("i1", "u1", "i2", "u2", "i4", "u4", "f4", "f8"), 1))


def tracks(data: bytes) -> Detections:
    body, stamp, frame, position = wire.opened(data)
    count, position = wire.counted(body, position)
    if not count:
        wire.check_end(body, position)
        return Detections(stamp, frame, Source.RADAR, Boxes.at(np.zeros((0, 3))))
    first = wire.to_double(position + wire.UUID_BYTES)
    wire.check_end(body, first + (count - 1) * _TRACK_STRIDE + _TRACK.itemsize)
    rows: Any = np.ndarray(count, _TRACK, body, first, (_TRACK_STRIDE,))
    uuid_at = first + _TRACK.itemsize + (np.arange(count) - 1) * _TRACK_STRIDE
    uuid_at[0] = position
    vectors = rows["vectors"].copy()
    with np.errstate(invalid="ignore"):
        covariances = rows["covariances"][:, :2, _FROM_TRIANGLE].astype(float)
    label = rows["classification"].astype(int) - AUTOWARE_CLASSES
    boxes = Boxes(
        position=vectors[:, 0],
        forward=np.full((count, 3), np.nan),
        velocity=vectors[:, 1],
        size=vectors[:, 3],
        position_covariance=covariances[:, 0],
        velocity_covariance=covariances[:, 1],
        kind=np.where((label >= 0) & (label <= Kind.PEDESTRIAN), label, Kind.UNKNOWN).astype(np.uint8),
        score=np.ones(count),
        uuid=wire.uuids(body, uuid_at),
    )
    return Detections(stamp, frame, Source.RADAR, boxes)


def scan(data: bytes) -> RadarReturns:
    body, stamp, frame, position = wire.opened(data)
    count, position = wire.counted(body, position)
    wire.check_end(body, position + count * _RETURN_FLOATS * 4)
    _check_count(count)
    returns = np.frombuffer(body, "<f4", count * _RETURN_FLOATS, position).reshape(count, _RETURN_FLOATS)
    with np.errstate(invalid="ignore"):
        distance, azimuth, elevation, doppler, _ = returns.astype(float).T
        level = distance * np.cos(elevation)
        points = np.stack([level * np.cos(azimuth), level * np.sin(azimuth), distance * np.sin(elevation)], 1)
    return RadarReturns(stamp, frame, points, doppler)


def cloud(data: bytes, doppler_field: str) -> RadarReturns:
    message = deserialize(data, type_names.POINT_CLOUD)
    fields = {field.name.lower(): field for field in message.fields if field.datatype in _POINT_FIELD_TYPES}
    count = message.height * message.width
    if not count:
        return RadarReturns(*wire.header_of(message), np.zeros((0, 3)), np.zeros(0))
    wanted = (doppler_field.lower(),) if doppler_field else DOPPLER_FIELDS
    doppler = next((fields[name] for name in wanted if name in fields), None)
    if doppler is None or not {"x", "y"} <= fields.keys():
        raise wire.UnusableMessage(
            f"the cloud needs x, y and a Doppler field (see doppler_field), and has {', '.join(fields)}"
        )
    _check_count(count)
    z = _column(message, fields["z"]) if "z" in fields else np.zeros(count)
    points = np.stack([_column(message, fields["x"]), _column(message, fields["y"]), z], 1)
    return RadarReturns(*wire.header_of(message), points, _column(message, doppler))


def _column(message: Any, field: Any) -> Floats:
    dtype = (">" if message.is_bigendian else "<") + _POINT_FIELD_TYPES[field.datatype]
    # Some drivers leave row_step at zero in an unordered cloud.
    strides = message.row_step or message.width * message.point_step, message.point_step
    if not len(message.data):
        raise ValueError("no data")
    values: Any = np.ndarray((message.height, message.width), dtype, message.data, field.offset, strides)
    with np.errstate(invalid="ignore"):
        column: Floats = values.astype(float).ravel()
    return column


def _check_count(count: int) -> None:
    if count > MAX_RETURNS:
        raise wire.UnusableMessage(f"over {MAX_RETURNS} returns in one message")
