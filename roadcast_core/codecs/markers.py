"""visualization_msgs/MarkerArray as CDR. One marker holds the lines of every road user, so there are few of them."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from roadcast_core.arrays import Floats
from roadcast_core.codecs import cdr
from roadcast_core.measurements import BASE_LINK

MARKERS_TYPE = "visualization_msgs/msg/MarkerArray"
LIFETIME_NS = 300_000_000  # the picture fades when forecasts stop

_ADD, _DELETE_ALL = 0, 3


class Shape(IntEnum):
    ARROW = 0
    LINE_LIST = 5
    TEXT = 9


@dataclass(frozen=True, eq=False)
class Marker:
    namespace: str
    shape: Shape
    size: float  # m: the width of lines, the height of text
    colour: tuple[float, ...] = (1.0, 1.0, 1.0, 1.0)
    position: tuple[float, ...] = (0.0, 0.0, 0.0)
    text: str = ""
    points: Floats = field(default_factory=lambda: np.zeros((0, 3)))
    colours: Floats = field(default_factory=lambda: np.zeros((0, 4)))  # RGBA, one for each point


def encode_markers(stamp: int, markers: Sequence[Marker]) -> bytes:
    """In base_link. The message first clears what the last one drew."""
    body = bytearray(cdr.COUNT.pack(len(markers) + 1))
    _append(body, stamp, Marker("", Shape.ARROW, 1.0), 0, _DELETE_ALL)
    for number, marker in enumerate(markers, 1):
        _append(body, stamp, marker, number, _ADD)
    return cdr.LITTLE_ENDIAN + body


def _append(body: bytearray, stamp: int, marker: Marker, number: int, action: int) -> None:
    nothing, no_text = cdr.COUNT.pack(0), cdr.string("")
    pose_and_scale = struct.pack("<10d", *marker.position, 0, 0, 0, 1, *[marker.size] * 3)
    for alignment, data in (
        (4, cdr.header(stamp, BASE_LINK)),
        (4, cdr.string(marker.namespace)),
        (4, struct.pack("<3i", number, marker.shape, action)),
        (8, pose_and_scale + struct.pack("<4f", *marker.colour) + cdr.time(LIFETIME_NS) + b"\0"),  # not frame-locked
        (4, cdr.COUNT.pack(len(marker.points))),
        (8 if len(marker.points) else 1, marker.points.astype("<f8").tobytes()),
        (4, cdr.COUNT.pack(len(marker.colours)) + marker.colours.astype("<f4").tobytes()),
        (4, no_text),  # texture_resource
        (4, cdr.header(0, "")),  # texture: its header, format and data
        (4, no_text),
        (4, nothing + nothing),  # the second is uv_coordinates
        (4, cdr.string(marker.text)),
        (4, no_text),  # mesh_resource
        (4, no_text),  # mesh_file: its name and data
        (4, nothing + b"\0"),  # the last is mesh_use_embedded_materials
    ):
        body += bytes(-len(body) % alignment) + data
