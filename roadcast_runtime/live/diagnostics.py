"""What a node says of itself on /diagnostics and in its log."""

import time
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node
from rclpy.serialization import deserialize_message

from roadcast_core.timebase import SECOND
from roadcast_runtime.live import topics

PERIOD_NS = SECOND
TIMED_FRAMES = 250
MILLISECOND = 1e6
SUBSCRIBERS = "subscribers to "  # begins the key that counts a topic's


class Severity(IntEnum):
    """DiagnosticStatus's levels."""

    OK = 0
    WARN = 1
    ERROR = 2


@dataclass(frozen=True)
class Report:
    name: str
    severity: Severity
    message: str
    values: Mapping[str, object] = field(default_factory=dict)


class FrameTimes:
    """From the arrival of a frame's input at a node to the publication of its output."""

    def __init__(self) -> None:
        self._latencies: deque[int] = deque(maxlen=TIMED_FRAMES)
        self.published = 0
        self.dropped = 0

    def add(self, latency: int) -> None:
        self._latencies.append(latency)
        self.published += 1

    def values(self) -> dict[str, object]:
        values: dict[str, object] = {"frames": self.published, "dropped frames": self.dropped}
        if ordered := sorted(self._latencies):
            for name, share in (("p50", 0.5), ("p99", 0.99)):
                values[f"latency {name} (ms)"] = ordered[int(share * len(ordered))] / MILLISECOND
        return values


class Diagnostics:
    """Publishes once a second, and at once when a severity changes."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher = node.create_publisher(DiagnosticArray, topics.DIAGNOSTICS, topics.RELIABLE)
        self._severities: dict[str, Severity] = {}
        self._due = 0

    def update(self, reports: Sequence[Report], now: int) -> None:
        changed = [report for report in reports if report.severity != self._severities.get(report.name, Severity.OK)]
        for report in changed:
            self._log(report)
        if changed or now >= self._due:
            self._severities = {report.name: report.severity for report in reports}
            self._due = now + PERIOD_NS
            message = DiagnosticArray(status=[self._status(report) for report in reports])
            message.header.stamp.sec, message.header.stamp.nanosec = divmod(time.time_ns(), SECOND)
            self._publisher.publish(message)

    def _log(self, report: Report) -> None:
        # rclpy ties a severity to each calling line.
        if report.severity == Severity.OK:
            self._node.get_logger().info(f"{report.name}: {report.message}")
        else:
            self._node.get_logger().warning(f"{report.name}: {report.message}")

    def _status(self, report: Report) -> DiagnosticStatus:
        texts = {
            key: f"{value:.2f}" if isinstance(value, float) else str(value) for key, value in report.values.items()
        }
        return DiagnosticStatus(
            level=bytes([report.severity]),
            name=f"{self._node.get_fully_qualified_name().lstrip('/')}: {report.name}",
            message=report.message,
            hardware_id="roadcast",
            values=[KeyValue(key=key, value=text) for key, text in texts.items()],
        )


def subscriber_counts(message: bytes, prefix: str) -> dict[str, int]:
    """By topic, from a serialised DiagnosticArray's statuses whose names begin with `prefix`."""
    statuses = deserialize_message(message, DiagnosticArray).status
    values = (value for status in statuses if status.name.startswith(prefix) for value in status.values)
    return {one.key.removeprefix(SUBSCRIBERS): int(one.value) for one in values if one.key.startswith(SUBSCRIBERS)}
