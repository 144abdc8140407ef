"""Takes serialised messages from all of a node's subscriptions, in the order in which they were received.

rclpy's executor rebuilds its wait set in Python for every message and hands over one message at a time, which is too
dear for a CAN bus and hides a backlog. This waits the way `rclpy.wait_for_message` does, and leaves only the
parameter services to an executor.
"""

import time
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import SingleThreadedExecutor
from rclpy.impl.implementation_singleton import rclpy_implementation
from rclpy.node import Node
from rclpy.qos import QoSProfile

from roadcast_runtime.live.backlog import Delivery, steady_time
from roadcast_runtime.live.topics import message_class

BATCH_NS = 5_000_000  # a busy topic wakes the node at most this often


class _NotForExecutors(ReentrantCallbackGroup):  # type: ignore[misc]
    def can_execute(self, entity: object) -> bool:
        return False


class Inbox:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._group = _NotForExecutors()
        self._subscriptions: dict[str, Any] = {}
        self._resting: dict[str, int] = {}  # busy topics, and until when each does not wake the node
        self._held: list[Delivery] = []
        self._services = [service.handle for service in node.services]
        self._executor = SingleThreadedExecutor(context=node.context)
        self._executor.add_node(node)
        self._wait_set = self._new_wait_set()

    def subscribe(self, topic: str, type_name: str, qos: QoSProfile, *, busy: bool = False) -> None:
        """Replaces an earlier subscription to the topic."""
        message = message_class(type_name)
        if topic in self._subscriptions:
            self.unsubscribe(topic)
        self._subscriptions[topic] = self._node.create_subscription(
            message, topic, lambda _: None, qos, callback_group=self._group, raw=True
        )
        if busy:
            self._resting[topic] = 0
        self._wait_set = self._new_wait_set()

    def unsubscribe(self, topic: str) -> None:
        self._node.destroy_subscription(self._subscriptions.pop(topic))
        self._held = [delivery for delivery in self._held if delivery.topic != topic]

    def take(self, until: int) -> tuple[list[Delivery], int]:
        """Waits for a message, or until that `steady_time`. Returns all that was received by now, and that now."""
        self._wait(0 if self._held else until)
        now, system_now = steady_time(), time.time_ns()
        deliveries, self._held = self._held, []
        for topic, subscription in self._subscriptions.items():
            while taken := subscription.handle.take_message(subscription.msg_type, True):
                data, info = taken
                age = system_now - (info["received_timestamp"] or system_now)  # Cyclone DDS may leave it at zero
                delivery = Delivery(topic, data, now - max(age, 0), info["source_timestamp"])
                if topic in self._resting:
                    self._resting[topic] = now + BATCH_NS
                if age < 0:  # it came during this round, perhaps after one on a topic that was already emptied
                    self._held.append(delivery)
                    break
                deliveries.append(delivery)
        return sorted(deliveries, key=lambda delivery: delivery.received), now

    def _wait(self, until: int) -> None:
        now, wait_set = steady_time(), self._wait_set
        wait_set.clear_entities()
        for topic, subscription in self._subscriptions.items():
            if self._resting.get(topic, 0) > now:
                until = min(until, self._resting[topic])
            else:
                wait_set.add_subscription(subscription.handle)
        for service in self._services:
            wait_set.add_service(service)
        wait_set.wait(max(until - now, 0))
        if wait_set.get_ready_entities("service"):
            self._executor.spin_once(timeout_sec=0)

    def _new_wait_set(self) -> Any:
        subscriptions, services = len(self._subscriptions), len(self._services)
        return rclpy_implementation.WaitSet(subscriptions, 0, 0, 0, services, 0, self._node.context.handle)
