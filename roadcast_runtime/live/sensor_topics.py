"""The fusion node's subscriptions: one for each topic, of the type that its publisher turns out to have."""

from contextlib import suppress
from dataclasses import dataclass, field

from rclpy.node import Node

from roadcast_core.codecs.inputs import Decoder, Subscription, decoder, subscriptions, type_names
from roadcast_core.errors import RoadcastError
from roadcast_core.measurements import Arrival
from roadcast_core.parameters import Parameters
from roadcast_runtime.live import topics
from roadcast_runtime.live.backlog import Delivery
from roadcast_runtime.live.inbox import Inbox

_SPECIAL_QOS = {type_names.CAN_FRAME: topics.BUS, type_names.TRANSFORMS: topics.LATCHED}
_OBJECT_TYPES = {
    type_names.RADAR_TRACKS,
    type_names.RADAR_SCAN,
    type_names.POINT_CLOUD,
    type_names.DETECTIONS_3D,
    type_names.DETECTIONS_2D,
    type_names.TRACKED_OBJECTS,
}


@dataclass
class _Topic:
    types: list[str]  # those that all of its inputs take, the usual one first
    inputs: list[str] = field(default_factory=list)
    type: str = ""  # as subscribed
    decoders: dict[str, Decoder] = field(default_factory=dict)
    heard: bool = False  # since the last look at the graph


class SensorTopics:
    def __init__(self, node: Node, inbox: Inbox, parameters: Parameters) -> None:
        self._node, self._inbox, self._parameters = node, inbox, parameters
        self._topics: dict[str, _Topic] = {}
        self.problems: dict[str, str] = {}  # by input: why its publisher cannot be heard
        for wanted in subscriptions(parameters):
            topic = self._topics.setdefault(_resolved(node, wanted), _Topic(list(wanted.types)))
            topic.inputs.append(wanted.input)
            topic.types = [name for name in topic.types if name in wanted.types]
            if not topic.types:
                raise RoadcastError(
                    f"{' and '.join(topic.inputs)} take different types, so cannot share {wanted.topic}."
                )
        for topic in self._topics.values():
            for name in topic.inputs:
                decoder(name, topic.types[0], parameters)  # a bad class map stops start-up

    def subscribe(self) -> None:
        for name, topic in self._topics.items():
            # An optional package may be absent. That is a problem only once someone publishes its type.
            with suppress(RoadcastError):
                self._subscribe(name, topic.types[0])

    def carries_objects(self, topic: str) -> bool:
        return topic in self._topics and self._topics[topic].type in _OBJECT_TYPES

    def arrivals(self, delivery: Delivery, time: int) -> list[Arrival]:
        topic = self._topics[delivery.topic]
        topic.heard = True
        decoded = ((name, decode(delivery.data)) for name, decode in topic.decoders.items())
        return [Arrival(time, name, measurement) for name, measurement in decoded if measurement is not None]

    def follow_publishers(self) -> None:
        """Looks up the publishers of the quiet topics, and takes on their type."""
        self.problems = {}
        for name, topic in self._topics.items():
            offered = [] if topic.heard else [one.topic_type for one in self._node.get_publishers_info_by_topic(name)]
            topic.heard = False
            if not offered or topic.type in offered:
                continue
            usable = [type_name for type_name in topic.types if type_name in offered]
            try:
                if not usable:
                    raise RoadcastError(f"{name} carries {offered[0]}, but must carry {' or '.join(topic.types)}.")
                self._subscribe(name, usable[0])
            except RoadcastError as error:
                self.problems |= dict.fromkeys(topic.inputs, str(error))

    def _subscribe(self, name: str, type_name: str) -> None:
        topic = self._topics[name]
        decoders = {each: decoder(each, type_name, self._parameters) for each in topic.inputs}
        qos = _SPECIAL_QOS.get(type_name, topics.SENSOR)
        self._inbox.subscribe(name, type_name, qos, busy=type_name == type_names.CAN_FRAME)
        topic.type, topic.decoders = type_name, decoders


def _resolved(node: Node, wanted: Subscription) -> str:
    try:
        return str(node.resolve_topic_name(wanted.topic))
    except RuntimeError as error:  # rclpy's RCLError
        raise RoadcastError(f"{wanted.parameter} cannot be {wanted.topic!r}, which is no ROS topic name.") from error
