"""The drives, the CAN bus and the map that the benchmarks share."""

import struct
from collections.abc import Iterator
from itertools import count, pairwise
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement

import numpy as np

from drive_logs.bags.storage import Record
from drive_logs.scripted import LANE_WIDTH, crowd
from drive_logs.sensors import NOISY, SensorSetup, sense
from roadcast_core.codecs.inputs.encoding import encode
from roadcast_core.measurements import Arrival, CanFrame, Twist
from roadcast_core.parameters import Parameters
from roadcast_core.scene import Scene
from roadcast_core.timebase import FRAME, SECOND
from scene_fusion.fusion import track

LANELET_LENGTH = 40.0  # m
TURN_RADIUS = 12.0  # m
BUS_RATE = 3000  # frames a second
DBC = """BO_ 256 MOTION: 4 Vector__XXX
 SG_ SPEED : 0|16@1+ (0.01,0) [0|100] "m/s" Vector__XXX
 SG_ YAW : 16|16@1- (0.001,0) [-2|2] "rad/s" Vector__XXX
"""


def crowd_arrivals(users: int, seconds: float, localised: bool = False) -> Iterator[Arrival]:
    return sense(crowd(users, seconds), SensorSetup(localised=localised))


def crowd_scenes(users: int, seconds: float, skip: int = 50) -> list[Scene]:
    """Tracked through noisy sensors, less the first `skip` frames, in which histories fill."""
    return list(track(sense(crowd(users, seconds), NOISY)))[skip:]


def with_busy_bus(arrivals: Iterator[Arrival]) -> Iterator[Arrival]:
    """Each twist becomes 40 ms of evenly spaced CAN frames, of which 100 a second are the DBC's MOTION."""
    for arrival in arrivals:
        if not isinstance(twist := arrival.measurement, Twist):
            yield arrival
            continue
        data = struct.pack("<Hh", round(twist.vx * 100), round(twist.yaw_rate * 1000))
        for earlier in reversed(range(round(BUS_RATE * FRAME))):
            time = arrival.time - earlier * SECOND // BUS_RATE
            yield Arrival(time, "can", CanFrame(time, "can", 256 + earlier % (BUS_RATE // 100), False, data))


def as_messages(
    arrivals: Iterator[Arrival], parameters: Parameters | None = None
) -> tuple[dict[str, str], list[Record]]:
    """The types by topic, and the messages, serialised beforehand so that the sensors cost nothing during a run."""
    parameters, types, messages = parameters or Parameters(), {}, []
    for arrival in arrivals:
        topic, types[topic], data = encode(arrival, parameters)
        messages.append((arrival.time, topic, data))
    return types, messages


def write_map(path: Path, length: float = 4000.0) -> Path:
    """The crowd's three lanes as a Lanelet2 map, with a right turn at the end of every lanelet."""
    osm, ids = Element("osm"), count(1)

    def add(kind: str, **tags: object) -> Element:
        element = SubElement(osm, kind, id=str(next(ids)))
        for key, value in tags.items():
            SubElement(element, "tag", k=key, v=str(value))
        return element

    def way(xs: np.ndarray, ys: np.ndarray) -> str:
        nodes = [add("node", local_x=x, local_y=y) for x, y in zip(xs, ys, strict=True)]
        line = add("way")
        for node in nodes:
            SubElement(line, "nd", ref=node.attrib["id"])
        return line.attrib["id"]

    def lanelet(left: str, right: str) -> None:
        relation = add("relation", type="lanelet", subtype="road")
        for role, bound in (("left", left), ("right", right)):
            SubElement(relation, "member", type="way", role=role, ref=bound)

    angle = np.linspace(0, np.pi / 2, 8)
    for start, end in pairwise(np.arange(-LANELET_LENGTH, length, LANELET_LENGTH)):
        bounds = [way(np.linspace(start, end, 5), np.full(5, side * LANE_WIDTH)) for side in (1.5, 0.5, -0.5, -1.5)]
        for left, right in pairwise(bounds):
            lanelet(left, right)
        pivot = -1.5 * LANE_WIDTH - TURN_RADIUS
        radii = TURN_RADIUS + LANE_WIDTH, TURN_RADIUS
        lanelet(*(way(end + radius * np.sin(angle), pivot + radius * np.cos(angle)) for radius in radii))
    ElementTree(osm).write(path)
    return path
