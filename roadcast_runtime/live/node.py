"""What every node does around its stage: parameters, the loop, publishing and diagnostics."""

import gc
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from rclpy.node import Node

from roadcast_core.parameters import Parameters
from roadcast_core.timebase import SECOND
from roadcast_runtime.live import ros_parameters, topics
from roadcast_runtime.live.backlog import Delivery, steady_time
from roadcast_runtime.live.diagnostics import SUBSCRIBERS, Diagnostics, FrameTimes, Report, Severity
from roadcast_runtime.live.inbox import Inbox

BUSY_CHECK_NS, IDLE_CHECK_NS = 60_000_000, 90_000_000  # between checks of the diagnostics: every other frame
SILENCE_NS = 250_000_000  # without a frame for this long, forecasts are STALE
TROUBLE_SHOWN_NS = SECOND  # a passing fault stays in the diagnostics for this long


class LiveNode(ABC):
    stage: ClassVar[str]

    def __init__(self, parameters: Parameters) -> None:
        self.ros = Node(f"roadcast_{self.stage}", automatically_declare_parameters_from_overrides=True)
        self.parameters = ros_parameters.declare(self.ros, parameters)
        ros_parameters.accept_changes(self.ros, self.stage, self.parameters, self.retune)
        self.stage_deadline = round(self.parameters.live.stage_deadline * SECOND)
        self.inbox = Inbox(self.ros)
        self.times = FrameTimes()
        self._publishers: dict[str, Any] = {}
        self._troubles: dict[str, tuple[int, str]] = {}

    @abstractmethod
    def subscribe(self) -> None:
        """Called once the stage is warm, so that a subscription tells others that the node is ready."""

    @abstractmethod
    def work(self, deliveries: Sequence[Delivery], now: int) -> None:
        """Called with whatever has arrived, and with nothing at `wake_time`."""

    def wake_time(self) -> int | None:
        return None

    def retune(self, parameters: Parameters) -> None:
        self.parameters = parameters

    def reports(self, now: int) -> list[Report]:
        recent = [text for since, text in self._troubles.values() if now - since < TROUBLE_SHOWN_NS]
        severity = Severity.WARN if recent else Severity.OK
        readers = {SUBSCRIBERS + topic: one.get_subscription_count() for topic, one in self._publishers.items()}
        return [Report("frames", severity, " ".join(recent) or "OK", self.times.values() | readers)]

    def note_trouble(self, kind: str, sentence: str) -> None:
        self._troubles[kind] = steady_time(), sentence

    def note_dropped_frame(self) -> None:
        self.times.dropped += 1
        self.note_trouble("backlog", "The node fell behind and dropped frames.")

    def publisher(self, topic: str, type_name: str) -> Any:
        self._publishers[topic] = self.ros.create_publisher(topics.message_class(type_name), topic, topics.RELIABLE)
        return self._publishers[topic]

    def spin(self, running: Callable[[], bool]) -> None:
        diagnostics = Diagnostics(self.ros)
        gc.collect()
        gc.freeze()  # later collections pass over all that start-up made, and stay short
        self.subscribe()
        self.ros.get_logger().info("Ready.")
        checked = steady_time()
        while running():
            idle_check, published = checked + IDLE_CHECK_NS, self.times.published
            deliveries, now = self.inbox.take(min(self.wake_time() or idle_check, idle_check))
            self.work(deliveries, now)
            # While frames flow, a check follows one, so that it neither wakes the node nor holds a frame up.
            if now >= idle_check or (self.times.published > published and now >= checked + BUSY_CHECK_NS):
                diagnostics.update(self.reports(now), now)
                checked = now
