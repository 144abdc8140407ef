"""What the hand-written CDR encoders share."""

import struct

from roadcast_core.timebase import SECOND

LITTLE_ENDIAN = b"\0\1\0\0"  # the encapsulation header; alignment counts from the byte after it
WORD = 4
COUNT = struct.Struct("<I")


def string(text: str) -> bytes:
    data = text.encode() + b"\0"
    return COUNT.pack(len(data)) + data


def time(nanoseconds: int) -> bytes:
    """A builtin_interfaces Time or Duration."""
    return struct.pack("<iI", *divmod(nanoseconds, SECOND))


def header(stamp: int, frame: str) -> bytes:
    return time(stamp) + string(frame)
