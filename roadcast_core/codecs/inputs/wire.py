"""Reads little-endian CDR without building a Python object per field.

A decoder walks a message once to find where each item's numbers start, and then gathers them all with NumPy.
Positions count from the end of the four-byte encapsulation header, as CDR's alignment does.
"""

import struct
from collections.abc import Sequence
from typing import Any

import numpy as np

from roadcast_core.arrays import Floats, Ints
from roadcast_core.codecs.cdr import COUNT, LITTLE_ENDIAN
from roadcast_core.timebase import SECOND

BIG_ENDIAN = b"\0\0"
HEADER_START = struct.Struct("<iII")  # seconds, nanoseconds, length of the frame's name
DOUBLE = 8
UUID_BYTES = 16
POSE = 7  # doubles: position, quaternion
COVARIANCE = 36
LINEAR_COVARIANCE = np.arange(COVARIANCE).reshape(6, 6)[:3, :3]  # indices of the x, y, z block


class UnusableMessage(Exception):
    """A well-formed message that lacks what we need. The text is the reason that fusion counts it under."""


def opened(data: bytes) -> tuple[bytes, int, str, int]:
    """(body, stamp, frame, position after the header) of a message that starts with a header."""
    if data[:2] != LITTLE_ENDIAN[:2]:
        raise ValueError("not plain CDR")
    body = data[4:]
    seconds, nanoseconds, length = HEADER_START.unpack_from(body)
    end = HEADER_START.size + length
    return body, seconds * SECOND + nanoseconds, frame_name(body[HEADER_START.size : end - 1].decode()), end


def counted(body: bytes, position: int) -> tuple[int, int]:
    """A sequence's or a string's length, and where its content starts."""
    position = (position + 3) & -4
    return COUNT.unpack_from(body, position)[0], position + 4


def to_double(position: int) -> int:
    return (position + 7) & -8


def check_end(body: bytes, position: int) -> None:
    """Only padding may be left; anything else means that the publisher's definition is not ours."""
    if not 0 <= len(body) - position < DOUBLE:
        raise ValueError("wrong length")


def doubles(body: bytes, positions: Sequence[int] | Ints, offsets: Ints) -> Floats:
    """For each position, the doubles that lie `offsets` doubles after it."""
    first = np.asarray(positions, np.intp) // DOUBLE
    values: Floats = np.frombuffer(body, "<f8", len(body) // DOUBLE)[np.add.outer(first, offsets)]
    return values


def uuids(body: bytes, positions: Sequence[int] | Ints) -> Ints:
    ids: Ints = np.frombuffer(body, np.uint8)[np.add.outer(np.asarray(positions, np.intp), np.arange(UUID_BYTES))]
    return ids


def frame_name(frame_id: str) -> str:
    """ROS 1 allowed a leading slash, and tf2 ignores it."""
    return frame_id.lstrip("/")


def stamp_of(time: Any) -> int:
    return int(time.sec * SECOND + time.nanosec)


def header_of(message: Any) -> tuple[int, str]:
    return stamp_of(message.header.stamp), frame_name(message.header.frame_id)


def rotations(quaternions: Floats) -> Floats:
    """N x 3 x 3 from N x 4 (x, y, z, w) of any length. An all-zero quaternion gives NaN."""
    x, y, z, w = quaternions.T
    with np.errstate(all="ignore"):
        xx, yy, zz, ww = x * x, y * y, z * z, w * w
        rows = [
            [ww + xx - yy - zz, 2 * (x * y - z * w), 2 * (x * z + y * w)],
            [2 * (x * y + z * w), ww - xx + yy - zz, 2 * (y * z - x * w)],
            [2 * (x * z - y * w), 2 * (y * z + x * w), ww - xx - yy + zz],
        ]
        matrices: Floats = (np.array(rows) / (xx + yy + zz + ww)).transpose(2, 0, 1)
    return matrices
