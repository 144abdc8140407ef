"""Messages as a node takes them from its queues, and which of them a node that has fallen behind leaves out."""

import time
from collections.abc import Sequence
from typing import NamedTuple

_START = time.time_ns() - time.monotonic_ns()


def steady_time() -> int:
    """The system time when the process began, carried on by a clock that never jumps."""
    return _START + time.monotonic_ns()


class Delivery(NamedTuple):
    topic: str
    data: bytes
    received: int  # by `steady_time`, when the middleware got it
    sent: int  # by the publisher's clock


def overtaken(deliveries: Sequence[Delivery], now: int, limit: int) -> list[bool]:
    """For each, whether it has waited more than `limit` ns and a newer message on its topic is waiting too.

    A process that was frozen receives everything at once, so the sender's clock is asked as well.
    """
    newest = {delivery.topic: delivery for delivery in deliveries}
    return [
        one is not newest[one.topic] and max(now - one.received, newest[one.topic].sent - one.sent) > limit
        for one in deliveries
    ]
