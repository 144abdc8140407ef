"""CDR for any of our messages that is a header followed by numbers and arrays of numbers, read from its definition."""

import re
import struct
from collections.abc import Mapping
from typing import Any

import numpy as np

from roadcast_core.codecs import cdr
from roadcast_core.codecs.types import OWN_DEFINITIONS
from roadcast_core.measurements import BASE_LINK
from roadcast_core.timebase import SECOND

_FIELD = re.compile(r"^(bool|u?int\d+|float\d+)(?:\[(\d*)\])? ([a-z]\w*)", re.MULTILINE)
_HEADER = struct.Struct("<4siII")  # encapsulation, seconds, nanoseconds, length of the frame id
_ORIGIN = len(cdr.LITTLE_ENDIAN)
_SCALAR, _SEQUENCE = -1, -2  # in place of a fixed array's length


class FlatCodec:
    """Values go by field name, with the header as `stamp`. Arrays of any shape are written flat, and come back flat."""

    def __init__(self, name: str) -> None:
        self.type = f"roadcast/msg/{name}"
        self._fields = [
            (
                field[3],
                np.dtype(field[1]).newbyteorder("<"),
                _SCALAR if field[2] is None else int(field[2] or _SEQUENCE),
            )
            for field in _FIELD.finditer((OWN_DEFINITIONS / f"{name}.msg").read_text(encoding="utf-8"))
        ]

    def encode(self, values: Mapping[str, Any]) -> bytes:
        parts = [cdr.LITTLE_ENDIAN, cdr.header(values["stamp"], BASE_LINK)]
        at = len(parts[1])
        for name, dtype, length in self._fields:
            data = np.asarray(values[name], dtype).tobytes()
            if length == _SEQUENCE:
                parts.append(bytes(-at % cdr.WORD) + cdr.COUNT.pack(len(data) // dtype.itemsize))
                at += len(parts[-1])
            if data:  # an empty array is not aligned
                padding = -at % dtype.itemsize
                parts += (bytes(padding), data)
                at += padding + len(data)
        return b"".join(parts)

    def decode(self, message: bytes) -> dict[str, Any]:
        """Arrays may be read-only. Raises ValueError or struct.error on bytes that are not such a message."""
        encapsulation, seconds, nanoseconds, frame_length = _HEADER.unpack_from(message)
        if encapsulation[:2] != cdr.LITTLE_ENDIAN[:2]:
            raise ValueError("it is not little-endian CDR")
        values: dict[str, Any] = {"stamp": seconds * SECOND + nanoseconds}
        at = _HEADER.size + frame_length
        for name, dtype, length in self._fields:
            count = 1 if length == _SCALAR else length
            if length == _SEQUENCE:
                at += (_ORIGIN - at) % cdr.WORD
                (count,) = cdr.COUNT.unpack_from(message, at)
                at += cdr.WORD
            if count:
                at += (_ORIGIN - at) % dtype.itemsize
            array = np.frombuffer(message, dtype, count, at)
            if length == _SCALAR:
                values[name] = array.item()
            else:  # the encapsulation header leaves 8-byte numbers unaligned in memory
                values[name] = array.copy() if dtype.itemsize > cdr.WORD else array
            at += array.nbytes
        return values
