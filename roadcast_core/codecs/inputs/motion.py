"""The ego's own motion, and raw CAN frames."""

import struct
from math import atan2

import numpy as np

from roadcast_core.codecs.inputs import wire
from roadcast_core.measurements import BASE_LINK, CanFrame, Imu, Odometry, Twist

_TWIST = struct.Struct("<2d24xd")  # linear x and y, angular z
_COVARIANCE_BYTES = wire.COVARIANCE * wire.DOUBLE
_VELOCITY_REPORT = struct.Struct("<3f")
_POSE = struct.Struct(f"<{wire.POSE}d{_COVARIANCE_BYTES}x")
_IMU = struct.Struct("<104x4d64x4d64x")  # each vector, and the first entry of its covariance
_NOT_MEASURED = -1  # as that first entry
_CAN_FRAME = struct.Struct("<I???B8s")
_CAN_ID_BITS = 0x1FFF_FFFF  # some drivers leave SocketCAN's flags in the top three


def twist(data: bytes, trailing_bytes: int = 0) -> Twist:
    body, stamp, frame, position = wire.opened(data)
    position = wire.to_double(position)
    wire.check_end(body, position + _TWIST.size + trailing_bytes)
    return Twist(stamp, frame, *_TWIST.unpack_from(body, position))


def twist_with_covariance(data: bytes) -> Twist:
    return twist(data, _COVARIANCE_BYTES)


def velocity_report(data: bytes) -> Twist:
    body, stamp, frame, position = wire.opened(data)
    position = (position + 3) & -4
    wire.check_end(body, position + _VELOCITY_REPORT.size)
    return Twist(stamp, frame, *_VELOCITY_REPORT.unpack_from(body, position))


def odometry(data: bytes) -> Odometry:
    body, stamp, frame, position = wire.opened(data)
    length, position = wire.counted(body, position)
    position = wire.to_double(position + length)
    wire.check_end(body, position + _POSE.size + _TWIST.size + _COVARIANCE_BYTES)
    x, y, z, qx, qy, qz, qw = _POSE.unpack_from(body, position)
    yaw = atan2(2 * (qx * qy + qz * qw), qw * qw + qx * qx - qy * qy - qz * qz)
    motion = Twist(stamp, BASE_LINK, *_TWIST.unpack_from(body, position + _POSE.size))
    return Odometry(stamp, frame, np.array([x, y, yaw, z]), motion)


def imu(data: bytes) -> Imu:
    body, stamp, frame, position = wire.opened(data)
    position = wire.to_double(position)
    wire.check_end(body, position + _IMU.size)
    values = _IMU.unpack_from(body, position)
    turning, acceleration = (
        np.full(3, np.nan) if variance == _NOT_MEASURED else np.array(vector)
        for *vector, variance in (values[:4], values[4:])
    )
    return Imu(stamp, frame, turning, acceleration)


def can_frame(data: bytes) -> CanFrame | None:
    body, stamp, frame, position = wire.opened(data)
    position = (position + 3) & -4
    wire.check_end(body, position + _CAN_FRAME.size)
    identifier, is_remote, is_extended, is_error, length, payload = _CAN_FRAME.unpack_from(body, position)
    if is_remote or is_error:
        return None
    return CanFrame(stamp, frame, identifier & _CAN_ID_BITS, is_extended, payload[:length])
