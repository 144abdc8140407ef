"""Leaves out automated driving: a controller's braking says nothing of what a person finds dangerous."""

from bisect import bisect_right
from collections.abc import Iterator
from pathlib import Path

from drive_logs.bags.reader import open_bag
from roadcast_core.codecs.types import deserialize
from roadcast_core.errors import RoadcastError
from roadcast_core.measurements import Arrival, CameraInfo, Mountings
from roadcast_core.parameters import Parameters
from roadcast_runtime.bag_inputs import read_arrivals

FLAG_TYPE = "std_msgs/msg/Bool"


def manual_arrivals(path: Path, parameters: Parameters) -> Iterator[Arrival]:
    """The flag holds until its next message, and its first value also holds before it."""
    topic = parameters.scene_risk.automated_topic
    times, automated = _flags(path, topic) if topic else ((0,), (False,))
    for arrival in read_arrivals(path, parameters):
        is_setup = isinstance(arrival.measurement, Mountings | CameraInfo)
        if is_setup or not automated[max(bisect_right(times, arrival.time) - 1, 0)]:
            yield arrival


def _flags(path: Path, topic: str) -> tuple[tuple[int, ...], tuple[bool, ...]]:
    topic = "/" + topic.lstrip("/")
    with open_bag(path) as bag:
        if topic not in bag.topics:
            raise RoadcastError(f"{path} has no message on {topic}, which scene_risk.automated_topic names.")
        if bag.topics[topic].type != FLAG_TYPE:
            raise RoadcastError(f"{topic} in {path} is {bag.topics[topic].type}, but must be {FLAG_TYPE}.")
        flags = sorted((time, bool(deserialize(data, FLAG_TYPE).data)) for time, _, data in bag.messages([topic]))
    times, automated = zip(*flags, strict=True)
    return times, automated
