"""Publishes recorded messages to the live nodes, and hears what comes back. The demo and the benchmark use it too."""

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import rclpy
from rclpy.node import Node

from drive_logs.bags.storage import Record
from roadcast_core.codecs import cdr
from roadcast_core.codecs.inputs import type_names
from roadcast_core.errors import RoadcastError
from roadcast_core.parameters import Parameters
from roadcast_core.parameters.loading import flatten
from roadcast_core.timebase import SECOND
from roadcast_runtime.bag_inputs import BagInputs
from roadcast_runtime.live import topics
from roadcast_runtime.live.backlog import Delivery, steady_time
from roadcast_runtime.live.diagnostics import subscriber_counts
from roadcast_runtime.live.inbox import Inbox

START_TIMEOUT = 120.0  # s
LONGEST_WAIT_NS = 100_000_000  # Python sees a signal only between waits
REMEMBERED_MESSAGES = 1000
READERS = {topics.SCENE: 4, topics.CUT_IN: 2, topics.TRAJECTORIES: 2, topics.RISK: 1}


class Player:
    """A context with a ROS node that publishes on `types`' topics, and with `clock` on /clock too."""

    def __init__(self, types: Mapping[str, str], *, clock: bool = False, ros_args: Sequence[str] = ()) -> None:
        self._context = rclpy.Context()
        self._context.init(["--ros-args", *ros_args])
        self.ros = Node("roadcast_player", context=self._context)
        self.inbox = Inbox(self.ros)
        self._publishers = {topic: self._publisher(topic, type_name) for topic, type_name in types.items()}
        self._clock = self._publisher(topics.CLOCK, topics.CLOCK_TYPE) if clock else None
        self._sent: deque[tuple[int, int]] = deque(maxlen=REMEMBERED_MESSAGES)  # the bag's time and ours

    def __enter__(self) -> "Player":
        return self

    def __exit__(self, *_: object) -> None:
        self.ros.destroy_node()
        self._context.shutdown()

    def wait_for_nodes(self, tend: Callable[[], None] = lambda: None, hearing: Sequence[str] = ()) -> None:
        """Until the nodes are warm and connected, as each publisher itself sees it: what it sends before then is lost.

        `hearing` are outputs to which this player has subscribed.
        """
        wanted, known = READERS | dict.fromkeys(hearing, 1), dict[str, int]()
        ours = f"{self.ros.get_namespace()}/roadcast_".lstrip("/")
        give_up = time.monotonic() + START_TIMEOUT
        self.inbox.subscribe(topics.DIAGNOSTICS, topics.DIAGNOSTICS_TYPE, topics.RECORDED)
        while unheard := [topic for topic, count in wanted.items() if known.get(topic, 0) < count] or self._unheard():
            if time.monotonic() > give_up:
                raise RoadcastError(f"A node that reads {unheard[0]} has not started within {START_TIMEOUT:.0f} s.")
            tend()
            for delivery in self.linger(0.05):
                if delivery.topic == topics.DIAGNOSTICS:
                    known |= subscriber_counts(delivery.data, ours)
        self.inbox.unsubscribe(topics.DIAGNOSTICS)

    def publish(self, message: Record) -> None:
        received, topic, data = message
        if self._clock and (not self._sent or self._sent[-1][0] != received):
            self._clock.publish(cdr.LITTLE_ENDIAN + cdr.time(received))
        self._sent.append((received, steady_time()))
        self._publishers[topic].publish(data)

    def latency(self, stamp: int) -> float:
        """Seconds since a frame's last message was published, for a drive whose receive times are its stamps."""
        sent = next((ours for received, ours in reversed(self._sent) if received <= stamp), self._sent[0][1])
        return (steady_time() - sent) / SECOND

    def play(self, messages: Iterable[Record], rate: float = 1.0) -> Iterator[Delivery]:
        """Publishes each message at its time, and yields what `inbox` hears meanwhile."""
        origin = None
        for message in messages:
            origin = origin or (message[0], steady_time())
            yield from self.listen(origin[1] + round((message[0] - origin[0]) / rate))
            self.publish(message)

    def listen(self, until: int) -> Iterator[Delivery]:
        while (now := steady_time()) < until:
            yield from self.inbox.take(min(until, now + LONGEST_WAIT_NS))[0]

    def linger(self, seconds: float) -> Iterator[Delivery]:
        yield from self.listen(steady_time() + round(seconds * SECOND))

    def _publisher(self, topic: str, type_name: str) -> Any:
        qos = topics.LATCHED if type_name == type_names.TRANSFORMS else topics.RECORDED
        return self.ros.create_publisher(topics.message_class(type_name), topic, qos)

    def _unheard(self) -> list[str]:
        return [topic for topic, publisher in self._publishers.items() if not publisher.get_subscription_count()]


def live_inputs(inputs: BagInputs, parameters: Parameters) -> tuple[dict[str, str], Iterator[Record]]:
    """A bag's types and messages, moved from the topics that replay would choose to those that the nodes read."""
    configured = flatten(parameters)
    topic_of = {route.topic: configured[route.parameter] for route in inputs.choice.routes}
    types = {topic: inputs.bag.topics[name].type for name, topic in topic_of.items()}
    return types, ((received, topic_of[name], data) for received, name, data in inputs.records())
