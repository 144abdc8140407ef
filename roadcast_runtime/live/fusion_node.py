"""Sensors in, scenes out."""

import struct
import time
from collections.abc import Sequence
from dataclasses import replace

from roadcast_core.codecs.stages import SCENE
from roadcast_core.health import InputHealth
from roadcast_core.parameters import Parameters
from roadcast_core.scene import Scene
from roadcast_core.timebase import SECOND
from roadcast_runtime.live import topics
from roadcast_runtime.live.backlog import Delivery, overtaken, steady_time
from roadcast_runtime.live.diagnostics import Report, Severity
from roadcast_runtime.live.node import SILENCE_NS, LiveNode
from roadcast_runtime.live.ros_parameters import SIM_TIME
from roadcast_runtime.live.sensor_topics import SensorTopics
from scene_fusion.fusion import Fusion

GRAPH_PERIOD_NS = 500_000_000
CLOCK_MESSAGE = struct.Struct("<4xiI")


class SimulatedTime:
    """/clock as a clock that never runs backwards: where a bag loops, it carries on."""

    def __init__(self) -> None:
        self._now = 0
        self._shift = 0

    def tick(self, given: int) -> int:
        self._shift = max(self._shift, self._now - given)
        self._now = given + self._shift
        return self._now


class FusionNode(LiveNode):
    stage = "fusion"

    def __init__(self, parameters: Parameters) -> None:
        super().__init__(parameters)
        self._fusion = Fusion(self.parameters)
        self._sensors = SensorTopics(self.ros, self.inbox, self.parameters)
        self._publisher = self.publisher(topics.SCENE, SCENE.type)
        self._simulated = SimulatedTime() if self.ros.get_parameter(SIM_TIME).value else None
        self._first_epoch = time.time_ns()  # so that it rises across a respawn too, and later stages start afresh
        self._now = 0  # on the arrival clock
        self._last_tick = self._next_look = 0

    def subscribe(self) -> None:
        if self._simulated:
            self.inbox.subscribe(topics.CLOCK, topics.CLOCK_TYPE, topics.BUS)
        self._sensors.subscribe()

    def wake_time(self) -> int | None:
        return None if self._simulated else self._fusion.deadline

    def work(self, deliveries: Sequence[Delivery], now: int) -> None:
        closed: list[tuple[Scene, int]] = []  # with the time of what closed each
        for delivery, is_late in zip(deliveries, overtaken(deliveries, now, self.stage_deadline), strict=True):
            if is_late and self._sensors.carries_objects(delivery.topic):
                self.note_trouble(delivery.topic, f"The node fell behind and skipped messages on {delivery.topic}.")
            else:
                closed += [(scene, delivery.received) for scene in self._take(delivery)]
        if not self._simulated:
            self._now = now
            closed += [(scene, now) for scene in self._fusion.poll(now)]
        for scene, since in closed:
            if scene is not closed[-1][0] and steady_time() - since > self.stage_deadline:
                self.note_dropped_frame()
                continue
            self._publisher.publish(SCENE.encode(replace(scene, epoch=self._first_epoch + scene.epoch), scene))
            self.times.add(steady_time() - since)

    def _take(self, delivery: Delivery) -> list[Scene]:
        if self._simulated and delivery.topic == topics.CLOCK:
            seconds, nanoseconds = CLOCK_MESSAGE.unpack_from(delivery.data)
            self._now, self._last_tick = self._simulated.tick(seconds * SECOND + nanoseconds), delivery.received
            return self._fusion.poll(self._now - 1)  # messages of this very instant may follow
        if not self._simulated:
            self._now = max(self._now, delivery.received)
        return [
            scene for arrival in self._sensors.arrivals(delivery, self._now) for scene in self._fusion.push(arrival)
        ]

    def reports(self, now: int) -> list[Report]:
        if now >= self._next_look:
            self._next_look = now + GRAPH_PERIOD_NS
            self._sensors.follow_publishers()
        reports = super().reports(now) + [self._report(health) for health in self._fusion.health(self._now)]
        if self._simulated and now - self._last_tick > SILENCE_NS:
            reports.append(Report("clock", Severity.ERROR, f"{topics.CLOCK} is silent, and {SIM_TIME} is on."))
        return reports

    def _report(self, health: InputHealth) -> Report:
        problem = self._sensors.problems.get(health.name) or health.problem
        severity = Severity.ERROR if health.silent else Severity.WARN if problem else Severity.OK
        values = {"topic": health.topic, "messages": health.messages, "rate (Hz)": health.rate, "age (s)": health.age}
        values |= {f"dropped: {reason}": count for reason, count in health.dropped.items()}
        return Report(health.name, severity, problem or ("OK" if health.messages else "Not in use."), values)
